package steer

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/modeltest"
	"example.com/surrogate-operator/trainer/fit"
	"example.com/surrogate-operator/trainer/suggest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func twoInputs(l recipe.Law) Situation {
	inputs := []recipe.Input{{Name: "a", Law: l}, {Name: "b", Law: l}}
	return Situation{Recipe: recipe.Recipe{Samples: recipe.Samples{Inputs: inputs}}, Slots: 8, Budget: 400}
}

var (
	uniform  = recipe.Law{Uniform: &recipe.Interval{Max: 1}}
	gaussian = recipe.Law{Normal: &recipe.Normal{StdDev: 1}}
)

// finish runs a Campaign to its end, and returns its last advice and the size of each batch.
func finish(t *testing.T, s *Situation, f func([]float64) float64) (advice Advice, batches []int) {
	t.Helper()
	inputs, _, _ := suggest.Declared(s.Recipe.Samples)
	var values []float64
	for {
		if advice = must(Advise(t.Context(), *s)); len(advice.Points) == 0 {
			return advice, batches
		}
		values, batches = append(values, slices.Concat(advice.Points...)...), append(batches, len(advice.Points))
		s.Samples = modeltest.Samples(inputs, mat.NewDense(len(values)/len(inputs), len(inputs), values),
			func(x []float64) []float64 { return []float64{f(x)} })
		s.Model = must(fit.Train(t.Context(), s.Samples, s.Recipe, fit.Options{}))
		s.Budget, s.Seed = s.Budget-len(advice.Points), s.Seed+1
	}
}

func TestBatchesShrinkAsTheTargetNears(t *testing.T) {
	s := twoInputs(uniform)
	s.Slots, s.Targets.Target = 20, 0.01
	advice, batches := finish(t, &s, func(x []float64) float64 { return math.Sin(5*x[0]) * math.Exp(x[0]*x[1]) })
	if !advice.Met || batches[0] != 20 || batches[len(batches)-1] >= 20 {
		t.Errorf("after batches of %v: %+v", batches, advice)
	}

	// A slightly tighter target needs a few more runs. One slow run holds none of them up, and many are waited for.
	s.Targets.Target = 0.5 * *s.Model.Manifest.Error.Bound
	few := must(Advise(t.Context(), s)).Points
	if s.Pending = few[:1]; len(few) >= 20 || len(must(Advise(t.Context(), s)).Points) != len(few)-1 {
		t.Errorf("%d points are wanted, and with one of them running, not one fewer", len(few))
	}
	if s.Pending = few; len(must(Advise(t.Context(), s)).Points) > 0 {
		t.Error("more points were given out while enough were running")
	}
}

func TestASecondRegionIsFoundBeforeTheProbabilityIsGiven(t *testing.T) {
	// Within 2.8 deviations of the centre, which is as far as drawn points go, nothing hints at the second.
	f := func(x []float64) float64 { return min(3.1-x[0], 20*(3.1+x[1])) }
	s := twoInputs(gaussian)
	s.Goal.Probability = &recipe.ProbabilityGoal{Output: "y", Below: new(0.0)}
	advice, batches := finish(t, &s, f)
	want := 1 - math.Pow(distuv.UnitNormal.CDF(3.1), 2)
	if p := advice.Probability; !advice.Met || math.Abs(p.Value-want) > 0.2*want || s.runs() > 100 {
		t.Errorf("after batches of %v: %s; want %.3g", batches, advice.Message, want)
	}
}

func TestAKinkedEventOfManyInputsIsNotChasedPastItsTolerance(t *testing.T) {
	s := twoInputs(gaussian)
	for _, name := range []string{"c", "d", "e", "f"} {
		s.Recipe.Samples.Inputs = append(s.Recipe.Samples.Inputs, recipe.Input{Name: name, Law: gaussian})
	}
	s.Slots, s.Goal.Probability = 20, &recipe.ProbabilityGoal{Output: "y", Below: new(0.0)}
	advice, batches := finish(t, &s, func(x []float64) float64 {
		return 3 - max(x[0]+x[1]+x[2], x[3]-x[4]+x[5])/math.Sqrt(3)
	})
	want := 1 - math.Pow(distuv.UnitNormal.CDF(3), 2)
	if p := advice.Probability; !advice.Met || math.Abs(p.Value-want) > 0.2*want || s.runs() > 130 {
		t.Errorf("after batches of %v: %s; want %.3g", batches, advice.Message, want)
	}
}

func TestGoalsOutOfReach(t *testing.T) {
	impossible := twoInputs(uniform)
	impossible.Goal.Probability = &recipe.ProbabilityGoal{Output: "y", Above: new(10.0)}
	noisy := twoInputs(uniform)
	noisy.Targets.Target, noisy.Slots = 0.01, 100
	for want, s := range map[string]Situation{"too small to find": impossible, "stopped lowering": noisy} {
		advice, batches := finish(t, &s, func(x []float64) float64 {
			noise := rand.New(rand.NewPCG(math.Float64bits(x[0]), math.Float64bits(x[1]))).NormFloat64()
			return x[0] + x[1]*x[1] + 5*s.Targets.Target*noise
		})
		if !advice.Unreachable || !strings.Contains(advice.Message, want) {
			t.Errorf("after batches of %v: %+v; want %q", batches, advice, want)
		}
	}
}
