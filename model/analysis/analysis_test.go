package analysis

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
)

var logarithm = model.Transform{Kind: recipe.TransformLog, Sign: 1, Min: -50, Max: 50}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.7g, want %.7g within %.2g", what, got, want, tolerance)
	}
}

// linear returns the sum of slopes[i] x[i], as one ridge variable, for inputs uniform on [-1, 1].
func linear(slopes []float64, transform model.Transform) *model.Model {
	v := basis.Variable{Weights: slopes, Family: basis.Legendre(1)}
	for i := range slopes {
		v.Inputs = append(v.Inputs, i)
	}
	return modeltest.New(modeltest.Uniform(len(slopes)), model.Expansion{
		Variables: []basis.Variable{v}, Terms: []basis.Term{{}, {{Variable: 0, Degree: 1}}},
		Coefficients: mat.NewDense(2, 1, []float64{0, 1 / math.Sqrt(3)}), Transform: transform,
	})
}

func decaying(d int) []float64 {
	slopes := make([]float64, d)
	for i := range slopes {
		slopes[i] = 1 / float64(i+1)
	}
	return slopes
}

// The exponential of a sum is a product of independent factors, whose indices have a closed form.
func TestSampledFiguresMatchAClosedForm(t *testing.T) {
	for d, tolerance := range map[int]float64{1: 1e-3, 3: 1e-3, 10: 1e-3, 1000: 0.01} {
		slopes := decaying(d)
		mean, growth, ratios := 1.0, 1.0, make([]float64, d)
		for i, a := range slopes {
			m := math.Sinh(a) / a
			ratios[i] = math.Sinh(2*a)/(2*a)/(m*m) - 1
			mean, growth = mean*m, growth*(1+ratios[i])
		}
		m := linear(slopes, logarithm)
		s := New(m).Summarize(0, Options{})
		t.Logf("%d inputs: stated errors %.1e (mean), %.1e (variance), %.1e (indices)", d, s.MeanError, s.VarianceError,
			s.Sobol.Error)
		if s.Method != Sampled || !(s.Sobol.Error < tolerance) {
			t.Errorf("%d inputs: method %s with error %g", d, s.Method, s.Sobol.Error)
		}
		near(t, "mean", *s.Mean, mean, 2*s.MeanError)
		near(t, "variance", s.Variance, mean*mean*(growth-1), 2*s.VarianceError)
		for i, in := range m.Manifest.Inputs {
			first := ratios[i] / (growth - 1)
			near(t, "first of "+in.Name, s.Sobol.First[in.Name], first, min(2*s.Sobol.Error+1e-12, 2*first))
			near(t, "total of "+in.Name, s.Sobol.Total[in.Name], first*growth/(1+ratios[i]), 2*s.Sobol.Error+1e-12)
		}
		if d > 1 {
			if s.Sobol.Pairs[0].Inputs != [2]string{"x1", "x2"} {
				t.Errorf("%d inputs: the largest pair is %v", d, s.Sobol.Pairs[0])
			}
			near(t, "pair", s.Sobol.Pairs[0].Index, ratios[0]*ratios[1]/(growth-1), 2*s.Sobol.Error)
		}
	}
}

func TestExactAndSampledFiguresAgree(t *testing.T) {
	rng, inputs := rand.New(rand.NewPCG(1, 1)), modeltest.Mixed()
	variables := modeltest.Variables(inputs)
	m := modeltest.New(inputs, modeltest.Scalar(rng, variables, 20), modeltest.Field(rng, variables, 20, 3, 7))
	a := New(m)
	for k := range m.Expansions {
		exact := a.Summarize(k, Options{})
		mo, shares := a.sample(a.subjects[k](), effort{tolerance: 2e-3, work: 2e8})
		sampled := shares.named(a.groupNames(), func(index estimate) float64 { return index.err })
		if exact.Method != Exact || exact.Sobol.Error != 0 || sampled.Error > 0.01 {
			t.Errorf("output %d: method %s, errors %g and %g", k, exact.Method, exact.Sobol.Error, sampled.Error)
		}
		near(t, "variance", mo.covariance.Trace(), exact.Variance, 2*mo.varianceError)
		for _, in := range inputs {
			near(t, "first of "+in.Name, sampled.First[in.Name], exact.Sobol.First[in.Name], 2*sampled.Error)
			near(t, "total of "+in.Name, sampled.Total[in.Name], exact.Sobol.Total[in.Name], 2*sampled.Error)
		}
		if sampled.Pairs[0].Inputs != exact.Sobol.Pairs[0].Inputs {
			t.Errorf("largest pairs: %v and %v", sampled.Pairs[0], exact.Sobol.Pairs[0])
		}
		near(t, "pair", sampled.Pairs[0].Index, exact.Sobol.Pairs[0].Index, 2*sampled.Error)
	}
}

