package fit

import (
	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/trainer/inputs"
)

// end is where the samples stop, on one side of a standardised input.
type end struct {
	last float64
	// open says that the input's law has a tail past the trained range.
	open bool
	// gap leads from the last sample to the law's end, where that was estimated
	// from the samples, and is 0 elsewhere. The true end lies an exponential multiple of it away.
	gap float64
	// tailChance is the probability that the law has a tail after all, and tail the mean step from the last sample into it.
	tailChance, tail float64
}

// mostGaps is the multiple that the true end is within, 98 times in 100.
const mostGaps = 4

// findEnds returns the lower and the upper end of each input.
func findEnds(described inputs.Description, d *design) [][2]end {
	ends := make([][2]end, len(described.Axes))
	for k, axis := range described.Axes {
		values := d.standardized.RawRowView(k)
		ends[k] = [2]end{{last: floats.Min(values), open: axis.OpenBelow()}, {last: floats.Max(values), open: axis.OpenAbove()}}
		for side, limit := range [2]float64{axis.Variable.Min, axis.Variable.Max} {
			if e := &ends[k][side]; !e.open && !described.Inputs[k].Declared {
				// A bell's tail past its last sample is about a tenth of the samples' range.
				e.gap, e.tailChance = limit-e.last, described.BellChances[k]
				e.tail = 0.1 * (e.last - ends[k][1-side].last)
			}
		}
	}
	return ends
}
