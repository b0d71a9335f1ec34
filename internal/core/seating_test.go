package core

import "testing"

func poolOf(members int) *Pool {
	issuers := make([]*Issuer, members)
	for k := range issuers {
		issuers[k] = NewRetired()
	}
	return NewPool(issuers)
}

func TestAnyFewProcessorsGetAMemberEach(t *testing.T) {
	s, taken := poolOf(4), map[*Issuer]bool{}
	for _, processor := range []int{3, 19, 35, 51} {
		taken[s.reseat(&s.seats[processor])] = true
	}
	if len(taken) != 4 || taken[s.vacancy] {
		t.Errorf("4 processors have %d members", len(taken))
	}
}

func TestSeatsOnOneMemberPart(t *testing.T) {
	s := poolOf(2)
	winner, loser := &s.seats[0], &s.seats[1]
	loser.Store(s.reseat(winner))
	for losses := 0; s.reseat(loser) == winner.Load(); losses++ {
		if losses == 1000 {
			t.Fatal("the loser stays")
		}
	}
}
