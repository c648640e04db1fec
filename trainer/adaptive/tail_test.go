package adaptive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

func TestATailsTermIsFittedAsIfItJoinedTheHead(t *testing.T) {
	const inputs, samples, head = 4, 300, 40
	random := rand.New(rand.NewPCG(1, 1))
	axis := method.Axis{Variable: basis.Variable{Weights: []float64{1}, Min: -1, Max: 1, Family: basis.Legendre(10)}}
	l := &learner{prior: newPrior(inputs), noise: 0.01, scratch: new(scratch), points: mat.NewDense(inputs, samples, nil)}
	for k := range inputs {
		axis.Variable.Inputs = []int{k}
		l.axes, l.variables = append(l.axes, axis), append(l.variables, axis.Variable)
	}
	l.points.Apply(func(int, int, float64) float64 { return 2*random.Float64() - 1 }, l.points)
	values := mat.NewDense(samples, 1, nil)
	values.Apply(func(i, _ int, _ float64) float64 { return math.Abs(l.points.At(0, i) + l.points.At(1, i)) }, values)
	l.stencil, l.plain.values = method.NewStencil(l.points, nil), values
	l.tabulate()
	for range 3 {
		l.grow(2 * head)
	}
	deviations := l.deviations()
	p := newPosterior(l.system(l.pool, deviations[:1+head], nil), l.noise, l.scratch)
	_, residuals := p.solve(values)
	var ratios []float64
	for j, got := range l.fitTail(l.pool[head:], deviations[head:], p, residuals) {
		terms := append(slices.Clone(l.pool[:head]), l.pool[head+j])
		joined := newPosterior(l.system(terms, append(slices.Clone(deviations[:1+head]), deviations[1+head+j]), nil), l.noise, l.scratch)
		coefficients, _ := joined.solve(values)
		// The score is exact, and only its precision is estimated.
		determined := joined.determined[1+head]
		if want := math.Abs(coefficients.At(1+head, 0)) / (1 - determined); math.Abs(math.Sqrt(got.square)/(1-got.determined)/want-1) > 1e-6 {
			t.Errorf("term %d: %+v, want a score of %g", j, got, want)
		}
		ratios = append(ratios, got.determined/determined)
	}
	if slices.Sort(ratios); len(ratios) != head || math.Abs(ratios[head/2]-1) > 0.15 {
		t.Errorf("determined is these multiples of the truth: %.2f", ratios)
	}
}
