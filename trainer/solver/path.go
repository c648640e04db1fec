package solver

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

const (
	// maxSteps is several times the number of steps that a solve takes.
	maxSteps = 100
	// maxStalls steps in a row that hardly move show that the working set is too narrow.
	maxStalls = 6
	// A step goes at most these parts of the way to the boundary of a cone in
	// the working set, and of one outside it, which no barrier pushes back from.
	insideReach, outsideReach = 0.99, 0.9
)

// path follows the central path of a program, on which each cone has x·s = share mu, towards mu = 0.
type path struct {
	*program
	set      workingSet
	residual *cone
	newton   newton
	mu       float64
	// correlations is A U over all terms, and ahead is what the last step's full length would have made it.
	correlations, ahead *mat.Dense
	// radius is how far the next step is expected to move a correlation, for features of norm 1.
	radius float64
	// cautious keeps a wide working set, whatever the radius.
	cautious bool
}

// minimise returns a point within the tolerance, or else the best that it found.
// It tries the start, which may be nil, then no start, then a wider working set.
func (p *program) minimise(ctx context.Context, start *mat.Dense, tolerance float64) (candidate, error) {
	best := candidate{residual: norm(entries(p.values)), bound: p.lowerBound(p.firstDual())}
	if start != nil && !best.within(tolerance) {
		// A start that is not near the path shows in a short step, and would cost more steps than none.
		if t := p.newPath(false); t.warm(start) {
			t.follow(ctx, &best, tolerance, 0.3)
		}
	}
	for _, cautious := range []bool{false, true} {
		if !best.within(tolerance) && ctx.Err() == nil {
			t := p.newPath(cautious)
			t.cold()
			t.follow(ctx, &best, tolerance, 0)
		}
	}
	return best, ctx.Err()
}

// follow improves best until it is within the tolerance, or the steps stall, or one is no longer than shortest.
func (t *path) follow(ctx context.Context, best *candidate, tolerance, shortest float64) {
	for steps, stalls := 1, 0; ctx.Err() == nil; steps++ {
		length := t.step()
		if stalls++; length > 0.01 {
			stalls = 0
		}
		stuck := !(length > shortest) || stalls == maxStalls || steps == maxSteps || t.complementarity() < rounding/100
		dual := -kernel.Dot(entries(t.values), t.residual.s.tail)
		if stuck || t.complementarity() < max(5*tolerance*dual, 100*rounding) {
			m, k := t.values.Dims()
			best.bound = max(best.bound, t.lowerBound(mat.NewDense(m, k, t.residual.s.tail)))
			if length > 0 {
				best.improve(t.evaluate(t.sparse()), 1)
			}
			if stuck && !best.within(tolerance) {
				// Zeros are given up only for a much smaller gap.
				best.improve(t.evaluate(t.coefficients()), 0.1)
			}
			if stuck || best.within(tolerance) {
				return
			}
		}
		t.reselect(length)
	}
}

func (t *path) cones() []*cone { return append(slices.Clip(t.set.cones), t.residual) }

// shares is the sum of x·s on the central path at mu = 1.
func (t *path) shares() float64 { return float64(len(t.set.cones)) + t.residual.share }

// complementarity is the duality gap of the cones, were the point exactly feasible.
func (t *path) complementarity() float64 {
	sum := 0.0
	for _, c := range t.cones() {
		sum += c.x.dot(c.s)
	}
	return sum
}

// step takes one step of Mehrotra's predictor and corrector. It returns the
// shorter of the primal and the dual length, or 0 if rounding allows no step.
func (t *path) step() float64 {
	cones := t.cones()
	for _, c := range cones {
		if !c.scale() {
			return 0
		}
		c.predict()
	}
	if !t.newton.factor(t.program, t.residual) {
		return 0
	}
	misfit := t.misfit(t.coefficients())
	primal, dual := t.direction(misfit)
	primal, dual = min(primal, 1), min(dual, 1)
	now, predicted := t.complementarity(), 0.0
	for _, c := range cones {
		predicted += c.x.dot(c.s) + primal*c.dx.dot(c.s) + dual*c.x.dot(c.ds) + primal*dual*c.dx.dot(c.ds)
		c.fading = c.dx.head < -0.7*c.x.head && norm(c.dx.tail) >= 0.1*norm(c.x.tail)
	}
	for _, c := range cones {
		c.correct(predicted * predicted / (now * t.shares()))
	}
	primal, dual = t.direction(misfit)
	primal, dual = min(1, insideReach*primal), min(1, insideReach*dual, outsideReach*t.lookAhead())
	if !(primal > 0 && dual > 0) {
		return 0
	}
	for _, c := range cones {
		c.x.add(primal, c.dx)
		c.s.add(dual, c.ds)
	}
	floats.Scale(1-dual, entries(t.correlations))
	kernel.Axpy(dual, entries(t.ahead), entries(t.correlations))
	t.mu = t.complementarity() / t.shares()
	return min(primal, dual)
}

