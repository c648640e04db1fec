package fit

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/mark"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// design is the distinct points of a sample set. They are sorted, so that the
// order of the files and of their rows does not change the model.
type design struct {
	// points has a row for each point, in the user's units.
	points *mat.Dense
	// standardized has a column for each point.
	standardized *mat.Dense
	// rows lists the set's rows at each point.
	rows [][]int
	// draws numbers the independent draw that each point belongs to, or is notDrawn.
	draws []int
	notes []manifest.Note
}

// notDrawn marks a point that was placed on purpose. It says nothing of the
// error under the inputs' law, so it is never held out.
const notDrawn = -1

// newDesign finds the distinct points of the set.
func newDesign(set *samples.Set, described inputs.Description) *design {
	d := &design{rows: described.Rows}
	d.points = mat.NewDense(len(d.rows), len(described.Columns), nil)
	first := make([]int, len(d.rows))
	for p, rows := range d.rows {
		copy(d.points.RawRowView(p), method.Pick(set.Points.RawRowView(rows[0]), described.Columns))
		first[p] = rows[0]
	}
	d.standardized = method.Columns(described.Standardize(set.Points), first)
	d.draws = findDraws(d.standardized)
	if related := len(d.draws) - distinct(d.draws); related > 0 {
		d.note("RelatedPoints", "%d points nearly repeat another, or differ from it in one input only. Each such group counts once towards the error bound.", related)
	}
	designed := 0
	for p, marked := range mark.Find(d.points) {
		if marked {
			d.draws[p] = notDrawn
			designed++
		}
	}
	if designed > 0 {
		d.note("DesignedPoints", "%d points were placed by `surrogate suggest`. They train the model and do not count towards the error bound.", designed)
	}
	return d
}

func (d *design) note(reason, format string, args ...any) {
	d.notes = append(d.notes, manifest.Note{Reason: reason, Message: fmt.Sprintf(format, args...)})
}

func distinct(values []int) int {
	return len(slices.Compact(slices.Sorted(slices.Values(values))))
}
