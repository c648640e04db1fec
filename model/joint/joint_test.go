package joint_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
)

func pair(a, b string, rank float64) recipe.Correlation {
	return recipe.Correlation{Inputs: []string{a, b}, Rank: rank}
}

func draw(d *joint.Distribution, inputs, n int) *mat.Dense {
	rng, points, u := rand.New(rand.NewPCG(1, 1)), mat.NewDense(n, inputs, nil), make([]float64, inputs)
	for j := range n {
		for i := range u {
			u[i] = rng.Float64()
		}
		d.Point(points.RawRowView(j), u)
	}
	return points
}

func TestDrawsHaveTheDeclaredMarginalsAndRankCorrelations(t *testing.T) {
	inputs := modeltest.Mixed()
	groups, err := joint.Declare(inputs, []recipe.Correlation{pair("share", "length", 0.6), pair("inlet", "share", -0.4)})
	if err != nil {
		t.Fatal(err)
	}
	d := joint.Of(inputs, groups, nil)
	if len(d.Groups) != 2 || groups[0].Name() != "length+inlet+share" {
		t.Fatalf("the groups are %+v", groups)
	}
	ranks := draw(d, 4, 40_000)
	ranks.Apply(func(_, i int, x float64) float64 { return law.Of(&inputs[i]).CDF(x) }, ranks)
	var got mat.SymDense
	stat.CorrelationMatrix(&got, ranks, nil)
	want := mat.NewSymDense(4, []float64{1, 0, 0, 0.6, 0, 1, 0, 0, 0, 0, 1, -0.4, 0.6, 0, -0.4, 1})
	if !mat.EqualApprox(&got, want, 0.015) {
		t.Errorf("the rank correlations are\n%.3f", mat.Formatted(&got))
	}
	for i := range inputs {
		if mean, variance := stat.MeanVariance(mat.Col(nil, i, ranks),
			nil); math.Abs(mean-0.5)+math.Abs(variance-1.0/12) > 0.005 {
			t.Errorf("the probabilities of %s have the mean %g and variance %g", inputs[i].Name, mean, variance)
		}
	}
}

func TestARankOfOneTiesTwoInputsTogether(t *testing.T) {
	inputs := modeltest.Uniform(2)
	groups, err := joint.Declare(inputs, []recipe.Correlation{pair("x1", "x2", -1)})
	if err != nil {
		t.Fatal(err)
	}
	points := draw(joint.Of(inputs, groups, nil), 2, 100)
	for j := range 100 {
		if x := points.RawRowView(j); !(math.Abs(x[0]+x[1]) < 1e-6) {
			t.Fatalf("drew %v", x)
		}
	}
}

func TestAGroupWithNoCopulaKeepsItsConstraint(t *testing.T) {
	samples := mat.NewDense(3, 3, []float64{0.1, 0, 0.9, 0.4, 0, 0.6, 0.7, 0, 0.3})
	points := draw(joint.Of(modeltest.Uniform(3), []manifest.Group{{Inputs: []string{"x1", "x3"}}}, samples), 3, 3000)
	for j := range 3000 {
		if x := points.RawRowView(j); x[0]+x[2] != 1 || x[1] == 0 {
			t.Fatalf("drew %v", x)
		}
	}
	if mean := stat.Mean(mat.Col(nil, 0, points), nil); math.Abs(mean-0.4) > 0.02 {
		t.Errorf("the mean is %g", mean)
	}
}

func TestCorrelationsThatCannotBeMeant(t *testing.T) {
	for want, correlations := range map[string][]recipe.Correlation{
		`"x9", which is no input`: {pair("x1", "x9", 0.5)},
		"two different inputs":    {pair("x1", "x1", 0.5)},
		"listed twice":            {pair("x1", "x2", 0.5), pair("x2", "x1", 0.5)},
		"rank":                    {pair("x1", "x2", 50)},
		"contradict":              {pair("x1", "x2", 0.9), pair("x2", "x3", 0.9)},
	} {
		if _, err := joint.Declare(modeltest.Uniform(3), correlations); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamagedGroupsAreRefused(t *testing.T) {
	for _, groups := range [][]manifest.Group{
		{{Inputs: []string{"x1", "x9"}}},
		{{Inputs: []string{"x1", "x2"}}, {Inputs: []string{"x2", "x3"}}},
		{{Inputs: []string{"x1", "x2"}, Correlations: []recipe.Correlation{pair("x1", "x3", 0.5)}}},
		{{Inputs: []string{"x1", "x2"}, Correlations: []recipe.Correlation{{}}}},
		{{}},
	} {
		if joint.Check(&manifest.Manifest{Inputs: modeltest.Uniform(3), Dependence: groups}, true) == nil {
			t.Errorf("%+v is taken", groups)
		}
	}
}
