package adaptive

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

// lastStep is the ridge regression with the learned weights. On the development
// suite it is more accurate than a square-root LASSO with the same weights.
type lastStep struct {
	// values are the target's, times the samples' weights.
	values  *mat.Dense
	weights []float64
	gain    float64
	noise   float64
	stencil *method.Stencil
}

// solve returns the coefficients of a system whose features were scaled by the
// deviations. Terms that were dropped count as noise of the given norm.
func (s lastStep) solve(f system, deviations []float64, dropped float64, room *scratch) (*mat.Dense, *posterior) {
	p := newPosterior(f, s.noise+square(s.gain*dropped), room)
	coefficients, _ := p.solve(s.values)
	for j, deviation := range deviations {
		floats.Scale(deviation/s.gain, coefficients.RawRowView(j))
	}
	return coefficients, p
}

// finish fits the learned weights, drops the smallest terms for as long as they
// add next to nothing to the error, and fits the rest again.
func (l *learner) finish(withErrors bool) *method.Fit {
	l.tabulate()
	step := lastStep{l.weighted(l.target.values, nil), l.weights, l.target.gain, l.noise, l.stencil}
	deviations := l.deviations()
	coefficients, p := step.solve(l.system(l.pool, deviations, nil), deviations, 0, l.scratch)
	fit := &method.Fit{
		Variables: l.variables, Scaling: l.target.scaling, Covariances: l.covariances(p.noise, deviations),
		Report: manifest.Fit{LastStep: "WeightedRidge", Candidates: len(deviations), Unpruned: len(deviations)},
	}
	fit.LeaveOneOut = math.Sqrt(l.heldOutError(p, l.target, nil) / float64(p.samples))
	if withErrors {
		fit.Errors = l.errors(p, deviations)
	}
	noise, used := math.Sqrt(p.noise)/step.gain, float64(p.samples)-p.freedom

	// A quarter of the error adds 3% to it.
	// The posterior's guess at the error is on the small side, which is safe here.
	allowed := noise * math.Sqrt(max(used, 1)/p.freedom) / 4
	norms, indices := method.RowNorms(coefficients)[1:], method.All(len(l.pool))
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(norms[b], norms[a]) })
	for n := len(indices); n > 0 && math.Hypot(fit.Pruned, norms[indices[n-1]]) <= allowed; n-- {
		fit.Pruned, indices = math.Hypot(fit.Pruned, norms[indices[n-1]]), indices[:n-1]
	}
	l.pool = method.Pick(l.pool, indices)
	fit.Terms, fit.Priors = l.terms(), l.deviations()
	fit.Coefficients, _ = step.solve(l.system(l.pool, fit.Priors, nil), fit.Priors, fit.Pruned, l.scratch)
	fit.Retrain = step.retrainer(fit.Priors, method.RowNorms(fit.Coefficients), fit.Pruned)
	return fit
}

// errors draws from the posterior, less its mean: each is a draw from the prior, less the fit to its own noisy values.
func (l *learner) errors(p *posterior, deviations []float64) *method.Errors {
	const draws = 8
	random := rand.New(rand.NewPCG(6, 6))
	prior := normal(random, p.features, draws, 1)
	fitted, _ := p.solve(p.simulate(random, draws, prior))
	prior.Apply(func(j, k int, u float64) float64 {
		return (u - fitted.At(j, k)) * deviations[j] / l.target.gain
	}, prior)
	return &method.Errors{Terms: l.terms(), Coefficients: prior}
}

// terms returns the constant and each candidate.
func (l *learner) terms() []basis.Term {
	terms := []basis.Term{nil}
	for j := range l.pool {
		terms = append(terms, l.pool[j].term)
	}
	return terms
}

// covariances returns the posterior covariance of each variable's own terms, given
// all the others. With those free, a ridge and its inputs could trade terms that
// cancel everywhere, and an exact fit would look unsure of both.
func (l *learner) covariances(noise float64, deviations []float64) []*mat.Dense {
	features, degrees := make([][]int, len(l.variables)), make([][]int, len(l.variables))
	for j := range l.pool {
		if term := l.pool[j].term; len(term) == 1 {
			k := term[0].Variable
			features[k], degrees[k] = append(features[k], j+1), append(degrees[k], term[0].Degree)
		}
	}
	covariances := make([]*mat.Dense, len(l.variables))
	room := new(scratch)
	for k := range covariances {
		if len(features[k]) < 3 {
			continue
		}
		own, degree, size := features[k], degrees[k], slices.Max(degrees[k])+1
		covariances[k] = mat.NewDense(size, size, nil)
		f := mat.NewDense(len(own), l.samples(), nil)
		for a, j := range own {
			row := f.RawRowView(a)
			if l.observe(row, &l.scratch.table, l.pool[j-1].term, deviations[j], 0); l.weights != nil {
				kernel.MulTo(row, row, l.weights)
			}
		}
		scaled := newPosterior(wholeSystem(f), noise, room).covariance()
		for a, i := range own {
			for b, j := range own {
				covariance := scaled.At(a, b) * deviations[i] * deviations[j] / square(l.target.gain)
				covariances[k].Set(degree[a], degree[b], covariance)
			}
		}
	}
	return covariances
}

// retrainer returns Retrain for terms of the given prior deviations and norms.
func (s lastStep) retrainer(priors, norms []float64, pruned float64) method.Retrainer {
	return func(_ context.Context, indices []int, features *mat.Dense) (*mat.Dense, float64, error) {
		scaled, dropped := mat.DenseCopyOf(s.stencil.Features(features)), append(slices.Clone(norms), pruned)
		for i, index := range indices {
			row := scaled.RawRowView(i)
			if floats.Scale(priors[index], row); s.weights != nil {
				kernel.MulTo(row, row, s.weights)
			}
			dropped[index] = 0
		}
		kept := method.Pick(priors, indices)
		coefficients, _ := s.solve(wholeSystem(scaled), kept, floats.Norm(dropped, 2), new(scratch))
		return coefficients, 0, nil
	}
}
