package suggest

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
)

// posterior is the uncertainty in one output's coefficients, given values at some points. It does not depend on those values.
type posterior struct {
	*prior
	model  *model.Model
	output int
	// gram is the sum of the outer products of the points' features, in its lower triangle.
	gram *mat.Dense
	// noise is the variance of all that the terms leave out, and excess is the squared relative error that more samples can remove.
	noise, excess float64
}

func newPosterior(m *model.Model, output, count int) *posterior {
	const leastTerms, mostTerms, termsPerPoint = 600, 2400, 4
	o := &m.Manifest.Outputs[output]
	p := &posterior{model: m, output: output}
	p.prior = newPrior(&m.Expansions[output], m.Manifest.Inputs, min(max(termsPerPoint*(o.Samples+count), leastTerms), mostTerms))
	p.gram = mat.NewDense(len(p.terms), len(p.terms), nil)

	// Some of the error is in terms that even the grown prior lacks, and so acts as noise.
	const unmodelled, leastExcess = 0.3, 0.05
	squared, measurement := math.Pow(estimate(o), 2), o.Budget.Measurement*o.Budget.Measurement
	p.excess = max(squared-measurement, leastExcess*squared)
	p.noise = measurement + unmodelled*p.excess
	p.observe(m.Points)
	return p
}

// features returns the terms (rows) at the points (columns), each times its prior deviation.
func (p *posterior) features(points *mat.Dense) *mat.Dense {
	n, _ := points.Dims()
	table, features := basis.NewTable(p.variables, p.model.Standardize(points)), mat.NewDense(len(p.terms), n, nil)
	for j, l := range p.terms {
		table.Term(features.RawRowView(j), l.term, l.deviation)
	}
	return features
}

// observe adds points (rows) to those whose values are known.
func (p *posterior) observe(points *mat.Dense) {
	const part = 1024
	n, d := points.Dims()
	for from := 0; from < n; from += part {
		features := p.features(points.Slice(from, min(from+part, n), 0, d).(*mat.Dense))
		blas64.Syrk(blas.NoTrans, 1, features.RawMatrix(), 1, kernel.Symmetric(p.gram))
	}
}

// whitening returns the matrix that takes features to vectors whose inner products are the posterior covariances.
func (p *posterior) whitening() blas64.Triangular {
	n := len(p.terms)
	factor := mat.NewDense(n, n, nil)
	for {
		factor.Scale(1/p.noise, p.gram)
		for j := range n {
			factor.Set(j, j, factor.At(j, j)+1)
		}
		if kernel.Cholesky(factor) || math.IsInf(p.noise, 0) {
			break
		}
		p.noise *= 100 // Rounding hides a noise this small.
	}
	kernel.InvertLower(factor)
	return kernel.Triangle(factor)
}

// slopes returns how much the output changes with the fitted quantity, at each point (row).
func (p *posterior) slopes(points *mat.Dense) []float64 {
	n, _ := points.Dims()
	fitted, slopes := p.model.Expansions[p.output], make([]float64, n)
	transform := fitted.Transform
	if transform.IsIdentity() {
		floats.AddConst(1, slopes)
		return slopes
	}
	fitted.Transform = model.Transform{}
	for j, v := range fitted.Evaluate(p.model.Standardize(points)).RawMatrix().Data {
		slopes[j], _ = transform.Slopes(min(max(v, transform.Min), transform.Max))
	}
	floats.Scale(1/floats.Norm(slopes, 2), slopes)
	return slopes
}

// contest holds what each of some candidates would do for one output, as others are chosen.
type contest struct {
	// whitened has a column for each candidate, and variances are their squared norms, noise included.
	whitened  *mat.Dense
	variances []float64
	// covariances has a row for each candidate, and a column for each reference point. The squared
	// norm of a row, over the candidate's variance, is the squared error that it would remove.
	covariances *mat.Dense
	// chosen has the candidates' scaled covariances with each that was chosen.
	chosen [][]float64
}

// contest prepares the candidates, whose worth is measured at reference points from the law.
func (p *posterior) contest(candidates, references *mat.Dense) *contest {
	n, _ := candidates.Dims()
	c := &contest{whitened: p.features(candidates), variances: make([]float64, n), covariances: new(mat.Dense)}
	whitening, measured := p.whitening(), p.features(references)
	blas64.Trmm(blas.Left, blas.NoTrans, 1, whitening, c.whitened.RawMatrix())
	blas64.Trmm(blas.Left, blas.NoTrans, 1, whitening, measured.RawMatrix())

	slopes, squares := p.slopes(references), make([]float64, n)
	floats.AddConst(p.noise, c.variances)
	for j := range p.terms {
		floats.Mul(measured.RawRowView(j), slopes)
		floats.Add(c.variances, floats.MulTo(squares, c.whitened.RawRowView(j), c.whitened.RawRowView(j)))
	}
	// Outputs compete by their measured errors, not by what their priors make of them.
	measured.Scale(math.Sqrt(p.excess)/mat.Norm(measured, 2), measured)
	c.covariances.Mul(c.whitened.T(), measured)
	return c
}

// addGains adds the squared error that each candidate would remove.
func (c *contest) addGains(gains []float64) {
	for i, variance := range c.variances {
		if row := c.covariances.RawRowView(i); variance > 0 {
			gains[i] += kernel.Dot(row, row) / variance
		}
	}
}

// choose conditions the other candidates on the value at one of them.
func (c *contest) choose(best int) {
	if !(c.variances[best] > 0) {
		return
	}
	var product mat.VecDense
	product.MulVec(c.whitened.T(), mat.VecDenseCopyOf(c.whitened.ColView(best)))
	with, scale := product.RawVector().Data, 1/math.Sqrt(c.variances[best])
	for _, earlier := range c.chosen {
		kernel.Axpy(-earlier[best], earlier, with)
	}
	floats.Scale(scale, with)
	c.chosen = append(c.chosen, with)

	removed := mat.Row(nil, best, c.covariances)
	for i, covariance := range with {
		c.variances[i] -= covariance * covariance
		kernel.Axpy(-covariance*scale, removed, c.covariances.RawRowView(i))
	}
}
