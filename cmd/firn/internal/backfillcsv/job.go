// Package backfillcsv gives each row of a dump a new ID that carries the row's time.
package backfillcsv

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/cmd/firn/internal/wholelines"
	"github.com/firn/firn/engine/backfill"
	"github.com/firn/firn/layout"
)

// errNoTable keeps an export that failed from passing for a table with no rows.
var errNoTable = errors.New("no rows, and no header; check that the export worked")

// A Job is one run over one dump.
type Job struct {
	// Rows has the times for its main column. Its other columns together are the key.
	Rows   dump.Reader
	Times  timestamp.Parser
	Format layout.Format
	// Open is called at the first good row, so that a file with none does not use up a node.
	Open func() (*backfill.Generator, error)
	// Progress is told of each row that gets an ID.
	Progress func()

	// Repeated counts the times that their zone had twice, and FirstRepeated is the line of one.
	Repeated, FirstRepeated int64
	// TooEarly is the error of the earliest time before the epoch, whose advice covers all the others.
	TooEarly *dump.RowError
	earliest time.Time

	ids *backfill.Generator
	out io.Writer
	// pending holds the lines that are not yet written. It is nil until the input has shown its columns.
	pending []byte
}

// Run writes CSV of each row's key and new ID, under a header. It goes on after a bad row, and stops at any
// other error. All that it has written is whole rows with good IDs either way. A header with no rows gives a header.
func (j *Job) Run(in io.Reader, out io.Writer) error {
	j.out = out
	j.Rows.Chosen = func(names []string) { j.pending = header(names) }
	hasBadRow, report := false, j.Rows.BadRow
	j.Rows.BadRow = func(err *dump.RowError) { hasBadRow = true; report(err) }
	err := j.Rows.Times(in, j.writeRow)
	switch {
	case j.ids == nil && (err != nil || hasBadRow):
		return err
	case j.pending == nil:
		return errNoTable
	}
	return cmp.Or(j.flush(), err)
}

func (j *Job) flush() error {
	err := wholelines.Write(j.out, j.pending)
	j.pending = j.pending[:0]
	return err
}

func (j *Job) writeRow(row *dump.Row) error {
	at, err := j.Times.Parse(row.Main)
	if j.ids == nil && (errors.Is(err, timestamp.ErrNoZone) || errors.Is(err, timestamp.ErrAmbiguous)) {
		return dump.Stop{Err: &dump.RowError{Line: row.Line, Err: err}} // if the first time has such a form, so have the others
	} else if err != nil {
		return err
	}
	lines := j.pending
	for _, cell := range row.Others {
		cell = strings.TrimSpace(cell)
		if err := checkKey(cell); err != nil {
			return err
		}
		lines = appendCell(lines, cell)
	}
	if j.ids == nil {
		if j.ids, err = j.Open(); err != nil {
			return dump.Stop{Err: err}
		}
	}
	id, err := j.ids.At(at.Time)
	if errors.Is(err, backfill.ErrBeforeEpoch) && (j.TooEarly == nil || at.Time.Before(j.earliest)) {
		j.TooEarly, j.earliest = &dump.RowError{Line: row.Line, Err: err}, at.Time
	}
	if err != nil {
		return err
	}
	const batch = 32 << 10
	if j.pending = append(j.Format.Append(lines, id), '\n'); len(j.pending) > batch {
		if err := j.flush(); err != nil {
			return dump.Stop{Err: err}
		}
	}
	if at.Repeat != 0 {
		j.Repeated++
		j.FirstRepeated = cmp.Or(j.FirstRepeated, row.Line)
	}
	j.Progress()
	return nil
}

// header returns the first line of the output. A column's name is the user's text too, and is held to the same rules.
func header(names []string) (line []byte) {
	for i, name := range names {
		if checkKey(name) != nil {
			name = "key"
			if len(names) > 1 {
				name = fmt.Sprint(name, i+1)
			}
		}
		line = appendCell(line, name)
	}
	return append(line, "new_id\n"...)
}
