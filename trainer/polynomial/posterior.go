package polynomial

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

// posterior returns the function that gives an expansion's posterior deviation, if the fit has one,
// together with its clamping error.
func posterior(e model.Expansion, fit *method.Fit, scaling method.Scaling) func(points *mat.Dense) []float64 {
	// Polynomials are as their networks are, at a small part of the cost.
	e.Network = nil
	var draws model.Expansion
	if fit.Errors != nil {
		draws.Coefficients = fit.Errors.Coefficients
		draws.Variables, draws.Terms = basis.Compact(fit.Variables, fit.Errors.Terms)
	}
	return func(points *mat.Dense) []float64 {
		sizes, predicted := clampingError(e, points), e.Scores(points)
		for i := range sizes {
			// A prediction that the transform's clamp holds may be wrong by much of its size.
			if t, y := e.Transform, predicted.At(i, 0); !t.IsIdentity() && (y == t.Undo(t.Min) || y == t.Undo(t.Max)) {
				sizes[i] = math.Hypot(sizes[i], (y-t.Shift)/2)
			}
		}
		if draws.Coefficients != nil {
			for i, norm := range method.RowNorms(draws.Scores(points)) {
				sizes[i] = math.Hypot(sizes[i], norm*scaling.Slope(predicted.At(i, 0))/math.Sqrt(float64(draws.Rank())))
			}
		}
		return sizes
	}
}

// clampingError returns the change that the variables' clamps hide at each point.
// Fits that are all frozen in a tail agree there, however wrong they are.
// The change past a clamp is taken to be as large as that over the same distance before it.
func clampingError(e model.Expansion, points *mat.Dense) []float64 {
	n := points.RawMatrix().Cols
	sizes, isBeyond := make([]float64, n), make([]bool, n)
	// Each variable becomes an input of its own, so that it can be moved alone.
	e.Variables = slices.Clone(e.Variables)
	positions := mat.NewDense(max(len(e.Variables), 1), n, nil)
	for k := range e.Variables {
		v, row := &e.Variables[k], positions.RawRowView(k)
		v.PositionsTo(row, points)
		v.Inputs, v.Weights = []int{k}, []float64{1}
		for i, s := range row {
			isBeyond[i] = isBeyond[i] || v.Held(s) != s
		}
	}
	beyond := slices.DeleteFunc(method.All(n), func(i int) bool { return !isBeyond[i] })
	if len(beyond) == 0 {
		return sizes
	}
	positions = method.Columns(positions, beyond)
	change := e.Scores(positions)
	positions.Apply(func(k, _ int, s float64) float64 { return 2*e.Variables[k].Held(s) - s }, positions)
	change.Sub(change, e.Scores(positions))
	for i, size := range method.RowNorms(change) {
		sizes[beyond[i]] = size
	}
	return sizes
}
