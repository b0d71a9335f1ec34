package cli

import (
	"regexp"
	"testing"
	"time"
)

func FuzzInstant(f *testing.F) {
	for _, seed := range []string{"2025-01-01", "2025-01-01T09:30:00.001Z", "2025-01-01 09:30:00+08", "2025-01-01T09:30-05:00", "2025-01-01T09:30:00", "1735689600"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := parseInstant(text)
		if err != nil {
			return
		}
		// Periods begin in the offset that was written, so the flag must keep it.
		want, notRFC3339 := time.Parse(time.RFC3339, text)
		if notRFC3339 == nil && (read.isDate || !read.Equal(want) || read.Format(time.DateTime) != want.Format(time.DateTime)) {
			t.Fatalf("%q gave %v", text, read)
		}
	})
}

func FuzzSpan(f *testing.F) {
	for _, seed := range []string{"90m", "7d", "0d", "-1h", "1.5d", "5", "106752d", "4294967295d"} {
		f.Add(seed)
	}
	wholeDays := regexp.MustCompile(`^0*([1-9]\d*)d$`)
	f.Fuzz(func(t *testing.T, text string) {
		read, err := parseSpan(text)
		if err != nil {
			return
		}
		want, err := time.ParseDuration(text)
		if days := wholeDays.FindStringSubmatch(text); days != nil {
			want, err = time.ParseDuration(days[1] + "h")
			want *= 24
		}
		if again, _ := parseSpan(read.String()); err != nil || read <= 0 || read != want || again != read {
			t.Fatalf("%q gave %v, then %v; want %v, %v", text, read, again, want, err)
		}
	})
}
