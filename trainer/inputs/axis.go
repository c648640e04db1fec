package inputs

import (
	"math"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

// maxDegree is the highest degree that a fit may use in one input.
const maxDegree = 40

// trainedRange returns where the model is trained to answer: up to each end of
// the distribution that the samples come near, and elsewhere a margin beyond the samples.
func trainedRange(in *manifest.Input, c column) recipe.Interval {
	var support recipe.Interval
	support.Min, support.Max = law.Of(in).Support()
	low, high := law.Standardize(in, c.min()), law.Standardize(in, c.max())
	near, margin := max(0.1, 15/c.size())*(high-low), 0.1*(high-low)
	trained := recipe.Interval{Min: min(support.Min, c.min()), Max: max(support.Max, c.max())}
	if low-law.Standardize(in, support.Min) > near {
		trained.Min = law.Restore(in, low-margin)
	}
	if law.Standardize(in, support.Max)-high > near {
		trained.Max = law.Restore(in, high+margin)
	}
	return trained
}

// newAxes returns an axis for each coordinate, given the highest degree of each input.
func newAxes(coordinates law.Coordinates, degrees []int) []method.Axis {
	indicators := make([][]int, len(degrees))
	for k, c := range coordinates {
		if c.ByLevel != nil {
			indicators[c.Input] = append(indicators[c.Input], k)
		}
	}
	axes := make([]method.Axis, len(coordinates))
	for k, c := range coordinates {
		axes[k] = newAxis(k, c.Marginal, degrees[c.Input])
		axes[k].Indicators = indicators[c.Input]
	}
	return axes
}

// newAxis returns the k-th axis, with polynomials up to a degree.
func newAxis(k int, in *manifest.Input, degree int) method.Axis {
	l := law.Of(in)
	return method.Axis{Name: in.Name, Measure: l.Measure(), Variable: basis.Variable{
		Inputs: []int{k}, Weights: []float64{1}, Family: l.Family(degree),
		Min: law.Standardize(in, in.Range.Min), Max: law.Standardize(in, in.Range.Max),
	}}
}

// highestDegree returns the highest degree that the samples can check in a numeric input.
func highestDegree(in *manifest.Input, c column, found coverage) int {
	if found.corner || in.Empirical != nil && !in.Empirical.OpenBelow && !in.Empirical.OpenAbove || c.discrete {
		return levelsDegree(c)
	}
	l := law.Of(in)
	low, high := law.Standardize(in, c.min()), law.Standardize(in, c.max())
	return observedDegree(l.Family(levelsDegree(c)), l.Measure(), low, high)
}

// levelsDegree returns the highest degree that an input's distinct values can determine.
func levelsDegree(c column) int {
	degree := min(maxDegree, len(c.levels)-1)
	if c.fewLevels() {
		// Between n evenly spaced levels, polynomials are under control only up to a degree of the order of sqrt(n).
		degree = min(degree, int(math.Ceil(2.5*math.Sqrt(float64(len(c.levels))))))
	}
	return degree
}

// observedDegree returns the degree up to which each polynomial has a fair share
// of its norm between the extreme samples. A higher one lives in the tails, where
// no sample can check it.
func observedDegree(family basis.Family, measure basis.Measure, low, high float64) int {
	const fairShare, minDegree = 0.25, 4
	shares, values := make([]float64, family.Degree()+1), make([]float64, family.Degree()+1)
	for i, t := range measure.Nodes {
		if t >= low && t <= high {
			family.Values(values, t)
			for n, p := range values {
				shares[n] += measure.Weights[i] * p * p
			}
		}
	}
	for n := minDegree + 1; n < len(shares); n++ {
		if shares[n] < fairShare {
			return n - 1
		}
	}
	return family.Degree()
}
