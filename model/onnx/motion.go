package onnx

import "example.com/surrogate-operator/model"

// motion returns the scores for a kernel's values.
func (g *graph) motion(values string, m *model.Motion) string {
	span := func(x string, from, count int) string { return g.rows(x, sequence(from, count)) }
	shapes, knots := m.Shapes.Dims()
	shape := g.node(g.newName(), "Gemm", transposeFirst,
		g.matrix(m.Shapes.RawMatrix()), span(values, model.Moves, shapes))
	moved := g.mul(span(values, 1, 1), g.op("Sub", g.column(m.Positions...), span(values, 0, 1)))
	knot := g.add(moved, g.column(m.Origin))
	knot = g.clip(knot, []float64{0}, []float64{m.LastKnot()})
	first := g.node(g.newName(), "Cast", attribute("to", elementInt32), knot)
	way := g.op("Sub", knot, g.node(g.newName(), "Cast", attribute("to", elementDouble), first))
	var terms []string
	for j, w := range model.Spline {
		weight := g.column(w[3])
		for power := 2; power >= 0; power-- {
			weight = g.add(g.mul(weight, way), g.column(w[power]))
		}
		gathered := g.node(g.newName(), "GatherElements", alongRows, span(shape, j, knots-3), first)
		terms = append(terms, g.mul(weight, gathered))
	}
	return g.op("Gemm", g.matrix(m.Projection.RawMatrix()), g.op("Sum", terms...), g.column(m.Offset...))
}
