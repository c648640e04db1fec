package fit

import (
	"context"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/trainer/adaptive"
	"example.com/surrogate-operator/trainer/classic"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
	"example.com/surrogate-operator/trainer/polynomial"
	"example.com/surrogate-operator/trainer/sweep"
)

// learners returns the members of the recipe's blend, the cheapest to evaluate first.
func learners(r recipe.Recipe) []method.Learner {
	learned := []method.Learner{polynomial.Learner(adaptive.Fit, r)}
	return map[recipe.Method][]method.Learner{
		recipe.Adaptive:      slices.Concat(learned, kriging.Learners(), []method.Learner{mean}),
		recipe.Polynomial:    learned,
		recipe.Kriging:       append(kriging.Learners(), mean),
		recipe.WeightedLasso: {polynomial.Fixed(classic.WeightedLasso(r.Fit), r)},
		recipe.LeastSquares:  {polynomial.Fixed(classic.LeastSquares(r.Fit), r)},
	}[r.Method()]
}

// thin gives each of a blend's learners a rival of the same name, where the samples are sweeps.
func (s *study) thin() {
	groups := method.Pick(s.design.Groups, s.points)
	if len(s.learners) == 1 || s.lifted != nil || !sweep.Pays(groups) {
		return
	}
	s.sweeps = groups
	for _, l := range s.job.learners {
		if l.Name != mean.Name {
			s.learners = append(slices.Clip(s.learners), sweep.Thinned(l))
		}
	}
}

// mean keeps a blend from being worse than the samples' mean.
var mean = method.Learner{Name: "Mean", Learn: func(_ context.Context, p *method.Problem) (*method.Predictor, error) {
	return method.Constant(p.Mean), nil
}}
