package cli

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/cmd/firn/internal/wholelines"
)

type genFlags struct {
	count  decimalFlag
	format formatFlag
	store  storeFlags
	nodes  nodeFlags
	kinds  kindFlags
}

// issuingHelp is what gen and serve have in common.
const issuingHelp = `It does not start if --start-after is further ahead of the clock than --borrow-limit and --burst together.
On a fixed node, a restart while the clock is behind the last ID can repeat IDs.

The log, on standard error, says when renewals of the lease fail, when IDs stop and why, and when they
flow again. With --log-format json each line is an object with time, level and msg.`

func genCommand() *cobra.Command {
	f := genFlags{count: 1}
	cmd := &cobra.Command{
		Use:   "gen",
		Short: "Print new IDs, one a line",
		Long: `Print new IDs, one a line.

Unless you fix a node with --node, one is leased from the store, local by default, and released at the end.
--kind chooses another strategy: a UUID, which --format hex prints as 32 digits, or a counter (autoinc,
segment, serial), which needs --store and is created on first use. To create a counter and take no
value, give -n 0 with its --kind and --key. A serial has no hex or base32 format.

` + issuingHelp + `

` + storeHelp,
		Example: `  firn gen -n 5
  firn gen --store redis://cache.internal --namespace orders
  firn gen --node 7 --layout sonyflake --format base32
  firn gen --store local --kind serial --key tickets --prefix T- --zone Asia/Shanghai
  firn gen --store local --kind segment --key orders -n 0
  firn gen --kind autoinc --key orders --database postgres://db1/ids --database postgres://db2/ids
  firn gen --kind uuid7 --format hex`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	cmd.Flags().VarP(&f.count, "count", "n", "how many IDs")
	f.format.register(cmd.Flags())
	f.store.register(cmd.Flags())
	f.nodes.register(cmd.Flags())
	f.nodes.registerPresent(cmd.Flags())
	f.kinds.register(cmd.Flags())
	registerLogFormat(cmd.Flags())
	return cmd
}

func (f *genFlags) run(cmd *cobra.Command) error {
	if f.count < 0 {
		return usage("-n must not be negative")
	}
	if err := cmp.Or(f.kinds.check(cmd.Flags()), f.kinds.kind.CheckFormat(f.format.format)); err != nil {
		return err
	}
	f.store.localByDefault = f.kinds.kind == service.Snowflake
	databases, open, err := f.plan(cmd)
	if err != nil {
		return err
	}
	slog.SetDefault(newLog(cmd, slog.LevelInfo)) // the level at which a trouble ends
	ctx, stop := untilSignal(cmd.Context())
	defer stop()
	return withStores(ctx, cmd, &f.store, databases, f.kinds.kind, func(counters service.Counters) error {
		source, err := open(ctx, counters)
		if err != nil {
			return err
		}
		defer closeOrWarn(cmd, source)
		return untilDone(ctx, func() error { return f.print(ctx, cmd.OutOrStdout(), source) })
	})
}

// plan checks the flags of the kind before any store is touched, and returns how to open its source.
func (f *genFlags) plan(cmd *cobra.Command) (*databaseFlags, func(context.Context, service.Counters) (service.Source, error), error) {
	if f.kinds.kind == service.Snowflake {
		nodes, err := f.nodes.check(cmd.Flags())
		return nil, func(ctx context.Context, counters service.Counters) (service.Source, error) {
			g, err := f.nodes.open(ctx, cmd, counters.Store.Leases, nodes)
			return &service.Snowflakes{Generator: g, LeaseWait: f.nodes.ttl}, err
		}, err
	}
	zone, format, err := f.kinds.serialFormat(cmd.Flags())
	return &f.kinds.databases, func(ctx context.Context, counters service.Counters) (service.Source, error) {
		ctx, cancel := context.WithTimeout(ctx, adminTimeout)
		defer cancel()
		return counters.Create(ctx, f.kinds.kind, f.kinds.key, zone, format...)
	}, err
}

// closeOrWarn does not fail the command, whose IDs are good all the same.
func closeOrWarn(cmd *cobra.Command, issuer io.Closer) {
	if err := issuer.Close(); err != nil {
		warn(cmd, err.Error())
	}
}

// untilDone runs write on a goroutine, so that Ctrl-C is heard while it is blocked on a full pipe.
func untilDone(ctx context.Context, write func() error) error {
	printed := make(chan error, 1)
	go func() { printed <- write() }()
	select {
	case err := <-printed:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// untilSignal returns a context that the first Ctrl-C or SIGTERM ends. A second one ends the process.
func untilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (f *genFlags) print(ctx context.Context, w io.Writer, source service.Source) (err error) {
	const valuesPerCall = 1024
	var lines []byte
	for left := int64(f.count); left > 0 && err == nil; left -= valuesPerCall {
		call, cancel := ctx, func() {}
		if f.kinds.kind.IsCounter() {
			call, cancel = context.WithTimeout(ctx, adminTimeout)
		}
		lines, err = source.Append(call, lines[:0], int(min(left, valuesPerCall)), service.Style{Format: f.format.format, After: "\n"})
		cancel()
		if err := wholelines.Write(w, lines); err != nil {
			return outputError(err)
		}
	}
	return err
}
