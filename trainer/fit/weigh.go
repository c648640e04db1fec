package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/trainer/blend"
	"example.com/surrogate-operator/trainer/method"
)

// weigh finds the weights of the fits to all samples, and blends each fold's members in the same way without
// its own tests. A posterior deviation that is far above a learner's held-out error, as a polynomial's may
// be in a tail, is added to that.
func (s *study) weigh(posteriors []float64) {
	products := func(fits []*method.Predictor, without *fold) (all []blend.Products) {
		for _, f := range s.folds {
			if f != without && len(fits) > 1 {
				all = append(all, s.products(f, s.progress(f, fits))...)
			}
		}
		return all
	}
	const clearly = 9 // in the square
	all := products(s.members, nil)
	for k, posterior := range posteriors {
		var seen float64
		for _, p := range all {
			seen += p.At(k, k) / float64(len(all))
		}
		for _, p := range all {
			p.SetSym(k, k, p.At(k, k)+max((posterior/s.spread)*(posterior/s.spread)-clearly*seen, 0))
		}
	}
	s.weights = blend.Weights(all, len(s.members))
	for _, f := range s.folds {
		f.weights = blend.Weights(products(f.predictors(), f), len(f.members))
		f.predicted = mat.NewDense(len(f.Test), s.rank(), nil)
		for k, m := range f.members {
			kernel.Axpy(f.weights[k], m.predicted.RawMatrix().Data, f.predicted.RawMatrix().Data)
		}
	}
}

// progress returns, for each learner, the likely error of its given fit over that of its fit in a fold.
// A few more samples can let a learner find a structure that its folds missed, and its leave-one-out error then falls.
// That says nothing where a sample has neighbours that a new point will not have.
func (s *study) progress(f *fold, fits []*method.Predictor) []float64 {
	ratios := slices.Repeat([]float64{1}, len(fits))
	for k, fit := range fits {
		if before := f.members[k].LeaveOneOut; fit.IsConstant() && f.members[k].IsConstant() {
			// Some learner beats a constant by chance, by about the standard error of a root mean square.
			ratios[k] = 1 - 1/math.Sqrt(2*float64(len(s.points)))
		} else if s.scattered && before > 0 && fit.LeaveOneOut > 0 {
			// Part of that fall is overfitting, and all of it is for a learner with no skill.
			const trust = 0.6
			skill := max(1-math.Pow(s.memberError(k, s.folds)/s.spread, 2), 0)
			ratios[k] = math.Pow(fit.LeaveOneOut/before, trust*skill)
		}
	}
	return ratios
}

// products returns the mean products of the members' residuals, each times its scale, in each
// independent unit of a fold's tests.
func (s *study) products(f *fold, scales []float64) []blend.Products {
	var all []blend.Products
	ofUnit, sizes, residuals := map[int]blend.Products{}, map[int]float64{}, mat.NewDense(len(f.members), s.rank(), nil)
	for _, i := range f.Test {
		sizes[s.units[i]]++
	}
	for row, i := range f.Test {
		unit := s.units[i]
		if ofUnit[unit] == nil {
			ofUnit[unit] = mat.NewSymDense(len(f.members), nil)
			all = append(all, ofUnit[unit])
		}
		residuals.Apply(func(k, mode int, _ float64) float64 {
			return scales[k] * (s.limited(f.members[k].predicted.At(row, mode)) - s.values.At(i, mode)) / s.spread
		}, residuals)
		ofUnit[unit].SymRankK(ofUnit[unit], 1/sizes[unit], residuals)
	}
	return all
}
