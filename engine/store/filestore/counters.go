package filestore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/counters"
	"github.com/firn/firn/engine/store/internal/records"
)

// counterStore is embedded under this name to keep the field unexported.
type counterStore = counters.Store

// counterFiles is a [counters.Table] with a file for each key, so that a call costs the same however many
// keys there are.
type counterFiles struct{ store *Store }

func (f counterFiles) List(ctx context.Context, kind counters.Kind, keys []string) (map[string][]byte, error) {
	paths, err := f.paths(string(kind), keys)
	if err != nil {
		return nil, err
	}
	found := make(map[string][]byte)
	var unreadable error
	for _, path := range paths {
		err := f.update(ctx, string(kind), path, func(set records.Set) (bool, error) {
			maps.Copy(found, set.List(keys).Records)
			return false, nil
		})
		if errors.Is(err, store.ErrBadRecord) {
			unreadable = errors.Join(unreadable, err)
		} else if err != nil {
			return nil, err
		}
	}
	return found, unreadable
}

// paths returns the files of keys, or every file of the kind if there is no key.
func (f counterFiles) paths(kind string, keys []string) (paths []string, err error) {
	for _, key := range keys {
		paths = append(paths, f.store.path(kind, key))
	}
	if len(keys) > 0 {
		return paths, nil
	}
	entries, err := os.ReadDir(f.store.dir)
	if err != nil {
		return nil, f.store.explain(err)
	}
	// Any other name is a crashed writer's temporary file, or somebody's copy.
	ours := regexp.MustCompile("^" + kind + "-[a-z0-9_]+-[0-9a-f]{32}$")
	for _, entry := range entries {
		if name := entry.Name(); ours.MatchString(name) {
			paths = append(paths, filepath.Join(f.store.dir, name))
		}
	}
	return paths, nil
}

func (f counterFiles) Update(ctx context.Context, kind counters.Kind, key string, change counters.Change) error {
	return f.update(ctx, string(kind), f.store.path(string(kind), key), func(set records.Set) (bool, error) {
		set[key] = change(set[key])
		return set[key] != nil, nil
	})
}

// update is [Store.update] for a counter's file, and says how to mend one that is damaged. The counter is made again
// in another directory, where nobody can take a value before it has been raised.
func (f counterFiles) update(ctx context.Context, kind, path string, change func(records.Set) (save bool, err error)) error {
	err := f.store.update(ctx, path, func(set records.Set) (bool, error) {
		for key := range set {
			if f.store.path(kind, key) != path { // its own key would seem new
				return false, fmt.Errorf("filestore: reading %q: %w: it holds the counter %q", path, errDamaged, key)
			}
		}
		return change(set)
	})
	if !errors.Is(err, errDamaged) {
		return err
	}
	repair := filepath.Join(f.store.dir, "repair")
	return fmt.Errorf(`%w
Do not delete it, or the count starts again. Replace it, with NEXT above every value that KEY has issued:
1. firn gen --kind %s --key KEY -n 0 --store %[3]s, with the flags that the counter was created with
2. firn counter raise KEY NEXT --kind %[2]s --store %[3]s
3. mv %s %s`, err, kind, shellWord(fileURL(repair)), shellWord(filepath.Join(repair, filepath.Base(path))), shellWord(path))
}

func fileURL(dir string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
