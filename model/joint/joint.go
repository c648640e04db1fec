// Package joint is the joint distribution of a model's inputs: their marginal laws, and
// the groups in which they depend on each other.
package joint

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/mark"
)

// Stratified is the limit of Kolmogorov's distance, times the root of their count, for values that follow a law far
// more evenly than random draws do. For those it is about 0.8, and hardly ever below this.
const Stratified = 0.25

// Distribution turns uniform numbers into points. It is safe for concurrent use.
type Distribution struct {
	// Groups are independent of each other, and hold every input once. They are in the order of their first inputs.
	Groups []Group

	quantiles []func() func(p float64) float64
	samples   *mat.Dense
}

// Group is one input, or several that depend on each other.
type Group struct {
	// Inputs are indices, in ascending order.
	Inputs []int
	// Resampled says that the group takes its values from a sample point.
	Resampled bool
	// Estimated says that the dependence was taken from the samples.
	Estimated bool
	// root is the square root of a copula's correlation matrix.
	root *mat.Dense
}

// New returns the distribution of a model's inputs, given its sample points.
func New(m *manifest.Manifest, points *mat.Dense) *Distribution {
	groups := m.Dependence
	if m.Data.Dependent && len(groups) == 0 { // Nothing says which of them depend on which.
		names, _ := m.InputNames()
		groups = []manifest.Group{{Inputs: names}}
	}
	if points != nil && len(groups) > 0 {
		points = mark.Drawn(points)
	}
	return Of(m.Inputs, groups, points)
}

// Of returns the distribution of inputs and groups that pass Check. Only a group with no correlations needs samples.
func Of(inputs []manifest.Input, groups []manifest.Group, samples *mat.Dense) *Distribution {
	d := &Distribution{samples: samples}
	indices, groupOf := indexByName(inputs), map[int]Group{}
	for _, g := range groups {
		group := newGroup(g, indices)
		for _, i := range group.Inputs {
			groupOf[i] = group
		}
	}
	for i := range inputs {
		d.quantiles = append(d.quantiles, sync.OnceValue(func() func(float64) float64 {
			return quantileFunction(&inputs[i])
		}))
		if g, ok := groupOf[i]; !ok {
			d.Groups = append(d.Groups, Group{Inputs: []int{i}})
		} else if g.Inputs[0] == i {
			d.Groups = append(d.Groups, g)
		}
	}
	return d
}

// Atoms returns the number of points that the distribution has if all of it is resampled, and otherwise 0.
func (d *Distribution) Atoms() int {
	if len(d.Groups) == 1 && d.Groups[0].Resampled {
		return d.samples.RawMatrix().Rows
	}
	return 0
}

// Point sets x to the point, in the user's units, that the numbers u stand for. If they are independent and uniform
// from 0 to 1, it is a draw from the distribution. There is one for each input, and they are overwritten.
func (d *Distribution) Point(x, u []float64) {
	d.Correlate(u)
	for _, g := range d.Groups {
		for _, i := range g.Inputs {
			if g.Resampled {
				n := d.samples.RawMatrix().Rows
				x[i] = d.samples.At(min(int(u[g.Inputs[0]]*float64(n)), n-1), i)
			} else {
				x[i] = d.quantiles[i]()(inside(u[i]))
			}
		}
	}
}

// Correlate gives independent uniform numbers the dependence of the copulas. Each stays uniform.
func (d *Distribution) Correlate(u []float64) {
	scores := make([]float64, 0, 16)
	for _, g := range d.Groups {
		if g.root == nil {
			continue
		}
		scores = scores[:0]
		for _, i := range g.Inputs {
			scores = append(scores, mathext.NormalQuantile(inside(u[i])))
		}
		for at, i := range g.Inputs {
			var score float64
			for k, weight := range g.root.RawRowView(at) {
				score += weight * scores[k]
			}
			u[i] = distuv.UnitNormal.CDF(score)
		}
	}
}

// farthest is the smallest probability that is mapped to a quantile, which keeps every point finite.
const farthest = 1e-10

func inside(p float64) float64 { return min(max(p, farthest), 1-farthest) }

// quantileFunction returns an input's, for probabilities that inside allows.
func quantileFunction(in *manifest.Input) func(float64) float64 {
	l := law.Of(in)
	if in.Law.Beta == nil && in.Law.Arcsine == nil && in.Law.Gamma == nil {
		return l.Quantile
	}
	// These laws find each quantile by iteration, which takes far longer than a model.
	// Against the normal score, they are smooth.
	const knots = 257
	scores, values := make([]float64, knots), make([]float64, knots)
	for k := range scores {
		scores[k] = mathext.NormalQuantile(farthest) * (1 - 2*float64(k)/(knots-1))
		values[k] = l.Quantile(distuv.UnitNormal.CDF(scores[k]))
	}
	var spline interp.AkimaSpline
	_ = spline.Fit(scores, values) // It is documented to return nil.
	low, high := l.Support()
	return func(p float64) float64 {
		return math.Min(math.Max(spline.Predict(mathext.NormalQuantile(p)), low), high)
	}
}

func indexByName(inputs []manifest.Input) map[string]int {
	indices := make(map[string]int, len(inputs))
	for i := range inputs {
		indices[inputs[i].Name] = i
	}
	return indices
}
