package main

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/synthetic"
)

// designFamilies have samples that are not random draws, or are of rough functions. The truth is over the whole cube.
var designFamilies = []family{
	{"nested sweeps", func(r *rand.Rand) (synthetic.Problem, int) {
		p, length := anyFunction(r, between(r, 3, 9)), between(r, 3, 10)
		p.Arrange = sweeps(r.Perm(p.Inputs)[between(r, 1, p.Inputs-2):], length)
		return p, length * between(r, 20, 40)
	}},
	{"designs crossed with a grid", func(r *rand.Rand) (synthetic.Problem, int) {
		p, levels := anyFunction(r, between(r, 4, 8)), [][]int{{between(r, 4, 10)}, {4, 4}}[r.IntN(2)]
		order := r.Perm(p.Inputs)
		conditions, length := grid(order, levels)
		designs := sweeps(order[len(levels):], length)
		p.Arrange = func(points *mat.Dense, i int) { designs(points, i); conditions(points, i) }
		return p, length * between(r, 20, 400/length)
	}},
	{"designs crossed with scattered points", func(r *rand.Rand) (synthetic.Problem, int) {
		p, length := anyFunction(r, between(r, 4, 8)), between(r, 6, 12)
		order := r.Perm(p.Inputs)
		designs := sweeps(order[2:], length)
		p.Arrange = func(points *mat.Dense, i int) { designs(points, i); repeat(points, i, i%length, order[:2]) }
		return p, length * between(r, 20, 30)
	}},
	{"factorials", func(r *rand.Rand) (synthetic.Problem, int) {
		p := anyFunction(r, between(r, 2, 4))
		levels, count := make([]int, p.Inputs), 0
		for k := range levels {
			span := [][2]int{2: {6, 14}, 3: {4, 7}, 4: {4, 4}}[p.Inputs]
			levels[k] = between(r, span[0], span[1])
		}
		p.Arrange, count = grid(r.Perm(p.Inputs), levels)
		return p, count
	}},
	{"few levels of a continuous input", func(r *rand.Rand) (synthetic.Problem, int) {
		p, levels := anyFunction(r, between(r, 2, 8)), between(r, 4, 10)
		stepped := r.Perm(p.Inputs)[:between(r, 1, min(3, p.Inputs-1))]
		p.Arrange = func(points *mat.Dense, i int) {
			for _, k := range stepped {
				points.Set(i, k, level(int((points.At(i, k)+1)/2*float64(levels)), levels))
			}
		}
		return p, between(r, 80, 250)
	}},
	{"Sobol sequences", func(r *rand.Rand) (synthetic.Problem, int) {
		p := anyFunction(r, between(r, 2, len(sobolPolynomials)+1))
		p.Arrange = sobol(r, p.Inputs)
		return p, 32 << r.IntN(4)
	}},
	{"rough", func(r *rand.Rand) (synthetic.Problem, int) { return rough(r, between(r, 2, 8)), between(r, 50, 250) }},
}

// anyFunction draws a smooth function or, one time in three, a rough one. Half of the time its inputs are not declared.
func anyFunction(r *rand.Rand, d int) synthetic.Problem {
	p := []func(*rand.Rand, int) synthetic.Problem{smoothIn, smoothIn, rough}[r.IntN(3)](r, d)
	if r.IntN(2) == 0 {
		p.Draw = synthetic.Each(func(r *rand.Rand) float64 { return 2*r.Float64() - 1 })
	}
	return p
}

// rough draws a smooth function with a step, a crease, a narrow hill, short waves or teeth added.
func rough(r *rand.Rand, d int) synthetic.Problem {
	p, w, k, at := smoothIn(r, d), direction(r, d), r.IntN(d), 1.2*r.Float64()-0.6
	height, rate := 0.3+r.Float64(), 4+6*r.Float64()
	features := []func(x []float64) float64{
		func(x []float64) float64 { return math.Copysign(0.5, x[k]-at) },
		func(x []float64) float64 { return 2 * math.Abs(floats.Dot(w, x)-at) },
		func(x []float64) float64 {
			distance := math.Hypot(x[0]-at, x[1]-w[0]/2)
			return 2 * math.Exp(-2*rate*distance*distance)
		},
		func(x []float64) float64 { return math.Sin(rate*floats.Dot(w, x)+at) / 2 },
		func(x []float64) float64 { return math.Mod(rate/4*(x[k]+2)+at, 1) },
	}
	f, feature := p.Function, features[r.IntN(len(features))]
	p.Function = func(x []float64) []float64 { return []float64{f(x)[0] + height*feature(x)} }
	return p
}

// repeat gives a point the values that an earlier one has in some inputs.
func repeat(points *mat.Dense, i, earlier int, inputs []int) {
	for _, k := range inputs {
		points.Set(i, k, points.At(earlier, k))
	}
}

// sweeps holds some inputs fixed for so many runs at a time.
func sweeps(fixed []int, length int) func(*mat.Dense, int) {
	return func(points *mat.Dense, i int) { repeat(points, i, i-i%length, fixed) }
}

// level returns one of so many evenly spaced values from -1 to 1.
func level(index, count int) float64 { return 2*float64(index)/float64(count-1) - 1 }

// grid takes the first of some inputs through every combination of their levels. It also returns how many there are.
func grid(inputs, levels []int) (func(*mat.Dense, int), int) {
	size := 1
	for _, count := range levels {
		size *= count
	}
	return func(points *mat.Dense, i int) {
		rest := i
		for k, count := range levels {
			points.Set(i, inputs[k], level(rest%count, count))
			rest /= count
		}
	}, size
}

// sobolPolynomials has the primitive polynomial and the first direction numbers
// of each input after the first, from Joe and Kuo (2008).
var sobolPolynomials = []struct {
	bits  uint32
	first []uint32
}{
	{3, []uint32{1}}, {7, []uint32{1, 3}}, {11, []uint32{1, 3, 1}}, {13, []uint32{1, 1, 1}}, {19, []uint32{1, 1, 3, 3}},
	{25, []uint32{1, 3, 5, 13}}, {37, []uint32{1, 1, 5, 5, 17}}, {41, []uint32{1, 1, 5, 5, 5}},
	{47, []uint32{1, 1, 7, 11, 19}},
}

// sobol returns Sobol's sequence, half of the time with a random digital shift.
func sobol(r *rand.Rand, d int) func(*mat.Dense, int) {
	const digits = 32
	numbers, shifts := [][]uint32{slices.Repeat([]uint32{1}, digits)}, make([]uint32, d)
	for _, p := range sobolPolynomials[:d-1] {
		m, degree := slices.Clone(p.first), len(p.first)
		for j := degree; j < digits; j++ {
			next := m[j-degree]
			for back := 1; back <= degree; back++ {
				next ^= (p.bits >> (degree - back) & 1) * m[j-back] << back
			}
			m = append(m, next)
		}
		numbers = append(numbers, m)
	}
	for k := range shifts[:d*r.IntN(2)] {
		shifts[k] = r.Uint32()
	}
	return func(points *mat.Dense, i int) {
		for k, x := range shifts {
			for gray := uint32(i ^ i>>1); gray != 0; gray &= gray - 1 {
				j := bits.TrailingZeros32(gray)
				x ^= numbers[k][j] << (digits - 1 - j)
			}
			points.Set(i, k, math.Ldexp(float64(x), 1-digits)-1)
		}
	}
}
