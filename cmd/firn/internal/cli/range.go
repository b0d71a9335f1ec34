package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/sqlgen"
	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/layout"
)

func rangeCommand() *cobra.Command {
	var (
		spec     layoutFlag
		form     formatFlag
		from, to instant
		last     time.Duration
		every    sqlgen.Period
	)
	cmd := &cobra.Command{
		Use:   "range (--from TIME --to TIME [--every PERIOD] | --last SPAN)",
		Short: "Print the lowest and highest ID of a span of time",
		Long: `Print the lowest and the highest ID of a span of time, for WHERE id BETWEEN lowest AND highest.

Both ends are included, as whole ticks. A time is RFC 3339. --from may also be a date, which means its first
instant in UTC. A time before the layout's first tick or after its last counts as that tick.
--last ends at the layout's largest ID, since a burst or a fast clock dates the newest IDs ahead.

With --every, print the bounds of a partition for each day, month or year from --from up to --to. A line has the
period's first ID, the next period's first ID, and the period's name. Periods are whole, and begin at midnight
in the offset of --from, which holds all year. Here --to is not included, and may be a date, so the bounds from
separate runs fit together. Periods outside the layout's life are left out, and the one in which it ends has
the upper bound MAXVALUE.`,
		Example: `  firn range --last 1h
  firn range --from 2025-01-01 --to 2025-01-31T23:59:59.999Z
  firn range --from 2025-01-01 --to 2026-01-01 --every month`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			given, l := cmd.Flags().Changed, spec.layout
			if given("from") != given("to") || given("from") == given("last") {
				return usage("give --from and --to, or else --last")
			}
			if to.isDate && !given("every") {
				return usage(fmt.Sprintf("--to %[1]s could mean either end of that day; write %[1]sT23:59:59.999Z to include the day, "+
					"or %[1]sT00:00:00Z to stop at its first instant", to.Format(time.DateOnly)))
			}
			if given("last") {
				to.Time = time.Now()
				from.Time = to.Add(-last)
			}
			lowest, highest, err := l.Range(from.Time, to.Time)
			if err == nil && given("last") {
				_, highest, err = l.Range(l.Epoch(), l.End())
			}
			if err != nil {
				return usageError{err}
			}
			if from.Before(l.Epoch()) || !to.Before(l.End()) {
				warn(cmd, fmt.Sprintf("the span is clamped to the layout's life, %s up to %s",
					l.Epoch().Format(millisecondTime), l.End().Format(millisecondTime)))
			}
			if !given("every") {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), form.format.Text(lowest), form.format.Text(highest))
				return outputError(err)
			}
			if given("last") || !to.After(from.Time) {
				return usage("--every needs --from, and a --to that is later than --from")
			}
			return printPartitions(cmd.OutOrStdout(), sqlgen.Partitions(l, from.Time, to.Time, every), form.format)
		},
	}
	flags := cmd.Flags()
	spec.register(flags)
	form.register(flags)
	parsedVar(flags, &from, "from", "the `TIME` at which the span starts", parseInstant)
	parsedVar(flags, &to, "to", "the `TIME` at which the span ends", parseInstant)
	parsedVar(flags, &last, "last", "the `SPAN` up to now, such as 90m, 1h or 7d", parseSpan)
	parsedVar(flags, &every, "every", "print a partition's bounds for each `PERIOD`: day, month or year", sqlgen.ParsePeriod)
	markRivals(flags, []string{"last"}, []string{"from", "to", "every"})
	return cmd
}

func printPartitions(w io.Writer, partitions iter.Seq[sqlgen.Partition], format layout.Format) error {
	out, printed := bufio.NewWriter(w), false
	for p := range partitions {
		to := format.Text(p.To)
		if p.Last {
			to = "MAXVALUE"
		}
		if _, err := fmt.Fprintln(out, format.Text(p.From), to, p.Label); err != nil {
			return outputError(err)
		}
		printed = true
	}
	if !printed {
		return usage("no ID of this layout lies in the span; check --layout")
	}
	return outputError(out.Flush())
}

// An instant is a time in the offset in which it was written.
type instant struct {
	time.Time
	isDate bool
}

// parseInstant refuses a time of day without a zone, since the user's and the database's may differ.
func parseInstant(text string) (instant, error) {
	parser := timestamp.Parser{Zone: time.UTC}
	at, err := parser.Parse(text)
	if err != nil || parser.AssumedZone() != nil && at.Unit != timestamp.Day {
		return instant{}, errors.New("use a date (2025-01-01) or a time with its zone (2025-01-01T09:30:00Z, 2025-01-01T09:30:00+08:00)")
	}
	return instant{at.Time.In(time.FixedZone("", int(at.Offset.Seconds()))), at.Unit == timestamp.Day}, nil
}

// parseSpan reads a positive duration, which may also be whole days.
func parseSpan(text string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 32); err == nil {
			text = fmt.Sprint(24*days, "h")
		}
	}
	span, err := time.ParseDuration(text)
	if err != nil || span <= 0 {
		return 0, errors.New("use a positive span with a unit, such as 90m, 1h or 7d, of at most 292 years")
	}
	return span, nil
}
