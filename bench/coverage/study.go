package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"regexp"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/fit"
)

// study is one run of the benchmark.
type study struct {
	recipe recipe.Recipe
	fits   int
	seed   uint64
	// growing stops each sample set the moment that its bound first meets a target, which favours lucky bounds.
	growing bool
}

const freshPoints = 20000

// run returns the results of the families and of the tables whose names match, and adds them to a file if one is named.
func (s study) run(families []family, tables []string, names *regexp.Regexp, save string) ([]result, error) {
	var results []result
	add := func(name string, one func(*rand.Rand) (result, error)) error {
		for i := uint64(0); i < uint64(s.fits) && names.MatchString(name); i++ {
			r, err := one(rand.New(rand.NewPCG(s.seed<<32|i, uint64(crc32.ChecksumIEEE([]byte(name))))))
			if r.Family = name; err == nil {
				err = r.save(save)
			}
			if err != nil {
				return fmt.Errorf("%s, problem %d: %w", name, i, err)
			}
			results = append(results, r)
		}
		return nil
	}
	for _, f := range families {
		err := add(f.name, func(random *rand.Rand) (result, error) {
			problem, count := f.draw(random)
			return s.synthetic(problem, count, random.Uint64())
		})
		if err != nil {
			return nil, err
		}
	}
	for _, name := range []string{suggestedFamily, aimedFamily, batchFamily} {
		err := add(name, func(random *rand.Rand) (result, error) { return s.suggested(random, name) })
		if err != nil {
			return nil, err
		}
	}
	for _, path := range tables {
		name, set, err := readTable(path)
		if err == nil {
			err = add(name, func(random *rand.Rand) (result, error) { return s.split(set, random) })
		}
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

// train returns the model, and a result that lacks only its true error.
func (s study) train(set *samples.Set) (*model.Model, result, error) {
	var r result
	m, err := fit.Train(context.Background(), set, s.recipe, fit.Options{Observe: func(e bound.Evidence) {
		r.Evidence = &e
	}})
	if err == nil {
		r.Spread = m.Manifest.Error.Spread
	}
	return m, r, err
}

func (s study) synthetic(p synthetic.Problem, count int, seed uint64) (result, error) {
	target, sizes := math.Inf(1), []int{count}
	if s.growing {
		// The target is the bound that other samples of this size give, so it is met at about this size.
		_, r, err := s.train(p.Sample(count, seed+1))
		if err != nil || r.Evidence == nil {
			return r, err
		}
		target, sizes = r.bound(bound.Calibrated), nil
		for size := max(count/2, 20); size <= 2*count; size += max(size/10, 3) {
			sizes = append(sizes, size)
		}
	}
	for i := 0; ; i++ {
		m, r, err := s.train(p.Sample(sizes[i], seed))
		if err != nil {
			return r, err
		}
		if i == len(sizes)-1 || r.Evidence != nil && r.bound(bound.Calibrated) <= target {
			r.Error = trueError(m, p.Fresh(freshPoints))
			return r, nil
		}
	}
}

// trueError returns the model's error on the runs, relative to its own spread as its bound is.
func trueError(m *model.Model, fresh *samples.Set) float64 {
	var sum float64
	predicted := m.PredictBatch(fresh.Points)
	for i, actual := range fresh.Outputs[0].Values {
		for k, y := range predicted.RawRowView(i) {
			sum += (y - actual[k]) * (y - actual[k])
		}
	}
	return math.Sqrt(sum/float64(len(fresh.Outputs[0].Values))) / m.Manifest.Error.Spread
}