// direction finds each cone's step towards its target. The step also removes the
// misfit, and any drift of s from the correlations. It returns the longest
// primal and dual lengths that stay in the cones.
func (t *path) direction(misfit *mat.Dense) (primal, dual float64) {
	_, k := t.values.Dims()
	b, c := mat.DenseCopyOf(misfit), mat.NewDense(len(t.set.terms), k, nil)
	floats.Sub(entries(b), t.residual.target.tail)
	for i, cone := range t.set.cones {
		row := c.RawRowView(i)
		copy(row, cone.target.tail)
		cone.shrink(row)
		for l, correlation := range t.correlations.RawRowView(t.set.terms[i]) {
			row[l] += cone.s.tail[l] - correlation
		}
	}
	z, r := t.newton.solve(b, c, t.residual)
	for i, cone := range t.set.cones {
		copy(cone.dx.tail, z.RawRowView(i))
	}
	floats.AddTo(t.residual.dx.tail, t.residual.target.tail, entries(r))
	primal, dual = math.Inf(1), math.Inf(1)
	for _, cone := range t.cones() {
		cone.complete()
		primal, dual = min(primal, cone.x.reach(cone.dx)), min(dual, cone.s.reach(cone.ds))
	}
	return primal, dual
}

// lookAhead sets ahead, in a step's one pass over all features. It returns the
// longest dual length that breaks no constraint outside the working set.
func (t *path) lookAhead() float64 {
	m, k := t.values.Dims()
	stepped := floats.AddTo(make([]float64, m*k), t.residual.s.tail, t.residual.ds.tail)
	t.ahead.Mul(t.features, mat.NewDense(m, k, stepped))
	reach, change := math.Inf(1), vector{tail: make([]float64, k)}
	for _, j := range t.useful {
		if s := (vector{t.penalties[j], t.correlations.RawRowView(j)}); !t.set.has[j] && s.determinant() > 0 {
			floats.SubTo(change.tail, t.ahead.RawRowView(j), s.tail)
			reach = min(reach, s.reach(change))
		}
	}
	return reach
}

// coefficients returns the working set's coefficients.
func (t *path) coefficients() *mat.Dense {
	_, k := t.values.Dims()
	z := mat.NewDense(len(t.set.terms), k, nil)
	for i, c := range t.set.cones {
		z.SetRow(i, c.x.tail)
	}
	return z
}

// remainder returns the values less the working set's sum with coefficients z.
func (t *path) remainder(z *mat.Dense) *mat.Dense {
	r := mat.DenseCopyOf(t.values)
	accumulate(r, -1, t.set.rows.T(), z)
	return r
}

// misfit returns the part of the remainder that the residual's cone does not hold.
func (t *path) misfit(z *mat.Dense) *mat.Dense {
	r := t.remainder(z)
	floats.Sub(entries(r), t.residual.x.tail)
	return r
}

// sparse returns the coefficients with zeros for the fading terms, whose part the others take over.
func (t *path) sparse() *mat.Dense {
	z := t.coefficients()
	n, k := z.Dims()
	for round := 0; ; round++ {
		for i, c := range t.set.cones {
			if c.fading {
				clear(z.RawRowView(i))
			}
		}
		misfit := t.misfit(z)
		if round == 8 || norm(entries(misfit)) < t.complementarity()/10 {
			return z
		}
		dz, _ := t.newton.solve(misfit, mat.NewDense(n, k, nil), t.residual)
		z.Add(z, dz)
	}
}

// evaluate returns the candidate that has the coefficients z on the working set.
func (t *path) evaluate(z *mat.Dense) candidate {
	c := candidate{terms: slices.Clone(t.set.terms), coefficients: z, residual: norm(entries(t.remainder(z)))}
	for i, j := range c.terms {
		size := norm(z.RawRowView(i))
		c.penalty += t.penalties[j] * size
		c.mass += t.norms[j] * size
	}
	return c
}
