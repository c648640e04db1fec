package inputs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/trainer/method"
)

// column is the times that a value was chosen for one input.
type column struct {
	// values has one for each point, and sorted one for each choice.
	values, sorted []float64
	// levels are the distinct values, ascending, and counts says how often each was chosen.
	levels, counts []float64
	// choices is the count of each of the input's levels, with 0 for one that none of these points has.
	choices  []float64
	discrete bool
}

// newColumn returns an input at some points. A value that the points of a group share was chosen once.
func newColumn(v *Values, points []int, groupings [][]int) column {
	codes := method.Pick(v.Codes, points)
	c := column{values: method.Pick(v.Levels, codes), choices: make([]float64, len(v.Levels)), discrete: v.Discrete}
	for _, code := range codes {
		c.choices[code]++
	}
	for _, groups := range groupings {
		choices, seen := make([]float64, len(v.Levels)), make(map[[2]int]bool, len(points))
		for _, p := range points {
			if choice := [2]int{groups[p], v.Codes[p]}; !seen[choice] {
				seen[choice] = true
				choices[v.Codes[p]]++
			}
		}
		if floats.Sum(choices) < floats.Sum(c.choices) {
			c.choices = choices
		}
	}
	for code, count := range c.choices {
		if count > 0 {
			c.levels, c.counts = append(c.levels, v.Levels[code]), append(c.counts, count)
			c.sorted = append(c.sorted, slices.Repeat(v.Levels[code:code+1], int(count))...)
		}
	}
	return c
}

func (c column) size() float64 { return float64(len(c.sorted)) }
func (c column) min() float64  { return c.sorted[0] }
func (c column) max() float64  { return c.sorted[len(c.sorted)-1] }

// stepped reports whether the input was mostly set to values that it also had at other times, as on a
// grid. One such value alone is no step, but a default or an "off" that new points will have too.
func (c column) stepped() bool {
	shared, once := 0, 0.0
	for _, count := range c.counts {
		if count > 1 {
			shared++
		} else {
			once++
		}
	}
	return shared >= 2 && 2*once <= c.size()-floats.Max(c.counts) && !c.rounded()
}

// rounded reports whether the steps are those of the last of three or more digits, which a file has left of
// values that were drawn from a continuum. The levels of a grid would all be used equally often.
func (c column) rounded() bool {
	const threeDigits, mostlyFilled = 100, 3
	step := math.Inf(1)
	for i, x := range c.levels[1:] {
		step = min(step, x-c.levels[i])
	}
	digit := math.Pow(10, math.Round(math.Log10(step)))
	return math.Abs(step/digit-1) < 1e-3 && max(-c.min(), c.max()) >= threeDigits*digit &&
		c.max()-c.min() < mostlyFilled*digit*float64(len(c.levels)) && floats.Min(c.counts) < floats.Max(c.counts)
}

// fewLevels reports whether the input has too few steps for the shape of a named distribution to show.
func (c column) fewLevels() bool {
	const maxLevels = 32
	return len(c.levels) <= maxLevels && (c.discrete || 2*len(c.levels) <= len(c.sorted))
}

// distance returns Kolmogorov's distance between the samples and a distribution. Tied
// values count at the middle of their step, so that rounding adds nothing.
func (c column) distance(l law.Law) float64 {
	// The distance is only ever compared with thresholds far above what skipping levels can hide.
	stride := 1 + len(c.levels)/2000
	var below, distance float64
	for i, x := range c.levels {
		if i%stride == 0 || c.counts[i] > 1 {
			distance = max(distance, math.Abs(l.CDF(x)-(below+c.counts[i]/2)/c.size()))
		}
		below += c.counts[i]
	}
	return distance
}

// criticalDistance returns the distance that samples of a distribution exceed with at most
// the given probability, by the Dvoretzky-Kiefer-Wolfowitz inequality.
func (c column) criticalDistance(probability float64) float64 {
	return math.Sqrt(math.Log(2/probability) / (2 * c.size()))
}
