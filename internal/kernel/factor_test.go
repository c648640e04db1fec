package kernel

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"
)

// times returns a op(b), by gonum alone.
func times(a *mat.Dense, t blas.Transpose, b *mat.Dense) *mat.Dense {
	x, y := a.RawMatrix(), b.RawMatrix()
	c := make([]float64, x.Rows*x.Rows)
	gonum.Implementation{}.Dgemm(blas.NoTrans, t, x.Rows, x.Rows, x.Cols, 1, x.Data, x.Stride, y.Data,
		y.Stride, 0, c, x.Rows)
	return mat.NewDense(x.Rows, x.Rows, c)
}

// spoilUpper returns a copy, with gaps between its rows and NaN above its diagonal.
func spoilUpper(a *mat.Dense) *mat.Dense {
	n, _ := a.Dims()
	c := mat.NewDense(n, n+3, nil).Slice(0, n, 0, n).(*mat.Dense)
	c.Apply(func(i, j int, v float64) float64 {
		if j > i {
			return math.NaN()
		}
		return v
	}, a)
	return c
}

func TestCholeskyAndInverse(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for _, n := range []int{1, 2, 3, 7, 8, 9, 25, 50, 97, leaf, leaf + 1, 2*leaf + 29, direct + 1} {
			f := mat.NewDense(n, n+20, s.vector(n*(n+20)))
			a := times(f, blas.Trans, f)
			l := spoilUpper(a)
			if !Cholesky(l) {
				t.Fatalf("order %d: refused", n)
			}
			agree(t, "L Lᵀ", times(l, blas.Trans, l).RawMatrix().Data, a.RawMatrix().Data)
			inverse, identity := spoilUpper(l), make([]float64, n*n)
			InvertLower(inverse)
			for i := range n {
				identity[i*n+i] = 1
			}
			agree(t, "L L⁻¹", times(l, blas.NoTrans, inverse).RawMatrix().Data, identity)
			fused := spoilUpper(a)
			if !InvertCholesky(fused) {
				t.Fatalf("order %d: refused at once", n)
			}
			agree(t, "L⁻¹ at once", times(l, blas.NoTrans, fused).RawMatrix().Data, identity)
			gram := mat.DenseCopyOf(inverse)
			LowerGram(gram)
			Mirror(gram)
			agree(t, "A A⁻¹", times(a, blas.NoTrans, gram).RawMatrix().Data, identity)
			for _, bad := range []float64{0, -1, math.NaN(), math.Inf(1)} {
				l = spoilUpper(a)
				if l.Set(n/2, n/2, bad); InvertCholesky(mat.DenseCopyOf(l)) || Cholesky(l) {
					t.Errorf("order %d: accepted a diagonal entry of %v", n, bad)
				}
			}
		}
	})
}

// A fit's matrices are close to singular, where a factorisation that multiplies by inverses of blocks fails.
func TestCholeskyIsBackwardStable(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, _ source) {
		const n = 300
		a := mat.NewDense(n, n, nil)
		a.Apply(func(i, j int, _ float64) float64 {
			if i == j {
				return 1 + 1e-12
			}
			return math.Exp(-math.Pow(float64(i-j)/50, 2))
		}, a)
		l := mat.DenseCopyOf(a)
		if !Cholesky(l) || !mat.EqualApprox(times(l, blas.Trans, l), a, 1e-14) {
			t.Error("L Lᵀ is not the matrix, to rounding")
		}
	})
}
