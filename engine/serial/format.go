package serial

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/firn/firn/engine/store"
)

const (
	formatVersion = 2 // the latest that this release reads
	defaultWidth  = 5
	maxWidth      = 18 // what an int64 can count
	maxPrefix     = 32
	maxZoneName   = 64
)

// A format is all that clients of one key must agree on.
type format struct {
	period Period
	width  int
	prefix string
	zone   *time.Location
	// template is as the user wrote it, or empty for the prefix, the period's label and the count.
	template string

	// Only gapless numbers may have a fiscal year, no padding, or the period Never.
	isGapless   bool
	fiscalStart time.Month // 0 for none
	isUnpadded  bool
}

// storedFormat is a format as the store keeps it, in JSON.
type storedFormat struct {
	Version int    `json:"version"`
	Period  string `json:"period"`
	Width   int    `json:"width"`
	Prefix  string `json:"prefix"`
	Zone    string `json:"zone"`
	// Offset is the zone's, in seconds at the start of 2020. A name alone does not identify a time.FixedZone.
	Offset int `json:"offset"`
	// Template is new in version 2.
	Template string `json:"template,omitempty"`
	// These are for gapless numbers.
	FiscalStart time.Month `json:"fiscalStart,omitempty"`
	Unpadded    bool       `json:"unpadded,omitempty"`
}

func offsetOf(zone *time.Location) int {
	_, offset := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).In(zone).Zone()
	return offset
}

func isWord(text string, maxLength int) bool {
	return len(text) <= maxLength && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
}

func (f format) check() error {
	const maxOffset = 18 * 60 * 60
	switch {
	case f.period > Never:
		return fmt.Errorf("%w: %v; use Hour, Day, Month or Year", store.ErrInvalid, f.period)
	case !f.isGapless && (f.period == Never || f.fiscalStart != 0 || f.isUnpadded):
		return fmt.Errorf("%w: only gapless numbers can have the period Never, a fiscal year or no padding", store.ErrInvalid)
	case f.fiscalStart != 0 && (f.fiscalStart < time.January || f.fiscalStart > time.December):
		return fmt.Errorf("%w: a fiscal year cannot start in month %d", store.ErrInvalid, f.fiscalStart)
	case f.fiscalStart != 0 && (f.period != Year || f.template == ""):
		return fmt.Errorf("%w: a fiscal year needs the period Year, and a template that has {FYY} or {FYYYY}", store.ErrInvalid)
	case f.width < 1 || f.width > maxWidth:
		return fmt.Errorf("%w: width %d; use 1 to %d", store.ErrInvalid, f.width, maxWidth)
	case !isWord(f.prefix, maxPrefix):
		return fmt.Errorf("%w: prefix %.40q; use up to %d bytes of printable text with no space", store.ErrInvalid, f.prefix, maxPrefix)
	case f.zone == nil:
		return fmt.Errorf("%w: the time zone is nil", store.ErrInvalid)
	case f.zone == time.Local || f.zone.String() == "Local":
		return fmt.Errorf("%w: the zone Local differs from host to host; name one, such as UTC or Asia/Shanghai", store.ErrInvalid)
	case !isWord(f.zone.String(), maxZoneName) || offsetOf(f.zone) > maxOffset || offsetOf(f.zone) < -maxOffset:
		return fmt.Errorf("%w: time zone %.70q has a strange name or offset", store.ErrInvalid, f.zone)
	case f.template == "":
		return nil
	case f.prefix != "":
		return fmt.Errorf("%w: a key has a prefix or a template, not both; put %q at the start of the template", store.ErrInvalid, f.prefix)
	}
	t, err := parseTemplate(f.template)
	if err != nil {
		return err
	}
	if t.fields.hasAny(fiscalFields) != (f.fiscalStart != 0) {
		return badTemplate(f.template, "must have a field such as {FYY} if there is a fiscal year, and none otherwise; see WithFiscalYear")
	}
	if missing := t.lacks(f.period); missing != "" {
		return badTemplate(f.template, "would print one text for two %ss, and the count starts again each %[1]s; add %s", f.period, missing)
	}
	return nil
}

