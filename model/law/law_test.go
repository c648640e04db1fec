package law_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// example is a law, and its CDF from another source.
type example struct {
	input manifest.Input
	cdf   func(float64) float64
}

func examples() map[string]example {
	box := recipe.Interval{Min: 2, Max: 7}
	declare := func(l recipe.Law) manifest.Input { return law.Declare("x", l) }
	on := func(cdf func(float64) float64) func(float64) float64 {
		return func(x float64) float64 { return cdf((x - 2) / 5) }
	}
	truncated := func(mean, stdDev float64) example {
		tail := func(x float64) float64 { return math.Erfc((x - mean) / stdDev / math.Sqrt2) }
		return example{declare(recipe.Law{TruncatedNormal: &recipe.TruncatedNormal{Normal: recipe.Normal{Mean: mean,
			StdDev: stdDev}, Interval: box}}),
			func(x float64) float64 { return (tail(2) - tail(x)) / (tail(2) - tail(7)) }}
	}
	beta := func(a, b float64) example {
		return example{declare(recipe.Law{Beta: &recipe.Beta{Alpha: a, Beta: b, Interval: box}}),
			on(distuv.Beta{Alpha: a, Beta: b}.CDF)}
	}
	triangular := func(mode float64) example {
		return example{declare(recipe.Law{Triangular: &recipe.Triangular{Mode: mode, Interval: box}}),
			distuv.NewTriangle(2, 7, mode, nil).CDF}
	}
	weibull := func(shape float64) example {
		return example{declare(recipe.Law{Weibull: &recipe.ShapeScale{Shape: shape, Scale: 5, Location: 2}}),
			on(distuv.Weibull{K: shape, Lambda: 1}.CDF)}
	}
	return map[string]example{
		"uniform": {declare(recipe.Law{Uniform: &box}), distuv.Uniform{Min: 2, Max: 7}.CDF},
		"log-uniform": {declare(recipe.Law{LogUniform: &box}), func(x float64) float64 {
			return math.Log(x/2) / math.Log(3.5)
		}},
		"arcsine": {declare(recipe.Law{Arcsine: &box}), on(func(u float64) float64 {
			return 2 / math.Pi * math.Asin(math.Sqrt(u))
		})},
		"normal": {declare(recipe.Law{Normal: &recipe.Normal{Mean: 3, StdDev: 2}}),
			distuv.Normal{Mu: 3, Sigma: 2}.CDF},
		"log-normal": {declare(recipe.Law{LogNormal: &recipe.LogNormal{Mu: 1, Sigma: 0.7}}),
			distuv.LogNormal{Mu: 1, Sigma: 0.7}.CDF},
		"gamma": {declare(recipe.Law{Gamma: &recipe.ShapeScale{Shape: 2.5, Scale: 5, Location: 2}}),
			on(distuv.Gamma{Alpha: 2.5, Beta: 1}.CDF)},
		"Gumbel": {declare(recipe.Law{Gumbel: &recipe.Gumbel{Location: 3, Scale: 2}}),
			distuv.GumbelRight{Mu: 3, Beta: 2}.CDF},
		"beta":               beta(2, 5),
		"beta with sum 2":    beta(0.5, 1.5),
		"truncated":          truncated(3, 2),
		"barely truncated":   truncated(3, 0.01),
		"truncated tail":     truncated(-8, 1),
		"triangular":         triangular(3),
		"triangular at edge": triangular(7),
		"Weibull":            weibull(2.2),
		"heavy Weibull":      weibull(0.8),
		"tails": {manifest.Input{Scale: 1, Empirical: &manifest.Empirical{Values: []float64{0, 1, 4}, OpenBelow: true,
			OpenAbove: true}},
			func(x float64) float64 { return min(math.Exp(x-1), 1)/2 + max(1-math.Exp((1-x)/3), 0)/2 }},
		"a gap": {manifest.Input{Scale: 5, Center: 5,
			Empirical: &manifest.Empirical{Values: []float64{0, 1, 2, 8, 9, 10}, Empty: []int{2}}},
			func(x float64) float64 { return (min(x, 2) + max(x-8, 0)) / 4 }},
		"quantiles": {manifest.Input{Scale: 2, Center: 2, Empirical: &manifest.Empirical{Values: []float64{0, 1, 4}}},
			func(x float64) float64 { return min(x/2, 0.5+(x-1)/6) }},
	}
}

func TestQuantileAndCDF(t *testing.T) {
	for name, e := range examples() {
		if err := law.Check(&e.input); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		l := law.Of(&e.input)
		for _, p := range []float64{1e-4, 0.1, 0.5, 0.77, 0.9999} {
			if x := l.Quantile(p); !(math.Abs(e.cdf(x)-p) < 1e-8 && math.Abs(l.CDF(x)-p) < 1e-8) {
				t.Errorf("%s: the quantile %g is %g, where the CDF is %g, and should be %g", name, p, x, l.CDF(x), e.cdf(x))
			}
		}
		if low, high := l.CDF(math.Inf(-1)), l.CDF(math.Inf(1)); low != 0 || high != 1 || !(l.Quantile(0) < l.Quantile(1)) {
			t.Errorf("%s: the CDF runs from %g to %g, between %g and %g", name, low, high, l.Quantile(0), l.Quantile(1))
		}
	}
}

