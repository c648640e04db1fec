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
	term basis.Term
	key  uint64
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
	g := growth{learner: l, known: &l.scratch.known, threshold: l.floor()}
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
}

// growth is the state of one call of grow.
type growth struct {
	*learner
	known *keys
	// threshold is the log variance that a new term must pass.
	threshold float64
	// factors is the memory of the new terms.
	factors []basis.Factor
	// Scratch space.
	rest     basis.Term
	weighted []float64
}

// extend raises the parent in its own variables and in the given ones.
func (g *growth) extend(parent *candidate, variables []int) {
	for i, f := range parent.term {
		g.rest = append(append(g.rest[:0], parent.term[:i]...), parent.term[i+1:]...)
		rest := g.prior.stem(g.rest)
		g.raise(&rest, parent.key-keyOf(f.Variable, f.Degree), f, g.stemEffects(&rest, f), nil)
	}
	var screen []float64
	if g.screening != nil && (parent.term == nil || len(parent.term) == 1 && parent.determined > 0.5) {
		g.weighted = slices.Grow(g.weighted[:0], g.width())[:g.width()]
		if g.scratch.table.Term(g.weighted, parent.term, 1); g.width() == len(g.screening) {
			kernel.MulTo(g.weighted, g.weighted, g.screening)
		}
		screen = g.weighted
	}
	whole := g.prior.stem(parent.term)
	withInput := g.stemEffects(&whole, basis.Factor{})
	for _, k := range variables {
		if slices.ContainsFunc(parent.term, func(f basis.Factor) bool { return f.Variable == k }) {
			continue
		}
		f, effects := basis.Factor{Variable: k}, withInput
		if k >= g.prior.inputs {
			effects = g.stemEffects(&whole, f)
		}
		g.raise(&whole, parent.key, f, effects, screen)
	}
}

// stemEffects returns those for the next two degrees of a factor.
func (g *growth) stemEffects(s *stem, f basis.Factor) (effects [2]float64) {
	for i := range effects {
		f.Degree = min(f.Degree+1, degreeLimit-1)
		effects[i] = g.prior.stemEffect(s, f)
	}
	return effects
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

// raise considers a stem, which has the given key, times the next two degrees of a factor. A term that the
// prior would turn away is still admitted if there is a screen, and it clearly explains the residual.
func (g *growth) raise(s *stem, key uint64, f basis.Factor, stemEffects [2]float64, screen []float64) {
	// The head start is in log variance.
	const headStart = 4
	pairs := g.prior.pairEffects(s.term, f.Variable)
	for i := range min(len(stemEffects), g.variables[f.Variable].Family.Degree()-f.Degree) {
		f.Degree++
		own := factorEffect(g.prior.effects, f.Variable, kindOf(f.Degree, len(s.term) > 0))
		predicted, excess := stemEffects[i]+pairs+own, 0.0
		if predicted <= g.threshold && screen == nil {
			continue
		}
		raised := key + keyOf(f.Variable, f.Degree)
		if !g.known.add(raised) {
			continue
		}
		if predicted <= g.threshold {
			if !g.explains(screen, g.scratch.table.Factor(f)) {
				continue
			}
			excess = g.threshold + headStart - predicted
		}
		term := g.product(s.term, f)
		g.pool = append(g.pool, candidate{term: term, key: raised, predicted: predicted, excess: excess})
	}
}

// product returns a new term. Most are soon dropped, so they are allocated many at a time.
func (g *growth) product(term basis.Term, f basis.Factor) basis.Term {
	const batch = 256
	size, at := len(term)+1, 0
	if len(g.factors) < size {
		g.factors = make([]basis.Factor, max(size, batch))
	}
	product := g.factors[:size:size]
	for g.factors = g.factors[size:]; at < len(term) && term[at].Variable < f.Variable; at++ {
		product[at] = term[at]
	}
	product[at] = f
	copy(product[at+1:], term[at:])
	return product
}
