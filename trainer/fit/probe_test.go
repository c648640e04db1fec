package fit

import (
	"math"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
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
	p := synthetic.Scalar(2, func(x []float64) float64 { return math.Exp(x[0]/2) + x[1]*x[1]*x[0] })
	for seed := range uint64(5) {
		if bound := *mustTrain(t, p.Sample(100, seed), recipe.Recipe{}).Manifest.Error.Bound; bound > 1e-7 {
			t.Errorf("seed %d: the bound is %g", seed, bound)
		}
	}
}
