package artifact_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// dying is a store whose process is killed after some number of changes.
type dying struct {
	store.Store
	left atomic.Int64
}

var errKilled = errors.New("killed")

func (s *dying) Put(ctx context.Context, key string, data []byte, when store.Condition) error {
	if s.left.Add(-1) < 0 {
		return errKilled
	}
	return s.Store.Put(ctx, key, data, when)
}

func (s *dying) Delete(ctx context.Context, key string) error {
	if s.left.Add(-1) < 0 {
		return errKilled
	}
	return s.Store.Delete(ctx, key)
}

func TestAKilledSaveLeavesAWholeModel(t *testing.T) {
	const allChanges = 14
	// Three saves go to one folder. The first two are killed after every number of changes.
	for kills := range (allChanges + 1) * (allChanges + 1) {
		f, stored := artifact.Folder{Store: store.Disk{}, Key: t.TempDir() + "/"}, ""
		for _, save := range []struct {
			content, extra string
			changes        int
		}{{"first", manifest.ONNX, kills / (allChanges + 1)}, {"second", manifest.Report, kills % (allChanges + 1)}, {"third", manifest.Report, allChanges}} {
			m, payloads := result("", save.content)
			payloads[save.extra] = []byte(save.content)
			s := &dying{Store: f.Store}
			s.left.Store(int64(save.changes))
			err := artifact.Folder{Store: s, Key: f.Key}.Save(t.Context(), m, payloads)
			if err != nil && (!errors.Is(err, errKilled) || save.changes == allChanges) {
				t.Fatalf("%+v: %v", save, err)
			}
			found, loadErr := f.Manifest(t.Context(), "")
			if err != nil && stored == "" && store.ReasonOf(loadErr) == store.NotFound {
				continue
			}
			check(loadErr)
			if name := found.Outputs[0].Name; f.Verify(t.Context(), found) != nil || name != save.content && (name != stored || err == nil) {
				t.Fatalf("%+v over %q leaves %q: %v", save, stored, name, f.Verify(t.Context(), found))
			}
			stored = found.Outputs[0].Name
		}
		if got := keys(t, f); !slices.Equal(got, []string{manifest.Name, manifest.Structure, manifest.Arrays, manifest.Report}) {
			t.Fatalf("in the end, the folder holds %q", got)
		}
	}
}