func TestAFieldHasFiguresForEachValue(t *testing.T) {
	rng, inputs := rand.New(rand.NewPCG(2, 2)), modeltest.Uniform(3)
	m := modeltest.New(inputs, modeltest.Field(rng, append(modeltest.Variables(inputs), modeltest.Ridge(3)), 15, 2, 5))
	s := New(m).Summarize(0, Options{Quantiles: []float64{0.9}, Thresholds: []float64{0.5}})
	values := m.PredictBatch(modeltest.Draw(rng, inputs, 100_000))
	for i := range 5 {
		mean, variance := stat.MeanVariance(mat.Col(nil, i, values), nil)
		near(t, "mean", s.MeanField[i], mean, 0.02*math.Sqrt(variance))
		near(t, "variance", s.VarianceField[i], variance, 0.03*variance)
		column := sortedColumn(values, i)
		near(t, "quantile", s.Quantiles[0].ValueField[i], column[90_000], 0.03*math.Sqrt(variance))
		near(t, "probability", s.Exceedances[0].ProbabilityField[i], shareIn(Event{Threshold: 0.5}, column), 0.007)
	}
	near(t, "total variance", s.Variance, floats.Sum(s.VarianceField), 1e-12)
	near(t, "largest probability", s.Exceedances[0].Probability, floats.Max(s.Exceedances[0].ProbabilityField), 0)
}

func TestTailsAndMainEffectOfASumOfTwoUniforms(t *testing.T) {
	a := New(linear([]float64{1, 1}, model.Transform{}))
	s := a.Summarize(0, Options{Quantiles: []float64{0.5, 0.98}, Thresholds: []float64{1, 5}, Below: []float64{-1}})
	// The sum is triangular on [-2, 2], and exceeds y > 0 with probability (2 - y)^2 / 8.
	for i, want := range []float64{0, 1.6} {
		near(t, "quantile", *s.Quantiles[i].Value, want, min(2*s.Quantiles[i].Error, 1e-3))
	}
	for i, want := range []float64{0.125, 0} {
		near(t, "exceedance", s.Exceedances[i].Probability, want, min(2*s.Exceedances[i].Error, 1e-3))
	}
	near(t, "below", s.Below[0].Probability, 0.125, min(2*s.Below[0].Error, 1e-3))
	if p := a.Probability(0, Event{Threshold: -1, Below: true}); p.Value != s.Below[0].Probability ||
		p.Error != s.Below[0].Error {
		t.Errorf("alone the probability is %+v, and in a summary %+v", p, s.Below[0])
	}
	if s.Exceedances[1].Error == 0 {
		t.Error("an event that was never seen is stated to be impossible")
	}
	held := floats.Span(make([]float64, 70), -0.9, 0.9) // These take several batches.
	if effect := a.MainEffect(0, 1, held); !floats.EqualApprox(effect, held, 1e-3) {
		t.Errorf("the main effect at %v is %v", held, effect)
	}
}

