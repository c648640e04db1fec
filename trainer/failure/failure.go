// Package failure learns where the simulator fails, by Gaussian-process regression on whether each run did.
package failure

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

const (
	mostPoints = 1024
	// leastSkill is the share of the failures' variance that the inputs must explain, at points that are left out.
	leastSkill = 0.25
	// Among n points, a process that is fitted to failures at random seldom shows a skill above chanceSkill/n.
	// So nothing is learned from that many points or fewer.
	chanceSkill = 20.0
)

// Learn returns the chance of failure, given which of a design's points failed. It returns
// nil if the inputs do not foretell a failure, as they do not foretell a lost node or licence.
func Learn(ctx context.Context, d *design.Design, failed []bool) (*model.Kernel, error) {
	if !slices.Contains(failed, true) {
		return nil, nil
	}
	some := method.Some(len(failed), mostPoints)
	labels := make([]float64, len(some))
	for j, point := range some {
		if failed[point] {
			labels[j] = 1
		}
	}
	// With fewer of either kind, one that is left out has none like it.
	if failures := int(floats.Sum(labels)); min(failures, len(labels)-failures) < 3 {
		return nil, nil
	}
	points := method.Columns(d.Standardized, some)
	folds := design.Stratified(method.Pick(d.Groups, some), method.Pick(failed, some))
	var best *model.Kernel
	variance := stat.PopVariance(labels, nil)
	least := (1 - max(leastSkill, chanceSkill/float64(len(some)))) * variance
	for _, learner := range kriging.Learners() {
		predictor, err := fit(ctx, learner, points, labels)
		if err != nil {
			return nil, err
		}
		k := &predictor.Expansion.Blend.Kernels[0]
		score := brierScore(k, labels)
		if score >= least {
			continue
		}
		// Warps and steps can be bent round failures that fell at random, and leaving one out does not undo that.
		// Nor does it show that a sweep which was lost whole foretells nothing of other sweeps.
		refitted, err := crossValidate(ctx, learner, points, labels, folds)
		if err != nil {
			return nil, err
		}
		if refitted < variance {
			best, least = k, score
		}
	}
	return best, nil
}

func fit(ctx context.Context, l method.Learner, points *mat.Dense, labels []float64) (*method.Predictor, error) {
	values := mat.NewDense(len(labels), 1, slices.Clone(labels))
	scaling := method.Standardize(values)
	if scaling.Scale == 0 { // The fold holds out the one group that failed.
		return method.Constant(scaling.Center), nil
	}
	return l.Learn(ctx, &method.Problem{Points: points, Values: values, Scaling: scaling})
}

// crossValidate returns the Brier score of fits that are made afresh without their tests.
func crossValidate(
	ctx context.Context, l method.Learner, points *mat.Dense, labels []float64, folds []design.Split,
) (float64, error) {
	var sum float64
	for _, f := range folds {
		predictor, err := fit(ctx, l, method.Columns(points, f.Train), method.Pick(labels, f.Train))
		if err != nil {
			return 0, err
		}
		for row, chance := range predictor.Predict(method.Columns(points, f.Test)).RawMatrix().Data {
			sum += squaredError(labels[f.Test[row]], chance)
		}
	}
	return sum / float64(len(labels)), nil
}

func squaredError(label, chance float64) float64 {
	miss := label - min(max(chance, 0), 1)
	return miss * miss
}

// brierScore returns the mean squared error of the chance at each centre, when that centre is left out.
func brierScore(k *model.Kernel, labels []float64) float64 {
	var sum float64
	for j, precision := range gp.NewPosterior(k.Covariance(), k.Nugget).Precisions() {
		sum += squaredError(labels[j], labels[j]-k.Coefficients.At(0, j)/precision)
	}
	return sum / float64(len(labels))
}

// Exclude gives no weight to the points (columns) at which the simulator is likely to fail, unless that is all of them.
// A nil chance excludes none.
func Exclude(chance *model.Kernel, standardized *mat.Dense, weights []float64) {
	if chance == nil {
		return
	}
	predictor := method.Constant([]float64{0})
	predictor.Expansion.Blend = &model.Blend{Constant: []float64{0}, Kernels: []model.Kernel{*chance}}
	chances := predictor.Predict(standardized).RawMatrix().Data
	if floats.Min(chances) > model.LikelyFailure {
		return
	}
	for j, value := range chances {
		if value > model.LikelyFailure {
			weights[j] = 0
		}
	}
}
