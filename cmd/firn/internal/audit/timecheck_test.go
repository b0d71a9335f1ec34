package audit

import (
	"testing"
	"time"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/layout"
)

func TestATimeCheckAllowsForTheUnitOfEachTime(t *testing.T) {
	l, made := layout.Must(layout.Parse("twitter")), time.Date(2025, time.March, 4, 23, 6, 7, 0, time.UTC)
	id, _ := l.Compose(layout.Parts{Time: made})
	for at, agrees := range map[timestamp.Value]bool{
		{Time: made.Add(59 * time.Second), Unit: time.Second}:                        true,
		{Time: made.Add(-59 * time.Second), Unit: time.Second}:                       true,
		{Time: made.Add(62 * time.Second), Unit: time.Second}:                        false,
		{Time: made.Add(-62 * time.Second), Unit: time.Second}:                       false,
		{Time: made.Add(-time.Hour), Unit: time.Second, Repeat: time.Hour}:           true,
		{Time: made.Truncate(timestamp.Day), Unit: timestamp.Day}:                    true,
		{Time: made.Truncate(timestamp.Day).Add(timestamp.Day), Unit: timestamp.Day}: false,
	} {
		s := NewTimeCheck(l)
		if s.Add(id, at); s.agree() != agrees {
			t.Errorf("%+v: agree is %t", at, s.agree())
		}
	}

	s := NewTimeCheck(l)
	if s.Add(42, timestamp.Value{Time: made}); s.agree() || s.Compared != 0 {
		t.Errorf("a counted ID gave %+v", s)
	}
	for range 9 {
		s.Add(id, timestamp.Value{Time: made})
	}
	for wrong := 1; wrong <= 2; wrong++ {
		if s.Add(id, timestamp.Value{}); s.agree() != (wrong == 1) {
			t.Errorf("%d wrong beside 9 right: agree is %t", wrong, s.agree())
		}
	}
}
