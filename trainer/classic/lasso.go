package classic

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
	"example.com/surrogate-operator/trainer/solver"
)

// WeightedLasso returns the weighted square-root LASSO, with each term's sup norm as its weight.
func WeightedLasso(settings recipe.Fit) method.Method {
	return func(ctx context.Context, p *method.Problem) (*method.Fit, error) {
		augmented := newSobolev(p)
		m := augmented.stencil.Len()
		set := settings.IndexSet
		if set == nil {
			set = &recipe.IndexSet{Order: int32(OrderWithin(highestDegrees(p.Axes), termBudget(m)))}
		}
		d, err := newDesign(*set, p)
		if err != nil {
			return nil, err
		}
		features, err := d.features(augmented.stencil.Points)
		if err != nil {
			return nil, err
		}
		problem := solver.Problem{
			Features: augmented.features(features), Values: augmented.values(), Weights: augmented.weights(d),
			Lambda: cmp.Or(settings.Lambda, solver.DefaultLambda(m)),
		}
		if settings.CrossValidateLambda {
			if problem.Lambda, err = crossValidate(ctx, problem); err != nil {
				return nil, err
			}
		}
		solution, err := solver.Solve(ctx, problem, solver.Options{})
		if err != nil {
			return nil, err
		}
		indices := inUse(solution.Coefficients)
		fit := d.fit(indices, solution.Coefficients, manifest.Fit{
			Method: recipe.WeightedLasso, LastStep: string(recipe.WeightedLasso),
			Lambda: problem.Lambda, DualityGap: solution.Gap,
		})
		problem.Features, problem.Weights = nil, method.Pick(problem.Weights, indices)
		fit.Retrain = augmented.retrain(problem, mat.DenseCopyOf(fit.Coefficients))
		return fit, nil
	}
}

// termBudget is the authors' 10 terms a sample, held to what is quick to solve and takes under a gigabyte.
func termBudget(m int) int { return min(10*m, 10_000, 100_000_000/m) }

// retrain solves the problem again for some of its terms, starting from their coefficients.
func (s sobolev) retrain(p solver.Problem, coefficients *mat.Dense) method.Retrainer {
	return func(ctx context.Context, indices []int, features *mat.Dense) (*mat.Dense, float64, error) {
		part := p
		part.Features, part.Weights = s.features(features), method.Pick(p.Weights, indices)
		solution, err := solver.Solve(ctx, part, solver.Options{Start: method.Rows(coefficients, indices)})
		if err != nil {
			return nil, 0, err
		}
		return solution.Coefficients, solution.Gap, nil
	}
}
