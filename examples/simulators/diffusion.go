package simulators

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Diffusion is the parametric diffusion equation on the unit square,
//
//	-div(a grad u) = 1,  u = 0 on the boundary,
//	a(x) = 1 + sum over j of 0.55 y[j] / j² cos(k[j] pi x1) cos(l[j] pi x2),
//
// for inputs y1, y2, ... in [-1, 1], which keep a above 0.09. The wave numbers
// (k, l) run through (1, 0), (0, 1), (2, 0), (1, 1), (0, 2) and so on.
//
// It is solved by linear finite elements on cells by cells squares, each cut
// into two triangles; cells is at least 2. The outputs u_0, u_1, ... are the
// values at the inner nodes, row by row. Their Gram matrix is that of the norm
// in which the problem is well posed: the integral of |grad u|².
func Diffusion(cells, inputs int) Simulator {
	grid := mesh{cells}
	s := Simulator{Name: "diffusion", WriteGram: grid.writeGram}
	for j := range inputs {
		s.Inputs = append(s.Inputs, Input{fmt.Sprintf("y%d", j+1), -1, 1})
	}
	for node := range grid.nodes() {
		s.Outputs = append(s.Outputs, fmt.Sprintf("u_%d", node))
	}
	s.Run = func(y []float64) []float64 {
		return grid.solve(func(x1, x2 float64) float64 { return conductivity(y, x1, x2) })
	}
	return s
}

func conductivity(y []float64, x1, x2 float64) float64 {
	a, k, l := 1.0, 1.0, 0.0
	for j, value := range y {
		a += 0.55 * value / float64((j+1)*(j+1)) * math.Cos(k*math.Pi*x1) * math.Cos(l*math.Pi*x2)
		if k, l = k-1, l+1; k < 0 {
			k, l = l, 0
		}
	}
	return a
}

// mesh is the triangulation of the unit square.
type mesh struct{ cells int }

func (m mesh) nodes() int { return (m.cells - 1) * (m.cells - 1) }

// node returns the number of the node in a column and row, or -1 on the boundary.
func (m mesh) node(column, row int) int {
	if min(column, row) == 0 || max(column, row) == m.cells {
		return -1
	}
	return (row-1)*(m.cells-1) + column - 1
}

// stiffness assembles the integrals of a grad(p) · grad(q) for the nodes' hat
// functions, with a taken at each triangle's centroid. On a right triangle with
// equal legs, that is a spring of strength a/2 along each leg.
func (m mesh) stiffness(a func(x1, x2 float64) float64) *mat.SymBandDense {
	matrix := mat.NewSymBandDense(m.nodes(), min(m.cells-1, m.nodes()-1), nil)
	add := func(p, q int, value float64) {
		if p >= 0 && q >= 0 {
			matrix.SetSymBand(p, q, matrix.At(p, q)+value)
		}
	}
	// triangle adds the one with its right angle at a node, and legs that lead by step from there.
	triangle := func(column, row, step int) {
		h, third := 1/float64(m.cells), float64(step)/3
		spring, corner := a((float64(column)+third)*h, (float64(row)+third)*h)/2, m.node(column, row)
		for _, end := range []int{m.node(column+step, row), m.node(column, row+step)} {
			add(corner, corner, spring)
			add(end, end, spring)
			add(corner, end, -spring)
		}
	}
	for row := range m.cells {
		for column := range m.cells {
			triangle(column, row, 1)
			triangle(column+1, row+1, -1)
		}
	}
	return matrix
}

// solve returns u at the inner nodes. A run in which a is not positive fails, with NaN.
func (m mesh) solve(a func(x1, x2 float64) float64) []float64 {
	load := slices.Repeat([]float64{1 / float64(m.cells*m.cells)}, m.nodes())
	var factor mat.BandCholesky
	var u mat.VecDense
	if !factor.Factorize(m.stiffness(a)) || factor.SolveVecTo(&u, mat.NewVecDense(len(load), load)) != nil {
		return slices.Repeat([]float64{math.NaN()}, m.nodes())
	}
	return u.RawVector().Data
}

func (m mesh) writeGram(w io.Writer) error {
	matrix := m.stiffness(func(_, _ float64) float64 { return 1 })
	var entries bytes.Buffer
	count := 0
	matrix.DoNonZero(func(p, q int, value float64) {
		if p >= q {
			fmt.Fprintf(&entries, "%d %d %g\n", p+1, q+1, value)
			count++
		}
	})
	const banner = "%%MatrixMarket matrix coordinate real symmetric"
	_, err := fmt.Fprintf(w, "%s\n%d %d %d\n%s", banner, m.nodes(), m.nodes(), count, &entries)
	return err
}
