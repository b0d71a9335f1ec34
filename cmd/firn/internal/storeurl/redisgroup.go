package storeurl

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// groupDialTimeout is short, since a host that does not answer stands in the way of others that would.
const groupDialTimeout = 2 * time.Second

// asOneServer returns the plain URL of the first of several hosts, from which go-redis can read the settings.
func asOneServer(u *url.URL, addr, path string, settings url.Values) string {
	scheme, _, _ := strings.Cut(u.Scheme, "+")
	return (&url.URL{Scheme: scheme, User: u.User, Host: addr, Path: path, RawQuery: settings.Encode()}).String()
}

func connectCluster(_ context.Context, u *url.URL, settings url.Values) (redis.UniversalClient, error) {
	addrs, err := splitHosts(u.Host, "6379")
	if err != nil {
		return nil, err
	}
	if path := strings.Trim(u.Path, "/"); path != "" && path != "0" {
		return nil, badURL("a Redis Cluster has only database 0, so leave out the path")
	}
	config, err := redis.ParseClusterURL(asOneServer(u, addrs[0], "", settings))
	if err != nil {
		return nil, badURL(err.Error())
	}
	config.Addrs = append(config.Addrs, addrs[1:]...)
	config.ContextTimeoutEnabled = true
	config.Dialer = groupDialer(config.DialTimeout, config.TLSConfig)
	return redis.NewClusterClient(config), nil
}

func connectSentinel(ctx context.Context, u *url.URL, settings url.Values) (redis.UniversalClient, error) {
	config, err := sentinelConfig(u, settings)
	if err == nil {
		err = askSentinels(ctx, config)
	}
	if err != nil {
		return nil, err
	}
	return redis.NewFailoverClient(config), nil
}

func sentinelConfig(u *url.URL, settings url.Values) (*redis.FailoverOptions, error) {
	addrs, err := splitHosts(u.Host, "26379")
	if err != nil {
		return nil, err
	}
	escapedName, database, _ := strings.Cut(strings.TrimPrefix(u.EscapedPath(), "/"), "/")
	name, err := url.PathUnescape(escapedName)
	if err != nil || name == "" {
		return nil, badURL("it must end with the name under which the Sentinels watch the primary, as in " + u.Scheme + "://h1,h2/mymaster")
	}
	username, password := settings.Get("sentinel_username"), settings.Get("sentinel_password")
	settings.Del("sentinel_username")
	settings.Del("sentinel_password")
	c, err := redis.ParseURL(asOneServer(u, addrs[0], "/"+database, settings))
	if err != nil {
		return nil, badURL(err.Error())
	}
	return &redis.FailoverOptions{
		MasterName: name, SentinelAddrs: addrs, SentinelUsername: username, SentinelPassword: password,
		Dialer: groupDialer(c.DialTimeout, c.TLSConfig), ContextTimeoutEnabled: true,

		Username: c.Username, Password: c.Password, DB: c.DB, Protocol: c.Protocol, ClientName: c.ClientName,
		MaxRetries: c.MaxRetries, MinRetryBackoff: c.MinRetryBackoff, MaxRetryBackoff: c.MaxRetryBackoff,
		ReadTimeout: c.ReadTimeout, WriteTimeout: c.WriteTimeout,
		PoolFIFO: c.PoolFIFO, PoolSize: c.PoolSize, PoolTimeout: c.PoolTimeout,
		MinIdleConns: c.MinIdleConns, MaxIdleConns: c.MaxIdleConns, MaxActiveConns: c.MaxActiveConns,
		ConnMaxIdleTime: c.ConnMaxIdleTime, ConnMaxLifetime: c.ConnMaxLifetime,
	}, nil
}

// askSentinels fails with each Sentinel's reason if none names a primary. The client would only call them all
// unreachable, even for a wrong name or password.
func askSentinels(ctx context.Context, config *redis.FailoverOptions) error {
	answers := make(chan error, len(config.SentinelAddrs))
	for _, addr := range config.SentinelAddrs {
		sentinel := redis.NewSentinelClient(&redis.Options{
			Addr: addr, Username: config.SentinelUsername, Password: config.SentinelPassword,
			Dialer: config.Dialer, ReadTimeout: config.ReadTimeout, MaxRetries: -1, ContextTimeoutEnabled: true,
		})
		go func() {
			defer sentinel.Close()
			answers <- explainSentinel(addr, sentinel.GetMasterAddrByName(ctx, config.MasterName).Err())
		}()
	}
	var reasons []error
	for range config.SentinelAddrs {
		err := <-answers
		if err == nil {
			return nil
		}
		reasons = append(reasons, err)
	}
	return fmt.Errorf("no Sentinel gave the address of the primary %q: %w", config.MasterName, errors.Join(reasons...))
}

func explainSentinel(addr string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, redis.Nil):
		return fmt.Errorf("%s watches none of that name; SENTINEL MASTERS lists the names", addr)
	case redis.HasErrorPrefix(err, "NOAUTH"), redis.HasErrorPrefix(err, "WRONGPASS"):
		return fmt.Errorf("%s refused the login; the Sentinels' own goes in the settings sentinel_username and sentinel_password", addr)
	case redis.HasErrorPrefix(err, "unknown command"):
		return fmt.Errorf("%s is not a Sentinel; list the Sentinels, which usually have port 26379", addr)
	}
	return fmt.Errorf("%s: %w", addr, err)
}

// groupDialer dials any member of a group of servers. The TLS settings are nil, or those for the URL's first host.
func groupDialer(timeout time.Duration, first *tls.Config) func(ctx context.Context, network, addr string) (net.Conn, error) {
	plain := &net.Dialer{Timeout: max(0, cmp.Or(timeout, groupDialTimeout))}
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		dial := plain.DialContext
		if first != nil {
			dial = (&tls.Dialer{NetDialer: plain, Config: &tls.Config{ServerName: certifiedName(addr, first.ServerName), MinVersion: tls.VersionTLS12}}).DialContext
		}
		conn, err := dial(ctx, network, addr)
		// go-redis would take this for the caller's own deadline, and never get to the next Sentinel.
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			err = fmt.Errorf("%s did not answer within %v", addr, plain.Timeout)
		}
		return conn, err
	}
}

// certifiedName returns what the certificate at addr must show. Redis announces servers by IP address unless it
// is told otherwise, and certificates seldom have one, so there the URL's first host stands in if it is a name.
func certifiedName(addr, firstHost string) string {
	host, _, _ := net.SplitHostPort(addr)
	if net.ParseIP(host) != nil && net.ParseIP(firstHost) == nil {
		return firstHost
	}
	return host
}
