package law

import (
	"errors"
	"math"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
)

// Categories returns a categorical input with a weight for each of its levels. One of weight 0 is unseen.
func Categories(name string, c *recipe.Categorical, weights []float64) manifest.Input {
	in := manifest.Input{
		Name: name, Law: recipe.Law{Categorical: c}, Empirical: &manifest.Empirical{},
		Scale: 1, Range: recipe.Interval{Max: float64(len(c.Levels) - 1)},
	}
	for level, weight := range weights {
		if weight > 0 {
			in.Empirical.Values = append(in.Empirical.Values, float64(level))
			in.Empirical.Weights = append(in.Empirical.Weights, weight)
		}
	}
	return in
}

func checkCategories(in *manifest.Input) error {
	if in.Empirical == nil || len(in.Empirical.Weights) == 0 || in.Log || in.Center != 0 || in.Scale != 1 {
		return errors.New("its levels need weights, and cannot be rescaled")
	}
	seen := in.Empirical.Values
	if len(slices.Compact(slices.Clone(seen))) != len(seen) ||
		slices.ContainsFunc(seen, func(x float64) bool { return !in.IsLevel(x) }) {
		return errors.New("its weights are not those of its levels")
	}
	return errors.Join(in.Law.Validate(), checkEmpirical(in))
}

// integer gives the same probability to so many evenly spaced values from -1 to 1. Its polynomials are Gram's.
type integer struct{ count float64 }

func (d integer) at(step float64) float64 { return 2*step/(d.count-1) - 1 }

func (d integer) quantile(p float64) float64 { return d.at(max(math.Ceil(p*d.count)-1, 0)) }

func (d integer) cdf(t float64) float64 {
	const rounding = 1e-6
	return min(max(math.Floor((t+1)/2*(d.count-1)+rounding)+1, 0), d.count) / d.count
}

func (d integer) family(degree int) basis.Family {
	return recurrence(int(min(float64(degree), d.count-1)), func(n float64) (a, b float64) {
		n++
		return 0, n / (d.count - 1) * math.Sqrt((d.count*d.count-n*n)/(4*n*n-1))
	})
}

func (d integer) measure() basis.Measure {
	// Gauss's rule is the values themselves when they are few, and loses its digits until they are many.
	const most = 1024
	if d.count > most {
		return gauss(d.family(gaussNodes))
	}
	count := int(d.count)
	m := basis.Measure{Nodes: make([]float64, count), Weights: slices.Repeat([]float64{1 / d.count}, count)}
	for step := range m.Nodes {
		m.Nodes[step] = d.at(float64(step))
	}
	return m
}
