package main

import (
	"math"

	"example.com/surrogate-operator/api/recipe"
)

// unseen returns problems that nothing in the choice of points was tuned on. Keep it so.
func unseen() []problem {
	unit := uniform(0, 1)
	wing := uniforms(150, 200, 220, 300, 6, 10, -10, 10, 16, 45, 0.5, 1, 0.08, 0.18, 2.5, 6, 1700, 2500, 0.025, 0.08)
	return []problem{
		{name: "wing weight", laws: wing, run: scalar(wingWeight)},
		{name: "Branin", laws: uniforms(-5, 10, 0, 15), run: scalar(func(x []float64) float64 {
			valley := x[1] - 5.1/(4*math.Pi*math.Pi)*x[0]*x[0] + 5/math.Pi*x[0] - 6
			return valley*valley + 10*(1-1/(8*math.Pi))*math.Cos(x[0]) + 10
		})},
		{name: "Franke", laws: repeated(unit, 2), run: scalar(franke)},
		{name: "Currin", laws: repeated(unit, 2), run: scalar(func(x []float64) float64 {
			u := x[0]
			return (1 - math.Exp(-1/(2*x[1]))) * (((2300*u+1900)*u+2092)*u + 60) / (((100*u+500)*u+4)*u + 20)
		})},
		{name: "Park", laws: repeated(unit, 4), run: scalar(func(x []float64) float64 {
			return x[0]/2*(math.Sqrt(1+(x[1]+x[2]*x[2])*x[3]/(x[0]*x[0]))-1) + (x[0]+3*x[3])*math.Exp(1+math.Sin(x[2]))
		})},
		{name: "Dette", laws: repeated(unit, 3), run: scalar(func(x []float64) float64 {
			a, b, c := x[0]-2+8*x[1]-8*x[1]*x[1], 3-4*x[1], 2*x[2]-1
			return 4*a*a + b*b + 16*math.Sqrt(x[2]+1)*c*c
		})},
		{name: "river level",
			laws: []recipe.Law{uniform(500, 3000), normal(30, 3), uniform(49, 51), uniform(54, 56), uniform(295, 305)},
			run: scalar(func(x []float64) float64 {
				return x[2] + math.Pow(x[0]/(x[4]*x[1]*math.Sqrt((x[3]-x[2])/5000)), 0.6)
			})},
		{name: "cantilever",
			laws: []recipe.Law{normal(2.9e7, 1.45e6), normal(500, 100), normal(1000, 100), uniform(2, 4),
				uniform(2, 4)},
			run: scalar(func(x []float64) float64 {
				return 4e6 / (x[0] * x[3] * x[4]) * math.Hypot(x[2]/(x[4]*x[4]), x[1]/(x[3]*x[3]))
			})},
		{name: "reactor yield", laws: uniforms(320, 400, 0.5, 5, 0.8, 1.2), run: scalar(func(x []float64) float64 {
			forward, onward := x[2]*math.Exp(14-5000/x[0]), math.Exp(17.5-7000/x[0])
			return forward / (forward - onward) * (math.Exp(-onward*x[1]) - math.Exp(-forward*x[1]))
		})},
		{name: "corner peak", laws: repeated(unit, 6), run: scalar(func(x []float64) float64 {
			sum := 1.0
			for i, u := range x {
				sum += 0.4 * u / float64(i+1)
			}
			return math.Pow(sum, -7)
		})},
	}
}

func normal(mean, deviation float64) recipe.Law {
	return recipe.Law{Normal: &recipe.Normal{Mean: mean, StdDev: deviation}}
}

func wingWeight(x []float64) float64 {
	sweep := math.Cos(x[3] * math.Pi / 180)
	return 0.036*math.Pow(x[0], 0.758)*math.Pow(x[1], 0.0035)*math.Pow(x[2]/(sweep*sweep), 0.6)*math.Pow(x[4], 0.006)*
		math.Pow(x[5], 0.04)*math.Pow(100*x[6]/sweep, -0.3)*math.Pow(x[7]*x[8], 0.49) + x[0]*x[9]
}

func franke(x []float64) float64 {
	u, v := 9*x[0], 9*x[1]
	bump := func(a, b, width float64) float64 { return math.Exp(-((u-a)*(u-a) + (v-b)*(v-b)) / width) }
	return 0.75*bump(2, 2, 4) + 0.75*math.Exp(-(u+1)*(u+1)/49-(v+1)/10) + 0.5*bump(7, 3, 4) - 0.2*bump(4, 7, 1)
}
