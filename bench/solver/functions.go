package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

// function maps the cube [-1, 1]^d to a scalar or a field.
type function func(y []float64) []float64

func exponential(y []float64) []float64 {
	return []float64{math.Exp(-floats.Sum(y) / float64(2*len(y)))}
}

func peak(y []float64) []float64 {
	sum := 0.0
	for i, value := range y {
		k := float64(i + 1)
		sum += math.Pow(value-math.Pow(-1, k)/(k+1), 2)
	}
	return []float64{math.Exp(-2 * sum / float64(len(y)))}
}

// draw returns uniform points (columns), and the function's values at them (rows).
func (f function) draw(random *rand.Rand, d, m int) (points, values *mat.Dense) {
	points = mat.NewDense(d, m, nil)
	points.Apply(func(int, int, float64) float64 { return 2*random.Float64() - 1 }, points)
	var data []float64
	for i := range m {
		data = append(data, f(mat.Col(nil, i, points))...)
	}
	return points, mat.NewDense(m, len(data)/m, data)
}

// legendre returns the axes of the cube.
func legendre(d, degree int) []method.Axis {
	axes := make([]method.Axis, d)
	for k := range axes {
		axes[k].Variable = basis.Variable{
			Inputs: []int{k}, Weights: []float64{1}, Min: -1, Max: 1, Family: basis.Legendre(degree),
		}
	}
	return axes
}
