// Package design gives one account of how a study's points were chosen, from its inputs alone, and deals its folds.
//
// A held-out point shows the error at new points only if it is as new to its fold as they will be to the model.
// New points share no value of a continuous input with the samples. So a test must not share one with its
// fold's training points either, wherever that would bring it nearer to them: not the values that a group of runs
// has in common, and not the level of an input whose levels are far apart. Where no folds can be so, there is no bound.
package design

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// Design is the distinct points of a sample set. It is safe for concurrent use.
type Design struct {
	// Description has the inputs that vary, their axes and dependence, and the notes on the whole design.
	inputs.Description
	// Points has a row for each point and a column for each of Inputs, in the user's units.
	// They are sorted, so that the order of the files and of their rows does not change the model.
	Points *mat.Dense
	// Standardized has a row for each of Axes, and a column for each point.
	Standardized *mat.Dense
	// Rows lists the set's rows at each point.
	Rows [][]int
	// Designed says of each point that a model suggested it. It says nothing of the error
	// under the inputs' distribution, so it is never a test.
	Designed []bool
	// Groups gives the same number to points that were not drawn independently: the runs of one
	// sweep, near repeats, or a declared group. Each number is that of the group's first point.
	Groups []int
	// Scope says in one sentence where the bound holds.
	Scope string

	// crossed are groupings that cut across Groups, as operating points do when every design is run at each.
	crossed [][]int
	// factors are the continuous inputs whose levels are held out.
	factors []factor
	// oneAtATime says that nearly all the points change one input from a base point.
	oneAtATime bool
	// values has an entry for each of Inputs.
	values []inputs.Values
}

// New describes the design of a set. Its time is near linear in the rows.
func New(set *samples.Set) (*Design, error) {
	runs := inputs.NewRuns(set)
	groups, crossed, star := findGroups(runs, set.Groups)
	described, err := inputs.Describe(runs, nontrivial(append(crossed, groups.numbers()))...)
	if err != nil {
		return nil, err
	}
	d := &Design{
		Description: described, Rows: runs.Rows, Designed: runs.Designed,
		crossed: crossed, oneAtATime: 10*star >= 9*len(runs.Rows), values: method.Pick(runs.Values, described.Columns),
	}
	d.Dependent = d.Dependent || d.oneAtATime
	d.Points = mat.NewDense(len(d.Rows), len(d.Columns), nil)
	for p, rows := range d.Rows {
		d.Points.SetRow(p, method.Pick(set.Points.RawRowView(rows[0]), d.Columns))
	}
	d.Standardized = d.Coordinates.Standardize(d.Points)
	groups.joinNear(d.Standardized)
	d.Groups = groups.numbers()
	d.factors = d.findFactors()
	d.explain()
	return d, nil
}

// RowGroups gives the same number to the rows of a set that are at one point, or in one group.
func RowGroups(set *samples.Set) []int {
	runs := inputs.NewRuns(set)
	groups, _, _ := findGroups(runs, set.Groups)
	numbers := make([]int, set.Points.RawMatrix().Rows)
	for p, rows := range runs.Rows {
		for _, row := range rows {
			numbers[row] = groups.find(p)
		}
	}
	return numbers
}

// drawn returns the points that no model suggested.
func (d *Design) drawn() []int {
	return slices.DeleteFunc(method.All(len(d.Designed)), func(p int) bool { return d.Designed[p] })
}

// nontrivial returns the groupings in which some points share a group.
func nontrivial(groupings [][]int) [][]int {
	return slices.DeleteFunc(slices.Clone(groupings), func(groups []int) bool {
		return distinct(groups) == len(groups)
	})
}

// AxesAt returns the axes for a fit to some of the points, with no degree that the levels among them leave open.
func (d *Design) AxesAt(points []int) []method.Axis {
	axes := slices.Clone(d.Axes)
	for _, f := range d.factors {
		family := &axes[f.axis].Variable.Family
		*family = family.Truncate(min(max(distinct(method.Pick(f.Codes, points))-1, 1), family.Degree()))
	}
	return axes
}

func (d *Design) note(reason, format string, args ...any) {
	d.Notes = append(d.Notes, manifest.Note{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

// distinct returns how many different numbers there are. None may be negative.
func distinct(numbers []int) int { return len(present(numbers)) }

// present returns the different numbers, ascending.
func present(numbers []int) []int {
	if len(numbers) == 0 {
		return nil
	}
	seen := make([]bool, slices.Max(numbers)+1)
	for _, n := range numbers {
		seen[n] = true
	}
	return slices.DeleteFunc(method.All(len(seen)), func(n int) bool { return !seen[n] })
}
