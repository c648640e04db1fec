package classic

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

// sobolev is the gradient-augmented problem of Adcock and Sui, "Compressive Hermite interpolation" (2019). The misfit
// is measured in the weighted Sobolev norm in which the polynomials are still orthogonal, and each
// term's weight grows by its own norm there. With no derivatives, it is the plain problem.
type sobolev struct {
	problem *method.Problem
	stencil *method.Stencil
	// scales has the factor of each derivative's equation.
	scales []float64
}

func newSobolev(p *method.Problem) sobolev {
	s := sobolev{problem: p, stencil: p.Stencil()}
	for _, d := range p.Derivatives {
		s.scales = append(s.scales, math.Sqrt(sturmLiouville(&p.Axes[d.Axis], p.Points.At(d.Axis, d.Point))))
	}
	return s
}

// sturmLiouville returns the weight of a derivative at t: 1 - t² for Legendre's polynomials, t for
// Laguerre's and 1 for Hermite's.
func sturmLiouville(axis *method.Axis, t float64) float64 {
	weight := 1.0
	if !axis.OpenBelow() {
		weight *= max(t-axis.Variable.Min, 0)
	}
	if !axis.OpenAbove() {
		weight *= max(axis.Variable.Max-t, 0)
	}
	return weight
}

// features returns the equations (columns) of terms (rows) that are given at the stencil's points.
func (s sobolev) features(features *mat.Dense) *mat.Dense {
	observed := s.stencil.Features(features)
	rows, columns := observed.Dims()
	for j := range rows {
		floats.Mul(observed.RawRowView(j)[columns-len(s.scales):], s.scales)
	}
	return observed
}

// values returns the equations' right-hand sides.
func (s sobolev) values() *mat.Dense {
	values := s.stencil.Values(s.problem.Values, s.problem.Scaling)
	data := values.RawMatrix().Data
	floats.Mul(data[len(data)-len(s.scales):], s.scales)
	return values
}

// weights returns the design's, each times its term's norm.
// An axis counts by the share of the runs that have its derivative.
func (s sobolev) weights(d *design) []float64 {
	if s.scales == nil {
		return d.weights
	}
	axes := s.problem.Axes
	shares, squares := make([]float64, len(axes)), make([][]float64, len(axes))
	for _, derivative := range s.problem.Derivatives {
		shares[derivative.Axis] += 1 / float64(s.problem.Points.RawMatrix().Cols)
	}
	for k, degree := range basis.Degrees(d.terms, len(axes)) {
		squares[k] = slopeSquares(&axes[k], degree)
	}
	weights := make([]float64, len(d.terms))
	for j, term := range d.terms {
		square := 1.0
		for _, f := range term {
			square += shares[f.Variable] * squares[f.Variable][f.Degree]
		}
		weights[j] = d.weights[j] * math.Sqrt(square)
	}
	return weights
}

// slopeSquares returns the weighted mean square of the derivative of each polynomial up to a
// degree: n (n + 1) for Legendre's.
func slopeSquares(axis *method.Axis, degree int) []float64 {
	family := axis.Variable.Family
	squares, values := make([]float64, degree+1), make([]float64, degree+1)
	for i, t := range axis.Measure.Nodes {
		family.Values(values, t)
		weight, slope, below := axis.Measure.Weights[i]*sturmLiouville(axis, t), 0.0, 0.0
		for n := range degree {
			slope, below = (values[n]+(t-family.A[n])*slope-below)/family.B[n], family.B[n]*slope
			squares[n+1] += weight * slope * slope
		}
	}
	return squares
}
