package adaptive

import (
	"math"

	"example.com/surrogate-operator/internal/kernel"
)

// A coefficient's variance is what its covariates predict, times one of these
// multiples. The large ones let a single term stand out from its kind, which
// is how sparse functions are recovered.
var mixture = [...]struct{ multiple, probability float64 }{{0.08, 0.15}, {1, 0.77}, {12, 0.077}, {500, 0.003}}

// statistics are what the samples say of one coefficient, with all the others' priors held fixed.
type statistics struct {
	// variance is the prior variance that it was fitted with.
	variance float64
	// square is its squared estimate over that variance.
	square     float64
	determined float64
}

// evidence is how the log evidence depends on the log of each coefficient's predicted variance.
type evidence struct {
	// The curvatures are safe ones for a Newton step.
	slopes, curvatures []float64
	// multiples has the one multiple of each variance that would shrink the coefficient as the mixture does.
	multiples []float64
}

// weigh returns the evidence at the pool's predicted variances, in the buffer.
func weigh(pool []candidate, all []statistics, buffer *kernel.Buffer) evidence {
	const count = len(mixture)
	n := len(pool)
	room := buffer.Vector((4 + 2*count) * n)
	e := evidence{room[:n], room[n : 2*n], room[2*n : 3*n]}
	ratios, precisions, likelihoods := room[3*n:4*n], room[4*n:][:count*n], room[(4+count)*n:]
	for j := range pool {
		ratios[j] = plausible(pool[j].predicted)
	}
	kernel.Exp(ratios)
	for j, s := range all {
		ratios[j] /= s.variance
		precision, exponent := precisions[count*j:][:count], likelihoods[count*j:][:count]
		signal := s.square / s.determined / 2
		for c := range count {
			precision[c] = 1 / (1 - s.determined + ratios[j]*mixture[c].multiple*s.determined)
		}
		// The widest component has the largest exponential, so none overflows.
		for c := range count {
			exponent[c] = max(signal*(precision[count-1]-precision[c]), -200)
		}
	}
	kernel.Exp(likelihoods)
	for j, s := range all {
		var total, seen, shrinking, shrunk float64
		for c, precision := range precisions[count*j:][:count] {
			weight := mixture[c].probability * math.Sqrt(precision) * likelihoods[count*j+c]
			total += weight
			weight *= precision
			shrunk += weight
			weight *= mixture[c].multiple
			seen, shrinking = seen+weight*precision, shrinking+weight
		}
		scale := ratios[j] / (2 * total)
		seen, expected := scale*s.square*seen, scale*s.determined*shrinking
		e.slopes[j], e.curvatures[j], e.multiples[j] = seen-expected, (seen+expected)/2, shrinking/shrunk
	}
	return e
}
