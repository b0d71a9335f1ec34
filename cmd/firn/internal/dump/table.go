package dump

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A table reads CSV and its kin, a table that psql or mysql drew, or one value a line.
type table struct {
	*scan
	// header has no cells if the table has none. width is the most cells that a row may fill.
	header record
	width  int
	// column and others are the chosen columns, from 0.
	column    int
	others    []int
	delimiter string
	row       Row // reused for each row
}

func (s *scan) readTable(from start) error {
	s.lines.rewind(1)
	t, records := &table{scan: s, delimiter: from.delimiter}, newRecordReader(s.lines, from.delimiter)
	head, err := t.readHead(records, from)
	if err != nil {
		return err
	}
	first, isNamed := head[len(head)-1], from.like == likeName
	if isNamed {
		t.header = head[slices.IndexFunc(head, func(r record) bool { return r.lastLine >= from.line })]
	} else {
		t.header = t.guessHeader(head)
	}
	if err := t.choose(first, isNamed); err != nil {
		return err
	}
	// The titles end at the header or, if there is none, at the first line that is as wide as a row.
	top := slices.IndexFunc(head, func(r record) bool {
		return r.line == t.header.line || t.header.cells == nil && len(r.cells) >= t.width
	})
	t.passTitles(head[:top], func(r record) bool { return t.mayBeRow(r, isNamed) })
	for _, r := range head[top:] {
		if r.line == t.header.line {
			continue
		}
		if err := t.readRow(&r); err != nil {
			return err
		}
	}
	for err == nil {
		if err = records.next(); err == nil {
			err = t.readRow(&records.record)
		}
	}
	if errors.Is(err, io.EOF) && t.isList(first) {
		return fmt.Errorf("line %d is a list of IDs, not a row; give each ID a line of its own", first.line)
	}
	return err
}

// choose finds the columns. A header that was only guessed is none unless it has a word in the main one.
func (t *table) choose(first record, isNamed bool) (err error) {
	if t.column, err = t.chooseMain(t.header.cells, first); err != nil {
		return err
	}
	if name := clean(cellAt(t.header.cells, t.column)); !isNamed && !isWord(name) {
		t.header = record{}
	} else if !isNamed && !idName.MatchString(name) {
		t.Note("taking " + quote(t.header.text) + " for a header")
	}
	t.width = cmp.Or(len(t.header.cells), len(first.cells))
	t.others, err = t.chooseOthers(t.header.cells, first, t.column)
	return err
}

// isList reports a table whose only row is several IDs, all but one of which --column would pass over.
func (t *table) isList(first record) bool {
	return t.header.cells == nil && t.row.Line == first.line && len(where(first.cells, t.isValue)) > 2 && !t.times
}

// readHead returns the records that are not filler, down to the first row, or to the header of an empty table.
func (t *table) readHead(records *recordReader, from start) (head []record, err error) {
	for {
		if err := records.next(); errors.Is(err, io.EOF) && len(head) > 0 {
			return head, nil
		} else if err != nil {
			return nil, err
		}
		r := records.record
		if t.isFiller(r.text) {
			continue
		}
		r.cells = slices.Clone(r.cells)
		if head = append(head, r); r.line > from.line || r.lastLine >= from.line && from.like != likeName {
			return head, nil
		}
	}
}

// guessHeader returns the line above the first row that is most like a header: it is as wide, and has the most
// words, short names and names of IDs. Of two that tie it takes the upper, so that a bad row below it is reported.
func (t *table) guessHeader(head []record) (header record) {
	most, first := 0, head[len(head)-1]
	for _, r := range head[:len(head)-1] {
		score := len(where(r.cells, isWord)) + len(where(r.cells, idName.MatchString)) + len(where(r.cells, shortName.MatchString))
		if score > most && len(r.cells) >= filledWidth(first.cells) && !t.holdsID(r.text) {
			header, most = r, score
		}
	}
	return header
}

var shortName = regexp.MustCompile(`^\pL\S*( \S+)?$`)

// mayBeRow reports a line above the header that sorting may have moved there. A title with a year or a date starts
// with a label. Above a header that was only guessed, a row that has no ID yet may look like any title.
func (t *table) mayBeRow(r record, isNamed bool) bool {
	hasValue := t.likeness(cellAt(r.cells, t.column)) >= likeNumber
	if isNamed || !t.times && idName.MatchString(clean(cellAt(t.header.cells, t.column))) {
		return hasValue && hasDigit(r.cells[0])
	}
	return hasValue || t.times
}

func (t *table) readRow(r *record) (err error) {
	switch {
	case r.lastLine > r.line && t.hidesRow(r):
		return fmt.Errorf("line %d: a quote stays open over what looks like a row of its own; close it, or export only the columns to read", r.line)
	// A cell too many may be a delimiter that was not quoted, and then the column is not where it seems.
	case len(r.cells) > t.width && filledWidth(r.cells) > t.width:
		err = fmt.Errorf("%d cells, where the table has %d", filledWidth(r.cells), t.width)
	case t.column >= len(r.cells):
		err = fmt.Errorf("%s has no column %d", quote(r.text), t.column+1)
	default:
		err = t.deliver(r)
	}
	if err != nil && (t.isFiller(r.text) || t.repeatsHeader(r)) {
		return nil
	}
	if err == nil && t.lines.unended && r.lastLine == t.lines.number {
		t.Note(fmt.Sprintf("line %d has no line end; check that the file is not cut off", t.lines.number))
	}
	return t.settle(r.line, err)
}

// deliver gives the chosen cells of a row to use.
func (t *table) deliver(r *record) error {
	t.row.Line, t.row.Main, t.row.Others = r.line, r.cells[t.column], t.row.Others[:0]
	for _, column := range t.others {
		t.row.Others = append(t.row.Others, cellAt(r.cells, column))
	}
	return t.use(&t.row)
}

// repeatsHeader spots the seam of two dumps that were joined. If their columns differ it is a bad row.
func (t *table) repeatsHeader(r *record) bool {
	differs := func(column int) bool { return clean(cellAt(r.cells, column)) != clean(cellAt(t.header.cells, column)) }
	return t.header.cells != nil && !differs(t.column) && !slices.ContainsFunc(t.others, differs) && !t.holdsID(r.text)
}

// hidesRow reports a quoted cell with a line that would be a good row but for the quotes, as between two stray ones.
func (t *table) hidesRow(r *record) bool {
	least := max(likeNumber, t.likeness(cellAt(r.cells, t.column)))
	for column, cell := range r.cells {
		lines := strings.Split(cell, "\n")
		for i := 0; i < len(lines) && len(lines) > 1; i++ {
			// The first line goes on from the cells before it, and the last leads into those after it.
			cells := strings.Split(lines[i], t.delimiter)
			start, end := 0, len(cells)
			if i == 0 {
				start, end = column, end+column
			} else if i == len(lines)-1 {
				end += len(r.cells) - 1 - column
			}
			if end >= t.width && t.column >= start && t.likeness(cellAt(cells, t.column-start)) >= least {
				return true
			}
		}
	}
	return false
}
