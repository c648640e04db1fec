package inputs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// candidate is a named distribution fitted to the samples.
type candidate struct {
	law recipe.Law
	// score is the log evidence, less a handicap.
	score float64
}

// contest holds the likeliest distribution with ends, and the likeliest with tails.
type contest struct {
	uniform, normal candidate
}

// maxPieces is the most intervals that an empirical distribution has.
const maxPieces = 64

// logHandicap is the log evidence by which a logarithm must pay.
const logHandicap = 3

// normalChances returns each input's probability of a normal distribution rather than a uniform one, or 0
// where it has no contest. Few samples cannot tell the two apart. But most designs are uniform, and the inputs of
// one study are mostly of a kind.
func normalChances(contests []*contest) []float64 {
	const priorNormals, priorUniforms = 0.3, 0.8
	chances, odds := make([]float64, len(contests)), make([]float64, len(contests))
	chance := func(k int, normals, uniforms float64) float64 {
		return 1 / (1 + (priorUniforms+uniforms)/(priorNormals+normals)/odds[k])
	}
	var count float64
	for k, c := range contests {
		if c != nil {
			odds[k], count = math.Exp(c.normal.score-c.uniform.score), count+1
			chances[k] = chance(k, 0, 0)
		}
	}
	normals := floats.Sum(chances)
	for k, alone := range chances {
		if alone > 0 {
			chances[k] = chance(k, normals-alone, count-1-(normals-alone))
		}
	}
	return chances
}

// choose returns the input with the likeliest named distribution that fits the samples, or
// else with their own distribution.
func choose(name string, c column, named *contest, normalChance float64) manifest.Input {
	if c.fewLevels() {
		return levels(name, c)
	}
	if gaps := c.gaps(); gaps != nil {
		return quantiles(name, c, nil, gaps)
	}
	best := named.uniform
	if normalChance > 0.5 {
		best = named.normal
	}
	// The arcsine's likelihood is ruled by how near the extremes are to its ends,
	// which are estimated from them. So it only comes second, judged by its fit.
	gap := (c.max() - c.min()) * math.Pow(math.Sin(math.Pi/(2*(c.size()+1))), 2)
	for _, family := range []recipe.Law{best.law, {Arcsine: &recipe.Interval{Min: c.min() - gap, Max: c.max() + gap}}} {
		if family.Validate() != nil {
			continue
		}
		if in := law.Declare(name, family); fits(&in, c) {
			if u := family.Uniform; u != nil && whole(c.levels) {
				// Whole numbers can reach their ends, so the unbiased ones are a step nearer.
				ends := &recipe.Interval{Min: min(math.Round(u.Min+1), c.min()), Max: max(math.Round(u.Max-1), c.max())}
				in = law.Declare(name, recipe.Law{Uniform: ends})
			}
			in.Declared = false
			return in
		}
	}
	return quantiles(name, c, logarithms(c), nil)
}

// logarithms returns those of the sorted values, if they span at least a factor of
// fifty. On a narrower span a logarithm gains little, and would make the model
// depend on where a unit has its zero.
func logarithms(c column) []float64 {
	if c.min() <= 0 || c.max() < 49.99*c.min() {
		return nil
	}
	logs := make([]float64, len(c.sorted))
	for i, x := range c.sorted {
		logs[i] = math.Log(x)
	}
	return logs
}

func newContest(c column) *contest {
	uniform, normal, uniformScore, normalScore := estimate(c.sorted)
	best := &contest{
		uniform: candidate{recipe.Law{Uniform: &uniform}, uniformScore},
		normal:  candidate{recipe.Law{Normal: &normal}, normalScore},
	}
	logs := logarithms(c)
	if logs == nil {
		return best
	}
	logUniform, logNormal, uniformScore, normalScore := estimate(logs)
	shift := -floats.Sum(logs) - logHandicap
	if uniformScore+shift > best.uniform.score {
		ends := &recipe.Interval{Min: math.Exp(logUniform.Min), Max: math.Exp(logUniform.Max)}
		best.uniform = candidate{recipe.Law{LogUniform: ends}, uniformScore + shift}
	}
	if normalScore+shift > best.normal.score {
		moments := &recipe.LogNormal{Mu: logNormal.Mean, Sigma: logNormal.StdDev}
		best.normal = candidate{recipe.Law{LogNormal: moments}, normalScore + shift}
	}
	return best
}

// estimate fits a uniform and a normal distribution to sorted values, and returns their log evidence, up to a shared
// constant. The uniform distribution's ends are the unbiased ones: a mean gap beyond the extremes.
func estimate(sorted []float64) (uniform recipe.Interval, normal recipe.Normal, uniformScore, normalScore float64) {
	n, low, high := float64(len(sorted)), sorted[0], sorted[len(sorted)-1]
	gap := (high - low) / (n - 1)
	uniform = recipe.Interval{Min: low - gap, Max: high + gap}
	normal.Mean, normal.StdDev = stat.MeanStdDev(sorted, nil)
	// Samples fix a uniform distribution's parameters to 1/n, and a normal distribution's only to its root.
	// So the uniform distribution pays more for fitting them.
	occam := math.Log((high - low) / (math.Pi * math.Sqrt2 * normal.StdDev * (n - 1)))
	return uniform, normal, occam - n*math.Log(high-low), -n*math.Log(normal.StdDev*math.Sqrt(2*math.Pi)) - (n-1)/2
}

