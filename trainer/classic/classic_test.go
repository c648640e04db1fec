package classic

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
	"example.com/surrogate-operator/trainer/solver"
)

func cube(d, degree int) []method.Axis {
	axes := make([]method.Axis, d)
	for k := range axes {
		axes[k] = method.Axis{Name: fmt.Sprint("x", k), Variable: basis.Variable{Inputs: []int{k}, Weights: []float64{1}, Min: -1, Max: 1, Family: basis.Legendre(degree)}}
	}
	return axes
}

func variables(axes []method.Axis) []basis.Variable { return (&method.Problem{Axes: axes}).Variables() }

type function func(x []float64) []float64

func (f function) sample(seed uint64, d, m int, noise float64) *method.Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	p := &method.Problem{Axes: cube(d, 40), Points: mat.NewDense(d, m, nil)}
	p.Points.Apply(func(int, int, float64) float64 { return 2*random.Float64() - 1 }, p.Points)
	var values []float64
	for i := range m {
		for _, value := range f(mat.Col(nil, i, p.Points)) {
			values = append(values, value+noise*random.NormFloat64())
		}
	}
	p.Values = mat.NewDense(m, len(values)/m, values)
	return p
}

// miss returns the root-mean-square error at fresh points.
func (f function) miss(fit *method.Fit) float64 {
	const m = 2000
	p := f.sample(99, len(fit.Variables), m, 0)
	var misses mat.Dense
	misses.Mul(basis.Features(fit.Variables, fit.Terms, p.Points).T(), fit.Coefficients)
	misses.Sub(&misses, p.Values)
	return mat.Norm(&misses, 2) / math.Sqrt(m)
}

var (
	// sparse is a field of three terms besides the constant.
	sparse function = func(x []float64) []float64 { return []float64{x[0] + x[1]*x[2], 3*x[3]*x[3] - 1 - x[0]} }
	smooth function = func(x []float64) []float64 { return []float64{math.Sin(x[0] + x[1]/2 + x[2]/4)} }
)

