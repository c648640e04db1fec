package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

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
		warnf(cmd, "extrapolating at %d of %s, where the error bound does not hold; the first is %s %d%s",
			outside, count(rows, noun), noun, first+1, describeOutside(m, points.RawRowView(first)))
	}
}

func describeOutside(m *model.Model, point []float64) string {
	for k, in := range m.Manifest.Inputs {
		if point[k] < in.Range.Min || point[k] > in.Range.Max {
			low, high := ends(in.Range)
			return fmt.Sprintf(": %s is %g, outside the trained range of %s to %s", in.Name, point[k], low, high)
		}
	}
	for k, x := range point[len(m.Manifest.Inputs):] {
		if c := m.Manifest.Constants[k]; c.Differs(x) {
			return fmt.Sprintf(": %s is %g, outside the trained range, since it was %g in every sample", c.Name, x, c.Value)
		}
	}
	return ""
}
