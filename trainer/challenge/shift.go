package challenge

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/trainer/method"
)

// shifts finds the files whose outputs lie to one side of the old runs', as those of a simulator's new version do.
//
// The test is Wilcoxon's, of signed residuals: a few gross errors, as at a jump, do not hide a shift of all the
// others. It must hold for the earlier model, which no fresh run has drawn towards itself, and for the later one,
// which would have learnt a true feature. That one never saw which file a run is from, so its test keeps its level.
func (c *contest) shifts() (found []finding) {
	if !c.anchored() || c.obsolete {
		return nil
	}
	const falseAlarms = 0.01
	old, random := c.old.tested(), c.fresh.tested()
	critical := distuv.UnitNormal.Quantile(1 - c.level(falseAlarms, random)/2)
	all := old.residuals()
	// Enough runs prove any shift. One well below the typical error harms no one.
	typical := median(each(old, func(r run) float64 { return math.Abs(r.residualBefore) }))
	least := max(typical/2, slight*c.earlier.Error.Spread)
	size := func(batch runs) float64 { return median(batch.residuals().before) - median(all.before) }
	shifted := func(batch runs) bool {
		own := batch.residuals()
		side := own.side(all, critical)
		// The user has accepted an old file that lies to the same side, and so any that agrees with it.
		precedent := func(file runs) bool {
			other := file.residuals()
			return len(file) >= minGroups && other.side(all, critical) == side && own.side(other, critical) != side
		}
		return side != 0 && math.Abs(size(batch)) > least && !c.apart(batch) &&
			!slices.ContainsFunc(old.byFile(), precedent)
	}
	for _, batch := range random.guilty(shifted) {
		cause := fmt.Sprintf("%s is shifted by about %+.2g from what the earlier runs around it say, "+
			"where their model is typically off by %.2g", c.earlier.Name, size(batch), typical)
		for _, file := range batch.byFile() {
			found = append(found, finding{file[0].File, file, cause})
		}
	}
	return found
}

// residuals holds the two models' mean signed residuals in each of some groups, in rising order.
type residuals struct{ before, after []float64 }

func (rs runs) residuals() residuals {
	groups := each(rs, func(r run) int { return r.group })
	sorted := func(value func(run) float64) []float64 {
		return slices.Sorted(slices.Values(method.GroupMeans(each(rs, value), groups)))
	}
	return residuals{
		sorted(func(r run) float64 { return r.residualBefore }), sorted(func(r run) float64 { return r.residualAfter }),
	}
}

// side is 1 or -1 if both models tell these runs from the others, as above or below them. Otherwise it is 0.
func (r residuals) side(others residuals, critical float64) float64 {
	z := rankSum(r.before, others.before)
	if math.Abs(z) > critical && math.Abs(rankSum(r.after, others.after)) > critical {
		return math.Copysign(1, z)
	}
	return 0
}

// rankSum is Wilcoxon's statistic of one sample against a sorted one, in standard deviations. Ties make it smaller.
func rankSum(some, others []float64) float64 {
	m, n := float64(len(some)), float64(len(others))
	if m == 0 || n == 0 {
		return 0
	}
	wins := 0.0
	for _, x := range some {
		below, _ := slices.BinarySearch(others, x)
		notAbove, _ := slices.BinarySearch(others, math.Nextafter(x, math.Inf(1)))
		wins += float64(below+notAbove) / 2
	}
	return (wins - m*n/2) / math.Sqrt(m*n*(m+n+1)/12)
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}
