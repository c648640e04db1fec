package fit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model/mark"
	"example.com/surrogate-operator/trainer/method"
)

// replicated returns 20 runs at each of 100 points, with results that are pure noise.
func replicated(result func(*rand.Rand) float64) *samples.Set {
	set, random := synthetic.WithRows(smooth.Sample(100, 1), slices.Repeat(method.All(100), 20)), rand.New(rand.NewPCG(1, 1))
	for i := range set.Outputs[0].Values {
		set.Outputs[0].Values[i] = []float64{result(random)}
	}
	return set
}

func TestEqualResultsOfTrueRepeatsAllCount(t *testing.T) {
	m := mustTrain(t, replicated(func(r *rand.Rand) float64 { return indicator(r.Float64() < 0.1) }), recipe.Recipe{})
	if got := m.Predict(nil, make([]float64, 4))[0]; math.Abs(got-0.1) > 0.03 {
		t.Errorf("one run in ten gives 1, and the prediction is %g", got)
	}
}

func TestTheIntervalIsThatOfOneRun(t *testing.T) {
	m := mustTrain(t, replicated((*rand.Rand).NormFloat64), recipe.Recipe{})
	if got := *m.Manifest.Outputs[0].Interval; got < 1.9 || got > 2.3 {
		t.Errorf("the 95%% interval of standard normal noise is %g", got)
	}
}

// differences is the Gram matrix of a field's slopes, to which a constant is nothing.
type differences struct{}

func (differences) Apply(dst, x []float64) {
	clear(dst)
	for k := range len(x) - 1 {
		dst[k], dst[k+1] = dst[k]+x[k]-x[k+1], x[k+1]-x[k]
	}
}

func TestVariationThatTheNormIgnoresIsNoted(t *testing.T) {
	for level, want := range map[float64]bool{0: false, 3: true} {
		p := synthetic.Problem{Inputs: 2, Function: func(x []float64) []float64 {
			return []float64{level*x[1] - x[0], level * x[1], level*x[1] + x[0]}
		}}
		set := p.Sample(40, 1)
		set.Outputs[0].Gram = differences{}
		if m := mustTrain(t, set, recipe.Recipe{}); hasNote(m, "NullSpace") != want {
			t.Errorf("level %g: %v", level, m.Manifest.Data.Notes)
		}
	}
}

func TestAnOutputThatVariesOnlyAtDesignedPointsIsNotConstant(t *testing.T) {
	p := synthetic.Scalar(3, func(x []float64) float64 { return max(x[0]-0.9, 0) })
	p.Arrange = func(points *mat.Dense, i int) {
		x := points.RawRowView(i)
		if x[0] *= 0.9; i >= 30 {
			x[0] = 0.95 + x[0]/20
			for k := range x {
				x[k], _ = mark.Snap(x[k], 2, -1, 1)
			}
		}
	}
	o := mustTrain(t, p.Sample(45, 1), recipe.Recipe{}).Manifest.Outputs[0]
	if o.HeldOut != 30 || o.Constant || *o.Error.Bound == 0 {
		t.Errorf("%d tests, constant: %t, and a bound of %g", o.HeldOut, o.Constant, *o.Error.Bound)
	}
}
