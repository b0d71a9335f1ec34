package cli

import (
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
)

// kindFlags are the flags of gen that choose a kind other than Snowflake, and set it up.
type kindFlags struct {
	kind                 service.Kind
	key                  string
	databases            databaseFlags
	period, prefix, zone string
	template             string
	width                decimalFlag
}

func (f *kindFlags) register(flags *pflag.FlagSet) {
	f.kind, f.width = service.Snowflake, 5
	parsedVar(flags, &f.kind, "kind", "the `KIND` of ID: snowflake (the default), autoinc, segment, serial, uuid1, uuid4 or uuid7", service.ParseKind)
	flags.StringVar(&f.key, "key", service.DefaultKey, "autoinc, segment, serial: the counter's `NAME`; a new one is created")
	f.databases.register(flags)
	flags.StringVar(&f.period, "period", "hour", "serial: start again each hour, day, month or year; a template implies its own")
	flags.Var(&f.width, "width", "serial: the digits of the count")
	flags.StringVar(&f.prefix, "prefix", "", "serial: `TEXT` before each number")
	flags.StringVar(&f.template, "template", "",
		"serial: the `SHAPE` of each number, such as 'T-{YYYY}-{count}'; the other fields are {YY}, {MM}, {DD}, {DDD} and {HH}")
	flags.StringVar(&f.zone, "zone", "UTC", "serial: the time `ZONE`, such as Asia/Shanghai or +08:00")
	markRivals(flags, []string{"prefix"}, []string{"template"})
}

// flagsOfKind lists the flags of gen that only some kinds have.
var flagsOfKind = map[service.Kind][]string{
	service.Snowflake: {"store", "layout", "node", "datacenter", "worker", "node-range", "namespace", "ttl", "pool", "burst", "start-after", "borrow-limit"},
	service.AutoInc:   {"store", "key", "database", "step"},
	service.Segment:   {"store", "key"},
	service.Serial:    {"store", "key", "period", "width", "prefix", "template", "zone"},
}

// check refuses a flag that the kind would ignore. The environment is exempt, since it serves every command.
func (f *kindFlags) check(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if err != nil || os.Getenv(variableOf(flag)) != "" || slices.Contains(flagsOfKind[f.kind], flag.Name) {
			return
		}
		for _, names := range flagsOfKind {
			if slices.Contains(names, flag.Name) {
				err = usageError{fmt.Errorf("--%s does not go with --kind %s", flag.Name, f.kind)}
			}
		}
	})
	if err == nil && f.kind.IsCounter() {
		if err := store.CheckName(f.key); err != nil {
			return usageError{fmt.Errorf("--key: %w", err)}
		}
	}
	return err
}

func (f *kindFlags) serialFormat(flags *pflag.FlagSet) (format service.SerialFormat, err error) {
	if f.kind != service.Serial {
		return format, nil
	}
	for format.Period < serial.Never && format.Period.String() != f.period {
		format.Period++
	}
	if format.Period == serial.Never {
		return format, usageError{fmt.Errorf("--period %.40q is not hour, day or month, nor year", f.period)}
	}
	if format.Zone, err = timestamp.ParseZone(f.zone); err != nil {
		return format, usageError{fmt.Errorf("--zone %.70q is not a time zone; %w", f.zone, err)}
	}
	// An empty one, as from an unset shell variable, would give a new key the default shape for good.
	if flags.Changed("template") && f.template == "" {
		return format, usage("--template is empty")
	}
	format.Template, format.PeriodIsDefault = f.template, !flags.Changed("period")
	format.Width, format.Prefix = int(min(max(f.width, math.MinInt32), math.MaxInt32)), f.prefix
	return format, nil
}
