package fit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/method"
)

var (
	smooth = synthetic.Scalar(4, func(x []float64) float64 { return math.Sin(x[0]+x[1]*x[2]) + math.Cos(x[1])/(2+x[3]) })
	lasso  = recipe.Recipe{Fit: recipe.Fit{Method: recipe.WeightedLasso}}
)

func mustTrain(t *testing.T, set *samples.Set, r recipe.Recipe) *model.Model {
	t.Helper()
	m, err := Train(t.Context(), set, r, Options{})
	if err != nil {
		t.Fatal(err)
	}
	// JSON refuses NaN and infinity.
	if _, err := json.Marshal(m.Manifest); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTheModelDependsOnlyOnTheDistinctSamples(t *testing.T) {
	set := smooth.Sample(50, 1)
	want := mustTrain(t, set, recipe.Recipe{})
	order := rand.New(rand.NewPCG(1, 1)).Perm(50)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	got := mustTrain(t, synthetic.WithRows(set, slices.Concat(order, order, order)), recipe.Recipe{})
	if !mat.Equal(got.Expansions[0].Coefficients, want.Expansions[0].Coefficients) || !reflect.DeepEqual(got.Manifest.Outputs, want.Manifest.Outputs) {
		t.Error("shuffling and tripling the rows, on other cores, changed the model")
	}
	if got.Manifest.Samples != 50 || got.Manifest.Data.Repeats != 100 {
		t.Errorf("%d samples and %d repeats", got.Manifest.Samples, got.Manifest.Data.Repeats)
	}
}

func TestADeclaredTransformIsCheckedBeforeAnyFit(t *testing.T) {
	set := smooth.Sample(30, 1)
	set.Outputs = append(set.Outputs, samples.Output{Name: "signed"})
	for row := range 30 {
		set.Outputs[0].Values[row][0] += 5
		set.Outputs[1].Values = append(set.Outputs[1].Values, []float64{float64(row - 10)})
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	steps := 0
	r := recipe.Recipe{Fit: recipe.Fit{Transform: recipe.TransformLog}}
	_, err := Train(t.Context(), set, r, Options{Progress: func(int, int) { steps++ }})
	if err == nil || !strings.Contains(err.Error(), "from -10 to 19") || steps > 0 {
		t.Errorf("after %d steps: %v", steps, err)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	set, scaled := smooth.Sample(60, 2), smooth.Sample(60, 2)
	for k := range set.Inputs {
		set.Inputs[k].Law, scaled.Inputs[k].Law = recipe.Law{}, recipe.Law{}
	}
	scaled.Points.Apply(func(_, k int, x float64) float64 { return []float64{1e-7 * x, 1e7 * x, 1e6 + x, x}[k] }, set.Points)
	for _, y := range scaled.Outputs[0].Values {
		y[0] *= 1e-30
	}
	if a, b := *mustTrain(t, set, recipe.Recipe{}).Manifest.Error.Bound, *mustTrain(t, scaled, recipe.Recipe{}).Manifest.Error.Bound; math.Abs(a/b-1) > 0.05 {
		t.Errorf("the bound moved from %g to %g", a, b)
	}
}

func TestRelatedRowsDoNotShrinkTheBound(t *testing.T) {
	rough := func(x []float64) float64 { return math.Sin(5*x[0]*x[1]) + math.Abs(x[2]) + 0.01*x[3] }
	p := synthetic.Scalar(4, rough)
	for name, change := range map[string]func(x []float64, copy int){
		"a sweep of one input": func(x []float64, copy int) { x[3] = math.Mod(x[3]+1+0.5*float64(copy), 2) - 1 },
		"fewer digits": func(x []float64, copy int) {
			for k := range x {
				x[k] *= 1 - 1e-5*float64(copy)
			}
		},
	} {
		const seeds = 4
		ratio := 1.0
		for seed := range uint64(seeds) {
			set := synthetic.WithRows(p.Sample(40, seed), slices.Repeat(method.All(40), 4))
			for i := range 160 {
				change(set.Points.RawRowView(i), i/40)
				set.Outputs[0].Values[i] = []float64{rough(set.Points.RawRowView(i))}
			}
			m := mustTrain(t, set, recipe.Recipe{})
			e := p.Error(m, 4000)
			if ratio *= math.Pow(*m.Manifest.Error.Estimate/e, 1.0/seeds); *m.Manifest.Error.Bound < e || !hasNote(m, "RelatedPoints") {
				t.Errorf("%s, seed %d: bound %g, error %g, notes %v", name, seed, *m.Manifest.Error.Bound, e, m.Manifest.Data.Notes)
			}
		}
		if ratio < 0.5 {
			t.Errorf("%s: the estimate is %g times the error", name, ratio)
		}
	}
}

func hasNote(m *model.Model, reason string) bool {
	for _, note := range m.Manifest.Data.Notes {
		if note.Reason == reason {
			return true
		}
	}
	return false
}

func TestFewSamples(t *testing.T) {
	_, err := Train(t.Context(), smooth.Sample(5, 1), recipe.Recipe{}, Options{})
	var bad *fault.Error
	if !errors.As(err, &bad) || bad.Reason != fault.TooFewSamples || !strings.Contains(err.Error(), "needs 6, and an error bound 20") {
		t.Errorf("five samples: %v", err)
	}
	if e := mustTrain(t, smooth.Sample(19, 1), recipe.Recipe{}).Manifest.Error; e.Bound != nil || !strings.Contains(e.Withheld, "needs 20") {
		t.Errorf("nineteen samples: %+v", e)
	}
	if e := mustTrain(t, smooth.Sample(20, 1), recipe.Recipe{}).Manifest.Error; e.Bound == nil {
		t.Errorf("twenty samples: %+v", e)
	}
}

func TestConstantsAndSpikes(t *testing.T) {
	set := synthetic.Scalar(2, func(x []float64) float64 { return 0.3 + x[0] - x[0] }).Sample(30, 1)
	m := mustTrain(t, set, recipe.Recipe{})
	if o := m.Manifest.Outputs[0]; !o.Constant || o.Terms != 1 || *o.Error.Bound != 0 || math.Abs(m.Predict(nil, []float64{0, 0})[0]-0.3) > 1e-15 {
		t.Errorf("an output that varies by rounding: %+v", o)
	}
	// One fold sees nothing but a constant.
	for i, y := range set.Outputs[0].Values {
		y[0] = indicator(i == 7)
	}
	if e := mustTrain(t, set, recipe.Recipe{}).Manifest.Error; *e.Bound < 1 {
		t.Errorf("a single spike has the bound %g", *e.Bound)
	}
	p := synthetic.Scalar(2, func(x []float64) float64 { return 1e9 + 1e-2*x[0]*x[1] })
	if e := p.Error(mustTrain(t, p.Sample(30, 1), recipe.Recipe{}), 500); e > 1e-3 {
		t.Errorf("a small variation on a large mean has the error %g", e)
	}
}

func TestAGrossOutlierIsNamed(t *testing.T) {
	set := smooth.Sample(80, 1)
	if m := mustTrain(t, set, recipe.Recipe{}); hasNote(m, "Outlier") {
		t.Errorf("clean samples: %v", m.Manifest.Data.Notes)
	}
	set.Outputs[0].Values[11][0] = -999
	notes := mustTrain(t, set, recipe.Recipe{}).Manifest.Data.Notes
	if !strings.Contains(fmt.Sprint(notes), fmt.Sprint("x1 = ", set.Points.At(11, 0))) {
		t.Errorf("got %v", notes)
	}
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func TestFailedRunsAreLeftOutOfOneOutputOnly(t *testing.T) {
	set := smooth.Sample(40, 1)
	partial := samples.Output{Name: "g", Values: slices.Clone(set.Outputs[0].Values)}
	clear(partial.Values[:25])
	set.Outputs = append(set.Outputs, partial)
	m := mustTrain(t, set, lasso).Manifest
	if m.Outputs[0].Samples != 40 || m.Outputs[1].Samples != 15 || m.Outputs[1].LeftOut != 25 || m.Outputs[0].Error.Bound == nil || m.Error.Bound != nil {
		t.Errorf("%+v", m.Outputs)
	}
}

func TestTheBoundIsThatOfThePrunedModel(t *testing.T) {
	for _, r := range []recipe.Recipe{{}, lasso} {
		r.Pruning.MaxTerms = 4
		m := mustTrain(t, smooth.Sample(100, 5), r)
		o, e := m.Manifest.Outputs[0], smooth.Error(m, 4000)
		if o.Terms != 4 || *o.Error.Bound < e || *o.Error.Bound > 2.5*e || o.Budget.Pruning < e/3 {
			t.Errorf("%s: %d terms, bound %g, error %g, pruning %g", o.Fit.Method, o.Terms, *o.Error.Bound, e, o.Budget.Pruning)
		}
	}
}

func TestFixedTransforms(t *testing.T) {
	p := synthetic.Scalar(3, func(x []float64) float64 { return math.Exp(12 * (x[0] + x[1] - x[2])) })
	for _, kind := range []recipe.Transform{recipe.TransformLog, recipe.TransformAuto} {
		m := mustTrain(t, p.Sample(60, 1), recipe.Recipe{Fit: recipe.Fit{Method: recipe.WeightedLasso, Transform: kind}})
		if got := m.Predict(nil, []float64{-0.5, 0, 0.5})[0]; math.Abs(got/math.Exp(-12)-1) > 1e-3 {
			t.Errorf("%s: predicted %g", kind, got)
		}
	}
	_, err := Train(t.Context(), smooth.Sample(30, 1), recipe.Recipe{Fit: recipe.Fit{Transform: recipe.TransformLog}}, Options{})
	if err == nil || !strings.Contains(err.Error(), "one sign") {
		t.Errorf("the logarithm of a signed output: %v", err)
	}
}

func TestPredictionsStayTameInTheTails(t *testing.T) {
	p := synthetic.Scalar(3, func(x []float64) float64 { return math.Abs(x[0]-0.3) + x[1]*x[2] })
	p.Draw = synthetic.Each(func(r *rand.Rand) float64 { return r.NormFloat64() })
	for _, r := range []recipe.Recipe{{}, lasso} {
		if got := mustTrain(t, p.Sample(150, 1), r).Predict(nil, []float64{30, 0, 0})[0]; math.Abs(got) > 60 {
			t.Errorf("%q: predicted %g", r.Fit.Method, got)
		}
	}
	line := synthetic.Scalar(2, func(x []float64) float64 { return x[0] - x[1] })
	if got := mustTrain(t, line.Sample(30, 1), recipe.Recipe{}).Predict(nil, []float64{3, -2})[0]; math.Abs(got-5) > 1e-3 {
		t.Errorf("a line extrapolates to %g", got)
	}
}

func TestNoiseIsToldFromApproximation(t *testing.T) {
	noisy := smooth
	noisy.Noise = 0.05
	set := noisy.Sample(300, 1)
	if b := mustTrain(t, set, recipe.Recipe{}).Manifest.Outputs[0].Budget; b.Measurement != 0 || b.Approximation < 0.05 {
		t.Errorf("with no repeats and nothing declared, all of the error is unexplained: %+v", b)
	}
	set = synthetic.WithRows(set, slices.Concat(method.All(300), method.All(100)))
	random := rand.New(rand.NewPCG(1, 1))
	for i := 300; i < 400; i++ {
		set.Outputs[0].Values[i] = []float64{smooth.Function(set.Points.RawRowView(i))[0] + 0.05*random.NormFloat64()}
	}
	o := mustTrain(t, set, recipe.Recipe{}).Manifest.Outputs[0]
	if found := o.Budget.Measurement * o.Error.Spread; math.Abs(found/0.05-1) > 0.2 || o.Forecast(0.01).NoiseFloor == 0 {
		t.Errorf("noise %g, forecast %+v", found, o.Forecast(0.01))
	}
	o = mustTrain(t, smooth.Sample(100, 1), recipe.Recipe{}).Manifest.Outputs[0]
	if f := o.Forecast(*o.Error.Bound / 4); o.Learning.Rate > -1 || f.Fewest <= 100 || f.Fewest > 200 || f.Samples < 400 {
		t.Errorf("rate %g, forecast %+v", o.Learning.Rate, f)
	}
}

func TestCancellingStopsTheFit(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Train(ctx, smooth.Sample(50, 1), recipe.Recipe{}, Options{Progress: func(_, _ int) { cancel() }})
	if cancel(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
