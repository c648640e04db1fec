package analysis_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/trainer/fit"
)

func train(t *testing.T, set *samples.Set) *model.Model {
	t.Helper()
	m, err := fit.Train(t.Context(), set, recipe.Recipe{}, fit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestIshigamiFrom200Samples(t *testing.T) {
	const a, b = 7, 0.1
	pi4 := math.Pow(math.Pi, 4)
	v1, v2, v13 := (1+b*pi4/5)*(1+b*pi4/5)/2, a*a/8.0, 8*b*b*pi4*pi4/225
	variance, worst := v1+v2+v13, 0.0
	for seed := range uint64(5) {
		m := train(t, synthetic.Ishigami.Sample(200, seed))
		s := analysis.New(m).Summarize(0, analysis.Options{})
		first, total := s.Sobol.First, s.Sobol.Total
		for name, pair := range map[string][2]float64{
			"mean": {*s.Mean, a / 2.0}, "variance": {s.Variance, variance}, "pair": {s.Sobol.Pairs[0].Index, v13 / variance},
			"first 1": {first["x1"], v1 / variance}, "first 2": {first["x2"], v2 / variance}, "first 3": {first["x3"], 0},
			"total 1": {total["x1"], (v1 + v13) / variance}, "total 2": {total["x2"], v2 / variance},
			"total 3": {total["x3"], v13 / variance},
		} {
			if worst = max(worst, math.Abs(pair[0]-pair[1])); !(math.Abs(pair[0]-pair[1]) <= 2e-3) {
				t.Errorf("seed %d: %s = %g by method %s, want %g", seed, name, pair[0], s.Method, pair[1])
			}
		}
	}
	t.Logf("the largest difference is %.1e", worst)
}

// This is a short form of the study in bench/suggest.
func TestIntervalsCoverFreshPoints(t *testing.T) {
	const fits, fresh = 12, 2000
	problem := synthetic.Scalar(3, func(x []float64) float64 { return math.Abs(x[0]) + math.Exp(x[1]*x[2]) })
	problem.Noise = 0.02
	var covered, width float64
	for seed := range uint64(fits) {
		m, test := train(t, problem.Sample(120, seed)), problem.Sample(fresh, fits+seed)
		var distances []float64
		for j := range fresh {
			predicted, actual := m.Predict(nil, test.Points.RawRowView(j))[0], test.Outputs[0].Values[j][0]
			if low, high, ok := m.Interval(0, predicted); ok && low <= actual && actual <= high {
				covered += 1.0 / (fits * fresh)
			}
			distances = append(distances, math.Abs(actual-predicted))
		}
		slices.Sort(distances)
		width += *m.Manifest.Outputs[0].Interval / distances[fresh*95/100] / fits
	}
	if covered < 0.94 || width > 2 {
		t.Errorf("95%% intervals cover %.1f%%, at %.2f times the width needed", 100*covered, width)
	}
}

// This is a short form of the study in bench/figures. The simulator has a kink, so the model's error is the main one.
func TestStatedErrorsReachTheSimulatorAndShrink(t *testing.T) {
	problem := synthetic.Scalar(2, func(x []float64) float64 { return math.Abs(x[0]) + x[1] })
	const fits = 5
	var stated [2][4]float64
	missed := 0
	for k, size := range []int{30, 120} {
		for seed := range uint64(fits) {
			s := analysis.New(train(t, problem.Sample(size, seed))).Summarize(0,
				analysis.Options{Thresholds: []float64{1.8}, Rough: true})
			for figure, f := range [][3]float64{
				{*s.Mean, 0.5, s.MeanError}, {s.Variance, 5.0 / 12, s.VarianceError},
				{s.Sobol.Total["x1"], 0.2, s.Sobol.TotalError["x1"]}, {s.Exceedances[0].Probability, 0.01, s.Exceedances[0].Error},
			} {
				if stated[k][figure] += f[2]; !(math.Abs(f[0]-f[1]) <= f[2]) {
					missed++
				}
			}
		}
	}
	if missed > 2*fits*4/10 {
		t.Errorf("%d of %d stated errors do not hold", missed, 2*fits*4)
	}
	for figure := range stated[0] {
		if !(stated[1][figure] < 0.7*stated[0][figure]) {
			t.Errorf("the errors do not all shrink: %v", stated)
		}
	}
}

func TestAnEstimatedDistributionAddsItsOwnError(t *testing.T) {
	const runs, fits = 50, 20
	// The variance is 1.2 only with the correlation, which some sets of runs show too weakly for it to be fitted.
	problem := synthetic.Scalar(3, func(x []float64) float64 { return x[0] - x[1] })
	problem.Draw = func(r *rand.Rand, x []float64) {
		synthetic.Each((*rand.Rand).NormFloat64)(r, x)
		x[1] = 0.4*x[0] + math.Sqrt(1-0.16)*x[1]
	}
	held := 0
	for seed := range uint64(fits) {
		s := analysis.New(train(t, problem.Sample(runs, seed))).Summarize(0, analysis.Options{Rough: true})
		for _, room := range []float64{s.MeanError - math.Abs(*s.Mean), s.VarianceError - math.Abs(s.Variance-1.2)} {
			if room >= 0 {
				held++
			}
		}
		if s.MeanError > 0.8 || s.MeanParts.Model > 1e-3 {
			t.Errorf("seed %d: the mean's error is %+v", seed, s.MeanParts)
		}
	}
	if held < 0.9*2*fits {
		t.Errorf("%d of %d stated errors hold", held, 2*fits)
	}
	problem.Draw, problem.Law = nil, recipe.Law{Normal: &recipe.Normal{StdDev: 1}}
	if s := analysis.New(train(t, problem.Sample(runs, 0))).Summarize(0, analysis.Options{}); s.MeanError > 1e-3 ||
		s.MeanParts.Distribution != 0 {
		t.Errorf("with declared laws, the mean's error is %+v", s.MeanParts)
	}
}

func TestAnEventThatNoRunShowsIsNotRuledOut(t *testing.T) {
	constant := synthetic.Scalar(2, func([]float64) float64 { return 0 })
	if p := analysis.New(train(t, constant.Sample(60, 1))).Probability(0,
		analysis.Event{Threshold: 0.5}); p.Value != 0 || p.Error < 0.049 {
		t.Errorf("60 runs at 0 give %+v", p)
	}
}

// The four-branch limit state is negative with the probability 2.2e-3, so 60 runs seldom show it.
func TestARareFailureIsWithinItsError(t *testing.T) {
	problem := synthetic.Scalar(2, func(x []float64) float64 {
		sum, difference := (x[0]+x[1])/math.Sqrt2, x[0]-x[1]
		return min(3+0.1*difference*difference-math.Abs(sum), 7/math.Sqrt2-math.Abs(difference))
	})
	problem.Law = recipe.Law{Normal: &recipe.Normal{StdDev: 1}}
	for seed := range uint64(3) {
		s := analysis.New(train(t, problem.Sample(60, seed))).Summarize(0, analysis.Options{Below: []float64{0}, Rough: true})
		if p := s.Below[0]; !(math.Abs(p.Probability-2.2e-3) <= p.Error) || p.Error > 0.2 {
			t.Errorf("seed %d: %+v", seed, p)
		}
	}
}

func TestChosenLevelsAreNoEstimateOfADistribution(t *testing.T) {
	problem, run := synthetic.Scalar(2, func(x []float64) float64 { return x[0] + 2*x[1] }), 0
	problem.Draw = func(_ *rand.Rand, x []float64) { x[0], x[1], run = 0.3*float64(run%7), 0.3*float64(run/7), run+1 }
	if s := analysis.New(train(t, problem.Sample(49, 1))).Summarize(0,
		analysis.Options{}); math.Abs(*s.Mean-2.7) > 1e-6 || s.MeanError > 1e-3 {
		t.Errorf("the mean over a grid's range is %g, with the error %+v", *s.Mean, s.MeanParts)
	}
}