func TestInputsThatAllDependOnEachOtherUseTheSamples(t *testing.T) {
	m := linear([]float64{1, -1}, model.Transform{})
	m.Manifest.Data.Dependent = true
	m.Points = modeltest.Draw(rand.New(rand.NewPCG(3, 3)), m.Manifest.Inputs, 600)
	for j := range 600 {
		m.Points.Set(j, 1, 0.9*m.Points.At(j, 0))
	}
	a := New(m)
	s := a.Summarize(0, Options{Quantiles: []float64{0.75}})
	if s.Method != Samples || s.Sobol != nil || !strings.Contains(s.Withheld, "depend") ||
		a.MainEffect(0, 0, []float64{0}) != nil {
		t.Errorf("summary = %+v", s)
	}
	near(t, "variance", s.Variance, stat.PopVariance(mat.Col(nil, 0, m.Points), nil)/100, 1e-12)
	near(t, "variance under the law", s.Variance, 0.01/3, 1.5*s.VarianceError)
	near(t, "quantile", *s.Quantiles[0].Value, 0.05, 1.5*s.Quantiles[0].Error)
}

func TestDependentInputsShareOneIndex(t *testing.T) {
	m := linear([]float64{1, -1, 1}, model.Transform{})
	for i, in := range m.Manifest.Inputs {
		m.Manifest.Inputs[i] = law.Declare(in.Name, recipe.Law{Normal: &recipe.Normal{StdDev: 1}})
	}
	pair := []string{"x1", "x2"}
	m.Manifest.Dependence = []manifest.Group{{Inputs: pair, Declared: true,
		Correlations: []recipe.Correlation{{Inputs: pair, Rank: joint.Spearman(0.75)}}}}
	s := New(m).Summarize(0, Options{Quantiles: []float64{0.999}})
	near(t, "variance", s.Variance, 1.5, min(2*s.VarianceError, 0.01))
	near(t, "quantile", *s.Quantiles[0].Value, 3.0902*math.Sqrt(1.5), min(2*s.Quantiles[0].Error, 0.03))
	near(t, "the group's index", s.Sobol.Total["x1+x2"], 1.0/3, 0.002)
	near(t, "the other's index", s.Sobol.First["x3"], 2.0/3, 0.002)
	if len(s.Sobol.Total) != 2 || !slices.Equal(s.Sobol.Groups["x1+x2"], pair) {
		t.Errorf("indices = %+v", s.Sobol)
	}
}

func TestACategoricalInputHasOneIndex(t *testing.T) {
	rng, inputs := rand.New(rand.NewPCG(7, 7)), modeltest.Categories()
	m := modeltest.New(inputs, modeltest.Scalar(rng, modeltest.Variables(inputs), 12))
	s, points := New(m).Summarize(0, Options{}), modeltest.Draw(rng, inputs, 200_000)
	values, others := mat.Col(nil, 0, m.PredictBatch(points)), modeltest.Draw(rng, inputs, 200_000)
	near(t, "variance", s.Variance, stat.Variance(values, nil), 0.03*s.Variance)
	for i, in := range inputs {
		redrawn := mat.DenseCopyOf(points)
		redrawn.SetCol(i, mat.Col(nil, i, others))
		change := square(floats.Distance(values, mat.Col(nil, 0, m.PredictBatch(redrawn)), 2)) / float64(len(values))
		near(t, "total of "+in.Name, s.Sobol.Total[in.Name], change/2/s.Variance, 0.02)
	}
}

func TestFiguresOverTheUsersPoints(t *testing.T) {
	points := modeltest.Draw(rand.New(rand.NewPCG(8, 8)), modeltest.Uniform(2), 5000)
	points.Apply(func(_, _ int, x float64) float64 { return 0.5 + x/10 }, points)
	s := Over(linear([]float64{1, 1}, model.Transform{}), points).Summarize(0, Options{Below: []float64{0.9}})
	near(t, "mean", *s.Mean, mat.Sum(points)/5000, 1e-12)
	near(t, "error of the mean", s.MeanError, 1.96*math.Sqrt(0.02/3/5000), 1e-4)
	near(t, "probability", s.Below[0].Probability, 0.125, 1.5*s.Below[0].Error)
	if s.Method != Points || s.Sobol != nil {
		t.Errorf("summary = %+v", s)
	}
}

