package adaptive

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// product returns op(a) b.
func product(op blas.Transpose, a, b *mat.Dense) *mat.Dense {
	rows, columns := a.Dims()
	if op == blas.Trans {
		rows = columns
	}
	c := mat.NewDense(rows, b.RawMatrix().Cols, nil)
	multiply(c, 0, 1, op, a, b)
	return c
}

// multiply sets c to beta c + alpha op(a) b.
func multiply(c *mat.Dense, beta, alpha float64, op blas.Transpose, a, b *mat.Dense) {
	blas64.Gemm(op, blas.NoTrans, alpha, a.RawMatrix(), b.RawMatrix(), beta, c.RawMatrix())
}

// elements returns the entries of a matrix that is no slice of a wider one.
func elements(a *mat.Dense) []float64 { return a.RawMatrix().Data }

func sumOfSquares(a *mat.Dense) float64 { return kernel.Dot(elements(a), elements(a)) }

func square(x float64) float64 { return x * x }
