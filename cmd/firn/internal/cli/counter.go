package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/engine/store"
)

type counterFlags struct {
	kind      service.Kind
	store     storeFlags
	databases databaseFlags
	asJSON    bool
}

// A counterAction is one of the counter commands, on open stores. It returns the counters to show,
// even beside an error.
type counterAction func(ctx context.Context, counters service.Counters, args []string) ([]service.Counter, error)

func counterCommand() *cobra.Command {
	var f counterFlags
	list := f.runner(func(ctx context.Context, counters service.Counters, keys []string) ([]service.Counter, error) {
		return counters.List(ctx, f.kind, keys...)
	})
	cmd := &cobra.Command{
		Use:     "counter",
		Short:   "List, show, resume or raise the counters of autoinc, segment and serial",
		Long:    "List the counters of autoinc, segment and serial. firn gen --kind KIND --key NAME -n 0 creates one.\n\n" + storeHelp,
		Example: "  firn counter --store local",
		Args:    cobra.NoArgs,
		RunE:    list,
	}
	flags := cmd.PersistentFlags()
	parsedVar(flags, &f.kind, "kind", "only this `KIND`: autoinc, segment or serial", service.ParseKind)
	f.store.register(flags)
	f.databases.register(flags)
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object a line")
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the counters", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{Use: "show KEY", Short: "Show a counter's next value, settings and last failover", Args: cobra.ExactArgs(1), RunE: list},
		f.resumeCommand(),
		&cobra.Command{
			Use:   "raise KEY NEXT",
			Short: "Make a counter go on from a higher value, and unblock it",
			Long: `Make a counter go on from NEXT. It is never lowered.

For a serial, NEXT is the count after the date, in the current period. To unblock a counter whose
store has lost data, choose NEXT above every value that was issued. If you do not know that value,
see firn counter resume.`,
			Example: "  firn counter raise orders 5000000 --store local\n  firn counter raise tickets 700 --kind serial --store redis://cache.internal",
			Args:    cobra.ExactArgs(2),
			RunE:    f.runner(f.raise),
		})
	return cmd
}

func (f *counterFlags) resumeCommand() *cobra.Command {
	var nothingLost, skip bool
	cmd := &cobra.Command{
		Use:   "resume [KEY...] (--nothing-lost | --skip)",
		Short: "Let counters go on that have stopped because their store may have lost writes",
		Long: `Let counters go on that have stopped because their store may have lost writes.

Give --nothing-lost if the store has every write: after a planned switchover or an upgrade, or on a new
Redis. If it has not, values repeat. Give --skip to jump by a gap that covers the time since each key's
last known write, at its highest recent rate. That is a margin and not a proof, and needs SQL. If you
know the highest value that was issued, use firn counter raise.

A key is resumed in every kind, in --store and in each --database. With no key all counters are, also
those that are first used later. It covers the loss that has happened, and no later one.`,
		Example: "  firn counter resume --nothing-lost --store redis://cache.internal\n  firn counter resume orders --skip --store postgres://db.internal/ids",
		PreRunE: func(*cobra.Command, []string) error {
			if nothingLost == skip {
				return usage("give either --nothing-lost, if the store has every write, or --skip, to jump by a gap")
			}
			return nil
		},
		RunE: f.runner(func(ctx context.Context, counters service.Counters, keys []string) ([]service.Counter, error) {
			how := store.ResumeNothingLost
			if skip {
				how = store.ResumeSkip
			}
			if err := counters.Resume(ctx, how, keys...); err != nil {
				return nil, err
			}
			return counters.List(ctx, "", keys...)
		}),
	}
	cmd.Flags().BoolVar(&nothingLost, "nothing-lost", false, "go on from what the store has")
	cmd.Flags().BoolVar(&skip, "skip", false, "jump by a gap (SQL only)")
	cmd.Flags().Func("kind", "no `KIND` can be resumed alone", func(string) error {
		return errors.New("resume covers a key in every kind; leave out --kind, or use firn counter raise")
	})
	ignoreVariable(cmd.Flags(), "kind") // which is there for gen
	// Each is a statement about one loss, and a variable would outlive it.
	ignoreVariable(cmd.Flags(), "nothing-lost")
	ignoreVariable(cmd.Flags(), "skip")
	return cmd
}

func (f *counterFlags) runner(action counterAction) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, cancel := context.WithTimeout(cmd.Context(), adminTimeout)
		defer cancel()
		return withStores(ctx, cmd, &f.store, &f.databases, f.kind, func(counters service.Counters) error {
			found, err := action(ctx, counters, args)
			switch {
			case len(found) == 0 && err == nil && !f.asJSON:
				fmt.Fprintln(cmd.ErrOrStderr(), "firn: there are no counters")
				return nil
			case len(found) == 0:
				return err
			case f.asJSON:
				return cmp.Or(err, printJSON(cmd, found))
			}
			return cmp.Or(err, outputError(writeCounterTable(cmd.OutOrStdout(), found)))
		})
	}
}

func (f *counterFlags) raise(ctx context.Context, counters service.Counters, args []string) ([]service.Counter, error) {
	key := args[0]
	next, err := strconv.ParseUint(args[1], 10, 63)
	if err != nil {
		return nil, usageError{fmt.Errorf("%.40q is not a whole decimal number of at most 63 bits", args[1])}
	}
	found, err := counters.List(ctx, f.kind, key)
	if err != nil {
		return nil, err
	}
	kind := found[0].Kind
	if other := found[len(found)-1].Kind; other != kind {
		return nil, usageError{fmt.Errorf("%q is a key of both %s and %s; choose with --kind", key, kind, other)}
	}
	if err := counters.Raise(ctx, kind, key, int64(next)); err != nil {
		return nil, err
	}
	return counters.List(ctx, kind, key)
}

// printJSON prints one object a line.
func printJSON[T any](cmd *cobra.Command, rows []T) error {
	for _, row := range rows {
		if err := json.NewEncoder(cmd.OutOrStdout()).Encode(row); err != nil {
			return outputError(err)
		}
	}
	return nil
}

func describeFailover(f service.Failover) string {
	switch {
	case f.Pending:
		return " failover=pending"
	case f.Noticed.IsZero():
		return ""
	}
	return fmt.Sprintf(" failover=%s gap=%d", f.Noticed.Format(time.RFC3339), f.Gap)
}

func writeCounterTable(w io.Writer, counters []service.Counter) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tKEY\tNEXT\tDETAILS\tSTATE")
	for _, c := range counters {
		key, next, state := c.Key, "-", "ok"
		// Leaf's rows were never checked for control characters.
		if strings.ContainsFunc(key, func(r rune) bool { return r == ' ' || r == '"' || !unicode.IsPrint(r) }) {
			key = strconv.Quote(key)
		}
		if c.Next != 0 || c.Problem == "" {
			next = strconv.FormatInt(c.Next, 10)
		}
		if c.Problem != "" {
			state = escapeControls(strings.Join(strings.Fields(c.Problem), " "), "")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", c.Kind, key, next, c.Details+describeFailover(c.Failover), state)
	}
	return table.Flush()
}
