package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
	"example.com/surrogate-operator/trainer/fit"
	"example.com/surrogate-operator/trainer/suggest"
)

const testPoints = 10_000

// study is a problem with its test set.
type study struct {
	problem
	inputs []manifest.Input
	points *mat.Dense
	truth  [][]float64
}

func newStudy(p problem) *study {
	s := &study{problem: p}
	for i, l := range p.laws {
		s.inputs = append(s.inputs, law.Declare(fmt.Sprint("x", i), l))
	}
	s.points = modeltest.Draw(rand.New(rand.NewPCG(0, 0)), s.inputs, testPoints)
	for j := range testPoints {
		s.truth = append(s.truth, p.run(s.points.RawRowView(j)))
	}
	return s
}

// train fits the simulator's values at the points. A row gets the same noise whatever rows follow it.
func (s *study) train(points *mat.Dense, seed uint64) *model.Model {
	rng := rand.New(rand.NewPCG(seed, 1))
	set := modeltest.Samples(s.inputs, points, func(x []float64) []float64 {
		values := s.run(x)
		floats.AddConst(s.noise*rng.NormFloat64(), values)
		return values
	})
	return must(fit.Train(context.Background(), set, recipe.Recipe{}, fit.Options{}))
}

// result is what fresh points show of a model.
type result struct {
	// err is the root-mean-square error, and margin is the bound over that error with the noise added.
	err, margin float64
	// covered is the share of the points within the prediction interval, and width is the interval over the one
	// that would just cover 95%.
	covered, width float64
}

func (s *study) score(m *model.Model) result {
	rng, predicted, o := rand.New(rand.NewPCG(0, 3)), m.PredictBatch(s.points), m.Manifest.Outputs[0]
	var r result
	distances := make([]float64, testPoints)
	for j, truth := range s.truth {
		row := predicted.RawRowView(j)
		r.err = math.Hypot(r.err, floats.Distance(row, truth, 2)/math.Sqrt(testPoints))
		floats.AddConst(s.noise*rng.NormFloat64(), row)
		if distances[j] = floats.Distance(row, truth, 2); distances[j] <= *o.Interval {
			r.covered += 1.0 / testPoints
		}
	}
	slices.Sort(distances)
	r.margin = *o.Error.Bound * o.Error.Spread / math.Hypot(r.err, s.noise)
	r.width = *o.Interval / stat.Quantile(0.95, stat.Empirical, distances, nil)
	return r
}

func stack(a, b *mat.Dense) *mat.Dense {
	var both mat.Dense
	both.Stack(a, b)
	return &both
}

func sixDigits(_, _ int, x float64) float64 {
	return must(strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64))
}

// arm holds the results of one way to add points.
type arm struct {
	errors, margins, covered, widths []float64
}

func (a *arm) add(r result) {
	a.errors, a.margins = append(a.errors, r.err), append(a.margins, r.margin)
	a.covered, a.widths = append(a.covered, r.covered), append(a.widths, r.width)
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (a *arm) String() string {
	return fmt.Sprintf("  the bound held in %d of %d fits, at a median of %.2fx the error\n"+
		"  95%% intervals covered %.1f%% of fresh points on average, at a median of %.2fx the width needed",
		held(a.margins), len(a.margins), median(a.margins), 100*stat.Mean(a.covered, nil), median(a.widths))
}

// doubling doubles the samples of each problem, once with suggested points and once with random ones, and compares the
// true errors of the two fits. The suggested points come back with six digits, as from a simulator's output.
func doubling(problems []problem, seeds []uint64) {
	var random, suggested arm
	var ratios []float64
	fmt.Printf("%-24s %7s %s\n", "problem", "samples", "random error over suggested")
	for _, p := range problems {
		s, from := newStudy(p), len(random.errors)
		for _, seed := range seeds {
			rng := rand.New(rand.NewPCG(seed, 2))
			start := modeltest.Draw(rng, s.inputs, p.samples)
			advisor := must(suggest.New(context.Background(), s.train(start, seed), suggest.Options{Seed: seed}))
			next := must(advisor.Next(context.Background(), p.samples, suggest.DefaultShare))
			next.Points.Apply(sixDigits, next.Points)
			suggested.add(s.score(s.train(stack(start, next.Points), seed)))
			random.add(s.score(s.train(stack(start, modeltest.Draw(rng, s.inputs, p.samples)), seed)))
		}
		ratio := stat.GeometricMean(random.errors[from:], nil) / stat.GeometricMean(suggested.errors[from:], nil)
		fmt.Printf("%-24s %3d+%-3d %.2fx\n", p.name, p.samples, p.samples, ratio)
		// A problem that is solved almost exactly must not decide the mean.
		ratios = append(ratios, min(max(ratio, 0.1), 10))
	}
	fmt.Printf("geometric mean, each ratio held within 0.1 to 10: %.2fx; median: %.2fx\n"+
		"with suggested points:\n%v\nwith random points:\n%v\n",
		stat.GeometricMean(ratios, nil), median(ratios), &suggested, &random)
}
