package filestore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/firn/firn/internal/await"
)

// maxHeadStart is how long before its caller's deadline a wait for the lock may end.
const maxHeadStart = 250 * time.Millisecond

func (s *Store) lockPath() string { return filepath.Join(s.dir, "lock") }

// lock shuts out every other goroutine and process until unlock is called.
func (s *Store) lock(ctx context.Context) (unlock func(), err error) {
	// A caller that watches the deadline itself, as a lease does, would never see why the wait ended.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(time.Until(deadline)/10, maxHeadStart)))
		defer cancel()
	}
	// The system call cannot be interrupted, so a lock that comes too late is given back.
	unlock, err = await.Result(ctx, func() (func(), error) { return s.takeLock(ctx) }, func(unlock func(), err error) {
		if err == nil {
			unlock()
		}
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the lock %q is still held (%w); a process may be frozen with it, or the disk stalled: find the holder with lsof, and resume or end it",
			s.lockPath(), err)
	}
	return unlock, err
}

// takeLock passes the gate, and waits for the lock file.
func (s *Store) takeLock(ctx context.Context) (unlock func(), err error) {
	select {
	case s.gate <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock := flock.New(s.lockPath(), flock.SetPermissions(filePermissions))
	unlock = func() {
		_ = lock.Close() // closing the descriptor frees the lock whatever else fails
		_ = s.lockFile.Close()
		<-s.gate
	}
	// Package flock hides its descriptor. One that is opened before it, and still has the name after it,
	// is of the same file.
	if s.lockFile, err = os.OpenFile(s.lockPath(), os.O_RDONLY|os.O_CREATE, filePermissions); err == nil {
		err = lock.Lock()
	}
	if err == nil && hasItsName(s.lockFile) {
		return unlock, nil
	}
	unlock()
	if err != nil {
		return nil, fmt.Errorf("locking %q: %w", s.lockPath(), err)
	}
	return s.takeLock(ctx) // the file was removed meanwhile, so wait for the new one
}

// checkLock fails if the lock no longer shuts anybody out.
func (s *Store) checkLock() error {
	if !hasItsName(s.lockFile) {
		return fmt.Errorf("%q was removed during this write, which may have let in another writer; try again, and keep clean-up jobs off that file", s.lockPath())
	}
	return nil
}
