package adaptive

import (
	"cmp"
	"context"
	"slices"
)

// orFrom returns the learner, or one that goes on from another's shape if that explains the problem clearly better.
func (l *learner) orFrom(ctx context.Context, starts []*learner) *learner {
	const tries, roundsLeft, hopeless, clearGain = 2, 8, -0.1, 0.03
	if !l.scalar() || len(starts) == 0 {
		return l
	}
	slices.SortStableFunc(starts, func(a, b *learner) int { return cmp.Compare(a.meanCost(), b.meanCost()) })
	var best *learner
	for _, start := range starts[:min(tries, len(starts))] {
		warm := l.withShape(start)
		if warm.run(ctx, 1); best == nil || warm.cost < best.cost {
			best = warm
		}
	}
	if !(best.gainOver(l) > hopeless) {
		return l
	}
	best.rounds = min(best.rounds, mostRounds-roundsLeft)
	if best = best.converge(ctx); best.gainOver(l) > clearGain {
		return best
	}
	return l
}

// withShape returns a learner with the samples of l, and what another has learned.
func (l *learner) withShape(other *learner) *learner {
	c := other.clone()
	c.points, c.plain, c.screening, c.leastNoise, c.scratch = l.points, l.plain, nil, l.leastNoise, l.scratch
	c.stencil, c.variables = l.stencil, slices.Clone(c.variables)
	if c.precisions == nil || l.precisions == nil {
		c.precisions = l.precisions
	}
	for k := len(c.axes); k < len(c.variables); k++ {
		c.variables[k] = c.ridge(slices.Clone(c.variables[k].Weights))
	}
	if l.transforms != nil {
		c.transforms = new(*l.transforms)
		c.transforms.searches = other.transforms.searches
	}
	c.keepTransform()
	return c
}
