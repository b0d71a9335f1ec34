// Package storeurl opens the store that a URL names, and says what that store can keep. No error of its own quotes
// the URL, which may hold a password.
package storeurl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/firn/firn/engine/store"
)

const (
	maxURLLength   = 8192
	connectTimeout = 15 * time.Second
)

// ErrURL reports a URL that names no store.
var ErrURL = errors.New("bad store URL")

// A Store is an open store, seen as each thing that it can keep. The rest are nil, so the zero Store keeps nothing.
type Store struct {
	Leases   store.Leases
	Segments store.Segments
	Serials  store.Serials
	Resumer  store.Resumer
	Database Database

	closers []io.Closer
}

// Prefixes lists, for people, how a store's URL may start.
const Prefixes = "file://, kubernetes://, redis://, rediss://, redis+sentinel://, rediss+sentinel://, redis+cluster://, " +
	"rediss+cluster://, postgres:// or mysql://"

// Open opens the store at a URL that starts with one of [Prefixes].
func Open(ctx context.Context, rawURL string) (Store, error) {
	u, err := parse(rawURL)
	if err != nil {
		return Store{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	switch u.Scheme {
	case "file":
		return openFile(u)
	case "kubernetes":
		return openKubernetes(u)
	case "redis", "rediss":
		return openRedis(ctx, u, connectServer)
	case "redis+sentinel", "rediss+sentinel":
		return openRedis(ctx, u, connectSentinel)
	case "redis+cluster", "rediss+cluster":
		return openRedis(ctx, u, connectCluster)
	case "postgres", "postgresql", "mysql":
		return openSQL(ctx, rawURL)
	}
	return Store{}, badURL("it must start with " + Prefixes)
}

// Close closes the store and its connections.
func (s Store) Close() error {
	var errs []error
	for _, closer := range s.closers {
		errs = append(errs, closer.Close())
	}
	return errors.Join(errs...)
}

func badURL(reason string) error { return fmt.Errorf("%w: %s", ErrURL, reason) }

func parse(rawURL string) (*url.URL, error) {
	const escapeHint = "write special characters of a password or path as %XX (/ is %2F, ? is %3F, # is %23, @ is %40, % is %25)"
	if len(rawURL) > maxURLLength {
		return nil, badURL("it is too long")
	}
	u, err := parseWithHostList(rawURL)
	if err != nil {
		return nil, badURL("it does not parse; check the port, and " + escapeHint)
	}
	if u.Opaque != "" {
		return nil, badURL("it must have the form scheme://...")
	}
	// An unescaped / or ? in a password makes part of it the host, which errors would then print.
	if u.Fragment != "" || (u.Scheme != "file" && strings.Contains(u.EscapedPath()+u.RawQuery, "@")) {
		return nil, badURL("it has a stray @ or #; " + escapeHint)
	}
	if _, err := url.ParseQuery(u.RawQuery); err != nil {
		return nil, badURL("its settings do not parse; " + escapeHint)
	}
	return u, nil
}

// takeSetting removes a setting that is Firn's own, and so leaves the driver's. Its error says what is wanted, where
// the parser's would quote the value.
func takeSetting[T any](settings url.Values, name, want string, parse func(string) (T, error)) (value T, given bool, err error) {
	texts, given := settings[name]
	if !given {
		return value, false, nil
	}
	settings.Del(name)
	if value, err = parse(texts[0]); err != nil || len(texts) > 1 {
		return value, true, badURL("give " + name + " once, as " + want)
	}
	return value, true, nil
}

func takeHorizon(settings url.Values) (_ time.Duration, given bool, _ error) {
	return takeSetting(settings, "horizon", "a duration such as 90s", time.ParseDuration)
}
