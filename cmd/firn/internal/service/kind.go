// Package service issues every kind of ID in one shape, says when it is ready to, and manages counters. It
// knows no flag and no transport.
//
// An error is bad input if [IsBadInput] says so, and an unknown key if it is a [store.ErrNoCounter].
// Any other comes from the clock, the store or the state of a counter.
package service

import (
	"errors"
	"fmt"
	"slices"

	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/layout"
)

// A Kind is a strategy, by the name that --kind takes.
type Kind string

// The kinds.
const (
	Snowflake Kind = "snowflake"
	AutoInc   Kind = "autoinc"
	Segment   Kind = "segment"
	Serial    Kind = "serial"
	UUID1     Kind = "uuid1"
	UUID4     Kind = "uuid4"
	UUID7     Kind = "uuid7"
)

// CounterKinds are the kinds that have keys.
var CounterKinds = []Kind{AutoInc, Segment, Serial}

// DefaultKey is the counter of a caller that names none.
const DefaultKey = "default"

// ParseKind returns the kind with the given name.
func ParseKind(name string) (Kind, error) {
	if !slices.Contains([]Kind{Snowflake, AutoInc, Segment, Serial, UUID1, UUID4, UUID7}, Kind(name)) {
		return "", badInput("unknown kind %.40q; use snowflake, autoinc, segment, serial, uuid1, uuid4 or uuid7", name)
	}
	return Kind(name), nil
}

// IsCounter reports whether k has keys, and needs a store for them.
func (k Kind) IsCounter() bool { return slices.Contains(CounterKinds, k) }

// CheckFormat refuses a format that k does not have. The zero format is each kind's usual one, and a UUID in
// hex is its 32 digits.
func (k Kind) CheckFormat(format layout.Format) error {
	isUUID := k != Snowflake && !k.IsCounter()
	if k == Serial && format != layout.Decimal || isUUID && format == layout.Base32 {
		return badInput("kind %s has no format %v", k, format)
	}
	return nil
}

type inputError string

func (e inputError) Error() string { return string(e) }

func badInput(format string, args ...any) error { return inputError(fmt.Sprintf(format, args...)) }

// IsBadInput reports whether err is the fault of a kind, key, format, URL or setting that the caller chose.
func IsBadInput(err error) bool {
	return errors.As(err, new(inputError)) || errors.Is(err, storeurl.ErrURL) ||
		errors.Is(err, store.ErrInvalid) || errors.Is(err, store.ErrName)
}
