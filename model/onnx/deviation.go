package onnx

import (
	"math"
	"slices"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/model/manifest"
)

// uncertainty adds the tensors of an output's deviation and of the ends of its interval, unless its error is unknown.
func (g *graph) uncertainty(
	name string, s scored, ones, coordinates func() string, e *model.Expansion, o *manifest.Output,
) {
	size, quantile := model.EvenDeviation(o)
	if math.IsNaN(size) {
		return
	}
	sizes, profile := ones, slices.Repeat([]float64{size}, e.Width())
	if d := e.Deviation; d != nil {
		sizes = func() string { return g.deviation(s, ones(), coordinates(), d) }
		if profile, quantile = d.Profile, d.Quantile; profile == nil {
			profile = []float64{1}
		}
	}
	deviation := g.node(g.newName(), "Gemm", transposeFirst, sizes(), g.row(profile))
	g.output(g.reserve(name+"_sd"), deviation, e.Width(), nil)
	g.output(g.reserve(name+"_lower"), g.add(name, g.mul(deviation, g.column(-quantile))), e.Width(), e.Limits)
	g.output(g.reserve(name+"_upper"), g.add(name, g.mul(deviation, g.column(quantile))), e.Width(), e.Limits)
}

// deviation returns the one row of an output's deviations, in its units or norm.
func (g *graph) deviation(s scored, ones, coordinates string, d *model.Deviation) string {
	p := gp.NewPosterior(d.Covariance(), d.Nugget)
	correlations, zero, nugget := g.correlations(coordinates, p.Covariance), g.column(0), g.column(p.Nugget)
	// left returns the nugget and the part of a unit variance that is not explained.
	left := func(explained string) string { return g.add(g.op("Max", g.op("Sub", ones, explained), zero), nugget) }
	whitened := g.op("Gemm", g.matrix(p.Inverse.RawMatrix()), correlations)
	variance, near := left(g.sumRows(g.mul(whitened, whitened))), g.op("Div", ones, left(correlations))
	residuals := g.op("Div", g.op("Gemm", g.row(d.Residuals), near), g.sumRows(near))

	disagreement := g.mul(ones, g.column(d.Floor))
	for _, member := range s.members {
		distance := g.op("Sub", member, s.scores)
		square := g.sumRows(g.mul(distance, distance))
		disagreement = g.add(disagreement, g.mul(square, g.column(1/float64(len(s.members)))))
	}
	level := g.mul(ones, zero)
	if d.Spread > 0 {
		level = g.op("Div", g.add(s.scores, g.column(-d.Center)), g.column(d.Spread))
	}
	signs := g.stack(ones, g.op("Log", variance), g.op("Log", residuals), g.op("Log", disagreement), level,
		g.mul(level, level), coordinates)
	logarithm := g.op("Gemm", g.row(d.Coefficients), g.clip(signs, d.Min, d.Max))
	untested := g.mul(g.op("Max", g.add(variance, g.column(-d.Tested)), zero), g.column(d.Scale))
	size := g.op("Min", g.op("Exp", logarithm), g.column(d.Most))
	return g.op("Sqrt", g.add(g.mul(size, size), untested))
}

// sumRows returns one row.
func (g *graph) sumRows(x string) string {
	return g.op("ReduceSum", x, constant(g, elementInt64, []int64{0}, 1))
}
