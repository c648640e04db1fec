package model

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/gp"
)

// Deviation gives the size of an output's error at any point. Its logarithm is linear in some signs
// of error, with coefficients that were fitted to the held-out residuals.
type Deviation struct {
	// Process measures how far a point is from the samples, and which of them are near.
	Process
	// Scale is the variance of the process, in the output's units.
	Scale float64 `json:"scale"`
	// Residuals holds the size of the held-out residual at each centre, over the root of the process's variance there.
	// Their mean is 1.
	Residuals []float64 `json:"-"`
	// Coefficients has an entry for each of the Signs, and then for each coordinate. Each of those is first held
	// between Min and Max.
	Coefficients []float64 `json:"coefficients"`
	Min          []float64 `json:"min"`
	Max          []float64 `json:"max"`
	// Floor is added to the members' squared disagreement. Center and Spread standardise a scalar's prediction.
	Floor  float64 `json:"floor"`
	Center float64 `json:"center"`
	Spread float64 `json:"spread"`
	// Most limits the deviation that the signs give.
	Most float64 `json:"most"`
	// Tested is the largest variance of the process that the residuals speak for. What exceeds it is added, times
	// Scale, to the squared deviation.
	Tested float64 `json:"tested"`
	// Quantile is the half-width of a prediction interval, in deviations.
	Quantile float64 `json:"quantile"`
	// Profile holds the deviation of each of a field's values over that of the field in its norm.
	Profile []float64 `json:"-"`
}

// The signs of error at a point.
const (
	// SignConstant is 1.
	SignConstant = iota
	// SignVariance is the log of the process's variance, noise included.
	SignVariance
	// SignResiduals is the log of the mean of Residuals, weighted by the sizes of the kriging weights.
	SignResiduals
	// SignDisagreement is the log of the members' mean squared distance from their blend.
	SignDisagreement
	// SignLevel and SignLevelSquared are a scalar's standardised prediction, and its square. A field's are 0.
	SignLevel
	SignLevelSquared
	// Signs is their number.
	Signs
)

// PooledWeight is that of the mean of all residuals, beside the kriging weights.
const PooledWeight = 0.3

// Signs returns the signs and then the coordinates (columns) at some points, and the process's variance at each.
// The points have the given coordinates (rows), blended scores (columns) and disagreements. The posterior's centres
// have the given residuals.
func (d *Deviation) Signs(
	p *gp.Posterior, residuals []float64, points, scores *mat.Dense, disagreements []float64,
) (*mat.Dense, []float64) {
	weights, variances := p.Weights(points)
	signs := d.signs(weights, variances, residuals, scores, disagreements)
	signs.Slice(0, len(variances), Signs, signs.RawMatrix().Cols).(*mat.Dense).Copy(points)
	return signs, variances
}

// signs is Signs for the points' kriging weights, which it spoils. It leaves the coordinates to the caller.
func (d *Deviation) signs(
	weights *mat.Dense, variances, residuals []float64, scores *mat.Dense, disagreements []float64,
) *mat.Dense {
	signs := mat.NewDense(len(variances), Signs+d.Centres.RawMatrix().Cols, nil)
	for i, variance := range variances {
		near, row := weights.RawRowView(i), signs.RawRowView(i)
		for j, w := range near {
			near[j] = math.Abs(w)
		}
		row[SignConstant], row[SignVariance] = 1, math.Log(variance)
		row[SignResiduals] = math.Log((PooledWeight + kernel.Dot(near, residuals)) / (PooledWeight + floats.Sum(near)))
		row[SignDisagreement] = math.Log(d.Floor + disagreements[i])
		if d.Spread > 0 {
			level := (scores.At(0, i) - d.Center) / d.Spread
			row[SignLevel], row[SignLevelSquared] = level, level*level
		}
	}
	return signs
}

// At returns the deviation at a point with the given signs and variance.
func (d *Deviation) At(signs []float64, variance float64) float64 {
	var logarithm float64
	for k, c := range d.Coefficients {
		logarithm += c * min(max(signs[k], d.Min[k]), d.Max[k])
	}
	return math.Hypot(min(math.Exp(logarithm), d.Most), math.Sqrt(d.Scale*max(variance-d.Tested, 0)))
}

// Rescale multiplies the deviation that the signs give by a positive factor.
func (d *Deviation) Rescale(factor float64) {
	d.Coefficients[SignConstant] += math.Log(factor)
	d.Most *= factor
}

// deviationProgram is a deviation that is ready to be evaluated. Its factor is made on first use, since most callers
// never ask.
type deviationProgram struct {
	*Deviation
	posterior func() *gp.Posterior
}

func newDeviationProgram(d *Deviation) *deviationProgram {
	if d == nil {
		return nil
	}
	posterior := func() *gp.Posterior { return gp.NewPosterior(d.Covariance(), d.Nugget) }
	return &deviationProgram{d, sync.OnceValue(posterior)}
}

// block returns the deviations at a block of points (columns), in the output's units or norm.
func (d *deviationProgram) block(standardized, scores *mat.Dense, disagreements []float64, s *blockScratch) []float64 {
	rows := s.correlate(d.posterior().Covariance, standardized)
	deviations := d.posterior().Weigh(rows)
	signs := d.signs(rows, deviations, d.Residuals, scores, disagreements)
	kernel.Transpose(signs.Slice(0, len(deviations), Signs, signs.RawMatrix().Cols).(*mat.Dense), standardized)
	for i, variance := range deviations {
		deviations[i] = d.At(signs.RawRowView(i), variance)
	}
	return deviations
}

// Deviations returns those of an expansion that has a Deviation, in its units or norm, at points that are given as
// Standardize returns them.
func (e *Expansion) Deviations(standardized *mat.Dense) []float64 {
	p := newProgram(e)
	return p.evaluate(standardized, 1, func(dst, block *mat.Dense, s *blockScratch) {
		disagreements := make([]float64, block.RawMatrix().Cols)
		dst.SetCol(0, p.deviation.block(block, p.scores(block, disagreements, s), disagreements, s))
	}).RawMatrix().Data
}
