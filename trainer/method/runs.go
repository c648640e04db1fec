package method

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Runs are an output's results at distinct points. The zero value has none.
type Runs struct {
	// Points has a column for each run, and Values a row.
	Points, Values *mat.Dense
	Derivatives    []Derivative
}

// Derivative is that of a scalar output along one axis, at one point.
type Derivative struct {
	Point, Axis int
	// Output is the value at the point, and Slope its change for each unit of the axis. Both are in the user's units.
	Output, Slope float64
}

// Len returns the number of runs.
func (r Runs) Len() int {
	if r.Values == nil {
		return 0
	}
	return r.Values.RawMatrix().Rows
}

// At returns a copy of the runs at the given indices, which ascend.
func (r Runs) At(indices []int) Runs {
	if len(indices) == 0 {
		return Runs{}
	}
	return Runs{Columns(r.Points, indices), Rows(r.Values, indices), DerivativesAt(r.Derivatives, indices)}
}

// DerivativesAt returns those at the given points, which ascend, and numbers the points by their indices there.
func DerivativesAt(all []Derivative, indices []int) (picked []Derivative) {
	for _, d := range all {
		if index, found := slices.BinarySearch(indices, d.Point); found {
			d.Point = index
			picked = append(picked, d)
		}
	}
	return picked
}

// Join returns the runs, followed by the points and values of others.
func (r Runs) Join(others Runs) Runs {
	if others.Len() == 0 {
		return r
	}
	joined := Runs{Points: new(mat.Dense), Values: new(mat.Dense), Derivatives: r.Derivatives}
	joined.Points.Augment(r.Points, others.Points)
	joined.Values.Stack(r.Values, others.Values)
	return joined
}