// fits reports whether the samples could well have come from a distribution that was fitted to them, in its bulk and at
// its extremes. Every candidate is symmetric in its standardised input.
func fits(in *manifest.Input, c column) bool {
	l := law.Of(in)
	for _, tail := range []float64{l.CDF(c.min()), 1 - l.CDF(c.max())} {
		if beyond := tail * c.size(); beyond < 1e-3 || beyond > 8 {
			return false
		}
	}
	standardized := make([]float64, len(c.sorted))
	for i, x := range c.sorted {
		standardized[i] = law.Standardize(in, x)
	}
	// The skew of n samples has the variance 6/n under a normal distribution, and 72/(35 n) under a uniform one.
	skew := math.Abs(stat.Skew(standardized, nil)) * math.Sqrt(c.size())
	if math.IsInf(l.Quantile(1), 0) {
		// A normal distribution that is fitted by its moments lies closer to the samples than a given
		// distribution does (Lilliefors).
		return skew < 2.6*math.Sqrt(6) && c.distance(l) < 0.65*c.criticalDistance(1e-3)
	}
	return (len(c.sorted) < 10 || skew < 3.7*math.Sqrt(72.0/35)) && c.distance(l) < c.criticalDistance(1e-3)
}

// quantiles returns the continuous distribution of the samples, on a logarithmic scale if that removes most of a strong
// skew. It has no probability in the gaps.
func quantiles(name string, c column, logs []float64, gaps []recipe.Interval) manifest.Input {
	in := manifest.Input{Name: name}
	sorted := c.sorted
	if skew := stat.Skew(sorted, nil); logs != nil && skew > 1.5 && math.Abs(stat.Skew(logs, nil)) < skew/4 {
		in.Log, sorted = true, logs
	}
	// n samples cut a distribution into n + 1 parts of equal mean probability.
	// The outer two are taken to be as wide as the mean.
	n := len(sorted)
	width := sorted[n-1] - sorted[0]
	for _, gap := range gaps {
		width -= gap.Max - gap.Min
	}
	in.Empirical = &manifest.Empirical{}
	var values []float64
	low, rest := sorted[0]-width/float64(n-1), sorted
	for _, gap := range slices.Concat(gaps, []recipe.Interval{{Min: sorted[n-1] + width/float64(n-1)}}) {
		if values != nil {
			in.Empirical.Empty = append(in.Empirical.Empty, len(values)-1)
		}
		count := len(rest)
		if below := slices.IndexFunc(rest, func(x float64) bool { return x > gap.Min }); below >= 0 {
			count = below
		}
		knots := slices.Concat([]float64{low}, rest[:count], []float64{gap.Min})
		pieces := max(int(math.Round(float64(min(maxPieces, n+1)*count)/float64(n))), 1)
		for i := range pieces + 1 {
			values = append(values, knots[int(math.Round(float64(i*(count+1))/float64(pieces)))])
		}
		low, rest = gap.Max, rest[count:]
	}
	in.Empirical.Values = values
	last, inward := len(values)-1, slices.Clone(sorted)
	if excess, open := tail(sorted); open {
		in.Empirical.OpenBelow, values[0] = true, values[1]+excess
	}
	slices.Reverse(inward)
	if excess, open := tail(inward); open {
		in.Empirical.OpenAbove, values[last] = true, values[last-1]+excess
	}
	for i := 0; in.Log && i <= last; i++ {
		values[i] = math.Exp(values[i])
	}
	return spanning(in)
}

// tail reports whether values that are ordered from one end thin out there, rather than stop at an edge.
// Fresh points will then fall well beyond them, so the polynomials must allow for it. It also returns
// the mean excess of the outermost values over the next, which is the scale of an exponential tail.
func tail(inward []float64) (excess float64, open bool) {
	n := len(inward)
	k := min(max(int(math.Sqrt(float64(n))), 3), n-1)
	excess = stat.Mean(inward[:k], nil) - inward[k]
	// At an edge with the mean density of the middle half, the excess would be this.
	even := math.Abs(inward[3*n/4]-inward[n/4]) * float64(k) / float64(n)
	return excess, n >= 8 && math.Abs(excess) > max(1.5*even, 1e-6*math.Abs(inward[n-1]-inward[0]))
}

// spanning sets the map that takes an empirical distribution's values to [-1, 1].
func spanning(in manifest.Input) manifest.Input {
	in.Scale = 1
	values := in.Empirical.Values
	low, high := law.Standardize(&in, values[0]), law.Standardize(&in, values[len(values)-1])
	in.Center, in.Scale = low/2+high/2, high/2-low/2
	return in
}
