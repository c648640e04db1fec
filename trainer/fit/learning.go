package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
)

// learningCurve returns the held-out error of fits to a fifth, two fifths and four fifths of the samples.
func (s *study) learningCurve() []manifest.CurvePoint {
	if s.spread == 0 {
		return nil
	}
	var curve []manifest.CurvePoint
	for _, t := range slices.Backward(s.curve) {
		if t.refusal == nil {
			curve = append(curve, manifest.CurvePoint{Samples: len(t.train), Error: *over(bound.Estimate(s.heldOutSquares(t)), s.spread)})
		}
	}
	return append(curve, manifest.CurvePoint{Samples: len(s.folds[0].train), Error: *s.output.Error.Estimate})
}

// rate returns the power of the sample count that fits the part of a curve's error that is not noise.
func rate(curve []manifest.CurvePoint, noise float64) float64 {
	if len(curve) < 2 {
		return 0
	}
	var counts, errors []float64
	for _, point := range curve {
		// A small excess over the noise is lost in the scatter of the estimate.
		excess := max(point.Error*point.Error-noise*noise, 0.05*noise*noise, 1e-32)
		counts, errors = append(counts, math.Log(float64(point.Samples))), append(errors, math.Log(excess)/2)
	}
	_, slope := stat.LinearRegression(counts, errors, nil, false)
	return slope
}
