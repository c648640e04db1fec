package artifact

import (
	"context"
	"errors"
	"fmt"

	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// CheckSave reports why Save would refuse the folder. Save replaces an earlier
// model that it saved there, and no other file.
func (f Folder) CheckSave(ctx context.Context) error {
	_, err := f.replaceable(ctx)
	return err
}

// replaceable refuses a folder in which Save would lose a file of the user's.
// It reports whether the model there is one that a Save left under its staged keys.
func (f Folder) replaceable(ctx context.Context) (staged bool, err error) {
	refuse := func(name string) error {
		return fmt.Errorf("%s exists, and is not part of a model that this command saved; "+
			"move it, or choose another folder", f.Store.URL(f.key("", name)))
	}
	var files map[string]manifest.File
	switch earlier, err := f.Manifest(ctx, ""); {
	case err == nil && earlier.Files[manifest.Structure].Key == manifest.Staged(manifest.Structure):
		return true, nil // That Save found every plain name to be its own.
	case err == nil && earlier.Files[manifest.Structure].Key == manifest.Structure:
		files = earlier.Files
	case err == nil, errors.Is(err, manifest.ErrCorrupt), errors.Is(err, manifest.ErrNewerFormat):
		return false, refuse(manifest.Name)
	case store.ReasonOf(err) != store.NotFound:
		return false, err
	}
	for _, name := range append(manifest.Payloads(), CurrentName) {
		if _, listed := files[name]; listed {
			continue
		}
		if _, err := f.Store.Stat(ctx, f.key("", name)); err == nil {
			return false, refuse(name)
		} else if store.ReasonOf(err) != store.NotFound {
			return false, err
		}
	}
	return false, nil
}

// Save stores one model in the folder itself, with its payloads under their plain names.
//
// It never writes over a file that the stored manifest lists, so wherever it is stopped,
// the earlier model or the new one is whole. For that, the new one is first saved under staged keys.
func (f Folder) Save(ctx context.Context, m manifest.Manifest, payloads map[string][]byte) error {
	save := func(place func(manifest.File) string) error {
		encoded, err := f.putPayloads(ctx, "", m, payloads, place)
		if err != nil {
			return err
		}
		return f.Store.Put(ctx, f.key("", manifest.Name), encoded, store.Condition{})
	}
	staged, err := f.replaceable(ctx)
	if err == nil && !staged {
		err = save(func(file manifest.File) string { return manifest.Staged(file.Key) })
	}
	for _, name := range manifest.Payloads() {
		if err == nil && payloads[name] == nil {
			err = f.Store.Delete(ctx, f.key("", name))
		}
	}
	if err == nil {
		err = save(func(file manifest.File) string { return file.Key })
	}
	for _, name := range manifest.Payloads() {
		if err == nil {
			err = f.Store.Delete(ctx, f.key("", manifest.Staged(name)))
		}
	}
	return err
}
