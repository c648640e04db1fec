package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/gp"
)

// hypothesis is a covariance's hyperparameters, with their negative log posterior.
type hypothesis struct {
	// shapes has the radial features first.
	shapes   []shape
	gaussian bool
	// noise is the log of the nugget, which is the variance of the noise over that of the process.
	noise float64
	// skew chooses the output's transform, if transformed is set.
	skew        float64
	transformed bool
	cost        float64
	// price is what its structure had to pay to be chosen.
	price float64
}

func (h *hypothesis) clone() *hypothesis {
	c := *h
	c.shapes = slices.Clone(h.shapes)
	for k := range c.shapes {
		c.shapes[k] = c.shapes[k].clone()
	}
	return &c
}

// The first parameters of a hypothesis. Each shape's follow.
const noiseAt, skewAt = 0, 1

// starts returns the index of each shape's first parameter, and then the number of all.
func (h *hypothesis) starts() []int {
	starts := append(make([]int, 0, len(h.shapes)+1), noiseAt+1)
	if h.transformed {
		starts[0]++
	}
	for k := range h.shapes {
		starts = append(starts, starts[k]+h.shapes[k].layout().end)
	}
	return starts
}

func (h *hypothesis) parameters() []*float64 {
	all := []*float64{&h.noise}
	if h.transformed {
		all = append(all, &h.skew)
	}
	for k := range h.shapes {
		all = h.shapes[k].parameters(all)
	}
	return all
}

func (h *hypothesis) prior() gp.Prior {
	features := make([]gp.Feature, len(h.shapes))
	for k := range features {
		features[k] = h.shapes[k].feature()
	}
	return gp.Prior{Features: features, Gaussian: h.gaussian}
}

func (h *hypothesis) hasSteps() bool {
	return slices.ContainsFunc(h.shapes, func(s shape) bool { return s.steps != nil })
}

func (h *hypothesis) nugget() float64 { return leastNugget + math.Exp(min(h.noise, 30)) }

// evaluate sets the hypothesis's cost, and leaves its factors in the blocks.
// The scale of the process is profiled out. The cost is infinite where the covariance cannot be factored.
func (l *learner) evaluate(h *hypothesis) {
	prior := h.prior()
	h.cost, l.evaluated = math.Inf(1), nil
	var logDeterminant, logSlopes float64
	for _, b := range l.blocks {
		if !b.factor(prior, h.nugget()) {
			return
		}
		values, logSlope := l.transform.apply(h, b.values)
		b.solve(values)
		logDeterminant, logSlopes = logDeterminant+b.logDeterminant, logSlopes+logSlope
	}
	cost := (float64(l.size)*math.Log(l.scale())+logDeterminant)/2 - logSlopes + h.penalty(nil, nil)
	if !math.IsNaN(cost) {
		h.cost, l.evaluated = cost, h
	}
}

// recall has the blocks hold the factors of a hypothesis, and reports whether it has any.
func (l *learner) recall(h *hypothesis) bool {
	if l.evaluated != h {
		l.evaluate(h)
	}
	return l.evaluated == h
}

// differentiate returns the gradient of the cost of the hypothesis that was last evaluated.
// If there is a Hessian, it sets that to the average information plus the prior's curvature.
func (l *learner) differentiate(h *hypothesis, hessian *mat.Dense) []float64 {
	starts, scale := h.starts(), l.scale()
	count := starts[len(h.shapes)]
	gradient, curvatures := make([]float64, count), make([]float64, count)
	h.penalty(gradient, curvatures)
	products := l.factor.Matrix(count+1, count+1)
	products.Zero()
	for _, b := range l.blocks {
		m := motions{b.jacobian.Matrix(count, b.size()), starts}
		for k := range h.shapes {
			h.shapes[k].jacobian(m.jacobian, starts[k], &b.covariance.Features[k], b.points, &b.operands)
		}
		var bySkew []float64
		if h.transformed {
			var logSlope float64
			bySkew, logSlope = l.transform.slopes(h.skew, b.values.RawRowView(0))
			gradient[skewAt] += kernel.Dot(bySkew, b.weights.RawRowView(0))/scale - logSlope
		}
		if hessian != nil {
			b.addInformation(products, h, m, bySkew)
		}
		byValue, byShare, byNugget := b.differentiate(scale)
		gradient[noiseAt] += byNugget * (h.nugget() - leastNugget)
		for k, f := range b.covariance.Features {
			for p := starts[k]; p < starts[k+1]; p++ {
				gradient[p] += kernel.Dot(m.jacobian.RawRowView(p), byValue.RawRowView(k))
			}
			gradient[starts[k]] += byShare[k] * f.Share * (1 - f.Share)
		}
	}
	l.evaluated = nil
	if hessian != nil {
		// The scale is profiled out, so a change along the residuals counts for nothing.
		kernel.Mirror(products)
		along := products.RawRowView(count)
		for p, curvature := range curvatures {
			row := hessian.RawRowView(p)
			floats.AddScaledTo(row, products.RawRowView(p)[:count], -along[p]/along[count], along[:count])
			floats.Scale(float64(l.size)/(2*along[count]), row)
			row[p] += curvature
		}
	}
	return gradient
}

// addInformation adds to a lower triangle the inner products, under the inverse covariance, of each parameter's
// derivative of the covariance times the weights, and last of the residuals. A field's modes are summed.
func (b *block) addInformation(products *mat.Dense, h *hypothesis, m motions, bySkew []float64) {
	count, weights, residuals := m.jacobian.RawMatrix().Rows, make([]float64, b.size()), make([]float64, b.size())
	for mode := range b.weights.RawMatrix().Rows {
		floats.Add(weights, b.weights.RawRowView(mode))
		floats.Add(residuals, b.whitened.RawRowView(mode))
	}
	changes, _, byShare := b.sensitivities(m, weights)
	floats.ScaleTo(changes.RawRowView(noiseAt), h.nugget()-leastNugget, weights)
	if h.transformed {
		// The values enter the misfit twice.
		floats.ScaleTo(changes.RawRowView(skewAt), -2, bySkew)
	}
	for k, f := range b.covariance.Features {
		kernel.Axpy(f.Share*(1-f.Share), byShare.RawRowView(k), changes.RawRowView(m.starts[k]))
	}
	columns := b.images.Matrix(b.size(), count+1)
	whitened := columns.Slice(0, b.size(), 0, count).(*mat.Dense)
	kernel.Transpose(whitened, changes)
	blas64.Trmm(blas.Left, blas.NoTrans, 1, kernel.Triangle(b.inverse), whitened.RawMatrix())
	columns.SetCol(count, residuals)
	blas64.Syrk(blas.Trans, 1, columns.RawMatrix(), 1, kernel.Symmetric(products))
}

// scale returns the variance of the process that was last evaluated.
func (l *learner) scale() float64 {
	var misfit float64
	for _, b := range l.blocks {
		misfit += b.misfit
	}
	return max(misfit/float64(l.size), 1e-300)
}

// heldOutError returns the sum of the squared leave-one-out residuals, in the problem's units.
func (l *learner) heldOutError(h *hypothesis) (sum float64) {
	if !l.recall(h) {
		return 0
	}
	for _, b := range l.blocks {
		values, _ := l.transform.apply(h, b.values)
		for i, precision := range b.precisions() {
			for k := range b.values.RawMatrix().Rows {
				residual := b.values.At(k, i) - l.transform.undo(h, values.At(k, i)-b.weights.At(k, i)/precision)
				sum += residual * residual
			}
		}
	}
	return sum
}
