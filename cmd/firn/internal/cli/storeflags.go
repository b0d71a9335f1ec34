package cli

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/firn/firn/cmd/firn/internal/storeurl"
)

// localStore is the value of --store that names the directory in the user's state directory.
const localStore = "local"

// storeHelp is part of the help of every command that has --store.
const storeHelp = `Processes whose IDs must differ need the same --store. "local" is a directory that covers this one host
($XDG_STATE_HOME/firn, or ~/.local/state/firn). Put a URL that holds a password in FIRN_STORE, where
other users cannot see it.`

// storeFlags say which store to use.
type storeFlags struct {
	// url is a plain string, because pflag's errors quote a value that it refuses.
	url string
	// localByDefault is for work in which two hosts with a directory each are very unlikely to clash.
	localByDefault bool
}

func (f *storeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "store", "", "the store's `URL`: "+localStore+", "+strings.Replace(storeurl.Prefixes, "file://", "file:///dir", 1))
}

// check refuses to go without a store. Each host would otherwise count, reserve or backfill on its own.
func (f *storeFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("store") || f.localByDefault {
		return nil
	}
	return usage("give --store (or FIRN_STORE) the URL of the store that all your hosts share, or --store local if this host is the only one")
}

func (f *storeFlags) open(ctx context.Context, cmd *cobra.Command) (storeurl.Store, error) {
	if err := f.check(cmd); err != nil {
		return storeurl.Store{}, err
	}
	if cmd.Flags().Changed("store") && f.url != localStore {
		return storeurl.Open(ctx, f.url)
	}
	s, created, err := storeurl.OpenLocal()
	if err == nil && created != "" {
		tell(cmd, slog.LevelInfo, fmt.Sprintf("created a file store in %q. It keeps IDs unique on this one host only; for several hosts, use --store.", created))
	}
	return s, err
}
