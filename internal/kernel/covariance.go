package kernel

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// These are the inner loops of a Gaussian process: the covariances of one point with many centres.

// Distances sets dst to the squared distance of x, which is not empty, from each of the first columns of centres.
func Distances(dst []float64, centres *mat.Dense, x []float64) {
	table, stride := columns(centres, len(x), len(dst))
	distances(dst, table, stride, x)
}

// AllDistances is Distances for each row of points and of dst, or for the lower triangle of dst.
func AllDistances(dst, centres, points *mat.Dense, triangle bool) {
	pairs(dst, centres, points, triangle, distances)
}

// pairs applies a routine to each row of points and of dst. It takes as many centres (columns) at a time as stay
// in the first-level cache.
func pairs(
	dst, centres, points *mat.Dense, triangle bool, routine func(dst, table []float64, stride int, x []float64),
) {
	const cached, step = 3400, 32 // values; centres in a full step of the assembly
	to, from := dst.RawMatrix(), points.RawMatrix()
	table, stride := columns(centres, from.Cols, to.Cols)
	if from.Rows != to.Rows {
		panic(mat.ErrShape)
	}
	width := max(cached/from.Cols/step, 1) * step
	for j := 0; j < to.Cols; j += width {
		for i := range to.Rows {
			end := min(j+width, to.Cols)
			if triangle {
				end = min(end, i+1)
			}
			if j < end {
				routine(to.Data[i*to.Stride:][j:end], table[j:], stride, from.Data[i*from.Stride:][:from.Cols])
			}
		}
	}
}

// columns returns the storage of a matrix, which must have the given number of rows and at least n columns.
func columns(a *mat.Dense, rows, n int) (table []float64, stride int) {
	raw := a.RawMatrix()
	if n > raw.Cols || rows != raw.Rows {
		panic(mat.ErrShape)
	}
	return raw.Data, raw.Stride
}

// farthest is the exponent at which a correlation is held, so that few products of them are subnormal and slow.
const farthest = 100

// Matern replaces each squared distance r² with (1 + r + r²/3) exp(-r), the Matérn 5/2
// correlation, and sets slopes to its derivatives in r².
func Matern(x, slopes []float64) { matern(x, slopes[:len(x)]) }

// Gaussian is Matern for the correlation exp(-r²/6), which has the same curvature at 0.
func Gaussian(x, slopes []float64) { gaussian(x, slopes[:len(x)]) }

// Factors is a product of correlations 1 - share + share (1 + r) exp(-r), each for the distance r along one coordinate.
type Factors struct {
	// Shares are below 1.
	Shares []float64
	// Table has a column for each centre, and three rows for each factor: the positions, their exponentials, and those
	// of their negatives. Since exp(-r) is the lesser of two products of those, it costs no exponential for each pair.
	Table *mat.Dense
}

// MaxPosition is the largest magnitude of a position. Products of the exponentials then stay finite.
const MaxPosition = 350

// Tabulate completes three rows of a table, given the first, which it holds within MaxPosition.
func Tabulate(positions, grown, decayed []float64) {
	tabulate(positions, grown[:len(positions)], decayed[:len(positions)])
}

// Product sets dst to the correlation of a point with each of the first centres.
// The point is like a column of the table.
func (f *Factors) Product(dst, point []float64) {
	table, stride := columns(f.Table, 3*len(f.Shares), len(dst))
	factors(dst, table, stride, point[:3*len(f.Shares)], f.Shares)
}

// Products is Product for each row of points and of dst, or for the lower triangle of dst.
func (f *Factors) Products(dst, points *mat.Dense, triangle bool) {
	pairs(dst, f.Table, points, triangle, func(dst, table []float64, stride int, point []float64) {
		factors(dst, table, stride, point[:3*len(f.Shares)], f.Shares)
	})
}

// Slopes differentiates the sum of pulls, each of which has the k-th factor of the point and a centre in it.
// It adds the derivatives in the centres' positions to byCentres, and returns those in the point's and in the share.
func (f *Factors) Slopes(k int, byCentres, pulls, point []float64) (byPosition, byShare float64) {
	table, stride := columns(f.Table, 3*len(f.Shares), len(pulls))
	return factorSlopes(byCentres[:len(pulls)], pulls, table[3*k*stride:], stride, point[3*k:3*k+3], f.Shares[k])
}

// Shepard returns the mean of some values, each weighted by one over the variogram, 1 - correlation + nugget.
func Shepard(correlations, values []float64, nugget float64) float64 {
	weighted, weights := shepard(correlations, values[:len(correlations)], nugget)
	return weighted / weights
}

func shepardGo(correlations, values []float64, nugget float64) (weighted, weights float64) {
	for j, c := range correlations {
		weight := 1 / (1 - min(c, 1) + nugget)
		weighted, weights = weighted+weight*values[j], weights+weight
	}
	return weighted, weights
}

// AddHinge adds height times the root of (x - at)² + width² to dst.
func AddHinge(dst, x []float64, at, width, height float64) {
	hinge(dst[:len(x)], x, at, width*width, height)
}

func hingeGo(dst, x []float64, at, square, height float64) {
	for j, s := range x {
		dst[j] += height * math.Sqrt((s-at)*(s-at)+square)
	}
}

func distancesGo(dst, table []float64, stride int, x []float64) {
	clear(dst)
	for k, at := range x {
		for j, centre := range table[k*stride:][:len(dst)] {
			dst[j] += (centre - at) * (centre - at)
		}
	}
}

func maternGo(x, slopes []float64) {
	for j, square := range x {
		r := min(math.Sqrt(square), farthest)
		e := math.Exp(-r)
		x[j], slopes[j] = (1+r+r*r/3)*e, -(1+r)*e/6
	}
}

func gaussianGo(x, slopes []float64) {
	for j, square := range x {
		e := math.Exp(max(-square/6, -farthest))
		x[j], slopes[j] = e, -e/6
	}
}

func tabulateGo(positions, grown, decayed []float64) {
	for j, u := range positions {
		u = min(max(u, -MaxPosition), MaxPosition)
		e := math.Exp(u)
		positions[j], grown[j], decayed[j] = u, e, 1/e
	}
}

// parts returns, for the factor that starts the table, the j-th centre's difference d from
// the point, exp(-|d|), and the Matérn 3/2 correlation less 1.
func parts(table []float64, stride, j int, point []float64) (d, e, fall float64) {
	d, e = table[j]-point[0], min(table[stride+j]*point[2], table[2*stride+j]*point[1])
	return d, e, (1+math.Abs(d))*e - 1
}

func factorsGo(dst, table []float64, stride int, point, shares []float64) {
	for j := range dst {
		dst[j] = 1
	}
	for k, share := range shares {
		for j := range dst {
			_, _, fall := parts(table[3*k*stride:], stride, j, point[3*k:])
			dst[j] *= 1 + share*fall
		}
	}
}

func factorSlopesGo(
	byCentres, pulls, table []float64, stride int, point []float64, share float64,
) (byPosition, byShare float64) {
	for j, pull := range pulls {
		d, e, fall := parts(table, stride, j, point)
		pull /= 1 + share*fall
		slope := pull * share * d * e
		byCentres[j] -= slope
		byPosition, byShare = byPosition+slope, byShare+pull*fall
	}
	return byPosition, byShare
}
