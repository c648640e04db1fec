// Package trainer is one training run, from sample files to the files of an
// artifact. A Job and `surrogate fit` both go through Train.
package trainer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/report"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/onnx"
	"example.com/surrogate-operator/trainer/challenge"
	"example.com/surrogate-operator/trainer/fit"
)

// Stage is a part of a run.
type Stage string

// The stages, in order.
const (
	Reading Stage = "reading"
	Fitting Stage = "fitting"
	Writing Stage = "writing"
)

// Observer is told how a run goes, from any goroutine.
type Observer interface {
	// Progress has a total of 0 where the stage has no steps.
	Progress(stage Stage, done, total int)
	Warn(message string)
}

// Trainer trains models.
type Trainer struct {
	// Version is recorded in each manifest.
	Version  string
	Observer Observer
}

// Task is a request, with its files at hand.
type Task struct {
	*request.Request
	// Files are those of the request's listing.
	Files []samples.File
	// Current is the model to challenge, if any.
	Current *model.Model
	// OnBadFile holds where the recipe says nothing. As a default, it is no part of the revision's name.
	OnBadFile recipe.OnBadFile
}

// Result is an artifact that has yet to be stored.
type Result struct {
	Manifest manifest.Manifest
	// Payloads are by plain name.
	Payloads map[string][]byte
}

// Train reads the samples, fits the model and encodes it.
func (t Trainer) Train(ctx context.Context, task Task) (*Result, error) {
	if err := task.Recipe.Validate(); err != nil {
		return nil, err
	}
	defer paceCollector(task.Listing.Bytes())()
	started := time.Now()
	m, err := t.fit(ctx, task)
	if err != nil {
		return nil, err
	}
	m.Manifest.Revision = task.Revision()
	m.Manifest.Provenance = manifest.Provenance{
		Version: t.Version,
		Created: time.Now().UTC().Truncate(time.Second),
		Seconds: time.Since(started).Round(time.Millisecond).Seconds(),
		Spec:    request.Spec(task.Recipe),
		Listing: task.Listing.Digest(),
	}
	for _, note := range m.Manifest.Data.Notes {
		t.Observer.Warn(note.Message)
	}
	t.Observer.Progress(Writing, 0, 0)
	if task.Listing.Bytes() > heapSlack {
		debug.FreeOSMemory() // The samples make room for the encoded model.
	}
	payloads, err := t.encode(m, report.Options{Name: task.Name, Targets: task.Targets})
	if err != nil {
		return nil, err
	}
	return &Result{Manifest: m.Manifest, Payloads: payloads}, nil
}

// fit is apart so that the samples can be freed before the model is encoded.
func (t Trainer) fit(ctx context.Context, task Task) (*model.Model, error) {
	t.Observer.Progress(Reading, 0, 0)
	settings := task.Recipe.Samples
	settings.OnBadFile = cmp.Or(settings.OnBadFile, task.OnBadFile)
	set, err := samples.Read(ctx, task.Files, settings)
	if err != nil {
		return nil, err
	}
	if err := checkMemory(set, task.Current, containerMemory()); err != nil {
		return nil, err
	}
	t.Observer.Progress(Fitting, 0, 0)
	m, err := fit.Train(ctx, set, task.Recipe, fit.Options{
		Progress: func(done, total int) { t.Observer.Progress(Fitting, done, total) },
	})
	if err != nil {
		return nil, err
	}
	challenge.NameOutliers(m, set)
	if task.Current != nil {
		m.Manifest.Challenge = challenge.Compare(task.Current, m, set)
	}
	return m, nil
}

// encode returns a model's payloads. Those that only present the model are left
// out, with a warning, if they cannot be made: the model is worth having without them.
func (t Trainer) encode(m *model.Model, options report.Options) (map[string][]byte, error) {
	payloads, err := m.Encode()
	if err != nil {
		return nil, err
	}
	repeated := onnxBytes(m, len(payloads[manifest.Arrays]))
	var group sync.WaitGroup
	var mutex sync.Mutex
	for name, write := range map[string]func(io.Writer) error{
		manifest.ONNX: func(w io.Writer) error {
			if repeated > largeModel {
				return fmt.Errorf("it would take about %d MiB more; `surrogate export` makes one", repeated>>20)
			}
			return onnx.Export(w, m)
		},
		manifest.Report: func(w io.Writer) error { return report.Write(w, m, options) },
	} {
		group.Go(func() {
			var content bytes.Buffer
			if err := write(&content); err != nil {
				t.Observer.Warn(fmt.Sprintf("there is no %s: %v", name, err))
				return
			}
			mutex.Lock()
			defer mutex.Unlock()
			payloads[name] = content.Bytes()
		})
	}
	group.Wait()
	return payloads, nil
}
