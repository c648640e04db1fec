package motion

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/method"
)

// Feature is a front, a pulse or a phase that seems to move along a field's positions.
type Feature struct {
	// Moved has curves like the runs', with the feature wherever a new run's may be: between the others', and well past
	// them. A field's modes must span these too, or a prediction would lose what no held-out run can show.
	Moved [][]float64

	positions []float64
	register  registration
}

// Find returns the feature of some curves, given their scores on their modes. There is one if a few modes leave a part
// that matters, and a place, a stretch and a few shapes explain the curves clearly better than as many modes.
func Find(positions []float64, rows [][]float64, scores *mat.Dense) (found *Feature) {
	const shapes, matters, clearGain, mostCurves = 4, 0.05, 0.8, 128
	n, rank := scores.Dims()
	left := func(modes int) float64 { return mat.Norm(scores.Slice(0, n, modes, rank), 2) / mat.Norm(scores, 2) }
	if rank <= shapes+model.Moves || left(shapes) < matters {
		return nil
	}
	rows = method.Pick(rows, method.Some(len(rows), mostCurves))
	table, variance := mat.NewDense(len(rows), len(positions), slices.Concat(rows...)), 0.0
	for k := range positions {
		variance += stat.PopVariance(mat.Col(nil, k, table), nil) / float64(len(positions))
	}
	least := left(shapes+model.Moves) * math.Sqrt(variance)
	for _, register := range []registration{byValues, bySlopes} {
		curves, s := register(positions, rows)
		if _, misfit := align(curves, s).complete(shapes); misfit < clearGain*least {
			found, least = &Feature{Moved: move(curves, s), positions: positions, register: register}, misfit
		}
	}
	return found
}

// move returns the curves in other poses, over twice the range of their own.
func move(curves []curve, s *template) [][]float64 {
	const count = 512
	var places, logStretches []float64
	for i := range curves {
		places, logStretches = append(places, curves[i].place), append(logStretches, math.Log(curves[i].stretch))
	}
	random, moved := rand.New(rand.NewPCG(uint64(len(curves)), 13)), make([][]float64, count)
	draw := func(seen []float64) float64 {
		return floats.Min(seen) + (2*random.Float64()-0.5)*(floats.Max(seen)-floats.Min(seen))
	}
	for k := range moved {
		c, p := &curves[k%len(curves)], pose{place: draw(places), stretch: math.Exp(draw(logStretches))}
		for _, t := range c.positions {
			moved[k] = append(moved[k], c.aligned(s, p.phase(t)))
		}
	}
	return moved
}
