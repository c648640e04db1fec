package fit

import (
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/trainer/method"
)

// problem returns the given samples of a response as a learner takes them.
// It has nothing of the others, so that they can test the fit.
func (j *job) problem(r *response, samples []int) (*method.Problem, error) {
	runs := j.runsAt(r, samples)
	p := &method.Problem{
		Axes:   j.design.AxesAt(method.Pick(r.points, samples)),
		Points: runs.Points, Values: runs.Values, Derivatives: runs.Derivatives,
	}
	if r.sweeps != nil {
		p.Groups = method.Pick(r.sweeps, samples)
	}
	raw := mat.Col(nil, 0, p.Values)
	p.Scaling = method.Standardize(p.Values)
	p.Mean = p.Scaling.Center
	if r.spread == 0 || p.Scaling.Scale == 0 {
		p.Scaling.Scale = 0
		return p, nil
	}
	if j.declaresTransform(r) {
		var err error
		if p.Values, p.Scaling, err = j.transform(raw); err != nil {
			return nil, err
		}
	} else if r.Columns == nil && j.recipe.Fit.TransformOrDefault() == recipe.TransformAuto {
		p.Raw = raw
	}
	p.Unit = p.Scaling.Unit(raw)
	p.Noise = r.Noise / p.Unit
	return p, nil
}

// declaresTransform reports whether the recipe has the response fitted as its logarithm or reciprocal.
func (j *job) declaresTransform(r *response) bool {
	kind := j.recipe.Fit.TransformOrDefault()
	return r.Columns == nil && r.spread > 0 && (kind == recipe.TransformLog || kind == recipe.TransformReciprocal)
}

// transform returns a scalar's values under the declared transform.
func (j *job) transform(raw []float64) (*mat.Dense, method.Scaling, error) {
	kind := j.recipe.Fit.TransformOrDefault()
	values, scaling := method.Transformed(raw, kind, 0)
	if values == nil {
		return nil, scaling, fault.Errorf(fault.InvalidSamples,
			"the %s transform needs values of one sign, but they run from %g to %g; set the transform to Auto or None",
			strings.ToLower(string(kind)), floats.Min(raw), floats.Max(raw))
	}
	return values, scaling, nil
}

// runsAt returns all that a fit to the given samples, which ascend, may train on.
func (j *job) runsAt(r *response, samples []int) method.Runs {
	runs := method.Runs{
		Points: method.Columns(j.design.Standardized, method.Pick(r.points, samples)),
		Values: method.Rows(r.values, samples), Derivatives: method.DerivativesAt(r.derivatives, samples),
	}
	if k := slices.IndexFunc(r.lifted, func(l lifted) bool { return slices.Equal(l.train, samples) }); k >= 0 {
		return runs.Join(r.lifted[k].runs)
	}
	return runs
}

// learn fits a learner to the given samples, on one of the job's cores.
// Only the fit that is kept has starts. It gives up its core while it waits for them.
func (j *job) learn(
	ctx context.Context, l method.Learner, r *response, samples []int, starts func() []any,
) (*method.Predictor, error) {
	return j.onCore(ctx, func() (*method.Predictor, error) {
		p, err := j.problem(r, samples)
		if err != nil {
			return nil, err
		}
		if p.Scaling.Scale == 0 {
			l = mean
		}
		if p.Final = starts != nil; p.Final {
			p.Starts = func() []any {
				j.cores.Release(1)
				// With no deadline, this cannot fail.
				defer func() { _ = j.cores.Acquire(context.WithoutCancel(ctx), 1) }()
				return starts()
			}
		}
		return l.Learn(ctx, p)
	})
}

// onCore waits for one of the job's cores, and runs a fit there.
func (j *job) onCore(ctx context.Context, fit func() (*method.Predictor, error)) (*method.Predictor, error) {
	if err := j.cores.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer j.cores.Release(1)
	return fit()
}
