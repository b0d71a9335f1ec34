package dump

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
)

// A RowError reports a bad row, after which reading goes on.
type RowError struct {
	Line int64
	Err  error
}

func (e *RowError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Stop wraps an error that ends the reading. Any other error of the function that takes the rows makes a bad row.
type Stop struct{ Err error }

func (s Stop) Error() string { return s.Err.Error() }

// A Row holds the chosen cells of one row, until the next is read.
type Row struct {
	Line int64
	// Main is the cell of the ID or the time. Like Others, it is free of CSV's quotes and pg_dump's escapes.
	Main   string
	Others []string
	// Value is what Main holds, if IDs are read.
	Value
}

// A Reader says which columns to read, each by its name or by its number from 1.
type Reader struct {
	// Column is the main column. If it is empty, it is the one that holds IDs.
	Column string
	// Others are further columns. An empty one is the key: the column called id, or else the only other.
	Others []string
	// Note is told of each guess and of whatever is passed over, other than filler. BadRow is told of each bad row.
	Note   func(text string)
	BadRow func(*RowError)
	// Chosen, if set, is told the names of Others once the columns are found, even if no row follows the header.
	// The names are empty if the dump has no header.
	Chosen func(otherNames []string)
}

// IDs gives use each row of a dump that has a value in its main column, as soon as the row has arrived.
func (r Reader) IDs(in io.Reader, syntax Syntax, use func(*Row) error) error {
	return (&scan{Reader: r, likeness: syntax.likeness, use: func(row *Row) error {
		if id, err := syntax.Format.Parse(row.Main); err == nil { // nearly every cell of a large dump is a plain ID
			row.Value = Value{ID: id}
		} else if row.Value, err = syntax.Parse(row.Main); err != nil {
			return err
		}
		return use(row)
	}}).run(in)
}

// Times is IDs for rows that have no IDs yet. use must fail for a row whose main cell is not a time.
func (r Reader) Times(in io.Reader, use func(*Row) error) error {
	return (&scan{Reader: r, times: true, likeness: timeLikeness, use: func(row *Row) error {
		row.Main = clean(row.Main)
		return use(row)
	}}).run(in)
}

func timeLikeness(cell string) likeness {
	if timestamp.IsTime(clean(cell)) {
		return likeValue
	}
	return likeText
}

// A scan is the reading of one dump.
type scan struct {
	Reader
	// times says that the main column holds times, and not IDs.
	times    bool
	likeness func(cell string) likeness
	use      func(*Row) error
	lines    *lineReader
}

func (s *scan) run(in io.Reader) (err error) {
	if s.lines, err = newLineReader(in); err != nil {
		return err
	}
	var stop Stop
	if err = s.read(); errors.As(err, &stop) {
		return stop.Err
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// settle reports what went wrong with a row, if anything, and returns an error only if the reading must end.
func (s *scan) settle(line int64, err error) error {
	if err == nil || errors.As(err, new(Stop)) {
		return err
	}
	s.BadRow(&RowError{line, err})
	return nil
}

// passTitles notes the lines above a header, and reports each that holds an ID or may be a row.
func (s *scan) passTitles(titles []record, mayBeRow func(record) bool) {
	var passed []string
	for _, title := range titles {
		if s.holdsID(title.text) || mayBeRow != nil && mayBeRow(title) {
			s.BadRow(&RowError{title.line, fmt.Errorf("%s may be a row, but stands above the table; move it down, or remove it", quote(title.text))})
		} else {
			passed = append(passed, title.text)
		}
	}
	if len(passed) > 0 {
		s.Note(fmt.Sprintf("taking %s for a title; lines: %d", quote(strings.Join(passed, "\n")), len(passed)))
	}
}

// quote makes a user's text safe to print, and short.
func quote(text string) string {
	const most = 64
	if len(text) > most {
		return fmt.Sprintf("%q...", text[:most])
	}
	return fmt.Sprintf("%q", text)
}
