package adaptive

import (
	"cmp"
	"context"
	"slices"

	"example.com/surrogate-operator/model/basis"
)

// Relay goes on from another search's shape, if that explains this problem
// better than its own. A search can end in a poor optimum that one on most of
// the same samples avoids, so the folds of a cross-validation serve as fresh starts.
func (s *Search) Relay(ctx context.Context, others []*Search) {
	const tries, roundsLeft, hopeless, clearGain = 2, 8, -0.1, 0.03
	own := s.learner
	if !own.scalar() || len(others) == 0 {
		return
	}
	others = slices.Clone(others)
	slices.SortStableFunc(others, func(a, b *Search) int { return cmp.Compare(a.learner.meanCost(), b.learner.meanCost()) })
	var best *learner
	for _, other := range others[:min(tries, len(others))] {
		l := own.withShape(other.learner)
		if l.run(ctx, 1); best == nil || l.cost < best.cost {
			best = l
		}
	}
	if !(best.gainOver(own) > hopeless) {
		return
	}
	best.rounds = min(best.rounds, mostRounds-roundsLeft)
	if best = best.converge(ctx); best.gainOver(own) > clearGain {
		s.learner = best
	}
}

// withShape returns a learner with the samples of l, and what another has learned.
func (l *learner) withShape(other *learner) *learner {
	c := other.clone()
	c.points, c.plain, c.clues, c.leastNoise, c.scratch = l.points, l.plain, nil, l.leastNoise, l.scratch
	c.variables = slices.Clone(c.variables)
	for k := len(c.axes); k < len(c.variables); k++ {
		c.variables[k] = c.ridge(slices.Clone(c.variables[k].Weights))
	}
	c.table = basis.NewTable(c.variables, c.points)
	if l.transforms != nil {
		c.transforms = new(*l.transforms)
		c.transforms.searches = other.transforms.searches
	}
	c.keepTransform()
	return c
}
