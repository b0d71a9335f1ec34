package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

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
func (f *kindFlags) check(flags *pflag.FlagSet) error {
	for _, kind := range slices.Sorted(maps.Keys(flagsOfKind)) {
		for _, name := range flagsOfKind[kind] {
			if flags.Changed(name) && os.Getenv(variableOf(name)) == "" && !slices.Contains(flagsOfKind[f.kind], name) {
				return usage(fmt.Sprintf("--%s does not go with --kind %s", name, f.kind))
			}
		}
	}
	if err := store.CheckName(f.key); err != nil && f.kind.IsCounter() {
		return fmt.Errorf("--key: %w", err)
	}
	return nil
}

// serialFormat returns what a new serial is given, and an old one must have.
func (f *kindFlags) serialFormat(flags *pflag.FlagSet) (zone *time.Location, format []serial.Option, err error) {
	if f.kind != service.Serial {
		return nil, nil, nil
	}
	if zone, err = timestamp.ParseZone(f.zone); err != nil {
		return nil, nil, usageError{fmt.Errorf("--zone %.70q is not a time zone; %w", f.zone, err)}
	}
	// An empty one, as from an unset shell variable, would give a new key the default shape for good.
	if flags.Changed("template") && f.template == "" {
		return nil, nil, usage("--template is empty")
	}
	format = []serial.Option{serial.WithWidth(f.width.clamped()), serial.WithPrefix(f.prefix), serial.WithTemplate(f.template)}
	if !flags.Changed("period") {
		return zone, format, nil // a template implies its own
	}
	for period := range serial.Never {
		if period.String() == f.period {
			return zone, append(format, serial.WithPeriod(period)), nil
		}
	}
	return nil, nil, usage(fmt.Sprintf("--period %.40q is not hour, day or month, nor year", f.period))
}