func TestAThresholdOnALimitIsJudgedByTheLatentValue(t *testing.T) {
	m := linear([]float64{1}, model.Transform{})
	m.Expansions[0].Limits = &recipe.Limits{Min: new(0.0)}
	m.Manifest.Outputs[0].Error = manifest.Error{Estimate: new(0.001), Bound: new(0.001), Spread: 1}
	s := New(m).Summarize(0, Options{Thresholds: []float64{0}, Below: []float64{0},
		Quantiles: []float64{0.25}, Rough: true})
	near(t, "mean", *s.Mean, 0.25, 1e-3)
	near(t, "above the limit", s.Exceedances[0].Probability, 0.5, 1e-3)
	near(t, "its error", s.Exceedances[0].Error, 0.001, 0.0005)
	if s.Below[0].Probability != 0 || s.Below[0].Error != 0 || *s.Quantiles[0].Value != 0 || s.Quantiles[0].Error != 0 {
		t.Errorf("below the limit: %+v and %+v", s.Below, s.Quantiles)
	}
}

func TestAFieldsMomentsKeepToItsLimits(t *testing.T) {
	rng, inputs := rand.New(rand.NewPCG(2, 2)), modeltest.Uniform(3)
	m := modeltest.New(inputs, modeltest.Field(rng, modeltest.Variables(inputs), 15, 2, 5))
	free := New(m).Summarize(0, Options{})
	m.Expansions[0].Limits = &recipe.Limits{Min: &free.MeanField[2]}
	s := New(m).Summarize(0, Options{})
	mean, variance := stat.MeanVariance(mat.Col(nil, 2, m.PredictBatch(modeltest.Draw(rng, inputs, 50_000))), nil)
	near(t, "mean", s.MeanField[2], mean, 0.05*math.Sqrt(variance))
	near(t, "variance", s.VarianceField[2], variance, 0.1*variance)
}

func TestErrorsFollowTheOutputsUnit(t *testing.T) {
	relative := func(unit float64) float64 {
		m := linear([]float64{1, 2}, model.Transform{})
		m.Expansions[0].Coefficients.Scale(unit, m.Expansions[0].Coefficients)
		m.Points, m.Manifest.Inputs[0].Declared = modeltest.Draw(rand.New(rand.NewPCG(9, 9)), m.Manifest.Inputs, 50), false
		m.Manifest.Outputs[0].Error = manifest.Error{Bound: new(0.1), Spread: unit}
		s := New(m).Summarize(0, Options{Rough: true})
		return s.VarianceError/s.Variance + s.MeanError/unit + s.Sobol.Error
	}
	for _, unit := range []float64{1e-120, 1e120} {
		near(t, "relative errors", relative(unit), relative(1), 1e-9)
	}
}

func TestARareLevelIsNotMissed(t *testing.T) {
	const slope = 3
	for _, p := range []float64{2e-3, 5e-4, 1e-4} {
		m := linear([]float64{1, slope}, logarithm)
		m.Manifest.Inputs[1] = manifest.Input{Name: "switch", Scale: 1,
			Empirical: &manifest.Empirical{Values: []float64{0, 1}, Weights: []float64{1 - p, p}}}
		// Each factor's variance over its squared mean.
		smooth, rare := 1/math.Tanh(1)-1, (1+p*math.Expm1(2*slope))/math.Pow(1+p*math.Expm1(slope), 2)-1
		s := New(m).Summarize(0, Options{})
		near(t, "first", s.Sobol.First["switch"], rare/(smooth+rare+smooth*rare), min(2*s.Sobol.Error, 0.05))
	}
}

func TestIndicesOfAVarianceThatSamplingCannotResolveAreWithheld(t *testing.T) {
	m := linear([]float64{3, 2}, logarithm)
	for i, in := range m.Manifest.Inputs {
		m.Manifest.Inputs[i] = law.Declare(in.Name, recipe.Law{Normal: &recipe.Normal{StdDev: 1}})
	}
	if s := New(m).Summarize(0, Options{}); s.Sobol != nil || !strings.Contains(s.Withheld, "far points") {
		t.Errorf("the variance is %g, and the summary %+v", math.Exp(13)*math.Expm1(13), s)
	}
}

