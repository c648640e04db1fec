package kriging

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// minimise lowers the hypothesis's cost by damped Newton steps.
// It gives up once the cost is unlikely to get below the goal.
//
// The Hessian is the average information, which needs no trace of a product of matrices.
// It is renewed every few steps, and corrected by the BFGS formula after each.
func (l *learner) minimise(h *hypothesis, goal float64) {
	const firstDamping, leastDamping, factor = 1.0, 0.05, 3
	if !l.recall(h) {
		return
	}
	n := len(h.parameters())
	step, hessian := make([]float64, n), mat.NewDense(n, n, nil)
	gradient, damping, enough := l.differentiate(h, hessian), firstDamping, l.stall(h)
	for iteration := 1; l.ctx.Err() == nil && l.newton(step, hessian, gradient, damping); iteration++ {
		promised := -floats.Dot(gradient, step) / 2
		if !(promised > enough) || iteration > patience && h.cost-optimism*promised > goal {
			return
		}
		floats.Scale(min(1, longestStep/floats.Norm(step, math.Inf(1))), step)
		retreats, lowered := l.descend(h, step, gradient, enough)
		if !lowered || iteration == mostIterations {
			return
		}
		if damping = max(damping/factor, leastDamping); retreats > 0 {
			damping = max(factor*damping, firstDamping/factor) * math.Pow(factor, float64(retreats))
		}
		renewed := hessian
		if iteration%renewal != 0 {
			renewed = nil
		}
		next := l.differentiate(h, renewed)
		correct(hessian, step, floats.SubTo(gradient, next, gradient))
		gradient = next
	}
}

// stall returns the gain that is too small to pursue. A step sharpens by many small gains. Blocks only approximate
// the likelihood, and to fit that closely sharpens steps between samples that never met.
func (l *learner) stall(h *hypothesis) float64 {
	const least, perSample, perSampleInBlocks, withSteps = 0.3, 0.002, 0.005, 1.0 / 3
	switch n := float64(l.size); {
	case len(l.blocks) > 1:
		return least + perSampleInBlocks*n
	case h.hasSteps():
		return withSteps * (least + perSample*n)
	default:
		return least + perSample*n
	}
}

// descend takes the step, which it shortens until the cost falls. It returns how often it did that, and
// leaves the hypothesis as it was if no step that is long enough to matter lowers the cost.
func (l *learner) descend(h *hypothesis, step, gradient []float64, enough float64) (retreats int, lowered bool) {
	parameters, before := h.parameters(), h.cost
	start := make([]float64, len(parameters))
	for i, p := range parameters {
		start[i] = *p
	}
	for slope := floats.Dot(gradient, step); retreats == 0 || -2*slope > enough; retreats++ {
		for i, p := range parameters {
			*p = start[i] + step[i]
		}
		if l.evaluate(h); h.cost < before {
			return retreats, true
		}
		// The parabola through the two costs says how far to step back.
		share := max(-slope/(2*(h.cost-before-slope)), 0.1)
		floats.Scale(share, step)
		slope *= share
	}
	for i, p := range parameters {
		*p = start[i]
	}
	h.cost, l.evaluated = before, nil
	return retreats, false
}

// newton sets the step that the damped Hessian calls for, and reports whether there is one.
func (l *learner) newton(step []float64, hessian *mat.Dense, gradient []float64, damping float64) bool {
	n := len(step)
	inverse := l.factor.Matrix(n, n)
	if !kernel.Jitter(kernel.InvertCholesky, inverse, 1, func(rounding float64) {
		inverse.Copy(hessian)
		kernel.Enlarge(inverse, rounding, damping)
	}) {
		return false
	}
	half := mat.NewDense(1, n, nil)
	kernel.Mul(half, 0, blas.NoTrans, mat.NewDense(1, n, gradient), blas.Trans, inverse)
	kernel.Mul(mat.NewDense(1, n, step), 0, blas.NoTrans, half, blas.NoTrans, inverse)
	floats.Scale(-1, step)
	return true
}

// correct makes the Hessian agree with the change of the gradient over a step. It spoils that change.
// Powell's damping keeps it positive definite.
func correct(hessian *mat.Dense, step, change []float64) {
	const least = 0.2
	expected := make([]float64, len(step))
	for i := range expected {
		expected[i] = kernel.Dot(hessian.RawRowView(i), step)
	}
	modelled, seen := kernel.Dot(expected, step), kernel.Dot(change, step)
	if !(modelled > 0) {
		return
	}
	if seen < least*modelled {
		share := (1 - least) * modelled / (modelled - seen)
		floats.Scale(share, change)
		kernel.Axpy(1-share, expected, change)
		seen = least * modelled
	}
	for i := range step {
		kernel.Axpy(change[i]/seen, change, hessian.RawRowView(i))
		kernel.Axpy(-expected[i]/modelled, expected, hessian.RawRowView(i))
	}
}
