package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/firn/firn/clocksrc"
	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/layout"
)

// nodeFlags say how to make Snowflake IDs: on a fixed node, or on leased ones.
type nodeFlags struct {
	layout                   layoutFlag
	node, datacenter, worker decimalFlag
	nodeRange                lease.NodeRange
	namespace                string
	ttl, burst, borrowLimit  time.Duration
	pool, startAfter         decimalFlag
}

// defaultBorrowLimit is that of package clocksrc.
const defaultBorrowLimit = 5 * time.Second

// leaseOnlyFlags make no sense with a fixed node. A burst would also be unsafe: nothing would tell the next
// run to start above it.
var leaseOnlyFlags = []string{"node-range", "namespace", "ttl", "pool", "burst"}

func (f *nodeFlags) register(flags *pflag.FlagSet) {
	f.layout.register(flags)
	f.pool, f.borrowLimit = 1, defaultBorrowLimit
	flags.Var(&f.node, "node", "a fixed node that no other process has; with --store, the one node to lease")
	flags.Var(&f.datacenter, "datacenter", "the high part of --node; alone with --store, lease any of its workers")
	flags.Var(&f.worker, "worker", "the low part of --node")
	markRivals(flags, []string{"node"}, []string{"datacenter", "worker"})
	parsedVar(flags, &f.nodeRange, "node-range",
		"lease only the nodes `FIRST-LAST`, such as 32-1023, and leave the rest to writers that do not lease", parseNodeRange)
	registerNamespace(flags, &f.namespace)
	flags.DurationVar(&f.ttl, "ttl", time.Minute, "how long a lease lasts without renewal")
	flags.Var(&f.pool, "pool", "how many nodes to lease, to pass the top rate of one")
	flags.DurationVar(&f.burst, "burst", 0, "how far IDs may run ahead of the clock")
}

// registerPresent is for the commands that issue IDs of the present.
func (f *nodeFlags) registerPresent(flags *pflag.FlagSet) {
	flags.DurationVar(&f.borrowLimit, "borrow-limit", f.borrowLimit, "how far the clock may be behind the last ID before IDs stop; 0 refuses any rollback")
	flags.Var(&f.startAfter, "start-after", "make every ID greater than this decimal `ID`, such as a table's largest key")
}

func registerNamespace(flags *pflag.FlagSet, namespace *string) {
	flags.StringVar(namespace, "namespace", lease.DefaultNamespace, "the `NAME` within which IDs are unique")
}

// isFixed reports whether the flags name a node and no store to lease it from.
func isFixed(flags *pflag.FlagSet) bool {
	return (flags.Changed("node") || flags.Changed("worker")) && !flags.Changed("store")
}

// check returns the nodes that the flags allow, or a usage error. It needs no store.
func (f *nodeFlags) check(flags *pflag.FlagSet) (lease.NodeRange, error) {
	given, l := flags.Changed, f.layout.layout
	nodes := lease.NodeRange{Last: l.Nodes() - 1}
	var err error
	switch {
	case given("node") && (given("datacenter") || given("worker")):
		err = errors.New("give --node, or --datacenter and --worker, not both")
	case given("node"):
		nodes.First, nodes.Last = int64(f.node), int64(f.node)
		_, err = l.Compose(layout.Parts{Time: l.Epoch(), Node: nodes.First})
	case given("datacenter") && given("worker"):
		nodes.First, err = l.JoinNode(int64(f.datacenter), int64(f.worker))
		nodes.Last = nodes.First
	case given("datacenter") && given("store"):
		nodes.First, err = l.JoinNode(int64(f.datacenter), 0)
		nodes.Last = nodes.First + l.Nodes()>>l.DatacenterBits() - 1
	case given("datacenter"):
		err = errors.New("--datacenter needs --worker, or a --store to lease one from")
	case given("worker"):
		err = errors.New("--worker needs --datacenter")
	}
	if err == nil && given("node-range") {
		nodes, err = narrow(nodes, f.nodeRange, l)
	}
	if _, rangeErr := l.Decompose(layout.ID(f.startAfter)); err == nil && rangeErr != nil {
		err = fmt.Errorf("--start-after: %w", rangeErr)
	}
	if err == nil && f.borrowLimit < 0 {
		err = fmt.Errorf("--borrow-limit %v is negative; use 0 to refuse any rollback", f.borrowLimit)
	}
	for _, name := range leaseOnlyFlags {
		if err == nil && given(name) && isFixed(flags) {
			err = fmt.Errorf("--%s is for leases, and cannot go with a fixed node; drop the node, or add --store", name)
		}
	}
	if err != nil {
		return nodes, usageError{err}
	}
	return nodes, nil
}

// open starts a generator on the nodes that check returned. For a fixed node, leases is nil.
func (f *nodeFlags) open(ctx context.Context, cmd *cobra.Command, leases store.Leases, nodes lease.NodeRange, opts ...lease.Option) (g service.Generator, err error) {
	clock, err := clocksrc.NewMonotonic(clocksrc.WithBorrowLimit(f.borrowLimit))
	if err != nil {
		return nil, err
	}
	engineOpts := []engine.Option{engine.WithClock(clock), engine.WithBurst(f.burst), engine.WithStartAfter(layout.ID(f.startAfter))}
	opts = append(opts,
		lease.WithEngine(engineOpts...),
		lease.WithNamespace(f.namespace),
		lease.WithNodeRange(nodes.First, nodes.Last),
		lease.WithPool(f.pool.clamped()),
	)
	if cmd.Flags().Changed("ttl") { // the library's default also adapts to a short horizon
		opts = append(opts, lease.WithTTL(f.ttl))
	}
	if leases == nil {
		g, err = service.OpenFixed(f.layout.layout, nodes.First, engineOpts...)
	} else {
		g, err = lease.Open(ctx, leases, f.layout.layout, opts...)
	}
	if errors.Is(err, lease.ErrMismatch) {
		return nil, fmt.Errorf("%w; match it, or use another --namespace for IDs that may repeat these", err)
	} else if err != nil {
		return nil, err
	}
	warnOfLife(cmd, f.layout.layout)
	return g, nil
}
