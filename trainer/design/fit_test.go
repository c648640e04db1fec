package design_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/fit"
)

func train(t *testing.T, set *samples.Set, method recipe.Method) *model.Model {
	t.Helper()
	m, err := fit.Train(t.Context(), set, recipe.Recipe{Fit: recipe.Fit{Method: method}}, fit.Options{})
	if err != nil {
		t.Fatalf("%s: %v", method, err)
	}
	return m
}

func TestTheBoundHoldsAtNewDesignsAndBetweenLevels(t *testing.T) {
	p := synthetic.Scalar(4, func(x []float64) float64 {
		return math.Sin(3*x[0]) + math.Abs(x[1]-0.2) + x[2]*math.Exp(x[3])
	})
	p.Draw = synthetic.Each(func(r *rand.Rand) float64 { return r.Float64() })
	for name, c := range map[string]struct {
		count   int
		arrange func(x []float64, i int)
	}{
		"a sweep":     {125, func(x []float64, i int) { chosen(x[:3], i/5, 1e9) }},
		"a factorial": {256, func(x []float64, i int) { grid(x, i, 4, 1.0/3) }},
		"few levels":  {80, func(x []float64, i int) { grid(x[1:2], i, 5, 0.25) }},
	} {
		p.Arrange = func(points *mat.Dense, i int) { c.arrange(points.RawRowView(i), i) }
		m := train(t, p.Sample(c.count, 1), "")
		if e, stated := p.Error(m, 2000), m.Manifest.Error; stated.Bound == nil || *stated.Bound < e {
			t.Errorf("%s: the error is %g; %s", name, e, m.Manifest.Data.Scope)
		}
	}
}

func TestACategoryFitsAsWellAsIndicatorsMadeByHand(t *testing.T) {
	effects := []float64{0.3, 2, -1, 0.8}
	level := func(r *rand.Rand) int { return int(4 * math.Pow(r.Float64(), 2)) }
	f := func(x []float64, effect float64) float64 { return effect*(1+x[0]/2) + math.Sin(2*x[0]*x[1]) }
	coded := synthetic.Scalar(3, func(x []float64) float64 { return f(x, effects[int(x[2])]) })
	coded.Draw = func(r *rand.Rand, x []float64) { x[0], x[1], x[2] = r.Float64(), r.Float64(), float64(level(r)) }
	byHand := synthetic.Scalar(6, func(x []float64) float64 {
		return f(x, mat.Dot(mat.NewVecDense(4, x[2:]), mat.NewVecDense(4, effects)))
	})
	byHand.Draw = func(r *rand.Rand, x []float64) { x[0], x[1] = r.Float64(), r.Float64(); x[2+level(r)] = 1 }
	set := coded.Sample(80, 1)
	set.Inputs[2].Law.Categorical = &recipe.Categorical{Levels: []recipe.Level{"steel", "brass", "tin", "lead"}}
	for _, method := range []recipe.Method{recipe.Adaptive, recipe.WeightedLasso} {
		m := train(t, set, method)
		got, want := coded.Error(m, 2000), byHand.Error(train(t, byHand.Sample(80, 1), method), 2000)
		if bound := m.Manifest.Error.Bound; got > 1.1*want || bound == nil || *bound < got {
			t.Errorf("%s: the error is %g, and %g by hand; %+v", method, got, want, m.Manifest.Error)
		}
	}
	// Indicators sum to a constant, so least squares refuses those made by hand.
	if got := coded.Error(train(t, set, recipe.LeastSquares), 2000); got > 0.1 {
		t.Errorf("least squares has the error %g", got)
	}
}
