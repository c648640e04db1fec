package artifact

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// Entry is what a listing shows of one revision.
type Entry struct {
	Revision string
	// Complete says that it has a manifest.
	Complete bool
	// Modified is the time of the manifest or, with none, of the newest file.
	Modified time.Time
	// Fingerprint changes with the manifest or any payload, and is a hint to verify again.
	Fingerprint string
}

// Survey returns the revisions, newest first, from one listing.
func (f Folder) Survey(ctx context.Context) ([]Entry, error) {
	objects, err := f.Store.List(ctx, f.Key)
	if err != nil {
		return nil, err
	}
	files := map[string][]store.Object{}
	for _, object := range objects {
		revision, name, _ := strings.Cut(strings.TrimPrefix(object.Key, store.Prefix(f.Key)), "/")
		if request.IsRevision(revision) && ours(name) {
			object.Key = name
			files[revision] = append(files[revision], object)
		}
	}
	entries := make([]Entry, 0, len(files))
	for revision, files := range files {
		entry := Entry{Revision: revision, Modified: request.Listing{Files: files}.Modified()}
		if i := slices.IndexFunc(files, func(o store.Object) bool { return o.Key == manifest.Name }); i >= 0 {
			entry.Complete, entry.Modified = true, files[i].Modified
		}
		files = slices.DeleteFunc(files, func(o store.Object) bool { return o.Key == requestName })
		entry.Fingerprint = request.Listing{Files: files}.Digest()
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(a.Revision, b.Revision))
	})
	return entries, nil
}

// ours reports whether a path in a revision's folder is one that an operator or a trainer writes.
func ours(name string) bool {
	sum, plain, _ := strings.Cut(name, "/")
	isPayload := manifest.IsChecksum(sum) && slices.Contains(manifest.Payloads(), plain)
	return name == manifest.Name || name == requestName || isPayload
}

// Remove deletes a revision: first its manifest, so that no reader finds it
// torn, and then its payloads and request. Those are known by the form of their
// keys, which also finds them when the manifest is corrupt or was never
// written. Whatever else was put in the folder stays.
func (f Folder) Remove(ctx context.Context, revision string) error {
	if !request.IsRevision(revision) {
		return fmt.Errorf("%q is not a revision", revision)
	}
	if err := f.Store.Delete(ctx, f.key(revision, manifest.Name)); err != nil {
		return err
	}
	objects, err := f.Store.List(ctx, f.key(revision, ""))
	if err != nil {
		return err
	}
	for _, object := range objects {
		if name := strings.TrimPrefix(object.Key, f.key(revision, "")); name != manifest.Name && ours(name) {
			if err := f.Store.Delete(ctx, object.Key); err != nil {
				return err
			}
		}
	}
	return nil
}
