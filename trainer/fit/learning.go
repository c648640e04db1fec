package fit

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
)

// fitCurve starts the best learner's fits to fewer samples. Each sets a point, to its error over the
// learner's in the folds, unless the samples are too few for it.
func (s *study) fitCurve(ctx context.Context, group *errgroup.Group, splits []design.Split) []manifest.CurvePoint {
	if s.output.Error.Withheld != "" || s.spread == 0 {
		return nil
	}
	curve := make([]manifest.CurvePoint, len(splits))
	k := s.best(s.folds)
	for n, split := range splits {
		group.Go(func() error {
			m, err := s.test(ctx, s.entrants[k].Learner, split)
			if err == nil {
				ratio := over(bound.Estimate(s.squares(split.Test, m.predicted)), s.memberError(k, s.folds))
				curve[len(curve)-1-n] = manifest.CurvePoint{Samples: len(split.Train), Error: *ratio}
			} else if !tooFew(err) {
				return err
			}
			return nil
		})
	}
	return curve
}

// learningCurve returns the blend's held-out error by the number of samples, given that in its folds.
func (s *study) learningCurve(ratios []manifest.CurvePoint, estimate float64) []manifest.CurvePoint {
	curve := slices.DeleteFunc(ratios, func(p manifest.CurvePoint) bool { return p.Samples == 0 })
	for n := range curve {
		curve[n].Error *= estimate
	}
	curve = append(curve, manifest.CurvePoint{Samples: len(s.folds[0].Train), Error: estimate})
	return curve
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
