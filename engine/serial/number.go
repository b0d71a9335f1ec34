package serial

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/firn/firn/engine/store"
)

// A date is a moment in the key's zone.
type date struct {
	time.Time
	// began is the year in which its fiscal year began, or its calendar year if the key has none.
	began int
}

// dateOf reports whether two digits tell the year of at from every other that it accepts.
func (c *config) dateOf(at time.Time) (d date, ok bool) {
	d.Time = at.In(c.zone)
	if d.began = d.Year(); d.Month() < c.FiscalStart {
		d.began--
	}
	return d, d.began >= 2000 && d.Year() <= 2099
}

// label names the period of d.
func (c *config) label(d date) string {
	if c.FiscalStart != 0 {
		return fmt.Sprintf("%02d", d.began%100)
	}
	return c.period.label(d.Time)
}

// limit returns the highest count that fits the width.
func (c *config) limit() int64 { return int64(math.Pow10(c.Width)) - 1 }

// present describes the period that the clock is in.
func (c *config) present(serial store.Serial) (store.SerialPeriod, error) {
	now, ok := c.dateOf(c.now())
	if !ok {
		return store.SerialPeriod{}, fmt.Errorf("%w: the clock says %d, and two digits of year cover 2000 to 2099", store.ErrPeriodClosed, now.Year())
	}
	p := store.SerialPeriod{Serial: serial, Label: c.label(now), Now: now.Time, Limit: c.limit()}
	p.Start, p.Expires = c.period.span(now.Time)
	return p, nil
}

// number returns the text for a count of the period that holds at.
func (c *config) number(at time.Time, count int64) string {
	d, _ := c.dateOf(at)
	width := c.Width
	if c.Unpadded {
		width = 0
	}
	switch {
	case c.Template != "":
		return c.shape.print(d, count, width)
	case c.period == Never:
		return string(appendDigits([]byte(c.Prefix), count, width))
	}
	return string(appendDigits([]byte(c.Prefix+c.label(d)), count, width))
}

func appendDigits(dst []byte, n int64, width int) []byte {
	digits := strconv.FormatInt(n, 10)
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}
