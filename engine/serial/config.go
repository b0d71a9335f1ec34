package serial

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/firn/firn/engine/store"
)

// A config is a client's settings.
type config struct {
	format
	// These are the format's period, zone and template, in the form that a client uses.
	period Period
	zone   *time.Location
	shape  template

	now func() time.Time
	// periodChosen is false while the period is only a default, which a template may replace.
	periodChosen bool
	isGapless    bool
}

// An Option changes a default of [Open], [OpenExisting] or [OpenGapless]. A bad one is a [store.ErrInvalid].
type Option func(*config)

// WithPeriod sets how often the count starts again. The default is every [Hour] or, with a template, whenever
// its finest date field changes. A gapless template with no date has the period [Never].
func WithPeriod(p Period) Option { return func(c *config) { c.period, c.periodChosen = p, true } }

// WithWidth sets the digits of the count, from 1 to 18. The default of 5 allows 99,999 numbers in a period.
func WithWidth(digits int) Option { return func(c *config) { c.Width = digits } }

// WithPrefix puts text before each number: up to 32 printable bytes, with no space.
func WithPrefix(prefix string) Option { return func(c *config) { c.Prefix = prefix } }

// WithTemplate sets the shape of each number, as in "T-{YYYY}-{count}". It is up to 128 printable bytes
// with no space, in which these fields are filled in:
//
//	{YYYY}, {YY}  the year
//	{MM}          the month
//	{DD}, {DDD}   the day of the month, and of the year
//	{HH}          the hour, from 00 to 23
//	{count}       the count, in as many digits as [WithWidth] sets
//
// [WithFiscalYear] adds four more.
//
// A template that could print one text for two periods, or for two counts, is refused. So is one beside a
// prefix. The empty template stands for none.
func WithTemplate(template string) Option { return func(c *config) { c.Template = template } }

// WithFiscalYear makes a [Gapless] count in years that start on the first of that month. Its template must show the
// year: {FYYYY} and {FYY} are the one in which it starts, and {FYYYY+1} and {FYY+1} the next. So "{count}/{FYY}-{FYY+1}"
// gives 0001/26-27.
func WithFiscalYear(start time.Month) Option {
	return func(c *config) { c.FiscalStart = cmp.Or(start, -1) } // 0 is no month, and must not pass for none
}

// WithoutPadding makes a [Gapless] print its count with no leading zeros. The width still limits the count.
func WithoutPadding() Option { return func(c *config) { c.Unpadded = true } }

// WithWallClock replaces [time.Now]. Redis and SQL still expire periods by their own clocks.
func WithWallClock(now func() time.Time) Option { return func(c *config) { c.now = now } }

// configure applies opts to c, checks the result, and completes its format.
func configure(c config, opts []Option) (_ config, err error) {
	c.now = time.Now
	for _, opt := range opts {
		if opt == nil {
			return c, fmt.Errorf("%w: an option is nil", store.ErrInvalid)
		}
		opt(&c)
	}
	if c.Template != "" {
		if c.shape, err = parseTemplate(c.Template); err != nil {
			return c, err
		}
		if !c.periodChosen {
			c.period = c.shape.shortestPeriod(c.isGapless)
		}
	}
	if err := c.check(); err != nil {
		return c, fmt.Errorf("%w: %w", store.ErrInvalid, err)
	}
	c.Version, c.Period, c.Zone, c.Offset = 1, c.period.String(), c.zone.String(), offsetOf(c.zone)
	if c.Template != "" || c.period >= Year {
		c.Version = 2
	}
	return c, nil
}

func (c *config) check() error {
	const maxOffset = 18 * 60 * 60
	switch {
	case c.now == nil:
		return errors.New("the clock is nil")
	case c.period > Never:
		return fmt.Errorf("%v; use Hour, Day, Month or Year", c.period)
	case !c.isGapless && (c.period == Never || c.FiscalStart != 0 || c.Unpadded):
		return errors.New("only gapless numbers can have the period Never, a fiscal year or no padding")
	case c.FiscalStart < 0 || c.FiscalStart > time.December:
		return fmt.Errorf("a fiscal year cannot start in month %d", c.FiscalStart)
	case c.FiscalStart != 0 && (c.period != Year || c.Template == ""):
		return errors.New("a fiscal year needs the period Year, and a template that has {FYY} or {FYYYY}")
	case c.Width < 1 || c.Width > maxWidth:
		return fmt.Errorf("width %d; use 1 to %d", c.Width, maxWidth)
	case !isWord(c.Prefix, maxPrefix):
		return fmt.Errorf("prefix %.40q; use up to %d bytes of printable text with no space", c.Prefix, maxPrefix)
	case c.zone == nil:
		return errors.New("the time zone is nil")
	case c.zone == time.Local || c.zone.String() == "Local":
		return errors.New("the zone Local differs from host to host; name one, such as UTC or Asia/Shanghai")
	case !isWord(c.zone.String(), maxZoneName) || offsetOf(c.zone) > maxOffset || offsetOf(c.zone) < -maxOffset:
		return fmt.Errorf("time zone %.70q has a strange name or offset", c.zone)
	case c.Template == "":
		return nil
	case c.Prefix != "":
		return fmt.Errorf("a key has a prefix or a template, not both; put %q at the start of the template", c.Prefix)
	case c.shape.shows.hasAny(fiscalYear) != (c.FiscalStart != 0):
		return fmt.Errorf("template %q must have a field such as {FYY} if there is a fiscal year, and none otherwise; see WithFiscalYear", c.Template)
	case c.shape.lacks(c.period) != "":
		return fmt.Errorf("template %q would print one text for two %ss, and the count starts again each %[2]s; add %s", c.Template, c.period, c.shape.lacks(c.period))
	}
	return nil
}

func isWord(text string, maxLength int) bool {
	return len(text) <= maxLength && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
}
