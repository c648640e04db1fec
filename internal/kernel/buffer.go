package kernel

import (
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
)

// Buffer is memory for one matrix at a time.
type Buffer struct {
	data   []float64
	matrix mat.Dense
}

// Matrix returns a matrix of undefined contents, with no gaps between its rows. That ends the life of the previous one.
func (b *Buffer) Matrix(rows, cols int) *mat.Dense { return b.strided(rows, cols, cols) }

// Aligned is Matrix for rows that start on cache lines.
func (b *Buffer) Aligned(rows, cols int) *mat.Dense { return b.strided(rows, cols, spread(cols)) }

func (b *Buffer) strided(rows, cols, stride int) *mat.Dense {
	if size := rows * stride; len(b.data) < size {
		b.data = aligned(size + size/4)
	}
	b.matrix.SetRawMatrix(blas64.General{Rows: rows, Cols: cols, Stride: stride, Data: b.data[:rows*stride]})
	return &b.matrix
}

// Vector is Matrix for one row.
func (b *Buffer) Vector(n int) []float64 { return b.Matrix(1, n).RawRowView(0) }
