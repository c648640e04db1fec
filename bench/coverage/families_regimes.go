package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
)

// regimeFamilies have so few inputs and samples that most of the error can lie between two of them.
var regimeFamilies = []family{
	{"a step or steep ramp, 20 to 60 samples", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smoothIn(r, 1+r.IntN(2))
		f, w, at := p.Function, direction(r, p.Inputs), 1.2*r.Float64()-0.6
		trend, steepness := []float64{0, 0.5}[r.IntN(2)], 5*math.Pow(8, r.Float64())
		rise := []func(s float64) float64{
			func(s float64) float64 { return math.Copysign(0.5, s) },
			func(s float64) float64 { return math.Tanh(steepness*s) / 2 },
			func(s float64) float64 { return min(max(steepness*s/2, 0), 1) },
		}[r.IntN(3)]
		p.Function = func(x []float64) []float64 { return []float64{trend*f(x)[0] + rise(floats.Dot(w, x)-at)} }
		return p, between(r, 20, 60)
	}},
	{"switching regimes, 20 to 120 samples", func(r *rand.Rand) (synthetic.Problem, int) {
		return regimes(r, between(r, 1, 4)), between(r, 20, 120)
	}},
	{"smooth waves", func(r *rand.Rand) (synthetic.Problem, int) {
		d := between(r, 1, 3)
		p, frequency, k, phase := smoothIn(r, d), 2+6*r.Float64(), r.IntN(d), 2*math.Pi*r.Float64()
		f := p.Function
		p.Function = func(x []float64) []float64 { return []float64{f(x)[0] + math.Sin(frequency*x[k]+phase)} }
		return p, between(r, 25, 120)
	}},
	{"a faint singularity, at or near an end", func(r *rand.Rand) (synthetic.Problem, int) {
		d := between(r, 2, 6)
		p, k, height := smoothIn(r, d), r.IntN(d), math.Pow(10, -3*r.Float64())
		f, gap := p.Function, float64(r.IntN(2))*math.Pow(10, -0.3-2.5*r.Float64())
		feature := []func(float64) float64{math.Log, math.Sqrt}[r.IntN(2)]
		p.Function = func(x []float64) []float64 { return []float64{f(x)[0] + height*feature(1+gap+x[k])} }
		return p, between(r, 30, 250)
	}},
	{"singularities", func(r *rand.Rand) (synthetic.Problem, int) {
		return singular(r, between(r, 2, 5)), between(r, 30, 250)
	}},
	{"a singularity where the density falls to zero", func(r *rand.Rand) (synthetic.Problem, int) {
		d := between(r, 2, 5)
		p, w, k, shape := smoothIn(r, d), direction(r, d), r.IntN(d), 2+3*r.Float64()
		f, power := p.Function, []float64{-0.3, 0, 0.5}[r.IntN(3)]
		ends := recipe.Interval{Min: -1, Max: 1}
		p.Law = []recipe.Law{
			{Beta: &recipe.Beta{Alpha: shape, Beta: 1 + 2*r.Float64(), Interval: ends}},
			{Triangular: &recipe.Triangular{Mode: r.Float64(), Interval: ends}},
			{Weibull: &recipe.ShapeScale{Shape: shape, Scale: 1, Location: -1}},
		}[r.IntN(3)]
		p.Function = func(x []float64) []float64 {
			feature := math.Log(1 + x[k])
			if power != 0 {
				feature = math.Expm1(power*feature) / power
			}
			return []float64{f(x)[0] + feature*(2+floats.Dot(w, x))/2}
		}
		return p, between(r, 30, 150)
	}},
}

// regimes draws two smooth functions, and a rule that switches between them.
func regimes(r *rand.Rand, d int) synthetic.Problem {
	p, other, at, steps := smoothIn(r, d), smoothIn(r, d).Function, r.Float64()-0.5, 2+4*r.Float64()
	f, centre := p.Function, make([]float64, d)
	gap := f(centre)[0] - other(centre)[0]
	regime := []func(x []float64, a, b float64) float64{
		func(_ []float64, a, b float64) float64 { return max(a, b) },
		func(x []float64, a, b float64) float64 { return a + math.Round(steps*x[0])/steps + b/2 },
		func(x []float64, a, b float64) float64 { return a + b*max(math.Copysign(1, x[d-1]-at), 0) },
		func(x []float64, a, b float64) float64 { return a + b*math.Sqrt(max(x[0]-at, 0)) },
	}[r.IntN(4)]
	p.Function = func(x []float64) []float64 { return []float64{regime(x, f(x)[0], other(x)[0]+gap)} }
	return p
}

// singular draws a smooth function, and adds one whose value or slope is unbounded on a face,
// at a point or along a plane.
func singular(r *rand.Rand, d int) synthetic.Problem {
	p, w, k, at := smoothIn(r, d), direction(r, d), r.IntN(d), 1.2*r.Float64()-0.6
	f, height := p.Function, 0.3+r.Float64()
	feature := []func(x []float64) float64{
		func(x []float64) float64 { return math.Log(1+x[k]) * (2 + floats.Dot(w, x)) / 4 },
		func(x []float64) float64 { return math.Sqrt(1-x[k]) * (2 + floats.Dot(w, x)) },
		func(x []float64) float64 { return math.Log(math.Hypot(x[0]-at, x[1]-w[0])) },
		func(x []float64) float64 { return math.Cbrt(floats.Dot(w, x) - at) },
	}[r.IntN(4)]
	p.Function = func(x []float64) []float64 { return []float64{f(x)[0] + height*feature(x)} }
	return p
}
