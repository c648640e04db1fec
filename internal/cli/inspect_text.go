package cli

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/manifest"
)

// Text shows the inputs that matter most. JSON has them all.
const shownIndices = 12

func (r inspection) print(p *Page) {
	p.Row("Revision:", r.Revision)
	p.Row("Trained:", fmt.Sprintf("%s by version %s, in %.3g s",
		r.Provenance.Created.Format(time.RFC3339), r.Provenance.Version, r.Provenance.Seconds))
	p.Row("Samples:", fmt.Sprintf("%d distinct points from %s in %s",
		r.Samples, count(r.Data.Rows, "row"), count(r.Data.Files, "file")))
	for _, bad := range r.Data.SetAside {
		p.Row("Set aside:", bad.String()+": "+bad.Cause)
	}
	if more := r.Data.SetAsideCount - len(r.Data.SetAside); more > 0 {
		p.Row("Set aside:", fmt.Sprintf("and %d more", more))
	}
	if r.Data.Scope != "" {
		p.Row("Scope:", r.Data.Scope)
	}
	for _, note := range r.Data.Notes {
		p.Row("Note:", note.Message)
	}
	p.Row()
	p.Row("INPUT", "DISTRIBUTION", "SOURCE", "MIN", "MAX")
	for _, in := range r.Inputs {
		source := "samples"
		if in.Declared {
			source = "declared"
		}
		low, high := ends(in.Range)
		if in.Levels() != nil {
			low, high = "-", "-"
		}
		p.Row(in.Name, cmp.Or(in.Law.Name(), "empirical"), source, low, high)
	}
	for _, in := range r.Inputs {
		if in.Levels() != nil {
			p.Linef("%s has the levels %s.", in.Name, samples.List(in.SeenLevels()))
		}
	}
	for _, g := range r.Dependence {
		p.Row()
		printGroup(p, g)
	}
	for _, output := range r.Outputs {
		p.Row()
		output.print(p)
	}
}

func printGroup(p *Page, g manifest.Group) {
	p.Row("Dependent:", g.Name()+", "+g.Describe())
	for _, c := range g.Correlations[:min(len(g.Correlations), shownIndices)] {
		p.Row("", fmt.Sprintf("%s and %s: rank correlation %.2f", c.Inputs[0], c.Inputs[1], c.Rank))
	}
	if more := len(g.Correlations) - shownIndices; more > 0 {
		p.Row("", fmt.Sprintf("and %d more, in -o json", more))
	}
}

func (o inspectedOutput) print(p *Page) {
	p.Row("Output:", o.Name)
	if o.Width > 0 {
		p.Row("  Field:", count(o.Width, "value")+", "+count(o.Fit.Rank, "mode"))
	}
	p.Row("  Samples:", fmt.Sprintf("%d, with %s left out", o.Samples, count(o.LeftOut, "row")))
	fit := string(o.Fit.Method)
	if o.Fit.Candidates > 0 {
		fit += fmt.Sprintf(", %s of %s", count(o.Terms, "term"), count(o.Fit.Candidates, "candidate"))
	}
	if o.Fit.LastStep != "" {
		fit += fmt.Sprintf("; transform %s; last step %s", o.Fit.Transform, o.Fit.LastStep)
	}
	p.Row("  Fit:", fit)
	for _, m := range o.Fit.Members {
		p.Row("  Blend:", fmt.Sprintf("%s, with weight %.2f; its error alone is %.3g", m.Name, m.Weight, m.Error))
	}
	if o.Limits != nil {
		p.Row("  Limits:", o.Limits)
	}
	if s := o.Fit.Stability; s != nil {
		p.Row("  Stability:", fmt.Sprintf("alpha %.3g, beta %.3g, weighted cardinality %.4g",
			s.Alpha, s.Beta, s.WeightedCardinality))
	}
	if n := o.Network; n != nil {
		p.Row("  Network:", fmt.Sprintf(
			"%s, width %d, depth %d, %d weights (before pruning: %d, %d, %d); emulation error %.2g",
			n.Activation, n.Pruned.Width, n.Pruned.Depth, n.Pruned.Weights,
			n.Unpruned.Width, n.Unpruned.Depth, n.Unpruned.Weights, n.EmulationError))
	}
	o.printError(p)
	o.printMoments(p)
	o.printTails(p)
	if o.Sobol == nil {
		p.Row("  Sobol:", "withheld: "+o.Withheld)
	} else {
		printSobol(p, o.Sobol)
	}
}

