// Package deviation learns the size of a model's error at each point, from its held-out residuals.
//
// The log of the size is linear in the signs that model.Deviation lists. Their coefficients are the
// posterior mode of a regression with Laplace errors, whose tails keep a few gross residuals from deciding it.
package deviation

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/trainer/method"
)

// Fold is a fit to some samples, and how it did on others.
type Fold struct {
	Train, Test []int
	// Levels holds the prediction of each test's first mode. Residuals holds the sizes of the
	// errors, and Disagreements the members' mean squared distances from their blend.
	Levels, Residuals, Disagreements []float64
}

// Samples are one output's.
type Samples struct {
	// Points has a row of coordinates for each sample, and Values its scores.
	Points, Values *mat.Dense
	Scalar         bool
	Folds          []Fold
}

// leastResidual is the least over their mean. Residuals of exactly 0, as at a limit, would drive the deviation
// there to nothing.
const leastResidual = 0.01

// mostTests limits the residuals that the regression takes, over all folds.
const mostTests = 1000

// Learn returns the deviation that measures distance as the process does, with no quantile yet.
// It also returns the deviation that each fold would have given at each of its tests.
func Learn(process model.Process, s Samples) (*model.Deviation, [][]float64) {
	centres := method.Some(s.Points.RawMatrix().Rows, model.MaxDeviationCentres)
	// Far below this, the variance is mostly rounding.
	const leastNugget = 1e-9
	d := &model.Deviation{Process: process}
	d.Centres, d.Nugget = method.Rows(s.Points, centres), max(d.Nugget, leastNugget)
	if s.Scalar {
		d.Center, d.Spread = stat.PopMeanStdDev(mat.Col(nil, 0, s.Values), nil)
	}
	var residuals, disagreements []float64
	for _, f := range s.Folds {
		residuals, disagreements = append(residuals, f.Residuals...), append(disagreements, f.Disagreements...)
	}
	d.Floor = max(stat.Mean(disagreements, nil)/100, 1e-300)

	// Each fold sees only the centres that it trained on.
	isCentre := func(i int) bool { _, is := slices.BinarySearch(centres, i); return is }
	posteriors, trained := make([]*gp.Posterior, len(s.Folds)), make([][]int, len(s.Folds))
	scaled := slices.Repeat([]float64{math.NaN()}, s.Points.RawMatrix().Rows)
	for k, f := range s.Folds {
		trained[k] = slices.DeleteFunc(slices.Clone(f.Train), func(i int) bool { return !isCentre(i) })
		if len(trained[k]) == 0 {
			trained[k] = f.Train[:1]
		}
		posteriors[k] = gp.NewPosterior(gp.NewCovariance(d.Prior, method.Rows(s.Points, trained[k])), d.Nugget)
		var tested []int
		for row, i := range f.Test {
			if isCentre(i) {
				tested = append(tested, row)
			}
		}
		if tested == nil {
			continue
		}
		variances := posteriors[k].Variances(posteriors[k].Rows(method.Rows(s.Points, method.Pick(f.Test, tested))))
		for n, row := range tested {
			scaled[f.Test[row]] = f.Residuals[row] / math.Sqrt(variances[n])
		}
	}
	normalise(scaled)
	d.Residuals = method.Pick(scaled, centres)

	var variances []float64
	signs := mat.NewDense(model.Signs+s.Points.RawMatrix().Cols, len(residuals), nil)
	for k, f := range s.Folds {
		for rows := range slices.Chunk(method.All(len(f.Test)), 1024) {
			points := method.Rows(s.Points, method.Pick(f.Test, rows))
			part := signs.Slice(0, signs.RawMatrix().Rows, len(variances), len(variances)+len(rows)).(*mat.Dense)
			variances = append(variances, d.Signs(part, posteriors[k], method.Pick(scaled, trained[k]), model.Evidence{
				Coordinates: mat.DenseCopyOf(points.T()), Correlations: posteriors[k].Rows(points),
				Levels: method.Pick(f.Levels, rows), Disagreements: method.Pick(f.Disagreements, rows),
			})...)
		}
	}
	regress(d, mat.DenseCopyOf(signs.T()), residuals)
	d.Tested, d.Scale = 4*floats.Max(variances), scale(d, method.Rows(s.Values, centres))

	d.Most = max(floats.Max(residuals), 1e-150)
	sizes := d.At(signs, variances)
	// The deviations have the residuals' mean square.
	factor := max(floats.Norm(residuals, 2)/floats.Norm(sizes, 2), 1e-100)
	d.Rescale(factor)
	floats.Scale(factor, sizes)
	byFold := make([][]float64, len(s.Folds))
	for k, f := range s.Folds {
		byFold[k], sizes = sizes[:len(f.Test)], sizes[len(f.Test):]
	}
	return d, byFold
}

// normalise scales the numbers to a mean of 1, which a NaN becomes too, and keeps them off 0.
func normalise(values []float64) {
	mean := stat.Mean(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
	for i, v := range values {
		if values[i] = max(v/mean, leastResidual); math.IsNaN(values[i]) {
			values[i] = 1
		}
	}
}

// scale returns the process's variance: that which makes the values at its centres most likely,
// and no less than their own.
func scale(d *model.Deviation, values *mat.Dense) float64 {
	spread := method.Standardize(values).Scale
	var whitened mat.Dense
	whitened.Mul(gp.NewPosterior(d.Covariance(), d.Nugget).Inverse, values)
	norm := mat.Norm(&whitened, 2)
	return spread * spread * max(norm*norm/float64(values.RawMatrix().Rows), 1)
}
