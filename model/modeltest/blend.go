package modeltest

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/gp"
)

// Process returns one of each kind of feature on d coordinates, the first so many of them radial, and n random centres.
func Process(rng *rand.Rand, d, radial, n int) model.Process {
	p := model.Process{Nugget: 1e-3, Centres: mat.NewDense(n, d, nil)}
	p.Centres.Apply(func(int, int, float64) float64 { return 2*rng.Float64() - 1 }, p.Centres)
	for k := range d {
		f := gp.Feature{Inputs: []int{k}, Weights: []float64{1}, Offset: 0.1, Slope: 1 + rng.Float64()}
		for range k % 3 {
			f.Hinges = append(f.Hinges, gp.Knot{At: rng.Float64() - 0.5, Width: 0.2, Height: rng.Float64() - 0.5})
		}
		if k%2 == 1 {
			f.Inputs, f.Weights = []int{0, k}, []float64{0.6, -0.8}
			f.Steps = []gp.Knot{{At: 0.2, Width: 0.3, Height: 0.7}}
		}
		if k >= radial {
			f.Share = 0.1 + 0.8*rng.Float64()
		}
		p.Features = append(p.Features, f)
	}
	return p
}

// Blended returns the expansion, of d coordinates, in a blend with a kernel of each kind, and with a deviation.
func Blended(rng *rand.Rand, e model.Expansion, d int) model.Expansion {
	const centres = 3
	random := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = rng.Float64()
		}
		return values
	}
	e.Blend = &model.Blend{Polynomial: 0.3, Constant: random(e.Rank())}
	for i, radial := range []int{d, 0, d / 2} {
		k := model.Kernel{Weight: 0.2, Process: Process(rng, d, radial, centres), Mean: random(e.Rank())}
		k.Coefficients, k.Gaussian = mat.NewDense(e.Rank(), centres, random(e.Rank()*centres)), i == 2
		if i == 0 && !e.IsField() {
			k.Transform = model.Transform{Kind: recipe.TransformLog, Sign: 1, Shift: -1, Min: -9, Max: 9}
		}
		if i == 1 && !e.IsField() {
			k.Clamp = &[2]float64{k.Mean[0] + 0.3, k.Mean[0] + 0.7}
		}
		e.Blend.Kernels = append(e.Blend.Kernels, k)
	}
	signs := model.Signs + d
	e.Deviation = &model.Deviation{
		Process: Process(rng, d, d, centres), Residuals: random(centres),
		Scale: 2, Most: 1.5, Tested: 0.5, Floor: 1e-4, Quantile: 2.1, Coefficients: random(signs),
		Min: slices.Repeat([]float64{-2}, signs), Max: slices.Repeat([]float64{0.8}, signs),
	}
	if e.IsField() {
		e.Deviation.Profile = random(e.Width())
	} else {
		e.Deviation.Center, e.Deviation.Spread = 0.5, 3
	}
	return e
}
