// Package timestamp reads the times in a dump or a flag. It guesses neither a zone nor the order of day and month.
//
// A time is a Unix time, or a date that may be followed by a time of day and then a zone:
//
//	Unix time    seconds (9 or 10 digits), milliseconds (12 or 13) or microseconds (16), with any decimals
//	date         2024-03-04, 2024/3/4, 4 Mar 2024, March 4, 2024, or with an [Order] 3/4/2024;
//	             a weekday may come before a month's name, and the year may come last of all
//	time of day  after a space or T: 5:06, 05:06:07 or 05:06:07.89, with any AM or PM
//	zone         Z, UTC, GMT, +08, +0800, +08:00 or +08:05:43; Go's name of the zone may follow an offset
//
// A date alone means its first instant in the zone. These are refused, with a message that quotes the value:
//
//   - a year of two digits;
//   - a zone's abbreviation with no offset, such as CST, which stands for several zones;
//   - any other number, such as 20240304 or a spreadsheet's count of days;
//   - a time that the zone skipped when its clocks went forward, which suggests the wrong zone.
//
// When clocks go back, an hour occurs twice. For a time in that hour, firn backfill takes the first occasion and
// warns, firn audit accepts either, and firn layout --infer leaves the row out.
package timestamp

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// ErrMissing reports a cell that is empty, NULL, or MySQL's zero date.
	ErrMissing = errors.New("the row has no time")
	// ErrNoZone reports a time without a zone, read by a Parser without one.
	ErrNoZone = errors.New("has no zone; name the one that it was written in, such as --zone UTC or --zone Asia/Shanghai")
	// ErrAmbiguous reports a date in digits that ends in its year, read by a Parser without an Order.
	ErrAmbiguous = errors.New("is ambiguous, as such a date may have the day or the month first; give --date-order dmy or --date-order mdy")

	errForm   = errors.New("is not a time; use a real date in a form such as 2024-03-04T05:06:07Z or 2024-03-04 05:06:07.89+08, or Unix time")
	errNumber = errors.New("is not Unix seconds (9 or 10 digits), milliseconds (12 or 13) or microseconds (16); export one of those, or YYYY-MM-DD HH:MM:SS")
	errZone   = errors.New("does not end in a zone that can be read; use Z, UTC or an offset such as +08:00, since a name such as CST stands for several")
)

// Day is the Unit of a date without a time of day.
const Day = 24 * time.Hour

// A Value is a time as a dump gives it.
type Value struct {
	// Time is in UTC, and Offset is that of the zone in which it was written.
	Time   time.Time
	Offset time.Duration
	// Unit is what the last digit counts: a Day, a minute, a second or a fraction of one.
	Unit time.Duration
	// Repeat is 0 unless the zone's clocks went back and showed this time twice. Time is then the first
	// occasion, and Repeat is how much later the second came.
	Repeat time.Duration
}

// An Order says how to read a date such as 3/4/2024. The zero Order refuses it.
type Order string

// The orders, as --date-order spells them.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
)

// A Parser reads timestamps. It is not safe for concurrent use.
type Parser struct {
	// Zone is that of the timestamps that have none. If it is nil, they are refused. It must not change after the first Parse.
	Zone  *time.Location
	Order Order

	// steady holds the offset of Zone on each day, counted from 1970, that has no change of offset near it. It is
	// nil until a timestamp has needed Zone.
	steady map[int64]time.Duration
	// lastZone is the zone that a timestamp last stated, at lastOffset. Most dumps have only one.
	lastZone   string
	lastOffset time.Duration
}

// Parse reads one cell.
func (p *Parser) Parse(text string) (Value, error) {
	text = strings.TrimSpace(text)
	s, err := p.parse(text)
	switch {
	case err == nil:
		return s, nil
	case text == "":
		return Value{}, ErrMissing
	case strings.EqualFold(text, "null"), text == `\N`, strings.HasPrefix(text, "0000-00-00"):
		return Value{}, fmt.Errorf("%w, only %.64q", ErrMissing, text)
	}
	return Value{}, fmt.Errorf("%.64q %w", text, err)
}

// IsTime reports whether some Parser could read text.
func IsTime(text string) bool {
	_, err := (&Parser{Zone: time.UTC}).parse(text)
	return err == nil || errors.Is(err, ErrAmbiguous)
}

