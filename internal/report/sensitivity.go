package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

func (s *section) sobolFigure() []figure {
	const title, mostBars, mostPairs = "Sobol indices", 12, 3
	sobol := s.summary.Sobol
	if sobol == nil {
		return []figure{{Title: title, Caption: s.summary.Withheld}}
	}
	share := func(index float64) string { return fmt.Sprintf("%.1f%%", 100*index) }
	var pairs []string
	names := sobol.Ranked[:min(mostBars, len(sobol.Ranked))]
	reach := func(name string, sign float64) float64 {
		return 100 * min(max(sobol.Total[name]+sign*sobol.TotalError[name], 0), 1)
	}
	longest := slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(reach(a, 1), reach(b, 1)) })
	x := linearAxis("share of the variance, %", 0, reach(longest, 1), 5)
	x.min, x.max = 0, 1.3*x.max // The longest bar needs room for its figure.
	c := newChart(x, nominalAxis(names))
	for row, name := range names {
		c.bar(paleBlue, row, 100*sobol.Total[name])
		c.bar(blue, row, 100*sobol.First[name])
		c.line(thin(ink), plotter.XYs{{X: reach(name, -1), Y: -float64(row)}, {X: reach(name, 1), Y: -float64(row)}})
		c.barNote(row, reach(name, 1), share(sobol.Total[name]), ink)
	}

	caption := "Dark: the input alone. Pale: its interactions. " +
		"The figure is their total, and the line its 95% interval."
	if all := len(sobol.Ranked); all > len(names) {
		caption += fmt.Sprintf(" These are the largest %d of %s.", len(names), count(all))
	}
	for _, p := range sobol.Pairs[:min(mostPairs, len(sobol.Pairs))] {
		if p.Index >= 0.005 {
			pairs = append(pairs, fmt.Sprintf("%s with %s, %s", p.Inputs[0], p.Inputs[1], share(p.Index)))
		}
	}
	if len(pairs) > 0 {
		caption += " Main pairs: " + strings.Join(pairs, "; ") + "."
	}
	if len(sobol.Groups) > 0 {
		caption += " Inputs that depend on each other have one bar, joined by +."
	}
	return []figure{single(title, caption, c)}
}

func (s *section) effectsFigure() []figure {
	const mostEffects = 6
	if s.summary.Sobol == nil || s.expansion.IsField() {
		return nil
	}
	var inputs []*manifest.Input
	var curves []plotter.XYs
	for _, name := range s.summary.Sobol.Ranked[:min(mostEffects, len(s.summary.Sobol.Ranked))] {
		i := slices.IndexFunc(s.model.Manifest.Inputs, func(in manifest.Input) bool { return in.Name == name })
		if i < 0 { // A group has no main effect to draw.
			continue
		}
		var curve plotter.XYs
		in := &s.model.Manifest.Inputs[i]
		values := heldValues(in)
		for j, mean := range s.analyzer.MainEffect(s.Index, i, values) {
			curve = append(curve, plotter.XY{X: values[j], Y: mean})
		}
		if curve != nil {
			inputs, curves = append(inputs, in), append(curves, curve)
		}
	}
	if curves == nil {
		return nil
	}
	_, _, low, high := plotter.XYRange(slices.Concat(curves...))
	const caption = "The mean output when one input is held and the others vary, all on one scale. " +
		"Dashed: the overall mean."
	f := figure{Title: "Main effects", Caption: caption}
	for at, curve := range curves {
		in := inputs[at]
		left, right := curve[0].X, curve[len(curve)-1].X
		x := linearAxis(shorten(in.Name, 28), left, right, 3)
		if in.Log && right > 20*left {
			x = logAxis(x.label, left, right, func(x float64) string { return number(x, 1) })
		}
		if in.Levels() != nil {
			x = levelAxis(x.label, in, curve)
		}
		c := newChart(x, linearAxis("", low, high, 4))
		c.level(*s.summary.Mean, "", grey)
		if in.Empirical != nil && len(in.Empirical.Weights) > 0 || in.Law.Integer != nil {
			c.dots(blue, 6, curve)
		} else {
			c.line(solid(blue), curve)
		}
		f.Plots = append(f.Plots, c.svg(230, 125))
	}
	return []figure{f}
}

// heldValues returns the levels of an input, or even steps over the part of its range that is not a far tail.
func heldValues(in *manifest.Input) []float64 {
	const steps, tail = 25, 0.002
	if in.Empirical != nil && len(in.Empirical.Weights) > 0 {
		return in.Empirical.Values
	}
	l, span := law.Of(in), floats.Span
	if in.Log {
		span = floats.LogSpan
	}
	low, high := max(in.Range.Min, l.Quantile(tail)), min(in.Range.Max, l.Quantile(1-tail))
	if low >= high { // All the samples are in a tail.
		low, high = in.Range.Min, in.Range.Max
	}
	values := span(make([]float64, steps), low, high)
	for k := 0; in.Law.Integer != nil && k < steps; k++ {
		values[k] = math.Round(values[k])
	}
	return slices.Compact(values)
}

// levelAxis names as many of a categorical input's levels as there is room for.
func levelAxis(label string, in *manifest.Input, curve plotter.XYs) axis {
	const mostNames, room = 5, 30
	a := axis{label: label, min: curve[0].X - 0.5, max: curve[len(curve)-1].X + 0.5, nominal: true}
	for k := 0; k < len(curve); k += 1 + (len(curve)-1)/mostNames {
		name := shorten(in.Format(curve[k].X), room/min(len(curve), mostNames))
		a.ticks = append(a.ticks, plot.Tick{Value: curve[k].X, Label: name})
	}
	return a
}

func (s *section) decayFigure() []figure {
	if blend := s.expansion.Blend; blend != nil && blend.Polynomial == 0 {
		return nil
	}
	var sizes []float64
	for j := 1; j < len(s.expansion.Terms) && s.expansion.Rank() > 0; j++ {
		if size := floats.Norm(s.expansion.Coefficients.RawRowView(j), 2); size > 0 {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) < 2 {
		return nil
	}
	slices.Sort(sizes)
	slices.Reverse(sizes)
	var points plotter.XYs
	for rank := 0; rank < len(sizes); rank += 1 + rank/30 {
		points = append(points, plotter.XY{X: float64(rank + 1), Y: max(sizes[rank]/sizes[0], leastError)})
	}
	_, right, low, _ := plotter.XYRange(points)
	plain := func(x float64) string { return number(x, 1) }
	c := newChart(logAxis("terms, from the largest", 1, right, plain), logAxis("size, over the largest", low, 1, plain))
	c.dots(blue, 4, points)
	const caption = "A steep fall means a smooth output, which few samples determine. " +
		"A flat tail means noise, a kink or a jump."
	return []figure{single("Coefficient decay", caption, c)}
}
