package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// probeCount returns how many probes to use, where each takes the given number of values.
func probeCount(values int) int { return min(max(1<<20/values, 1024), 8192) }

// probes are points that are distributed as the samples are, but reach the
// corners and tails that few samples do. The fits are compared there.
type probes struct {
	// points has a column for each standardised point.
	points *mat.Dense
	// shares is the root of each one's probability, where 1 is the usual. weights says how much a disagreement counts at each.
	shares, weights []float64
}

// Past the last sample in a law's tail, the fits share most of their error, so
// they disagree by less than they are wrong. This is calibrated by bench/coverage.
const tailWeight = 2.6

func newProbes(described inputs.Description, d *design) probes {
	p := drawProbes(described, d)
	p.weights = slices.Clone(p.shares)
	// A probe passes every estimated end by the same number of gaps, so that inputs that move together still do.
	random, gaps, lots := rand.New(rand.NewPCG(4, 4)), make([]float64, len(p.weights)), make([]float64, len(p.weights))
	for i := range gaps {
		gaps[i], lots[i] = min(random.ExpFloat64(), mostGaps), random.Float64()
	}
	for k, both := range findEnds(described, d) {
		row := p.points.RawRowView(k)
		for i, t := range row {
			passed := both[0]
			if t > both[1].last {
				passed = both[1]
			} else if t >= passed.last {
				continue
			}
			if passed.open || lots[i] < passed.tailChance {
				p.weights[i] = tailWeight * p.shares[i]
			}
			if lots[i] < passed.tailChance {
				row[i] = passed.last + gaps[i]*passed.tail
			} else if passed.gap != 0 {
				row[i] = passed.last + gaps[i]*passed.gap
			}
		}
	}
	return p
}

// first returns as many probes as suit an output of the given rank.
func (p probes) first(rank int) *mat.Dense {
	d, n := p.points.Dims()
	return p.points.Slice(0, d, 0, min(n, probeCount(rank))).(*mat.Dense)
}

// norm returns the weighted root mean square of values at the first probes.
func (p probes) norm(values []float64) float64 { return rootMeanSquare(values, p.weights) }

// rootMeanSquare returns that of the values, each times the weight in its place.
func rootMeanSquare(values, weights []float64) float64 {
	return floats.Norm(floats.MulTo(make([]float64, len(values)), values, weights[:len(values)]), 2) / math.Sqrt(float64(len(values)))
}

// median returns that of values at the first probes, under the inputs' laws.
func (p probes) median(values []float64) float64 {
	const enough = 256
	values = slices.Clone(values[:enough])
	probabilities := floats.MulTo(make([]float64, enough), p.shares[:enough], p.shares[:enough])
	stat.SortWeighted(values, probabilities)
	return stat.Quantile(0.5, stat.Empirical, values, probabilities)
}

func drawProbes(described inputs.Description, d *design) probes {
	random := rand.New(rand.NewPCG(3, 3))
	points := mat.NewDense(len(described.Axes), probeCount(len(described.Axes)), nil)
	p := probes{points: points, shares: slices.Repeat([]float64{1}, points.RawMatrix().Cols)}
	offLaw := slices.ContainsFunc(described.Notes, func(n manifest.Note) bool { return n.Reason == "PartialCoverage" || n.Reason == "LawMismatch" })
	if described.Dependent || offLaw {
		blendSamples(points, described.Axes, d.standardized, random)
		return p
	}
	// A Latin hypercube on the nodes of the laws' quadrature rules. About one input of each probe is drawn from its edges.
	edgeShare, nodes := min(1/float64(len(described.Axes)), 0.5), make([]int, len(p.shares))
	for k, axis := range described.Axes {
		chances := towardsEdges(axis.Measure, edgeShare)
		node, mass := 0, chances[0]
		for i := range nodes {
			for ; mass < (float64(i)+0.5)/float64(len(nodes)) && node+1 < len(chances); node++ {
				mass += chances[node+1]
			}
			place := random.IntN(i + 1)
			nodes[i], nodes[place] = nodes[place], node
		}
		points.SetRow(k, method.Pick(axis.Measure.Nodes, nodes))
		for i, node := range nodes {
			p.shares[i] *= math.Sqrt(axis.Measure.Weights[node] / chances[node])
		}
	}
	return p
}

// towardsEdges returns the probabilities of a law's nodes, with a share of them moved
// to its edges and far tails. An accurate fit has most of its error there, at points too rare to be drawn.
func towardsEdges(m basis.Measure, share float64) []float64 {
	const rarest = 1e-7
	order, nodes := make([]int, len(m.Nodes)), slices.Clone(m.Nodes)
	floats.Argsort(nodes, order)
	chances, below := make([]float64, len(order)), 0.0
	for _, node := range order {
		weight := m.Weights[node]
		chances[node] = weight * math.Pow(max(min(below+weight/2, 1-below-weight/2), rarest), -0.8)
		below += weight
	}
	floats.Scale(share/floats.Sum(chances), chances)
	floats.AddScaled(chances, 1-share, m.Weights)
	return chances
}

// blendSamples fills the probes where the inputs' own laws do not describe the
// samples. Each is one sample moved by a random part of another, which keeps their mean and covariance.
func blendSamples(points *mat.Dense, axes []method.Axis, samples *mat.Dense, random *rand.Rand) {
	const moved = 0.45
	_, m := samples.Dims()
	from, by := make([]int, points.RawMatrix().Cols), make([]int, points.RawMatrix().Cols)
	parts := make([]float64, len(from))
	for i := range from {
		from[i], by[i], parts[i] = random.IntN(m), random.IntN(m), moved*random.NormFloat64()
	}
	for k, axis := range axes {
		values := samples.RawRowView(k)
		mean, discrete := stat.Mean(values, nil), len(axis.Measure.Nodes) <= 32
		low, high := math.Inf(-1), math.Inf(1)
		if !axis.OpenBelow() {
			low = axis.Variable.Min
		}
		if !axis.OpenAbove() {
			high = axis.Variable.Max
		}
		for i := range from {
			t := values[from[i]]
			if !discrete {
				t = mean + math.Sqrt(1-moved*moved)*(t-mean) + parts[i]*(values[by[i]]-mean)
			}
			points.Set(k, i, min(max(t, low), high))
		}
	}
}
