package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
)

func TestRunsOnALimitAreCensored(t *testing.T) {
	p := synthetic.Scalar(3, func(x []float64) float64 { return min(max(x[0]+x[1]*x[2], -0.2), 0.7) })
	m := mustTrain(t, p.Sample(100, 1), recipe.Recipe{})
	u := m.PredictUncertain(p.Fresh(1000).Points)
	if e := p.Error(m, 1000); e > 1e-6 || mat.Min(u.Low) != -0.2 || mat.Max(u.High) != 0.7 || !hasNote(m, "FoundLimit") {
		t.Errorf("error %g, intervals from %g to %g", e, mat.Min(u.Low), mat.Max(u.High))
	}
}

func TestNeitherRoundingNorACountIsALimit(t *testing.T) {
	for _, step := range []float64{0.05, 0.25} {
		set := synthetic.Scalar(1, func(x []float64) float64 { return math.Floor(x[0] / step) }).Sample(200, 1)
		if limits := findLimits(nil, set.Outputs[0].Values); limits != nil {
			t.Errorf("steps of %g: %+v", step, limits)
		}
	}
}

func TestDeclaredLimits(t *testing.T) {
	p := synthetic.Scalar(2, func(x []float64) float64 { return 1 / (1 + math.Exp(-12*x[0]*x[1])) })
	set := p.Sample(50, 1)
	set.Outputs[0].Limits = &recipe.Limits{Min: new(0.0), Max: new(1.0)}
	if u := mustTrain(t, set, lasso).PredictUncertain(p.Fresh(1000).Points); mat.Min(u.Low) != 0 || mat.Max(u.High) != 1 {
		t.Errorf("the intervals run from %g to %g", mat.Min(u.Low), mat.Max(u.High))
	}
	set.Outputs[0].Values[3][0] = 1.5
	if _, err := Train(t.Context(), set, lasso, Options{}); err == nil || !strings.Contains(err.Error(), "run 4: 1.5 is past the declared limit of 1;") {
		t.Errorf("a run past a limit: %v", err)
	}
}

func TestOneZeroDoesNotRuleOutTheLogarithm(t *testing.T) {
	p := synthetic.Scalar(3, func(x []float64) float64 { return math.Exp(10*x[0] + 5*x[1]*x[2]) })
	set := p.Sample(80, 1)
	slices.MinFunc(set.Outputs[0].Values, slices.Compare)[0] = 0
	if e := p.Error(mustTrain(t, set, recipe.Recipe{}), 1000); e > 1e-6 {
		t.Errorf("error %g", e)
	}
}