func TestFarQuantilesOfASkewedBetaLaw(t *testing.T) {
	for _, shape := range []float64{50, 1e6} {
		l := law.Of(new(law.Declare("x",
			recipe.Law{Beta: &recipe.Beta{Alpha: 0.5, Beta: shape, Interval: recipe.Interval{Max: 1}}})))
		for _, tail := range []float64{1e-7, 1e-10} {
			if x := l.Quantile(1 - tail); !(math.Abs(1-l.CDF(x)-tail) < tail/100) {
				t.Errorf("shape %g: a tail of %g starts at %g", shape, tail, x)
			}
		}
	}
}

// worstProduct returns how far a family is from orthonormal under a rule.
func worstProduct(l law.Law, degree int, nodes, weights []float64) float64 {
	family, values, products := l.Family(degree), make([]float64, degree+1), make([]float64, (degree+1)*(degree+1))
	for i, z := range nodes {
		family.Values(values, z)
		for n, p := range values {
			floats.AddScaled(products[n*len(values):][:len(values)], weights[i]*p, values)
		}
	}
	for n := range values {
		products[n*len(values)+n]--
	}
	return floats.Norm(products, math.Inf(1))
}

func TestFamiliesAreOrthonormal(t *testing.T) {
	for name, e := range examples() {
		l := law.Of(&e.input)
		if worst := worstProduct(l, 40, l.Measure().Nodes, l.Measure().Weights); !(worst < 1e-9) {
			t.Errorf("%s: off by %g under its own rule", name, worst)
		}
		// The tanh-sinh rule over the quantiles owes nothing to the recurrences or to Measure.
		var nodes, weights []float64
		const step = 1.0 / 1024
		for s := step/2 - 3.09375; s < 3.1; s += step { // The jump of a gap at the median lies between two nodes.
			p := 1 / (1 + math.Exp(-math.Pi*math.Sinh(s)))
			nodes, weights = append(nodes, law.Standardize(&e.input, l.Quantile(p))),
				append(weights, step*math.Pi*math.Cosh(s)*p*(1-p))
		}
		if worst := worstProduct(l, 3, nodes, weights); !(worst < 1e-4) {
			t.Errorf("%s: off by %g under its quantiles", name, worst)
		}
	}
}

// Three laws are also another, so the general mechanism must give a closed form to the highest degree.
func TestGeneralFamiliesMatchClosedForms(t *testing.T) {
	box := recipe.Interval{Min: 0, Max: 1}
	for _, pair := range [][2]recipe.Law{
		{{Weibull: &recipe.ShapeScale{Shape: 1, Scale: 1}}, {Gamma: &recipe.ShapeScale{Shape: 1, Scale: 1}}},
		{{Triangular: &recipe.Triangular{Mode: 1, Interval: box}}, {Beta: &recipe.Beta{Alpha: 2, Beta: 1, Interval: box}}},
		{{TruncatedNormal: &recipe.TruncatedNormal{Normal: recipe.Normal{StdDev: 1e5}, Interval: box}}, {Uniform: &box}},
	} {
		general, closed := law.Of(new(law.Declare("x", pair[0]))).Family(40),
			law.Of(new(law.Declare("x", pair[1]))).Family(40)
		if !floats.EqualApprox(general.A, closed.A, 1e-6) || !floats.EqualApprox(general.B, closed.B, 1e-6) {
			t.Errorf("%s: got %v, want %v", pair[0].Name(), general, closed)
		}
	}
}

func TestLevels(t *testing.T) {
	l := law.Of(&manifest.Input{Log: true, Scale: 3, Empirical: &manifest.Empirical{Values: []float64{0.1, 1, 10},
		Weights: []float64{0.25, 0.5, 0.25}}})
	if got := []float64{l.Quantile(0), l.Quantile(0.3), l.Quantile(1), l.CDF(0.05), l.CDF(1)}; !floats.Equal(got,
		[]float64{0.1, 1, 10, 0, 0.75}) {
		t.Error(got)
	}
	if degree := l.Family(9).Degree(); degree != 2 {
		t.Errorf("three levels give degree %d", degree)
	}
}

func TestCheckRefuses(t *testing.T) {
	box := recipe.Law{Uniform: &recipe.Interval{Min: -1, Max: 1}}
	for name, in := range map[string]manifest.Input{
		"no law":       {Scale: 1},
		"no scale":     {Law: box},
		"another map":  {Law: box, Scale: 2},
		"a bad law":    {Law: recipe.Law{Gamma: &recipe.ShapeScale{}}, Scale: 1},
		"one value":    {Scale: 1, Empirical: &manifest.Empirical{Values: []float64{1}}},
		"out of order": {Scale: 1, Empirical: &manifest.Empirical{Values: []float64{1, 3, 2}}},
		"log of zero":  {Scale: 1, Log: true, Empirical: &manifest.Empirical{Values: []float64{0, 1}}},
		"few weights":  {Scale: 1, Empirical: &manifest.Empirical{Values: []float64{0, 1}, Weights: []float64{1}}},
	} {
		if law.Check(&in) == nil {
			t.Errorf("%s passes", name)
		}
	}
}
