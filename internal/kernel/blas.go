// Package kernel is the dense linear algebra, the covariances and the elementary functions that fits and
// predictions spend their time in.
//
// One micro-kernel, generated for AVX2, AVX-512 and NEON and chosen at run time,
// multiplies a small tile. A cache-blocked product is built on it, and the
// symmetric and triangular operations on that.
//
// Large operations use the cores that other callers leave spare. Results do not
// depend on the number of threads, and the BLAS routines allocate nothing.
package kernel

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"
)

//go:generate go run -C generate . -out ../simd_amd64.s -stubs ../simd_amd64.go -pkg kernel

// processor is a micro-kernel and the size of its tile.
type processor struct {
	name       string
	rows, cols int
}

// portable is the micro-kernel in plain Go.
var portable = &processor{"Go", 4, 12}

// cpu is the micro-kernel in use.
var cpu = supported()[0]

// BLAS is gonum's own where the processor has no micro-kernel. Package fastblas makes it the one that gonum uses.
var BLAS = func() blas.Float64 {
	if cpu == portable {
		return gonum.Implementation{}
	}
	return implementation{}
}()

// Mul sets c to beta c + op(a) op(b).
func Mul(c *mat.Dense, beta float64, opA blas.Transpose, a *mat.Dense, opB blas.Transpose, b *mat.Dense) {
	x, y, z := a.RawMatrix(), b.RawMatrix(), c.RawMatrix()
	inner := x.Cols
	if opA != blas.NoTrans {
		inner = x.Rows
	}
	BLAS.Dgemm(opA, opB, z.Rows, z.Cols, inner, 1, x.Data, x.Stride, y.Data, y.Stride, beta, z.Data, z.Stride)
}

// MulLower sets b to b op(l), for the lower triangle of l.
func MulLower(b *mat.Dense, op blas.Transpose, l *mat.Dense) {
	x, t := b.RawMatrix(), l.RawMatrix()
	BLAS.Dtrmm(blas.Right, blas.Lower, op, blas.NonUnit, x.Rows, x.Cols, 1, t.Data, t.Stride, x.Data, x.Stride)
}

// implementation leaves to gonum the routines that it lacks, vectors with gaps, and empty operands.
type implementation struct{ gonum.Implementation }

func (impl implementation) Dgemm(
	tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64,
	c []float64, ldc int,
) {
	p := product{a: operand(tA, a, m, k, lda), b: operand(tB, b, k, n, ldb), c: rowMajor(c, m, n, ldc),
		alpha: alpha, beta: beta}
	switch {
	case m == 0 || n == 0 || k == 0 || alpha == 0:
		p.c.scale(full, beta)
	case n == 1 && ldc == 1 && p.b.down == 1:
		shareVector(c[:m], beta, alpha, p.a, b[:k])
	case m == 1 && p.a.across == 1:
		shareVector(c[:n], beta, alpha, p.b.t(), a[:k])
	default:
		p.share()
	}
}

func (impl implementation) Dsyrk(
	uplo blas.Uplo, tA blas.Transpose, n, k int,
	alpha float64, a []float64, lda int, beta float64, c []float64, ldc int,
) {
	factor := operand(tA, a, n, k, lda)
	p := product{a: factor, b: factor.t(), c: rowMajor(c, n, n, ldc), cShape: shapeOf(uplo), alpha: alpha, beta: beta}
	if n == 0 || k == 0 || alpha == 0 {
		p.c.scale(p.cShape, beta)
		return
	}
	p.share()
}

func (impl implementation) Dtrmm(
	side blas.Side, uplo blas.Uplo, tA blas.Transpose, diag blas.Diag, m, n int, alpha float64, a []float64, lda int,
	b []float64, ldb int,
) {
	triangular(false, side, uplo, tA, diag, alpha, a, lda, rowMajor(b, m, n, ldb))
}

func (impl implementation) Dtrsm(
	side blas.Side, uplo blas.Uplo, tA blas.Transpose, diag blas.Diag, m, n int, alpha float64, a []float64, lda int,
	b []float64, ldb int,
) {
	triangular(true, side, uplo, tA, diag, alpha, a, lda, rowMajor(b, m, n, ldb))
}

func triangular(
	inverse bool, side blas.Side, uplo blas.Uplo, tA blas.Transpose, diag blas.Diag, alpha float64, a []float64,
	lda int, b view,
) {
	if b.rows == 0 || b.cols == 0 || alpha == 0 {
		b.scale(full, 0)
		return
	}
	if side == blas.Right {
		b = b.t()
	}
	op := triangle{t: rowMajor(a, b.rows, b.rows, lda), b: b, shape: shapeOf(uplo), unit: diag == blas.Unit,
		inverse: inverse, alpha: alpha}
	if (tA != blas.NoTrans) != (side == blas.Right) {
		op.t, op.shape = op.t.t(), -op.shape
	}
	op.share()
}

func (impl implementation) Dgemv(
	tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64,
	y []float64, incY int,
) {
	if incX != 1 || incY != 1 || m == 0 || n == 0 || alpha == 0 {
		impl.Implementation.Dgemv(tA, m, n, alpha, a, lda, x, incX, beta, y, incY)
		return
	}
	v := rowMajor(a, m, n, lda)
	if tA != blas.NoTrans {
		v = v.t()
	}
	shareVector(y[:v.rows], beta, alpha, v, x[:v.cols])
}

func (impl implementation) Dger(
	m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int,
) {
	if incX < 1 || incY != 1 || n == 0 || alpha == 0 {
		impl.Implementation.Dger(m, n, alpha, x, incX, y, incY, a, lda)
		return
	}
	v := rowMajor(a, m, n, lda)
	for i := range m {
		Axpy(alpha*x[i*incX], y[:n], v.row(i))
	}
}

func (impl implementation) Ddot(n int, x []float64, incX int, y []float64, incY int) float64 {
	if incX != 1 || incY != 1 {
		return impl.Implementation.Ddot(n, x, incX, y, incY)
	}
	return Dot(x[:n], y[:n])
}

func (impl implementation) Daxpy(n int, alpha float64, x []float64, incX int, y []float64, incY int) {
	if incX != 1 || incY != 1 || alpha == 0 {
		impl.Implementation.Daxpy(n, alpha, x, incX, y, incY)
		return
	}
	Axpy(alpha, x[:n], y[:n])
}
