package failure

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/trainer/design"
)

// learned returns in how many designs a region is found. Their runs share all but the last input in sweeps of a length.
func learned(t *testing.T, designs uint64, sweeps, length int, fails func(x []float64, sweep *rand.Rand) bool) int {
	t.Helper()
	p := synthetic.Scalar(4, floats.Sum)
	p.Arrange = func(points *mat.Dense, i int) { copy(points.RawRowView(i)[:3], points.RawRowView(i-i%length)) }
	found := 0
	for seed := range designs {
		d, err := design.New(p.Sample(sweeps*length, seed))
		if err != nil {
			t.Fatal(err)
		}
		failed := make([]bool, len(d.Rows))
		for j, rows := range d.Rows {
			failed[j] = fails(d.Points.RawRowView(j), rand.New(rand.NewPCG(seed, uint64(rows[0]/length))))
		}
		if k, err := Learn(t.Context(), d, failed); err != nil {
			t.Fatal(err)
		} else if k != nil {
			found++
		}
	}
	return found
}

func TestOnlyFailuresThatTheInputsForetellAreLearned(t *testing.T) {
	inSlab := func(x []float64, _ *rand.Rand) bool { return x[2] > 0.5 }
	atRandom := func(_ []float64, sweep *rand.Rand) bool { return sweep.Float64() < 0.2 }
	for name, c := range map[string]struct{ sweeps, length, designs, least, most int }{
		"few runs": {30, 1, 60, 54, 3}, "many runs": {80, 1, 5, 5, 0}, "sweeps": {25, 4, 20, 17, 3},
	} {
		if got := learned(t, uint64(c.designs), c.sweeps, c.length, inSlab); got < c.least {
			t.Errorf("%s: a slab was learned in only %d designs of %d", name, got, c.designs)
		}
		if got := learned(t, uint64(c.designs), c.sweeps, c.length, atRandom); got > c.most {
			t.Errorf("%s: failures at random were taken for a region in %d designs of %d", name, got, c.designs)
		}
	}
}

func TestSomePointAlwaysKeepsItsWeight(t *testing.T) {
	d, err := design.New(synthetic.Scalar(1, floats.Sum).Sample(60, 1))
	if err != nil {
		t.Fatal(err)
	}
	failed := make([]bool, len(d.Rows))
	for j := range failed {
		failed[j] = d.Points.At(j, 0) > 0
	}
	chance, err := Learn(t.Context(), d, failed)
	if err != nil {
		t.Fatal(err)
	}
	for other, want := range map[float64][]float64{-0.5: {0, 1}, 0.7: {1, 1}} {
		weights := []float64{1, 1}
		if Exclude(chance, mat.NewDense(1, 2, []float64{0.5, other}), weights); !slices.Equal(weights, want) {
			t.Errorf("the weights at 0.5 and %g are %v, want %v", other, weights, want)
		}
	}
}
