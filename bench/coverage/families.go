package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
)

// family draws problems of one kind at random, each with its number of samples.
type family struct {
	name string
	draw func(*rand.Rand) (synthetic.Problem, int)
}

var families = slices.Concat(randomFamilies, regimeFamilies, designFamilies)

var randomFamilies = []family{
	{"smooth", func(r *rand.Rand) (synthetic.Problem, int) { return smooth(r), between(r, 50, 250) }},
	{"20 to 50 samples", func(r *rand.Rand) (synthetic.Problem, int) { return smooth(r), between(r, 20, 50) }},
	{"noisy", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		p.Noise = 0.01 * math.Pow(20, r.Float64())
		return p, between(r, 20, 250)
	}},
	{"with a jump", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		f, edge, height := p.Function, direction(r, p.Inputs), 0.3+r.Float64()
		at := 0.8 * (r.Float64() - 0.5)
		p.Function = func(x []float64) []float64 {
			y := f(x)
			if floats.Dot(edge, x) > at {
				y[0] += height
			}
			return y
		}
		return p, between(r, 50, 250)
	}},
	{"heavy-tailed", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		f, w, steepness := p.Function, direction(r, p.Inputs), 1.2+r.Float64()
		corner := 1.15 * floats.Norm(w, 1)
		if r.IntN(2) == 0 {
			p.Function = func(x []float64) []float64 {
				return []float64{math.Exp(steepness*floats.Dot(w, x)) + f(x)[0]}
			}
		} else {
			p.Function = func(x []float64) []float64 {
				return []float64{(3 + f(x)[0]) * math.Pow(1+floats.Dot(w, x)/corner, -steepness)}
			}
		}
		return p, between(r, 50, 250)
	}},
	{"field", func(r *rand.Rand) (synthetic.Problem, int) {
		return synthetic.Rod(between(r, 3, 12), 32, 1+r.Float64()), between(r, 30, 150)
	}},
	{"undeclared uniform inputs", drawnBy(synthetic.Each(func(r *rand.Rand) float64 { return 2*r.Float64() - 1 }))},
	{"normal inputs", drawnBy(synthetic.Each(func(r *rand.Rand) float64 { return 0.45 * r.NormFloat64() }))},
	{"skewed inputs", drawnBy(synthetic.Each(func(r *rand.Rand) float64 {
		return 0.3*(r.ExpFloat64()+r.ExpFloat64()) - 0.6
	}))},
	{"correlated inputs", drawnBy(func(r *rand.Rand, x []float64) {
		shared := math.Sqrt(0.9) * r.NormFloat64()
		for k := range x {
			x[k] = 0.45 * (shared + math.Sqrt(0.1)*r.NormFloat64())
		}
	})},
	{"switches and counts", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		p.Inputs++
		f, levels := p.Function, float64(between(r, 2, 6))
		p.Function = func(x []float64) []float64 {
			x = slices.Clone(x)
			for k := 1; k < len(x); k += 2 {
				x[k] = 2*x[k]/(levels-1) - 1
			}
			return []float64{f(x[:len(x)-1])[0] * (1 + 0.3*x[len(x)-1])}
		}
		p.Draw = func(r *rand.Rand, x []float64) {
			for k := range x {
				if x[k] = 2*r.Float64() - 1; k%2 == 1 {
					x[k] = math.Floor(levels * math.Pow(r.Float64(), 2)) // The last level is the rarest.
				}
			}
		}
		return p, between(r, 50, 250)
	}},
	{"power laws with scatter", func(r *rand.Rand) (synthetic.Problem, int) {
		d, scatter, added := between(r, 2, 8), 0.03+0.12*r.Float64(), float64(r.IntN(2))
		powers := make([]float64, d-1)
		for k := range powers {
			powers[k] = float64(r.IntN(11)-4) / 2
		}
		p := synthetic.Scalar(d, func(x []float64) float64 {
			product := x[0]
			for k, power := range powers {
				product *= math.Pow(x[k+1], power)
			}
			return product + added*math.Sqrt(x[0]+x[1])
		})
		p.Draw = synthetic.Each(func(r *rand.Rand) float64 { return 1 + scatter*r.NormFloat64() })
		return p, between(r, 25, 150)
	}},
	{"declared distributions with ends", declaring(func(r *rand.Rand) []recipe.Law {
		ends := recipe.Interval{Min: -1, Max: 1}
		return []recipe.Law{
			{Arcsine: &ends},
			{Beta: &recipe.Beta{Alpha: 0.5 + 3*r.Float64(), Beta: 1 + 4*r.Float64(), Interval: ends}},
			{Triangular: &recipe.Triangular{Mode: 2*r.Float64() - 1, Interval: ends}},
			{TruncatedNormal: &recipe.TruncatedNormal{
				Normal: recipe.Normal{StdDev: 0.3 + 0.3*r.Float64()}, Interval: ends,
			}},
		}
	})},
	{"declared distributions with tails", declaring(func(r *rand.Rand) []recipe.Law {
		shape := 0.6 + 3*r.Float64()
		return []recipe.Law{
			{Normal: &recipe.Normal{StdDev: 0.45}},
			{LogNormal: &recipe.LogNormal{Mu: -0.5, Sigma: 0.2 + 0.3*r.Float64()}},
			{Gamma: &recipe.ShapeScale{Shape: shape, Scale: 0.4 / math.Sqrt(shape), Location: -0.6}},
			{Weibull: &recipe.ShapeScale{Shape: 0.4 + shape, Scale: 0.6, Location: -0.6}},
			{Gumbel: &recipe.Gumbel{Location: -0.2, Scale: 0.3}},
		}
	})},
	{"a fast fall to faint noise", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		for p.Inputs > 5 {
			p = smooth(r)
		}
		p.Noise = 1e-5 * math.Pow(1000, r.Float64())
		return p, between(r, 60, 300)
	}},
	// In the last two, the samples may all miss what causes most of the error.
	{"a kink that 1% to 10% of inputs pass", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		f, edge, slope, share := p.Function, direction(r, p.Inputs), 1+2*r.Float64(), 0.01*math.Pow(10, r.Float64())
		var along mat.VecDense
		along.MulVec(p.Sample(2000, r.Uint64()).Points, mat.NewVecDense(p.Inputs, edge))
		at := stat.Quantile(1-share, stat.Empirical, slices.Sorted(slices.Values(along.RawVector().Data)), nil)
		p.Function = func(x []float64) []float64 { return []float64{f(x)[0] + slope*max(floats.Dot(edge, x)-at, 0)} }
		return p, between(r, 30, 250)
	}},
	{"tenfold noise in 1% to 10% of runs", func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		f, share := p.Function, 0.01*math.Pow(10, r.Float64())
		p.Noise = 0.003 * math.Pow(10, r.Float64())
		p.Function = func(x []float64) []float64 {
			y := f(x)
			if luck := rand.New(rand.NewPCG(math.Float64bits(x[0]), math.Float64bits(x[1]))); luck.Float64() < share {
				y[0] += 10 * p.Noise * luck.NormFloat64()
			}
			return y
		}
		return p, between(r, 30, 250)
	}},
}

