package main

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/trainer/suggest"
)

const (
	suggestedFamily = "suggested points"
	aimedFamily     = "points aimed at a threshold"
	batchFamily     = "one large batch of suggested points"
)

// suggested starts from random runs, and adds batches where the model asks for them.
func (s study) suggested(random *rand.Rand, family string) (result, error) {
	p := anyFunction(random, between(random, 2, 10))
	if random.IntN(2) == 0 {
		// Suggested points resolve a smooth function's corners, but a crease or an edge they may not.
		p = []func(*rand.Rand, int) synthetic.Problem{rough, regimes}[random.IntN(2)](random, between(random, 2, 5))
	}
	set, batch, rounds := p.Sample(between(random, 20, 30), random.Uint64()), between(random, 10, 60), 2
	var options suggest.Options
	switch family {
	case aimedFamily:
		options.Event = &analysis.Event{Threshold: slices.Max(slices.Concat(set.Outputs[0].Values...))}
	case batchFamily:
		kind := []func(*rand.Rand, int) synthetic.Problem{rough, regimes, singular}[random.IntN(3)]
		p = kind(random, between(random, 2, 5))
		set, batch, rounds = p.Sample(between(random, 20, 30), random.Uint64()), between(random, 50, 150), 1
	}
	for round := 0; ; round++ {
		m, r, err := s.train(set)
		if err != nil {
			return r, err
		}
		if round == rounds {
			r.Error = trueError(m, p.Fresh(freshPoints))
			return r, nil
		}
		options.Seed = random.Uint64()
		advisor, err := suggest.New(context.Background(), m, options)
		if err != nil {
			return r, err
		}
		next, err := advisor.Next(context.Background(), batch, suggest.DefaultShare)
		if err != nil {
			return r, err
		}
		var all mat.Dense
		all.Stack(set.Points, next.Points)
		set.Points, set.Data.Rows = &all, set.Data.Rows+batch
		for i := range batch {
			set.Outputs[0].Values = append(set.Outputs[0].Values, p.Function(next.Points.RawRowView(i)))
		}
	}
}
