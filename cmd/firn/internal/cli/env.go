package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// rivalsKey annotates a flag with the flags that say the same thing another way.
const rivalsKey = "firn-rivals"

// markRivals makes a flag of either set, given on the command line, hide the other set's variables.
func markRivals(flags *pflag.FlagSet, some, others []string) {
	for _, one := range some {
		for _, other := range others {
			_ = flags.SetAnnotation(one, rivalsKey, append(flags.Lookup(one).Annotations[rivalsKey], other))
			_ = flags.SetAnnotation(other, rivalsKey, append(flags.Lookup(other).Annotations[rivalsKey], one))
		}
	}
}

// noVariableKey annotates a flag that only the command line may set.
const noVariableKey = "firn-no-variable"

func ignoreVariable(flags *pflag.FlagSet, name string) {
	_ = flags.SetAnnotation(name, noVariableKey, []string{}) // fails only for a flag that does not exist
}

func variableOf(flagName string) string {
	return "FIRN_" + strings.ToUpper(strings.ReplaceAll(flagName, "-", "_"))
}

// neverEmpty are the flags whose default is unsafe for whoever meant to set them. Their variables are empty when a
// secret or a setting failed to arrive.
var neverEmpty = []string{"store", "database", "namespace", "layout", "datacenter", "node-range", "key", "key-file", "token-file", "tls-cert", "tls-key"}

// readEnvironment sets each flag that the command line left out from its FIRN_ variable.
func readEnvironment(flags *pflag.FlagSet) error {
	var open []*pflag.Flag
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed && flag.Name != "help" && flag.Annotations[noVariableKey] == nil &&
			!slices.ContainsFunc(flag.Annotations[rivalsKey], flags.Changed) {
			open = append(open, flag)
		}
	})
	for _, flag := range open {
		variable := variableOf(flag.Name)
		switch value, isSet := os.LookupEnv(variable); {
		case isSet && strings.TrimSpace(value) == "" && slices.Contains(neverEmpty, flag.Name):
			return fmt.Errorf("%s is set but empty; give it a value, or unset it", variable)
		case value != "":
			if err := flags.Set(flag.Name, value); err != nil {
				return fmt.Errorf("%s: %w", variable, err)
			}
		}
	}
	return nil
}
