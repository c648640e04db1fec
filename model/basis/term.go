package basis

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// Factor is one variable's polynomial of a positive degree.
type Factor struct {
	Variable, Degree int
}

// Term is a product of factors, in ascending order of variable: a sparse
// multi-index. The empty term is the constant 1.
type Term []Factor

// Degrees returns the highest degree that the terms have in each of n variables.
func Degrees(terms []Term, n int) []int {
	degrees := make([]int, n)
	for _, term := range terms {
		for _, f := range term {
			degrees[f.Variable] = max(degrees[f.Variable], f.Degree)
		}
	}
	return degrees
}

// Features returns the values of the terms (rows) at the points (columns).
// The points are given by their standardised inputs (rows).
func Features(variables []Variable, terms []Term, points *mat.Dense) *mat.Dense {
	_, m := points.Dims()
	table := NewTable(variables, points)
	features := mat.NewDense(len(terms), m, nil)
	for j, term := range terms {
		table.Term(features.RawRowView(j), term, 1)
	}
	return features
}

// Table holds the variables' polynomials at a set of points, computing each on
// first use. It is not safe for concurrent use.
type Table struct {
	variables []Variable
	values    *mat.Dense
	ones      []float64
	rows      [][][]float64 // by variable and degree
}

// NewTable returns the table for points (columns) given by their standardised inputs (rows).
func NewTable(variables []Variable, points *mat.Dense) *Table {
	_, m := points.Dims()
	t := &Table{variables: variables, values: Values(variables, points), ones: make([]float64, m),
		rows: make([][][]float64, len(variables))}
	floats.AddConst(1, t.ones)
	return t
}

// Factor returns the factor's values. The caller must not change them.
func (t *Table) Factor(f Factor) []float64 {
	rows := t.rows[f.Variable]
	if f.Degree < len(rows) {
		return rows[f.Degree]
	}
	if rows == nil {
		rows = append(make([][]float64, 0, 8), t.ones)
	}
	family, z := t.variables[f.Variable].Family, t.values.RawRowView(f.Variable)
	for n := len(rows) - 1; n < f.Degree; n++ {
		next, current, a, scale := make([]float64, len(z)), rows[n], family.A[n], 1/family.B[n]
		kernel.MulScaled(next, z, current, scale)
		if kernel.Axpy(-a*scale, current, next); n > 0 {
			kernel.Axpy(-family.B[n-1]*scale, rows[n-1], next)
		}
		rows = append(rows, next)
	}
	t.rows[f.Variable] = rows
	return rows[f.Degree]
}

// Term sets dst to scale times the term's values.
func (t *Table) Term(dst []float64, term Term, scale float64) {
	first, second := t.ones, t.ones
	if len(term) > 0 {
		first = t.Factor(term[0])
	}
	if len(term) > 1 {
		second = t.Factor(term[1])
	}
	kernel.MulScaled(dst, first, second, scale)
	for _, f := range term[min(len(term), 2):] {
		kernel.MulTo(dst, dst, t.Factor(f))
	}
}
