package fidelity

import (
	"context"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// learn fits a learner to runs, and lets it choose a scalar's transform.
func learn(ctx context.Context, l method.Learner, axes []method.Axis, runs method.Runs) (*method.Predictor, error) {
	p := &method.Problem{Axes: axes, Points: runs.Points, Values: mat.DenseCopyOf(runs.Values),
		Derivatives: runs.Derivatives}
	if runs.Values.RawMatrix().Cols == 1 {
		p.Raw = mat.Col(nil, 0, runs.Values)
	}
	p.Scaling = method.Standardize(p.Values)
	p.Mean, p.Unit = p.Scaling.Center, p.Scaling.Scale
	// Values that differ only by rounding are a constant.
	if p.Unit <= 1e-14*floats.Norm(p.Mean, 2) {
		return method.Constant(p.Mean), nil
	}
	return l.Learn(ctx, p)
}

// predict returns the predictions (rows) at points (columns) of a learner's fit to runs.
func predict(ctx context.Context, l method.Learner, axes []method.Axis, runs method.Runs,
	at *mat.Dense) (*mat.Dense, error) {
	predictor, err := learn(ctx, l, axes, runs)
	if err != nil {
		return nil, err
	}
	return predictor.Predict(at), nil
}

// bestFit returns the fit to all of the runs by the learner that best predicts a fifth of them from the rest.
func (d Ladder) bestFit(ctx context.Context, runs method.Runs) (*method.Predictor, error) {
	split, misfits := randomFolds(runs.Len())[0], make([]float64, len(d.Learners))
	train, test := runs.At(split.Train), runs.At(split.Test)
	group, testing := errgroup.WithContext(ctx)
	for k, l := range d.Learners {
		group.Go(func() error {
			residuals, err := predict(testing, l, d.Axes, train, test.Points)
			if err == nil {
				residuals.Sub(residuals, test.Values)
				misfits[k] = mat.Norm(residuals, 2)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return learn(ctx, d.Learners[floats.MinIdx(misfits)], d.Axes, runs)
}

// randomFolds deals five or more runs into five folds.
func randomFolds(runs int) []design.Split {
	folds := make([]design.Split, 5)
	for i, turn := range rand.New(rand.NewPCG(uint64(runs), 11)).Perm(runs) {
		for k := range folds {
			if f := &folds[k]; turn%len(folds) == k {
				f.Test = append(f.Test, i)
			} else {
				f.Train = append(f.Train, i)
			}
		}
	}
	return folds
}
