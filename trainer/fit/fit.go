// Package fit trains a model on a sample set and measures its error.
//
// Each learner is fitted to an output once for each fold of a cross-validation, with every choice made afresh,
// and once to all of its samples. The folds give the blend's weights, the deviation at each point, and the bound.
package fit

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/failure"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// Options are the settings of a run that do not change the model.
type Options struct {
	// Progress, if present, is called as the fits go, by one goroutine at a time.
	Progress func(done, total int)
	// Observe, if present, is given the evidence for each bound, from any goroutine.
	Observe func(bound.Evidence)
}

// job is what the fits of all outputs share.
type job struct {
	recipe   recipe.Recipe
	learners []method.Learner
	design   *design.Design
	probes   func() design.Probes
	cheaper  *cheaper
	origins  []manifest.Origin
	cores    *semaphore.Weighted
	// advance is called twice for each output: after its folds, and at its end.
	advance func()
	observe func(bound.Evidence)
}

// Train returns the model of the set, with all of its manifest but the
// revision, the provenance and the files. The same set and recipe give the same model.
func Train(ctx context.Context, all *samples.Set, r recipe.Recipe, o Options) (*model.Model, error) {
	if err := checkGradients(all, r); err != nil {
		return nil, err
	}
	set := all.Target()
	described, err := design.New(set)
	if err != nil {
		return nil, err
	}
	j := &job{
		recipe: r, learners: learners(r), design: described, origins: set.Origins, observe: o.Observe,
		cores:   semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		advance: counter(o.Progress, 2*len(set.Outputs)),
	}
	if j.cheaper, err = newCheaper(described, all); err != nil {
		return nil, err
	}
	failures, err := learnFailures(ctx, set, described)
	if err != nil {
		return nil, err
	}
	j.probes = sync.OnceValue(func() design.Probes {
		probes := described.Probes(probeCount(len(described.Axes)))
		// The bound is for where the simulator runs.
		failure.Exclude(failures, probes.Points, probes.Weights)
		return probes
	})
	var ahead sync.WaitGroup
	defer ahead.Wait()
	ahead.Go(func() { j.probes() })
	studies, err := j.run(ctx, set)
	if err != nil {
		return nil, err
	}

	m := &model.Model{Points: j.design.Points, Failures: failures, Manifest: manifest.Manifest{
		Format: manifest.Format, Samples: len(j.design.Rows), Data: set.Data, Recipe: r,
		Inputs: described.Inputs, Constants: described.Constants, Dependence: described.Dependence,
	}}
	rows, _ := set.Points.Dims()
	data := &m.Manifest.Data
	data.Repeats, data.Dependent, data.Scope = rows-len(j.design.Rows), described.Dependent, described.Scope
	for k, s := range studies {
		s.expansion.Observed = observed(set, described, k)
		m.Expansions, m.Manifest.Outputs = append(m.Expansions, s.expansion), append(m.Manifest.Outputs, s.output)
		m.Manifest.Terms = max(m.Manifest.Terms, s.output.Terms)
	}
	data.Notes = slices.Concat(data.Notes, described.Notes, inputs.Leaks(set), noteOutputs(studies))
	m.Manifest.Error = worst(m.Manifest.Outputs)
	return m, nil
}

// run studies every output, a few at a time.
// What is wrong with any output's values is found before the first is fitted.
func (j *job) run(ctx context.Context, set *samples.Set) ([]*study, error) {
	// A scalar's response is large beside its values, and quick to make again when its turn comes.
	fields := make([]*response, len(set.Outputs))
	for k := range fields {
		r, err := newResponse(j.design, &set.Outputs[k])
		if err == nil && j.declaresTransform(r) {
			_, _, err = j.transform(mat.Col(nil, 0, r.values))
		}
		if err := cmp.Or(checkLimits(&set.Outputs[k], set.Origins), err); err != nil {
			return nil, fmt.Errorf("output %q: %w", set.Outputs[k].Name, err)
		}
		if r.Columns != nil {
			fields[k] = r
		}
	}
	studies := make([]*study, len(fields))
	centres := mat.DenseCopyOf(j.design.Standardized.T())
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k, r := range fields {
		group.Go(func() (err error) {
			if r == nil {
				r, err = newResponse(j.design, &set.Outputs[k])
			}
			if err == nil {
				studies[k], err = j.study(ctx, r)
			}
			if err != nil {
				return fmt.Errorf("output %q: %w", set.Outputs[k].Name, err)
			}
			studies[k].release(centres)
			return nil
		})
	}
	return studies, group.Wait()
}

// counter returns a function that reports one more of the steps as done.
func counter(progress func(done, total int), total int) func() {
	var mutex sync.Mutex
	done := 0
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		if done++; progress != nil {
			progress(done, total)
		}
	}
}

// worst returns the error of an output with no bound, or else of the one with the largest.
func worst(outputs []manifest.Output) manifest.Error {
	found := outputs[0].Error
	for _, o := range outputs[1:] {
		if found.Bound != nil && (o.Error.Bound == nil || *o.Error.Bound > *found.Bound) {
			found = o.Error
		}
	}
	return found
}
