package design

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// Survey is the distinct points of a set that has other runs beside a design's own, in the design's coordinates.
// It leaves out those that are far outside the design's ranges, or at a level that it lacks.
type Survey struct {
	// Standardized has a column for each point, and Rows lists the set's rows there.
	Standardized *mat.Dense
	Rows         [][]int

	groupings [][]int
}

// Survey describes a set that includes the design's runs. An input that is constant in those is ignored.
func (d *Design) Survey(set *samples.Set) *Survey {
	points := method.Columns(set.Points, d.Columns)
	standardized := d.Coordinates.Standardize(points)
	rows := slices.DeleteFunc(method.All(points.RawMatrix().Rows), func(row int) bool {
		return !d.reaches(standardized, row)
	})
	runs := inputs.NewRuns(&samples.Set{Inputs: method.Pick(set.Inputs, d.Columns), Points: method.Rows(points, rows)})
	var declared, first []int
	if set.Groups != nil {
		declared = method.Pick(set.Groups, rows)
	}
	groups, crossed, _ := findGroups(runs, declared)
	s := new(Survey)
	for _, at := range runs.Rows {
		s.Rows, first = append(s.Rows, method.Pick(rows, at)), append(first, rows[at[0]])
	}
	s.Standardized = method.Columns(standardized, first)
	groups.joinNear(s.Standardized)
	s.groupings = append(crossed, groups.numbers())
	return s
}

// reaches reports whether a point (column) is near enough to the design's ranges to say anything of them.
func (d *Design) reaches(points *mat.Dense, column int) bool {
	const margin = 0.25
	for k := range d.Axes {
		t, v := points.At(k, column), &d.Axes[k].Variable
		inside := math.Abs(t-(v.Min+v.Max)/2) <= (0.5+margin)*(v.Max-v.Min)
		if !inside || d.Coordinates[k].ByLevel != nil && math.Abs(t) != 1 {
			return false
		}
	}
	return true
}

// Related says of each point whether it is one of the given ones, or was not drawn independently of them.
func (s *Survey) Related(points []int) []bool {
	related := make([]bool, len(s.Rows))
	for _, groups := range s.groupings {
		given := make([]bool, len(groups))
		for _, p := range points {
			given[groups[p]] = true
		}
		for p, group := range groups {
			related[p] = related[p] || given[group]
		}
	}
	return related
}
