package artifact

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// Revision is a stored manifest.
type Revision struct {
	manifest.Manifest
	// Digest is that of manifest.json, as stored.
	Digest string
}

// Publish stores a revision: its payloads, by plain name, and then its manifest.
// If another trainer's manifest is there first, that one stands and there is no error.
func (f Folder) Publish(ctx context.Context, m manifest.Manifest, payloads map[string][]byte) error {
	encoded, err := f.putPayloads(ctx, m.Revision, m, payloads, func(file manifest.File) string {
		return file.SHA256 + "/" + file.Key
	})
	if err != nil {
		return err
	}
	return store.PutOnce(ctx, f.Store, f.key(m.Revision, manifest.Name), encoded)
}

// putPayloads stores payloads in a revision, or in the folder itself if none is named, each
// under the key that place makes of its plain entry. It returns the manifest that lists them.
func (f Folder) putPayloads(
	ctx context.Context, revision string, m manifest.Manifest, payloads map[string][]byte,
	place func(manifest.File) string,
) ([]byte, error) {
	m.Files = map[string]manifest.File{}
	for name, data := range payloads {
		file := manifest.Describe(name, data)
		file.Key = place(file)
		m.Files[name] = file
	}
	encoded, err := m.Encode()
	if err != nil {
		return nil, err
	}
	uploads, ctx := errgroup.WithContext(ctx)
	for name, file := range m.Files {
		// There is no condition, so that training again mends an altered payload.
		uploads.Go(func() error {
			return f.Store.Put(ctx, f.key(revision, file.Key), payloads[name], store.Condition{})
		})
	}
	return encoded, uploads.Wait()
}

// Manifest reads a revision's manifest. It fails as store.NotFound, manifest.ErrCorrupt
// or manifest.ErrNewerFormat. With no revision named, the folder itself holds the manifest.
func (f Folder) Manifest(ctx context.Context, revision string) (*Revision, error) {
	data, err := store.Read(ctx, f.Store, f.key(revision, manifest.Name), "", manifest.MaxSize)
	if store.ReasonOf(err) == store.TooLarge {
		return nil, manifest.Corruptf("%v", err)
	}
	if err != nil {
		return nil, err
	}
	m, err := manifest.Decode(data)
	if err == nil && revision != "" && m.Revision != revision {
		err = manifest.Corruptf("%s is another revision's", manifest.Name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.URL(revision), err)
	}
	return &Revision{Manifest: *m, Digest: manifest.Digest(data)}, nil
}

// Verify streams each payload of a revision through its checksum. A missing or altered one is manifest.ErrCorrupt.
func (f Folder) Verify(ctx context.Context, r *Revision) error {
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		if err := f.Fetch(ctx, r.Revision)(io.Discard, r.Files[name]); err != nil {
			return err
		}
	}
	return nil
}

// Fetch returns a function that writes one payload of a revision,
// and fails at its end if it does not match its checksum.
func (f Folder) Fetch(ctx context.Context, revision string) func(io.Writer, manifest.File) error {
	return func(dst io.Writer, file manifest.File) error {
		body, err := f.Store.Open(ctx, f.key(revision, file.Key), "")
		if store.ReasonOf(err) == store.NotFound {
			return manifest.Corruptf("%v", err)
		}
		if err != nil {
			return err
		}
		defer body.Close()
		if err := file.Copy(dst, body); err != nil {
			return fmt.Errorf("%s: %w", f.URL(revision), err)
		}
		return nil
	}
}