func (p *Parser) parse(text string) (s Value, err error) {
	const longest = 80 // more than any form needs
	if len(text) > longest {
		return s, errForm
	}
	if rest := strings.TrimLeftFunc(text, isDigit); rest == "" || rest[0] == '.' && isDigits(rest[1:]) {
		return parseUnix(text[:len(text)-len(rest)], strings.TrimPrefix(rest, "."))
	}
	date, clock, zone := cut(text)
	wall, err := p.parseWall(date, cmp.Or(clock, "00:00:00"))
	if err != nil {
		return s, err
	}
	if s.Unit = unitOf(clock); zone == "" {
		s.Offset, s.Repeat, err = p.offsetOf(wall, s.Unit)
	} else if zone == p.lastZone {
		s.Offset = p.lastOffset
	} else if s.Offset, err = parseStatedZone(zone); err == nil {
		p.lastZone, p.lastOffset = zone, s.Offset
	}
	s.Time = wall.Add(-s.Offset)
	return s, err
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(text string) bool { return strings.TrimLeftFunc(text, isDigit) == "" }

// unixUnits goes by the number of digits. It leaves out 20240304, 20240304050607, a spreadsheet's count of
// days, and nanoseconds, which cannot be told from an ID.
var unixUnits = map[int]time.Duration{9: time.Second, 10: time.Second, 12: time.Millisecond, 13: time.Millisecond, 16: time.Microsecond}

func parseUnix(whole, decimals string) (Value, error) {
	unit, known := unixUnits[len(whole)]
	if !known || whole[0] == '0' {
		return Value{}, errNumber
	}
	count, _ := strconv.ParseInt(whole, 10, 64) // it is at most 16 digits
	at := time.UnixMicro(count * unit.Microseconds()).UTC()
	for _, digit := range decimals {
		unit /= 10
		at = at.Add(time.Duration(digit-'0') * unit)
	}
	return Value{Time: at, Unit: max(unit, time.Nanosecond)}, nil
}

// cut divides text around its time of day, which has the first colon.
func cut(text string) (date, clock, zone string) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, "", ""
	}
	// Twitter and date(1) put the year after the time.
	if space := len(text) - len(" 2006"); space > colon && text[space] == ' ' && isDigits(text[space+1:]) && !isDigit(rune(text[0])) {
		date, clock, zone = cut(text[:space])
		return date + text[space:], clock, zone
	}
	date = strings.TrimRightFunc(text[:colon], isDigit)
	zone = strings.TrimLeftFunc(text[colon:], func(r rune) bool { return isDigit(r) || r == ':' || r == '.' || r == ',' || r == ' ' })
	if len(zone) >= 2 && (strings.EqualFold(zone[:2], "AM") || strings.EqualFold(zone[:2], "PM")) {
		zone = zone[2:]
	}
	clock = strings.TrimSpace(text[len(date) : len(text)-len(zone)])
	return strings.TrimRight(date, " ,Tt"), clock, strings.TrimSpace(zone)
}

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "2-January-2006",
		"Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Mon Jan 2 2006",
	}
	orderedLayouts = map[Order]string{DayFirst: "2/1/2006", MonthFirst: "1/2/2006"}
	yearLast       = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$`)
)

// parseWall returns what the clocks showed, as if they had been in UTC.
func (p *Parser) parseWall(date, clock string) (time.Time, error) {
	// Nearly every dump has this layout, which package time reads several times as fast as any other.
	if wall, err := time.Parse(time.RFC3339, date+"T"+clock+"Z"); err == nil {
		return wall, nil
	}
	layouts, clockLayout := dateLayouts, " 15:04"
	if yearLast.MatchString(date) {
		if p.Order == "" {
			return time.Time{}, ErrAmbiguous
		}
		layouts, date = []string{orderedLayouts[p.Order]}, yearLast.ReplaceAllString(date, "$1/$2/$3")
	}
	if strings.Count(clock, ":") > 1 {
		clockLayout += ":05"
	}
	if clock = strings.ToUpper(strings.ReplaceAll(clock, " ", "")); strings.HasSuffix(clock, "M") {
		clockLayout = strings.Replace(clockLayout, "15", "3", 1) + "PM"
	}
	for _, layout := range layouts {
		if wall, err := time.Parse(layout+clockLayout, strings.ReplaceAll(date, ",", "")+" "+clock); err == nil {
			return wall, nil
		}
	}
	return time.Time{}, errForm
}

// unitOf returns what the last digit of a time of day counts.
func unitOf(clock string) time.Duration {
	colon := strings.LastIndexByte(clock, ':')
	if colon < 0 {
		return Day
	} else if colon <= len("15") {
		return time.Minute
	}
	unit := time.Second
	for _, r := range clock[colon+len(":05"):] {
		if isDigit(r) {
			unit = max(unit/10, time.Nanosecond)
		}
	}
	return unit
}
