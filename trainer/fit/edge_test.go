package fit

import (
	"math"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/trainer/bound"
)

// Nearly all of the error lies past the last sample, where the folds agree with the whole fit.
func TestTheBoundHoldsWhereAnOutputIsSingularAtAnEnd(t *testing.T) {
	for _, end := range []float64{-1, 1} {
		p := synthetic.Scalar(2, func(x []float64) float64 {
			return math.Log(math.Abs(x[0]-end))*(2+x[1]) + math.Sin(x[1])
		})
		const fits = 20
		misses := 0.0
		for seed := range uint64(fits) {
			m := mustTrain(t, p.Sample(100, seed), recipe.Recipe{})
			misses += indicator(*m.Manifest.Error.Bound < p.Error(m, 10000))
		}
		if misses > 3 {
			t.Errorf("at %g, the bound was too small in %g fits of %d", end, misses, fits)
		}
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

func TestAFaintSingularityIsNotChargedWithAnotherInputsSlope(t *testing.T) {
	p := synthetic.Scalar(2, func(x []float64) float64 { return math.Log(1.002+x[0]) + 1e4*x[1] })
	var most float64
	observe := func(e bound.Evidence) { most = max(most, e.Edge) }
	for seed := range uint64(10) {
		if _, err := Train(t.Context(), p.Sample(100, seed), recipe.Recipe{}, Options{Observe: observe}); err != nil {
			t.Fatal(err)
		}
	}
	// The logarithm's whole standard deviation is about 1.
	if most < 0.005 || most > 0.5 {
		t.Errorf("the ends count for up to %g", most)
	}
}
