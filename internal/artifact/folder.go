// Package artifact is the layout of one Surrogate's folder in a bucket:
//
//	.surrogate                  marks the folder, so that its files are never taken for samples
//	current.json                the current revision
//	REVISION/request.json       what the trainer was asked
//	REVISION/SHA256/model.npz   each payload, under its checksum
//	REVISION/manifest.json      written last, and only if absent
//
// A revision exists once its manifest does, and never changes after that. Two
// trainers cannot mix their results, since neither writes over the other's payloads.
// The package has no numerics.
package artifact

import (
	"context"
	"encoding/json"
	"fmt"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

const (
	requestName = "request.json"
	// A request lists up to store.MaxObjects files.
	maxRequestSize = 512 << 20
)

// Folder is one Surrogate's artifacts.
type Folder struct {
	Store store.Store
	Key   string
}

// Locate returns the folder of a Surrogate below the root that its spec names.
func Locate(root store.Location, namespace, name string) store.Location {
	root.URL = store.Prefix(root.URL) + namespace + "/" + name + "/"
	return root
}

// URL returns the URL of a revision's folder, with a final slash.
func (f Folder) URL(revision string) string { return f.Store.URL(f.key(revision, "")) }

func (f Folder) key(revision, name string) string {
	return store.Prefix(f.Key) + store.Prefix(revision) + name
}

// mark must come before any other write to the folder.
func (f Folder) mark(ctx context.Context) error {
	const text = "This folder holds trained surrogates. No SampleSet takes them for samples.\n"
	err := f.Store.Put(ctx, f.key("", request.Marker), []byte(text), store.Condition{Absent: true})
	if store.ReasonOf(err) == store.Changed {
		return nil
	}
	return err
}

// PutRequest stores a request in the folder of its revision.
func (f Folder) PutRequest(ctx context.Context, r *request.Request) error {
	data, err := json.Marshal(r)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", requestName, err)
	}
	if err := f.mark(ctx); err != nil {
		return err
	}
	return f.Store.Put(ctx, f.key(r.Revision(), requestName), data, store.Condition{})
}

// Request returns the request of a revision.
func (f Folder) Request(ctx context.Context, revision string) (*request.Request, error) {
	key := f.key(revision, requestName)
	data, err := store.Read(ctx, f.Store, key, "", maxRequestSize)
	if err != nil {
		return nil, err
	}
	var r request.Request
	err = json.Unmarshal(data, &r)
	current, former := request.Revisions(r.Recipe, r.Listing)
	if err != nil || revision != current && revision != former {
		return nil, manifest.Corruptf("%s is not the request of %s", f.Store.URL(key), revision)
	}
	return &r, nil
}
