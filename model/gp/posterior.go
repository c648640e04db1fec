package gp

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// Posterior is a process of unit variance, given noisy values at its centres.
type Posterior struct {
	*Covariance
	// Nugget is the variance of the noise.
	Nugget float64
	// Inverse is that of the lower Cholesky factor of the centres' covariance.
	Inverse *mat.Dense
}

// NewPosterior factors the covariance. It raises the nugget where rounding calls for it.
func NewPosterior(c *Covariance, nugget float64) *Posterior {
	p := &Posterior{Covariance: c, Inverse: mat.NewDense(c.Size(), c.Size(), nil)}
	p.Nugget = c.Factor(kernel.InvertCholesky, p.Inverse, nugget)
	return p
}

// Factor applies kernel.Cholesky or kernel.InvertCholesky to the centres' covariance, in dst.
// It returns the nugget, which it raises where rounding calls for it.
func (c *Covariance) Factor(factor func(*mat.Dense) bool, dst *mat.Dense, nugget float64) float64 {
	kernel.Jitter(factor, dst, 1, func(rounding float64) {
		nugget = max(nugget, rounding*float64(c.Size()))
		c.Among(dst, nil)
		kernel.Enlarge(dst, 0, nugget)
	})
	return nugget
}

// Whiten returns a row for each standardised point (row). The product of two is the part of their covariance that the
// centres explain.
func (p *Posterior) Whiten(points *mat.Dense) *mat.Dense {
	rows := p.Rows(points)
	kernel.MulLower(rows, blas.Trans, p.Inverse)
	return rows
}

// Variances returns that of a noisy value at each of some points, given their Rows, which it spoils.
func (p *Posterior) Variances(rows *mat.Dense) []float64 {
	kernel.MulLower(rows, blas.Trans, p.Inverse)
	variances := make([]float64, rows.RawMatrix().Rows)
	for i := range variances {
		row := rows.RawRowView(i)
		variances[i] = p.Nugget + max(1-kernel.Dot(row, row), 0)
	}
	return variances
}

// Precisions returns, for each centre, one over the variance of its value given all the others. A centre's coefficient
// in the posterior mean, over its precision, is the error that there would be at it if it were left out.
func (p *Posterior) Precisions() []float64 {
	precisions := make([]float64, p.Size())
	kernel.AddSquares(precisions, p.Inverse)
	return precisions
}
