package kernel

import (
	"unsafe"

	"gonum.org/v1/gonum/floats"
)

// These are the primitives in plain Go, which define what the assembly does.

func step(p *float64, n int) *float64 { return (*float64)(unsafe.Add(unsafe.Pointer(p), 8*n)) }

// tileGo sets c to alpha a b + beta c, for a c of at most one tile and k > 0. It
// does not read c if beta is zero, and c may overlap a and b. The assembly may read b to a full tile's width.
func tileGo(
	k int, a *float64, aRow, aCol int, b *float64, bRow int, c *float64, cRow, rows, cols int, alpha, beta float64,
) {
	var sums [8][grain]float64
	for i := range rows {
		for l := range k {
			floats.AddScaled(sums[i][:cols], *step(a, i*aRow+l*aCol), unsafe.Slice(step(b, l*bRow), cols))
		}
	}
	for i := range rows {
		row := unsafe.Slice(step(c, i*cRow), cols)
		scale(row, beta)
		floats.AddScaled(row, alpha, sums[i][:cols])
	}
}

// combineGo sets y to beta y + alpha times a combination of rows of a, which start
// at entry (i, j). Their weights are xStep apart, from x.
func combineGo(y []float64, a *view, i, j int, x *float64, xStep, rows int, alpha, beta float64) {
	scale(y, beta)
	for r := range rows {
		floats.AddScaled(y, alpha**step(x, r*xStep), a.row(i + r)[j:][:len(y)])
	}
}

// dot4Go returns the inner products of x with four rows of a, from row i.
func dot4Go(x []float64, a *view, i int) (d0, d1, d2, d3 float64) {
	r0, r1, r2, r3 := a.row(i)[:len(x)], a.row(i + 1)[:len(x)], a.row(i + 2)[:len(x)], a.row(i + 3)[:len(x)]
	for j, v := range x {
		d0, d1, d2, d3 = d0+v*r0[j], d1+v*r1[j], d2+v*r2[j], d3+v*r3[j]
	}
	return d0, d1, d2, d3
}

func mulGo(dst, a, b []float64, alpha float64) {
	for i := range dst {
		dst[i] = a[i] * b[i] * alpha
	}
}

// copyRowsGo copies a matrix that is not empty. Both have contiguous rows.
func copyRowsGo(dst, src *view) { dst.setShape(src, full, 0) }
