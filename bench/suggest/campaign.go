package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/modeltest"
	"example.com/surrogate-operator/trainer/fit"
	"example.com/surrogate-operator/trainer/steer"
)

// outcome is how a Campaign ended.
type outcome struct {
	steer.Advice
	model  *model.Model
	points [][]float64
}

func (s *study) settings() (r recipe.Recipe) {
	for _, in := range s.inputs {
		r.Samples.Inputs = append(r.Samples.Inputs, recipe.Input{Name: in.Name, Law: in.Law})
	}
	return r
}

// campaign runs one to its end. The simulator fails where crashes is present and holds.
func (s *study) campaign(goal recipe.Goal, crashes func([]float64) bool, seed uint64) (o outcome) {
	situation := steer.Situation{
		Recipe: s.settings(), Targets: recipe.Targets{Target: *target}, Goal: goal, Slots: *slots,
	}
	for {
		situation.Budget, situation.Seed = *maxRuns-len(o.points), seed<<32+uint64(len(o.points))
		if o.Advice = must(steer.Advise(context.Background(), situation)); *verbose {
			fmt.Printf("%4d runs: %s\n", len(o.points), o.Message)
		}
		if len(o.Points) == 0 {
			return o
		}
		o.points = append(o.points, o.Points...)
		points := mat.NewDense(len(o.points), len(s.inputs), slices.Concat(o.points...))
		set := modeltest.Samples(s.inputs, points, s.run)
		for j, point := range o.points {
			if crashes != nil && crashes(point) {
				set.Outputs[0].Values[j] = nil
			}
		}
		var err error
		o.model, err = fit.Train(context.Background(), set, situation.Recipe, fit.Options{})
		if bad, ok := errors.AsType[*fault.Error](err); !ok || bad.Reason != fault.TooFewSamples {
			must(0, err)
		}
		situation.Samples, situation.Model = set, o.model
	}
}

// margin returns a model's bound over its true error, where the simulator does not crash.
func (s *study) margin(m *model.Model, crashes func([]float64) bool) float64 {
	var squares []float64
	predicted, o := m.PredictBatch(s.points), m.Manifest.Outputs[0]
	for j, truth := range s.truth {
		if x := s.points.RawRowView(j); crashes == nil || !crashes(x) && !m.Fails(x) {
			squares = append(squares, math.Pow(floats.Distance(predicted.RawRowView(j), truth, 2), 2))
		}
	}
	return *o.Error.Bound * o.Error.Spread / math.Sqrt(stat.Mean(squares, nil))
}

func held(margins []float64) int {
	return floats.Count(func(m float64) bool { return m >= 1 }, margins)
}

// targets counts a Campaign that spends its budget, and a release that does, as having taken that many runs.
func targets(problems []problem, seeds []uint64) {
	var margins, ratios, counts []float64
	for _, p := range problems {
		s, from := newStudy(p), len(margins)
		var ours, theirs []float64
		for _, seed := range seeds {
			o := s.campaign(recipe.Goal{}, nil, seed)
			if ours = append(ours, float64(len(o.points))); o.Met {
				margins = append(margins, s.margin(o.model, nil))
			} else {
				ours[len(ours)-1] = float64(*maxRuns)
			}
			if *release != "" {
				theirs = append(theirs, float64(s.runsOfRelease(seed)))
			}
		}
		counts = append(counts, stat.GeometricMean(ours, nil))
		fmt.Printf("%-24s runs %v, bound over error %.2f", p.name, ours, margins[from:])
		if theirs != nil {
			ratios = append(ratios, stat.GeometricMean(theirs, nil)/stat.GeometricMean(ours, nil))
			fmt.Printf("; the release %v, %.2fx", theirs, ratios[len(ratios)-1])
		}
		fmt.Println()
	}
	fmt.Printf("%.1f runs, as a geometric mean; the bound held in %d of %d Campaigns that met the target, "+
		"at a median of %.2fx the error\n",
		stat.GeometricMean(counts, nil), held(margins), len(margins), median(margins))
	if ratios != nil {
		fmt.Printf("the release took %.2fx as many runs\n", stat.GeometricMean(ratios, nil))
	}
}

// crashes gives each draw another region of a fifth of the inputs' probability: a slab, a corner, a wedge or a ball.
func crashes(problems []problem, seeds []uint64) {
	const after = 50
	var margins []float64
	var crashed, runs int
	for n, p := range problems {
		s := newStudy(p)
		for _, seed := range seeds {
			pair, shape := rand.New(rand.NewPCG(seed, uint64(n))).Perm(len(s.inputs)), (n+int(seed))%4
			first, second := law.Of(&s.inputs[pair[0]]), law.Of(&s.inputs[pair[1]])
			fails := func(x []float64) bool {
				u, v := first.CDF(x[pair[0]]), second.CDF(x[pair[1]])
				return []bool{
					u > 0.8, min(u, v) > 1-math.Sqrt(0.2), u+v < math.Sqrt(0.4),
					math.Hypot(u-0.4, v-0.6) < math.Sqrt(0.2/math.Pi),
				}[shape]
			}
			o := s.campaign(recipe.Goal{}, fails, seed)
			late := o.points[min(after, len(o.points)):]
			lost := len(late) - len(slices.DeleteFunc(slices.Clone(late), fails))
			if crashed, runs = crashed+lost, runs+len(late); o.Met {
				margins = append(margins, s.margin(o.model, fails))
			}
			fmt.Printf("%-24s %-6s %d of %d; %s\n", p.name, []string{"slab", "corner", "wedge", "ball"}[shape], lost,
				len(late), o.Progress)
		}
	}
	fmt.Printf("%d of the %d runs after the first %d crashed (%.1f%%); "+
		"the bound held in %d of %d Campaigns that met the target\n",
		crashed, runs, after, 100*float64(crashed)/float64(runs), held(margins), len(margins))
}

func probabilities(events []event, seeds []uint64) {
	var all, holds int
	for _, e := range events {
		s, truth := newStudy(e.problem), e.probability()
		var runs, ratios, errs []float64
		before := holds
		for _, seed := range seeds {
			o := s.campaign(recipe.Goal{Probability: &recipe.ProbabilityGoal{Output: "y", Below: new(0.0)}}, nil, seed)
			runs, ratios = append(runs, float64(len(o.points))), append(ratios, o.Probability.Value/truth)
			errs = append(errs, o.Probability.Error/truth)
			if all++; math.Abs(o.Probability.Value-truth) <= o.Probability.Error {
				holds++
			}
		}
		fmt.Printf("%-20s %2d inputs, %.2e: a median of %3.0f runs; the error held in %d of %d; "+
			"runs %v, estimate over truth %.2f, error %.2f\n",
			e.name, len(e.laws), truth, median(runs), holds-before, len(seeds), runs, ratios, errs)
	}
	fmt.Printf("the stated error held in %d of %d Campaigns\n", holds, all)
}
