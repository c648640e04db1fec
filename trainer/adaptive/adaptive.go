// Package adaptive is the weighted fit with its weights and index set learned
// from the samples.
//
// Each coefficient has a normal prior, whose deviation is one over the term's
// weight. The fit alternates between the posterior mean under those priors and
// raising the evidence for them, through a model of how a term's variance
// depends on its multi-index. The same evidence chooses a transform of the
// output, a warp of each input, and ridge directions.
//
// The constants were chosen on the development suite of bench/accuracy.
package adaptive

import (
	"context"
	"math"

	"example.com/surrogate-operator/trainer/method"
)

// The schedule, in rounds. Each kind of freedom waits until the fit is good enough to judge it.
const (
	transformsFrom = 1
	warpsFrom      = 3
	// guardFrom lets the prior adapt to a transform before it must predict better than none.
	guardFrom   = 4
	ridgesFrom  = 6
	ridgeRounds = 4
	leastRounds = 12
	mostRounds  = 32
)

// Fit is the method.
func Fit(ctx context.Context, p *method.Problem) (*method.Fit, error) {
	room := scratches.Get().(*scratch)
	defer scratches.Put(room)
	l := newLearner(p, room)
	for range 2 {
		l.grow(l.budget())
	}
	l.run(ctx, ridgesFrom)
	l = l.tryRidges(ctx).converge(ctx).orFrom(ctx, method.Starts[*learner](p))
	if p.Final {
		l = l.takeTail(ctx)
	}
	// The start keeps only the shape, which is small.
	start := l.clone()
	start.points, start.stencil, start.scratch = nil, nil, nil
	// The shape was learned on one block of the samples. The rest refine the weights and the coefficients.
	if l.samples() < p.Points.RawMatrix().Cols+len(p.Derivatives) && ctx.Err() == nil {
		l.see(p, nil)
		l.round(false)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l.round(false)
	fit := l.finish(p.Final)
	fit.Start = start
	return fit, nil
}

// mostTerms caps the index set, which makes the cost linear in the samples beyond it.
const mostTerms = 2500

// budget returns the size of the index set. It starts small, while the rounds only find the largest terms.
func (l *learner) budget() int {
	const first, growth, perSample, fewest = 150, 1.3, 2.5, 200
	full := min(max(perSample*float64(l.samples()), fewest), mostTerms)
	// Among the samples, rounding hides a noise this small.
	// A fit that has reached it with samples to spare needs few terms.
	if m := float64(l.samples()); l.noise < 1e-14*m && l.freedom > m/50 && l.prior.ridges == 0 {
		full = min(full, 0.8*m)
	}
	return max(int(min(first*math.Pow(growth, float64(l.rounds)), full)), 2*len(l.axes))
}

// run does rounds, and returns the lowest of their costs.
// That of a round after a long step is no measure of where it leads.
func (l *learner) run(ctx context.Context, rounds int) (lowest float64) {
	for lowest = math.Inf(1); rounds > 0 && ctx.Err() == nil; rounds-- {
		l.round(true)
		lowest = min(lowest, l.cost)
	}
	return lowest
}

// gainOver returns how much more log evidence the learner has than another, for
// each sample. The error falls by about that share.
func (l *learner) gainOver(other *learner) float64 { return other.meanCost() - l.meanCost() }

func (l *learner) meanCost() float64 { return l.cost / float64(l.samples()) }

// tryRidges races the learner against a copy with one more ridge, for as long as the copy wins clearly.
func (l *learner) tryRidges(ctx context.Context) *learner {
	const ridgePenalty, clearGain = 3, 0.1
	for l.scalar() && !l.exact() && l.prior.ridges < min(maxRidges, len(l.axes)-1) {
		rival := l.clone()
		if !rival.addRidge() {
			break
		}
		lead := l.run(ctx, ridgeRounds) - rival.run(ctx, ridgeRounds)
		if !(lead > ridgePenalty) {
			break
		}
		if lead < clearGain*float64(l.samples()) {
			return rival
		}
		l = rival
	}
	return l
}

// converge goes on for as long as the evidence rises enough to matter.
func (l *learner) converge(ctx context.Context) *learner {
	for l.rounds < mostRounds && ctx.Err() == nil {
		next, gain := l.advance(ctx)
		if next == l || gain < worthwhile && next.rounds >= leastRounds {
			return next
		}
		l = next
	}
	return l
}

// worthwhile is the least gain that is a reason to advance again.
const worthwhile = 0.04

// advance returns a copy that is a few rounds further on, and its gain.
// If they clearly lower the evidence, it returns l.
func (l *learner) advance(ctx context.Context) (next *learner, gain float64) {
	const setback = -0.1
	next = l.clone()
	if next.run(ctx, 2); next.gainOver(l) < setback {
		next.run(ctx, 2) // A long step is often mended by the next.
	}
	if gain = next.gainOver(l); gain >= setback {
		return next, gain
	}
	return l, 0
}