// version returns the lowest version that can express f. So a release that reads only version 1 shares every
// key that it understands, and refuses the others.
func (f format) version() int {
	if f.template != "" || f.period >= Year {
		return 2
	}
	return 1
}

func (f format) stored() storedFormat {
	return storedFormat{f.version(), f.period.String(), f.width, f.prefix, f.zone.String(), offsetOf(f.zone), f.template, f.fiscalStart, f.isUnpadded}
}

// yearOf returns the year in which the fiscal year of at began, or its calendar year if there is none.
func (f format) yearOf(at time.Time) int {
	if at.Month() < f.fiscalStart {
		return at.Year() - 1
	}
	return at.Year()
}

// covers reports whether two digits tell the year of at from every other that it covers.
func (f format) covers(at time.Time) bool { return f.yearOf(at) >= 2000 && at.Year() <= 2099 }

// label names the period of at, which is in the format's zone.
func (f format) label(at time.Time) string {
	if f.fiscalStart != 0 {
		return fmt.Sprintf("%02d", f.yearOf(at)%100)
	}
	return f.period.label(at)
}

// limit returns the highest count that fits the width.
func (f format) limit() (limit int64) {
	for range f.width {
		limit = limit*10 + 9
	}
	return limit
}

func (s storedFormat) encode() string {
	text, _ := json.Marshal(s) // strings and integers cannot fail
	return string(text)
}

func (s storedFormat) String() string {
	shape := fmt.Sprintf("prefix=%q", s.Prefix)
	if s.Template != "" {
		shape = fmt.Sprintf("template=%q", s.Template)
	}
	if s.FiscalStart != 0 {
		shape += " fiscal-year=" + s.FiscalStart.String()
	}
	if s.Unpadded {
		shape += " unpadded"
	}
	return fmt.Sprintf("period=%s width=%d %s zone=%s", s.Period, s.Width, shape, s.Zone)
}

func decodeFormat(serial store.Serial) (s storedFormat, err error) {
	err = json.Unmarshal([]byte(serial.Format), &s)
	if s.Version > formatVersion {
		return s, fmt.Errorf("%w: serial %q has format %d, and this release reads up to %d", store.ErrBadRecord, serial.Key, s.Version, formatVersion)
	}
	var f format
	if err == nil {
		f, err = s.in(time.FixedZone(s.Zone, s.Offset))
	}
	if err != nil || s.Version != f.version() || s.encode() != serial.Format {
		return s, fmt.Errorf("%w: the settings of serial %q, in format %d, are damaged", store.ErrBadRecord, serial.Key, s.Version)
	}
	return s, nil
}

func (s storedFormat) in(zone *time.Location) (format, error) {
	period := Period(slices.Index(periodNames, s.Period)) // check refuses an unknown one
	f := format{period: period, width: s.Width, prefix: s.Prefix, zone: zone, template: s.Template,
		fiscalStart: s.FiscalStart, isUnpadded: s.Unpadded}
	return f, f.check()
}

// load returns the format, with its zone from the time zone database.
func (s storedFormat) load() (format, error) {
	zone, err := time.LoadLocation(s.Zone)
	if err == nil && zone.String() == s.Zone && offsetOf(zone) == s.Offset {
		return s.in(zone)
	}
	// An Area/City has rules that a fixed offset would get wrong. Other names come from time.FixedZone.
	if err != nil && strings.Contains(s.Zone, "/") {
		return format{}, fmt.Errorf("serial: %w; without a time zone database, import time/tzdata", err)
	}
	return s.in(time.FixedZone(s.Zone, s.Offset))
}

// mismatch returns the error for a client whose format is not the stored one.
func (s storedFormat) mismatch(key string, client storedFormat) error {
	has, wants := s.String(), client.String()
	if has == wants {
		has, wants = fmt.Sprintf("%s offset=%ds", has, s.Offset), fmt.Sprintf("%s offset=%ds", wants, client.Offset)
	}
	return fmt.Errorf("%w: %q has %s, and this client has %s", store.ErrCounterMismatch, key, has, wants)
}
