package timestamp

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func parserIn(t testing.TB, name string) *Parser {
	zone, err := ParseZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return &Parser{Zone: zone}
}

var goodTimes = []struct {
	text, zone, want string
	unit             time.Duration
}{
	{"2024-03-04T05:06:07Z", "", "2024-03-04T05:06:07Z", time.Second},
	{"2024-03-04t05:06:07.123456789012z", "", "2024-03-04T05:06:07.123456789Z", 1},
	{"2024-03-04T05:06:07.120-05:30", "Asia/Tokyo", "2024-03-04T10:36:07.12Z", time.Millisecond},
	{"2024-03-04 05:06:07.89+08", "", "2024-03-03T21:06:07.89Z", 10 * time.Millisecond},
	{"1899-12-31 08:05:43+08:05:43", "", "1899-12-31T00:00:00Z", time.Second},
	{"2024-03-04 05:06:07,5 +0100", "", "2024-03-04T04:06:07.5Z", 100 * time.Millisecond},
	{"2024-03-04 05:06:07 UTC", "", "2024-03-04T05:06:07Z", time.Second},
	{"2024-03-04 05:06:07 +0100 CET m=+0.001", "", "2024-03-04T04:06:07Z", time.Second},
	{"Sun Aug 31 00:29:15 +0000 2014", "", "2014-08-31T00:29:15Z", time.Second},
	{"Mon, 04 Mar 2024 05:06:07 GMT", "", "2024-03-04T05:06:07Z", time.Second},
	{"2024-03-04 5:06:07 PM", "UTC", "2024-03-04T17:06:07Z", time.Second},
	{"March 4, 2024, 12:06am +01", "", "2024-03-03T23:06:00Z", time.Minute},
	{"1709528767000001", "", "2024-03-04T05:06:07.000001Z", time.Microsecond},
	{" 2024-03-04 05:06:07.000001 ", "+08:00", "2024-03-03T21:06:07.000001Z", time.Microsecond},
	{"2024-07-04 05:06:07", "Europe/Berlin", "2024-07-04T03:06:07Z", time.Second},
	{"2024-03-31 03:00:00", "Europe/Berlin", "2024-03-31T01:00:00Z", time.Second},
	{"2024/3/4 5:06", "UTC", "2024-03-04T05:06:00Z", time.Minute},
	{"4 Mar 2024 05:06:07", "UTC", "2024-03-04T05:06:07Z", time.Second},
	{"29-FEBRUARY-2024", "UTC", "2024-02-29T00:00:00Z", Day},
	{"2018-11-04", "America/Sao_Paulo", "2018-11-04T03:00:00Z", Day},
	{"1709528767", "Asia/Tokyo", "2024-03-04T05:06:07Z", time.Second},
	{"1709528767.250000", "", "2024-03-04T05:06:07.25Z", time.Microsecond},
	{"1709528767123", "", "2024-03-04T05:06:07.123Z", time.Millisecond},
	{"999999999", "", "2001-09-09T01:46:39Z", time.Second},
	{"999999999999.5", "", "2001-09-09T01:46:39.9995Z", 100 * time.Microsecond},
}

func TestForms(t *testing.T) {
	for _, c := range goodTimes {
		p := new(Parser)
		if c.zone != "" {
			p = parserIn(t, c.zone)
		}
		s, err := p.Parse(c.text)
		if got := s.Time.Format(time.RFC3339Nano); err != nil || got != c.want || s.Unit != c.unit || s.Repeat != 0 {
			t.Errorf("%q: got %+v, %v; want %s in units of %v", c.text, s, err, c.want, c.unit)
		}
	}
}

var badTimes = map[error][]string{
	ErrMissing:   {"", " ", "NULL", `\N`, "0000-00-00 00:00:00"},
	ErrNoZone:    {"2024-03-04 05:06:07", "2024-03-04"},
	ErrAmbiguous: {"03/04/2024", "25/04/2024 05:06:07+00", "3.4.2024", "03-04-2024"},
	errNumber:    {"0", "45355.5", "20240304", "20240304050607", "17095287671", "0709528767", "1874244142494650369"},
	errZone: {"2024-03-04 05:06:07 CST", "2024-03-04 05:06:07+8", "2024-03-04 05:06:07+08:0",
		"0044-03-15 05:06:07+00 BC", "2024-03-04 05:06:07+24"},
	errForm: {"infinity", "-1709528767", "1.70953E+12", "1709528767x", "3.4.24", "2024-03-04 05:06:07.Z", "2024-03-04 13:06 PM", "2023-02-29", "2024-13-01",
		"2024-04-00", "2024-04-31", "2024-03-04T24:00:00Z", "2024-03-04T05:60:00Z",
		"2024-03", "2024-03/04", "2024-03-04T05", "2024-03-04 05:6",
		"4-Mar-24", "2024-03-04T05:06:07." + strings.Repeat("0", 1<<20) + "Z"},
}

