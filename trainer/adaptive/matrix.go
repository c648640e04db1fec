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
	x, y := b.RawMatrix(), c.RawMatrix()
	if x.Cols == 1 {
		blas64.Gemv(op, alpha, a.RawMatrix(), asVector(x), beta, asVector(y))
		return
	}
	blas64.Gemm(op, blas.NoTrans, alpha, a.RawMatrix(), x, beta, y)
}

func asVector(column blas64.General) blas64.Vector {
	return blas64.Vector{N: column.Rows, Inc: column.Stride, Data: column.Data}
}

// elements returns the entries of a matrix that is no slice of a wider one.
func elements(a *mat.Dense) []float64 { return a.RawMatrix().Data }

func sumOfSquares(a *mat.Dense) float64 { return kernel.Dot(elements(a), elements(a)) }

func square(x float64) float64 { return x * x }
