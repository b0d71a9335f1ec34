package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/cmd/firn/internal/storeurl"
)

// databaseFlags give autoinc databases of its own.
type databaseFlags struct {
	urls []string
	step decimalFlag
}

func (f *databaseFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.urls, "database", nil,
		"autoinc: a database's `URL`, in place of --store; repeat it, or separate URLs by spaces, always in the same order")
	flags.Var(&f.step, "step", "autoinc: the distance between one database's IDs (default: the number of databases)")
}

// open adds the databases to counters. It contacts none, so one that is down stops nothing.
func (f *databaseFlags) open(flags *pflag.FlagSet, counters *service.Counters) error {
	if flags.Changed("step") && (f.step < 1 || f.step > math.MaxUint16) {
		return usage("--step must be from 1 to 65535")
	}
	counters.Step = int(f.step)
	// An empty one, as from an unset shell variable, would shift the offsets of those after it.
	if slices.ContainsFunc(f.urls, func(url string) bool { return strings.TrimSpace(url) == "" }) {
		return usage("--database is empty")
	}
	for k, url := range strings.Fields(strings.Join(f.urls, " ")) {
		db, err := storeurl.OpenDatabase(url)
		if err != nil {
			return fmt.Errorf("--database %d: %w", k+1, err)
		}
		counters.Databases = append(counters.Databases, db)
		if first := counters.Databases[0].Failover; db.Failover != first {
			return usage(fmt.Sprintf("--database %d has failover=%v, and the first has failover=%v; give them all one mode", k+1, db.Failover, first))
		}
	}
	return nil
}

// withStores runs action on the stores that the kind needs, or that any counter does if the kind is empty.
// d is nil where databases are of no use.
func withStores(ctx context.Context, cmd *cobra.Command, s *storeFlags, d *databaseFlags, kind service.Kind, action func(service.Counters) error) (err error) {
	given := cmd.Flags().Changed
	needsStore := kind.IsCounter()
	switch kind {
	case service.Snowflake:
		needsStore = !isFixed(cmd.Flags())
	case service.AutoInc:
		needsStore = given("store") && !given("database")
	case "":
		needsStore = given("store") || !given("database")
	}
	var counters service.Counters
	if needsStore {
		if counters.Store, err = s.open(ctx, cmd); err != nil {
			return err
		}
		defer counters.Store.Close()
	}
	if d != nil {
		err = d.open(cmd.Flags(), &counters)
	}
	for _, db := range counters.Databases {
		defer db.Close()
	}
	if err != nil {
		return err
	}
	return action(counters)
}
