package inputs

import (
	"math"
	"slices"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// falseAlarm is the probability that independent draws from the right distributions get one kind of note.
const falseAlarm = 1e-3

// coverage is how the samples of an input compare with its declared distribution.
type coverage struct {
	// share is the distribution's probability between the extreme samples, and distance is Kolmogorov's.
	share, distance  float64
	corner, mismatch bool
}

// cover compares the samples with the declared distribution of one of so many inputs.
func cover(in *manifest.Input, c column, inputs int) coverage {
	l := law.Of(in)
	found := coverage{share: l.CDF(c.max()) - l.CDF(c.min()), distance: c.distance(l)}
	n, alarm := c.size(), falseAlarm/float64(inputs)
	// This is the probability that n draws span no more than the samples do.
	narrow := math.Pow(found.share, n-1) * (n - (n-1)*found.share)
	found.corner = found.share < 0.9 && narrow < alarm
	// The levels of a grid stand for the range between them, however often each was run.
	found.mismatch = !c.fewLevels() && found.distance > max(0.05, c.criticalDistance(alarm))
	return found
}

// checkSupport refuses samples that the declared distribution rules out.
func checkSupport(in *manifest.Input, c column) error {
	if i := slices.IndexFunc(c.levels, func(x float64) bool { return x != math.Trunc(x) }); i >= 0 && in.Whole {
		return fault.Errorf(fault.InvalidSamples,
			"input %q is declared an integer, but a run has %g; correct the run, or declare it uniform",
			in.Name, c.levels[i])
	}
	from, to := law.Reach(in)
	outside := 0
	for _, x := range c.sorted {
		if x < from || x > to {
			outside++
		}
	}
	if outside == 0 {
		return nil
	}
	low, high := law.Of(in).Support()
	return fault.Errorf(fault.InvalidSamples,
		"input %q: %d of %d points lie outside its declared %s distribution, which reaches from %.6g to %.6g, "+
			"while the samples run from %.6g to %.6g; "+
			"check the units, widen the distribution, or remove it to have it taken from the samples",
		in.Name, outside, len(c.sorted), in.Law.Name(), low, high, c.min(), c.max())
}
