package adaptive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// The values are one kind of observation, and the derivatives along each axis another. Each kind has its own noise.

// firstPrecisions returns those of the kinds before any fit.
// The terms that a fit lacks have steeper slopes than values.
func firstPrecisions(axes int) []float64 {
	return append([]float64{1}, slices.Repeat([]float64{0.2}, axes)...)
}

// kind returns that of an observation.
func (l *learner) kind(observation int) int {
	if i := observation - l.samples() + len(l.stencil.Derivatives); i >= 0 {
		return 1 + l.stencil.Derivatives[i].Axis
	}
	return 0
}

// weighKinds multiplies each observation's weight by the root of its kind's precision.
func (l *learner) weighKinds() {
	if l.precisions == nil {
		return
	}
	if l.weights == nil {
		l.weights = slices.Repeat([]float64{1}, l.samples())
	}
	for i := range l.weights {
		l.weights[i] *= math.Sqrt(l.precisions[l.kind(i)])
	}
}

// costOfKinds returns what those weights add to the negative log evidence.
func (l *learner) costOfKinds() (cost float64) {
	for i := 0; l.precisions != nil && i < l.samples(); i++ {
		cost -= math.Log(l.precisions[l.kind(i)]) / 2
	}
	return cost
}

// learnNoise takes MacKay's update, which cannot fall faster than the index set can follow.
func (l *learner) learnNoise(p *posterior, residuals *mat.Dense) {
	pooled, floor := sumOfSquares(residuals)/p.freedom, l.noise*1e-3
	if l.precisions == nil {
		l.noise = max(pooled, floor, l.leastNoise)
		return
	}
	// Each kind borrows some freedom from the others. Derivatives far more precise
	// than the values, as those along an idle input are, would add only rounding.
	const borrowed, mostPrecise = 2, 1e-3
	kinds := len(l.precisions)
	squares, freedoms, counts := make([]float64, kinds), make([]float64, kinds), make([]float64, kinds)
	for i, slack := range p.exactSlack() {
		k := l.kind(i)
		squares[k], freedoms[k], counts[k] = squares[k]+square(residuals.At(i, 0)), freedoms[k]+slack, counts[k]+1
	}
	variances, least, precision := make([]float64, kinds), l.leastNoise, 0.0
	for k := range variances {
		variances[k] = max(max((squares[k]+borrowed*pooled)/(freedoms[k]+borrowed), floor)/l.precisions[k], least)
		least, precision = mostPrecise*variances[0], precision+counts[k]/variances[k]
	}
	l.noise, l.precisions = float64(l.samples())/precision, make([]float64, kinds)
	for k, v := range variances {
		l.precisions[k] = l.noise / v
	}
}

// exactSlack returns one minus each observation's own leverage, where slack may have only their mean.
func (p *posterior) exactSlack() []float64 {
	if p.amongSamples {
		return p.slack
	}
	slack := slices.Repeat([]float64{1}, p.samples)
	p.each(func(f *mat.Dense, _, samples span) {
		whitened := mat.DenseCopyOf(f)
		blas64.Trmm(blas.Left, blas.NoTrans, 1, kernel.Triangle(p.inverse), whitened.RawMatrix())
		for j := range p.features {
			for i, x := range whitened.RawRowView(j) {
				slack[samples.from+i] = max(slack[samples.from+i]-x*x, 0)
			}
		}
	})
	return slack
}
