// Package polynomial is the learner of polynomials and of the networks that emulate them. Around any
// method that finds terms and coefficients, it clamps the variables, prunes the terms, and restores the output's units.
package polynomial

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/adaptive"
	"example.com/surrogate-operator/trainer/method"
)

// Learner returns the learner that fits by the given method, with the recipe's pruning and network.
func Learner(find method.Method, r recipe.Recipe) method.Learner {
	learn := func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
		fit, err := find(ctx, p)
		if err != nil {
			return nil, err
		}
		leaveOneOut := fit.LeaveOneOut * p.Unit
		p = p.Under(fit.Scaling)
		// A network is built for the trained ranges, since its error grows with the polynomials' size on them.
		ranges, scaling := fit.Variables, p.Scaling
		fit.Variables = extendWarps(ranges)
		var farError float64
		fit.Variables, farError = clampVariables(fit, p, roughError(fit, p))
		scaling.Transform = method.Widen(scaling.Transform, method.Reach(farError, 2))
		predictor, err := prune(ctx, r, fit, ranges, p.Stencil().Points)
		if err != nil {
			return nil, err
		}
		restore(predictor, scaling, p.Unit)
		predictor.Start, predictor.LeaveOneOut = fit.Start, leaveOneOut
		if p.Final {
			predictor.Posterior = posterior(predictor.Expansion, fit, scaling)
		}
		return predictor, nil
	}
	return method.Learner{Name: string(recipe.Polynomial), Learn: learn}
}

// Fixed is Learner for a method whose candidate terms are fixed. Its folds all lack
// the same terms, so the adaptive method checks the fit that is kept, and shows what that costs.
func Fixed(fixed method.Method, r recipe.Recipe) method.Learner {
	own, free := Learner(withTransform(fixed), r), Learner(adaptive.Fit, recipe.Recipe{})
	learn := func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
		predictor, err := own.Learn(ctx, p)
		if err == nil && p.Final {
			predictor.Check, err = free.Learn(ctx, p)
		}
		return predictor, err
	}
	return method.Learner{Name: own.Name, Learn: learn}
}

// withTransform lets a method that cannot choose a transform take the adaptive method's.
func withTransform(fixed method.Method) method.Method {
	return func(ctx context.Context, p *method.Problem) (*method.Fit, error) {
		if p.Raw == nil {
			return fixed(ctx, p)
		}
		chooser, err := adaptive.Fit(ctx, p)
		if err != nil {
			return nil, err
		}
		fit, err := fixed(ctx, p.Under(chooser.Scaling))
		if err == nil {
			fit.Scaling = chooser.Scaling
		}
		return fit, err
	}
}

// prune keeps the largest terms up to the cap, and trains their coefficients
// again if any were dropped or if a network computes them.
func prune(
	ctx context.Context, r recipe.Recipe, fit *method.Fit, ranges []basis.Variable, points *mat.Dense,
) (*method.Predictor, error) {
	t := &method.Predictor{Fit: fit.Report, Budget: manifest.Budget{Pruning: fit.Pruned}}
	indices := method.All(len(fit.Terms))
	if limit := int(r.Pruning.MaxTerms); limit > 0 && limit < len(indices) {
		norms := method.RowNorms(fit.Coefficients)
		slices.SortStableFunc(indices[1:], func(a, b int) int { return cmp.Compare(norms[b], norms[a]) })
		t.Budget.Pruning = floats.Norm(append(method.Pick(norms, indices[limit:]), fit.Pruned), 2)
		indices = indices[:limit]
		slices.Sort(indices)
	}
	e := &t.Expansion
	e.Variables, e.Terms = basis.Compact(fit.Variables, method.Pick(fit.Terms, indices))
	e.Coefficients, e.Priors = fit.Coefficients, method.Pick(fit.Priors, indices)
	var err error
	switch {
	case r.Network != nil:
		err = makeNetwork(ctx, t, *r.Network, fit, ranges, indices, points)
	case len(indices) < len(fit.Terms):
		e.Coefficients, t.Fit.DualityGap, err = fit.Retrain(ctx, indices, basis.Features(e.Variables, e.Terms, points))
	}
	return t, err
}

// restore turns the coefficients and the budget from the problem's units into the output's.
func restore(t *method.Predictor, s method.Scaling, unit float64) {
	e := &t.Expansion
	e.Coefficients.Scale(s.Scale, e.Coefficients)
	floats.Add(e.Coefficients.RawRowView(0), s.Center)
	e.Transform, t.Fit.Transform = s.Transform, s.Transform.Kind
	t.Budget.Optimization = t.Fit.DualityGap
	t.Budget = t.Budget.Times(unit)
}
