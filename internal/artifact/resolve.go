package artifact

import (
	"context"
	"fmt"
	"path"
	"strings"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// NoteRefuted is the reason of the note that Resolve adds for an output whose bound it has replaced.
const NoteRefuted = "BoundRefuted"

// Resolve finds the model that a user means by a folder: the one in it, or else
// the one that its current.json names. It returns that model's own folder.
//
// A stored manifest never changes, so the one returned is amended by what
// current.json knows: a bound that later samples refuted is not passed on.
func (f Folder) Resolve(ctx context.Context) (Folder, *Revision, error) {
	found, err := f.Manifest(ctx, "")
	if parent, name := path.Split(strings.TrimSuffix(f.Key, "/")); err == nil && name == found.Revision {
		// A reader may be allowed this one revision and no more, but an outage must not bring back a refuted bound.
		current, err := Folder{Store: f.Store, Key: parent}.Current(ctx)
		if reason := store.ReasonOf(err); reason == store.Unavailable || reason == store.Changed {
			return f, nil, err
		}
		found.amend(current)
	}
	// To credentials that may not list, S3 denies a missing key.
	if reason := store.ReasonOf(err); reason != store.NotFound && reason != store.AccessDenied {
		return f, found, err
	}
	current, currentErr := f.Current(ctx)
	switch {
	case store.ReasonOf(err) == store.AccessDenied && current.etag == "":
		return f, nil, err
	case currentErr != nil:
		return f, nil, currentErr
	case current.etag == "":
		return f, nil, fmt.Errorf("there is no model in %s: it has neither %s nor %s",
			f.URL(""), manifest.Name, CurrentName)
	case !request.IsRevision(current.Revision):
		return f, nil, fmt.Errorf("%s has no current revision yet; `kubectl surrogate status` says why", f.URL(""))
	}
	if found, err = f.Manifest(ctx, current.Revision); err != nil {
		return f, nil, err
	}
	found.amend(current)
	return f.Revision(current.Revision), found, found.Expect(current.Digest)
}

// Revision returns the folder of one revision.
func (f Folder) Revision(revision string) Folder {
	return Folder{Store: f.Store, Key: f.key(revision, "")}
}

func (r *Revision) amend(current Current) {
	for i := range r.Outputs {
		output := &r.Outputs[i]
		later, refuted := current.Revisions[r.Revision].Refuted[output.Name]
		if !refuted {
			continue
		}
		if later.Bound == nil {
			later.Withheld = "newer samples refute it"
		}
		output.Error, output.Interval = later, nil
		if r.Error.Bound != nil && (later.Bound == nil || *later.Bound > *r.Error.Bound) {
			r.Error = later
		}
		r.Data.Notes = append(r.Data.Notes, manifest.Note{
			Reason: NoteRefuted,
			Message: fmt.Sprintf("Newer samples refute the error bound of %s. "+
				"Its error is now that on those samples, and it has no prediction interval.", output.Name),
		})
	}
}

// Expect reports a manifest that is not the one with the given digest. An empty digest accepts any.
func (r *Revision) Expect(digest string) error {
	if digest != "" && digest != r.Digest {
		return manifest.Corruptf("the manifest of %s has the digest %s, not the one expected", r.Revision, r.Digest)
	}
	return nil
}
