// Package synthetic makes sample sets from known functions, for tests and benchmarks.
package synthetic

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	_ "example.com/surrogate-operator/internal/kernel/fastblas" // as the command does
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/trainer/method"
)

// Problem is a function of the inputs x1, x2 and so on, with one output f.
type Problem struct {
	Inputs int
	// Function returns one value for a scalar, and more for a field.
	Function func(x []float64) []float64
	// Noise is the standard deviation of the normal error that is added to each value.
	Noise float64
	// Draw, if present, fills a point, and no law is declared.
	Draw func(r *rand.Rand, x []float64)
	// Law is declared otherwise, for each input. The default is uniform from -1 to 1.
	Law recipe.Law
	// Arrange, if present, moves each sample (row) in turn from where it was drawn to where a design has it.
	Arrange func(points *mat.Dense, row int)
}

// Scalar returns the problem of a scalar function.
func Scalar(inputs int, f func(x []float64) float64) Problem {
	return Problem{Inputs: inputs, Function: func(x []float64) []float64 { return []float64{f(x)} }}
}

// Each returns a Draw of independent inputs of one law.
func Each(draw func(*rand.Rand) float64) func(*rand.Rand, []float64) {
	return func(r *rand.Rand, x []float64) {
		for k := range x {
			x[k] = draw(r)
		}
	}
}

// Ishigami is the function of Ishigami and Homma, on the cube.
var Ishigami = Scalar(3, func(x []float64) float64 {
	return math.Sin(math.Pi*x[0])*(1+0.1*math.Pow(math.Pi*x[2], 4)) + 7*math.Pow(math.Sin(math.Pi*x[1]), 2)
})

// Rod is the field u at the inner nodes, where -(a u')' = 1 on (0, 1) and u is 0
// at both ends. The logarithm of a is a sine series whose terms fall with the given power.
func Rod(inputs, cells int, decay float64) Problem {
	modes, middles := mat.NewDense(cells, inputs, nil), make([]float64, cells)
	for i := range middles {
		middles[i] = (float64(i) + 0.5) / float64(cells)
		for k := range inputs {
			modes.Set(i, k, math.Sin(math.Pi*float64(k+1)*middles[i])*math.Pow(float64(k+1), -decay))
		}
	}
	return Problem{Inputs: inputs, Function: func(x []float64) []float64 {
		u := make([]float64, cells)
		for i := range u {
			u[i] = math.Exp(-floats.Dot(modes.RawRowView(i), x))
		}
		flux := floats.Dot(u, middles) / floats.Sum(u)
		for i := range u {
			u[i] *= (flux - middles[i]) / float64(cells)
		}
		return floats.CumSum(u, u)[:cells-1]
	}}
}

// Sample returns a set of random runs. With one seed, a larger set starts with the smaller.
func (p Problem) Sample(count int, seed uint64) *samples.Set {
	random := rand.New(rand.NewPCG(seed, 7))
	set := &samples.Set{Points: mat.NewDense(count, p.Inputs, nil)}
	draw, declared := p.Draw, recipe.Law{}
	if draw == nil {
		declared = cmp.Or(p.Law, recipe.Law{Uniform: &recipe.Interval{Min: -1, Max: 1}})
		l := law.Of(new(law.Declare("x", declared)))
		draw = Each(func(r *rand.Rand) float64 { return l.Quantile(r.Float64()) })
	}
	for k := range p.Inputs {
		set.Inputs = append(set.Inputs, samples.Input{Name: fmt.Sprint("x", k+1), Law: declared})
	}
	output := samples.Output{Name: "f"}
	for i := range count {
		x := set.Points.RawRowView(i)
		draw(random, x)
		if p.Arrange != nil {
			p.Arrange(set.Points, i)
		}
		y := p.Function(x)
		for k := range y {
			y[k] += p.Noise * random.NormFloat64()
		}
		output.Values = append(output.Values, y)
	}
	if width := len(output.Values[0]); width > 1 {
		for k := range width {
			output.Columns = append(output.Columns, fmt.Sprint("f_", k))
		}
	}
	set.Outputs, set.Data.Rows = []samples.Output{output}, count
	return set
}

// Fresh returns runs that no sample has, drawn over the whole range whatever the design.
func (p Problem) Fresh(count int) *samples.Set {
	p.Arrange = nil
	return p.Sample(count, math.MaxUint64)
}

// Error returns a model's root-mean-square error at fresh runs, over their own spread.
func (p Problem) Error(m *model.Model, count int) float64 {
	fresh := p.Fresh(count)
	predicted, actual := m.PredictBatch(fresh.Points), fresh.Outputs[0].Values
	mean := make([]float64, len(actual[0]))
	for _, y := range actual {
		floats.AddScaled(mean, 1/float64(count), y)
	}
	var wrong, spread float64
	for i, y := range actual {
		wrong = math.Hypot(wrong, floats.Distance(y, predicted.RawRowView(i), 2))
		spread = math.Hypot(spread, floats.Distance(y, mean, 2))
	}
	return wrong / spread
}

// WithRows returns the given rows of a set with one output.
func WithRows(set *samples.Set, rows []int) *samples.Set {
	other := *set
	other.Points, other.Outputs = method.Rows(set.Points, rows), slices.Clone(set.Outputs)
	other.Outputs[0].Values = method.Pick(set.Outputs[0].Values, rows)
	return &other
}
