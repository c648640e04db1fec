package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/deviation"
	"example.com/surrogate-operator/trainer/method"
)

// learnDeviation gives the expansion its deviation, and the conformal quantile of the held-out
// residuals over their own deviations.
func (s *study) learnDeviation(process model.Process) {
	points := mat.DenseCopyOf(s.coordinates(method.All(len(s.points))).T())
	samples := deviation.Samples{Points: points, Values: s.values, Scalar: s.Columns == nil}
	for _, f := range s.folds {
		tested := deviation.Fold{
			Train: f.Train, Test: f.Test, Levels: mat.Col(nil, 0, f.predicted), Disagreements: s.disagreements(f),
		}
		for _, square := range s.squares(f.Test, f.predicted) {
			tested.Residuals = append(tested.Residuals, math.Sqrt(square))
		}
		samples.Folds = append(samples.Folds, tested)
	}
	d, sizes := deviation.Learn(process, samples)
	var scaled [][]float64
	if s.Columns != nil {
		d.Profile, scaled = s.profile(sizes)
	}
	for n := 0; s.Columns == nil && n < len(s.folds); n++ {
		for row, i := range s.folds[n].Test {
			distances := s.runDistances(i, s.folds[n].predicted.RawRowView(row))
			scaled = append(scaled, floats.ScaleTo(distances, 1/sizes[n][row], distances))
		}
	}
	d.Quantile = bound.Interval(scaled, s.output.Error.Confidence)
	s.expansion.Deviation = d
}

// disagreements returns, at each of a fold's tests, the mean squared distance from their blend of the
// members that the model will have.
func (s *study) disagreements(f *fold) []float64 {
	squares := make([]float64, len(f.Test))
	var kept []member
	for k, m := range s.members {
		if s.weights[k] > 0 && !m.IsConstant() {
			kept = append(kept, f.members[k])
		}
	}
	blended := make([]float64, s.expansion.Rank())
	for row := range squares {
		clear(blended)
		for k, m := range f.members {
			floats.AddScaled(blended, s.weights[k], m.predicted.RawRowView(row)[:len(blended)])
		}
		for _, m := range kept {
			distance := floats.Distance(m.predicted.RawRowView(row)[:len(blended)], blended, 2)
			squares[row] += distance * distance / float64(len(kept))
		}
	}
	return squares
}
