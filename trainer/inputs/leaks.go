package inputs

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

// Leaks returns a note if one of several inputs alone reproduces a scalar output. Such a column
// is mostly the same result in other units, which will not be known where the model is used.
func Leaks(set *samples.Set) []manifest.Note {
	var found []string
	for _, output := range set.Outputs {
		if output.Columns != nil || len(set.Inputs) < 2 {
			continue
		}
		failed := func(row int) bool { return output.Values[row] == nil }
		rows := slices.DeleteFunc(method.All(len(output.Values)), failed)
		y := func(row int) float64 { return output.Values[row][0] }
		for k, input := range set.Inputs {
			x := func(row int) float64 { return set.Points.At(row, k) }
			// The first rows rule out nearly every pair.
			const few = 16
			first := rows[:min(few, len(rows))]
			if input.Law.Categorical == nil && monotone(first, x, y, 0) && monotone(rows, x, y, minSteps) {
				found = append(found, fmt.Sprintf("%s gives %s", input.Name, output.Name))
			}
		}
	}
	var d Description
	d.note("LeakedOutput", "One input alone reproduces an output: %s. If that column is a result of the runs, "+
		"leave it out of the inputs, or the error says nothing of new points.", found)
	return d.Notes
}

// minSteps is how many values in a row must be in order. Chance does that once in 20 million times.
const minSteps = 10

// monotone reports whether y only rises or only falls with x, in at least so many steps.
// Either may be rounded, but x must account for most of the changes in y.
func monotone(rows []int, x, y func(row int) float64, steps int) bool {
	rows = slices.Clone(rows)
	for _, sign := range []float64{1, -1} {
		byY := func(a, b int) int { return cmp.Compare(sign*y(a), sign*y(b)) }
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(x(a), x(b)), byY(a, b)) })
		if !slices.IsSortedFunc(rows, byY) {
			continue
		}
		changes, explained := 0, 0
		for i := 1; i < len(rows); i++ {
			if y(rows[i]) != y(rows[i-1]) {
				if changes++; x(rows[i]) != x(rows[i-1]) {
					explained++
				}
			}
		}
		return explained >= steps && 2*explained >= changes
	}
	return false
}