func TestRefusals(t *testing.T) {
	for want, texts := range badTimes {
		for _, text := range texts {
			_, err := new(Parser).Parse(text)
			if !errors.Is(err, want) || len(err.Error()) > 250 {
				t.Errorf("%.40q: got %v, want %v", text, err, want)
			}
		}
	}
	if _, err := new(Parser).Parse("03/04/2024"); !strings.Contains(err.Error(), `"03/04/2024" is ambiguous`) {
		t.Errorf("the error does not name the date: %v", err)
	}
}

func TestOrderSettlesADate(t *testing.T) {
	for order, want := range map[Order]string{DayFirst: "2016-04-03 08:00:00", MonthFirst: "2016-03-04 08:00:00"} {
		p := Parser{Zone: time.UTC, Order: order}
		if s, err := p.Parse("3/4/2016 8:00"); err != nil || s.Time.Format(time.DateTime) != want {
			t.Errorf("%s: got %v, %v", order, s.Time, err)
		}
	}
}

// Every quarter of an hour of a year, printed without its zone, must read back as itself.
func TestChangesOfOffset(t *testing.T) {
	for name, wantRepeats := range map[string]int{"Europe/Berlin": 8, "America/New_York": 8, "Australia/Lord_Howe": 4, "Pacific/Kiritimati": 0} {
		p, repeats := parserIn(t, name), 0
		for at := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); at.Year() == 2024; at = at.Add(15 * time.Minute) {
			s, err := p.Parse(at.In(p.Zone).Format(time.DateTime))
			if err != nil || !s.Time.Equal(at) && !s.Time.Add(s.Repeat).Equal(at) {
				t.Fatalf("%s at %v: got %+v, %v", name, at, s, err)
			}
			if s.Repeat > 0 {
				repeats++
			}
		}
		if repeats != wantRepeats {
			t.Errorf("%s: %d repeated times, want %d", name, repeats, wantRepeats)
		}
	}
	if _, err := parserIn(t, "Europe/Berlin").Parse("2024-03-31 02:30:00"); err == nil || !strings.Contains(err.Error(), "never happened") {
		t.Errorf("a skipped time: got %v", err)
	}
}

func TestBadZones(t *testing.T) {
	for _, name := range []string{"", "UTC+8", "+8", "+08:00x", "Mars/Olympus", "../x"} {
		if zone, err := ParseZone(name); err == nil {
			t.Errorf("%q gave %v", name, zone)
		}
	}
}

// FuzzParse holds the parser to package time on RFC 3339, and to reading back what it has read.
func FuzzParse(f *testing.F) {
	for _, c := range goodTimes {
		f.Add(c.text)
	}
	for _, texts := range badTimes {
		f.Add(texts[0])
	}
	p := parserIn(f, "Europe/Berlin")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseZone(text)
		s, err := p.Parse(text)
		if want, stdErr := time.Parse(time.RFC3339Nano, text); stdErr == nil {
			_, offset := want.Zone()
			canonical := want.Format(time.RFC3339Nano) == text && max(offset, -offset) < int(Day.Seconds())
			if err == nil && !s.Time.Equal(want) || err != nil && canonical {
				t.Fatalf("%q: got %v, %v; want %v", text, s.Time, err, want)
			}
		}
		if err != nil || s.Time.Year() < 1 || s.Time.Year() > 9999 {
			return
		}
		again, err := p.Parse(s.Time.Format(time.RFC3339Nano))
		if err != nil || !again.Time.Equal(s.Time) || s.Unit <= 0 {
			t.Fatalf("%q: read as %+v, and that as %v, %v", text, s, again.Time, err)
		}
	})
}
