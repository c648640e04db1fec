package fit

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

var polynomialAlone = recipe.Recipe{Fit: recipe.Fit{Method: recipe.Polynomial}}

// withGradients returns a sample with each derivative, as change leaves it.
func withGradients(p synthetic.Problem, count int, change func(row, input int, g float64) float64) *samples.Set {
	set := p.Sample(count, 1)
	for row := range count {
		f := func(x []float64) float64 { return p.Function(x)[0] }
		gradient := fd.Gradient(nil, f, set.Points.RawRowView(row), &fd.Settings{Formula: fd.Central})
		for k, g := range gradient {
			gradient[k] = change(row, k, g)
		}
		set.Outputs[0].Gradients = append(set.Outputs[0].Gradients, gradient)
	}
	return set
}

func exactly(_, _ int, g float64) float64 { return g }

// gain returns how many times less a model's true error is than another's. One fit in twenty may pass
// its bound, which bench/accuracy measures. None should do so by far, as it would if a test leaked into its fold.
func gain(t *testing.T, p synthetic.Problem, m, over *model.Model) float64 {
	t.Helper()
	e, before := p.Error(m, 1000), p.Error(over, 1000)
	t.Logf("error %.3g from %.3g, bound %.3g", e, before, *m.Manifest.Error.Bound)
	if 2**m.Manifest.Error.Bound < e {
		t.Error("the error is over twice the bound")
	}
	return before / e
}

func TestGradientsLowerTheError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// A negative output of log-uniform inputs, so that the derivatives pass through both maps.
	powers := synthetic.Scalar(3, func(x []float64) float64 { return -x[0] * x[0] / (x[1] + 0.3*math.Sqrt(x[2]*x[0])) })
	powers.Law = recipe.Law{LogUniform: &recipe.Interval{Min: 1, Max: 9}}
	transformed := func(kind recipe.Transform) recipe.Recipe {
		return recipe.Recipe{Fit: recipe.Fit{Method: recipe.Polynomial, Transform: kind}}
	}
	pruned := polynomialAlone
	pruned.Pruning.MaxTerms = 50
	for name, c := range map[string]struct {
		problem synthetic.Problem
		recipe  recipe.Recipe
		change  func(row, input int, g float64) float64
		least   float64
	}{
		"by default": {smooth, recipe.Recipe{}, exactly, 10},
		"lasso":      {smooth, recipe.Recipe{Fit: recipe.Fit{Method: recipe.WeightedLasso, Transform: recipe.TransformNone}}, exactly, 3},
		"pruned":     {smooth, pruned, exactly, 5},
		"network":    {smooth, recipe.Recipe{Network: &recipe.Network{Activation: recipe.Tanh}}, exactly, 10},
		"logarithm":  {powers, transformed(recipe.TransformLog), exactly, 10},
		"reciprocal": {powers, transformed(recipe.TransformReciprocal), exactly, 10},
		"noisy":      {smooth, polynomialAlone, func(_, _ int, g float64) float64 { return g + 0.02*random.NormFloat64() }, 2},
		"some absent": {smooth, polynomialAlone, func(row, input int, g float64) float64 {
			if input == 3 || row%4 == 0 {
				return math.NaN()
			}
			return g
		}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			m := mustTrain(t, withGradients(c.problem, 25, c.change), c.recipe)
			if got := gain(t, c.problem, m, mustTrain(t, c.problem.Sample(25, 1), c.recipe)); got < c.least || hasNote(m, "BadGradient") {
				t.Errorf("a gain of %.3g, with the notes %v", got, m.Manifest.Data.Notes)
			}
		})
	}
}

