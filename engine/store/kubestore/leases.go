package kubestore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/records"
)

const (
	// pageSize is kubectl's.
	pageSize = 500
	// maxListings is how often a listing may start over because the server dropped its snapshot.
	maxListings = 3
	// minKeysPerConnection lets a client with a few nodes get by on one connection.
	minKeysPerConnection = 8
)

// List implements [store.Leases]. A whole namespace is one snapshot. Given keys, it reads those objects alone,
// each at its own moment during the call.
//
// No read names a resourceVersion, which would let the server answer from a cache that lags.
func (s *Store) List(ctx context.Context, namespace string, keys ...string) (snapshot store.Snapshot, err error) {
	if err := records.Check(ctx, namespace, keys...); err != nil {
		return store.Snapshot{}, err
	}
	if len(keys) == 0 {
		snapshot, err = s.listAll(ctx, namespace)
	} else {
		snapshot, err = s.listKeys(ctx, namespace, keys)
	}
	if err != nil {
		return store.Snapshot{}, fmt.Errorf("kubestore: listing namespace %q: %w", namespace, err)
	}
	return snapshot, nil
}

func (s *Store) listAll(ctx context.Context, namespace string) (snapshot store.Snapshot, err error) {
	query := url.Values{"labelSelector": {namespaceLabel + "=" + digest(namespace)}, "limit": {strconv.Itoa(pageSize)}}
	for listings := 1; ; {
		page, err := s.api.call(ctx, verbList, "?"+query.Encode(), nil)
		switch {
		case err != nil:
			return snapshot, err
		case page.code == http.StatusGone && listings < maxListings:
			// The refusal offers a token to go on with, but the pages would then be of two moments.
			listings++
			query.Del("continue")
			continue
		case !page.is("LeaseList"):
			return snapshot, s.api.refusal(verbList, page)
		case !query.Has("continue"):
			snapshot = store.Snapshot{Records: make(map[string][]byte, len(page.Items)), Now: page.now}
		}
		for _, o := range page.Items {
			if key, ok := o.keyIn(namespace); ok {
				snapshot.Records[key] = o.record()
			}
		}
		if page.Metadata.Continue == "" {
			return snapshot, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

// listKeys gets each object by name. A selector would need only one request, but the server would scan the
// whole fleet's objects for each renewal.
func (s *Store) listKeys(ctx context.Context, namespace string, keys []string) (store.Snapshot, error) {
	replies, errs := make([]*reply, len(keys)), make([]error, len(keys))
	share := max(minKeysPerConnection, len(keys)/maxConnections+1)
	var reading sync.WaitGroup
	for first := 0; first < len(keys); first += share {
		reading.Go(func() {
			for k := first; k < min(first+share, len(keys)) && errs[first] == nil; k++ {
				replies[k], errs[first] = s.get(ctx, namespace, keys[k])
			}
		})
	}
	reading.Wait()
	if err := cmp.Or(errs...); err != nil {
		return store.Snapshot{}, err
	}
	snapshot := store.Snapshot{Records: make(map[string][]byte, len(keys)), Now: replies[0].now}
	for k, r := range replies {
		if !r.lacksLease() {
			snapshot.Records[keys[k]] = r.record()
		}
	}
	return snapshot, nil
}

// get returns a reply that has the object of a record, or says that there is none.
func (s *Store) get(ctx context.Context, namespace, key string) (*reply, error) {
	name := objectName(namespace, key)
	r, err := s.api.call(ctx, verbGet, "/"+name, nil)
	if err != nil || r.lacksLease() {
		return r, err
	}
	if !r.is("Lease") {
		return nil, s.api.refusal(verbGet, r)
	}
	if found, ok := r.keyIn(namespace); !ok || found != key {
		return nil, fmt.Errorf("%w: the annotations of Lease %s do not say that it is %q; delete it once its window must have ended",
			store.ErrBadRecord, name, key)
	}
	return r, nil
}

// Swap implements [store.Leases].
func (s *Store) Swap(ctx context.Context, namespace string, w store.Write) (swapped bool, err error) {
	if err := records.Check(ctx, namespace, w.Key); err != nil || w.History != "" {
		return false, err
	}
	if swapped, err = s.swap(ctx, namespace, w); err != nil {
		return false, fmt.Errorf("kubestore: writing %q in namespace %q: %w", w.Key, namespace, err)
	}
	return swapped, nil
}

func (s *Store) swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	next := newObject(namespace, w)
	if w.Old == nil {
		return s.write(ctx, verbCreate, "", next)
	}
	current, err := s.get(ctx, namespace, w.Key)
	if err != nil || current.lacksLease() || !bytes.Equal(current.record(), w.Old) {
		return false, err
	}
	// The version fails the update if the object has changed since that read. The UID fails it if the object
	// has been deleted, when the server would otherwise create it, whatever the version.
	next.Metadata.ResourceVersion, next.Metadata.UID = current.Metadata.ResourceVersion, current.Metadata.UID
	return s.write(ctx, verbUpdate, "/"+next.Metadata.Name, next)
}

func (s *Store) write(ctx context.Context, v verb, suffix string, o *object) (written bool, err error) {
	body, err := json.Marshal(o)
	if err != nil {
		return false, err
	}
	r, err := s.api.call(ctx, v, suffix, body)
	switch {
	case err != nil:
		return false, err
	case r.is("Lease"):
		return true, nil
	case r.Reason == "AlreadyExists", r.Reason == "Conflict", r.lacksLease():
		return false, nil
	}
	return false, s.api.refusal(v, r)
}
