package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// distributionError describes the error of a distribution that was estimated from m points. Of random draws, no
// more is assumed than that they are draws: a figure's error reaches the far end of the interval that their own
// mean gives. So it covers a law of the wrong family, and a correlation that was too weak to be found.
type distributionError struct {
	// precision stands for 1/m: the variance of a figure's estimate over that of its value at one point.
	// It is less where the estimated inputs matter little, and largest is what it would otherwise be.
	precision, largest float64
	// scores are those at the m points. They are nil if the distribution is not meant to match those.
	scores *mat.Dense
	// discrete says that some inputs take no values but those of the m points.
	discrete bool
}

func (a *Analyzer) distributionError(s *subject, shares *indices) distributionError {
	if a.joint == nil {
		precision := precisionOf(a.known.RawMatrix().Rows)
		return distributionError{precision: precision, largest: precision, discrete: true}
	}
	d := distributionError{largest: slices.Max(a.precisions())}
	if d.precision = d.largest; shares != nil {
		// A group with the total index T has 4T of the variance of the squared output, while T is small.
		var weighted float64
		for g, precision := range a.precisions() {
			weighted += 4 * precision * (shares.total[g].value + shares.total[g].err)
		}
		if weighted < d.largest {
			d.precision = weighted
		}
	}
	d.discrete = slices.ContainsFunc(a.joint.Groups, func(g joint.Group) bool { return g.Resampled })
	declared := func(g manifest.Group) bool { return g.Declared }
	if d.largest > 0 && !slices.ContainsFunc(a.model.Manifest.Dependence, declared) {
		d.scores = s.scores(a.known)
	}
	return d
}

func (d distributionError) unweighted() distributionError {
	d.precision = d.largest
	return d
}

// of returns the error of a mean over the distribution, given the variance of what is averaged, and a
// function that says how far its mean over the m points is from that over the distribution.
func (d distributionError) of(variance float64, gap func(scores *mat.Dense) float64) float64 {
	err := normalLimit * math.Sqrt(d.precision*variance)
	if d.scores != nil {
		err += gap(d.scores) * math.Sqrt(min(d.precision*float64(d.scores.RawMatrix().Rows), 1))
	}
	return err
}

func (d distributionError) ofMean(mo moments) float64 {
	return d.of(mo.covariance.Trace(), func(scores *mat.Dense) float64 {
		return floats.Distance(momentsOf(mat.DenseCopyOf(scores), 1).mean, mo.mean, 2)
	})
}

// ofVariance takes the fourth moment from the scores at the survey's points.
func (d distributionError) ofVariance(mo moments, survey *mat.Dense) float64 {
	variance := stat.PopVariance(mo.relativeDistances(survey), nil)
	return mo.covariance.Trace() * d.of(variance, func(scores *mat.Dense) float64 {
		return math.Abs(stat.Mean(mo.relativeDistances(scores), nil) - 1)
	})
}

// ofProbability takes a probability that may be off by some error already, and the share of the m points in the event.
func (d distributionError) ofProbability(p, err float64, share func() float64) float64 {
	if d.discrete {
		// The longer side of Wilson's interval. The usual one is too short for an event that few points hit.
		z2 := normalLimit * normalLimit * d.precision
		return (z2*math.Abs(0.5-p) + math.Sqrt(z2*p*(1-p)+z2*z2/4)) / (1 + z2)
	}
	rare := min(min(p, 1-p)+err, 0.5)
	return d.of(rare*(1-rare), func(*mat.Dense) float64 { return math.Abs(share() - p) })
}

// groupPrecisions returns 1/m for each of the distribution's groups, or 0 if nothing of it was estimated.
func (a *Analyzer) groupPrecisions() []float64 {
	precisions := make([]float64, len(a.joint.Groups))
	if a.known == nil {
		return precisions
	}
	for g, group := range a.joint.Groups {
		if group.Estimated {
			precisions[g] = precisionOf(a.known.RawMatrix().Rows)
		}
		for _, i := range group.Inputs {
			if in := &a.model.Manifest.Inputs[i]; !in.Declared {
				precisions[g] = max(precisions[g], marginalPrecision(in, sortedColumn(a.known, i)))
			}
		}
	}
	return precisions
}

// marginalPrecision returns 1/m for a law that was estimated from some values. Those that are far more even than random
// draws, as in a Latin hypercube or a balanced design, were laid out to stand for the law, and leave much less doubt.
func marginalPrecision(in *manifest.Input, sorted []float64) float64 {
	const mostLevels = 32
	n := float64(len(sorted))
	if e := in.Empirical; e != nil && len(e.Weights) > 0 {
		if (slices.Max(e.Weights)-slices.Min(e.Weights))*n < 1.5*floats.Sum(e.Weights) {
			return 0
		}
		return precisionOf(len(sorted))
	}
	l, distance := law.Of(in), 0.0
	for k, x := range sorted {
		distance = max(distance, math.Abs(l.CDF(x)-(float64(k)+0.5)/n))
	}
	levels := slices.Compact(sorted)
	m := len(levels)
	// Draws stop short of their law's ends. Levels that were chosen, as a sweep's are, define them.
	if low, high := l.Support(); m <= mostLevels && high-low <= (1+1e-9)*(levels[m-1]-levels[0]) {
		return 0
	}
	if in.Empirical == nil && distance*math.Sqrt(float64(m)) < joint.Stratified {
		return min(4*square(max(distance, 1/float64(m))), precisionOf(m))
	}
	return precisionOf(m)
}

// precisionOf returns 1/m, enlarged as Student's interval is for a variance that comes from the same m values.
func precisionOf(m int) float64 {
	freedom := float64(max(m-1, 1))
	return square(distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975)/normalLimit) / freedom
}

func continuous(in *manifest.Input) bool {
	return in.Law.Integer == nil && (in.Empirical == nil || len(in.Empirical.Weights) == 0)
}

func sortedColumn(points *mat.Dense, i int) []float64 {
	column := mat.Col(nil, i, points)
	slices.Sort(column)
	return column
}
