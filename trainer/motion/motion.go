// Package motion is the learner of curves whose front, pulse or phase moves with the inputs.
//
// Such curves need many modes, whose scores wave quickly. So each is first shifted and stretched onto a common
// template (curve registration). The shift, the stretch and a few modes of what is left are smooth in the inputs.
package motion

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/field"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

// Positions returns those of a field's values from 0 to 1, or nil if it is not to be tried as a curve.
func Positions(o *samples.Output) []float64 {
	const fewest, most = 16, 2048
	if len(o.Columns) < fewest || len(o.Columns) > most {
		return nil
	}
	if o.Coordinates == nil {
		return floats.Span(make([]float64, len(o.Columns)), 0, 1)
	}
	positions, first, last := make([]float64, len(o.Coordinates)), o.Coordinates[0], o.Coordinates[len(o.Coordinates)-1]
	for i, x := range o.Coordinates {
		if positions[i] = (x - first) / (last - first); i > 0 && !(positions[i] > positions[i-1]) {
			return nil
		}
	}
	return positions
}

// Learner returns the learner of a field's scores on the given modes.
func (f *Feature) Learner(r *field.Reduction, gram samples.Gram) method.Learner {
	projection := mat.DenseCopyOf(r.Modes)
	offset := make([]float64, projection.RawMatrix().Rows)
	for mode := range offset {
		if gram != nil {
			gram.Apply(projection.RawRowView(mode), r.Modes.RawRowView(mode))
		}
		offset[mode] = -floats.Dot(projection.RawRowView(mode), r.Offset)
	}
	fit := func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
		var scores, table mat.Dense
		scores.Apply(func(_, mode int, v float64) float64 {
			return p.Scaling.Center[mode] + p.Scaling.Scale*v
		}, p.Values)
		table.Mul(&scores, r.Modes)
		rows := make([][]float64, table.RawMatrix().Rows)
		for i := range rows {
			rows[i] = table.RawRowView(i)
			floats.Add(rows[i], r.Offset)
		}
		m := &model.Motion{Positions: f.positions, Projection: projection, Offset: offset}
		values, units, err := f.describe(m, rows)
		if err != nil {
			return nil, err
		}
		return learn(ctx, p, m, values, units)
	}
	return method.Learner{Name: "AlignedKriging", Learn: fit}
}

// describe gives the motion its shapes. It returns each curve's place, stretch and weights (rows), and about
// how much a unit of each changes a curve.
func (f *Feature) describe(m *model.Motion, rows [][]float64) (values *mat.Dense, units []float64, err error) {
	const mostShapes = 24
	curves, s := f.register(m.Positions, rows)
	aligned, _ := align(curves, s).complete(mostShapes)
	shapes, err := field.Reduce(aligned, nil)
	if err != nil {
		return nil, nil, err
	}
	// The first shape is the mean, with a weight of 1.
	all, count := shapes.Offset, 0
	for ; shapes.Modes != nil && count < min(shapes.Modes.RawMatrix().Rows, mostShapes); count++ {
		all = slices.Concat(all, shapes.Modes.RawRowView(count))
	}
	m.Origin, m.Shapes = -s.first/s.step, mat.NewDense(1+count, len(shapes.Offset), all)
	values = mat.NewDense(len(curves), model.Moves+1+count, nil)
	var byPlace, byStretch float64
	for i := range curves {
		c, row := &curves[i], values.RawRowView(i)
		if row[0], row[1], row[2] = c.place, c.stretch/s.step, 1; count > 0 {
			copy(row[model.Moves+1:], shapes.Scores.RawRowView(i))
		}
		for _, t := range m.Positions {
			slope := c.spline.PredictDerivative(t) / math.Sqrt(float64(len(curves)))
			byPlace, byStretch = math.Hypot(byPlace, slope), math.Hypot(byStretch, slope*(t-c.place)/row[1])
		}
	}
	units = slices.Repeat([]float64{math.Sqrt(s.step * float64(len(m.Positions)))}, model.Moves+1+count)
	units[0], units[1] = max(byPlace, 1e-150), max(byStretch, 1e-150)
	return values, units, nil
}

// learn fits one Gaussian process to the values, each weighed by its unit.
func learn(ctx context.Context, p *method.Problem, m *model.Motion, values *mat.Dense,
	units []float64) (*method.Predictor, error) {
	values.Apply(func(_, k int, v float64) float64 { return v * units[k] }, values)
	q := *p
	q.Values, q.Scaling, q.Noise = values, method.Standardize(values), 0
	if q.Mean, q.Unit = q.Scaling.Center, q.Scaling.Scale; q.Unit == 0 {
		return method.Constant(p.Mean), nil
	}
	fitted, err := kriging.Learners()[0].Learn(ctx, &q)
	if err != nil {
		return nil, err
	}
	k := fitted.Expansion.Blend.Kernels[0]
	k.Coefficients.Apply(func(v, _ int, c float64) float64 { return c / units[v] }, k.Coefficients)
	k.Mean, k.Motion = floats.DivTo(k.Mean, k.Mean, units), m
	predictor := method.Constant(make([]float64, len(m.Offset)))
	predictor.Expansion.Blend = &model.Blend{Constant: make([]float64, len(m.Offset)), Kernels: []model.Kernel{k}}
	predictor.Fit, predictor.Start = fitted.Fit, fitted.Start
	return predictor, nil
}
