package lease

import (
	"errors"

	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/leasing"
)

var (
	// ErrNoLease reports a generator that has no window for the present time. It recovers by itself.
	// The error also wraps the reason why the last renewal failed.
	ErrNoLease = errors.New("lease: no lease for the present time")
	// ErrClosed reports a generator that has been closed.
	ErrClosed = core.ErrClosed

	// ErrNoFreeNode reports that too many nodes stayed held or reserved.
	ErrNoFreeNode = leasing.ErrNoFreeNode
	// ErrMismatch reports a namespace that has another layout, or whose holders use another horizon.
	ErrMismatch = leasing.ErrMismatch
	// ErrClockSkew reports a clock more than 5 s from the store's.
	ErrClockSkew = leasing.ErrClockSkew
	// ErrMayForget is [Reserve] refusing a store that could forget the reservation.
	ErrMayForget = leasing.ErrMayForget
	// ErrInUse is [Init] refusing a namespace that has been used or initialized.
	ErrInUse = leasing.ErrInUse
)
