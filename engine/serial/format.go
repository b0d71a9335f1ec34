package serial

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/firn/firn/engine/store"
)

const (
	formatVersion = 2 // the latest that this release reads
	defaultWidth  = 5
	maxWidth      = 18 // what an int64 can count
	maxPrefix     = 32
	maxZoneName   = 64
)

// A format is all that clients of one key must agree on. The store keeps it as JSON.
type format struct {
	// Version is 1, or 2 with a template or a period of a year or more.
	Version int    `json:"version"`
	Period  string `json:"period"`
	Width   int    `json:"width"`
	Prefix  string `json:"prefix"`
	Zone    string `json:"zone"`
	// Offset is the zone's, in seconds at the start of 2020. A name alone does not identify a time.FixedZone.
	Offset int `json:"offset"`
	// Template is as the user wrote it, or empty for the prefix, the period's label and the count.
	Template string `json:"template,omitempty"`
	// These are for gapless numbers.
	FiscalStart time.Month `json:"fiscalStart,omitempty"`
	Unpadded    bool       `json:"unpadded,omitempty"`
}

func offsetOf(zone *time.Location) int {
	_, offset := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).In(zone).Zone()
	return offset
}

func (f format) encode() string {
	text, _ := json.Marshal(f) // strings and integers cannot fail
	return string(text)
}

func (f format) String() string {
	shape := fmt.Sprintf("prefix=%q", f.Prefix)
	if f.Template != "" {
		shape = fmt.Sprintf("template=%q", f.Template)
	}
	if f.FiscalStart != 0 {
		shape += " fiscal-year=" + f.FiscalStart.String()
	}
	if f.Unpadded {
		shape += " unpadded"
	}
	return fmt.Sprintf("period=%s width=%d %s zone=%s", f.Period, f.Width, shape, f.Zone)
}

// decodeFormat takes only the text that a client with sound settings would have stored.
func decodeFormat(key, text string, isGapless bool) (f format, err error) {
	unreadable := json.Unmarshal([]byte(text), &f)
	if f.Version > formatVersion {
		return f, fmt.Errorf("%w: serial %q has format %d, and this release reads up to %d", store.ErrBadRecord, key, f.Version, formatVersion)
	}
	c := f.in(time.FixedZone(f.Zone, f.Offset))
	c.isGapless = isGapless
	if c, err = configure(c, nil); unreadable != nil || err != nil || c.encode() != text {
		return f, fmt.Errorf("%w: the settings of serial %q, in format %d, are damaged", store.ErrBadRecord, key, f.Version)
	}
	return f, nil
}

// in returns the settings of a client that has f. A period with no name becomes one that [configure] refuses.
func (f format) in(zone *time.Location) config {
	return config{format: f, zone: zone, period: Period(slices.Index(periodNames, f.Period)), periodChosen: true}
}

// storedConfig returns the settings of a key, with which opts must agree.
func storedConfig(serial store.Serial, opts []Option) (config, error) {
	f, err := decodeFormat(serial.Key, serial.Format, false)
	if err != nil {
		return config{}, err
	}
	zone, err := time.LoadLocation(f.Zone)
	// An Area/City has rules that a fixed offset would get wrong. Other names come from time.FixedZone.
	if err != nil && strings.Contains(f.Zone, "/") {
		return config{}, fmt.Errorf("serial: %w; without a time zone database, import time/tzdata", err)
	}
	if err != nil || zone.String() != f.Zone || offsetOf(zone) != f.Offset {
		zone = time.FixedZone(f.Zone, f.Offset)
	}
	c, err := configure(f.in(zone), opts)
	return c, cmp.Or(err, c.checkAgainst(serial.Key, serial.Format))
}

// checkAgainst refuses a client whose format is not the stored one.
func (c *config) checkAgainst(key, stored string) error {
	f, err := decodeFormat(key, stored, c.isGapless)
	if err != nil || f == c.format {
		return err
	}
	has, wants := f.String(), c.String()
	if has == wants {
		has, wants = fmt.Sprintf("%s offset=%ds", has, f.Offset), fmt.Sprintf("%s offset=%ds", wants, c.Offset)
	}
	return fmt.Errorf("%w: %q has %s, and this client has %s", store.ErrCounterMismatch, key, has, wants)
}
