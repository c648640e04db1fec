package onnx

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/gp"
)

// scored is an output's scores and, for a blend, those of each member. Each has a row for each mode.
type scored struct {
	scores  string
	members []string
}

// scores adds the last layer of the polynomial, the kernels, and their blend.
func (g *graph) scores(features string, coordinates func() string, e *model.Expansion) scored {
	polynomial := func() string {
		return g.undo(g.node(g.newName(), "Gemm", transposeFirst, g.matrix(e.Coefficients.RawMatrix()), features),
			e.Transform)
	}
	if e.Blend == nil {
		return scored{scores: polynomial()}
	}
	var s scored
	sum := []string{g.column(e.Blend.Constant...)}
	add := func(weight float64, member string) {
		s.members, sum = append(s.members, member), append(sum, g.mul(member, g.column(weight)))
	}
	if e.Blend.Polynomial != 0 {
		add(e.Blend.Polynomial, polynomial())
	} else {
		sum = append(sum, g.mul(g.rows(features, []int32{0}), g.column(0))) // It gives the constant its shape.
	}
	for _, k := range e.Blend.Kernels {
		combined := g.op("Gemm", g.matrix(k.Coefficients.RawMatrix()), g.correlations(coordinates(), k.Covariance()),
			g.column(k.Mean...))
		if k.Motion != nil {
			combined = g.motion(combined, k.Motion)
		}
		value := g.undo(combined, k.Transform)
		if k.Clamp != nil {
			value = g.clip(value, k.Clamp[:1], k.Clamp[1:])
		}
		add(k.Weight, value)
	}
	s.scores = g.op("Sum", sum...)
	return s
}

// undo maps fitted quantities to outputs.
func (g *graph) undo(v string, t model.Transform) string {
	if t.IsIdentity() {
		return v
	}
	y := g.clip(v, []float64{t.Min}, []float64{t.Max})
	if t.Kind == recipe.TransformLog {
		y = g.mul(g.op("Exp", y), g.column(t.Sign))
	} else {
		y = g.op("Div", g.column(t.Sign), y)
	}
	return g.add(y, g.column(t.Shift))
}

// clip holds each row between its ends.
func (g *graph) clip(x string, low, high []float64) string {
	return g.op("Min", g.op("Max", x, g.column(low...)), g.column(high...))
}

// warps returns the values of a process's features.
func (g *graph) warps(coordinates string, features []gp.Feature) string {
	s := g.positions(coordinates, len(features), func(k int) ([]int, []float64) {
		return features[k].Inputs, features[k].Weights
	})
	of := func(field func(gp.Feature) float64) string { return g.column(each(features, field)...) }
	sum := []string{g.mul(s, of(func(f gp.Feature) float64 { return f.Slope })),
		of(func(f gp.Feature) float64 { return f.Offset })}
	// All features take their first knots together, then their second. One that has no more gets one of no height.
	addKnots := func(knots func(gp.Feature) []gp.Knot, shape func(from, width string) string) {
		for place := range slices.Max(each(features, func(f gp.Feature) int { return len(knots(f)) })) {
			padded := each(features, func(f gp.Feature) gp.Knot {
				if place < len(knots(f)) {
					return knots(f)[place]
				}
				return gp.Knot{Width: 1}
			})
			of := func(field func(gp.Knot) float64) string { return g.column(each(padded, field)...) }
			value := shape(g.add(s, of(func(k gp.Knot) float64 { return -k.At })),
				of(func(k gp.Knot) float64 { return k.Width }))
			sum = append(sum, g.mul(value, of(func(k gp.Knot) float64 { return k.Height })))
		}
	}
	addKnots(func(f gp.Feature) []gp.Knot { return f.Hinges },
		func(from, width string) string { return g.op("Sqrt", g.add(g.mul(from, from), g.mul(width, width))) })
	addKnots(func(f gp.Feature) []gp.Knot { return f.Steps },
		func(from, width string) string { return g.op("Tanh", g.op("Div", from, width)) })
	return g.op("Sum", sum...)
}

// correlations returns a row for each centre.
func (g *graph) correlations(coordinates string, c *gp.Covariance) string {
	values := g.warps(coordinates, c.Features)
	value := func(k int) string { return g.rows(values, []int32{int32(k)}) }
	decay := func(r string) string { return g.op("Exp", g.op("Neg", r)) }
	var factors, squares []string
	radial := len(c.Features) - len(c.Factors.Shares)
	for k := range radial {
		d := g.op("Sub", g.column(mat.Row(nil, k, c.Radial)...), value(k))
		squares = append(squares, g.mul(d, d))
	}
	if radial > 0 && c.Gaussian {
		factors = append(factors, decay(g.op("Div", g.op("Sum", squares...), g.column(6))))
	} else if radial > 0 {
		square := g.op("Sum", squares...)
		r := g.op("Sqrt", square)
		factors = append(factors, g.mul(g.op("Sum", g.column(1), r, g.mul(square, g.column(1.0/3))), decay(r)))
	}
	for k, share := range c.Factors.Shares {
		held := g.clip(value(radial+k), []float64{-kernel.MaxPosition}, []float64{kernel.MaxPosition})
		r := g.op("Abs", g.op("Sub", g.column(c.Values(radial+k)...), held))
		matern := g.mul(g.add(g.column(1), r), decay(r))
		factors = append(factors, g.add(g.mul(matern, g.column(share)), g.column(1-share)))
	}
	product := factors[0]
	for _, factor := range factors[1:] {
		product = g.mul(product, factor)
	}
	return product
}
