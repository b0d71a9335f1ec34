package audit

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/firn/firn/layout"
)

// WriteJSON writes the report as one JSON object, with IDs as strings in format. It streams, where
// encoding/json would hold the whole text in memory. No string in it needs escaping.
func (r *Report) WriteJSON(w io.Writer, format layout.Format) error {
	out := bufio.NewWriterSize(w, 64<<10) // it keeps its first error, which Flush returns
	r.writeSummaryJSON(out, format)
	var text []byte
	for in := range r.eachIncident {
		text = r.appendIncidentJSON(text, in)
		for k, copies := range counted(in.keys) {
			if k != in.first() {
				text = append(text, ',')
			}
			text = format.Append(append(text, `{"id":"`...), r.id(k))
			text = appendTime(text, `","time":"`, r.time(k))
			text = appendNumber(text, `","node":`, r.node(k))
			text = appendNumber(text, `,"sequence":`, r.sequence(k))
			if k.isSmall() {
				text = append(text, `,"small":true`...)
			}
			text = append(appendNumber(text, `,"copies":`, copies), '}')
			_, _ = out.Write(text)
			text = text[:0]
		}
		_, _ = out.WriteString("]}")
		text = append(text, ',') // it goes out only if another incident follows
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

// writeSummaryJSON stops where the first incident starts.
func (r *Report) writeSummaryJSON(out io.Writer, format layout.Format) {
	fmt.Fprintf(out, `{"clean":%t,"layout":"%v","count":%d,"distinct":%d,"unreadable":%d,"future":%d,"duplicated":%d`,
		r.Clean(), r.Layout, r.Count, r.Distinct, r.Unreadable, r.Future, r.Duplicated)
	if r.Small > 0 {
		fmt.Fprintf(out, `,"small":%d`, r.Small)
	}
	span, rounded := `"from":null,"to":null`, "null"
	if r.hasDated() {
		span = fmt.Sprintf(`"from":%q,"to":%q`, r.First.Format(TimeFormat), r.Last.Format(TimeFormat))
	}
	if r.Rounding != nil {
		rounded = fmt.Sprintf(`{"cause":%q,"count":%d,"example":%q}`, r.Rounding.Cause, r.Rounding.Count, format.Text(r.Rounding.Example))
	}
	fmt.Fprintf(out, `,%s,"rounded":%s`, span, rounded)
	if s := r.TimeCheck; s != nil {
		fmt.Fprintf(out, `,"timestamps":{"agree":%t,"compared":%d,"disagree":%d`, s.agree(), s.Compared, s.Disagree)
		if s.Disagree > 0 {
			fmt.Fprintf(out, `,"example":%q`, format.Text(s.Example))
		}
		fmt.Fprint(out, "}")
	}
	nodes, _ := json.Marshal(r.Nodes) // numbers cannot fail
	fmt.Fprintf(out, `,"nodes":%s,"incidents":[`, nodes)
}

// appendIncidentJSON stops where the first duplicate starts.
func (r *Report) appendIncidentJSON(dst []byte, in incident) []byte {
	if in.first().isSmall() {
		return append(dst, `{"node":null,"from":null,"to":null,"duplicates":[`...)
	}
	node := r.node(in.first())
	dst = appendNumber(dst, `{"node":`, node)
	if r.DatacenterBits() > 0 {
		datacenter, worker, _ := r.SplitNode(node) // the node is one of the layout
		dst = appendNumber(dst, `,"datacenter":`, datacenter)
		dst = appendNumber(dst, `,"worker":`, worker)
	}
	dst = appendTime(dst, `,"from":"`, r.time(in.first()))
	dst = appendTime(dst, `","to":"`, r.time(in.last()))
	return append(dst, `","duplicates":[`...)
}
