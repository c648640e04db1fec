package artifact_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/internal/store/storetest"
	"example.com/surrogate-operator/model/manifest"
)

func TestFolder(t *testing.T) {
	bucket, location := storetest.MinIO(t).Bucket(t)
	for name, test := range map[string]func(*testing.T, artifact.Folder){
		"RivalTrainers":  testRivalTrainers,
		"Damage":         testDamage,
		"Remove":         testRemove,
		"Current":        testCurrent,
		"Resolve":        testResolve,
		"AlteredRequest": testAlteredRequest,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, artifact.Folder{Store: bucket, Key: artifact.Locate(location, "team", name).Key()})
		})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func result(revision, content string) (manifest.Manifest, map[string][]byte) {
	return manifest.Manifest{Format: manifest.Format, Revision: revision, Outputs: []manifest.Output{{Name: content}}},
		map[string][]byte{manifest.Structure: []byte(content), manifest.Arrays: []byte(content + " arrays")}
}

// train stores a request and its result, and returns the revision.
func train(t *testing.T, f artifact.Folder, content string) *artifact.Revision {
	r := &request.Request{Listing: request.Listing{Files: []store.Object{{Key: content}}}}
	check(f.PutRequest(t.Context(), r))
	m, payloads := result(r.Revision(), content)
	check(f.Publish(t.Context(), m, payloads))
	return must(f.Manifest(t.Context(), r.Revision()))
}

func overwrite(t *testing.T, f artifact.Folder, key, content string) {
	check(f.Store.Put(t.Context(), f.Key+key, []byte(content), store.Condition{}))
}

func keys(t *testing.T, f artifact.Folder) []string {
	var names []string
	for _, object := range must(f.Store.List(t.Context(), f.Key)) {
		names = append(names, strings.TrimPrefix(object.Key, f.Key))
	}
	return names
}

func testRivalTrainers(t *testing.T, f artifact.Folder) {
	const revision = "r0123456789ab"
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			m, payloads := result(revision, fmt.Sprint("pod ", i))
			check(f.Publish(t.Context(), m, payloads))
		})
	}
	group.Wait()
	winner := must(f.Manifest(t.Context(), revision))
	var content strings.Builder
	check(f.Fetch(t.Context(), revision)(&content, winner.Files[manifest.Arrays]))
	if content.String() != winner.Outputs[0].Name+" arrays" {
		t.Errorf("the manifest of %s has %q", winner.Outputs[0].Name, &content)
	}
	m, payloads := result(revision, "late")
	check(f.Publish(t.Context(), m, payloads))
	if must(f.Manifest(t.Context(), revision)).Digest != winner.Digest {
		t.Error("a late trainer replaced the manifest")
	}
	check(f.Remove(t.Context(), revision))
	if left := keys(t, f); left != nil {
		t.Errorf("the losers' payloads stay: %q", left)
	}
}

func testDamage(t *testing.T, f artifact.Folder) {
	r := train(t, f, "model")
	key := r.Revision + "/" + r.Files[manifest.Arrays].Key
	for _, damage := range []string{"model", "model arrayz", "model arrays and more", "delete"} {
		check(f.Verify(t.Context(), r))
		before := must(f.Survey(t.Context()))[0].Fingerprint
		if overwrite(t, f, key, damage); damage == "delete" {
			check(f.Store.Delete(t.Context(), f.Key+key))
		}
		if err := f.Verify(t.Context(), r); !errors.Is(err, manifest.ErrCorrupt) || must(f.Survey(t.Context()))[0].Fingerprint == before {
			t.Errorf("%q went unnoticed: %v", damage, err)
		}
		train(t, f, "model")
	}
	other := train(t, f, "other")
	overwrite(t, f, r.Revision+"/"+manifest.Name, string(must(other.Encode())))
	if _, err := f.Manifest(t.Context(), r.Revision); !errors.Is(err, manifest.ErrCorrupt) {
		t.Errorf("another revision's manifest: %v", err)
	}
}

func testRemove(t *testing.T, f artifact.Folder) {
	gone, kept := train(t, f, "gone"), train(t, f, "kept")
	overwrite(t, f, gone.Revision+"/notes.txt", "a user's file")
	overwrite(t, f, gone.Revision+"/"+manifest.Name, "corrupt")
	unfinished := &request.Request{}
	check(f.PutRequest(t.Context(), unfinished))
	check(f.Remove(t.Context(), gone.Revision))

	check(f.Verify(t.Context(), kept))
	left := slices.DeleteFunc(keys(t, f), func(key string) bool { return !strings.HasPrefix(key, gone.Revision) })
	if !slices.Equal(left, []string{gone.Revision + "/notes.txt"}) {
		t.Errorf("left %q", left)
	}
	complete := map[string]bool{}
	for _, entry := range must(f.Survey(t.Context())) {
		complete[entry.Revision] = entry.Complete
	}
	if len(complete) != 2 || !complete[kept.Revision] || complete[unfinished.Revision()] {
		t.Errorf("surveyed %v", complete)
	}
	if f.Remove(t.Context(), "") == nil {
		t.Error("the whole folder was taken for a revision")
	}
	if listing := must((request.Source{}).ListKey(t.Context(), f.Store, "team", recipe.Samples{})); slices.ContainsFunc(listing.Files,
		func(o store.Object) bool { return strings.HasPrefix(listing.Folder+o.Key, f.Key) }) {
		t.Errorf("artifacts are taken for samples: %v", listing.Files)
	}
}