func mustFit(t *testing.T, m method.Method, p *method.Problem) *method.Fit {
	t.Helper()
	fit, err := m(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	if rows, _ := fit.Coefficients.Dims(); len(fit.Terms[0]) != 0 || rows != len(fit.Terms) || len(fit.Priors) != rows || fit.Report.Unpruned != rows {
		t.Fatalf("the parts of the fit do not match: %+v", fit)
	}
	return fit
}

func TestLassoRecoversASparseField(t *testing.T) {
	fit := mustFit(t, WeightedLasso(recipe.Fit{}), sparse.sample(1, 6, 60, 0))
	if miss := sparse.miss(fit); len(fit.Terms) != 4 || miss > 1e-7 {
		t.Errorf("the error is %g, with the terms %v", miss, fit.Terms)
	}
	if r := fit.Report; r.Lambda != solver.DefaultLambda(60) || r.Candidates > 600 || r.Candidates < 400 || r.Order == 0 || r.DualityGap <= 0 || r.DualityGap > 1e-6 {
		t.Errorf("the report is %+v", r)
	}
}

func TestALargerLambdaKeepsFewerTerms(t *testing.T) {
	p, before := smooth.sample(1, 3, 80, 0.05), math.MaxInt
	for _, lambda := range []float64{0.01, 0.06, 0.2, 1} {
		fit := mustFit(t, WeightedLasso(recipe.Fit{Lambda: lambda}), p)
		if len(fit.Terms) >= before || fit.Report.Lambda != lambda {
			t.Errorf("lambda %g keeps %d terms, after %d", fit.Report.Lambda, len(fit.Terms), before)
		}
		before = len(fit.Terms)
	}
}

// In a corner of the cube the terms are all but dependent, and the nearest of them do not span the samples.
func TestASmallLambdaOnNearlyDependentTerms(t *testing.T) {
	for seed := range uint64(3) {
		p := smooth.sample(seed, 6, 100, 0.1)
		p.Points.Apply(func(_, _ int, x float64) float64 { return 0.7 + 0.2*x }, p.Points)
		if gap := mustFit(t, WeightedLasso(recipe.Fit{Lambda: 2e-5}), p).Report.DualityGap; gap > 1e-6 {
			t.Errorf("seed %d: the gap is %g", seed, gap)
		}
	}
}

func TestCrossValidatedLambda(t *testing.T) {
	for _, c := range []struct{ noise, gain float64 }{{0.2, 1.4}, {0, 0.8}} {
		gain := 1.0
		for seed := range uint64(3) {
			p := smooth.sample(seed, 6, 100, c.noise)
			gain *= math.Cbrt(smooth.miss(mustFit(t, WeightedLasso(recipe.Fit{}), p)) / smooth.miss(mustFit(t, WeightedLasso(recipe.Fit{CrossValidateLambda: true}), p)))
		}
		if gain < c.gain {
			t.Errorf("with the noise %g, the error falls by %.2f, want %.2f", c.noise, gain, c.gain)
		}
	}
}

func TestDescend(t *testing.T) {
	for name, c := range map[string]struct {
		loss func(float64) float64
		want float64
	}{
		"above":          {func(p float64) float64 { return 1 + math.Abs(p-2.5) }, 2.5},
		"below":          {func(p float64) float64 { return 1 + math.Abs(p+3.5) }, -3.5},
		"beyond a level": {func(p float64) float64 { return min(2, 1+math.Abs(p-4)) }, 4},
		"level":          {func(float64) float64 { return 1 }, 0},
		"zero":           {func(float64) float64 { return 0 }, 0},
	} {
		if got, err := descend(func(p float64) (float64, error) { return c.loss(p), nil }); err != nil || got != c.want {
			t.Errorf("%s: got %g, want %g; %v", name, got, c.want, err)
		}
	}
}

func TestRetrain(t *testing.T) {
	p := smooth.sample(1, 3, 100, 0)
	for name, m := range map[string]method.Method{"lasso": WeightedLasso(recipe.Fit{}), "least squares": LeastSquares(recipe.Fit{})} {
		fit := mustFit(t, m, p)
		all := make([]int, len(fit.Terms))
		for j := range all {
			all[j] = j
		}
		features := basis.Features(fit.Variables, fit.Terms, p.Points)
		if same, _, err := fit.Retrain(t.Context(), all, features); err != nil || !mat.EqualApprox(same, fit.Coefficients, 1e-5) {
			t.Errorf("%s: the same features give other coefficients; %v", name, err)
		}
		// Of the large terms alone, the new coefficients fit the samples better than the old.
		large := slices.DeleteFunc(all, func(j int) bool { return j > 0 && math.Abs(fit.Coefficients.At(j, 0)) < 0.1 })
		features = method.Rows(features, large)
		misfit := func(coefficients *mat.Dense) float64 {
			var r mat.Dense
			r.Mul(features.T(), coefficients)
			return floats.Distance(r.RawMatrix().Data, p.Values.RawMatrix().Data, 2)
		}
		if fewer, gap, err := fit.Retrain(t.Context(), large, features); err != nil || gap > 1e-6 || misfit(fewer) >= misfit(method.Rows(fit.Coefficients, large)) {
			t.Errorf("%s: retraining did not help; %v", name, err)
		}
	}
}

func TestLeastSquaresAgainstTheSVD(t *testing.T) {
	for _, c := range []struct{ d, degree, m int }{{4, 2, 15}, {4, 6, 500}, {1, 25, 45}} {
		f := function(func(x []float64) []float64 { return []float64{math.Exp(floats.Sum(x)), x[0]} })
		p := f.sample(2, c.d, c.m, 0)
		fit := mustFit(t, LeastSquares(recipe.Fit{IndexSet: &recipe.IndexSet{TotalDegree: int32(c.degree)}}), p)
		var svd mat.SVD
		var want mat.Dense
		svd.Factorize(basis.Features(fit.Variables, fit.Terms, p.Points).T(), mat.SVDThin)
		svd.SolveTo(&want, p.Values, len(fit.Terms))
		if !mat.EqualApprox(fit.Coefficients, &want, 1e-13*svd.Cond()) {
			t.Errorf("%+v: the coefficients differ", c)
		}
		values, s, cardinality := svd.Values(nil), fit.Report.Stability, 0.0
		for _, prior := range fit.Priors {
			cardinality += 1 / (prior * prior)
		}
		alpha, beta := floats.Min(values)*floats.Min(values)/float64(c.m), values[0]*values[0]/float64(c.m)
		if math.Abs(s.Alpha/alpha-1) > 1e-3 || math.Abs(s.Beta/beta-1) > 1e-6 || math.Abs(s.WeightedCardinality/cardinality-1) > 1e-12 {
			t.Errorf("%+v: got %+v, want %g, %g and %g", c, *s, cardinality, alpha, beta)
		}
	}
}

func TestLeastSquaresChoosesAStableSet(t *testing.T) {
	before := math.Inf(1)
	for _, m := range []int{12, 100, 1000} {
		fit := mustFit(t, LeastSquares(recipe.Fit{}), smooth.sample(3, 3, m, 0))
		if s, miss := fit.Report.Stability, smooth.miss(fit); s.Alpha < 0.1 || s.WeightedCardinality > 4*float64(m) || miss > before/2 {
			t.Errorf("%d samples: the error is %g after %g, with %+v", m, miss, before, *s)
		} else {
			before = miss
		}
	}
}

// With 8 inputs, 106 samples just admit the 53 terms of order 4, where four fifths of them admit 17.
func TestLeastSquaresTakesALargerSetOnlyIfItPredictsBetter(t *testing.T) {
	for want, f := range map[int]function{
		2: func(x []float64) []float64 { return []float64{floats.Sum(x)} },
		3: func(x []float64) []float64 { return []float64{floats.Dot(x, x)} },
		4: func(x []float64) []float64 { return []float64{x[0], 3 * x[1] * x[2]} },
	} {
		if got := mustFit(t, LeastSquares(recipe.Fit{}), f.sample(1, 8, 106, 0.3)).Report.Order; got != want {
			t.Errorf("the order is %d, want %d", got, want)
		}
	}
}

func TestLeastSquaresRefusesWhatTheSamplesCannotDetermine(t *testing.T) {
	quadratic := LeastSquares(recipe.Fit{IndexSet: &recipe.IndexSet{TotalDegree: 2}})
	_, err := quadratic(t.Context(), smooth.sample(1, 3, 9, 0))
	wantFault(t, err, fault.TooFewSamples, "10 terms needs at least as many")

	onCircle := smooth.sample(1, 3, 200, 0)
	for i, x := range onCircle.Points.RawRowView(0) {
		onCircle.Points.Set(1, i, math.Sqrt(1-x*x))
	}
	_, err = quadratic(t.Context(), onCircle)
	wantFault(t, err, fault.TooFewSamples, "cannot determine the 10 terms")
	if fit := mustFit(t, LeastSquares(recipe.Fit{}), onCircle); fit.Report.Order != 2 {
		t.Errorf("the default set has order %d", fit.Report.Order)
	}
}

func TestTooManyFeaturesAreRefused(t *testing.T) {
	_, err := WeightedLasso(recipe.Fit{IndexSet: &recipe.IndexSet{Order: 8}})(t.Context(), smooth.sample(1, 50, 25_000, 0))
	wantFault(t, err, fault.LimitExceeded, "the limit with 25000 samples is 20000")
}
