package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/layout"
)

// adminTimeout bounds a command that only reads or writes a few records.
const adminTimeout = 30 * time.Second

type nodesFlags struct {
	store     storeFlags
	namespace string
	layout    layout.Layout // zero unless --layout is given
	asJSON    bool
	ranges    []lease.NodeRange // the arguments of reserve and unreserve
}

// A nodesAction is one of the nodes commands, on an open store.
type nodesAction func(context.Context, *cobra.Command, store.Leases) error

func nodesCommand() *cobra.Command {
	var f nodesFlags
	cmd := &cobra.Command{
		Use:    "nodes",
		Short:  "List who holds which node, and manage the nodes of a store",
		Long:   "List each node's holder, window and previous holder, and the last failover of an SQL store.\n\n" + storeHelp,
		Args:   cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { f.store.localByDefault = true }, // as for gen, whose nodes it then lists
		RunE:   f.runner(f.list),
	}
	flags := cmd.PersistentFlags()
	f.store.register(flags)
	registerNamespace(flags, &f.namespace)
	parsedVar(flags, &f.layout, "layout", "the `SPEC` of the layout that the namespace must have; if it has none, it takes this one", layout.Parse)
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print one JSON object a line")
	cmd.AddCommand(&cobra.Command{
		Use:   "init",
		Short: "Declare a namespace new, so that its first clients on Redis need not wait",
		Long: `Declare that a namespace has never been used.

A new Redis looks like one that has lost its data, so its first clients take a spare node, within 9s,
and move to an ordinary one after a horizon (90s). A client that can have no spare node waits that long.
This skips both waits. Run it once, by hand, and never from a start-up script: after a flush it
would hand out nodes that are still held.`,
		Args: cobra.NoArgs,
		RunE: f.runner(func(ctx context.Context, _ *cobra.Command, s store.Leases) error {
			return lease.Init(ctx, s, f.namespace, f.layout)
		}),
	}, &cobra.Command{
		Use:   "reserve RANGE...",
		Short: "Keep nodes from every client, for writers that do not lease",
		Long: `Keep nodes from every client, for writers that do not lease. It returns once their last leases have ended.

A Redis that is not declared durable could forget a reservation, and is refused. There, give every client a
--node-range that leaves the nodes out.`,
		Example: "  firn nodes reserve 0-31 --store \"$URL\"\n  firn nodes reserve 7,100-103 --store local",
		Args:    cobra.MatchAll(cobra.MinimumNArgs(1), f.readRanges),
		RunE:    f.runner(f.setReserved),
	}, &cobra.Command{
		Use:     "unreserve RANGE...",
		Short:   "Let clients lease nodes again, once their writers have stopped",
		Example: "  firn nodes unreserve 0-31 --store \"$URL\"\n  firn nodes unreserve 7,100-103 --store local",
		Args:    cobra.MatchAll(cobra.MinimumNArgs(1), f.readRanges),
		RunE:    f.runner(f.setReserved),
	})
	return cmd
}

func (f *nodesFlags) readRanges(_ *cobra.Command, args []string) (err error) {
	f.ranges, err = parseNodeRanges(strings.Join(args, ","))
	return err
}

func (f *nodesFlags) runner(action nodesAction) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		if err := store.CheckName(f.namespace); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), adminTimeout)
		defer cancel()
		s, err := f.store.open(ctx, cmd)
		if err != nil {
			return err
		}
		defer s.Close()
		if err = action(ctx, cmd, s.Leases); errors.Is(err, layout.ErrRange) {
			return usageError{err}
		}
		return err
	}
}

func (f *nodesFlags) list(ctx context.Context, cmd *cobra.Command, s store.Leases) error {
	status, err := lease.Inspect(ctx, s, f.namespace)
	if err != nil {
		return err
	}
	if f.layout.IsValid() && status.Layout.IsValid() && !f.layout.Same(status.Layout) {
		return fmt.Errorf("namespace %q has layout %v, not %v", f.namespace, status.Layout, f.layout)
	}
	return showNodes(cmd, f.namespace, status, f.asJSON)
}

// setReserved is both reserve and unreserve.
func (f *nodesFlags) setReserved(ctx context.Context, cmd *cobra.Command, s store.Leases) error {
	before, err := s.List(ctx, f.namespace)
	if err != nil {
		return err
	}
	if cmd.Name() == "reserve" {
		slog.SetDefault(newLog(cmd, slog.LevelWarn))
		_, err = lease.Reserve(cmd.Context(), s, f.namespace, f.layout, f.ranges...) // a lease may outlast adminTimeout
	} else {
		err = lease.Unreserve(ctx, s, f.namespace, f.layout, f.ranges...)
	}
	if err == nil && len(before.Records) == 0 {
		warn(cmd, fmt.Sprintf("created the namespace %q, which no client has used; if you meant another, check --namespace and --store", f.namespace))
	}
	return err
}
