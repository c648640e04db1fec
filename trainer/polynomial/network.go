package polynomial

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/emulate"
	"example.com/surrogate-operator/trainer/method"
)

// makeNetwork makes the expansion a practical DNN. It builds hidden layers for the
// fit's terms on the ranges of the given variables, prunes them to the terms at the given indices,
// which the expansion already has, and trains the last layer on the network's own features.
//
// The folds pass through here too, so the error bound is that of the network.
func makeNetwork(
	ctx context.Context, t *method.Predictor, r recipe.Network,
	fit *method.Fit, ranges []basis.Variable, indices []int, points *mat.Dense,
) error {
	whole, report, err := emulate.Build(ranges, fit.Terms, r)
	if err != nil {
		return err
	}
	e := &t.Expansion
	e.Network = whole.Keep(indices)
	report.Pruned, t.Network = e.Network.Size(), &report

	// The expansion has only the variables that its terms use.
	renumbered := make([]int32, len(fit.Variables))
	for j, term := range e.Terms {
		for i, factor := range term {
			renumbered[fit.Terms[indices[j]][i].Variable] = int32(factor.Variable)
		}
	}
	first := e.Network.Layers[0].Columns
	for i, old := range first {
		first[i] = renumbered[old]
	}

	features := e.Network.Features(basis.Values(e.Variables, points))
	if e.Coefficients, t.Fit.DualityGap, err = fit.Retrain(ctx, indices, features); err != nil {
		return err
	}
	t.Budget.Emulation = emulationError(e, features, points)
	return nil
}

// emulationError returns the root-mean-square change in the fitted quantity that
// would come of putting exact polynomials under the last layer.
func emulationError(e *model.Expansion, features, points *mat.Dense) float64 {
	const enough = 512
	_, m := points.Dims()
	some := method.Spaced(m, enough)
	difference := basis.Features(e.Variables, e.Terms, method.Columns(points, some))
	difference.Sub(method.Columns(features, some), difference)
	var change mat.Dense
	change.Mul(e.Coefficients.T(), difference)
	return mat.Norm(&change, 2) / math.Sqrt(float64(len(some)))
}