func TestWrongGradientsAreNamedAndNotUsed(t *testing.T) {
	alone := mustTrain(t, smooth.Sample(25, 1), polynomialAlone)
	for along, factors := range map[string][]float64{"x1": {-1, 1, 1, 1}, "x2": {1, 1000, 1, 1}, "x1, x2, x3, x4": {-1, -1, -1, -1}} {
		m := mustTrain(t, withGradients(smooth, 25, func(_, k int, g float64) float64 { return factors[k] * g }), polynomialAlone)
		named := slices.ContainsFunc(m.Manifest.Data.Notes, func(n manifest.Note) bool { return strings.Contains(n.Message, "f (along "+along+")") })
		used := m.Manifest.Outputs[0].Derivatives
		if got := gain(t, smooth, m, alone); !named || got < 1 || used != 25*(4-strings.Count(along, "x")) {
			t.Errorf("wrong along %s: a gain of %.3g from %d derivatives, with the notes %v", along, got, used, m.Manifest.Data.Notes)
		}
	}
}

// Some solvers write the largest number where a slope is infinite.
func TestADerivativeTooLargeToSquareIsAbsent(t *testing.T) {
	for _, r := range []recipe.Recipe{polynomialAlone, lasso} {
		with := func(slope float64) manifest.Output {
			set := withGradients(smooth, 25, exactly)
			set.Outputs[0].Gradients[3][0] = slope
			return mustTrain(t, set, r).Manifest.Outputs[0]
		}
		want := with(math.NaN())
		for _, slope := range []float64{-1e160, math.MaxFloat64} {
			if got := with(slope); got.Derivatives != 99 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: a slope of %g changed the model, which has %d derivatives", r.Method(), slope, got.Derivatives)
			}
		}
	}
}

func TestCopiesOfGradientsChangeNothing(t *testing.T) {
	set := withGradients(smooth, 25, func(_, _ int, g float64) float64 { return g * (1 + 1e-9) })
	rows := slices.Repeat(method.All(25), 3)
	copies := synthetic.WithRows(set, rows)
	copies.Outputs[0].Gradients = method.Pick(set.Outputs[0].Gradients, rows)
	want, got := mustTrain(t, set, polynomialAlone), mustTrain(t, copies, polynomialAlone)
	if !mat.Equal(got.Expansions[0].Coefficients, want.Expansions[0].Coefficients) {
		t.Error("tripling the rows changed the model")
	}
}

func TestMethodsThatTakeNoGradientsRefuseThem(t *testing.T) {
	for _, m := range []recipe.Method{recipe.Kriging, recipe.LeastSquares} {
		_, err := Train(t.Context(), withGradients(smooth, 25, exactly), recipe.Recipe{Fit: recipe.Fit{Method: m}}, Options{})
		if bad, ok := errors.AsType[*fault.Error](err); !ok || bad.Reason != fault.InvalidSpec {
			t.Errorf("%s: %v", m, err)
		}
	}
}

// together returns the sets as one, in which the first is the target fidelity.
func together(sets ...*samples.Set) *samples.Set {
	all := *sets[0]
	all.Outputs = slices.Clone(all.Outputs)
	all.Outputs[0].Values = nil
	var points []float64
	for fidelity, set := range sets {
		points, all.Outputs[0].Values = append(points, set.Points.RawMatrix().Data...), append(all.Outputs[0].Values, set.Outputs[0].Values...)
		all.Fidelities = append(all.Fidelities, slices.Repeat([]int{fidelity}, len(set.Outputs[0].Values))...)
	}
	if o := &all.Outputs[0]; o.Gradients != nil {
		o.Gradients = slices.Concat(o.Gradients, make([][]float64, len(o.Values)-len(o.Gradients)))
	}
	all.Points = mat.NewDense(len(all.Fidelities), len(all.Inputs), points)
	return &all
}

// biased returns a cheaper version of a problem.
func biased(p synthetic.Problem, by float64) synthetic.Problem {
	exact := p.Function
	p.Function = func(x []float64) []float64 {
		y := exact(x)
		for k := range y {
			y[k] = (1-by)*y[k] + by*x[0]/10
		}
		return y
	}
	return p
}

