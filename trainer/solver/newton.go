package solver

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// newton solves the equations of a Newton step,
//
//	dz[j] = W[j]² (a[j] Y + c[j]),  W² Y + Aᵀ dZ = B,
//
// where Y is minus the step in U, and the last W is the residual's. Each W² is
// a multiple of the identity plus a matrix of rank one, so this is a ridge
// regression with a correction along each cone's axis w. For a scalar, a term's
// W² is just a number.
type newton struct {
	ridge
	space space

	// axes has each term's w as a row, and schur factors the equations of their corrections.
	axes, overlaps *mat.Dense
	schur          cholesky

	// axis is the residual's w, and (responseZ, responseY) is the solution for B = w.
	axis, responseZ, responseY *mat.Dense
}

// factor prepares for steps from the cones' present scaling.
func (e *newton) factor(p *program, residual *cone) bool {
	m, k := p.values.Dims()
	n := len(e.set.cones)
	e.sigma, e.diagonal = residual.ratio, e.diagonal[:0]
	for _, c := range e.set.cones {
		d := c.ratio
		if k == 1 {
			d *= c.stretch()
		}
		e.diagonal = append(e.diagonal, d)
	}
	e.chooseSpace(p)
	if !e.space.factor() || k > 1 && !e.factorAxes(k) {
		return false
	}
	e.axis = mat.NewDense(m, k, residual.w.tail)
	e.responseZ, e.responseY = e.solveTerms(e.axis, mat.NewDense(n, k, nil))
	return true
}

// chooseSpace takes the sample space where that is both cheaper and well conditioned.
func (e *newton) chooseSpace(p *program) {
	m, k := p.values.Dims()
	n := len(e.diagonal)
	// A term's strength is what it adds to the sample space's matrix, along itself.
	terms, strengths := termSpace{ridge: &e.ridge, sweeps: 1}, make([]float64, n)
	for i, j := range e.set.terms {
		strengths[i] = e.diagonal[i] * p.norms[j] * p.norms[j]
		if p.penalties[j] < 1e-5*p.norms[j] {
			terms.sweeps = 2 // for so tight a constraint, Y must be right to the last digits
		}
	}
	e.space = terms
	if n <= m {
		return
	}
	slices.Sort(strengths)
	// A scalar's term space reuses the inner products of earlier steps, so it stays cheaper for longer.
	cheaper := k > 1 || 4*n > 7*m
	if cheaper && strengths[n-1] < 1e11*(e.sigma+strengths[n-m]) {
		e.space = sampleSpace{&e.ridge}
		return
	}
	// With more than m strong terms, only sigma keeps the term space regular.
	// Raising it damps the step in U, and next to those terms changes little.
	e.sigma = max(e.sigma, strengths[n-m-1]/1e8)
}

func (e *newton) factorAxes(k int) bool {
	n := len(e.diagonal)
	e.axes, e.overlaps = reshape(e.axes, n, k), reshape(e.overlaps, min(panel, n), n)
	for i, c := range e.set.cones {
		e.axes.SetRow(i, c.w.tail)
	}
	return e.schur.factor(n, func(dst *mat.Dense) {
		e.space.coupling(dst)
		for i, d := range e.diagonal {
			if i%panel == 0 {
				end := min(i+panel, n)
				overlaps := e.overlaps.Slice(0, end-i, 0, end).(*mat.Dense)
				overlaps.Mul(e.axes.Slice(i, end, 0, k), e.axes.Slice(0, end, 0, k).T())
			}
			row := dst.RawRowView(i)[:i+1]
			kernel.MulTo(row, row, e.overlaps.RawRowView(i % panel)[:i+1])
			row[i] += 1 / (2 * d)
		}
	})
}

// solveTerms solves the equations without the residual's correction.
func (e *newton) solveTerms(b, c *mat.Dense) (z, y *mat.Dense) {
	z, y = e.space.solve(b, c)
	n, k := z.Dims()
	if k == 1 {
		return z, y
	}
	along := make([]float64, n)
	for i, d := range e.diagonal {
		along[i] = kernel.Dot(e.axes.RawRowView(i), z.RawRowView(i)) / d
	}
	e.schur.solve(mat.NewDense(n, 1, along))
	floats.Div(along, e.diagonal)
	scaleRows(z, along, e.axes)
	z.Add(z, c)
	return e.space.solve(b, z)
}

// solve returns dZ, and W² Y: the residual's own response.
func (e *newton) solve(b, c *mat.Dense, residual *cone) (z, r *mat.Dense) {
	z, r = e.solveTerms(b, c)
	axis := entries(e.axis)
	along := kernel.Dot(axis, entries(r)) / (1/(2*residual.ratio) + kernel.Dot(axis, entries(e.responseY)))
	kernel.Axpy(-along, entries(e.responseZ), entries(z))
	kernel.Axpy(-along, entries(e.responseY), entries(r))
	floats.Scale(residual.ratio, entries(r))
	kernel.Axpy(along, axis, entries(r))
	return z, r
}
