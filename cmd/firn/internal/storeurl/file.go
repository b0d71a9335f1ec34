package storeurl

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/firn/firn/engine/store/filestore"
)

// OpenLocal opens the file store in the user's state directory. If that is new, created is its path.
func OpenLocal() (s Store, created string, err error) {
	state, err := stateDir()
	if err != nil {
		return Store{}, "", fmt.Errorf("no place for the local store; set XDG_STATE_HOME or give --store: %w", err)
	}
	dir := filepath.Join(state, "firn")
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		created = dir
	}
	if s, err = openDir(dir); err != nil {
		return Store{}, "", fmt.Errorf("%w: set XDG_STATE_HOME, or give --store", err)
	}
	return s, created, nil
}

func stateDir() (string, error) {
	// A relative one would give each working directory a store of its own, so it does not count.
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if dir := os.Getenv("LocalAppData"); runtime.GOOS == "windows" && dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

func openFile(u *url.URL) (Store, error) {
	if (u.Host != "" && u.Host != "localhost") || u.Path == "" || u.RawQuery != "" || u.User != nil {
		return Store{}, badURL("a file store is file:// and an absolute path, such as file:///var/lib/firn")
	}
	if drive := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(drive) != "" {
		return openDir(drive)
	}
	return openDir(u.Path)
}

func openDir(dir string) (Store, error) {
	s, err := filestore.New(dir)
	if err != nil {
		return Store{}, err
	}
	counters, err := filestore.New(dir) // a client has one queue, where renewals must not wait behind counters
	return Store{Leases: s, Segments: counters, Serials: counters}, err
}
