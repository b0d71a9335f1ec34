package dump

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// The header or the first row must come within headLines that are not filler, and within maxHead bytes.
const headLines, maxHead = 100, 4 * maxLine

// delimiters are tried in this order, from the least likely to occur inside a cell.
var delimiters = []string{"\t", "│", "|", ";", ","}

var (
	// filler is a blank row or a rule; what a database client prints after the rows; a comment; Excel's hint
	// of the delimiter; or Markdown's fence. # needs its space, as #N/A and #### are a spreadsheet's errors.
	filler = regexp.MustCompile(`^([\s,;|"]*|[-+=|:\s─-╿]*(--|==|──|══)[-+=|:\s─-╿]*|` +
		`\(\d+ \pL+( affected)?\)|(\d+ rows? in set|Empty set)\b[^|]*|Time: [\d.,]+ ms[^|]*|Bye|mysql>|MariaDB \[\w*\]>|\w+=[#>]|` +
		`(#|--|//) [^\t|;,]*|sep=.?|` + "```" + `\w*)$`)
	longNumber = regexp.MustCompile(`\d{15}|\d[eE]\+\d\d`)
	// jsonStart tells an array from a log line that starts with [2025-01-01] or [INFO].
	jsonStart = regexp.MustCompile(`^(\{\s*(["}]|$)|\[\s*([\[\]{"]|$|(-?\d[\d.eE+]*|null)\s*([,\]]|$)))`)
)

// refusals know the files that cannot be read by one of their first lines.
var refusals = []struct {
	sign  *regexp.Regexp
	cause error
}{
	{regexp.MustCompile(`^PGDMP`), errors.New("this is an archive of pg_dump; pipe it in through pg_restore --data-only --table NAME -f -")},
	{regexp.MustCompile(`[\x00-\x08]`), errors.New("this is binary data, UTF-32, or UTF-16 with no byte-order mark; " +
		"unpack an archive, and save a workbook or other text as CSV in UTF-8")},
	{regexp.MustCompile(`\r`), errors.New(`a line ends in a lone CR; save the file with LF or CRLF, or pipe it in through tr '\r' '\n'`)},
	{regexp.MustCompile(`^(-\[ RECORD 1 \]|\*+ 1\. row \*+)`), errors.New(`this is expanded output; run the query without \x or \G`)},
	{insert, errStatements},
}

func (s *scan) isFiller(line string) bool {
	return filler.MatchString(trimPadding(line)) && !s.holdsID(line)
}

func (s *scan) holdsID(line string) bool {
	return longNumber.MatchString(line) || !s.times && slices.ContainsFunc(strings.Fields(line), s.isValue)
}

// A start is the line of a table that shows its delimiter: the header if it has the column's name, or else a row.
type start struct {
	line      int64
	delimiter string
	like      likeness // of its most telling cell
}

// read looks at no more lines than it needs to tell the kind of dump, so that a pipe streams, and then reads it.
func (s *scan) read() error {
	var above []record
	var best start
	for len(above) < headLines && s.lines.head.Len() < maxHead {
		line, err := s.lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if line == "" && err == nil {
			continue
		}
		for _, refusal := range refusals {
			if refusal.sign.MatchString(line) {
				return fmt.Errorf("line %d: %w", s.lines.number, refusal.cause)
			}
		}
		text := trimPadding(line)
		switch {
		case jsonStart.MatchString(text) && (len(above) == 0 || len(text) == 1 || json.Valid([]byte(text))):
			s.passTitles(above, nil)
			return s.readJSON(json.Valid([]byte(text)))
		case err != nil:
			return err
		case sqlBanner.MatchString(line), copyStart.MatchString(line):
			return s.readPGDump()
		case s.isFiller(line):
			continue
		}
		here := s.divide(line)
		if here.like > best.like {
			best = here
		}
		// A header with the column's name may yet come, unless each line is one ID.
		isPlain := here.like >= likeNumber && here.delimiter == "" && !s.times
		if here.like == likeName || here.like == likeValue && !isName(s.Column) || isPlain {
			break
		}
		above = append(above, record{line: s.lines.number, text: line})
	}
	missing := fmt.Sprintf("no column %s, and no values to read, found up to line %d", quote(cmp.Or(s.Column, "id")), s.lines.number)
	switch {
	case best.like > likeText:
		return s.readTable(best)
	case len(above) > 0:
		return fmt.Errorf("%s; the last text is %s", missing, quote(above[len(above)-1].text))
	case s.lines.head.Len() >= maxHead:
		return errors.New(missing)
	}
	return nil
}

// divide finds the delimiter that cuts the most telling cell out of a line. Going by the neighbours of that cell,
// it is not misled by decimal commas or by punctuation in other cells.
func (s *scan) divide(line string) (best start) {
	consider := func(delimiter string, cells ...string) {
		for _, cell := range cells {
			like := s.likeness(cell)
			if s.isWanted(cell) {
				like = likeName
			}
			if like > best.like {
				best = start{s.lines.number, delimiter, like}
			}
		}
	}
	for _, delimiter := range delimiters {
		if strings.Contains(line, delimiter) {
			consider(delimiter, strings.Split(line, delimiter)...)
		}
	}
	consider("", line)
	// Spaces divide titles and times too, so they count only after an ID.
	if first, _, _ := strings.Cut(trimPadding(line), " "); !s.times && len(s.Others) == 0 && s.isValue(first) {
		consider(" ", first)
	}
	return best
}
