package cli

import (
	"context"
	"errors"
	"runtime"
	"syscall"

	"github.com/firn/firn/cmd/firn/internal/service"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // what a shell reports for Ctrl-C
)

// A usageError is the caller's mistake, not a failure.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usage(message string) error { return usageError{errors.New(message)} }

// errClosedPipe marks a reader of standard output that has seen enough, as head does.
var errClosedPipe = errors.New("standard output is closed")

// outputError classifies the result of a write to standard output. Only there is a broken pipe harmless.
func outputError(err error) error {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	if errors.Is(err, syscall.EPIPE) ||
		runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData)) {
		return errClosedPipe
	}
	return err
}

func exitStatus(err error) int {
	switch {
	case err == nil, errors.Is(err, errClosedPipe):
		return 0
	case errors.As(err, new(usageError)), service.IsBadInput(err):
		return exitUsage
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	}
	return exitFailure
}
