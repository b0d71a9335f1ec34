package storeurl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/firn/firn/engine/store/redisstore"
)

func init() { redis.SetLogger(redisLog{}) }

// redisLog puts go-redis's notes, such as a change of primary, in the command's log and in its format.
type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, args ...any) {
	slog.InfoContext(ctx, "go-redis: "+fmt.Sprintf(format, args...))
}

// A connector makes the client for one form of URL. It is given only the client's settings.
type connector func(context.Context, *url.URL, url.Values) (redis.UniversalClient, error)

func openRedis(ctx context.Context, u *url.URL, connect connector) (Store, error) {
	settings := u.Query()
	horizon, hasHorizon, horizonErr := takeHorizon(settings)
	durable, _, durableErr := takeSetting(settings, "durable", "true or false", strconv.ParseBool)
	if err := cmp.Or(horizonErr, durableErr); err != nil {
		return Store{}, err
	}
	var opts []redisstore.Option
	if hasHorizon {
		opts = append(opts, redisstore.WithHorizon(horizon))
	}
	if durable {
		opts = append(opts, redisstore.WithDurable())
	}
	client, err := connect(ctx, u, settings)
	if err != nil {
		return Store{}, err
	}
	s, err := redisstore.New(client, opts...)
	if err != nil {
		client.Close()
		return Store{}, badURL(err.Error())
	}
	return Store{Leases: s, Serials: s, Resumer: s, closers: []io.Closer{client}}, nil
}

func connectServer(ctx context.Context, u *url.URL, settings url.Values) (redis.UniversalClient, error) {
	asSentinel, asCluster := u.Scheme+"+sentinel://HOST,HOST/NAME", u.Scheme+"+cluster://HOST,HOST"
	if strings.Contains(u.Host, ",") {
		return nil, badURL("for several hosts, use " + asSentinel + " or " + asCluster)
	}
	config, err := redis.ParseURL(asOneServer(u, u.Host, u.Path, settings))
	if err != nil && strings.Trim(u.Path, "/0123456789") != "" {
		return nil, badURL(err.Error() + "; if that is a name that Sentinel watches, use " + asSentinel)
	} else if err != nil {
		return nil, badURL(err.Error()) // the URL has parsed, so this names only a path or a setting
	}
	config.ContextTimeoutEnabled = true
	switch info := serverInfo(ctx, *config); {
	case strings.Contains(info, "_mode:sentinel"):
		return nil, badURL("it names a Sentinel; use " + asSentinel + ", with the name under which it watches the primary")
	case strings.Contains(info, "_mode:cluster"):
		// It is not refused, because it works for as long as that node has the keys.
		slog.WarnContext(ctx, "the store's URL names one node of a Redis Cluster, which cannot serve the keys of other nodes; use "+asCluster)
	}
	return redis.NewClient(config), nil
}

// serverInfo returns what the server says of itself, or nothing: a failure is left to the first real call.
func serverInfo(ctx context.Context, config redis.Options) string {
	ctx, cancel := context.WithTimeout(ctx, groupDialTimeout)
	defer cancel()
	config.DB, config.MaxRetries, config.MinIdleConns = 0, -1, 0 // neither a Sentinel nor a Cluster has other databases
	client := redis.NewClient(&config)
	defer client.Close()
	return client.Info(ctx, "server").Val()
}
