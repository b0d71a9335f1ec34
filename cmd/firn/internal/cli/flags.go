package cli

import (
	"errors"
	"math"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/firn/firn/layout"
)

// parsedVar defines a flag whose value parse makes. pflag's TextVar would not do for a layout, whose UnmarshalText
// also takes the old specs that are refused as new input.
func parsedVar[T any](flags *pflag.FlagSet, value *T, name, usage string, parse func(string) (T, error)) {
	flags.Func(name, usage, func(text string) (err error) {
		*value, err = parse(text)
		return err
	})
}

// layoutFlag is the value of --layout.
type layoutFlag struct{ layout layout.Layout }

func (f *layoutFlag) register(flags *pflag.FlagSet) {
	f.layout = layout.Must(layout.Parse("twitter"))
	parsedVar(flags, &f.layout, "layout",
		"the layout's `SPEC`: a preset or three widths, then settings, such as 41,10,12,epoch=2025-01-01 (default twitter)", layout.Parse)
}

// decimalFlag is an integer flag that reads 010 as ten. pflag's own reads it as eight, which would give
// two hosts, numbered 008 and 010, one node.
type decimalFlag int64

func (f *decimalFlag) Set(text string) error {
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return errors.New("not a whole decimal number of at most 63 bits")
	}
	*f = decimalFlag(value)
	return nil
}

// clamped is for a setting whose range the library checks. On 32 bits, a conversion could wrap around into that range.
func (f decimalFlag) clamped() int { return int(min(max(f, math.MinInt), math.MaxInt)) }

func (f *decimalFlag) String() string { return strconv.FormatInt(int64(*f), 10) }
func (f *decimalFlag) Type() string   { return "N" }

// formatFlag is the value of --format.
type formatFlag struct{ format layout.Format }

func (f *formatFlag) register(flags *pflag.FlagSet) {
	parsedVar(flags, &f.format, "format", "the `FORMAT` of IDs: decimal (the default), hex or base32", layout.ParseFormat)
}
