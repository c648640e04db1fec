package fit

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
)

func TestTheStoredMeansOfRepeatedRunsDoNotDependOnTheirOrder(t *testing.T) {
	p := synthetic.Scalar(2, floats.Sum)
	p.Noise, p.Arrange = 0.1, func(points *mat.Dense, i int) { points.SetRow(i, points.RawRowView(i-i%4)) }
	set := p.Sample(100, 1)
	clear(set.Outputs[0].Values[:4])
	before := mustTrain(t, set, recipe.Recipe{}).Expansions[0].Observed
	for runs := range slices.Chunk(set.Outputs[0].Values, 4) {
		copy(runs, [][]float64{runs[1], runs[3], runs[2], runs[0]})
	}
	after := mustTrain(t, set, recipe.Recipe{}).Expansions[0].Observed
	if !floats.Same(before, after) || floats.Count(math.IsNaN, after) != 1 {
		t.Errorf("the means %v became %v", before, after)
	}
}
