package inputs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// categories returns a categorical input, with each level as likely as it was in the samples.
func categories(v *Values, drawn column) (manifest.Input, error) {
	const maxLevels = 1024
	if len(v.Levels) > maxLevels {
		return manifest.Input{}, fault.Errorf(fault.LimitExceeded,
			"input %q has %d levels, and a category can have %d; "+
				"if it only labels the runs, leave it out of the inputs",
			v.Name, len(v.Levels), maxLevels)
	}
	weights := make([]float64, len(v.Law.Categorical.Levels))
	for code, level := range v.Levels {
		weights[int(level)] = max(drawn.choices[code], 1) // Perhaps only suggested points have it.
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return law.Categories(v.Name, v.Law.Categorical, weights), nil
}

// levels returns the distribution of an input with few levels, on a logarithmic scale if that spaces them much more
// evenly. It is on the levels alone only if the input is discrete. Otherwise they stand for the range between them.
func levels(name string, c column) manifest.Input {
	in := manifest.Input{Name: name}
	linear := func(x float64) float64 { return x }
	in.Log = logarithms(c) != nil && 3*unevenness(c.levels, math.Log) < unevenness(c.levels, linear)
	span := &recipe.Interval{Min: c.min(), Max: c.max()}
	even := recipe.Law{Uniform: span}
	if in.Log {
		even = recipe.Law{LogUniform: span}
	}
	switch {
	case c.discrete:
		in.Empirical = &manifest.Empirical{Values: c.levels, Weights: slices.Clone(c.counts)}
		floats.Scale(1/c.size(), in.Empirical.Weights)
	case balanced(c.counts) && even.Validate() == nil:
		in = law.Declare(name, even)
		in.Declared = false
		return in
	default:
		in.Empirical = &manifest.Empirical{Values: spread(c)}
	}
	return spanning(in)
}

// balanced reports whether the levels could all have had the same chance, by Pearson's test.
func balanced(counts []float64) bool {
	mean, statistic := floats.Sum(counts)/float64(len(counts)), 0.0
	for _, count := range counts {
		statistic += (count - mean) * (count - mean) / mean
	}
	return distuv.ChiSquared{K: float64(len(counts) - 1)}.Survival(statistic) > falseAlarm
}

// spread returns the quantiles of the distribution that gives each gap between levels the mean count of its two ends.
func spread(c column) []float64 {
	below := make([]float64, len(c.levels))
	for i := range below[1:] {
		below[i+1] = below[i] + c.counts[i] + c.counts[i+1]
	}
	values := floats.Span(make([]float64, maxPieces+1), 0, below[len(below)-1])
	for i, mass := range values {
		gap, _ := slices.BinarySearch(below[1:len(below)-1], mass)
		values[i] = c.levels[gap] + (mass-below[gap])/(below[gap+1]-below[gap])*(c.levels[gap+1]-c.levels[gap])
	}
	values[maxPieces] = c.max()
	return values
}

// unevenness returns the ratio of the widest gap between levels to the narrowest, on a scale.
func unevenness(levels []float64, scale func(float64) float64) float64 {
	widest, narrowest := 0.0, math.Inf(1)
	for i, x := range levels[1:] {
		gap := scale(x) - scale(levels[i])
		widest, narrowest = max(widest, gap), min(narrowest, gap)
	}
	return widest / narrowest
}
