package fit

import (
	"math"
	"slices"

	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

// assess sets the held-out results, the error and the interval of one width. It returns the
// estimate in the output's units.
func (s *study) assess(whole *method.Predictor, posteriors []float64, curve []manifest.CurvePoint) float64 {
	tests := s.tests()
	h, squares, units := &s.expansion.HeldOut, make([]float64, len(tests)), make([]int, len(tests))
	runs := make([][]float64, len(tests))
	for n, t := range tests {
		units[n], runs[n] = s.units[t.sample], s.runDistances(t.sample, t.predicted)
		squares[n] = s.square(t.sample, t.predicted)
		h.Points, h.Distances = append(h.Points, s.points[t.sample]), append(h.Distances, math.Sqrt(squares[n]))
		h.Actual = append(h.Actual, s.values.At(t.sample, 0))
		h.Predicted = append(h.Predicted, s.limited(t.predicted[0]))
	}
	if s.reduction != nil && s.spread > 0 {
		s.keepCurves(tests)
	}
	squares = method.GroupMeans(squares, units)
	o, estimate := &s.output, bound.Estimate(squares)
	var e bound.Evidence
	if s.spread > 0 {
		e = s.probe(whole, posteriors, estimate)
	}
	if e.Squares = squares; s.observe != nil {
		s.observe(e)
	}
	limit, interval := bound.Calibrated.Bound(e, o.Error.Confidence), bound.Interval(runs, o.Error.Confidence)
	if s.spread > 0 {
		o.Learning.Curve = s.learningCurve(curve, *over(estimate, s.spread))
	}
	// The whole fit has been shown to be better than most of its folds, or designed points left gaps round the tests.
	if gain := limit / estimate; gain < 1 {
		estimate, interval = limit, gain*interval
		s.expansion.Deviation.Rescale(min(limit/e.Deviation, 1))
	}
	o.HeldOut, o.Interval = len(tests), &interval
	o.Error.Estimate, o.Error.Bound = over(estimate, s.spread), over(limit, s.spread)
	return estimate
}

// heldOut is a sample, and the prediction of the fold that tested it.
type heldOut struct {
	sample    int
	predicted []float64
}

// tests returns those of all folds, in the order of the samples.
func (s *study) tests() []heldOut {
	var tests []heldOut
	for _, f := range s.folds {
		for row, i := range f.Test {
			tests = append(tests, heldOut{i, f.predicted.RawRowView(row)})
		}
	}
	slices.SortFunc(tests, func(a, b heldOut) int { return a.sample - b.sample })
	return tests
}
