package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
)

// simulator is a function of inputs that lie mostly between -1 and 1.
type simulator struct {
	name   string
	inputs int
	// noise is the standard deviation of what is added to each run. The true figures are without it.
	noise float64
	// f takes a weight near 1 for each input, which each problem draws anew.
	f func(x, w []float64) float64
}

// decaying is a weighted sum whose terms fall with their place.
func decaying(x, w []float64) (sum float64) {
	for k := range x {
		sum += w[k] * x[k] / float64(k+1)
	}
	return sum
}

var simulators = []simulator{
	{"rational", 8, 0, func(x, w []float64) float64 {
		return (2 + w[0]*x[0] + 0.3*x[1]*x[2]) * math.Exp(0.4*w[3]*x[3]) / (3 + x[4]*x[4] +
			0.5*math.Tanh(floats.Dot(x[5:], w[5:])))
	}},
	{"many inputs", 16, 0, func(x, w []float64) float64 {
		return math.Exp(decaying(x, w)/2) + 0.3*math.Sin(2*x[0]*x[1]+x[2])
	}},
	{"waves", 3, 0, func(x, w []float64) float64 {
		return math.Sin(3*w[0]*x[0])*(1+2*x[2]*x[2]) + 2*math.Cos(4*w[1]*x[1]+x[0])
	}},
	{"hill", 4, 0, func(x, w []float64) float64 {
		var distance float64
		for k := range x {
			distance += w[k] * (x[k] - 0.3) * (x[k] - 0.3)
		}
		return 1/(1+2*distance) + 0.3*math.Exp(-3*distance)
	}},
	{"kinks", 5, 0, func(x, w []float64) float64 {
		product := 1.0
		for k := range x {
			product *= 1 + (2*math.Abs(x[k]-0.2*w[k])-1)/float64(k+1)
		}
		return product
	}},
	{"jump", 4, 0, func(x, w []float64) float64 {
		if x[0]+0.5*w[1]*x[1] > 0.3 {
			return 1 + decaying(x, w)
		}
		return 0.5 * floats.Dot(x, w)
	}},
	{"failure modes", 3, 0, func(x, w []float64) float64 {
		return max(w[0]*x[0]+x[1], 0.9*(w[1]*x[1]-x[0]), -1.3*w[2]*x[2]+0.2*x[0]*x[0])
	}},
	{"noisy", 4, 0.1, func(x, w []float64) float64 { return math.Exp(decaying(x, w)/1.5) - x[1]*x[3] }},
}

// setting is the inputs' true distribution, how the runs are laid out in it, and what the fit is told.
type setting struct {
	name     string
	quantile func(p float64) float64
	declared recipe.Law
	// correlation is that of the first two inputs' normal scores. It is declared if the law is.
	correlation float64
	latin       bool
}

var (
	uniform  = distuv.Uniform{Min: -1, Max: 1}.Quantile
	normal   = distuv.Normal{Sigma: 0.4}.Quantile
	skewed   = func(p float64) float64 { return distuv.Weibull{K: 2, Lambda: 0.9}.Quantile(p) - 0.8 }
	triangle = distuv.NewTriangle(-1, 1, 0.2, nil).Quantile
)

var settings = []setting{
	{name: "uniform, declared", quantile: uniform, declared: recipe.Law{Uniform: &recipe.Interval{Min: -1, Max: 1}}},
	{name: "normal, declared", quantile: normal, declared: recipe.Law{Normal: &recipe.Normal{StdDev: 0.4}}},
	{name: "correlated, declared", quantile: normal, declared: recipe.Law{Normal: &recipe.Normal{StdDev: 0.4}},
		correlation: 0.6},
	{name: "Latin hypercube, estimated", quantile: uniform, latin: true},
	{name: "triangular, estimated", quantile: triangle},
	{name: "skewed and correlated, estimated", quantile: skewed, correlation: 0.6},
}

// problem is a simulator in a setting.
type problem struct {
	simulator
	setting
	weights []float64
}

func newProblem(s simulator, in setting, random *rand.Rand) problem {
	p := problem{simulator: s, setting: in}
	for range s.inputs {
		p.weights = append(p.weights, 0.6+0.8*random.Float64())
	}
	return p
}

// point turns independent uniform numbers into inputs, in place.
func (p problem) point(u []float64) {
	for k := range u {
		u[k] = min(max(u[k], 1e-12), 1-1e-12)
	}
	if r := p.correlation; r != 0 {
		score := distuv.UnitNormal.Quantile
		u[1] = distuv.UnitNormal.CDF(r*score(u[0]) + math.Sqrt(1-r*r)*score(u[1]))
	}
	for k := range u {
		u[k] = p.quantile(u[k])
	}
}

func (p problem) at(x []float64) float64 { return p.f(x, p.weights) }

// sample returns a set of runs. Of random ones with one seed, a larger set starts with the smaller.
func (p problem) sample(count int, seed uint64) *samples.Set {
	runs := synthetic.Scalar(p.inputs, p.at)
	var strata [][]int
	row := 0
	runs.Noise, runs.Draw = p.noise, func(r *rand.Rand, x []float64) {
		for k := range x {
			if x[k] = r.Float64(); p.latin {
				if row == 0 {
					strata = append(strata, r.Perm(count))
				}
				x[k] = (x[k] + float64(strata[k][row])) / float64(count)
			}
		}
		row++
		p.point(x)
	}
	set := runs.Sample(count, seed)
	for k := range set.Inputs {
		set.Inputs[k].Law = p.declared
	}
	if p.correlation != 0 && p.declared != (recipe.Law{}) {
		set.Correlations = []recipe.Correlation{{Inputs: slices.Clone(firstTwo),
			Rank: 6 / math.Pi * math.Asin(p.correlation/2)}}
	}
	return set
}

var firstTwo = []string{"x1", "x2"}
