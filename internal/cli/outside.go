package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
)

// warnOutside warns of the extrapolations among the points (rows), which have
// the model's inputs and then its constants. The user knows each by the noun.
func warnOutside(cmd *cobra.Command, m *model.Model, points *mat.Dense, noun string) {
	rows, _ := points.Dims()
	outside, first := 0, 0
	for i := range rows {
		if m.Extrapolates(points.RawRowView(i)) {
			if outside++; outside == 1 {
				first = i
			}
		}
	}
	if outside > 0 {
		warnf(cmd, "extrapolating at %d of %s, where the error bound does not hold; the first is %s %d: %s",
			outside, count(rows, noun), noun, first+1, describeOutside(m, points.RawRowView(first)))
	}
}

// describeOutside names the value that makes a point an extrapolation.
func describeOutside(m *model.Model, point []float64) string {
	k, inputs := m.Outside(point), m.Manifest.Inputs
	if k < 0 {
		return "the runs near it show that the simulator fails there"
	}
	if k >= len(inputs) {
		c := m.Manifest.Constants[k-len(inputs)]
		if c.Level != "" {
			return fmt.Sprintf("%s is not %s, as it was in every sample", c.Name, c.Level)
		}
		return fmt.Sprintf("%s is %g, outside the trained range, since it was %g in every sample",
			c.Name, point[k], c.Value)
	}
	switch in, x := &inputs[k], point[k]; {
	case in.Levels() != nil:
		var seen []string
		for _, level := range in.Empirical.Values {
			seen = append(seen, in.Format(level))
		}
		return fmt.Sprintf("%s has a level that no sample had, and is taken for a mixture of %s",
			in.Name, samples.List(seen))
	case x >= in.Range.Min && x <= in.Range.Max:
		return fmt.Sprintf("%s is %g, between the values that it was trained at", in.Name, x)
	default:
		low, high := ends(in.Range)
		return fmt.Sprintf("%s is %g, outside the trained range of %s to %s", in.Name, x, low, high)
	}
}
