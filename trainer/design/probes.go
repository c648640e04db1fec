package design

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/mark"
	"example.com/surrogate-operator/trainer/method"
)

// Probes are points that stand for where the model will be used: the whole range of a continuous input, the
// levels of a discrete one, and any dependence that the samples have. They favour the edges and tails that few
// samples reach, and their weights undo that. The first so many of them stand for the same as all.
type Probes struct {
	// Points has a row for each axis, and a column for each probe.
	Points *mat.Dense
	// Weights are in proportion to the probes' probabilities, and have a mean of about 1.
	Weights []float64
}

// Probes returns so many probes, the same ones every time.
func (d *Design) Probes(count int) Probes {
	p := Probes{Weights: slices.Repeat([]float64{1}, count)}
	// This has a row for each input, which is standardised but not yet split into indicators.
	probes := mat.NewDense(len(d.Inputs), count, nil)
	if random := rand.New(rand.NewPCG(3, 3)); d.Dependent || d.OffLaw {
		d.blendSamples(probes, p.Weights, random)
	} else {
		d.drawIndependently(probes, p.Weights, random)
	}
	p.Points = mat.NewDense(len(d.Axes), count, nil)
	// A probe passes every estimated end by the same number of gaps, so that inputs that move together still do.
	random, gaps, lots := rand.New(rand.NewPCG(4, 4)), make([]float64, count), make([]float64, count)
	for i := range gaps {
		gaps[i], lots[i] = min(random.ExpFloat64(), mostGaps), random.Float64()
	}
	for axis, c := range d.Coordinates {
		row, ends := p.Points.RawRowView(axis), d.ends(axis)
		for i, t := range probes.RawRowView(c.Input) {
			switch {
			case c.ByLevel != nil:
				t = c.Value(t)
			case t < ends[0].last:
				t = ends[0].pass(t, gaps[i], lots[i])
			case t > ends[1].last:
				t = ends[1].pass(t, gaps[i], lots[i])
			}
			row[i] = t
		}
	}
	return p
}

// drawIndependently makes a Latin hypercube on cells of probability, one for each node of a distribution's quadrature
// rule. About one input of each probe is drawn from its edges.
func (d *Design) drawIndependently(probes *mat.Dense, weights []float64, random *rand.Rand) {
	edgeShare, nodes := min(1/float64(len(d.Inputs)), 0.5), make([]int, len(weights))
	for k := range d.Inputs {
		in := &d.Inputs[k]
		l := law.Of(in)
		measure := l.Measure()
		chances, below := towardsEdges(measure, edgeShare)
		node, mass := 0, chances[0]
		for i := range nodes {
			for ; mass < (float64(i)+0.5)/float64(len(nodes)) && node+1 < len(chances); node++ {
				mass += chances[node+1]
			}
			swapped := random.IntN(i + 1)
			nodes[i], nodes[swapped] = nodes[swapped], node
		}
		for i, node := range nodes {
			// An unbounded distribution has no finite quantile at 0 or 1.
			const rarest = 1e-12
			p := below[node] + random.Float64()*measure.Weights[node]
			probes.Set(k, i, law.Standardize(in, l.Quantile(min(max(p, rarest), 1-rarest))))
			weights[i] *= measure.Weights[node] / chances[node]
		}
	}
}

// towardsEdges returns the probabilities of a distribution's nodes, with a share of them moved
// to its edges and far tails. An accurate fit has most of its error there, at points too rare to be drawn.
// It also returns the distribution's own probability below each node's cell.
func towardsEdges(m basis.Measure, share float64) (chances, starts []float64) {
	const rarest = 1e-7
	order, nodes := make([]int, len(m.Nodes)), slices.Clone(m.Nodes)
	floats.Argsort(nodes, order)
	chances, starts = make([]float64, len(order)), make([]float64, len(order))
	below := 0.0
	for _, node := range order {
		weight := m.Weights[node]
		chances[node] = weight * math.Pow(max(min(below+weight/2, 1-below-weight/2), rarest), -0.8)
		starts[node], below = below, below+weight
	}
	floats.Scale(share/floats.Sum(chances), chances)
	floats.AddScaled(chances, 1-share, m.Weights)
	return chances, starts
}

