package main

import (
	"math"
	"math/rand/v2"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/examples/simulators"
	"example.com/surrogate-operator/model/law"
)

// event is that a problem's output is below 0.
type event struct {
	problem
	development bool
}

// probability is from ten million draws, which find one of 1e-3 to 2%.
func (e event) probability() float64 {
	const draws = 10_000_000
	rng, x, laws, hits := rand.New(rand.NewPCG(0, 4)), make([]float64, len(e.laws)), []law.Law{}, 0.0
	for _, l := range e.laws {
		laws = append(laws, law.Of(new(law.Declare("", l))))
	}
	for range draws {
		for i, l := range laws {
			x[i] = l.Quantile(rng.Float64())
		}
		if e.run(x)[0] < 0 {
			hits++
		}
	}
	return hits / draws
}

func logNormal(mean, variation float64) recipe.Law {
	sigma := math.Sqrt(math.Log1p(variation * variation))
	return recipe.Law{LogNormal: &recipe.LogNormal{Mu: math.Log(mean) - sigma*sigma/2, Sigma: sigma}}
}

func events() []event {
	gaussian := normal(0, 1)
	of := func(name string, development bool, laws []recipe.Law, margin func(x []float64) float64) event {
		return event{problem{name: name, laws: laws, run: scalar(margin)}, development}
	}
	borehole, flow := development()[1].laws, simulators.Borehole().Run
	frame := append(repeated(logNormal(134.9, 0.1), 5), logNormal(50, 0.3), logNormal(40, 0.3))
	return []event{
		of("four branches", true, repeated(gaussian, 2), func(x []float64) float64 {
			along, across := math.Abs(x[0]+x[1])/math.Sqrt2, math.Abs(x[0]-x[1])
			return min(3+0.1*across*across-along, 7/math.Sqrt2-across)
		}),
		of("oscillator", true, repeated(gaussian, 6), func(x []float64) float64 { return oscillator(x) + 0.4 }),
		of("borehole", true, borehole, func(x []float64) float64 { return 220 - flow(x)[0] }),
		of("two modes", true, repeated(gaussian, 8), func(x []float64) float64 {
			return min(3.2-(x[0]+x[1]+x[2]+x[3])/2+0.05*x[4]*x[4], 2*(3.3-(x[5]-x[0])/math.Sqrt2))
		}),
		of("three modes", true, repeated(gaussian, 7), func(x []float64) float64 {
			return min(7.2-x[0]-x[1]-1.7*x[5]-0.3*x[5]*x[5], 9.4-x[0]-1.4*(x[2]+x[5]+x[6])-x[3],
				5.6-x[4]-0.6*x[1]-1.2*x[6])
		}),
		of("chain", true, repeated(logNormal(1, 0.15), 6), func(x []float64) float64 {
			return 1.95*min(x[0], 1.05*x[1], x[2]*x[3]*1.15) - (x[4]+x[5])/1.7
		}),
		of("curved", true, repeated(gaussian, 10), func(x []float64) float64 {
			return 3.6 - x[0] - 0.08*(x[1]*x[1]+x[2]*x[2]+x[3]*x[4]) + 0.3*math.Sin(x[5]+x[6]) - 0.2*(x[7]+x[8]*x[9])
		}),

		of("sum of loads", false, repeated(logNormal(1, 0.2), 12), func(x []float64) float64 {
			margin := 14.4
			for _, load := range x {
				margin -= load
			}
			return margin
		}),
		of("wing weight", false, unseen()[0].laws, func(x []float64) float64 { return 435 - wingWeight(x) }),
		of("roof truss", false, []recipe.Law{
			normal(20000, 1400), normal(12, 0.12), normal(9.82e-4, 5.9852e-5), normal(0.04, 0.0048), normal(1e11, 6e9),
			normal(2e10, 1.2e9),
		}, func(x []float64) float64 { return 0.0325 - x[0]*x[1]*x[1]/2*(3.81/(x[3]*x[5])+1.13/(x[2]*x[4])) }),
		of("portal frame", false, frame, func(x []float64) float64 {
			return min(x[0]+x[1]+x[3]+x[4]-4.5*x[5], x[0]+2*x[2]+2*x[3]+x[4]-4.5*x[5]-5*x[6], x[1]+2*x[2]+x[3]-5*x[6])
		}),
		of("tube", false, []recipe.Law{
			normal(5, 0.1), normal(42, 0.5), uniform(119.75, 120.25), uniform(59.75, 60.25), normal(3000, 300),
			normal(3000, 300),
			{Gumbel: &recipe.Gumbel{Location: 11460, Scale: 936}}, normal(90000, 9000), normal(205, 20.5),
		}, tube),
	}
}

// tube is the yield strength of a cantilever tube, less its von Mises stress.
func tube(x []float64) float64 {
	outer, inner, first, second := x[1], x[1]-2*x[0], 5*math.Pi/180, 10*math.Pi/180
	area, inertia := math.Pi/4*(outer*outer-inner*inner), math.Pi/64*(math.Pow(outer, 4)-math.Pow(inner, 4))
	moment := x[4]*x[2]*math.Cos(first) + x[5]*x[3]*math.Cos(second)
	axial := (x[6]+x[4]*math.Sin(first)+x[5]*math.Sin(second))/area + moment*outer/(2*inertia)
	return x[8] - math.Hypot(axial, math.Sqrt(3)*x[7]*outer/(4*inertia))
}
