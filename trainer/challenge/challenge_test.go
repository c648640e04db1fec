package challenge

import (
	"math"
	"slices"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/fit"
	"example.com/surrogate-operator/trainer/method"
)

var smooth = synthetic.Scalar(4, func(x []float64) float64 { return math.Sin(x[0]+x[1]*x[2]) + math.Cos(x[1])/(2+x[3]) })

func mustTrain(t *testing.T, set *samples.Set, r recipe.Recipe) *model.Model {
	t.Helper()
	m, err := fit.Train(t.Context(), set, r, fit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustRetrain(t *testing.T, set *samples.Set, r recipe.Recipe, earlier *model.Model) *model.Model {
	t.Helper()
	m := mustTrain(t, set, r)
	m.Manifest.Challenge = Compare(earlier, m, set)
	return m
}

func TestMoreOfTheSameSamplesUpholdTheBound(t *testing.T) {
	for _, p := range []synthetic.Problem{smooth, synthetic.Rod(4, 16, 1)} {
		earlier := mustTrain(t, p.Sample(40, 1), recipe.Recipe{})
		v := mustRetrain(t, p.Sample(90, 1), recipe.Recipe{}, earlier).Manifest.Challenge.Outputs[0]
		if v.Rows != 50 || v.Refuted || v.Regressed || v.HeldOut > *v.Earlier.Estimate*v.Earlier.Spread {
			t.Errorf("%+v", v)
		}
		if c := mustRetrain(t, p.Sample(30, 1), recipe.Recipe{}, earlier).Manifest.Challenge; c != nil {
			t.Errorf("with no new rows: %+v", c)
		}
	}
}

func TestANewRegionRefutesTheBound(t *testing.T) {
	p := synthetic.Scalar(2, func(x []float64) float64 { return math.Sin(x[0]+x[1]) + math.Floor(x[0]/2+0.6) })
	all := p.Sample(80, 1)
	known := slices.DeleteFunc(method.All(80), func(i int) bool { return all.Points.At(i, 0) > 0.8 })
	earlier := mustTrain(t, synthetic.WithRows(all, known), recipe.Recipe{})
	v := mustRetrain(t, all, recipe.Recipe{}, earlier).Manifest.Challenge.Outputs[0]
	if !v.Refuted || *v.Earlier.Estimate <= *earlier.Manifest.Error.Bound {
		t.Errorf("%+v", v)
	}
}

func TestAWorseModelIsARegression(t *testing.T) {
	earlier := mustTrain(t, smooth.Sample(60, 1), recipe.Recipe{})
	v := mustRetrain(t, smooth.Sample(100, 1), recipe.Recipe{Pruning: recipe.Pruning{MaxTerms: 3}}, earlier).Manifest.Challenge.Outputs[0]
	if !v.Regressed || v.Refuted {
		t.Errorf("%+v", v)
	}
}

func TestScore(t *testing.T) {
	m := mustTrain(t, smooth.Sample(40, 1), recipe.Recipe{Fit: recipe.Fit{Method: recipe.WeightedLasso}})
	fresh := smooth.Sample(500, math.MaxUint64)
	scores, err := Score(m, fresh)
	if err != nil {
		t.Fatal(err)
	}
	// The two differ in whose spread they divide by.
	if s, want := scores[0], smooth.Error(m, 500); s.Rows != 500 || s.Seen != 0 || s.Refuted || math.Abs(*s.Error.Estimate/want-1) > 0.25 {
		t.Errorf("%+v, estimate %g, want about %g", s, *s.Error.Estimate, want)
	}
	if scores, _ = Score(m, smooth.Sample(50, 1)); scores[0].Seen != 40 {
		t.Errorf("%d rows were seen", scores[0].Seen)
	}
	fresh.Inputs[0].Name = "other"
	if _, err := Score(m, fresh); err == nil {
		t.Error("a missing input was accepted")
	}
}
