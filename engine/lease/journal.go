package lease

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/firn/firn/internal/leasing"
)

// A journal logs each change of a generator's state once.
type journal struct {
	logger *slog.Logger
	// routine is the level of what a program that asked for no log need not hear.
	routine slog.Level

	nodes       []int64
	trouble     string // the message of the last warning, until a round goes well
	toldOfSpare bool

	mu      sync.Mutex
	stopped bool
}

func newJournal(logger *slog.Logger, namespace string) *journal {
	level := slog.LevelInfo
	if logger == nil {
		logger, level = slog.Default(), slog.LevelDebug
	}
	return &journal{logger: logger.With("namespace", namespace), routine: level}
}

func (j *journal) holding(nodes []int64, staysOnSpare bool) {
	for _, node := range j.nodes {
		if len(nodes) < len(j.nodes) && !slices.Contains(nodes, node) {
			j.logger.Warn("lost the lease on a node", "node", node)
		}
	}
	if len(nodes) > 0 && !slices.Equal(nodes, j.nodes) {
		j.logger.Log(context.Background(), j.routine, "holding a lease", "nodes", nodes)
	}
	if staysOnSpare && !j.toldOfSpare {
		j.logger.Warn("no ordinary node can be had, so the lease is on a spare one, and rides out only short outages of the store",
			"nodes", nodes, "longest_outage", leasing.SpareReach*5/6)
	}
	j.nodes, j.toldOfSpare = nodes, j.toldOfSpare || staysOnSpare
}

// outcome is given the result of a round, and how long IDs would still flow.
func (j *journal) outcome(err error, left time.Duration) {
	message := "cannot renew the lease; retrying"
	switch {
	case err == nil:
		if j.trouble != "" {
			j.logger.Info("the lease is in order")
		}
		j.trouble = ""
		return
	case errors.Is(err, leasing.ErrContended):
		return
	case errors.Is(err, leasing.ErrForgotten), errors.Is(err, leasing.ErrFailedOver):
		message = "waiting out leases that the store may have forgotten"
	case errors.Is(err, ErrNoFreeNode):
		message = "waiting for a node to be released or to lapse"
	}
	if message != j.trouble && left > 0 {
		j.logger.Warn(message, "reason", err.Error(), "ids_stop_in", left.Round(100*time.Millisecond))
	} else if message != j.trouble {
		j.logger.Warn(message, "reason", err.Error())
	}
	j.trouble = message
}

// health logs whether IDs have stopped or flow again. It is safe for concurrent use.
func (j *journal) health(check func() error) (stopped bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch err := check(); {
	case errors.Is(err, ErrClosed):
	case err != nil && !j.stopped:
		j.logger.Error("IDs have stopped", "reason", err.Error())
		j.stopped = true
	case err == nil && j.stopped:
		j.logger.Info("IDs flow again")
		j.stopped = false
	}
	return j.stopped
}
