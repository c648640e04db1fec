package report

import (
	"math"

	"gonum.org/v1/plot"
)

// axis is the range and the ticks of one side of a chart.
type axis struct {
	label        string
	min, max     float64
	ticks        plot.ConstantTicks
	log, nominal bool
}

// drawable reports whether an axis can reach a value without overflow.
func drawable(value float64) bool { return math.Abs(value) < 1e300 }

// place returns where a value is, from 0 at the start of the axis to 1 at its end.
func (a *axis) place(value float64) float64 {
	if a.log {
		return plot.LogScale{}.Normalize(a.min, a.max, value)
	}
	return plot.LinearScale{}.Normalize(a.min, a.max, value)
}

// linearAxis covers a range with a margin, and has about so many ticks at round numbers.
func linearAxis(label string, low, high float64, ticks int) axis {
	size := max(math.Abs(low), math.Abs(high))
	margin := max((high-low)/25, size*1e-12)
	if margin < 1e-300 {
		margin = 1
	}
	a := axis{label: label, min: low - margin, max: high + margin}
	if digitsFor(size, margin) > 6 {
		ticks = 2 // Long labels need the room.
	}
	rough := (a.max - a.min) / float64(ticks)
	step := math.Pow10(int(math.Floor(math.Log10(rough))))
	switch {
	case rough > 7*step:
		step *= 10
	case rough > 3.2*step:
		step *= 5
	case rough > 1.5*step:
		step *= 2
	}
	for n := math.Ceil(a.min / step); n*step <= a.max; n++ {
		value := n*step + 0 // Adding 0 turns -0 into 0.
		a.ticks = append(a.ticks, plot.Tick{Value: value, Label: number(value, digitsFor(value, step*1.01))})
	}
	return a
}

// logAxis covers a positive range with a margin.
func logAxis(label string, low, high float64, format func(float64) string) axis {
	margin := math.Pow(high/low, 0.06) * 1.15
	a := axis{label: label, min: low / margin, max: high * margin, log: true}
	decades, multiples := math.Log10(a.max/a.min), []float64{1}
	if decades < 2.2 {
		multiples = []float64{1, 2, 5}
	}
	lowest, highest := int(math.Floor(math.Log10(a.min))), int(math.Floor(math.Log10(a.max)))
	for exponent := highest; exponent >= lowest; exponent -= 1 + int(decades/5.5) {
		for _, multiple := range multiples {
			if value := multiple * math.Pow10(exponent); value >= a.min && value <= a.max {
				a.ticks = append(a.ticks, plot.Tick{Value: value, Label: format(value)})
			}
		}
	}
	return a
}

// nominalAxis has a row for each name from the top down, and is never shorter than a few rows.
func nominalAxis(names []string) axis {
	const leastRows = 5
	a := axis{min: 0.4 - float64(max(len(names), leastRows)), max: 0.6, nominal: true}
	for row, name := range names {
		a.ticks = append(a.ticks, plot.Tick{Value: -float64(row), Label: shorten(name, 18) + " "})
	}
	return a
}
