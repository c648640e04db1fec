package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/field"
	"example.com/surrogate-operator/trainer/method"
)

// dropModes drops a field's last modes for as long as that adds next to nothing to the held-out
// error, as it does where they are tiny or are noise. It returns the norm of all that lies outside the rest.
func (s *study) dropModes() float64 {
	remainders := s.reduction.Remainders
	outside := bound.Estimate(floats.MulTo(make([]float64, len(remainders)), remainders, remainders))
	tests := s.tests()
	if s.reduction.Modes == nil || s.output.Error.Withheld != "" || s.moves() {
		return outside
	}
	const negligible = 0.05
	var allowed float64
	for _, t := range tests {
		allowed += negligible * negligible * s.square(t.sample, t.predicted)
	}
	rank := s.rank()
	for ; rank > 1; rank-- {
		var loss float64
		for _, t := range tests {
			actual, predicted := s.values.At(t.sample, rank-1), t.predicted[rank-1]
			loss += predicted * (2*actual - predicted)
		}
		// What one mode gains by going is not spent on the next.
		if allowed -= max(loss, 0); allowed < 0 {
			break
		}
		outside = math.Hypot(outside, mat.Norm(s.values.ColView(rank-1), 2)/math.Sqrt(float64(len(s.points))))
	}
	for _, t := range tests {
		clear(t.predicted[rank:])
	}
	s.expansion = s.expansion.FirstModes(rank)
	return outside
}

// attachModes makes the expansion one of the field itself.
func (s *study) attachModes() {
	e := &s.expansion
	if s.reduction.Modes != nil {
		e.Modes = s.reduction.Modes.Slice(0, e.Rank(), 0, len(s.Columns)).(*mat.Dense)
		if e.Blend == nil {
			e.Coefficients, e.Modes = field.Compact(e.Coefficients, e.Modes)
		}
		s.output.Fit.Rank = e.Rank()
	}
	e.Columns, e.Offset = s.Columns, s.reduction.Offset
}

// curves returns the values of a field's held-out samples, and their predictions (rows).
func (s *study) curves(tests []heldOut) (actual, predicted *mat.Dense) {
	actual, predicted = mat.NewDense(len(tests), len(s.Columns), nil), mat.NewDense(len(tests), len(s.Columns), nil)
	rank := s.expansion.Rank()
	scores := mat.NewDense(len(tests), rank, nil)
	for n, t := range tests {
		actual.SetRow(n, s.first[t.sample])
		scores.SetRow(n, t.predicted[:rank])
	}
	predicted.Mul(scores, s.reduction.Modes.Slice(0, rank, 0, len(s.Columns)))
	low, high := s.limits.Range()
	offset := s.reduction.Offset
	predicted.Apply(func(_, c int, v float64) float64 { return min(max(v+offset[c], low), high) }, predicted)
	return actual, predicted
}

// keepCurves stores a few held-out samples whole, from the best to the worst.
func (s *study) keepCurves(tests []heldOut) {
	const kept = 8
	h := &s.expansion.HeldOut
	if s.reduction.Modes == nil {
		return
	}
	order := make([]int, len(tests))
	floats.Argsort(slices.Clone(h.Distances), order)
	for n := range kept {
		h.Curves = append(h.Curves, order[n*(len(order)-1)/(kept-1)])
	}
	h.ActualCurves, h.PredictedCurves = s.curves(method.Pick(tests, h.Curves))
}

// profile returns each value's deviation over the field's, given the field's at each fold's tests.
// It also returns, for some of the tests, the residuals of some values over their deviations.
func (s *study) profile(sizes [][]float64) (profile []float64, scaled [][]float64) {
	const mostValues, fewestTests, mostTests, valuesOfEach = 1 << 21, 32, 512, 64
	profile = make([]float64, len(s.Columns))
	if s.reduction.Modes == nil {
		return profile, [][]float64{{0}}
	}
	var tests []heldOut
	for _, f := range s.folds {
		for row, i := range f.Test {
			tests = append(tests, heldOut{i, f.predicted.RawRowView(row)})
		}
	}
	some := method.Some(len(tests), min(max(mostValues/len(s.Columns), fewestTests), mostTests))
	residuals, predicted := s.curves(method.Pick(tests, some))
	residuals.Sub(residuals, predicted)
	for n, size := range method.Pick(slices.Concat(sizes...), some) {
		row := residuals.RawRowView(n)
		floats.Scale(1/size, row)
		for c, r := range row {
			profile[c] += r * r / float64(len(some))
		}
	}
	varying := slices.DeleteFunc(method.All(len(profile)), func(c int) bool { return profile[c] == 0 })
	varying = method.Pick(varying, method.Some(len(varying), valuesOfEach))
	for n := range some {
		ratios := []float64{}
		for _, c := range varying {
			// The test is left out of the profile that it is held against.
			square, count := residuals.At(n, c)*residuals.At(n, c), float64(len(some))
			ratios = append(ratios, math.Sqrt(square/max((count*profile[c]-square)/(count-1), 1e-6*profile[c])))
		}
		scaled = append(scaled, ratios)
	}
	for c, square := range profile {
		profile[c] = math.Sqrt(square)
	}
	if len(varying) == 0 {
		return profile, [][]float64{{0}}
	}
	return profile, scaled
}
