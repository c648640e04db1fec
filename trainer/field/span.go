package field

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// span grows an orthonormal basis of the rows by block Gram-Schmidt. Each new
// direction is orthogonalised twice, and small ones are taken from what large
// ones leave, so that accuracy is not held to the square root of rounding.
type span struct {
	// level is the norm of a remainder that is only rounding.
	level float64
	// The first rank rows of basis and columns of scores are in use. The pages of
	// the other rows are never touched, and so take no memory.
	basis, scores *mat.Dense
	rank          int
	// block and fresh each hold a block of rows.
	block, fresh *mat.Dense
}

// newSpan spans the rows that a function gives, and sets their remainders, of which there is one for each.
func newSpan(width int, level float64, row func(dst []float64, i int), remainders []float64) *span {
	m := len(remainders)
	most, size := min(m, width), min(max(m/16, 4), 96)
	s := &span{
		level: level, basis: mat.NewDense(most, width, nil), scores: mat.NewDense(m, most, nil),
		block: mat.NewDense(size, width, nil), fresh: mat.NewDense(size, width, nil),
	}
	for from := 0; from < m; from += size {
		s.extend(from, min(from+size, m), row, remainders)
	}
	return s
}

// used returns the columns of the scores that are in use.
func (s *span) used() *mat.Dense {
	m, _ := s.scores.Dims()
	return s.scores.Slice(0, m, 0, s.rank).(*mat.Dense)
}

// extend takes in the rows from one index up to another, and sets their scores and remainders.
func (s *span) extend(from, to int, row func(dst []float64, i int), remainders []float64) {
	most, _ := s.basis.Dims()
	x := top(s.block, to-from)
	for i := range to - from {
		row(x.RawRowView(i), from+i)
	}
	for known := 0; ; {
		if known < s.rank {
			s.project(x, known, s.scores.Slice(from, to, known, s.rank).(*mat.Dense))
			known = s.rank
		}
		mix := independent(x, s.level*s.level, remainders[from:to])
		if mix == nil || s.rank == most {
			return
		}
		count, _ := mix.Dims()
		fresh := top(s.fresh, count)
		fresh.Mul(mix, x)
		if s.rank > 0 {
			s.project(fresh, 0, mat.NewDense(count, s.rank, nil))
		}
		// A direction that loses half its length to the basis was only rounding.
		if mix = independent(fresh, 0.25, make([]float64, count)); mix == nil {
			return
		}
		count, _ = mix.Dims()
		count = min(count, most-s.rank)
		between(s.basis, s.rank, s.rank+count).Mul(top(mix, count), fresh)
		s.rank += count
	}
}

// project takes out of x its parts along the basis from the given row on, and sets parts to them.
func (s *span) project(x *mat.Dense, from int, parts *mat.Dense) {
	basis := between(s.basis, from, s.rank)
	parts.Mul(x, basis.T())
	blas64.Gemm(blas.NoTrans, blas.NoTrans, -1, parts.RawMatrix(), basis.RawMatrix(), 1, x.RawMatrix())
}

// independent sets norms to those of the rows of x. It returns the mixtures of
// them that are orthonormal, for as many as are clearly independent and have a
// square above least; or nil if there are none.
func independent(x *mat.Dense, least float64, norms []float64) *mat.Dense {
	floors, significant := make([]float64, len(norms)), false
	for i := range norms {
		square := kernel.Dot(x.RawRowView(i), x.RawRowView(i))
		// Inner products resolve a row only down to a part of its own length.
		norms[i], floors[i] = math.Sqrt(square), max(least, 1e-8*square)
		significant = significant || square > least
	}
	if !significant {
		return nil
	}
	var products mat.Dense
	products.Mul(x, x.T())
	return orthonormalise(&products, floors)
}

// orthonormalise runs Gram-Schmidt on vectors that are given by their inner
// products, always on the one with most left, while that square is above its
// floor. It returns a row of coefficients for each direction, or nil.
func orthonormalise(products *mat.Dense, floors []float64) *mat.Dense {
	n := len(floors)
	mixtures, directions := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	for i := range n {
		mixtures.Set(i, i, 1)
	}
	count, along := 0, make([]float64, n)
	for ; count < n; count++ {
		pivot, most := -1, 0.0
		for i, floor := range floors {
			if left := products.At(i, i); left > max(floor, most) {
				pivot, most = i, left
			}
		}
		if pivot < 0 {
			break
		}
		direction := floats.ScaleTo(directions.RawRowView(count), 1/math.Sqrt(most), mixtures.RawRowView(pivot))
		floats.ScaleTo(along, 1/math.Sqrt(most), products.RawRowView(pivot))
		for i, part := range along {
			kernel.Axpy(-part, along, products.RawRowView(i))
			kernel.Axpy(-part, direction, mixtures.RawRowView(i))
		}
	}
	if count == 0 {
		return nil
	}
	return top(directions, count)
}

// top returns the first rows of a.
func top(a *mat.Dense, rows int) *mat.Dense { return between(a, 0, rows) }

// between returns the rows of a from one index up to another.
func between(a *mat.Dense, from, to int) *mat.Dense {
	_, columns := a.Dims()
	return a.Slice(from, to, 0, columns).(*mat.Dense)
}
