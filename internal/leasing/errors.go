package leasing

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/firn/firn/internal/timeline"
)

// Package lease exports these, and documents them.
var (
	ErrNoFreeNode = errors.New("lease: no free node")
	ErrMismatch   = errors.New("lease: settings differ from the namespace's")
	ErrClockSkew  = errors.New("lease: this clock is too far from the store's")
	ErrInUse      = errors.New("lease: the namespace is not new")
)

var (
	// ErrContended reports a write or a step that lost to other clients, and is worth repeating at once.
	ErrContended = errors.New("lease: other clients kept changing the records")
	// ErrForgotten reports the wait that follows a change of history.
	ErrForgotten = errors.New("lease: the store is new or may have lost data (a flush, eviction, restart or failover)")
	// ErrFailedOver reports the wait that follows a change of primary.
	ErrFailedOver = errors.New("lease: the database had a failover, a crash or a restore, and may have lost its last writes")

	// ErrNoUnusedNode reports a range whose every node has a past.
	ErrNoUnusedNode = errors.New("no node is unused")
	// ErrMayForget reports a store that may have lost the record of such a past.
	ErrMayForget = errors.New("the store cannot vouch that a node is unused")
	// ErrNoNamespace reports a namespace with no record. Its nodes all look unused, which is also how a misspelt name looks.
	ErrNoNamespace = errors.New("the store has no such namespace")
)

func isContended(err error) bool { return errors.Is(err, ErrContended) }

// joinFailures is errors.Join, but its result matches ErrContended only if nothing worse happened.
func joinFailures(errs ...error) error {
	worse := slices.DeleteFunc(slices.Clone(errs), isContended)
	return cmp.Or(errors.Join(worse...), errors.Join(errs...))
}

// A Blocked error reports a claim that time alone may let through.
type Blocked struct {
	Reason error
	// For is the least time to wait. At names the moment waited for: it stays the same from one attempt to
	// the next unless someone moves it, as a live holder does.
	For time.Duration
	At  timeline.Micros
}

// IsFence reports whether the wait is for windows that the store may have forgotten.
func (b *Blocked) IsFence() bool { return errors.Is(b, ErrForgotten) || errors.Is(b, ErrFailedOver) }

func (b *Blocked) Error() string { return b.Reason.Error() }

func (b *Blocked) Unwrap() error { return b.Reason }
