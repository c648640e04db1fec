package solver

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// ridge is the ridge regression at the heart of a Newton step. For the rows A of
// the working set and a diagonal D, it is to find Z and Y with
//
//	Z = D (A Y + C),  sigma Y + Aᵀ Z = B.
type ridge struct {
	set      *workingSet
	diagonal []float64
	sigma    float64
	cholesky cholesky
	scratch  *mat.Dense
}

// space is a way to solve a ridge regression.
type space interface {
	factor() bool
	solve(b, c *mat.Dense) (z, y *mat.Dense)
	// coupling sets the lower triangle of dst to that of A (sigma I + Aᵀ D A)⁻¹ Aᵀ.
	coupling(dst *mat.Dense)
}

// termSpace factors A Aᵀ + sigma D⁻¹. It keeps its accuracy however widely D
// ranges, and its cost is linear in the number of samples.
type termSpace struct {
	*ridge
	// sweeps is 1, or 2 to refine the solution once.
	sweeps int
}

func (s termSpace) factor() bool {
	gram := s.set.products()
	return s.cholesky.factor(len(s.diagonal), func(dst *mat.Dense) {
		for i, d := range s.diagonal {
			row := dst.RawRowView(i)
			copy(row, gram.RawRowView(i)[:i+1])
			row[i] += s.sigma / d
		}
	})
}

func (s termSpace) solve(b, c *mat.Dense) (z, y *mat.Dense) {
	n, k := c.Dims()
	z, y = mat.NewDense(n, k, nil), mat.DenseCopyOf(b)
	floats.Scale(1/s.sigma, entries(y))
	for range s.sweeps {
		step := mat.DenseCopyOf(c)
		accumulate(step, 1, s.set.rows, y)
		for i, d := range s.diagonal {
			kernel.Axpy(-1/d, z.RawRowView(i), step.RawRowView(i))
		}
		s.cholesky.solve(step)
		kernel.Axpy(s.sigma, entries(step), entries(z))
		accumulate(y, -1, s.set.rows.T(), step)
	}
	return z, y
}

func (s termSpace) coupling(dst *mat.Dense) {
	n := len(s.diagonal)
	s.scratch = reshape(s.scratch, n, n)
	s.scratch.Copy(s.cholesky.lower)
	kernel.InvertLower(s.scratch)
	dst.Zero()
	for i := 0; i < n; i += panel {
		end := min(i+panel, n)
		square(dst.Slice(0, end, 0, end).(*mat.Dense), 1, blas.Trans, s.scratch.Slice(i, end, 0, end).(*mat.Dense))
	}
	for i, d := range s.diagonal {
		row := dst.RawRowView(i)[:i+1]
		floats.Div(row, s.diagonal[:i+1])
		floats.Scale(-s.sigma/d, row)
		row[i] += 1 / d
	}
}

// sampleSpace factors sigma I + Aᵀ D A, which is cheaper when terms outnumber samples.
type sampleSpace struct{ *ridge }

func (s sampleSpace) factor() bool {
	n, m := s.set.rows.Dims()
	s.scratch = reshape(s.scratch, n, m)
	for i, d := range s.diagonal {
		floats.ScaleTo(s.scratch.RawRowView(i), math.Sqrt(d), s.set.rows.RawRowView(i))
	}
	return s.cholesky.factor(m, func(dst *mat.Dense) {
		square(dst, 0, blas.Trans, s.scratch)
		for i := range m {
			dst.RawRowView(i)[i] += s.sigma
		}
	})
}

func (s sampleSpace) solve(b, c *mat.Dense) (z, y *mat.Dense) {
	z, y = mat.DenseCopyOf(c), mat.DenseCopyOf(b)
	scaleRows(z, s.diagonal, z)
	accumulate(y, -1, s.set.rows.T(), z)
	s.cholesky.solve(y)
	z.Copy(c)
	accumulate(z, 1, s.set.rows, y)
	scaleRows(z, s.diagonal, z)
	return z, y
}

func (s sampleSpace) coupling(dst *mat.Dense) {
	s.scratch.Copy(s.set.rows)
	blas64.Trsm(blas.Right, blas.Trans, 1, kernel.Triangle(s.cholesky.lower), s.scratch.RawMatrix())
	square(dst, 0, blas.NoTrans, s.scratch)
}
