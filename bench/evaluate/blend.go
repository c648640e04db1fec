package main

import (
	"context"
	_ "embed" // for the peer's script
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/fit"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

//go:embed process.py
var processScript string

// blends fits both sides to the same 250 samples of a rough function, and times their predictions.
func blends() {
	const count, each = 20_000, 1e9 / 20_000
	fmt.Println("inputs  blend   terms  processes  ns a point  scikit-learn's  with deviations  scikit-learn's" +
		"  one point, ns  allocations")
	for _, inputs := range []int{4, 8, 16, 30} {
		p := synthetic.Scalar(inputs, rough)
		set, points := p.Sample(250, 1), p.Fresh(count).Points
		theirs, err := peer[struct{ Mean, Deviation float64 }](processScript, map[string]any{
			"samples": set.Points.RawMatrix().Data, "values": slices.Concat(set.Outputs[0].Values...),
			"points": points.RawMatrix().Data, "repeats": repeats, "cpu": *byCPU,
		})
		if err != nil {
			log.Fatal(err)
		}
		report := func(name string, m *model.Model) {
			e, dst := &m.Expansions[0], make([]float64, 1)
			oneByOne := func() {
				for j := range count {
					m.Predict(dst, points.RawRowView(j))
				}
			}
			mean, deviation := least(func() { m.PredictBatch(points) }), least(func() { m.PredictUncertain(points) })
			fmt.Printf("%6d  %-6s %6d %10d %11.0f %14.1fx %16.0f %14.1fx %14.0f %12.0f\n",
				inputs, name, len(e.Terms)-1, len(e.Blend.Kernels), mean*each, theirs.Mean/mean,
				deviation*each, theirs.Deviation/deviation, least(oneByOne)*each, testing.AllocsPerRun(1, oneByOne))
		}
		fitted := train(set, recipe.Adaptive)
		if fitted.Expansions[0].Blend == nil {
			log.Fatal("the fit gave no blend")
		}
		report("fitted", fitted)
		report("whole", whole(set, fitted))
	}
}

func rough(x []float64) (y float64) {
	for k, v := range x {
		y += math.Abs(v-0.2) / float64(k+1)
	}
	return y + math.Sqrt(math.Abs(x[0]+x[1]-x[2])) + max(x[0]*x[3], 0)
}

func train(set *samples.Set, by recipe.Method) *model.Model {
	m, err := fit.Train(context.Background(), set, recipe.Recipe{Fit: recipe.Fit{Method: by}}, fit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return m
}

// whole returns the blend that keeps the polynomial and every form of process, each fitted to the samples.
// A fit drops the members that do not help, so this is the slowest that it could have given.
func whole(set *samples.Set, fitted *model.Model) *model.Model {
	raw, learners := slices.Concat(set.Outputs[0].Values...), kriging.Learners()
	p := &method.Problem{Points: fitted.Standardize(set.Points), Raw: raw}
	p.Values = mat.NewDense(len(raw), 1, slices.Clone(raw))
	p.Scaling = method.Standardize(p.Values)
	e, weight := train(set, recipe.Polynomial).Expansions[0], 1/float64(len(learners)+1)
	e.Blend, e.Deviation = &model.Blend{Polynomial: weight, Constant: []float64{0}}, fitted.Expansions[0].Deviation
	for _, l := range learners {
		predictor, err := l.Learn(context.Background(), p)
		if err != nil {
			log.Fatal(err)
		}
		k := predictor.Expansion.Blend.Kernels[0]
		k.Weight = weight
		e.Blend.Kernels = append(e.Blend.Kernels, k)
	}
	return &model.Model{Manifest: fitted.Manifest, Expansions: []model.Expansion{e}}
}
