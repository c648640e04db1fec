package kernel

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Dot returns the inner product of two vectors of one length.
func Dot(x, y []float64) float64 {
	if len(x) != len(y) {
		panic(mat.ErrShape)
	}
	if len(x) == 1 {
		return x[0] * y[0]
	}
	return dot(x, y)
}

// Axpy adds alpha x to y, of the same length.
func Axpy(alpha float64, x, y []float64) {
	if len(x) != len(y) {
		panic(mat.ErrShape)
	}
	axpy(alpha, x, y)
}

// MulTo sets dst[i] to a[i] b[i]. The three have one length, and dst may be a or b.
func MulTo(dst, a, b []float64) { MulScaled(dst, a, b, 1) }

// MulScaled is MulTo, times alpha.
func MulScaled(dst, a, b []float64, alpha float64) {
	if len(a) != len(dst) || len(b) != len(dst) {
		panic(mat.ErrShape)
	}
	mul(dst, a, b, alpha)
}

// AddSquares adds to dst the sum of the squares of each column of a.
func AddSquares(dst []float64, a *mat.Dense) {
	const group = 16
	var zeros [group]float64
	rows, squares := a.RawMatrix().Rows, make([]float64, len(dst))
	table, stride := columns(a, rows, len(dst))
	for i := 0; i < rows; i += group {
		distances(squares, table[i*stride:], stride, zeros[:min(group, rows-i)])
		axpy(1, squares, dst)
	}
}

// maxExponent keeps an exponential finite and normal.
const maxExponent = 708

// Exp replaces each value, held within maxExponent, with its exponential, to a few units in the last place.
func Exp(x []float64) { exp(x) }

// Log replaces each value, which is positive, normal and finite, with its logarithm, to a few units in the last place.
func Log(x []float64) { log(x) }

// Warp replaces each value with Warped of it, to a few units in the last place.
func Warp(x []float64, bend, low, high float64) { warp(x, bend, low, high) }

// Warped returns log(1 + bend s) / bend between low and high, where 1 + bend s is positive, and its tangent outside.
func Warped(s, bend, low, high float64) float64 {
	// The tangent starts where u, as rounded, was really taken. That is as exact as Log1p, and faster.
	u := 1 + bend*min(max(s, low), high)
	return (math.Log(u) + (bend*s-(u-1))/u) / bend
}

func warpGo(x []float64, bend, low, high float64) {
	for i, s := range x {
		x[i] = Warped(s, bend, low, high)
	}
}

func expGo(x []float64) {
	for i, v := range x {
		x[i] = math.Exp(min(max(v, -maxExponent), maxExponent))
	}
}

func logGo(x []float64) {
	for i, v := range x {
		x[i] = math.Log(v)
	}
}

// scale multiplies x by a factor. Zero overwrites even a NaN.
func scale(x []float64, factor float64) {
	if factor == 0 {
		clear(x)
	} else if factor != 1 {
		floats.Scale(factor, x)
	}
}

// timesVector sets y to beta y + alpha a x, reading a once, in the order in which it is stored.
func timesVector(y []float64, beta, alpha float64, a view, x []float64) {
	scale(y, beta)
	if a.across != 1 {
		const group = 8
		columns := a.t()
		for i := 0; i < len(x); i += group {
			combine(y, &columns, i, 0, &x[i], 1, min(group, len(x)-i), alpha, 1)
		}
		return
	}
	i := 0
	for ; i+4 <= len(y); i += 4 {
		d0, d1, d2, d3 := dot4(x, &a, i)
		y[i], y[i+1], y[i+2], y[i+3] = y[i]+alpha*d0, y[i+1]+alpha*d1, y[i+2]+alpha*d2, y[i+3]+alpha*d3
	}
	for ; i < len(y); i++ {
		y[i] += alpha * dot(x, a.row(i))
	}
}
