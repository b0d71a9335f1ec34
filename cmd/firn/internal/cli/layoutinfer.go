package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/cmd/firn/internal/infer"
)

// inferFlags say how layout --infer reads its rows.
type inferFlags struct {
	on    bool
	input dumpFlags
	times timeFlags
}

func (f *inferFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.on, "infer", false, "work out the layout of the IDs in FILE from their rows' times")
	f.input.register(flags)
	f.times.register(flags)
}

// run prints the layout of the rows in the dump that args name. Bad rows do not fail it: the rest may well decide.
func (f *inferFlags) run(cmd *cobra.Command, args []string) error {
	if f.times.column == "" {
		return usage("--infer needs --time-column, the column that says when each row was made")
	}
	paths, err := dumpPaths(args)
	if err != nil {
		return err
	}
	var sample infer.Sample
	log := newDumpLog(cmd)
	if err := log.readIDs(paths[0], &f.input, &f.times, func(*dump.Row) error { return nil }, sample.Add); err != nil {
		return err
	}
	result, err := sample.Infer()
	switch bad := log.badRows; {
	case errors.Is(err, infer.ErrUndecided) && bad >= max(log.rows, 1):
		return fmt.Errorf("%stoo few rows can be read; bad rows: %d", log.prefix, bad)
	case err != nil:
		return err
	case bad > 0:
		warn(cmd, fmt.Sprintf("bad rows left out: %d", bad))
	}
	_, err = io.WriteString(cmd.OutOrStdout(), result.Text(f.times.parser.AssumedZone()))
	return outputError(err)
}
