package kernel

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// A fit inverts thousands of matrices that are small enough for the cache. Copying and packing them would cost as
// much as the arithmetic, so these routines run the micro-kernel on a matrix where it lies.

// direct is the largest order at which that is quicker than splitting the matrix.
const direct = 520

// InvertCholesky is Cholesky and then InvertLower.
func InvertCholesky(a *mat.Dense) bool {
	v := square(a)
	if v.rows < grain || v.rows > direct {
		ok := Cholesky(a)
		if ok {
			InvertLower(a)
		}
		return ok
	}
	// The row operations that turn A into Lᵀ, above the diagonal, turn the identity into L⁻¹, below it.
	Mirror(a)
	n := v.rows
	var l corner
	for i := 0; i < n; i += cpu.rows {
		rows := min(cpu.rows, n-i)
		for j := i; j < n && i > 0; j += cpu.cols {
			tile(i, v.at(0, i), 1, v.down, 0, v.at(0, j), v.down, v.at(i, j), v.down, rows, min(cpu.cols, n-j), -1, 1)
		}
		for j := 0; j < i; j += cpu.cols {
			tile(i-j, v.at(j, i), 1, v.down, 0, v.at(j, j), v.down, v.at(i, j), v.down, rows, min(cpu.cols, i-j), -1, 0)
		}
		// These columns of Lᵀ are done with, and later tiles read them as zeros of L⁻¹.
		for r := i - i%cpu.cols; r < i; r++ {
			clear(v.row(r)[i : i+rows])
		}
		if !l.factor(&v, i, rows) {
			return false
		}
		for r := range rows {
			row, inverse := v.row(i+r), l[r][r]
			clear(row[i : i+rows])
			if row[i+r] = 1; r == 0 {
				scale(row, inverse)
			} else {
				combine(row, &v, i, 0, &l[r][0], 1, r, -inverse, inverse)
			}
		}
	}
	v.keep(lower)
	return true
}

// corner is the Cholesky factor of a block on the diagonal, at most a tile high, with the reciprocals of its pivots.
type corner [8][8]float64

// factor takes the given number of rows of a, from the i-th. It returns false if they are not positive definite.
func (l *corner) factor(a *view, i, rows int) bool {
	for c := range rows {
		from, own := a.row(i + c)[i:][:rows], l[c][:c]
		for r := c; r < rows; r++ {
			x, other := from[r], &l[r]
			for k, y := range own {
				x -= y * other[k]
			}
			switch {
			case r > c:
				other[c] = x * l[c][c]
			case x > 0 && x <= math.MaxFloat64:
				other[c] = 1 / math.Sqrt(x)
			default:
				return false
			}
		}
	}
	return true
}

// LowerGram replaces a lower triangular L, whose upper triangle is zero, with the lower triangle of Lᵀ L.
// It spoils the upper triangle. A matrix from NewMatrix needs no copy.
func LowerGram(l *mat.Dense) {
	v := square(l)
	if len(v.data) < v.index(v.rows-1, v.cols)+grain {
		roomy := NewMatrix(l.Dims())
		roomy.Copy(l)
		LowerGram(roomy)
		l.Copy(roomy)
		return
	}
	for i := 0; i < v.rows; i += cpu.rows {
		end := min(i+cpu.rows, v.rows)
		// The last tile overwrites the first factor.
		for j := 0; j < end; j += cpu.cols {
			cols := min(cpu.cols, end-j)
			tile(v.rows-i, v.at(i, i), 1, v.down, 0, v.at(i, j), v.down, v.at(i, j), v.down, end-i, cols, 1, 0)
		}
	}
}

// Jitter applies Cholesky or InvertCholesky to a matrix that rounding may have left indefinite. Fill puts the matrix in
// a, with its diagonal enlarged to allow for the given relative error. That grows until the factor exists, or passes
// the limit.
func Jitter(factor func(*mat.Dense) bool, a *mat.Dense, limit float64, fill func(rounding float64)) bool {
	for rounding := 2e-16; rounding < limit; rounding *= 16 {
		if fill(rounding); factor(a) {
			return true
		}
	}
	return false
}

// RidgeCholesky is Cholesky for a ridge regression: of the matrix that fill puts in a, plus at least the ridge on its
// diagonal.
func RidgeCholesky(a *mat.Dense, ridge float64, fill func()) {
	Jitter(Cholesky, a, 1, func(rounding float64) {
		fill()
		Enlarge(a, 0, max(ridge, rounding*mat.Trace(a)))
	})
}

// Enlarge multiplies the diagonal of a square matrix by 1 + share, and adds the shift to it.
func Enlarge(a *mat.Dense, share, shift float64) {
	v := square(a)
	for i := range v.rows {
		*v.at(i, i) = *v.at(i, i)*(1+share) + shift
	}
}
