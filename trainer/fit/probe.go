package fit

import (
	"cmp"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/blend"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

// Probes are points that are drawn as new ones will be, but reach the corners and tails that few samples do.

// probeCount returns how many probes to use, where each takes the given number of values.
func probeCount(values int) int { return min(max(1<<20/values, fewestProbes), 4*fewestProbes) }

const fewestProbes = 1024

// probePoints returns up to count of them (columns).
func (j *job) probePoints(count int) *mat.Dense {
	d, n := j.probes().Points.Dims()
	return j.probes().Points.Slice(0, d, 0, min(n, count)).(*mat.Dense)
}

// rootMeanSquare returns that of sizes at the first probes.
func (j *job) rootMeanSquare(sizes []float64) float64 {
	var sum float64
	for i, size := range sizes {
		sum += j.probes().Weights[i] * size * size
	}
	return math.Sqrt(sum / floats.Sum(j.probes().Weights[:len(sizes)]))
}

// scoresAt returns a predictor's scores (rows) at some points (columns), within the output's limits.
func (s *study) scoresAt(p *method.Predictor, points *mat.Dense) *mat.Dense {
	// Polynomials disagree as their networks do, at a small part of the cost.
	plain := p.Expansion
	plain.Network = nil
	scores := plain.Scores(points)
	scores.Apply(func(_, _ int, y float64) float64 { return s.limited(y) }, scores)
	return scores
}

func (s *study) atProbes(p *method.Predictor) *mat.Dense {
	return s.scoresAt(p, s.probePoints(probeCount(s.rank())))
}

// distance returns that of a fit from another, given the other's scores at the probes.
func (s *study) distance(p *method.Predictor, other *mat.Dense) float64 {
	difference := s.atProbes(p)
	difference.Sub(difference, other)
	return s.rootMeanSquare(method.RowNorms(difference))
}

// probe returns the evidence of the probes, given the held-out error.
func (s *study) probe(whole *method.Predictor, posteriors []float64, estimate float64) bound.Evidence {
	e := bound.Evidence{
		// No prediction is better than its rounding.
		Posterior: max(floats.Dot(s.weights, posteriors), 1e-13*s.spread),
		Designed:  1 - float64(len(s.drawn()))/float64(len(s.points)),
	}
	var parts sync.WaitGroup
	parts.Go(func() { e.Deviation = s.testedDeviation() })
	parts.Go(func() { e.Edge = s.edge(whole) })
	// A member with no posterior, or one that leaves out what its fixed terms lack, is judged by its folds.
	jackknives := make([]float64, len(s.members))
	for k, m := range s.members {
		if s.weights[k] > 0 && !m.IsConstant() && (m.Posterior == nil || m.Check != nil) {
			parts.Go(func() { jackknives[k] = s.weights[k] * s.jackknife(k) })
		}
	}
	if whole.Check != nil {
		e.Check = s.distance(whole.Check, s.atProbes(whole))
	}
	if whole.Expansion.Blend == nil && whole.LeaveOneOut > 0 {
		e.Confirmed = s.confirmed(whole, estimate)
	}
	parts.Wait()
	e.Jackknife = floats.Sum(jackknives)
	return e
}

// testedDeviation returns the part of the deviation that the residuals speak for. Further from the samples
// it is only a process's prior, which knows nothing of an exact formula, of gradients or of cheaper runs.
func (s *study) testedDeviation() float64 {
	near := s.expansion
	near.Deviation = new(*near.Deviation)
	near.Deviation.Scale = 0
	return s.rootMeanSquare(near.Deviations(s.probePoints(fewestProbes)))
}

// jackknife returns the root mean square distance of the k-th learner's folds from its whole fit.
func (s *study) jackknife(k int) float64 {
	whole := s.atProbes(s.members[k])
	var norm float64
	for _, f := range s.folds {
		norm = math.Hypot(norm, s.distance(f.members[k].Predictor, whole))
	}
	return norm / math.Sqrt(float64(len(s.folds)))
}

// confirmed returns the least sum of a fold's error and its distance from the whole fit, whose own error
// that bounds. It is 0 if no fold is far better than the estimate. One fold's few tests can all miss
// a jump, so the whole fit must also foresee every sample.
func (s *study) confirmed(whole *method.Predictor, estimate float64) (least float64) {
	own := sync.OnceValue(func() *mat.Dense { return s.atProbes(whole) })
	for _, f := range s.folds {
		if err := bound.Estimate(s.squares(f.Test, f.predicted)); bound.Luck*max(err, whole.LeaveOneOut) < estimate {
			sum := max(err+s.distance(blend.Combine(f.predictors(), f.weights), own()), whole.LeaveOneOut)
			least = min(cmp.Or(least, sum), sum)
		}
	}
	return least
}
