package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/layout"
)

// dumpFlags say where the IDs of a dump are, and in which form.
type dumpFlags struct {
	form   formatFlag
	column string
}

func (f *dumpFlags) register(flags *pflag.FlagSet) {
	f.form.register(flags)
	flags.StringVar(&f.column, "column", "", "the `NAME` of the column of IDs, or its number from 1; in JSON a field, with dots for nesting")
}

// A dumpLog tells the user of each guess and each bad row in the dumps, and shows progress on a terminal.
type dumpLog struct {
	cmd *cobra.Command
	// prefix names the dump that is being read.
	prefix string
	// Bad rows past mostShown are only counted.
	rows, badRows, mostShown int64
	lastBad                  int64 // the line of the last bad row
	onTerminal               bool
	shown                    int // the length of the progress on the screen
}

func newDumpLog(cmd *cobra.Command) *dumpLog {
	const enoughToSeeTheCause = 10
	return &dumpLog{cmd: cmd, mostShown: enoughToSeeTheCause, onTerminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

func (l *dumpLog) reader(column string, others ...string) dump.Reader {
	note := func(text string) { l.say("note: " + l.prefix + text) }
	return dump.Reader{Column: column, Others: others, Note: note, BadRow: l.badRow}
}

func (l *dumpLog) badRow(err *dump.RowError) {
	l.lastBad = max(l.lastBad, err.Line)
	if l.badRows++; l.badRows <= l.mostShown {
		l.say(l.prefix + err.Error())
	} else if l.badRows == l.mostShown+1 {
		l.say("further bad rows are only counted")
	}
}

func (l *dumpLog) countRow() {
	const rowsPerUpdate = 1 << 18
	if l.rows++; l.rows%rowsPerUpdate == 0 {
		l.show(fmt.Sprintf("read %d rows", l.rows))
	}
}

func (l *dumpLog) say(text string) {
	l.show("")
	fmt.Fprintln(l.cmd.ErrOrStderr(), "firn:", text)
}

// show replaces the progress on the screen.
func (l *dumpLog) show(text string) {
	if l.onTerminal && (text != "" || l.shown > 0) {
		fmt.Fprintf(l.cmd.ErrOrStderr(), "\r%*s\r%s", l.shown, "", text)
		l.shown = len(text)
	}
}

// readFile gives read the dump at path, and names it in any error.
func (l *dumpLog) readFile(path string, read func(io.Reader) error) error {
	in := l.cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return fileError(path, err)
		}
		defer file.Close()
		in = file
	}
	defer l.show("")
	l.prefix = dumpName(path) + ": "
	if err := read(in); err != nil {
		return fmt.Errorf("%s%w", l.prefix, err)
	}
	return nil
}

// readIDs gives use each ID in the dump at path, and timed each whose row has a time. A time that cannot be read
// makes a bad row, and one that is missing does not.
func (l *dumpLog) readIDs(path string, input *dumpFlags, times *timeFlags, use func(*dump.Row) error, timed func(layout.ID, timestamp.Value)) error {
	rows := l.reader(input.column)
	if times.column != "" {
		rows.Others = []string{times.column}
	}
	readRow := func(row *dump.Row) error {
		l.countRow()
		if err := use(row); err != nil || times.column == "" {
			return err
		}
		at, err := times.parser.Parse(row.Others[0])
		if err == nil {
			timed(row.ID, at)
		} else if !errors.Is(err, timestamp.ErrMissing) {
			return err
		}
		return nil
	}
	return l.readFile(path, func(in io.Reader) error { return rows.IDs(in, dump.Syntax{Format: input.form.format}, readRow) })
}
