// Package gram reads the matrix that defines a field's norm.
package gram

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/internal/samples/table"
)

// Matrix is a symmetric matrix, known by its products.
type Matrix interface {
	// Apply sets dst to the matrix times x. It is safe for concurrent use.
	Apply(dst, x []float64)
}

// scipyArchive matches the name of the first array that scipy.sparse.save_npz writes.
var scipyArchive = table.Pattern(`(?s)^PK\x03\x04.*(?:indices|row|offsets)\.npy`)

// Read reads the Gram matrix of a field of n values: a Matrix Market file, or a table in any
// format that is square or has one weight for each value. It checks symmetry and the diagonal's sign.
func Read(s *table.Stream, n int) (Matrix, error) {
	if head, _ := s.Peek(64); strings.Contains(strings.ToLower(string(head)), banner) {
		return readMarket(s.Text(), n)
	} else if scipyArchive().Match(head) {
		return nil, table.Invalid("it is a sparse matrix in SciPy's own format; save it with scipy.io.mmwrite")
	}
	tables, err := s.Decode(table.Options{Budget: new(table.Budget)})
	if err != nil {
		return nil, err
	}
	t := tables[0]
	rows, columns := len(t.Rows), table.Width(t.Blocks)
	for i := 0; i < rows && t.Err == nil; i++ {
		if t.Rows[i] == nil || floats.HasNaN(t.Rows[i][:columns]) {
			return nil, table.InvalidAt(t.Line(i), "an entry is missing or not a finite number; save the matrix again")
		}
		t.Rows[i] = t.Rows[i][:columns]
	}
	switch {
	case t.Err != nil:
		return nil, t.Err
	case rows*columns == n && min(rows, columns) == 1:
		return newSparse(slices.Concat(t.Rows...), nil, true)
	case rows == n && columns == n:
		return newDense(t.Rows)
	default:
		return nil, wrongSize(rows, columns, n)
	}
}

func wrongSize(rows, columns, n int) error {
	return table.Invalid("it is %d by %d, but the field has %d values; give a square matrix of that size, "+
		"or one weight for each value", rows, columns, n)
}

func checkDiagonal(diagonal []float64) error {
	if i, largest := floats.MinIdx(diagonal), slices.Max(diagonal); diagonal[i] < -1e-12*largest {
		return table.Invalid("diagonal entry %d is %g, so it defines no norm; check its sign", i+1, diagonal[i])
	} else if largest == 0 {
		return table.Invalid("its diagonal is all zero, so it defines no norm")
	}
	return nil
}

// symmetrize returns the mean of the entries at (i, j) and (j, i), which may differ only by rounding.
func symmetrize(i, j int, upper, lower float64, diagonal []float64) (float64, error) {
	const rounding = 1e-5 // Six printed digits, or float32.
	if math.Abs(upper-lower) > rounding*math.Sqrt(math.Abs(diagonal[i]))*math.Sqrt(math.Abs(diagonal[j])) {
		return 0, table.Invalid("it is not symmetric: entry (%d, %d) is %g, and (%d, %d) is %g. "+
			"Save it before boundary conditions are applied; "+
			"if it holds one triangle, its Matrix Market header must say symmetric", i+1, j+1, upper, j+1, i+1, lower)
	}
	return upper/2 + lower/2, nil
}

// dense holds a matrix by rows.
type dense [][]float64

func newDense(rows [][]float64) (m Matrix, err error) {
	diagonal := make([]float64, len(rows))
	for i, row := range rows {
		diagonal[i] = row[i]
		for j := range i {
			if row[j], err = symmetrize(j, i, rows[j][i], row[j], diagonal); err != nil {
				return nil, err
			}
			rows[j][i] = row[j]
		}
	}
	return dense(rows), checkDiagonal(diagonal)
}

func (d dense) Apply(dst, x []float64) {
	for i, row := range d {
		dst[i] = floats.Dot(row, x)
	}
}
