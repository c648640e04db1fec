package classic

import (
	"context"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

// leastAlpha is the smallest alpha, relative to beta, at which the samples count
// as determining a set. Below it, errors in the values can grow a millionfold.
const leastAlpha = 1e-12

// LeastSquares returns the least-squares fit on an index set. It refuses, as
// fault.TooFewSamples, a set that the samples cannot determine.
func LeastSquares(settings recipe.Fit) method.Method {
	return func(ctx context.Context, p *method.Problem) (*method.Fit, error) {
		if settings.IndexSet != nil {
			return leastSquaresOn(ctx, *settings.IndexSet, p)
		}
		order, err := bestOrder(ctx, p)
		if err != nil {
			return nil, err
		}
		return leastSquaresOn(ctx, recipe.IndexSet{Order: order}, p)
	}
}

func (d *design) weightedCardinality() float64 { return floats.Dot(d.weights, d.weights) }

func leastSquaresOn(ctx context.Context, set recipe.IndexSet, p *method.Problem) (*method.Fit, error) {
	d, err := newIndependentDesign(set, p)
	if err != nil {
		return nil, err
	}
	if m, _ := p.Values.Dims(); len(d.terms) > m {
		return nil, fault.Errorf(fault.TooFewSamples,
			"least squares on %d terms needs at least as many distinct samples, and has %d: "+
				"add samples, use a smaller index set, or use another method", len(d.terms), m)
	}
	features, err := d.features(p.Points)
	if err != nil {
		return nil, err
	}
	coefficients, stability, err := leastSquares(ctx, features, p.Values)
	if err != nil {
		return nil, err
	}
	stability.WeightedCardinality = d.weightedCardinality()
	report := manifest.Fit{Method: recipe.LeastSquares, LastStep: string(recipe.LeastSquares), Stability: &stability}
	fit := d.fit(inUse(coefficients), coefficients, report)
	fit.Retrain = func(ctx context.Context, _ []int, features *mat.Dense) (*mat.Dense, float64, error) {
		coefficients, _, err := leastSquares(ctx, features, p.Values)
		return coefficients, 0, err
	}
	return fit, nil
}

// whitening returns the inverse of the Cholesky factor of the normal equations' matrix.
// It mixes each term with those before it, to features that are orthonormal over the samples.
func whitening(ctx context.Context, features *mat.Dense) (*mat.Dense, manifest.Stability, error) {
	n, m := features.Dims()
	factor := mat.NewDense(n, n, nil)
	// A part of the samples at a time, so that a large fit can be cancelled.
	const part = 1024
	for from := 0; from < m && ctx.Err() == nil; from += part {
		some := features.Slice(0, n, from, min(from+part, m)).(*mat.Dense)
		blas64.Syrk(blas.NoTrans, 1/float64(m), some.RawMatrix(), 1, kernel.Symmetric(factor))
	}
	if err := ctx.Err(); err != nil {
		return nil, manifest.Stability{}, err
	}
	var s manifest.Stability
	if kernel.Cholesky(factor) {
		s.Beta = largestEigenvalue(factor)
		kernel.InvertLower(factor)
		s.Alpha = 1 / largestEigenvalue(factor)
	}
	if !(s.Alpha > leastAlpha*s.Beta) {
		return nil, s, fault.Errorf(fault.TooFewSamples,
			"the %d distinct samples cannot determine the %d terms of the index set, "+
				"as some sum of the terms is all but zero at every sample: "+
				"add samples that vary the inputs independently, use a smaller index set, or use another method", m, n)
	}
	return factor, s, nil
}

// leastSquares solves the normal equations, and refines the solution against the
// features until it is as accurate as an orthogonal factorisation would make it.
func leastSquares(ctx context.Context, features, values *mat.Dense) (*mat.Dense, manifest.Stability, error) {
	factor, s, err := whitening(ctx, features)
	if err != nil {
		return nil, s, err
	}
	n, m := features.Dims()
	_, k := values.Dims()
	coefficients := mat.NewDense(n, k, nil)
	var residuals, gradient, half mat.Dense
	// Each round multiplies the error by about the rounding error times beta / alpha.
	for left := 1.0; left > 1e-16; left *= 1e-16 * s.Beta / s.Alpha {
		residuals.Mul(features.T(), coefficients)
		residuals.Sub(values, &residuals)
		gradient.Mul(features, &residuals)
		half.Mul(factor, &gradient)
		blas64.Gemm(blas.Trans, blas.NoTrans, 1/float64(m), factor.RawMatrix(), half.RawMatrix(),
			1, coefficients.RawMatrix())
	}
	return coefficients, s, ctx.Err()
}
