package model

import (
	"math"
	"reflect"
	"sync"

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
	// They are positive, and scaled to a mean near 1.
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
	// SignResiduals is the log of the mean of Residuals, each weighted by one over the process's variogram.
	SignResiduals
	// SignDisagreement is the log of the members' mean squared distance from their blend.
	SignDisagreement
	// SignLevel and SignLevelSquared are a scalar's standardised prediction, and its square. A field's are 0.
	SignLevel
	SignLevelSquared
	// Signs is their number.
	Signs
)

// Signs sets dst to the signs and then the coordinates (rows) at some points (columns), and returns the process's
// variance at each. The posterior's centres have the given residuals.
func (d *Deviation) Signs(dst *mat.Dense, p *gp.Posterior, residuals []float64, at Evidence) (variances []float64) {
	for i, disagreement := range at.Disagreements {
		var level float64
		if d.Spread > 0 {
			level = (at.Levels[i] - d.Center) / d.Spread
		}
		dst.Set(SignConstant, i, 1)
		dst.Set(SignResiduals, i, kernel.Shepard(at.Correlations.RawRowView(i), residuals, p.Nugget))
		dst.Set(SignDisagreement, i, math.Log(d.Floor+disagreement))
		dst.Set(SignLevel, i, level)
		dst.Set(SignLevelSquared, i, level*level)
	}
	variances = p.Variances(at.Correlations)
	dst.SetRow(SignVariance, variances)
	kernel.Log(dst.RawRowView(SignVariance))
	kernel.Log(dst.RawRowView(SignResiduals))
	for k := range at.Coordinates.RawMatrix().Rows {
		dst.SetRow(Signs+k, at.Coordinates.RawRowView(k))
	}
	return variances
}

// Evidence is what the signs at some points are read from.
type Evidence struct {
	// Coordinates has a column for each point.
	Coordinates *mat.Dense
	// Correlations has a row for each point, and a column for each centre. Signs spoils it.
	Correlations *mat.Dense
	// Levels holds the blend's first score, and Disagreements the members' mean squared distance from the blend.
	Levels, Disagreements []float64
}

// At returns the deviations at points with the given signs (rows) and variances.
func (d *Deviation) At(signs *mat.Dense, variances []float64) []float64 {
	sizes := make([]float64, len(variances))
	for k, c := range d.Coefficients {
		low, high := d.Min[k], d.Max[k]
		for i, sign := range signs.RawRowView(k) {
			sizes[i] += c * min(max(sign, low), high)
		}
	}
	for i, variance := range variances {
		sizes[i] = math.Hypot(min(math.Exp(sizes[i]), d.Most), math.Sqrt(d.Scale*max(variance-d.Tested, 0)))
	}
	return sizes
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
	// lender is the kernel that has the same correlations, if there is one.
	lender *kernelProgram
}

func newDeviationProgram(d *Deviation, kernels []*kernelProgram) *deviationProgram {
	if d == nil {
		return nil
	}
	posterior := func() *gp.Posterior { return gp.NewPosterior(d.Covariance(), d.Nugget) }
	p := &deviationProgram{Deviation: d, posterior: sync.OnceValue(posterior)}
	for _, k := range kernels {
		if k.Weight != 0 && k.Motion == nil && reflect.DeepEqual(k.Prior, d.Prior) && mat.Equal(k.Centres, d.Centres) {
			p.lender = k
		}
	}
	return p
}

// assess returns the scores at a block of points (columns), and the deviations, in the output's units or norm.
func (p *program) assess(standardized *mat.Dense, s *blockScratch) (scores *mat.Dense, deviations []float64) {
	d, n := p.deviation, standardized.RawMatrix().Cols
	at := Evidence{Coordinates: standardized, Disagreements: make([]float64, n)}
	at.Correlations = s.lent.Aligned(n, d.posterior().Size())
	if d.lender == nil {
		s.correlate(at.Correlations, d.posterior().Covariance, standardized)
	}
	scores = p.scores(standardized, &at, s)
	at.Levels = scores.RawRowView(0)
	signs := reshape(&s.signs, len(d.Coefficients), n)
	return scores, d.At(signs, d.Signs(signs, d.posterior(), d.Residuals, at))
}

// Deviations returns those of an expansion that has a Deviation, in its units or norm, at points that are given as
// Standardize returns them.
func (e *Expansion) Deviations(standardized *mat.Dense) []float64 {
	p := newProgram(e)
	return p.evaluate(standardized, 1, func(dst, block *mat.Dense, s *blockScratch) {
		_, deviations := p.assess(block, s)
		dst.SetCol(0, deviations)
	}).RawMatrix().Data
}
