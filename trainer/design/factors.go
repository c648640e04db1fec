package design

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// factor is a continuous input that was run at levels so far apart that the error between them is unseen at them.
type factor struct {
	*inputs.Values
	axis int
	// choices says how often each level was chosen.
	choices []float64
	// openBelow and openAbove say that the model will be used well past the first level, or the last.
	// Only then is that level held out, since its fold must extrapolate.
	openBelow, openAbove bool
}

// findFactors returns the inputs whose steps are not small beside the distance from a point to its nearest neighbour.
// Where they are small, as for rounded values, a test at a level is as far from the other points as a new one is.
func (d *Design) findFactors() []factor {
	const small = 0.25
	var factors []factor
	spacing, drawn := math.NaN(), d.drawn()
	for axis, c := range d.Coordinates {
		v, marginal := &d.values[c.Input], d.Marginals[c.Input]
		// Designed points repeat their short decimals, which are no levels.
		if v.Discrete || v.Copy || !marginal.Stepped || distinct(method.Pick(v.Codes, drawn)) == len(drawn) {
			continue
		}
		var levels []float64
		for code, x := range v.Levels {
			if marginal.Choices[code] > 1 {
				levels = append(levels, c.Value(x))
			}
		}
		if math.IsNaN(spacing) {
			spacing = d.spacing()
		}
		last, used := len(levels)-1, &d.Axes[axis].Variable
		if step := (levels[last] - levels[0]) / float64(last); step > small*spacing {
			// The levels of a grid of cells lie half a step inside its ends.
			reach := 0.51 * step
			factors = append(factors, factor{
				Values: v, axis: axis, choices: marginal.Choices,
				openBelow: law.Standardize(c.Marginal, v.Levels[0])-used.Min > reach,
				openAbove: used.Max-law.Standardize(c.Marginal, v.Levels[len(v.Levels)-1]) > reach,
			})
		}
	}
	return factors
}

// spacing returns the median distance from a point to the nearest of another group, as a root
// mean square over the axes.
func (d *Design) spacing() float64 {
	const enough = 33
	axes, n := d.Standardized.Dims()
	var nearest []float64
	squares := make([]float64, n)
	for _, p := range method.Spaced(n, enough) {
		clear(squares)
		for k := range axes {
			row := d.Standardized.RawRowView(k)
			for q, t := range row {
				squares[q] += (t - row[p]) * (t - row[p])
			}
		}
		for q, group := range d.Groups {
			if group == d.Groups[p] {
				squares[q] = 4 * float64(axes) // No nearer than opposite corners.
			}
		}
		nearest = append(nearest, math.Sqrt(slices.Min(squares)/float64(axes)))
	}
	slices.Sort(nearest)
	return stat.Quantile(0.5, stat.Empirical, nearest, nil)
}

// holdable returns the levels among some points that a fold may hold out, and how many levels there are.
func (f *factor) holdable(points []int) (codes []int, levels int) {
	codes = present(method.Pick(f.Codes, points))
	levels = len(codes)
	if !f.openBelow && len(codes) > 0 {
		codes = codes[1:]
	}
	if !f.openAbove && len(codes) > 0 {
		codes = codes[:len(codes)-1]
	}
	return codes, levels
}
