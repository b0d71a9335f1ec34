package cli

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
)

// timeHelp is part of the help of every command that has --time-column.
const timeHelp = `A time is RFC 3339, as PostgreSQL or MySQL prints it, or a Unix time. One without a zone needs --zone,
and a date such as 3/4/2024 needs --date-order.`

// timeFlags say how to read the timestamps of a dump.
type timeFlags struct {
	column string
	parser timestamp.Parser
}

func (f *timeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.column, "time-column", "", "the `NAME` of the column of times, or its number from 1")
	// The zone has no default, since the user's and the database's may differ.
	parsedVar(flags, &f.parser.Zone, "zone", "the `ZONE` of times that have none, such as UTC, Europe/Berlin or +08:00", timestamp.ParseZone)
	flags.Func("date-order", "the `ORDER` in a date such as 3/4/2024: dmy for the day first, or mdy for the month", func(text string) error {
		if f.parser.Order = timestamp.Order(text); f.parser.Order != timestamp.DayFirst && f.parser.Order != timestamp.MonthFirst {
			return errors.New("use dmy or mdy")
		}
		return nil
	})
}
