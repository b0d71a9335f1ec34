package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/audit"
	"github.com/firn/firn/cmd/firn/internal/decode"
	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/layout"
)

func auditCommand() *cobra.Command {
	var input dumpFlags
	var times timeFlags
	var spec layoutFlag
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "audit [FILE...]",
		Short: "Find duplicate, future-dated and rounded IDs in dumps",
		Long: `Find duplicate, future-dated and rounded IDs in dumps, and group the duplicates by node and period.

A dump has one ID a line, or is CSV, TSV, a table from psql or mysql, the output of pg_dump, JSON or
JSON Lines. It may be gzipped. Several files are audited as one. With no FILE, or with -, it reads standard
input. The exit status is 0 if the IDs are clean, and 1 if they are not, or if a file has none.
A row that cannot be read is reported with its line, and is not clean. After ten, such rows are only counted.

With --time-column it also checks the layout, and fails if over a tenth of the IDs are dated more than a minute
from their rows' times.
` + timeHelp + `

--json prints these fields. IDs are strings in the form of --format, and times are RFC 3339 in UTC.
A small ID is one too small to hold a time, such as 20.
  clean               whether the exit status is 0
  layout              the layout used
  count, distinct     IDs read, with and without repeats
  unreadable          rows that could not be read
  future, duplicated  distinct IDs dated after now, and occurring more than once
  small               rows with a small ID; absent if there are none
  from, to            the earliest and the latest time; null if every ID is small
  rounded             null, or cause (spreadsheet, javascript or float), count and example
  timestamps          with --time-column: agree, the numbers of rows compared and that disagree, and any example
  nodes               every node seen
  incidents           each with node, from, to and duplicates, and datacenter and worker if the layout has them
Each of the duplicates has id, time, node, sequence and copies. Small duplicates also have small, which is true,
and form one incident whose node, from and to are null.`,
		Example: `  firn audit --column order_id shard1.csv shard2.csv
  firn audit --column order.id app.jsonl app.1.jsonl.gz
  firn audit --layout sonyflake --time-column created_at orders.csv
  psql -c 'SELECT id FROM orders' | firn audit --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := auditFiles(cmd, spec.layout, &input, &times, args)
			if err != nil {
				return err
			}
			write := report.WriteText
			if asJSON {
				write = report.WriteJSON
			}
			// A reader that left early must not turn findings into status 0.
			err = outputError(write(cmd.OutOrStdout(), input.form.format))
			if !report.Clean() && (err == nil || errors.Is(err, errClosedPipe)) {
				return errors.New("not clean: " + report.Faults())
			}
			return err
		},
	}
	input.register(cmd.Flags())
	times.register(cmd.Flags())
	spec.register(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as one JSON object")
	return cmd
}

func auditFiles(cmd *cobra.Command, l layout.Layout, input *dumpFlags, times *timeFlags, args []string) (*audit.Report, error) {
	paths, err := dumpPaths(args)
	if err != nil {
		return nil, err
	}
	log, set, timeCheck := newDumpLog(cmd), audit.NewSet(l), audit.NewTimeCheck(l)
	var preset string // that a link calls for
	add := func(row *dump.Row) error {
		if row.Host != "" {
			preset = cmp.Or(preset, decode.PresetOf(row.Host))
		}
		return set.Add(row.ID)
	}
	for _, path := range paths {
		before := set.Len()
		if err := log.readIDs(path, input, times, add, timeCheck.Add); err != nil {
			return nil, err
		}
		if set.Len() == before { // an export that failed is not a clean one
			return nil, fmt.Errorf("%s: no IDs to audit; export it again, or leave it out if its table is empty", dumpName(path))
		}
		if preset != "" && !cmd.Flags().Changed("layout") {
			return nil, fmt.Errorf("%s: it has links to IDs of another layout than the default; give --layout %s", dumpName(path), preset)
		}
	}
	report := set.Report(time.Now())
	report.Unreadable = log.badRows
	if times.column != "" {
		report.TimeCheck = timeCheck
	}
	return report, nil
}
