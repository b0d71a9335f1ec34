package cli

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/layoutplan"
	"github.com/firn/firn/layout"
)

func layoutCommand() *cobra.Command {
	var (
		spec               layoutFlag
		years, nodes, rate decimalFlag
		forJavaScript      bool
		inference          inferFlags
	)
	needFlags := []string{"years", "nodes", "rate", "js"}
	cmd := &cobra.Command{
		Use:   "layout [SPEC | --infer --time-column NAME [FILE]]",
		Short: "Describe a layout, propose one for your needs, or find that of existing IDs",
		Long: `Describe a layout, propose one for your needs, or find that of existing IDs. The first line of the output
is its spec.

A spec is a preset, or the widths of time, node and sequence, and then any of the settings epoch, tick,
order and datacenter. An epoch is a date, an RFC 3339 time or Unix milliseconds. The default is in 2010, and
a layout that would end before 2040 on it must name one.
Presets: twitter, discord, instagram, sonyflake, sonyflake2, mastodon, tsid, js53

--infer reads a dump as audit does, and compares each ID with the time of its row. It says how well the layout
fits and what is only a guess. The exit status is 1 if the rows cannot decide, or the IDs hold no time.
` + timeHelp,
		Example: `  firn layout sonyflake
  firn layout 41,10,12,datacenter=5,epoch=2025-01-01
  firn layout --years 50 --nodes 200 --rate 1000000
  firn layout --js --nodes 32 --years 30
  firn layout --infer --time-column created_at orders.csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			l, now, note := spec.layout, time.Now(), ""
			proposing := slices.ContainsFunc(needFlags, cmd.Flags().Changed)
			switch {
			case inference.on && (proposing || cmd.Flags().Changed("layout")):
				return usage("--infer finds the layout by itself, and takes no --layout, --years, --nodes, --rate or --js")
			case inference.on:
				return inference.run(cmd, args)
			case proposing && (len(args) > 0 || cmd.Flags().Changed("layout")):
				return usage("give a spec to describe, or --years, --nodes and --rate, not both")
			case proposing && (years < 1 || years > layoutplan.MostYears || nodes < 1):
				return usage(fmt.Sprintf("give --years from 1 to %d, and --nodes from 1 up", layoutplan.MostYears))
			case cmd.Flags().Changed("rate") && rate < 1:
				return usage("give --rate from 1 up, or leave it out")
			case proposing:
				needs := layoutplan.Needs{Years: int64(years), Nodes: int64(nodes), Rate: int64(rate), JavaScript: forJavaScript, Now: now}
				if l, err = needs.Layout(); err != nil {
					return err
				}
				note = "\n" + needs.NodeRule() + "\n"
			case len(args) > 0:
				if l, err = layout.Parse(args[0]); err != nil {
					if inference.times.column != "" {
						return usage("to find the layout of the IDs in a file, add --infer")
					}
					return usageError{err}
				}
			}
			warnOfLife(cmd, l)
			_, err = io.WriteString(cmd.OutOrStdout(), describeLayout(l, now)+note)
			return outputError(err)
		},
	}
	flags := cmd.Flags()
	spec.register(flags)
	flags.Var(&years, "years", "propose a layout that lasts this long from now")
	flags.Var(&nodes, "nodes", "for this many nodes in use at once, and as many again for crashed processes")
	flags.Var(&rate, "rate", "and for this many IDs a second on each; without it, the sequence gets what bits are left")
	flags.BoolVar(&forJavaScript, "js", false, "and whose IDs are all safe JavaScript numbers")
	inference.register(cmd)
	markRivals(flags, []string{"layout"}, needFlags)
	markRivals(flags, []string{"infer"}, append(needFlags, "layout"))
	return cmd
}

// warnOfLife speaks if l cannot issue IDs now, or ends within a year.
func warnOfLife(cmd *cobra.Command, l layout.Layout) {
	switch now, end := time.Now(), l.End().Format(millisecondTime); {
	case now.Before(l.Epoch()):
		warn(cmd, "the epoch is in the future, so no engine starts on this layout yet")
	case !now.Before(l.End()):
		warn(cmd, "this layout ended at "+end+"; its IDs still decode, but no engine starts on it")
	case l.End().Sub(now) <= 365*24*time.Hour:
		warn(cmd, "this layout ends within a year, at "+end+", and has no IDs after that")
	}
}
