package fit

import (
	"math"
	"slices"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

// challenge scores an earlier model on the random samples that it never saw,
// and sets the new model's held-out residuals at the same points against it.
// It returns nil where the two cannot be compared.
func challenge(earlier *model.Model, set *samples.Set, d *design, studies []*study) *manifest.Challenge {
	points, err := pointsFor(earlier, set)
	if err != nil {
		return nil
	}
	seen := trainedOn(earlier, points)
	c := &manifest.Challenge{Revision: earlier.Manifest.Revision}
	for o, output := range earlier.Manifest.Outputs {
		data := outputFor(output, set)
		for _, s := range studies {
			if s.Output != data {
				continue
			}
			var rows, places []int
			for _, i := range s.drawn() {
				for _, row := range d.rows[s.points[i]] {
					if !seen[row] && data.Values[row] != nil {
						rows, places = append(rows, row), append(places, i)
					}
				}
			}
			if rows != nil {
				c.Outputs = append(c.Outputs, s.verdict(output, squaredErrors(earlier, o, points, data, rows), places))
			}
		}
	}
	if c.Outputs == nil {
		return nil
	}
	return c
}

// verdict judges an earlier model by its squared errors at the given samples.
func (s *study) verdict(earlier manifest.Output, squares []float64, places []int) manifest.Verdict {
	scored := judge(earlier, byDraw(squares, method.Pick(s.draws, places)))
	v := manifest.Verdict{Name: s.Name, Rows: len(places), Earlier: scored.Error, Refuted: scored.Refuted}
	both := slices.DeleteFunc(method.All(len(places)), func(n int) bool {
		_, tested := slices.BinarySearch(s.tested, places[n])
		return !tested
	})
	if len(both) == 0 {
		return v
	}
	places = method.Pick(places, both)
	draws := method.Pick(s.draws, places)
	squares, heldOut := byDraw(method.Pick(squares, both), draws), byDraw(method.Pick(s.squares, places), draws)
	v.HeldOut = bound.Estimate(heldOut)
	// The folds may have had fewer samples than the earlier model, which is no fault of the new one.
	handicap := max(math.Pow(float64(len(s.folds[0].train))/float64(earlier.Samples), min(s.output.Learning.Rate, -1)), 1)
	const clearly, negligible = 2, 1e-6
	v.Regressed = v.HeldOut > negligible*s.spread && bound.Worse(heldOut, squares, clearly*handicap)
	return v
}
