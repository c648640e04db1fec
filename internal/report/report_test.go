package report

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
)

// trained fills in what training would, as if every output had n samples, an error of 1% and a bound of 2%.
func trained(m *model.Model, n int) *model.Model {
	rng := rand.New(rand.NewPCG(1, 1))
	m.Points, m.Manifest.Samples = modeltest.Draw(rng, m.Manifest.Inputs, n), n
	for k := range m.Expansions {
		o, held := &m.Manifest.Outputs[k], &m.Expansions[k].HeldOut
		o.Samples, o.Interval, o.Budget = n, new(0.02), manifest.Budget{Approximation: 0.01, Measurement: 0.002}
		o.Error = manifest.Error{Estimate: new(0.01), Bound: new(0.02), Confidence: 0.95, Spread: 3}
		o.Learning = manifest.Learning{Rate: -1, Curve: []manifest.CurvePoint{{Samples: n / 4, Error: 0.03},
			{Samples: 3 * n / 4, Error: 0.01}}}
		for _, y := range mat.Col(nil, 0, m.PredictOutput(k, m.Points)) {
			residual := 0.01 * rng.NormFloat64()
			held.Actual, held.Predicted, held.Distances = append(held.Actual, y), append(held.Predicted, y+residual),
				append(held.Distances, math.Abs(residual))
		}
		if m.Expansions[k].IsField() {
			held.Curves, held.ActualCurves = []int{0, 1, 2}, m.PredictOutput(k,
				m.Points.Slice(0, 3, 0, len(m.Manifest.Inputs)).(*mat.Dense))
			held.PredictedCurves, held.Distances[2] = mat.DenseCopyOf(held.ActualCurves), 0.66
			held.PredictedCurves.Scale(1.2, held.PredictedCurves)
		}
		o.Fit.Members = []manifest.Member{{Name: "Polynomial", Weight: 0.25, Error: 0.03},
			{Name: "RadialKriging", Weight: 0.75, Error: 0.012}}
	}
	return m
}

func scalars(outputs, samples int) *model.Model {
	rng, inputs := rand.New(rand.NewPCG(2, 2)), modeltest.Uniform(8)
	expansions := make([]model.Expansion, outputs)
	for k := range expansions {
		expansions[k] = modeltest.Scalar(rng, modeltest.Variables(inputs), 100)
		expansions[k].Transform = model.Transform{Kind: recipe.TransformLog, Sign: 1, Min: -9, Max: 9}
	}
	return trained(modeltest.New(inputs, expansions...), samples)
}

const markup = `<img src=x onerror="document.title='run'"></text></svg>&amp;`

// awkward has a scalar, a field, a constant and a constant field, and markup wherever a user's text can be.
func awkward() *model.Model {
	rng, inputs := rand.New(rand.NewPCG(3, 3)), modeltest.Mixed()
	inputs[0].Name, inputs[1].Name, inputs[2].Name = markup, "<b>&\n温度", strings.Repeat("long_", 50)
	variables := modeltest.Variables(inputs)
	m := trained(modeltest.New(inputs, modeltest.Scalar(rng, variables, 30), modeltest.Field(rng, variables, 20, 2, 3000),
		model.Expansion{Terms: []basis.Term{{}}, Coefficients: mat.NewDense(1, 1, []float64{1e9})},
		model.Expansion{Offset: []float64{1, 1}, Columns: []string{"a", "b"}}), 50)
	m.Manifest.Outputs[0].Name, m.Manifest.Outputs[2].Constant = markup, true
	m.Manifest.Data.Scope, m.Manifest.Data.SetAsideCount = "The bound holds "+markup, 2
	m.Manifest.Data.SetAside = []manifest.BadFile{{Origin: manifest.Origin{File: markup, Line: 3}, Cause: markup}}
	m.Manifest.Data.Notes = []manifest.Note{{Reason: "ConstantInput", Message: markup}}
	return m
}

func write(t *testing.T, m *model.Model, o Options) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, m, o); err != nil {
		t.Fatal(err)
	}
	if bad := regexp.MustCompile(`NaN|Inf|%!|<img|<b>|<script|ZgotmplZ`).FindString(page.String()); bad != "" {
		t.Errorf("the page has %q in it", bad)
	}
	return page.String()
}

