package design_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/trainer/method"
)

func TestTheMarginStandsForWhatLiesBetweenTheSamplesAndEachEnd(t *testing.T) {
	unit := recipe.Interval{Max: 1}
	for name, c := range map[string]struct {
		law          recipe.Law
		below, above bool
	}{
		"uniform":       {recipe.Law{Uniform: &unit}, true, true},
		"thin at ends":  {recipe.Law{Beta: &recipe.Beta{Alpha: 5, Beta: 5, Interval: unit}}, true, true},
		"one end":       {recipe.Law{Weibull: &recipe.ShapeScale{Shape: 4, Scale: 1}}, true, false},
		"no ends":       {recipe.Law{Normal: &recipe.Normal{StdDev: 1}}, false, false},
		"no end of log": {recipe.Law{LogNormal: &recipe.LogNormal{Sigma: 1}}, false, false},
	} {
		l := law.Of(new(law.Declare("x", c.law)))
		// The category takes the first three axes.
		const axis = 3
		set := runs(30, 2, func(r *rand.Rand, i int, x []float64) { x[0], x[1] = float64(i%3), l.Quantile(x[1]) })
		set.Inputs[0].Law.Categorical, set.Inputs[1].Law = &recipe.Categorical{Levels: []recipe.Level{"0", "1", "2"}}, c.law
		d, _ := describe(t, set)

		var got, want [2 * (axis + 1)]float64
		values := mat.Col(nil, 1, set.Points)
		if c.below {
			want[2*axis] = l.CDF(floats.Min(values))
		}
		if c.above {
			want[2*axis+1] = 1 - l.CDF(floats.Max(values))
		}
		if m := d.Margin(d.Probes(4096), method.All(len(values)), 64); m != nil {
			for n, end := range m.Ends {
				got[end] += m.Chances[n]
				step := mat.Col(nil, n, m.Steps)
				if inward := step[axis] * float64(1-2*(end%2)); inward <= 0 || inward != floats.Norm(step, 1) {
					t.Errorf("%s: the step from end %d is %v", name, end, step)
				}
			}
		}
		for end := range want {
			if math.Abs(got[end]-want[end]) > 0.1*want[end] {
				t.Errorf("%s: end %d has the probability %g, want %g", name, end, got[end], want[end])
			}
		}
	}
}
