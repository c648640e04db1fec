package suggest

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/mark"
	"example.com/surrogate-operator/model/modeltest"
	"example.com/surrogate-operator/trainer/fit"
)

func train(t *testing.T, inputs []manifest.Input, points *mat.Dense, f func([]float64) float64) *model.Model {
	t.Helper()
	m, err := fit.Train(t.Context(),
		modeltest.Samples(inputs, points, func(x []float64) []float64 { return []float64{f(x)} }), recipe.Recipe{},
		fit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func ask(t *testing.T, m *model.Model, o Options, count int, share float64) (*Suggestion, error) {
	t.Helper()
	a, err := New(t.Context(), m, o)
	if err != nil {
		return nil, err
	}
	return a.Next(t.Context(), count, share)
}

func nextFor(t *testing.T, m *model.Model, o Options, count int, share float64) *Suggestion {
	t.Helper()
	s, err := ask(t, m, o, count, share)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func next(t *testing.T, m *model.Model, count int) *Suggestion {
	t.Helper()
	return nextFor(t, m, Options{}, count, DefaultShare)
}

func stack(a, b *mat.Dense) *mat.Dense {
	var both mat.Dense
	both.Stack(a, b)
	return &both
}

func undeclared(inputs []manifest.Input) []manifest.Input {
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].Law = recipe.Law{}
	}
	return inputs
}

func smooth(x []float64) float64 { return math.Sin(x[0]/300) + math.Log1p(x[1])*x[3] + x[2]/100 }

func TestDesignedPointsAreNeverHeldOutInLaterRevisions(t *testing.T) {
	for _, inputs := range [][]manifest.Input{modeltest.Mixed(), undeclared(modeltest.Mixed())} {
		points := modeltest.Draw(rand.New(rand.NewPCG(1, 1)), modeltest.Mixed(), 40)
		m, drawn := train(t, inputs, points, smooth), 40
		for range 2 {
			s := next(t, m, 20)
			for j := range 20 {
				if x := s.Points.RawRowView(j); !m.Manifest.Inputs[0].Declared && m.Extrapolates(x) {
					t.Errorf("with no distribution declared, the point %v is outside the trained range", x)
				}
			}
			if s.Drawn != 5 || !mat.Equal(s.Points, next(t, m, 20).Points) {
				t.Errorf("%d of 20 points are drawn, or a second call gave others", s.Drawn)
			}
			s.Points.Apply(func(_, _ int, x float64) float64 { return float64(float32(x)) }, s.Points)
			points, drawn = stack(points, s.Points), drawn+s.Drawn
			m = train(t, inputs, points, smooth)
		}
		held, designed := m.Expansions[0].HeldOut.Points, mark.Find(m.Points)
		if m.Manifest.Samples != 80 || len(held) != drawn || designed == nil ||
			slices.ContainsFunc(held, func(j int) bool { return designed[j] }) {
			t.Errorf("%d distinct points, of which %d are held out, want 80 and %d", m.Manifest.Samples, len(held),
				drawn)
		}
	}
}

// This is a short form of the study in bench/suggest.
func TestSuggestedPointsBeatRandomOnes(t *testing.T) {
	f := func(x []float64) float64 {
		return math.Exp(-4*(x[0]-0.3)*(x[0]-0.3)-3*x[1]*x[1]) + math.Sin(3*x[0]*x[1])
	}
	rng, inputs := rand.New(rand.NewPCG(2, 2)), modeltest.Uniform(2)
	fresh := modeltest.Draw(rng, inputs, 2000)
	errorWith := func(points *mat.Dense) (sum float64) {
		for j, y := range train(t, inputs, points, f).PredictBatch(fresh).RawMatrix().Data {
			sum = math.Hypot(sum, y-f(fresh.RawRowView(j)))
		}
		return sum
	}
	var ratios []float64
	for range 5 {
		start := modeltest.Draw(rng, inputs, 40)
		suggested := next(t, train(t, inputs, start, f), 30).Points
		ratios = append(ratios,
			errorWith(stack(start, modeltest.Draw(rng, inputs, 30)))/errorWith(stack(start, suggested)))
	}
	if ratio := stat.GeometricMean(ratios, nil); !(ratio >= 1.2) {
		t.Errorf("the errors of random points over those of suggested ones are %.2f", ratios)
	}
}

func TestWhereTheShareCannotBeKept(t *testing.T) {
	rng, inputs := rand.New(rand.NewPCG(3, 3)), modeltest.Uniform(2)
	tied, levels := modeltest.Draw(rng, inputs, 100), modeltest.Draw(rng, inputs, 100)
	for j := range 100 {
		tied.Set(j, 1, math.Pow(tied.At(j, 0), 2)+0.1*tied.At(j, 1))
		levels.SetRow(j, []float64{float64(j % 10), float64(j / 10)})
	}
	f := func(x []float64) float64 { return math.Sin(x[0]) + x[1] }
	for note, c := range map[string]struct {
		model *model.Model
		drawn int
	}{
		"depend on each other": {train(t, undeclared(inputs), tied, f), 0},
		"finely enough":        {train(t, undeclared(inputs), levels, f), 12},
		"no error bound":       {train(t, inputs, modeltest.Draw(rng, inputs, 10), f), 12},
		"No output varies": {train(t, inputs, modeltest.Draw(rng, inputs, 30), func([]float64) float64 {
			return 1
		}), 12},
	} {
		s := next(t, c.model, 12)
		if s.Drawn != c.drawn || !strings.Contains(s.Note, note) {
			t.Errorf("%d drawn and the note %q, want %d and %q", s.Drawn, s.Note, c.drawn, note)
		}
		first := mat.Col(nil, 0, s.Points)
		if floats.Mul(first, first); c.drawn == 0 && stat.Correlation(first, mat.Col(nil, 1, s.Points), nil) < 0.6 {
			t.Errorf("the points do not keep the inputs' dependence:\n%v", mat.Formatted(s.Points))
		}
	}
}

func TestAFirstDesignHasOnePointInEachStratum(t *testing.T) {
	const n = 50
	var declared []recipe.Input
	for _, in := range modeltest.Mixed() {
		declared = append(declared, recipe.Input{Name: in.Name, Law: in.Law})
	}
	s, err := First(recipe.Samples{Inputs: declared}, n, 1)
	if err != nil || mark.Find(s.Points) != nil {
		t.Fatalf("the design is marked, or: %v", err)
	}
	for i, in := range modeltest.Mixed() {
		strata := make([]float64, n)
		for j := range n {
			strata[int(n*law.Of(&in).CDF(s.Points.At(j, i)))]++
		}
		if floats.Max(strata) != 1 {
			t.Errorf("%s has %v points in its strata", in.Name, strata)
		}
	}
}

func TestPendingPointsAreNotSuggestedAgain(t *testing.T) {
	inputs := modeltest.Uniform(2)
	m := train(t, inputs, modeltest.Draw(rand.New(rand.NewPCG(4, 4)), inputs, 30), func(x []float64) float64 {
		return math.Sin(4*x[0]) * math.Cos(3*x[1])
	})
	pending := rowsOf(nextFor(t, m, Options{}, 5, 0).Points)
	// This sums, over some seeds, how near a batch comes to a pending point.
	distance := func(o Options) (sum float64) {
		for o.Seed = 1; o.Seed <= 6; o.Seed++ {
			least := math.Inf(1)
			for _, point := range rowsOf(nextFor(t, m, o, 5, 0).Points) {
				_, square := nearest(pending, point)
				least = min(least, math.Sqrt(square))
			}
			sum += least
		}
		return sum
	}
	if told, untold := distance(Options{Pending: pending}), distance(Options{}); !(told > 2*untold) {
		t.Errorf("the next points are %.2f from the pending ones, and %.2f if nothing is said of those", told, untold)
	}
	drawn := 0
	for range 8 {
		s := nextFor(t, m, Options{Pending: pending}, 1, DefaultShare)
		pending, drawn = append(pending, s.Points.RawRowView(0)), drawn+s.Drawn
	}
	if drawn != 2 {
		t.Errorf("%d of 8 points that were asked for one at a time are drawn, want 2", drawn)
	}
}

func TestPointsKeepLevelsCountsAndCorrelations(t *testing.T) {
	unit := recipe.Law{Uniform: &recipe.Interval{Max: 1}}
	declared := recipe.Samples{
		Inputs: []recipe.Input{
			{Name: "a", Law: unit}, {Name: "b", Law: unit},
			{Name: "material", Law: recipe.Law{Categorical: &recipe.Categorical{Levels: []recipe.Level{"steel", "brass",
				"oak"}}}},
			{Name: "fins", Law: recipe.Law{Integer: &recipe.Integer{Min: 2, Max: 40}}},
			{Name: "cells", Law: recipe.Law{Integer: &recipe.Integer{Min: 1000, Max: 9000}}},
		},
		Correlations: []recipe.Correlation{{Inputs: []string{"a", "b"}, Rank: 0.9}},
	}
	first, err := First(declared, 60, 1)
	if err != nil {
		t.Fatal(err)
	}
	set := modeltest.Samples(first.Inputs, first.Points, func(x []float64) []float64 {
		return []float64{math.Sin(3*x[0]+x[2]) + x[1]*x[3]/20 + math.Log(x[4])}
	})
	set.Correlations = declared.Correlations
	m, err := fit.Train(t.Context(), set, recipe.Recipe{}, fit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	more := next(t, m, 40)
	for _, s := range []*Suggestion{first, more} {
		if r := stat.Correlation(mat.Col(nil, 0, s.Points), mat.Col(nil, 1, s.Points), nil); r < 0.7 {
			t.Errorf("a and b have a correlation of %.2f", r)
		}
		for _, x := range rowsOf(s.Points) {
			if !s.Inputs[2].IsLevel(x[2]) || x[3] != math.Round(x[3]) || x[3] < 2 || x[3] > 40 ||
				x[4] != math.Round(x[4]) {
				t.Errorf("the point %v cannot be run", x)
			}
		}
	}
	designed := mark.Find(stack(first.Points, more.Points))
	if found := len(slices.DeleteFunc(designed, func(is bool) bool { return !is })); found != 30 {
		t.Errorf("%d of 30 designed points are recognised", found)
	}
}

func TestARareProbabilityOfAnExactModel(t *testing.T) {
	gaussian := law.Declare("", recipe.Law{Normal: &recipe.Normal{StdDev: 1}})
	inputs := slices.Repeat([]manifest.Input{gaussian}, 4)
	for i := range inputs {
		inputs[i].Name = string(rune('a' + i))
	}
	points := modeltest.Draw(rand.New(rand.NewPCG(5, 5)), inputs, 40)
	points.Scale(2, points)
	m := train(t, inputs, points, func(x []float64) float64 { return floats.Sum(x) / 2 })
	for _, event := range []analysis.Event{{Threshold: 4.5}, {Threshold: -3, Below: true}, {Threshold: -1}} {
		a, err := New(t.Context(), m, Options{Event: &event})
		if err != nil {
			t.Fatal(err)
		}
		want := distuv.UnitNormal.Survival(event.Threshold)
		if event.Below {
			want = 1 - want
		}
		if e := a.Estimate; math.Abs(e.Value-want) > e.Error || e.Error > 0.3*want {
			t.Errorf("%+v has the probability %v, want %.3g", event, e, want)
		}
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	m := modeltest.New(modeltest.Uniform(1))
	errorOf := func(_ *Suggestion, err error) error { return err }
	for want, err := range map[string]error{
		"is a pattern": errorOf(First(recipe.Samples{Inputs: []recipe.Input{{Name: "x*",
			Law: m.Manifest.Inputs[0].Law}}}, 5, 0)),
		"has no distribution": errorOf(First(recipe.Samples{Inputs: []recipe.Input{{Name: "x"}}}, 5, 0)),
		"the count":           errorOf(ask(t, m, Options{}, MaxCount+1, 0)),
		"random share":        errorOf(ask(t, m, Options{}, 1, 25)),
		"no output":           errorOf(ask(t, m, Options{Outputs: []string{"z"}}, 1, 0)),
		"one scalar":          errorOf(ask(t, m, Options{Event: &analysis.Event{}}, 1, 0)),
	} {
		if _, ok := errors.AsType[*fault.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault with %q", err, want)
		}
	}
}

func TestSuggestedPointsGiveAOneAtATimeStudyItsBound(t *testing.T) {
	for _, inputs := range [][]manifest.Input{modeltest.Uniform(4), undeclared(modeltest.Uniform(4))} {
		points := modeltest.Draw(rand.New(rand.NewPCG(1, 1)), modeltest.Uniform(4), 40)
		points.Apply(func(j, i int, x float64) float64 {
			if j%4 == i {
				return x
			}
			return 0
		}, points)
		s := next(t, train(t, inputs, points, floats.Sum), 20)
		if size := mat.Norm(s.Points, 2) / math.Sqrt(80); s.Drawn != 20 || size < 0.4 {
			t.Errorf("%d of 20 points are drawn, and their values lie about %g from the base point's", s.Drawn, size)
		}
		if m := train(t, inputs, stack(points, s.Points), floats.Sum); m.Manifest.Error.Bound == nil {
			t.Error(m.Manifest.Error.Withheld)
		}
	}
}
