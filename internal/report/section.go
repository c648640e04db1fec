package report

import (
	"fmt"
	"html/template"
	"math"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
)

// section is all that the page shows of one output.
type section struct {
	*output
	model     *model.Model
	expansion *model.Expansion
	analyzer  *analysis.Analyzer
	summary   analysis.Summary

	Tiles, Facts []fact
	Figures      []figure
}

type fact struct {
	Name, Value string
}

// figure is one or more plots with a caption. With no plot, the caption says why.
type figure struct {
	Title, Caption string
	Plots          []template.HTML
}

func single(title, caption string, c *chart) figure {
	return figure{Title: title, Caption: caption, Plots: []template.HTML{c.svg(plotWidth, plotHeight)}}
}

func (s *section) build() {
	s.summary = s.analyzer.Summarize(s.Index, analysis.Options{Rough: true})
	s.Tiles = s.tiles()
	if s.Constant {
		return
	}
	s.Facts = s.facts()
	s.Figures = slices.Concat(s.heldOutFigures(), s.learningFigure(), s.sobolFigure(), s.effectsFigure(),
		s.fieldFigure(), s.decayFigure(), s.budgetFigure())
}

func (s *section) tiles() []fact {
	var tiles []fact
	deviation := math.Sqrt(s.summary.Variance)
	if s.Error.Bound != nil {
		tiles = append(tiles, fact{"Error bound", s.Shown().Bound})
	}
	if s.Error.Estimate != nil {
		tiles = append(tiles, fact{"Error estimate", percent(*s.Error.Estimate)})
	}
	if s.Interval != nil {
		label := "Typical " + percent(s.Error.Confidence) + " interval"
		tiles = append(tiles, fact{label, "± " + number(*s.Interval, 3)})
	}
	if mean := s.summary.Mean; mean != nil {
		tiles = append(tiles, fact{"Mean", withError(*mean, s.summary.MeanError, deviation/100)})
	}
	name := "Standard deviation"
	if s.expansion.IsField() {
		name += ", in the field's norm"
	}
	variance, off := s.summary.Variance, s.summary.VarianceError
	err := max(deviation-math.Sqrt(max(variance-off, 0)), math.Sqrt(variance+off)-deviation)
	return append(tiles, fact{name, withError(deviation, err, deviation/100)})
}

func (s *section) facts() []fact {
	facts := []fact{{"Method", string(s.Fit.Method)}, {"Samples", count(s.Samples)}}
	add := func(when bool, name, format string, args ...any) {
		if when {
			facts = append(facts, fact{name, fmt.Sprintf(format, args...)})
		}
	}
	for _, m := range s.Fit.Members {
		add(true, m.Name, "weight %.2f; error alone %s", m.Weight, percent(m.Error))
	}
	add(s.Limits != nil, "Limits", "%s", s.Limits)
	add(s.LeftOut > 0, "Runs with no value", "%s", count(s.LeftOut))
	add(s.Fit.Candidates > 0, "Terms", "%s of %s candidates", count(s.Terms), count(s.Fit.Candidates))
	add(s.Fit.Unpruned > s.Terms, "Before pruning", "%s terms", count(s.Fit.Unpruned))
	add(s.Fit.Transform != "" && s.Fit.Transform != recipe.TransformNone, "Output transform", "%s", s.Fit.Transform)
	add(s.Width > 0, "Field", "%s values, %s modes", count(s.Width), count(s.expansion.Rank()))
	add(s.Fit.LastStep != "", "Last step", "%s", s.Fit.LastStep)
	add(s.Fit.Order > 0, "Order", "%d", s.Fit.Order)
	add(s.Fit.Lambda > 0, "Lambda", "%s", number(s.Fit.Lambda, 3))
	add(s.Fit.DualityGap > 0, "Duality gap", "%s", number(s.Fit.DualityGap, 2))
	if n := s.Network; n != nil {
		add(true, "Network", "%s, %s wide, %d deep", n.Activation, count(n.Pruned.Width), n.Pruned.Depth)
		add(true, "Nonzero weights", "%s", count(n.Pruned.Weights))
	}
	return facts
}
