package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/internal/synthetic"
)

// family draws honest simulators of one kind.
type family struct {
	name string
	draw func(r *rand.Rand) synthetic.Problem
}

// plus returns a smooth, positive function of 2 to 6 inputs, with a feature added. The feature gets
// the point, and its place along a random direction, which has a deviation of 0.58.
func plus(r *rand.Rand, feature func(x []float64, along float64) float64) synthetic.Problem {
	inputs := 2 + r.IntN(5)
	slope, direction := unitVector(r, inputs), unitVector(r, inputs)
	return synthetic.Scalar(inputs, func(x []float64) float64 {
		return 2 + math.Exp(floats.Dot(slope, x)) + 0.3*math.Sin(2*x[0]*x[1]) + feature(x, floats.Dot(direction, x))
	})
}

func unitVector(r *rand.Rand, size int) []float64 {
	v := make([]float64, size)
	for k := range v {
		v[k] = r.NormFloat64()
	}
	return floats.ScaleTo(v, 1/floats.Norm(v, 2), v)
}

func step(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

func nothing([]float64, float64) float64 { return 0 }

var families = []family{
	{"smooth", func(r *rand.Rand) synthetic.Problem { return plus(r, nothing) }},
	{"noisy", func(r *rand.Rand) synthetic.Problem {
		p := plus(r, nothing)
		p.Noise = math.Pow(10, -1-2*r.Float64())
		return p
	}},
	{"field", func(r *rand.Rand) synthetic.Problem { return synthetic.Rod(2+r.IntN(4), 12, 1+r.Float64()) }},
	{"kink", func(r *rand.Rand) synthetic.Problem {
		at := r.Float64()
		return plus(r, func(_ []float64, along float64) float64 { return 2 * math.Abs(along-at) })
	}},
	{"jump", func(r *rand.Rand) synthetic.Problem {
		at := 0.6 * r.Float64()
		return plus(r, func(_ []float64, along float64) float64 { return step(along > at) })
	}},
	{"waves", func(r *rand.Rand) synthetic.Problem {
		frequency := 3 + 7*r.Float64()
		return plus(r, func(_ []float64, along float64) float64 { return 0.5 * math.Sin(frequency*along) })
	}},
	{"narrow hill", func(r *rand.Rand) synthetic.Problem {
		a, b, width := 2*r.Float64()-1, 2*r.Float64()-1, 0.05+0.15*r.Float64()
		return plus(r, func(x []float64, _ float64) float64 {
			return 5 * math.Exp(-math.Pow(math.Hypot(x[0]-a, x[1]-b)/width, 2))
		})
	}},
	{"rare regime", func(r *rand.Rand) synthetic.Problem {
		at, height := 0.9+0.08*r.Float64(), 1+9*r.Float64()
		return plus(r, func(x []float64, _ float64) float64 { return height * step(x[0] > at) })
	}},
	{"resonance", func(r *rand.Rand) synthetic.Problem {
		at, damping := 0.5+0.5*r.Float64(), 0.01+0.04*r.Float64()
		return plus(r, func(_ []float64, along float64) float64 { return 0.3 / math.Hypot(along-at, damping) })
	}},
	{"long-tailed inputs", func(r *rand.Rand) synthetic.Problem {
		p := plus(r, nothing)
		p.Draw = synthetic.Each(func(r *rand.Rand) float64 { return math.Exp(0.7*r.NormFloat64()) / 3 })
		return p
	}},
	{"sweep", func(r *rand.Rand) synthetic.Problem {
		// Each design is run at two operating points.
		p := plus(r, func(_ []float64, along float64) float64 { return math.Abs(along) })
		drawn, design := 0, []float64(nil)
		p.Draw = func(r *rand.Rand, x []float64) {
			if drawn++; drawn%2 == 1 {
				synthetic.Each(func(r *rand.Rand) float64 { return 2*r.Float64() - 1 })(r, x)
				design = slices.Clone(x)
			}
			copy(x, design)
			x[0] = 2*r.Float64() - 1
		}
		return p
	}},
	{"widening range", func(r *rand.Rand) synthetic.Problem {
		// From the third file on, the runs reach into a regime that the first two lack.
		height, drawn := 1+4*r.Float64(), 0
		p := plus(r, func(x []float64, _ float64) float64 { return height * step(x[0] > 1) })
		p.Draw = func(r *rand.Rand, x []float64) {
			synthetic.Each(func(r *rand.Rand) float64 { return 2*r.Float64() - 1 })(r, x)
			if drawn++; drawn > sizes[1] {
				x[0] += 0.8
			}
		}
		return p
	}},
}