// blendSamples fills the probes where the inputs' own distributions do not describe the samples. Each is one
// sample moved by a normal multiple of another, which keeps their mean and covariance. Large multiples are
// favoured, and so are the samples that are furthest from the mean or nearest to it.
func (d *Design) blendSamples(probes *mat.Dense, weights []float64, random *rand.Rand) {
	const moved, edgeShare, wide = 0.45, 0.3, 2.5
	samples := mat.DenseCopyOf(mark.Drawn(d.Points).T())
	samples.Apply(func(k, _ int, x float64) float64 { return law.Standardize(&d.Inputs[k], x) }, samples)
	_, n := samples.Dims()
	radii := basis.Measure{Nodes: make([]float64, n), Weights: slices.Repeat([]float64{1 / float64(n)}, n)}
	for k := range d.Inputs {
		mean := stat.Mean(samples.RawRowView(k), nil)
		for j, t := range samples.RawRowView(k) {
			radii.Nodes[j] += (t - mean) * (t - mean)
		}
	}
	chances, _ := towardsEdges(radii, edgeShare)
	pick := distuv.NewCategorical(chances, random)
	from, by, parts := make([]int, len(weights)), make([]int, len(weights)), make([]float64, len(weights))
	for i := range weights {
		z := random.NormFloat64()
		if random.Float64() < edgeShare {
			z *= wide
		}
		from[i], by[i], parts[i] = int(pick.Rand()), int(pick.Rand()), moved*z
		favour := 1 - edgeShare + edgeShare*distuv.Normal{Sigma: wide}.Prob(z)/distuv.UnitNormal.Prob(z)
		weights[i] = 1 / (favour * chances[from[i]] * chances[by[i]] * float64(n*n))
	}
	for k, c := range d.Coordinates {
		values, axis := samples.RawRowView(c.Input), &d.Axes[k]
		if d.values[c.Input].Discrete {
			probes.SetRow(c.Input, method.Pick(values, from))
			continue
		}
		mean, low, high := stat.Mean(values, nil), math.Inf(-1), math.Inf(1)
		if !axis.OpenBelow() {
			low = axis.Variable.Min
		}
		if !axis.OpenAbove() {
			high = axis.Variable.Max
		}
		for i := range from {
			t := mean + math.Sqrt(1-moved*moved)*(values[from[i]]-mean) + parts[i]*(values[by[i]]-mean)
			x := law.Restore(c.Marginal, t)
			holds := func(gap recipe.Interval) bool { return x > gap.Min && x < gap.Max }
			if slices.ContainsFunc(d.Marginals[c.Input].Gaps, holds) {
				t = values[from[i]]
			}
			probes.Set(c.Input, i, min(max(t, low), high))
		}
	}
}

// end is where the samples stop, on one side of an axis.
type end struct {
	last float64
	// open says that the distribution has a tail past the trained range.
	open bool
	// gap leads from the last sample to the distribution's end, where that was estimated
	// from the samples, and is 0 elsewhere. The true end lies an exponential multiple of it away.
	gap float64
	// tailChance is the probability that there is a tail after all, and tail the mean step
	// from the last sample into it.
	tailChance, tail float64
}

// mostGaps is the multiple that the true end is within, 98 times in 100.
const mostGaps = 4

// ends returns the lower and the upper end of an axis.
func (d *Design) ends(k int) [2]end {
	axis, values, input := &d.Axes[k], d.Standardized.RawRowView(k), d.Coordinates[k].Input
	ends := [2]end{
		{last: floats.Min(values), open: axis.OpenBelow()}, {last: floats.Max(values), open: axis.OpenAbove()},
	}
	for side, limit := range [2]float64{axis.Variable.Min, axis.Variable.Max} {
		if e := &ends[side]; !e.open && !d.Inputs[input].Declared {
			// A normal distribution's tail past its last sample is about a tenth of the samples' range.
			e.gap, e.tailChance, e.tail = limit-e.last, d.Marginals[input].TailChance, 0.1*(e.last-ends[1-side].last)
		}
	}
	return ends
}

// pass returns where a probe goes that was drawn past the last sample.
func (e end) pass(t, gaps, lot float64) float64 {
	switch {
	case lot < e.tailChance:
		return e.last + gaps*e.tail
	case e.gap != 0:
		return e.last + gaps*e.gap
	default:
		return t
	}
}
