package simulators

import (
	"gonum.org/v1/gonum/mat"
)

// Compliance is the integral of Diffusion's solution, with its gradient. The outputs are the number
// of cells, which tells a coarse mesh from a fine one, the integral, heat, and its derivatives dheat_y1, dheat_y2, ...
//
// The problem K u = f is its own adjoint, so the derivative of f'u is -u' dK u, with no further solve.
func Compliance(cells, inputs int) Simulator {
	grid, field := mesh{cells}, Diffusion(cells, inputs)
	s := Simulator{Name: "compliance", Inputs: field.Inputs, Outputs: []string{"cells", "heat"}}
	var changes []*mat.SymBandDense
	for j, input := range s.Inputs {
		unit := make([]float64, inputs)
		unit[j] = 1
		s.Outputs = append(s.Outputs, "dheat_"+input.Name)
		mode := func(x1, x2 float64) float64 { return conductivity(unit, x1, x2) - 1 }
		changes = append(changes, grid.stiffness(mode))
	}
	s.Run = func(y []float64) []float64 {
		u := mat.NewVecDense(grid.nodes(), field.Run(y))
		results := []float64{float64(cells), mat.Sum(u) / float64(cells*cells)}
		for _, change := range changes {
			var force mat.VecDense
			change.MulVecTo(&force, false, u)
			results = append(results, -mat.Dot(u, &force))
		}
		return results
	}
	return s
}
