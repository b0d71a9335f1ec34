package dump

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A jsonReader holds the first records back until they show which fields to read.
type jsonReader struct {
	*scan
	held     []*jsonRecord
	heldSize int
	// header has the paths of the held records, and first the most telling value of each, at its place in columns.
	header  []string
	first   record
	columns map[string]int
	// isFound says that one of them is the field that is wanted, or a likely one.
	isFound bool
	// Only JSON Lines, which isLines, can go on after a bad record.
	isLines bool
	// fields are the chosen paths, the main one first, and scope is that of the records that have them.
	fields []string
	scope  string
	// hasRow and hasID say whether the outermost record so far has had a row, and an ID that is in none.
	hasRow, hasID bool
	passed        int64
}

// readJSON reads the JSON that starts on the line last returned.
func (s *scan) readJSON(isLines bool) (err error) {
	j := &jsonReader{scan: s, first: record{line: s.lines.number}, columns: map[string]int{}, isLines: isLines}
	if s.lines.rewind(j.first.line); isLines {
		err = j.walkLines()
	} else {
		err = walkJSON(io.MultiReader(strings.NewReader(s.lines.unread), s.lines.text), j.first.line, j.take)
	}
	if (err == nil || errors.Is(err, io.EOF)) && len(j.held) > 0 {
		err = j.release()
	}
	if j.passed > 0 {
		s.Note(fmt.Sprintf("records passed over, as they have no field %s: %d", quote(j.fields[0]), j.passed))
	}
	return err
}

func (j *jsonReader) walkLines() error {
	for {
		line, err := j.lines.next()
		if err != nil {
			return err
		}
		if line = trimPadding(line); !strings.HasPrefix(line, "{") && j.isFiller(line) {
			continue
		}
		if err := walkJSON(strings.NewReader(line), j.lines.number, j.take); errors.As(err, new(Stop)) {
			return err
		} else if err != nil {
			j.BadRow(&RowError{j.lines.number, fmt.Errorf("%s is not one whole JSON value within the limits", quote(line))})
		}
	}
}

// take holds records up to the end of the outermost one that has a likely field, or else about maxLine bytes of
// them. It fails only with a [Stop].
func (j *jsonReader) take(r *jsonRecord) error {
	if j.fields != nil {
		return j.readRecord(r)
	}
	const leastSize = 16 // so that empty records count too
	j.held, j.heldSize = append(j.held, r), j.heldSize+max(r.size, leastSize)
	for i, path := range r.paths {
		if column, known := j.columns[path]; !known {
			j.columns[path] = len(j.header)
			j.header, j.first.cells = append(j.header, path), append(j.first.cells, r.values[i])
		} else if !j.isFound && j.likeness(r.values[i]) > j.likeness(j.first.cells[column]) {
			j.first.cells[column] = r.values[i]
		}
		j.isFound = j.isFound || j.isWanted(path) || j.Column == "" && !timeName.MatchString(path) && j.isValue(r.values[i])
	}
	if j.isFound && r.scope == "" || j.heldSize > maxLine {
		return j.release()
	}
	return nil
}

func (j *jsonReader) release() error {
	if err := j.chooseFields(); err != nil {
		return Stop{err}
	}
	for _, r := range j.held {
		if err := j.readRecord(r); err != nil {
			return err
		}
	}
	j.held = nil
	return nil
}

// chooseFields takes the other fields from the first record that has the main one.
func (j *jsonReader) chooseFields() error {
	if len(j.header) == 0 || !j.isFound && j.isLines && j.heldSize > maxLine && isName(j.Column) && len(j.Others) == 0 {
		j.fields = slices.Concat([]string{j.Column}, j.Others) // a log may come to it later
		return nil
	}
	column, err := j.chooseMain(j.header, j.first)
	if err != nil {
		return err
	}
	main := j.header[column]
	r := j.held[slices.IndexFunc(j.held, func(r *jsonRecord) bool { return slices.Contains(r.paths, main) })]
	others, err := j.chooseOthers(r.paths, record{cells: r.values}, slices.Index(r.paths, main))
	if err != nil {
		return fmt.Errorf("line %d, in the first record with %s: %w", r.line, quote(main), err)
	}
	j.fields, j.scope = []string{main}, r.scope
	for _, column := range others {
		j.fields = append(j.fields, r.paths[column])
	}
	return nil
}

func (j *jsonReader) readRecord(r *jsonRecord) (err error) {
	isRow := slices.Contains(r.paths, j.fields[0])
	j.hasID = j.hasID || !isRow && j.Column == "" && slices.ContainsFunc(r.values, j.holdsID)
	switch {
	case isRow:
		j.hasRow, err = true, j.deliverRecord(r)
	case r.scope != j.scope && r.scope != "":
		return nil // a part of a record that has yet to end
	case r.scope == "" && j.hasRow, r.scope != j.scope && len(r.paths) == 0 && !j.hasID:
		// It wraps the rows, or an empty array.
	case j.times, slices.Contains(r.paths, r.scope): // the second is no object at all
		err = fmt.Errorf("the record has no field %s", quote(j.fields[0]))
	case j.hasID, j.Column == "" && r.scope != j.scope: // the guess may have picked the wrong field
		err = fmt.Errorf("the record has no field %s; name a field with --column to pass over such records", quote(j.fields[0]))
	default:
		j.passed++ // most lines of a log are about something else
	}
	j.hasRow, j.hasID = j.hasRow && r.scope != "", false
	return j.settle(r.line, err)
}

func (j *jsonReader) deliverRecord(r *jsonRecord) error {
	cells := make([]string, len(j.fields))
	for i, path := range j.fields {
		if at := slices.Index(r.paths, path); at >= 0 {
			if cells[i] = r.values[at]; slices.Contains(r.paths[at+1:], path) {
				return errors.New("the record has two fields of the same name")
			}
		}
	}
	return j.use(&Row{Line: r.line, Main: cells[0], Others: cells[1:]})
}
