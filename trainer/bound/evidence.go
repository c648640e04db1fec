package bound

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Evidence is what a cross-validation shows of the fit to all of the samples. Its sizes are in the output's units.
// All but the residuals are root mean squares over many points that are drawn as new ones will be.
type Evidence struct {
	// Squares are the held-out residuals, squared.
	Squares []float64
	// Designed is the share of the samples that a model suggested.
	Designed float64
	// Deviation is that of the model, which was fitted to those residuals.
	Deviation float64
	// Posterior is the members' posterior deviation, where they have one.
	Posterior float64
	// Jackknife is the other members' distance from their own folds.
	Jackknife float64
	// Edge is the model's change between the last samples and the ends of their ranges, where it is not smooth there.
	Edge float64
	// Check is the distance from a freer learner's fit, for a method whose terms are fixed.
	Check float64
	// Confirmed, unless it is 0, is the least sum of a fold's error and its distance from the whole fit.
	Confirmed float64
}

// Constants weigh the evidence, at 95% confidence.
type Constants struct{ Posterior, Jackknife, Edge float64 }

const (
	// Luck is the most by which one fold's few tests are taken to understate its error.
	Luck = 40
	// A freer fit that is so many times further off than all else suggests is itself wrong.
	outOfProportion = 8
	// A singularity that costs so many times more than all else suggests would have shown in the samples.
	mostHidden = 40
)

// Bound returns an upper confidence limit on the whole fit's root-mean-square error. It adds in quadrature
//
//  1. the error that the tests saw, with the normal margin for its sampling error; and
//  2. the error where no sample fell, which shows in how far plausible fits differ there.
func (c Constants) Bound(e Evidence, confidence float64) float64 {
	z := max(distuv.UnitNormal.Quantile(confidence), 0)
	estimate, drawn := Estimate(e.Squares), 1-e.Designed

	// The residuals see the largest errors that the samples met, and the deviation how common they are among new
	// points. Suggested points leave a gap around each drawn one, so its residual overstates a new point's.
	tested := drawn * estimate
	seen := max(math.Hypot(tested, e.Deviation)/math.Hypot(drawn, 1)*(1+z*standardError(e.Squares)), tested)
	if e.Confirmed > 0 {
		// A fit that found the exact formula is not blamed for the folds that missed it.
		seen = min(seen, Luck*e.Confirmed)
	}

	// Folds that move by less than the tests' errors follow what the tests saw. Those that move by more do so
	// where no test fell, as at a jump between two samples.
	var untested float64
	if e.Jackknife > 0 {
		untested = e.Jackknife * math.Sqrt(e.Jackknife/(e.Jackknife+estimate))
	}
	unseen := floats.Norm([]float64{
		c.Posterior * e.Posterior, c.Jackknife * untested,
		min(e.Check, outOfProportion*math.Hypot(estimate, e.Jackknife)),
	}, 2)
	unseen = math.Hypot(unseen, min(c.Edge*e.Edge, mostHidden*math.Hypot(seen, unseen)))
	return math.Hypot(seen, z/distuv.UnitNormal.Quantile(0.95)*unseen)
}

// standardError returns the relative one of the residuals' root mean square, and no less than normal residuals have.
func standardError(squares []float64) float64 {
	variation := math.Sqrt2
	if mean := stat.Mean(squares, nil); mean > 0 {
		variation = max(stat.PopStdDev(divided(squares, mean), nil), variation)
	}
	return variation / math.Sqrt(float64(len(squares))) / 2
}
