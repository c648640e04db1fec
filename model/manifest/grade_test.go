package manifest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/surrogate-operator/api/recipe"
)

func bounded(name string, bound float64) Output {
	return Output{Name: name, Error: Error{Bound: &bound, Spread: 2, Confidence: 0.95}}
}

func TestTheFurthestFromItsTargetComesFirst(t *testing.T) {
	outputs := []Output{bounded("met", 0.01), bounded("exempt", 0.9), bounded("missed", 0.03), {Name: "unbounded"}}
	g := NewGrade(outputs, recipe.Targets{Target: 0.02, Outputs: []recipe.OutputTarget{{Name: "exempt"}}})
	var order []int
	for _, s := range g.Outputs {
		order = append(order, s.Index)
	}
	if !slices.Equal(order, []int{3, 2, 0, 1}) || len(g.Missed()) != 2 || g.Met() {
		t.Errorf("the order is %v, with %d missed", order, len(g.Missed()))
	}
	const want = "the relative error of missed is at most 0.03 (0.06 in its units) with 95% confidence, and the target is 0.02"
	if got := g.Outputs[1].Claim(); got != want {
		t.Errorf("the claim is %q", got)
	}
}

func TestAMisspeltTargetIsNotMet(t *testing.T) {
	outputs := []Output{bounded("drag", 0.01)}
	for name, met := range map[string]bool{"drag": true, "darg": false} {
		g := NewGrade(outputs, recipe.Targets{Outputs: []recipe.OutputTarget{{Name: name, Target: 0.02}}})
		if g.Met() != met || slices.Contains(g.Unknown, name) == met {
			t.Errorf("%s: %+v", name, g)
		}
	}
}

func TestThePrintedFiguresAgreeWithTheVerdict(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		target := math.Pow(10, -6*rng.Float64())
		s := Standing{Output: bounded("y", target*(1+rng.NormFloat64()*math.Pow10(-2-rng.IntN(16)))), Target: target}
		if bound, shown := s.Shown(); *bound < s.Bound() || *bound > 1.011*s.Bound() || *bound > *shown != s.Missed() {
			t.Fatalf("%v against %v is shown as %v against %v", s.Bound(), target, *bound, *shown)
		}
	}
	if bound, target := (Standing{Output: bounded("y", 0.012301), Target: 0.02}).Shown(); *bound != 0.0124 ||
		*target != 0.02 {
		t.Errorf("three digits are %v and %v", *bound, *target)
	}
}