func TestCheaperRunsLowerTheError(t *testing.T) {
	field := synthetic.Rod(4, 8, 0.5)
	for name, c := range map[string]struct {
		problem synthetic.Problem
		cheaper []*samples.Set
		used    int
	}{
		"apart":        {smooth, []*samples.Set{biased(smooth, 0.3).Sample(90, 2)}, 90},
		"three levels": {smooth, []*samples.Set{biased(smooth, 0.1).Sample(35, 1), biased(smooth, 0.5).Sample(90, 1)}, 65},
		"a field":      {field, []*samples.Set{biased(field, 0.2).Sample(90, 1)}, 65},
	} {
		t.Run(name, func(t *testing.T) {
			fine := c.problem.Sample(25, 1)
			m := mustTrain(t, together(append([]*samples.Set{fine}, c.cheaper...)...), polynomialAlone)
			o := m.Manifest.Outputs[0]
			if got := gain(t, c.problem, m, mustTrain(t, fine, polynomialAlone)); got < 4 || o.Samples != 25 || o.HeldOut != 25 || o.CheaperRuns != c.used {
				t.Errorf("a gain of %.3g, from %d samples, %d tests and %d cheaper runs", got, o.Samples, o.HeldOut, o.CheaperRuns)
			}
		})
	}
}

// wavy takes far more runs than it is given.
var wavy = synthetic.Scalar(5, func(x []float64) float64 {
	return math.Sin(2*x[0]+x[1]*x[2]) + math.Cos(1.5*x[3]-x[1])*x[4] + x[2]*x[0]*x[3]
})

func TestCheaperRunsWithShiftedInputsHelp(t *testing.T) {
	shifted := synthetic.Scalar(5, func(x []float64) float64 {
		return wavy.Function([]float64{x[0] + 0.04, x[1] - 0.06, 0.95 * x[2], x[3] + 0.05, x[4] - 0.03})[0]
	})
	cheap := shifted.Sample(200, 2)
	m := mustTrain(t, together(wavy.Sample(25, 1), cheap), polynomialAlone)
	if got := gain(t, wavy, m, mustTrain(t, cheap, polynomialAlone)); got < 4 {
		t.Errorf("a gain of %.3g over the cheap runs alone", got)
	}
}

func TestCheaperRunsAddToGradients(t *testing.T) {
	fine := withGradients(wavy, 20, exactly)
	m := mustTrain(t, together(fine, biased(wavy, 0.3).Sample(250, 2)), polynomialAlone)
	o := m.Manifest.Outputs[0]
	if got := gain(t, wavy, m, mustTrain(t, fine, polynomialAlone)); got < 3 || o.Derivatives != 100 || o.CheaperRuns != 250 {
		t.Errorf("a gain of %.3g, from %d derivatives and %d cheaper runs", got, o.Derivatives, o.CheaperRuns)
	}
}

func TestACheapRunAtATestsPointDoesNotShrinkTheBound(t *testing.T) {
	rough := synthetic.Scalar(2, func(x []float64) float64 { return x[0] + 0.3*math.Sin(90*x[0]*x[1]) })
	m := mustTrain(t, together(rough.Sample(25, 1), biased(rough, 0.1).Sample(50, 1)), recipe.Recipe{Fit: recipe.Fit{Method: recipe.Kriging}})
	if e, estimate := rough.Error(m, 1000), *m.Manifest.Error.Estimate; estimate < e/2 || m.Manifest.Outputs[0].CheaperRuns == 0 {
		t.Errorf("an error of %g is estimated as %g, with the notes %v", e, estimate, m.Manifest.Data.Notes)
	}
}

func TestUselessCheaperRunsChangeNothing(t *testing.T) {
	other := synthetic.Scalar(4, func(x []float64) float64 { return 5 + math.Cos(3*x[2]-2*x[3]) })
	fine := smooth.Sample(25, 1)
	got, want := mustTrain(t, together(fine, other.Sample(40, 1)), polynomialAlone), mustTrain(t, fine, polynomialAlone)
	if !mat.Equal(got.Expansions[0].Coefficients, want.Expansions[0].Coefficients) || !hasNote(got, "UnusedFidelity") {
		t.Errorf("the model changed, with the notes %v", got.Manifest.Data.Notes)
	}
}
