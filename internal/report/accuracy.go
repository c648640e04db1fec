package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

const (
	// A plot shows no more points than this.
	mostDots = 1000
	// Errors are drawn no lower than rounding on a logarithmic axis.
	leastError = 1e-16
)

// shownSamples returns the held-out samples to plot. Of too many, it keeps the worst and an even share of the rest.
func shownSamples(distances []float64) []int {
	const worst = mostDots / 10
	order := make([]int, len(distances))
	for i := range order {
		order[i] = i
	}
	if len(order) <= mostDots {
		return order
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(distances[j], distances[i]) })
	for i := worst; i < mostDots; i++ {
		order[i] = order[worst+(i-worst)*(len(order)-worst)/(mostDots-worst)]
	}
	return order[:mostDots]
}

func (s *section) heldOutFigures() []figure {
	const title = "Predicted against held-out values"
	held := s.expansion.HeldOut
	var parity, residuals plotter.XYs
	largest := 0.0
	for _, i := range shownSamples(held.Distances) {
		residual := held.Predicted[i] - held.Actual[i]
		if s.expansion.IsField() {
			residual = held.Distances[i]
		}
		if drawable(residual) {
			parity = append(parity, plotter.XY{X: held.Actual[i], Y: held.Predicted[i]})
			residuals = append(residuals, plotter.XY{X: held.Actual[i], Y: residual})
			largest = max(largest, math.Abs(residual))
		}
	}
	if len(parity) == 0 {
		return []figure{{Title: title, Caption: "There are too few samples to hold any out."}}
	}
	caption, simulated := "Each sample, as predicted by a fit that never saw it.", "simulated"
	if len(parity) < len(held.Actual) {
		shown, all := count(len(parity)), count(len(held.Actual))
		caption += fmt.Sprintf(" Shown are %s of %s, the worst among them.", shown, all)
	}
	if s.expansion.IsField() {
		simulated += ", along the first mode"
	}
	left, right, bottom, top := plotter.XYRange(parity)
	low, high, size := min(left, bottom), max(right, top), vg.Length(min(5, 3+200/float64(len(parity))))
	c := newChart(linearAxis(simulated, low, high, 5), linearAxis("predicted", low, high, 5))
	c.line(dashed(grey), plotter.XYs{{X: c.x.min, Y: c.x.min}, {X: c.x.max, Y: c.x.max}})
	c.dots(dotBlue, size, parity)
	first := single(title, caption, c)
	if len(held.Curves) > 0 { // One mode can look perfect while the field is far off.
		first = s.curvesFigure()
	}
	return []figure{first, s.residualFigure(linearAxis(simulated, left, right, 5), residuals, largest, size)}
}

func (s *section) residualFigure(x axis, residuals plotter.XYs, largest float64, size vg.Length) figure {
	caption, signs := "A trend or a funnel shows where more samples would help.", []float64{1, -1}
	if s.Interval != nil {
		largest = max(largest, *s.Interval)
		caption = fmt.Sprintf("Dashed: a typical %s prediction interval. ", percent(s.Error.Confidence)) + caption
	}
	y := linearAxis("predicted − simulated", -largest, largest, 5)
	if s.expansion.IsField() {
		y, signs = linearAxis("error, in the field's norm", 0, largest, 5), signs[:1]
	}
	c := newChart(x, y)
	for _, sign := range signs {
		if s.Interval != nil {
			c.level(sign**s.Interval, "", orange)
		}
	}
	c.dots(dotBlue, size, residuals)
	return single("Held-out errors", caption, c)
}

func (s *section) learningFigure() []figure {
	const title = "Learning curve"
	if len(s.Learning.Curve) < 2 {
		return []figure{{Title: title, Caption: "There are too few samples to see how the error falls."}}
	}
	var curve, bound, forecast plotter.XYs
	for _, p := range s.Learning.Curve {
		curve = append(curve, plotter.XY{X: float64(p.Samples), Y: max(p.Error, leastError)})
	}
	caption := "The error does not yet fall as samples are added."
	if s.Learning.Rate < 0 {
		caption = fmt.Sprintf("Twice the samples divide the error by about %s; with Monte Carlo it would be 1.4.",
			number(math.Exp2(-s.Learning.Rate), 2))
		if s.Budget.Measurement > 0 {
			caption += " That leaves out the noise."
		}
	}
	if s.Error.Bound != nil {
		bound = plotter.XYs{{X: float64(s.Samples), Y: max(*s.Error.Bound, leastError)}}
	}
	target := s.Target
	if target > 0 {
		target = min(max(target, leastError), 1/leastError)
	}
	if f := s.Forecast(s.Target); s.Missed() && f.Samples > 0 {
		forecast = plotter.XYs{bound[0], {X: float64(f.Fewest), Y: target}, {X: float64(f.Samples), Y: target}}
		caption += " Shaded: where the bound should meet the target."
	}
	left, right, low, high := plotter.XYRange(slices.Concat(curve, bound, forecast))
	for _, level := range []float64{target, s.Budget.Measurement} {
		if level > 0 {
			low, high = min(low, level/1.2), max(high, level*1.4)
		}
	}
	c := newChart(logAxis("samples", left, right*1.2, func(n float64) string { return number(n, 3) }),
		logAxis("relative error", low/1.2, high*1.2, percent))
	if s.Budget.Measurement > 0 {
		c.line(dashed(grey), plotter.XYs{{X: c.x.min, Y: s.Budget.Measurement}, {X: c.x.max, Y: s.Budget.Measurement}})
		c.note(plotter.XY{X: c.x.max, Y: s.Budget.Measurement}, "noise", ink, text.XRight, text.YTop)
	}
	c.area(paleBlue, forecast)
	if target > 0 {
		c.level(target, "target "+s.Shown().Target, orange)
	}
	c.line(solid(blue), curve)
	c.dots(blue, 6, curve)
	c.note(curve[(len(curve)-1)/2], "estimate", blue, text.XLeft, text.YBottom) // clear of the target's label
	if bound != nil {
		c.dots(ink, 7, bound)
		c.note(bound[0], "bound", ink, text.XLeft, text.YBottom)
	}
	return []figure{single(title, caption, c)}
}

func (s *section) budgetFigure() []figure {
	b := s.Budget
	names := []string{"approximation", "measurement", "discretisation", "optimisation", "pruning", "emulation"}
	sizes := []float64{b.Approximation, b.Measurement, b.Discretization, b.Optimization, b.Pruning, b.Emulation}
	largest := slices.Max(sizes)
	if s.Error.Estimate == nil || !(largest > 0) { // Without an estimate, the main part is unknown.
		return nil
	}
	x := linearAxis("relative error", 0, largest, 4)
	x.min = 0
	for i := range x.ticks {
		x.ticks[i].Label = percent(x.ticks[i].Value)
	}
	c := newChart(x, nominalAxis(names))
	for row, size := range sizes {
		c.bar(blue, row, size)
		c.barNote(row, size, percent(size), color.White)
	}
	return []figure{single("Error budget",
		"Where the error comes from. These do not sum to the bound, and discretisation comes on top of it.", c)}
}
