package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/httpapi"
	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/engine/lease"
)

type serveFlags struct {
	listen    listenFlags
	store     storeFlags
	nodes     nodeFlags
	databases databaseFlags
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Issue IDs over HTTP, for programs in other languages",
		Long: `Issue IDs over HTTP: GET /v1/ids?n=5.

It needs --store or --node. With --node alone there is no store, and so no counters. Requests cannot
create a counter; firn gen --kind KIND --key NAME -n 0 does.

It answers only programs on this host, and no web page, unless it has a bearer token (from FIRN_TOKEN
or --token-file) or --allow-anonymous. An empty token is refused. The files of TLS are read once, at
the start, and may have up to 1 MiB each.

` + issuingHelp + `

` + storeHelp,
		Example: `  firn serve --store local
  FIRN_STORE=redis://cache.internal firn serve --listen :8080 --token-file /run/secrets/firn`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.listen.register(cmd.Flags())
	f.store.register(cmd.Flags())
	f.nodes.register(cmd.Flags())
	f.nodes.registerPresent(cmd.Flags())
	f.databases.register(cmd.Flags())
	registerLogFormat(cmd.Flags())
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	nodes, err := f.nodes.check(cmd.Flags())
	if err != nil {
		return err
	}
	address, err := f.listen.resolve()
	if err != nil {
		return err
	}
	if err := f.store.check(cmd); err != nil && !isFixed(cmd.Flags()) {
		return fmt.Errorf("%w; or fix a node with --node", err)
	}
	access, tlsConfig, err := f.listen.security(cmd.Flags(), address)
	if err != nil {
		return err
	}
	maxConnections, err := f.listen.connectionCap(cmd.Flags())
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()

	log := newLog(cmd, slog.LevelInfo)
	slog.SetDefault(log) // for the stores and their drivers
	log.Info("starting", "version", version(), "go", runtime.Version())
	ctx, stop := untilSignal(cmd.Context())
	defer stop()
	return withStores(ctx, cmd, &f.store, &f.databases, service.Snowflake, func(counters service.Counters) error {
		ids := service.New(f.nodes.layout.layout, counters)
		defer closeOrWarn(cmd, ids)
		open := func(ctx context.Context) (service.Generator, error) {
			return f.nodes.open(ctx, cmd, counters.Store.Leases, nodes, lease.WithLogger(log)) // which also hears which nodes are held
		}
		return ids.Run(ctx, open, func(ctx context.Context) error {
			log.Info("listening", "address", listener.Addr().String(), "tls", tlsConfig != nil, "max_connections", maxConnections)
			return httpapi.New(ids, access, log).Serve(ctx, listener, maxConnections, tlsConfig)
		})
	})
}
