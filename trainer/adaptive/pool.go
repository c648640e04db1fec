package adaptive

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

// candidate is a term of the index set, other than the constant.
type candidate struct {
	term       basis.Term
	key        uint64
	covariates []covariate
	// The log variance of the coefficient is predicted by the covariates, plus the term's own excess.
	predicted, excess float64
	// coefficient and determined are from the last fit; coefficient is that of the first mode.
	coefficient, determined float64
}

func (c *candidate) logVariance() float64 { return c.predicted + c.excess }

// note records a fit of the term, whose coefficients are in units of the given prior deviation.
func (c *candidate) note(deviation float64, coefficients []float64, determined float64) statistics {
	c.coefficient, c.determined = coefficients[0]*deviation, determined
	return statistics{square(deviation), kernel.Dot(coefficients, coefficients), determined}
}

// plausible holds a log variance to what values of unit size allow.
func plausible(logarithm float64) float64 { return min(max(logarithm, -150), 1) }

// keys is a set of terms' keys, none of which is 0. They are hashes already, so it is much quicker than a map.
type keys struct {
	slots []uint64
	count int
}

// add reports whether the key is new.
func (s *keys) add(key uint64) bool {
	if 2*s.count >= len(s.slots) {
		old := s.slots
		s.slots, s.count = make([]uint64, max(2*len(old), 1024)), 0
		for _, key := range old {
			s.add(key)
		}
	}
	for at := key; ; at++ {
		switch slot := &s.slots[at&uint64(len(s.slots)-1)]; *slot {
		case key:
			return false
		case 0:
			*slot = key
			s.count++
			return true
		}
	}
}

// keyOf hashes a factor. A term's key is the sum over its factors; a collision would only cost a candidate.
func keyOf(variable, degree int) uint64 {
	if degree == 0 {
		return 0
	}
	z := uint64(variable<<8|degree) * 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// keep sorts the pool by falling variance, and cuts it to the budget and to the terms that could matter.
func (l *learner) keep(budget int) {
	// Integers sort quickest. The high half of each falls as the variance rises, and the low half is the index.
	const resolution = 1 << 16
	order := l.scratch.order[:0]
	for j := range l.pool {
		order = append(order, int64(-resolution*within(l.pool[j].logVariance(), 1e4))<<32|int64(j))
	}
	l.scratch.order = order
	slices.Sort(order)
	const fewest = 20
	kept, floor := l.scratch.pool[:0], l.floor()
	for _, key := range order[:min(budget, len(order))] {
		c := &l.pool[uint32(key)]
		if len(kept) >= fewest && c.logVariance() < floor {
			break
		}
		kept = append(kept, *c)
	}
	l.pool, l.scratch.pool = kept, l.pool
}

// floor is the log variance below which the samples could not tell a term from noise.
func (l *learner) floor() float64 {
	return math.Log(3e-3 * l.noise / float64(l.samples()))
}

// grow replaces the weakest candidates by neighbours of the strongest: terms
// one or two degrees higher in one variable. The strongest terms are raised in
// every variable, and weaker ones only in their own and the most important.
// The full hyperbolic cross is never built.
func (l *learner) grow(budget int) {
	l.keep(budget)
	g := growth{learner: l, known: &l.scratch.known, threshold: l.floor(), covariates: make([]covariate, 0, 64)}
	clear(g.known.slots)
	g.known.count = 0
	if len(l.pool) == budget {
		g.threshold = max(g.threshold, l.pool[budget-1].logVariance())
	}
	for j := range l.pool {
		g.known.add(l.pool[j].key)
	}
	variables := method.All(len(l.variables))
	appeal := func(k int) float64 { return l.prior.effects[of(k, importance)] + l.prior.effects[of(k, interacts)] }
	slices.SortStableFunc(variables, func(a, b int) int { return cmp.Compare(appeal(b), appeal(a)) })
	g.extend(&candidate{}, variables)
	parents := min(len(l.pool), max(l.samples(), 60))
	for rank := range parents {
		g.extend(&l.pool[rank], variables[:min(len(variables), max(6, 8*parents/(rank+1)))])
	}
	l.keep(budget)
	for j := range l.pool {
		if c := &l.pool[j]; c.covariates == nil {
			g.covariates = l.prior.covariates(g.covariates[:0], c.term, true)
			c.covariates = slices.Clone(g.covariates)
		}
	}
}

// growth is the state of one call of grow.
type growth struct {
	*learner
	known *keys
	// threshold is the log variance that a new term must pass.
	threshold float64
	// Scratch space.
	term       basis.Term
	covariates []covariate
	weighted   []float64
}

// extend raises the parent in its own variables and in the given ones.
func (g *growth) extend(parent *candidate, variables []int) {
	for _, f := range parent.term {
		g.raise(parent, f.Variable, nil)
	}
	var screen []float64
	if g.screening != nil && (parent.term == nil || len(parent.term) == 1 && parent.determined > 0.5) {
		g.weighted = slices.Grow(g.weighted[:0], g.width())[:g.width()]
		if g.scratch.table.Term(g.weighted, parent.term, 1); g.width() == len(g.screening) {
			kernel.MulTo(g.weighted, g.weighted, g.screening)
		}
		screen = g.weighted
	}
	for _, k := range variables {
		g.raise(parent, k, screen)
	}
}

// explains reports whether a parent times a factor clearly explains the residual. The screen
// is the parent's values. With no derivatives, it has the residual in it already.
func (g *growth) explains(screen, factor []float64) bool {
	const clearSignal = 10 // a squared z-score
	if len(screen) == len(g.screening) {
		return !(square(kernel.Dot(screen, factor)) < clearSignal*kernel.Dot(screen, screen))
	}
	products := g.stencil.Observe(floats.MulTo(g.scratch.term.Vector(len(screen)), screen, factor), 0)
	floats.Mul(products, g.screening)
	return square(floats.Sum(products)) > clearSignal*kernel.Dot(products, products)
}

// raise considers the parent's neighbours in one variable. A neighbour that the
// prior would turn away is still admitted if there is a screen, and it clearly explains the residual.
func (g *growth) raise(parent *candidate, k int, screen []float64) {
	// The head start is in log variance.
	const headStart = 4
	at, degree, rest := 0, 0, parent.term
	for ; len(rest) > 0 && rest[0].Variable < k; rest = rest[1:] {
		at++
	}
	if len(rest) > 0 && rest[0].Variable == k {
		degree, rest = rest[0].Degree, rest[1:]
	}
	for n := degree + 1; n <= min(degree+2, g.variables[k].Family.Degree()); n++ {
		key := parent.key - keyOf(k, degree) + keyOf(k, n)
		if !g.known.add(key) {
			continue
		}
		factor := basis.Factor{Variable: k, Degree: n}
		g.term = append(append(append(g.term[:0], parent.term[:at]...), factor), rest...)
		g.covariates = g.prior.covariates(g.covariates[:0], g.term, false)
		c := candidate{key: key, predicted: combine(g.covariates, g.prior.effects)}
		if c.predicted <= g.threshold {
			if screen == nil || degree > 0 || !g.explains(screen, g.scratch.table.Factor(factor)) {
				continue
			}
			c.excess = g.threshold + headStart - c.predicted
		}
		c.term = slices.Clone(g.term)
		g.pool = append(g.pool, c)
	}
}
