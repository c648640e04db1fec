package adaptive

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/surrogate-operator/model/basis"
)

// New terms are screened one at a time, and the pool is regressed as a matrix. Both must be the same model.
func TestNewTermsGetTheVarianceThatTheirCovariatesPredict(t *testing.T) {
	const inputs, ridges = 4, 2
	l := &learner{prior: newPrior(inputs), scratch: new(scratch)}
	for range inputs + ridges {
		l.variables = append(l.variables, basis.Variable{Family: basis.Legendre(5)})
	}
	for range ridges {
		l.prior.addRidge()
	}
	for b := range inputs + ridges {
		for a := range b {
			l.prior.adopt(a, b)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range l.prior.effects {
		l.prior.effects[i] = random.NormFloat64()
	}
	g, all := growth{learner: l, known: new(keys), threshold: math.Inf(-1)}, []int{0, 1, 2, 3, 4, 5}
	g.extend(&candidate{}, all)
	for j := 0; len(l.pool) < 2000; j++ {
		g.extend(&l.pool[j], all)
	}
	grown := l.clone().pool
	l.scratch.covariates.reset(l.prior, l.pool)
	l.predictVariances()
	for j, c := range grown {
		if want := l.pool[j].predicted; math.Abs(c.predicted-want) > 1e-10 {
			t.Fatalf("%v was given %g, and its covariates predict %g", c.term, c.predicted, want)
		}
	}
}
