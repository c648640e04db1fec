package kernel

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// shape says which entries of a matrix count.
type shape int8

const (
	full  shape = 0
	lower shape = -1
	upper shape = 1
)

func shapeOf(uplo blas.Uplo) shape {
	if uplo == blas.Lower {
		return lower
	}
	return upper
}

// view is a matrix whose entry (i, j) is data[origin + i*down + j*across].
// Transposing and reversing it move no data, which reduces the many variants of
// each BLAS routine to one.
type view struct {
	data         []float64
	origin       int
	rows, cols   int
	down, across int
}

// rowMajor returns a view of data. The assembly checks no bounds, so this does.
func rowMajor(data []float64, rows, cols, stride int) view {
	if rows < 0 || cols < 0 || stride < cols || (rows > 0 && cols > 0 && len(data) < (rows-1)*stride+cols) {
		panic("kernel: a matrix does not fit its slice")
	}
	return view{data: data, rows: rows, cols: cols, down: stride, across: 1}
}

// operand returns the rows by cols matrix that BLAS calls op(A).
func operand(t blas.Transpose, data []float64, rows, cols, stride int) view {
	if t == blas.NoTrans {
		return rowMajor(data, rows, cols, stride)
	}
	return rowMajor(data, cols, rows, stride).t()
}

func dense(m *mat.Dense) view {
	raw := m.RawMatrix()
	return rowMajor(raw.Data, raw.Rows, raw.Cols, raw.Stride)
}

func (v *view) index(i, j int) int { return v.origin + i*v.down + j*v.across }

func (v *view) at(i, j int) *float64 { return &v.data[v.index(i, j)] }

// row returns a row of a view whose rows are contiguous.
func (v *view) row(i int) []float64 { return v.data[v.index(i, 0):][:v.cols] }

func (v view) t() view {
	v.rows, v.cols, v.down, v.across = v.cols, v.rows, v.across, v.down
	return v
}

// block returns the given number of rows and columns from entry (i, j).
func (v view) block(i, j, rows, cols int) view {
	v.origin, v.rows, v.cols = v.index(i, j), rows, cols
	return v
}

// upsideDown returns the rows in reverse order.
func (v view) upsideDown() view {
	v.origin, v.down = v.index(v.rows-1, 0), -v.down
	return v
}

// quarters splits a square matrix near its middle, so that splitting ends in the fewest leaves.
func (v view) quarters() (topLeft, topRight, bottomLeft, bottomRight view) {
	n := roundUp(evenly(v.rows, leaf), grain) * (ceilDiv(v.rows, leaf) / 2)
	rest := v.rows - n
	return v.block(0, 0, n, n), v.block(0, n, n, rest), v.block(n, 0, rest, n), v.block(n, n, rest, rest)
}

// span returns the columns of row i that have the shape, where the matrix's
// diagonal meets the first row at the given column.
func (s shape) span(i, diagonal, cols int) (from, to int) {
	switch s {
	case lower:
		return 0, min(max(i+diagonal+1, 0), cols)
	case upper:
		return min(max(i+diagonal, 0), cols), cols
	default:
		return 0, cols
	}
}

// scale multiplies the entries that have the shape. Zero overwrites even a NaN.
func (v view) scale(s shape, factor float64) {
	if factor == 1 || v.cols == 0 {
		return
	}
	for i := range v.rows {
		from, to := s.span(i, 0, v.cols)
		scale(v.row(i)[from:to], factor)
	}
}

// keep zeroes the entries outside a triangle.
func (v view) keep(s shape) {
	for i := range v.rows {
		from, to := s.span(i, 0, v.cols)
		row := v.row(i)
		clear(row[:from])
		clear(row[to:])
	}
}

// set copies src, of the same size. Each has contiguous rows or contiguous columns.
func (v view) set(src view) {
	if v.across != 1 {
		v, src = v.t(), src.t()
	}
	if src.across == 1 {
		copyRows(&v, &src)
		return
	}
	rows, cols := transposeBlocks(&v, &src)
	for i := range v.rows {
		row, j := v.row(i), 0
		if i < rows {
			j = cols
		}
		for at := src.index(i, j); j < len(row); j, at = j+1, at+src.across {
			row[j] = src.data[at]
		}
	}
}

// Transpose sets dst to the transpose of src. They must not overlap.
func Transpose(dst, src *mat.Dense) {
	const block = 64
	to, from := dense(dst), dense(src).t()
	if to.rows != from.rows || to.cols != from.cols {
		panic(mat.ErrShape)
	}
	for i := 0; i < to.rows; i += block {
		for j := 0; j < to.cols; j += block {
			rows, cols := min(block, to.rows-i), min(block, to.cols-j)
			to.block(i, j, rows, cols).set(from.block(i, j, rows, cols))
		}
	}
}

// Mirror copies the lower triangle of a square matrix to its upper one.
func Mirror(a *mat.Dense) {
	const block = 8
	v := square(a)
	for i := 0; i < v.rows; i += block {
		end := min(i+block, v.rows)
		for r := i; r < end; r++ {
			for c, x := range v.row(r)[i:r] {
				*v.at(i+c, r) = x
			}
		}
		if end < v.rows {
			v.block(i, end, end-i, v.rows-end).set(v.block(end, i, v.rows-end, end-i).t())
		}
	}
}

// NewMatrix returns a matrix of zeros that suits the vector routines. Its rows start on cache lines, and it has
// room past its end for a tile to read.
func NewMatrix(rows, cols int) *mat.Dense {
	a, stride := new(mat.Dense), spread(cols)
	a.SetRawMatrix(blas64.General{Rows: rows, Cols: cols, Stride: stride, Data: aligned(rows*stride + grain)})
	return a
}

// spread returns the stride that puts rows an odd number of cache lines apart, so that they spread over the cache's
// sets.
func spread(cols int) int { return roundUp(cols, 8) | 8 }

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }
