package basis

import (
	"slices"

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
	memory    kernel.Buffer
	// values has a row for each variable, and then one of ones.
	values *mat.Dense
	rows   [][][]float64 // by variable and degree
	// made has every row that was allocated. The first used of them are in rows.
	made [][]float64
	used int
}

// NewTable returns the table for points (columns) given by their standardised inputs (rows).
func NewTable(variables []Variable, points *mat.Dense) *Table {
	return new(Table).Reset(variables, points)
}

// Reset gives the table other variables and points, in the same memory, and returns it.
func (t *Table) Reset(variables []Variable, points *mat.Dense) *Table {
	n := len(variables)
	t.variables, t.used, t.values = variables, 0, t.memory.Matrix(n+1, points.RawMatrix().Cols)
	valuesTo(t.values, variables, points)
	clear(t.ones())
	floats.AddConst(1, t.ones())
	t.rows = slices.Grow(t.rows[:0], n)[:n]
	for k := range t.rows {
		t.rows[k] = append(t.rows[k][:0], t.ones())
	}
	return t
}

func (t *Table) ones() []float64 { return t.values.RawRowView(len(t.variables)) }

// newRow returns a row of undefined contents.
func (t *Table) newRow(size int) []float64 {
	if t.used++; t.used > len(t.made) {
		t.made = append(t.made, nil)
	}
	row := &t.made[t.used-1]
	*row = slices.Grow((*row)[:0], size)[:size]
	return *row
}

// Factor returns the factor's values. The caller must not change them.
func (t *Table) Factor(f Factor) []float64 {
	rows := t.rows[f.Variable]
	if f.Degree < len(rows) {
		return rows[f.Degree]
	}
	family, z := t.variables[f.Variable].Family, t.values.RawRowView(f.Variable)
	for n := len(rows) - 1; n < f.Degree; n++ {
		next, current, a, scale := t.newRow(len(z)), rows[n], family.A[n], 1/family.B[n]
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
	first := t.ones()
	second := first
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