func TestTailsClaimNoMoreThanThePointsShow(t *testing.T) {
	m := linear([]float64{1}, model.Transform{})
	if q := New(m).Summarize(0, Options{Quantiles: []float64{1e-9, 0.9999, 1 - 1e-7}}).Quantiles; q[0].Value != nil ||
		q[1].Value == nil || q[2].Withheld == "" {
		t.Errorf("quantiles = %+v", q)
	}
	m.Manifest.Data.Dependent = true
	const trials = 400
	rng, covered := rand.New(rand.NewPCG(6, 6)), 0
	for range trials {
		m.Points = modeltest.Draw(rng, m.Manifest.Inputs, 200)
		s := New(m).Summarize(0, Options{Quantiles: []float64{0.999}, Thresholds: []float64{0.95}})
		if s.Quantiles[0].Value != nil {
			t.Fatalf("200 points give the quantile %+v", s.Quantiles[0])
		}
		if e := s.Exceedances[0]; math.Abs(e.Probability-0.025) <= e.Error {
			covered++
		}
	}
	if covered < 0.95*trials {
		t.Errorf("the stated error of a probability holds in %d of %d trials", covered, trials)
	}
}

func TestAClampThatCutsTheLawIsSampled(t *testing.T) {
	m := linear([]float64{1}, model.Transform{})
	m.Expansions[0].Variables[0].Clamp = &[2]float64{-2, 2}
	if s := New(m).Summarize(0, Options{}); s.Method != Exact {
		t.Errorf("with a clamp outside the law, the method is %s", s.Method)
	}
	m.Expansions[0].Variables[0].Clamp = &[2]float64{-0.5, 0.5}
	near(t, "variance", New(m).Summarize(0, Options{}).Variance, 1.0/8+1.0/24, 1e-4)
}

func TestConstantOutputsHaveNoIndicesAndNoNaN(t *testing.T) {
	inputs := modeltest.Uniform(2)
	zero := modeltest.Scalar(rand.New(rand.NewPCG(4, 4)), modeltest.Variables(inputs), 4)
	zero.Coefficients.Zero()
	transformed := zero
	transformed.Transform = logarithm
	m := modeltest.New(inputs, model.Expansion{Terms: []basis.Term{{}}, Coefficients: mat.NewDense(1, 1, []float64{7})},
		model.Expansion{Offset: []float64{1, 2}, Columns: []string{"a", "b"}}, zero, transformed)
	for k := range m.Expansions {
		s := New(m).Summarize(k, Options{Quantiles: []float64{0.5}, Thresholds: []float64{3}, Rough: true})
		if _, err := json.Marshal(s); err != nil || s.Variance != 0 || s.Sobol != nil ||
			!strings.Contains(s.Withheld, "constant") {
			t.Errorf("output %d: %+v, %v", k, s, err)
		}
		if k == 0 && (*s.Mean != 7 || *s.Quantiles[0].Value != 7 || s.Exceedances[0].Probability != 1) {
			t.Errorf("the constant 7 gives %+v", s)
		}
	}
}

func BenchmarkSummarize(b *testing.B) {
	inputs := modeltest.Uniform(8)
	e := modeltest.Scalar(rand.New(rand.NewPCG(5, 5)), append(modeltest.Variables(inputs), modeltest.Ridge(8)), 200)
	e.Transform = logarithm
	for name, m := range map[string]*model.Model{"200 terms": modeltest.New(inputs, e),
		"1000 inputs": linear(decaying(1000), logarithm)} {
		for effort, o := range map[string]Options{"full": {}, "rough": {Rough: true}} {
			b.Run(name+"/"+effort, func(b *testing.B) {
				var s Summary
				for b.Loop() {
					s = New(m).Summarize(0, o)
				}
				b.ReportMetric(s.Sobol.Error, "error")
			})
		}
	}
}