func testCurrent(t *testing.T, f artifact.Folder) {
	for _, revision := range []string{"r000000000001", "r000000000002"} {
		ours, theirs := must(f.Current(t.Context())), must(f.Current(t.Context()))
		ours.Revision, theirs.Revision = revision, "rffffffffffff"
		check(f.SetCurrent(t.Context(), ours))
		if err := f.SetCurrent(t.Context(), theirs); store.ReasonOf(err) != store.Changed || must(f.Current(t.Context())).Revision != revision {
			t.Errorf("a stale write: %v", err)
		}
	}
	overwrite(t, f, artifact.CurrentName, `{"revision": "r0`)
	replacement, err := f.Current(t.Context())
	if !errors.Is(err, manifest.ErrCorrupt) {
		t.Error(err)
	}
	check(f.SetCurrent(t.Context(), replacement))
}

type failingStat struct {
	store.Store
	reason store.Reason
}

func (s failingStat) Stat(context.Context, string) (store.Object, error) {
	return store.Object{}, &store.Error{Reason: s.reason}
}

func testResolve(t *testing.T, f artifact.Folder) {
	wantError := func(text string) {
		t.Helper()
		if _, _, err := f.Resolve(t.Context()); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	wantError("there is no model")
	check(f.SetCurrent(t.Context(), must(f.Current(t.Context()))))
	wantError("no current revision")

	r, current := train(t, f, "model"), must(f.Current(t.Context()))
	current.Revision, current.Digest = r.Revision, r.Digest
	check(f.SetCurrent(t.Context(), current))
	own, found, err := f.Resolve(t.Context())
	if err != nil || found.Digest != r.Digest || own.URL("") != f.URL(r.Revision) {
		t.Fatalf("resolved to %s: %v", own.URL(""), err)
	}
	for reason, usable := range map[store.Reason]bool{store.AccessDenied: true, store.Unavailable: false} {
		own.Store = failingStat{f.Store, reason}
		if _, _, err := own.Resolve(t.Context()); (err == nil) != usable {
			t.Errorf("%s for current.json gives %v", reason, err)
		}
	}
	r.Samples++
	overwrite(t, f, r.Revision+"/"+manifest.Name, string(must(r.Encode())))
	wantError("corrupt")
}

func testAlteredRequest(t *testing.T, f artifact.Folder) {
	r := train(t, f, "model")
	if got := must(f.Request(t.Context(), r.Revision)); got.Listing.Files[0].Key != "model" {
		t.Errorf("read %+v", got)
	}
	overwrite(t, f, r.Revision+"/request.json", "{}")
	if _, err := f.Request(t.Context(), r.Revision); !errors.Is(err, manifest.ErrCorrupt) {
		t.Error(err)
	}
}

func TestSaveReplacesOnlyItsOwnFiles(t *testing.T) {
	save := func(dir, content string, extra ...string) error {
		m, payloads := result("r0123456789ab", content)
		for _, name := range extra {
			payloads[name] = []byte(content)
		}
		return artifact.Folder{Store: store.Disk{}, Key: dir}.Save(t.Context(), m, payloads)
	}
	for _, name := range []string{manifest.Name, manifest.Report, manifest.ONNX, artifact.CurrentName} {
		dir := t.TempDir()
		check(os.WriteFile(filepath.Join(dir, name), []byte("{}"), 0o600))
		if err := save(dir, "model", manifest.Report); err == nil || len(must(os.ReadDir(dir))) != 1 || string(must(os.ReadFile(filepath.Join(dir, name)))) != "{}" {
			t.Errorf("with a user's %s: %v", name, err)
		}
	}
	dir := t.TempDir() + "/"
	check(os.WriteFile(dir+"runs.csv", nil, 0o600))
	check(save(dir, "first", manifest.ONNX))
	check(save(dir, "second"))
	if got := keys(t, artifact.Folder{Store: store.Disk{}, Key: dir}); !slices.Equal(got, []string{manifest.Name, manifest.Structure, manifest.Arrays, "runs.csv"}) {
		t.Errorf("the folder holds %q", got)
	}
}
