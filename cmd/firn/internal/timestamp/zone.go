package timestamp

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // zones must load in a container that has no time zone database
)

// ParseZone reads a zone's name, such as UTC or Europe/Berlin, or an offset, such as +08:00.
func ParseZone(text string) (*time.Location, error) {
	if offset, err := parseOffset(text); err == nil {
		return time.FixedZone(text, int(offset.Seconds())), nil
	}
	zone, err := time.LoadLocation(text)
	if err != nil || text == "" {
		return nil, errors.New("use UTC, a name such as Europe/Berlin, or an offset such as +08:00")
	}
	return zone, nil
}

// goZoneName is what Go's time.Time prints after an offset. Some drivers store that text.
var goZoneName = regexp.MustCompile(`^\S{3,5}( m=\S+)?$`)

func parseStatedZone(text string) (time.Duration, error) {
	switch offset, name, isNamed := strings.Cut(text, " "); {
	case text == "Z", text == "z", text == "UTC", text == "GMT":
		return 0, nil
	case !isNamed, goZoneName.MatchString(name):
		return parseOffset(offset)
	}
	return 0, errZone
}

func parseOffset(text string) (time.Duration, error) {
	for _, layout := range []string{"-07", "-0700", "-07:00", "-07:00:00"} {
		if len(layout) != len(text) {
			continue
		}
		at, err := time.ParseInLocation(layout, text, time.UTC)
		if offset := offsetAt(at); err == nil && offset.Abs() < Day {
			return offset, nil
		}
	}
	return 0, errZone
}

// AssumedZone returns p.Zone if any timestamp so far had no zone of its own, and nil otherwise.
func (p *Parser) AssumedZone() *time.Location {
	if p.steady != nil {
		return p.Zone
	}
	return nil
}

// offsetOf returns the offset at which the clocks of p.Zone showed wall, and how much later they showed it
// again. time.Date would settle both a skipped and a repeated time without a word.
func (p *Parser) offsetOf(wall time.Time, unit time.Duration) (offset, repeat time.Duration, err error) {
	if p.Zone == nil {
		return 0, 0, ErrNoZone
	}
	day := wall.Unix() / int64(Day/time.Second)
	if offset, found := p.steady[day]; found {
		return offset, 0, nil
	} else if p.steady == nil {
		p.steady = make(map[int64]time.Duration)
	}
	wall = wall.In(p.Zone)
	before, after := offsetAt(wall.Add(-2*Day)), offsetAt(wall.Add(2*Day))
	fits := func(offset time.Duration) bool { return offsetAt(wall.Add(-offset)) == offset }
	switch {
	case before == after:
		p.steady[day] = before
		return before, 0, nil
	case fits(before) && fits(after):
		return before, before - after, nil
	case fits(after):
		return after, 0, nil
	case fits(before), unit == Day: // a day whose midnight was skipped began at the change
		return before, 0, nil
	}
	return 0, 0, fmt.Errorf("never happened in %v, whose clocks went forward then; check --zone", p.Zone)
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
