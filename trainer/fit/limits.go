package fit

import (
	"fmt"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/manifest"
)

// checkLimits refuses a run whose output lies outside its declared limits.
func checkLimits(o *samples.Output, origins []manifest.Origin) error {
	low, high := o.Limits.Range()
	for row, run := range o.Values {
		at := slices.IndexFunc(run, func(y float64) bool { return y < low || y > high })
		if at < 0 {
			continue
		}
		place := fmt.Sprintf("run %d", row+1)
		if origins != nil {
			place = origins[row].String()
		}
		return fault.Errorf(fault.InvalidSamples,
			"%s: %g is past the declared limit of %g; mend the run, list its value as missing, or widen the limits",
			place, run[at], min(max(run[at], low), high))
	}
	return nil
}

// findLimits returns an output's declared limits, and for a scalar any other that many of its runs sit on exactly.
func findLimits(declared *recipe.Limits, runs [][]float64) *recipe.Limits {
	if len(runs[0]) > 1 {
		return declared
	}
	var found recipe.Limits
	if declared != nil {
		found = *declared
	}
	values := slices.Concat(runs...)
	slices.Sort(values)
	if found.Min == nil && piledUp(values) {
		found.Min = new(values[0])
	}
	if slices.Reverse(values); found.Max == nil && piledUp(values) {
		found.Max = new(values[0])
	}
	if found == (recipe.Limits{}) || values[0] == values[len(values)-1] {
		return declared
	}
	return &found
}

// piledUp reports whether the first of some sorted values is repeated far more often than those after it are,
// so that neither rounding nor a count explains it. The last value may be another limit, and is not compared.
func piledUp(values []float64) bool {
	const fewest, leastShare, compared, farMore = 5, 0.03, 5, 4
	var counts []int
	for i := range values {
		if i == 0 || values[i] != values[i-1] {
			counts = append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	if len(counts) < 2 || counts[0] < fewest || float64(counts[0]) < leastShare*float64(len(values)) {
		return false
	}
	next := counts[1:min(1+compared, len(counts)-1)]
	return !slices.ContainsFunc(next, func(count int) bool { return farMore*count > counts[0] })
}
