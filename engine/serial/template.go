package serial

import (
	"fmt"
	"math"
	"strings"

	"github.com/firn/firn/engine/store"
)

const maxTemplate = 128

// A part is what a field shows. Parts are bits, so that one value also holds a set of them.
type part uint8

const (
	calendarYear part = 1 << iota
	fiscalYear
	monthOfYear
	dayOfMonth
	dayOfYear
	hourOfDay
	theCount
)

func (set part) hasAny(parts part) bool { return set&parts != 0 }

// A field is a place in a template that varies. One of the date shows the last digits of its value.
type field struct {
	shows  part
	digits int
	value  func(date) int
}

var fieldNamed = map[string]field{
	"YYYY":    {calendarYear, 4, date.Year},
	"YY":      {calendarYear, 2, date.Year},
	"MM":      {monthOfYear, 2, func(d date) int { return int(d.Month()) }},
	"DD":      {dayOfMonth, 2, date.Day},
	"DDD":     {dayOfYear, 3, date.YearDay},
	"HH":      {hourOfDay, 2, date.Hour},
	"FYYYY":   {fiscalYear, 4, func(d date) int { return d.began }},
	"FYY":     {fiscalYear, 2, func(d date) int { return d.began }},
	"FYYYY+1": {fiscalYear, 4, func(d date) int { return d.began + 1 }},
	"FYY+1":   {fiscalYear, 2, func(d date) int { return d.began + 1 }},
	"count":   {shows: theCount},
}

const fieldHint = "use {YYYY}, {YY}, {MM}, {DD}, {DDD}, {HH} and {count}"

// A template is the parsed shape of a key's numbers.
//
// Every field but the count has a fixed number of digits, so each stands at the same place in all numbers of one
// length. Two numbers are therefore equal only if all their fields are, and it is enough that the fields
// name the period and the count.
type template struct {
	pieces []piece
	shows  part
}

// A piece is literal text, and then a field or none.
type piece struct {
	text string
	field
}

func badTemplate(text, reason string, args ...any) error {
	return fmt.Errorf("%w: template %.140q %s", store.ErrInvalid, text, fmt.Sprintf(reason, args...))
}

func parseTemplate(text string) (t template, err error) {
	if !isWord(text, maxTemplate) {
		return t, badTemplate(text, "must be up to %d bytes of printable text with no space", maxTemplate)
	}
	for rest := text; rest != ""; {
		literal, tail, opened := strings.Cut(rest, "{")
		name, tail, closed := strings.Cut(tail, "}")
		f := fieldNamed[name]
		switch {
		case opened != closed || strings.Contains(literal, "}"):
			return t, badTemplate(text, "has a brace without its partner; braces only enclose fields: %s", fieldHint)
		case opened && f.shows == 0:
			return t, badTemplate(text, "has the unknown field {%s}; %s", name, fieldHint)
		case f.shows == theCount && t.shows.hasAny(theCount):
			return t, badTemplate(text, "has {count} twice; keep one")
		}
		t.pieces, t.shows, rest = append(t.pieces, piece{literal, f}), t.shows|f.shows, tail
	}
	if !t.shows.hasAny(theCount) {
		return t, badTemplate(text, "would print one text for two counts; add {count}, as in T-{YYYY}-{count}")
	}
	return t, nil
}

// shortestPeriod returns the period of the finest date field. A fiscal year is the period whatever else is shown.
func (t template) shortestPeriod(isGapless bool) Period {
	switch {
	case t.shows.hasAny(fiscalYear):
		return Year
	case t.shows == theCount && isGapless:
		return Never
	case t.shows.hasAny(hourOfDay):
		return Hour
	case t.shows.hasAny(dayOfMonth | dayOfYear):
		return Day
	case t.shows.hasAny(monthOfYear):
		return Month
	}
	return Year
}

// lacks names a field without which two periods would look alike, or returns "" if none would.
func (t template) lacks(p Period) string {
	switch {
	case p == Never || t.shows.hasAny(fiscalYear):
	case !t.shows.hasAny(calendarYear):
		return "{YYYY} or {YY}"
	case p <= Month && !t.shows.hasAny(monthOfYear|dayOfYear):
		return "{MM}"
	case p <= Day && !t.shows.hasAny(dayOfMonth|dayOfYear):
		return "{DD}"
	case p == Hour && !t.shows.hasAny(hourOfDay):
		return "{HH}"
	}
	return ""
}

func (t template) print(d date, count int64, width int) string {
	number := make([]byte, 0, 64)
	for _, p := range t.pieces {
		if number = append(number, p.text...); p.shows == theCount {
			number = appendDigits(number, count, width)
		} else if p.value != nil {
			number = appendDigits(number, int64(p.value(d)%int(math.Pow10(p.digits))), p.digits)
		}
	}
	return string(number)
}
