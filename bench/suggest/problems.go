package main

import (
	"math"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/examples/simulators"
)

// problem is a simulator, with the number of samples that a study starts from and then adds.
type problem struct {
	name    string
	laws    []recipe.Law
	samples int
	run     func(x []float64) []float64
	// noise is the standard deviation of what is added to each sample.
	noise float64
}

func uniform(low, high float64) recipe.Law {
	return recipe.Law{Uniform: &recipe.Interval{Min: low, Max: high}}
}

// uniforms returns uniform distributions, from pairs of ends.
func uniforms(ends ...float64) []recipe.Law {
	var laws []recipe.Law
	for i := 0; i < len(ends); i += 2 {
		laws = append(laws, uniform(ends[i], ends[i+1]))
	}
	return laws
}

func repeated(l recipe.Law, d int) []recipe.Law { return slices.Repeat([]recipe.Law{l}, d) }

func scalar(f func(x []float64) float64) func([]float64) []float64 {
	return func(x []float64) []float64 { return []float64{f(x)} }
}

// development returns the problems on which the choice of points was tuned.
func development() []problem {
	unit, gaussian := uniform(-1, 1), recipe.Law{Normal: &recipe.Normal{StdDev: 1}}
	borehole := uniforms(0.05, 0.15, 100, 50000, 63070, 115600, 990, 1110, 63.1, 116, 700, 820, 1120, 1680, 9855, 12045)
	return []problem{
		{"ishigami", repeated(uniform(-math.Pi, math.Pi), 3), 50, scalar(ishigami), 0},
		{"borehole", borehole, 60, simulators.Borehole().Run, 0},
		{"borehole, noisy", borehole, 60, simulators.Borehole().Run, 1},
		{"piston", uniforms(30, 60, 0.005, 0.02, 0.002, 0.01, 1000, 5000, 9e4, 11e4, 290, 296, 340, 360), 80,
			scalar(piston), 0},
		{"circuit", uniforms(50, 150, 25, 70, 0.5, 3, 1.2, 2.5, 0.25, 1.2, 50, 300), 50, scalar(circuit), 0},
		{"friedman", repeated(uniform(0, 1), 10), 60, scalar(friedman), 0},
		{"two peaks", repeated(unit, 2), 50, scalar(twoPeaks), 0},
		{"kinks", repeated(unit, 5), 80, scalar(kinks), 0},
		{"oscillator, normal inputs", repeated(gaussian, 6), 80, scalar(oscillator), 0},
		{"camel", uniforms(-2, 2, -1, 1), 25, scalar(camel), 0},
		{"waves", repeated(uniform(0, 1), 3), 40, scalar(waves), 0},
		{"short column", []recipe.Law{logNormal(5, 0.1), normal(2000, 400), normal(500, 100), uniform(5, 15),
			uniform(15, 25)},
			40, scalar(shortColumn), 0},
		{"saturation", uniforms(0.1, 4, 0.3, 2, 0, 3, 0.5, 2), 40, scalar(saturation), 0},
		{"diffusion field", repeated(unit, 8), 60, simulators.Diffusion(8, 8).Run, 0},
	}
}

func ishigami(x []float64) float64 {
	return math.Sin(x[0])*(1+0.1*math.Pow(x[2], 4)) + 7*math.Pow(math.Sin(x[1]), 2)
}

func camel(x []float64) float64 {
	a, b := x[0]*x[0], x[1]*x[1]
	return (4-2.1*a+a*a/3)*a + x[0]*x[1] + 4*(b-1)*b
}

func waves(x []float64) float64 {
	return (30 + 5*x[0]*math.Sin(5*x[0])) * (4 + math.Exp(-5*x[1])) / (1 + x[2]*x[1]/4)
}

// shortColumn is the load on a column under bending and compression, over its strength.
func shortColumn(x []float64) float64 {
	strength := x[3] * x[4] * x[0]
	return 4*x[1]/(strength*x[4]) + x[2]*x[2]/(strength*strength)
}

// saturation is the rate of an enzyme with an inhibitor.
func saturation(x []float64) float64 { return x[0] / (x[1]*(1+x[2]/x[3]) + x[0] + x[0]*x[0]/8) }

// piston is the cycle time of a piston in a cylinder.
func piston(x []float64) float64 {
	mass, area, start, spring, pressure, ambient, filling := x[0], x[1], x[2], x[3], x[4], x[5], x[6]
	force, gas := pressure*area+19.62*mass-spring*start/area, pressure*start*ambient/filling
	volume := area / (2 * spring) * (math.Sqrt(force*force+4*spring*gas) - force)
	return 2 * math.Pi * math.Sqrt(mass/(spring+area*area*gas/(volume*volume)))
}

// circuit is the midpoint voltage of a push-pull amplifier with no transformer.
func circuit(x []float64) float64 {
	bias, load, feedback := 12*x[1]/(x[0]+x[1]), x[5]*(x[4]+9), x[2]
	return ((bias+0.74)*load + 11.35*feedback + 0.74*feedback*load/x[3]) / (load + feedback)
}

// friedman has five inputs that do nothing.
func friedman(x []float64) float64 {
	return 10*math.Sin(math.Pi*x[0]*x[1]) + 20*(x[2]-0.5)*(x[2]-0.5) + 10*x[3] + 5*x[4]
}

func twoPeaks(x []float64) float64 {
	peak := func(a, b, width float64) float64 { return math.Exp(-math.Pow(math.Hypot(x[0]-a, x[1]-b)/width, 2)) }
	return peak(-0.4, 0.3, 0.5) - 0.7*peak(0.5, -0.4, 0.4)
}

// kinks is Sobol's g function.
func kinks(x []float64) float64 {
	product := 1.0
	for i, a := range []float64{1, 2, 5, 10, 20} {
		product *= (2*math.Abs(x[i]) + a) / (1 + a)
	}
	return product
}

// oscillator is the margin of an undamped oscillator under a pulse.
func oscillator(x []float64) float64 {
	mass, stiffness, yield := 1+0.05*x[0], 1.1+0.1*x[1]+0.01*x[2], 0.5+0.05*x[3]
	force, duration := 1+0.2*x[4], 1+0.2*x[5]
	return 3*yield - 2*force/stiffness*math.Sin(math.Sqrt(stiffness/mass)*duration/2)
}
