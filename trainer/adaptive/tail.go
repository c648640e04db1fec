package adaptive

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// A round's cost grows with the square of its terms. So a large search fits only its strongest terms together. The
// rest are the tail, which counts as noise. Each of its terms is fitted alone to the residuals, so that it can prove
// itself and move up. The last step has no tail, and a fit that is kept takes it in before that. So a fold is a little
// worse than the fit that it measures, which errs on the safe side.

const firstTogether = 800

// head returns how many of the pool's terms a round fits together.
func (l *learner) head() int {
	if 4*min(len(l.pool), l.samples()) <= 5*l.together {
		return len(l.pool)
	}
	return l.together
}

// takeTail advances with more and more terms together, for as long as that pays. Later rounds have no tail.
func (l *learner) takeTail(ctx context.Context) *learner {
	for gain := worthwhile; gain >= worthwhile && l.head() < len(l.pool); {
		l.together += l.together / 2
		l, gain = l.advance(ctx)
	}
	l.together = mostTerms
	return l
}

// fitTail fits each of some terms as if it alone were added to a posterior with the given residuals.
// The deviations are those of a system of the terms. The posterior is of no use afterwards.
func (l *learner) fitTail(terms []candidate, deviations []float64, p *posterior, residuals *mat.Dense) []statistics {
	// What the samples add to a term's precision is the mean square of its score, for values
	// that are drawn from the prior.
	const draws = 23
	_, simulated := p.solve(p.simulate(rand.New(rand.NewPCG(uint64(l.rounds), 6)), draws, nil))
	var both mat.Dense
	both.Augment(simulated, residuals)
	scores := l.system(terms, deviations, nil).scores(1/p.noise, &both)
	all := make([]statistics, len(terms))
	for j := range terms {
		row := scores.RawRowView(j + 1)
		precision, coefficients := kernel.Dot(row[:draws], row[:draws])/draws, row[draws:]
		for mode := range coefficients {
			coefficients[mode] /= 1 + precision
		}
		all[j] = terms[j].note(deviations[j+1], coefficients, max(precision/(1+precision), 1e-200))
	}
	return all
}
