package gp

import (
	"math"

	"gonum.org/v1/gonum/num/dual"
)

// Trace is Row in dual numbers, which carry the derivative along a direction. It also returns a
// function that takes weights for the centres back to the gradient of their weighted sum in t.
func (c *Covariance) Trace(t, along []float64) (row []dual.Number, back func(weights []dual.Number) []dual.Number) {
	values, slopes := make([]dual.Number, len(c.Features)), make([]dual.Number, len(c.Features))
	for k := range values {
		f := &c.Features[k]
		s, ds := f.Position(t), f.Position(along)
		first, second := f.Slopes(s)
		values[k] = dual.Number{Real: f.held(f.Value(s)), Emag: first * ds}
		slopes[k] = dual.Number{Real: first, Emag: second * ds}
	}
	row = make([]dual.Number, c.Size())
	logSlopes := make([]dual.Number, len(values))
	for j := range row {
		row[j] = c.correlation(j, values, logSlopes)
	}
	return row, func(weights []dual.Number) []dual.Number {
		byValue := make([]dual.Number, len(values))
		for j, weight := range weights {
			weight = dual.Mul(weight, c.correlation(j, values, logSlopes))
			for k, slope := range logSlopes {
				byValue[k] = dual.Add(byValue[k], dual.Mul(weight, slope))
			}
		}
		gradient := make([]dual.Number, len(t))
		for k, f := range c.Features {
			for i, input := range f.Inputs {
				gradient[input] = dual.Add(gradient[input], dual.Scale(f.Weights[i], dual.Mul(byValue[k], slopes[k])))
			}
		}
		return gradient
	}
}

// correlation returns that of the features' values with the j-th centre, and sets logSlopes to the derivatives of its
// logarithm in them.
func (c *Covariance) correlation(j int, values, logSlopes []dual.Number) dual.Number {
	radial := c.radial()
	var square dual.Number
	for k, u := range values[:radial] {
		u.Real -= c.Radial.At(k, j)
		square, logSlopes[k] = dual.Add(square, dual.Mul(u, u)), u
	}
	// The radial factor, and the derivative of its logarithm in the square.
	value, logSlope := math.Exp(-square.Real/6), dual.Number{Real: -1.0 / 6}
	if r := math.Sqrt(square.Real); !c.Gaussian {
		shape := 1 + r + r*r/3
		value, logSlope.Real = shape*math.Exp(-r), -(1+r)/(6*shape)
		logSlope.Emag = (1/(12*shape) - logSlope.Real*logSlope.Real) * square.Emag
	}
	for k := range radial {
		logSlopes[k] = dual.Scale(2, dual.Mul(logSlope, logSlopes[k]))
	}
	product := dual.Scale(value, dual.Number{Real: 1, Emag: logSlope.Real * square.Emag})
	for k, share := range c.Factors.Shares {
		u := values[radial+k]
		d := u.Real - c.Values(radial + k)[j]
		e := share * math.Exp(-math.Abs(d))
		factor := dual.Number{Real: 1 - share + (1+math.Abs(d))*e, Emag: -d * e * u.Emag}
		slope := dual.Number{Real: -d * e, Emag: (math.Abs(d) - 1) * e * u.Emag}
		logSlopes[radial+k] = dual.Mul(slope, dual.Inv(factor))
		product = dual.Mul(product, factor)
	}
	return product
}
