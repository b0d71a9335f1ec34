// Package filestore is a store in a directory. It needs no server, and is safe across the processes of one
// host and across power loss.
//
// It covers one host only: two hosts with a directory each may hand out the same nodes. Keep the directory
// on a local disk, since network file systems do not all honour locks, and never restore it from a backup
// or use a copy of its counters.
//
// Each directory draws its first node at random, even if it is a copy of another. That makes a clash between hosts less
// likely, and does not rule it out.
//
// # The lock
//
// Every call locks the file called lock. A write then makes a new file, syncs it, and renames it over the old one. The system
// frees the lock when its holder ends, even by kill -9, but a holder that is frozen holds up all the others. If the file is
// removed while a process holds it, a second process can lock a new one. The first one's write then fails, so that the two
// cannot issue the same values.
//
// # A damaged counter
//
// Each counter has a file of its own, so the others go on. firn counter lists them, names the damaged file, and exits with
// status 1. The error gives the remedy: make the counter again in another directory, with the settings that it had, raise it
// there, and move it over the damaged file. A serial's new file has the count of the present period only, so do not set
// the clock back into an earlier one.
package filestore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/firn/firn/engine/store/internal/counters"
	"github.com/firn/firn/engine/store/internal/records"
)

// A Store implements [store.Leases], [store.Segments] and [store.Serials]. It keeps no file open between
// calls, and so needs no closing.
type Store struct {
	counterStore
	dir string
	// gate admits one goroutine at a time to the lock file, so that waiting costs one thread at most.
	gate chan struct{}
	// lockFile is the file that the goroutine inside the gate has locked.
	lockFile *os.File
}

// New returns the store in dir, and creates dir if it is missing.
func New(dir string) (*Store, error) {
	if dir == "" {
		return nil, errors.New("filestore: the directory's name is empty")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("filestore: %w", err)
	}
	if err := makeDir(dir); err != nil {
		return nil, fmt.Errorf("filestore: cannot make the directory %q: %w; choose one that this account can write to", dir, err)
	}
	s := &Store{dir: dir, gate: make(chan struct{}, 1)}
	s.counterStore = counters.On(counterFiles{s})
	return s, nil
}

// path returns the file for a name. The hash keeps names apart on any file system; the rest is for people.
func (s *Store) path(kind, name string) string {
	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
	hash := sha256.Sum256([]byte(name))
	return filepath.Join(s.dir, fmt.Sprintf("%s-%.32s-%x", kind, readable, hash[:16]))
}

// update gives change the records in the file at path, under the store's lock, and saves them if it
// returns true. A file that does not exist has no records.
func (s *Store) update(ctx context.Context, path string, change func(records.Set) (save bool, err error)) error {
	unlock, err := s.lock(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer unlock()
	set := make(records.Set)
	content, err := os.ReadFile(path)
	if err == nil {
		set, err = decodeFile(content)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s.explain(fmt.Errorf("reading %q: %w", path, err))
	}
	if save, err := change(set); err != nil || !save {
		return err
	}
	if err := replaceFile(path, encodeFile(set), s.checkLock); err != nil {
		return s.explain(err)
	}
	return nil
}

// explain adds the cause and the remedy to a failure of the file system, where it knows them.
func (s *Store) explain(err error) error {
	if _, statErr := os.Stat(s.dir); errors.Is(statErr, fs.ErrNotExist) {
		return fmt.Errorf("filestore: the directory was deleted, with its leases and counters (%w); stop every process that used it, "+
			"wait until their leases have ended, and raise each counter before it is used again", statErr)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return fmt.Errorf("filestore: %w; this account must be able to write to %q and to read its files, so change their owner or mode, or mount it writable", err, s.dir)
	}
	return fmt.Errorf("filestore: %w", err)
}