func (o inspectedOutput) printError(p *Page) {
	e, b := o.Error, o.Budget
	if e.Estimate != nil {
		p.Row("  Error estimate:", fmt.Sprintf("%.3g relative, %.3g absolute", *e.Estimate, *e.Estimate*e.Spread))
	}
	if o.NoSkill() {
		p.Row("  No skill:", "the model predicts no better than the samples' mean")
	}
	if e.Bound == nil {
		p.Row("  Error bound:", "none: "+e.Withheld)
	} else {
		p.Row("  Error bound:", fmt.Sprintf("%.3g relative, %.3g absolute, at %s confidence",
			manifest.RoundUp(*e.Bound, 3), manifest.RoundUp(*e.Bound*e.Spread, 3), percent(e.Confidence)))
	}
	if o.Interval != nil {
		p.Row("  Interval:", fmt.Sprintf("%s of predictions are within ±%.3g of the simulator",
			percent(e.Confidence), *o.Interval))
	}
	if e.Estimate != nil {
		p.Row("  Budget:", fmt.Sprintf("approximation %.2g, measurement %.2g, discretization %.2g, "+
			"optimization %.2g, pruning %.2g, emulation %.2g",
			b.Approximation, b.Measurement, b.Discretization, b.Optimization, b.Pruning, b.Emulation))
	}
	if o.Learning.Rate != 0 {
		p.Row("  Convergence:", fmt.Sprintf("the error goes as the number of samples to the power %.2g",
			o.Learning.Rate))
	}
}

func (o inspectedOutput) printMoments(p *Page) {
	if o.Assumed != "" {
		p.Row("  Assumed:", o.Assumed)
	}
	if o.Mean != nil {
		p.Row("  Mean:", withError(*o.Mean, o.MeanError, math.Sqrt(o.Variance)))
	}
	p.Row("  Variance:", withError(o.Variance, o.VarianceError, o.Variance))
	if parts := o.MeanParts; parts.Distribution > max(parts.Model, parts.Sampling) {
		remedy := "estimating the inputs' distributions; add runs, or declare them with --bounds or in a SampleSet"
		if o.Method == analysis.Points {
			remedy = "the points being only a sample; give more points"
		}
		p.Row("  Note:", "each ± is mostly from "+remedy)
	}
}

// printTails gives a field's figures for the value at which each is largest.
func (o inspectedOutput) printTails(p *Page) {
	figure := func(value, err, scale float64, values, errors []float64) string {
		if values == nil {
			return withError(value, err, scale)
		}
		k := floats.MaxIdx(values)
		return fmt.Sprintf("%s in %s, the largest; -o json has each value's",
			withError(values[k], errors[k], scale), o.Columns[k])
	}
	for _, q := range o.Quantiles {
		text := "withheld: " + q.Withheld
		if q.Withheld == "" {
			text = figure(*cmp.Or(q.Value, new(0.0)), q.Error, math.Sqrt(o.Variance), q.ValueField, q.ErrorField)
		}
		p.Row(fmt.Sprintf("  Quantile %g:", q.Probability), text)
	}
	probabilities := func(side string, all []analysis.Exceedance) {
		for _, e := range all {
			p.Row(fmt.Sprintf("  P(%s %g):", side, e.Threshold),
				figure(e.Probability, e.Error, 1, e.ProbabilityField, e.ErrorField))
		}
	}
	probabilities(">", o.Exceedances)
	probabilities("<", o.Below)
}

func printSobol(p *Page, s *analysis.Sobol) {
	share := func(index, err float64) string { return fmt.Sprintf("%.4f ± %.4f", index, math.Ceil(1e4*err)/1e4) }
	p.Row("  Sobol:", "FIRST-ORDER", "TOTAL", "INPUT")
	for _, name := range s.Ranked[:min(len(s.Ranked), shownIndices)] {
		p.Row("", share(s.First[name], s.FirstError[name]), share(s.Total[name], s.TotalError[name]), name)
	}
	if more := len(s.Ranked) - shownIndices; more > 0 {
		p.Row("", "", "", fmt.Sprintf("and %d more, in -o json", more))
	}
	for _, pair := range s.Pairs[:min(len(s.Pairs), 3)] {
		p.Row("", share(pair.Index, pair.Error), "", pair.Inputs[0]+" with "+pair.Inputs[1])
	}
}

func withError(value, err, scale float64) string {
	if err == 0 {
		return precise(value, scale)
	}
	return fmt.Sprintf("%s ± %.2g", precise(value, scale), manifest.RoundUp(err, 2))
}

// precise gives seven digits, and more if those would not resolve a thousandth of the scale on which the value varies.
func precise(value, scale float64) string {
	digits := 7
	for digits < 15 && math.Abs(value) > scale*math.Pow10(digits-3) {
		digits++
	}
	return fmt.Sprintf("%.*g", digits, value)
}

func ends(r recipe.Interval) (low, high string) {
	return precise(r.Min, r.Max-r.Min), precise(r.Max, r.Max-r.Min)
}

func percent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
