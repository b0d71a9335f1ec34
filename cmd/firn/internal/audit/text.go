package audit

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/firn/firn/layout"
)

const (
	// indent starts a further line under a heading of the summary.
	indent      = "\n            "
	inferAdvice = "find the layout with firn layout --infer --time-column NAME FILE"
)

var culprits = map[string]string{"spreadsheet": "a spreadsheet", "javascript": "JavaScript", "float": "a float"}

// WriteText writes the report for people: a summary, then every duplicate, with IDs in format.
func (r *Report) WriteText(w io.Writer, format layout.Format) error {
	out := bufio.NewWriterSize(w, 64<<10) // it keeps its first error, which Flush returns
	r.writeSummary(out, format)
	var text []byte
	for in := range r.eachIncident {
		text = append(r.appendIncident(append(text, '\n'), in), '\n')
		for k, copies := range counted(in.keys) {
			text = format.Append(append(text, "  "...), r.id(k))
			if !k.isSmall() {
				text = appendTime(text, " time=", r.time(k))
				text = appendNumber(text, " node=", r.node(k))
				text = appendNumber(text, " sequence=", r.sequence(k))
			}
			text = append(appendNumber(text, " copies=", copies), '\n')
			_, _ = out.Write(text)
			text = text[:0]
		}
	}
	return out.Flush()
}

func (r *Report) writeSummary(out io.Writer, format layout.Format) {
	fmt.Fprintf(out, "IDs         %d (%d distinct)\n", r.Count, r.Distinct)
	if r.Unreadable > 0 {
		fmt.Fprintf(out, "Unreadable  %s\n", count(r.Unreadable, "row"))
	}
	if r.Small > 0 {
		fmt.Fprintf(out, "Small       %s too small to hold a time, checked only for duplicates\n", count(r.Small, "ID"))
	}
	span, nodes, future, rounded, duplicates := "none", "none", "none", "no sign of it", "none"
	if r.hasDated() {
		span = r.First.Format(TimeFormat) + " to " + r.Last.Format(TimeFormat)
		nodes = fmt.Sprintf("%d seen: %s", len(r.Nodes), ranges(r.Nodes))
	}
	if r.Future > 0 {
		future = fmt.Sprintf("%s, the latest %s%s; a clock was ahead, or the layout is not %v",
			count(r.Future, "ID"), format.Text(r.Latest), r.appendNode(nil, r.key(r.Latest)), r.Layout)
	}
	if r.Rounding != nil {
		rounded = fmt.Sprintf("%s, such as %s, apparently by %s"+indent+"Rounding makes duplicates of its own: export the IDs again as text.",
			count(r.Rounding.Count, "ID"), format.Text(r.Rounding.Example), culprits[r.Rounding.Cause])
	}
	if r.Duplicated > 0 {
		duplicates = r.duplicatesText()
	}
	fmt.Fprintf(out, "Time        %s\nNodes       %s\nFuture      %s\n", span, nodes, future)
	if r.TimeCheck != nil {
		fmt.Fprintf(out, "Timestamps  %s\n", r.TimeCheck.text(format))
	}
	fmt.Fprintf(out, "Rounded     %s\nDuplicates  %s\n", rounded, duplicates)
}

func (r *Report) duplicatesText() string {
	text := fmt.Appendf(nil, "%s with %s, in %s", count(r.Duplicated, "ID"), count(r.Count-r.Distinct, "extra row"), count(r.incidents, "incident"))
	if r.incidents > int64(len(r.worst)) {
		text = append(text, "; the largest"...)
	}
	text = append(text, ':')
	for _, in := range r.worst {
		text = r.appendIncident(append(text, indent...), in)
	}
	return string(text)
}

func (s *TimeCheck) text(format layout.Format) string {
	const advice = indent + "Check --zone, or " + inferAdvice + "."
	if s.Compared == 0 {
		return "no row has both a timestamp and an ID that holds a time" + advice
	} else if s.Disagree == 0 {
		return "agree with the IDs in " + count(s.Compared, "row")
	}
	share := fmt.Sprintf("disagree with the IDs in %d of %s", s.Disagree, count(s.Compared, "row"))
	example := fmt.Sprintf(indent+"%s is dated %s, and its row %s", format.Text(s.Example), s.IDTime.Format(TimeFormat), s.RowTime.Format(TimeFormat))
	if s.agree() {
		return share + ", too few to blame the layout" + example
	}
	return share + example + advice
}

// ranges writes nodes as 0-3, 7.
func ranges(nodes []int64) string {
	const most = 32
	var shown []string
	for len(nodes) > 0 {
		if len(shown) == most {
			return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(nodes))
		}
		text, length := fmt.Sprint(nodes[0]), 1
		for length < len(nodes) && nodes[length] == nodes[length-1]+1 {
			length++
		}
		if length > 1 {
			text += fmt.Sprint("-", nodes[length-1])
		}
		shown, nodes = append(shown, text), nodes[length:]
	}
	return strings.Join(shown, ", ")
}

// count writes a number and its noun.
func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (r *Report) appendNode(dst []byte, of key) []byte {
	dst = appendNumber(dst, " on node ", r.node(of))
	if r.DatacenterBits() > 0 {
		datacenter, worker, _ := r.SplitNode(r.node(of)) // the node is one of the layout
		dst = appendNumber(dst, " (datacenter ", datacenter)
		dst = append(appendNumber(dst, ", worker ", worker), ')')
	}
	return dst
}

func (r *Report) appendIncident(dst []byte, in incident) []byte {
	if dst = append(appendNumber(dst, "", in.ids), " ID"...); in.ids != 1 {
		dst = append(dst, 's')
	}
	if in.first().isSmall() {
		return append(dst, " too small to hold a time"...)
	}
	dst = r.appendNode(dst, in.first())
	first, last := r.time(in.first()), r.time(in.last())
	if first.Equal(last) {
		return appendTime(dst, " at ", first)
	}
	return appendTime(appendTime(dst, " from ", first), " to ", last)
}

// Faults says in one line why the report is not clean.
func (r *Report) Faults() string {
	var faults []string
	if r.incidents == 1 {
		faults = append(faults, fmt.Sprintf("duplicates of %s", r.appendIncident(nil, r.worst[0])))
	} else if r.incidents > 1 {
		faults = append(faults, fmt.Sprintf("duplicates of %s, above all %s", count(r.Duplicated, "ID"), r.appendIncident(nil, r.worst[0])))
	}
	if r.Future > 0 {
		faults = append(faults, count(r.Future, "ID")+" dated in the future")
	}
	if r.Rounding != nil {
		faults = append(faults, "IDs that look rounded by "+culprits[r.Rounding.Cause])
	}
	if r.Unreadable > 0 {
		faults = append(faults, count(r.Unreadable, "unreadable row"))
	}
	if s := r.TimeCheck; !s.agree() && s.Compared == 0 {
		faults = append(faults, "no ID could be compared with a timestamp ("+inferAdvice+")")
	} else if !s.agree() {
		faults = append(faults, "IDs and timestamps disagree in "+count(s.Disagree, "row")+" ("+inferAdvice+")")
	}
	return strings.Join(faults, "; ")
}