func TestTheVerdictComesFirst(t *testing.T) {
	noBound, dependent := scalars(1, 20), scalars(1, 20)
	noBound.Manifest.Outputs[0].Error = manifest.Error{Withheld: "too few samples"}
	noBound.Manifest.Outputs[0].Learning, noBound.Expansions[0].HeldOut = manifest.Learning{}, model.HeldOut{}
	dependent.Manifest.Data.Dependent = true
	useless, grouped := scalars(1, 20), scalars(1, 20)
	useless.Manifest.Outputs[0].Error.Estimate, useless.Manifest.Outputs[0].Error.Bound = new(1.02), new(1.3)
	grouped.Manifest.Dependence = []manifest.Group{{Inputs: []string{"x1", "x2"}}}
	levels := modeltest.Categories()
	categorical := trained(modeltest.New(levels, modeltest.Scalar(rand.New(rand.NewPCG(4, 4)),
		modeltest.Variables(levels), 12)), 50)
	for _, c := range []struct {
		model   *model.Model
		targets recipe.Targets
		want    []string
	}{
		{scalars(1, 100), recipe.Targets{}, []string{
			"The error bound is 2%", "With 95% confidence", "or 0.06 in its own units",
			"Predicted against held-out values", "Learning curve",
			"Sobol indices", "its 95% interval", "Main effects", "Coefficient decay", "Error budget", "Data quality",
		}},
		{scalars(1, 100), recipe.Targets{Target: 0.02}, []string{"The target is met", "target 2%"}},
		{scalars(1, 100), recipe.Targets{Target: 0.01}, []string{"The target is missed", " samples should meet it"}},
		{scalars(1, 100), recipe.Targets{Target: 0.001}, []string{"The target is missed",
			"What to do: noise alone is 0.002"}},
		{scalars(2, 100), recipe.Targets{Target: 0.1, Outputs: []recipe.OutputTarget{{Name: "y2",
			AbsoluteTarget: 0.03}}}, []string{"missed for 1 of 2 outputs", "error of y2"}},
		{scalars(1, 100), recipe.Targets{Target: 0.1, Outputs: []recipe.OutputTarget{{Name: "y9", Target: 0.1}}},
			[]string{"A target names no output", "y9"}},
		{scalars(1, 100), recipe.Targets{Target: 0.019999}, []string{"The target is missed", "at most 2% of",
			"The target is 1.9999%"}},
		{noBound, recipe.Targets{Target: 0.1}, []string{"There is no error bound yet", "too few samples to hold any out"}},
		{dependent, recipe.Targets{}, []string{"The inputs all depend on each other", "Dependent"}},
		{useless, recipe.Targets{}, []string{"The model is no better than the mean",
			"no better than always answering with the mean"}},
		{grouped, recipe.Targets{}, []string{"Sobol indices", "x1+x2", "Main effects", "no Gaussian copula fits"}},
		{categorical, recipe.Targets{}, []string{"Main effects", ">brass<", "categorical: steel, brass, 7075"}},
		{awkward(), recipe.Targets{}, []string{"The bound holds", "files were set aside", "note on the samples",
			"weight 0.75", "Held-out curves", "the worst: error 22%", "Mean field", "output is constant",
			"Set aside:", "line 3"}},
	} {
		rest := write(t, c.model, Options{Name: markup, Targets: c.targets})
		for _, want := range c.want {
			var found bool
			if _, rest, found = strings.Cut(rest, want); !found {
				t.Fatalf("the page lacks %q, or not in the order %q", want, c.want)
			}
		}
	}
}

func TestThePageClaimsNoMoreThanIsKnown(t *testing.T) {
	m := scalars(1, 20)
	m.Manifest.Data.Dependent, m.Manifest.Outputs[0].Error = true, manifest.Error{Withheld: "too few samples"}
	page := write(t, m, Options{})
	if !regexp.MustCompile(`Mean<dd>[^<]+ ± .*Standard deviation<dd>[^<]+ ± `).MatchString(page) ||
		strings.Contains(page, "Error budget") {
		t.Error("moments from 20 points need their errors, and there is no budget without an estimate")
	}
}

func TestAnyTargetCanBeDrawn(t *testing.T) {
	for _, target := range []float64{5e-324, 1e300} {
		own := []recipe.OutputTarget{{Name: "y1", Target: target}}
		page := write(t, scalars(1, 20), Options{Targets: recipe.Targets{Outputs: own}})
		if !strings.Contains(page, ">target ") {
			t.Errorf("the target %g is not on the learning curve", target)
		}
	}
}

func TestALargeModelHasASmallPage(t *testing.T) {
	m := scalars(40, 5000)
	m.Manifest.Outputs[33].Error.Bound = new(0.5)
	page := write(t, m, Options{})
	if len(page) > 1<<20 || strings.Count(page, `<section id="output-`) != mostSections ||
		!strings.Contains(page, `id="output-33"`) || !strings.Contains(page, "y40") {
		t.Errorf("the page has %d bytes, and must list every output and show the worst", len(page))
	}
}

func TestAThinnedCurveKeepsItsPeaks(t *testing.T) {
	values := make([]float64, 5000)
	values[1234], values[4321] = 7, -3
	_, positions := fieldAxis(make([]string, len(values)))
	line := trace(positions, values, 200)
	if _, _, low, high := plotter.XYRange(line); len(line) > 200 || low != -3 || high != 7 {
		t.Errorf("%d points reach from %g to %g", len(line), low, high)
	}
	if _, positions := fieldAxis([]string{"v@0.25", "v@4"}); positions[0] != 0.25 || positions[1] != 4 {
		t.Errorf("a curve is drawn at %v", positions)
	}
}

func TestFormats(t *testing.T) {
	tick := linearAxis("", 1e9, 1e9+1, 5).ticks[1]
	for want, got := range map[string]string{
		"1.24%": exactPercent(0.0124), "7.0001%": exactPercent(0.070001), "3.1e-7": percent(3.1e-7),
		"1230": number(1234, 3), "0.001%": percent(1e-5),
		"1000000000.5": tick.Label, "abc…yz": shorten("abcdefxyz", 6), "0": linearAxis("", -0.1, 1, 5).ticks[0].Label,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, size := range [][2]int{{1, 200}, {1, 100_000}, {1000, 200}} {
		b.Run(fmt.Sprintf("%d outputs, %d samples", size[0], size[1]), func(b *testing.B) {
			m := scalars(size[0], size[1])
			b.ReportAllocs()
			for b.Loop() {
				if err := Write(io.Discard, m, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
