package design

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/trainer/method"
)

// Margin is some of the probes that lie between the last sample and an end of a continuous input's distribution.
type Margin struct {
	// Points has a column for each, and Steps one that leads back towards the samples along that input alone:
	// across the gap, or the outer part of a wide one.
	Points, Steps *mat.Dense
	// Ends numbers the end of each, from 0, and Chances has the probability that it stands for.
	Ends    []int
	Chances []float64
}

// Margin returns up to about count of the probes that lie past some of the design's points, or nil if none does.
func (d *Design) Margin(probes Probes, points []int, count int) *Margin {
	const longestStep = 0.04 // of the range
	m, total := new(Margin), floats.Sum(probes.Weights)
	var chosen, axes []int
	var steps []float64
	add := func(k, end int, step func(t float64) float64) {
		row := probes.Points.RawRowView(k)
		past := slices.DeleteFunc(method.All(len(row)), func(i int) bool {
			return probes.Weights[i] == 0 || step(row[i]) == 0
		})
		some := past[:min(len(past), max(count/(2*len(d.Axes)), 1))]
		scale := floats.Sum(method.Pick(probes.Weights, past)) / floats.Sum(method.Pick(probes.Weights, some))
		for _, i := range some {
			chosen, axes, steps = append(chosen, i), append(axes, k), append(steps, step(row[i]))
			m.Ends, m.Chances = append(m.Ends, end), append(m.Chances, scale*probes.Weights[i]/total)
		}
	}
	for k, c := range d.Coordinates {
		if d.values[c.Input].Discrete {
			continue
		}
		v, values := &d.Axes[k].Variable, method.Pick(d.Standardized.RawRowView(k), points)
		low, high := floats.Min(values), floats.Max(values)
		// inward returns the length of the step from so far past the last sample, given the gap from that to the end.
		inward := func(past, gap float64) float64 {
			if past <= 0 {
				return 0
			}
			return min(max(past, gap), longestStep*(v.Max-v.Min))
		}
		lowest, highest := law.Of(c.Marginal).Support()
		if end := law.Standardize(c.Marginal, lowest); !math.IsInf(end, 0) {
			add(k, 2*k, func(t float64) float64 { return inward(low-t, low-end) })
		}
		if end := law.Standardize(c.Marginal, highest); !math.IsInf(end, 0) {
			add(k, 2*k+1, func(t float64) float64 { return -inward(t-high, end-high) })
		}
	}
	if chosen == nil {
		return nil
	}
	m.Points, m.Steps = method.Columns(probes.Points, chosen), mat.NewDense(len(d.Axes), len(chosen), nil)
	for n, k := range axes {
		m.Steps.Set(k, n, steps[n])
	}
	return m
}
