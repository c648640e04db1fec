package model

import (
	"errors"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/num/dual"

	"example.com/surrogate-operator/internal/kernel"
)

// Motion makes a curve's scores of what a kernel predicts: the place c of a feature, a stretch b, and then a weight
// for each shape. The curve at position t is the weighted sum of the shapes at the knot Origin + b (t - c).
type Motion struct {
	// Positions has an entry for each of the curve's values.
	Positions []float64 `json:"positions"`
	Origin    float64   `json:"origin"`
	// Shapes has a row for each shape, and a column for each knot, from -1 on. Between knots it
	// is the Catmull-Rom spline, and it is constant before knot 0 and past LastKnot.
	Shapes *mat.Dense `json:"-"`
	// The scores are Offset, plus Projection times the curve.
	Projection *mat.Dense `json:"-"`
	Offset     []float64  `json:"offset"`
}

// Moves is the number of a kernel's values that come before the shapes' weights.
const Moves = 2

// Spline holds, for each of four knots in a row, the coefficients of its weight as a cubic in the way from the second
// to the third.
var Spline = [4][4]float64{{0, -0.5, 1, -0.5}, {1, 0, -2.5, 1.5}, {0, 0.5, 2, -1.5}, {0, 0, -0.5, 0.5}}

// LastKnot returns the knot at which the shapes end.
func (m *Motion) LastKnot() float64 { return float64(m.Shapes.RawMatrix().Cols - 4) }

// locate returns the first of the four columns of Shapes around a knot, and the way from the second to the third.
func (m *Motion) locate(knot float64) (int, float64) {
	if !(knot > 0) {
		return 0, 0
	}
	knot = min(knot, m.LastKnot())
	return int(knot), knot - float64(int(knot))
}

func (m *Motion) scratch() int { return m.Shapes.RawMatrix().Cols + len(m.Positions) }

// scores sets dst to the scores for a kernel's values.
func (m *Motion) scores(dst, values, scratch []float64) {
	knots := m.Shapes.RawMatrix().Cols
	shape, curve := scratch[:knots], scratch[knots:][:len(m.Positions)]
	clear(shape)
	for k, weight := range values[Moves:] {
		kernel.Axpy(weight, m.Shapes.RawRowView(k), shape)
	}
	for i, t := range m.Positions {
		first, f := m.locate(m.Origin + values[1]*(t-values[0]))
		curve[i] = 0
		for j, w := range Spline {
			curve[i] += shape[first+j] * (w[0] + f*(w[1]+f*(w[2]+f*w[3])))
		}
	}
	for mode, offset := range m.Offset {
		dst[mode] = offset + kernel.Dot(curve, m.Projection.RawRowView(mode))
	}
}

// traceMotion returns the curve that a kernel's correlations give, and the way back from weights for it to weights for
// them.
func (k *Kernel) traceMotion(correlations []dual.Number) (curve []dual.Number, back func([]dual.Number) []dual.Number) {
	m, values := k.Motion, make([]dual.Number, len(k.Mean))
	for v, mean := range k.Mean {
		values[v].Real = mean
		for j, c := range correlations {
			values[v] = dual.Add(values[v], dual.Scale(k.Coefficients.At(v, j), c))
		}
	}
	curve = make([]dual.Number, len(m.Positions))
	// slopes has the derivatives of each of the curve's values in the kernel's.
	slopes := make([][]dual.Number, len(curve))
	for i, t := range m.Positions {
		from := dual.Sub(dual.Number{Real: t}, values[0])
		knot := dual.Add(dual.Number{Real: m.Origin}, dual.Mul(values[1], from))
		first, f := m.locate(knot.Real)
		var byKnot dual.Number
		slopes[i] = make([]dual.Number, len(values))
		for s, weight := range values[Moves:] {
			var value, slope, bend float64
			for j, w := range Spline {
				y := m.Shapes.At(s, first+j)
				if value += y * (w[0] + f*(w[1]+f*(w[2]+f*w[3]))); knot.Real > 0 && knot.Real < m.LastKnot() {
					slope, bend = slope+y*(w[1]+f*(2*w[2]+3*f*w[3])), bend+y*(2*w[2]+6*f*w[3])
				}
			}
			slopes[i][Moves+s] = dual.Number{Real: value, Emag: slope * knot.Emag}
			curve[i] = dual.Add(curve[i], dual.Mul(weight, slopes[i][Moves+s]))
			byKnot = dual.Add(byKnot, dual.Mul(weight, dual.Number{Real: slope, Emag: bend * knot.Emag}))
		}
		slopes[i][0], slopes[i][1] = dual.Scale(-1, dual.Mul(byKnot, values[1])), dual.Mul(byKnot, from)
	}
	return curve, func(weights []dual.Number) []dual.Number {
		byCorrelation := make([]dual.Number, len(correlations))
		for v := range values {
			var byValue dual.Number
			for i, weight := range weights {
				byValue = dual.Add(byValue, dual.Mul(weight, slopes[i][v]))
			}
			for j := range byCorrelation {
				byCorrelation[j] = dual.Add(byCorrelation[j], dual.Scale(k.Coefficients.At(v, j), byValue))
			}
		}
		return byCorrelation
	}
}

// check returns the number of values that the motion takes from its kernel, to give so many scores.
func (m *Motion) check(rank int) (values int, err error) {
	shapes, knots := dimensions(m.Shapes)
	if knots < 4 || !finiteMatrix(m.Shapes) || !hasShape(m.Projection, rank, len(m.Positions)) ||
		len(m.Offset) != rank || !finite(m.Offset...) || !finite(m.Positions...) || !finite(m.Origin) {
		return 0, errors.New("its motion is not finite, or does not match its modes")
	}
	return Moves + shapes, nil
}
