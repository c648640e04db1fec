package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
)

func categorical() *model.Model {
	inputs := modeltest.Categories()
	return modeltest.New(inputs, modeltest.Scalar(rand.New(rand.NewPCG(1, 1)), modeltest.Variables(inputs), 40))
}

func TestALevelBecomesIndicators(t *testing.T) {
	m := categorical()
	material := &m.Manifest.Inputs[1]
	for level, want := range map[string][]float64{
		"steel": {1, -1, -1}, "brass": {-1, 1, -1}, "7075.0": {-1, -1, 1}, "tin": {0, -0.4, -0.6}, "gold": {0, -0.4, -0.6},
	} {
		x := []float64{1400, material.Level(level), 1, 1}
		point := mat.NewDense(1, 4, x)
		if got := mat.Col(nil, 0, m.Standardize(point)); len(got) != 6 || !floats.EqualApprox(got[1:4], want, 1e-15) ||
			got[5] != 1 {
			t.Errorf("%s has the coordinates %v", level, got)
		}
		if err := m.CheckPoint(x); err != nil || m.Extrapolates(x) == slices.Contains(want, 1) {
			t.Errorf("%s: the error is %v, and the flag %t", level, err, m.Extrapolates(x))
		}
		if one, batch := m.Predict(nil, x)[0], m.PredictBatch(point).At(0, 0); math.Abs(one-batch) > 1e-12 {
			t.Errorf("%s gives %g alone, and %g in a batch", level, one, batch)
		}
	}
	for _, index := range []float64{0.5, 4, manifest.Unseen - 1} {
		if m.CheckPoint([]float64{1400, index, 1, 1}) == nil {
			t.Errorf("%g passes for a level", index)
		}
	}
}

func TestACategoryHasNoDerivative(t *testing.T) {
	const h = 1e-6
	m, x := categorical(), []float64{1400, 2, 1, 1}
	at := func(rate float64) float64 { return m.Predict(nil, []float64{1400, 2, rate, 1})[0] }
	got, want := m.Gradient(0, x, []float64{1}), (at(1+h)-at(1-h))/(2*h)
	if len(got) != 4 || got[1] != 0 || got[3] != 0 || want == 0 || math.Abs(got[2]-want) > 1e-7 {
		t.Errorf("the gradient is %v, and the difference in the rate %g", got, want)
	}
	if along := m.ApplyJacobian(0, x, []float64{0, 1, 1, 1})[0]; math.Abs(along-want) > 1e-7 {
		t.Errorf("along the rate and both categories: %g, want %g", along, want)
	}
}

func TestLevelsMustMatchTheirWeights(t *testing.T) {
	m := categorical()
	if err := m.Check(); err != nil {
		t.Fatal(err)
	}
	m.Manifest.Inputs[1].Empirical.Values[2] = 4
	if m.Check() == nil {
		t.Error("a weight for a fifth level of four passes")
	}
}