// declaring returns the smooth problems on inputs that all have one of these distributions.
func declaring(distributions func(*rand.Rand) []recipe.Law) func(*rand.Rand) (synthetic.Problem, int) {
	return func(r *rand.Rand) (synthetic.Problem, int) {
		p, choices := smooth(r), distributions(r)
		p.Law = choices[r.IntN(len(choices))]
		return p, between(r, 50, 250)
	}
}

// drawnBy returns the smooth problems on inputs whose distribution the fit must find.
func drawnBy(draw func(*rand.Rand, []float64)) func(*rand.Rand) (synthetic.Problem, int) {
	return func(r *rand.Rand) (synthetic.Problem, int) {
		p := smooth(r)
		p.Draw = draw
		return p, between(r, 50, 250)
	}
}

// between draws a count whose logarithm is uniform.
func between(r *rand.Rand, low, high int) int {
	return int(float64(low) * math.Pow(float64(high+1)/float64(low), r.Float64()))
}

// direction draws a unit vector whose entries fall off at a random rate.
func direction(r *rand.Rand, d int) []float64 {
	w, decay := make([]float64, d), 1.5*r.Float64()
	for k := range w {
		w[k] = r.NormFloat64() * math.Pow(float64(k+1), -decay)
	}
	floats.Scale(1/floats.Norm(w, 2), w)
	return w
}

// smooth draws an analytic function of size about 1.
func smooth(r *rand.Rand) synthetic.Problem { return smoothIn(r, between(r, 2, 15)) }

func smoothIn(r *rand.Rand, d int) synthetic.Problem {
	u, v, w, phase := direction(r, d), direction(r, d), direction(r, d), r.Float64()
	shapes := []func(x []float64, a, b, c float64) float64{
		func(_ []float64, a, b, c float64) float64 { return math.Sin(1.5*a+phase) + 0.5*b*c },
		func(_ []float64, a, b, c float64) float64 { return math.Tanh(a+phase) + math.Exp(b/2)*math.Cos(c) },
		func(x []float64, a, b, _ float64) float64 { return (1 + a) * math.Sqrt(1.5+x[0]*x[0]+math.Sin(b)) / 2 },
		func(x []float64, a, _, _ float64) float64 {
			product := 1.0
			for k := range x {
				product *= 1 + 0.7*v[k]*math.Sin(x[k]+phase)
			}
			return product + 0.5*a*a
		},
		func(x []float64, _, _, c float64) float64 {
			sum := 0.0
			for k := range x {
				sum += math.Abs(u[k]) * (x[k] - v[k]) * (x[k] - v[k])
			}
			return 2/(1+sum) + 0.3*c
		},
	}
	shape := shapes[r.IntN(len(shapes))]
	return synthetic.Problem{Inputs: d, Function: func(x []float64) []float64 {
		return []float64{shape(x, floats.Dot(u, x), floats.Dot(v, x), floats.Dot(w, x))}
	}}
}
