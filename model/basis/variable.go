package basis

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// Variable is the argument of one family of polynomials. Most variables are
// just one standardised input. One of several inputs is a ridge direction, and
// one with a bend has its axis stretched at one end.
type Variable struct {
	// The variable's position is s = sum of Weights[i] * t[Inputs[i]], for standardised inputs t.
	Inputs  []int     `json:"inputs"`
	Weights []float64 `json:"weights"`
	// Min and Max bound the positions for which the model was trained. In a finished model, a bend has widened them.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// Bend is k in the value z = log(1 + k s) / k. With no bend, z = s.
	// Outside [Min, Max], z follows its tangent, so that it has no singularity.
	Bend float64 `json:"bend,omitempty"`
	// Clamp, if present, is the interval that a position is first held in. Past
	// it, the polynomials of high degree would swamp the prediction.
	Clamp  *[2]float64 `json:"clamp,omitempty"`
	Family Family      `json:"family"`
	// Boxed says that the family is orthonormal under the uniform distribution on the trained positions,
	// not under the input's own.
	Boxed bool `json:"boxed,omitempty"`
}

// Position returns the variable's position at the standardised inputs t.
func (v *Variable) Position(t []float64) (s float64) {
	for i, input := range v.Inputs {
		s += v.Weights[i] * t[input]
	}
	return s
}

// Positions returns the variable's positions at the points (columns), which are given by their standardised inputs.
func (v *Variable) Positions(points *mat.Dense) []float64 {
	positions := make([]float64, points.RawMatrix().Cols)
	v.PositionsTo(positions, points)
	return positions
}

// PositionsTo sets dst to them.
func (v *Variable) PositionsTo(dst []float64, points *mat.Dense) {
	clear(dst)
	for i, input := range v.Inputs {
		kernel.Axpy(v.Weights[i], points.RawRowView(input), dst)
	}
}

// Held returns the position s, held in the clamp.
func (v *Variable) Held(s float64) float64 {
	if v.Clamp == nil {
		return s
	}
	return within(s, v.Clamp[0], v.Clamp[1])
}

// within is faster than min and max, which must tell 0 from -0.
func within(s, low, high float64) float64 {
	if s < low {
		return low
	}
	if s > high {
		return high
	}
	return s
}

// Apply replaces positions by the variable's values.
func (v *Variable) Apply(positions []float64) {
	if v.Clamp != nil {
		low, high := v.Clamp[0], v.Clamp[1]
		for i, s := range positions {
			positions[i] = within(s, low, high)
		}
	}
	if v.Bend != 0 {
		kernel.Warp(positions, v.Bend, v.Min, v.Max)
	}
}

// Value returns the variable's value at the position s.
func (v *Variable) Value(s float64) float64 {
	if s = v.Held(s); v.Bend == 0 {
		return s
	}
	return kernel.Warped(s, v.Bend, v.Min, v.Max)
}

// Slopes returns the first and second derivatives of Value.
func (v *Variable) Slopes(s float64) (first, second float64) {
	if v.Held(s) != s {
		return 0, 0
	}
	first = 1 / (1 + v.Bend*within(s, v.Min, v.Max))
	if s < v.Min || s > v.Max {
		return first, 0
	}
	return first, -v.Bend * first * first
}

// Sup returns the largest magnitude of each polynomial of the family between Min and Max.
func (v *Variable) Sup() []float64 {
	sup, values := make([]float64, v.Family.Degree()+1), make([]float64, v.Family.Degree()+1)
	low, high, steps := v.Value(v.Min), v.Value(v.Max), 8*len(sup)
	for i := range steps + 1 {
		v.Family.Values(values, low+(high-low)*(1-math.Cos(math.Pi*float64(i)/float64(steps)))/2)
		for n, p := range values {
			sup[n] = max(sup[n], math.Abs(p))
		}
	}
	return sup
}

// Values returns the values of the variables (rows) at the points (columns).
// The points are given by their standardised inputs (rows).
func Values(variables []Variable, points *mat.Dense) *mat.Dense {
	_, m := points.Dims()
	values := mat.NewDense(max(len(variables), 1), m, nil)
	valuesTo(values, variables, points)
	return values
}

// valuesTo puts them in the first rows of a matrix.
func valuesTo(dst *mat.Dense, variables []Variable, points *mat.Dense) {
	for k := range variables {
		v, row := &variables[k], dst.RawRowView(k)
		v.PositionsTo(row, points)
		v.Apply(row)
	}
}

// Separable reports whether each variable is a function of one input of its
// own, with that input's polynomials. The terms are then orthonormal when the inputs are independent.
func Separable(variables []Variable) bool {
	used := make(map[int]bool, len(variables))
	for _, v := range variables {
		if len(v.Inputs) != 1 || v.Boxed || used[v.Inputs[0]] {
			return false
		}
		used[v.Inputs[0]] = true
	}
	return true
}
