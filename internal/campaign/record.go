package campaign

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/store"
)

// The files of a run's folder, beside its point and its results.
const (
	logName     = "simulator.log"
	failureName = "failure.log"
	// rejected holds results that could not be read.
	rejected = "rejected/"
	// withdrawnName takes the place of the point of a failure that says nothing of that point.
	withdrawnName = "withdrawn.log"
)

const (
	// MaxLog is how many bytes of the end of a simulator's log are kept.
	MaxLog = 16 << 10
	// maxExcerpt is how many bytes of a cause or a log the ledger and status hold.
	maxExcerpt = 1024
	// requests is how many are sent to the store at a time.
	requests = 8
)

// Record is a finished run that has yet to be stored.
type Record struct {
	Run   int
	Point json.RawMessage
	// Files are the simulator's, by their paths in its folder of results.
	Files map[string][]byte
	Log   []byte
	// Failure says why the run gave no outputs, if it gave none.
	Failure string
}

// RunKey returns the key of a run's folder.
func (f Folder) RunKey(run int) string { return store.Prefix(f.Key) + request.RunFolder(run) }

// files returns the paths in a run's folder.
func (f Folder) files(ctx context.Context, run int) (map[string]bool, error) {
	objects, err := f.Store.List(ctx, f.RunKey(run))
	names := make(map[string]bool, len(objects))
	for _, object := range objects {
		names[strings.TrimPrefix(object.Key, f.RunKey(run))] = true
	}
	return names, err
}

// Put stores a run, unless it has finished already. What an earlier try left there is replaced.
func (f Folder) Put(ctx context.Context, r *Record) error {
	run := r.Run
	left, err := f.files(ctx, run)
	if err != nil || left[format.Point] || left[withdrawnName] {
		return err
	}
	files, folder := map[string][]byte{logName: r.Log}, request.Results
	if r.Failure != "" {
		files[failureName], folder = []byte(r.Failure+"\n"), rejected
	}
	for name, data := range r.Files {
		if !fs.ValidPath(name) {
			return fmt.Errorf("run %d: %q is no path of a result", run, name)
		}
		files[folder+name] = data
	}
	group, each := errgroup.WithContext(ctx)
	group.SetLimit(requests)
	for name := range left {
		if _, kept := files[name]; !kept {
			group.Go(func() error { return f.Store.Delete(each, f.RunKey(run)+name) })
		}
	}
	for name, data := range files {
		group.Go(func() error { return f.Store.Put(each, f.RunKey(run)+name, data, store.Condition{}) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return store.PutOnce(ctx, f.Store, f.RunKey(run)+format.Point, fmt.Appendf(nil, "%s\n", r.Point))
}

// Outcome is how a run finished.
type Outcome struct {
	// Failure is nil for a good run.
	Failure *v1alpha1.RunFailure
	// Withdrawn says that the failure is not among the samples.
	Withdrawn bool
}

// Outcome returns nil if the run has not finished.
func (f Folder) Outcome(ctx context.Context, run int) (*Outcome, error) {
	names, err := f.files(ctx, run)
	if err != nil || !names[format.Point] && !names[withdrawnName] {
		return nil, err
	}
	outcome := &Outcome{Withdrawn: names[withdrawnName]}
	if !names[failureName] {
		return outcome, nil
	}
	var texts [2][]byte
	for i, name := range []string{failureName, logName} {
		// A file that someone has removed or replaced must not hold up the Campaign.
		texts[i], err = store.Read(ctx, f.Store, f.RunKey(run)+name, "", 2*MaxLog)
		if reason := store.ReasonOf(err); err != nil && reason != store.NotFound && reason != store.TooLarge {
			return nil, err
		}
	}
	outcome.Failure = newFailure(run, string(texts[0]), string(texts[1]))
	return outcome, nil
}

func newFailure(run int, cause, log string) *v1alpha1.RunFailure {
	tidy := func(text string) string { return strings.TrimSpace(strings.ToValidUTF8(text, "")) }
	return &v1alpha1.RunFailure{
		Run: int32(run), Cause: tidy(cause[:min(len(cause), maxExcerpt)]), Log: tidy(log[max(len(log)-maxExcerpt, 0):]),
	}
}

// Log returns the end of what a finished run printed.
func (f Folder) Log(ctx context.Context, run int) ([]byte, error) {
	return store.Read(ctx, f.Store, f.RunKey(run)+logName, "", 2*MaxLog)
}

// withdraw takes a failed run out of the samples, and keeps its files.
func (f Folder) withdraw(ctx context.Context, run int) error {
	point, err := store.Read(ctx, f.Store, f.RunKey(run)+format.Point, "", maxDocument)
	if store.ReasonOf(err) == store.NotFound {
		return nil
	}
	if err == nil {
		err = f.Store.Put(ctx, f.RunKey(run)+withdrawnName, point, store.Condition{})
	}
	if err != nil {
		return err
	}
	return f.Store.Delete(ctx, f.RunKey(run)+format.Point)
}
