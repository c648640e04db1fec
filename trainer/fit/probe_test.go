package fit

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/trainer/bound"
)

// Nearly all of the error lies past the last sample, where the folds agree with the whole fit.
func TestTheBoundHoldsWhereAnOutputIsSingularAtTheEndOfARange(t *testing.T) {
	p := synthetic.Scalar(2, func(x []float64) float64 { return math.Log(1+x[0])*(2+x[1]) + math.Sin(x[1]) })
	const fits = 20
	misses := 0.0
	for seed := range uint64(fits) {
		m := mustTrain(t, p.Sample(100, seed), recipe.Recipe{})
		misses += indicator(*m.Manifest.Error.Bound < p.Error(m, 10000))
	}
	if misses > 3 {
		t.Errorf("the bound was too small in %g fits of %d", misses, fits)
	}
}

func TestASmoothOutputPaysNothingForTheEndsOfItsRanges(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(x []float64) float64
		most float64
	}{
		"slow":       {func(x []float64) float64 { return math.Exp(x[0]/2) + x[1]*x[1]*x[0] }, 1e-7},
		"a wave":     {func(x []float64) float64 { return math.Sin(4*x[0]) + x[1]*x[1] }, 1e-5},
		"on a limit": {func(x []float64) float64 { return max(0, x[0]+x[1]) }, 1e-7},
	} {
		for seed := range uint64(5) {
			m := mustTrain(t, synthetic.Scalar(2, c.f).Sample(100, seed), recipe.Recipe{})
			if bound := *m.Manifest.Error.Bound; bound > c.most {
				t.Errorf("%s, seed %d: the bound is %g", name, seed, bound)
			}
		}
	}
}

func TestTheStoredMeansOfRepeatedRunsDoNotDependOnTheirOrder(t *testing.T) {
	p := synthetic.Scalar(2, floats.Sum)
	p.Noise, p.Arrange = 0.1, func(points *mat.Dense, i int) { points.SetRow(i, points.RawRowView(i-i%4)) }
	set := p.Sample(100, 1)
	clear(set.Outputs[0].Values[:4])
	before := mustTrain(t, set, recipe.Recipe{}).Expansions[0].Observed
	for runs := range slices.Chunk(set.Outputs[0].Values, 4) {
		copy(runs, [][]float64{runs[1], runs[3], runs[2], runs[0]})
	}
	after := mustTrain(t, set, recipe.Recipe{}).Expansions[0].Observed
	if !floats.Same(before, after) || floats.Count(math.IsNaN, after) != 1 {
		t.Errorf("the means %v became %v", before, after)
	}
}

func TestAFaintSingularityIsNotChargedWithAnotherInputsSlope(t *testing.T) {
	p := synthetic.Scalar(2, func(x []float64) float64 { return math.Log(1.002+x[0]) + 1e4*x[1] })
	for seed := range uint64(10) {
		var edge float64
		observe := func(e bound.Evidence) { edge = e.Edge }
		// The logarithm's whole standard deviation is about 1.
		if _, err := Train(t.Context(), p.Sample(100, seed), recipe.Recipe{}, Options{Observe: observe}); err != nil || edge > 0.5 {
			t.Errorf("seed %d: the ends count for %g: %v", seed, edge, err)
		}
	}
}
