package model

import (
	"fmt"
	"math"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/manifest"
)

// Width returns the number of values in a prediction.
func (m *Model) Width() int { return m.compile().starts[len(m.Expansions)] }

// Span returns the place of an output's values in a prediction.
func (m *Model) Span(output int) (from, to int) {
	starts := m.compile().starts
	return starts[output], starts[output+1]
}

// Columns names the values of a prediction: a scalar by its name, and a field by its columns.
func (m *Model) Columns() []string {
	var names []string
	for k := range m.Expansions {
		if e := &m.Expansions[k]; e.IsField() {
			names = append(names, e.Columns...)
		} else {
			names = append(names, m.Manifest.Outputs[k].Name)
		}
	}
	return names
}

// CheckPoint returns an error if the model has no value at x.
func (m *Model) CheckPoint(x []float64) error {
	if len(x) != len(m.Manifest.Inputs) {
		return fmt.Errorf("the point has %d values, but the model has %d inputs", len(x), len(m.Manifest.Inputs))
	}
	for i, value := range x {
		switch in := &m.Manifest.Inputs[i]; {
		case math.IsNaN(value) || math.IsInf(value, 0):
			return fmt.Errorf("input %q is %v, and must be a finite number", in.Name, value)
		case in.Levels() != nil && !in.IsLevel(value) && value != manifest.Unseen:
			return fmt.Errorf("input %q is %v, and must be the index of one of its levels %q",
				in.Name, value, in.Levels())
		case in.Log && value <= 0:
			return fmt.Errorf("input %q is %v, and must be positive because the model uses its logarithm",
				in.Name, value)
		}
	}
	return nil
}

// Extrapolates reports whether x is outside the range that the model was trained for,
// or where the simulator fails. The error bound says nothing of such a point.
//
// After the inputs, x may have a value for each of Manifest.Constants, or NaN where it has none.
func (m *Model) Extrapolates(x []float64) bool { return m.Outside(x) >= 0 || m.Fails(x) }

// Outside returns the place in x of the first value that is outside the trained range, or -1.
func (m *Model) Outside(x []float64) int {
	for i := range m.Manifest.Inputs {
		if !m.Manifest.Inputs[i].Covers(x[i]) {
			return i
		}
	}
	for k, c := range m.Manifest.Constants {
		if i := len(m.Manifest.Inputs) + k; i < len(x) && c.Differs(x[i]) {
			return i
		}
	}
	return -1
}

// Interval returns a prediction interval of one width for all points, around a predicted value of a scalar output.
// There is none for a field, or when the samples were too few. PredictUncertain gives each point its own.
func (m *Model) Interval(output int, value float64) (low, high float64, ok bool) {
	radius, p := m.Manifest.Outputs[output].Interval, m.compile().programs[output]
	if radius == nil || p.IsField() {
		return 0, 0, false
	}
	return p.limit(value - *radius), p.limit(value + *radius), true
}

// Predict returns the prediction at x. It is stored in dst, which is allocated
// if it is nil and must otherwise be Width long. Nothing else is allocated.
func (m *Model) Predict(dst, x []float64) []float64 {
	c, width := m.compile(), m.Width()
	if dst == nil {
		dst = make([]float64, width)
	}
	mustHaveLength("dst", dst, width)
	mustHaveLength("the point", x, len(m.Manifest.Inputs))
	scratch := c.points.Get().(*[]float64)
	t, rest := (*scratch)[:len(c.coordinates)], (*scratch)[len(c.coordinates):]
	c.coordinates.Point(t, x)
	for k, p := range c.programs {
		p.point(dst[c.starts[k]:c.starts[k+1]], t, rest)
	}
	c.points.Put(scratch)
	return dst
}

func mustHaveLength(name string, values []float64, length int) {
	if len(values) != length {
		panic(fmt.Sprintf("model: %s has length %d, not %d", name, len(values), length))
	}
}

func (p *program) pointScratch() int {
	size := len(p.Terms) + len(p.Variables)
	switch {
	case p.rank == 0:
		return 0
	case p.Network != nil:
		size += p.Network.Scratch()
	default:
		size += p.circuit.Slots
	}
	for _, k := range p.kernels {
		size = max(size, k.scratch())
	}
	return p.rank + size
}

// point sets dst to the output's values at the coordinates t.
func (p *program) point(dst, t, scratch []float64) {
	scores, scratch := scratch[:p.rank], scratch[p.rank:]
	if p.rank > 0 {
		p.polynomialPoint(scores, t, scratch)
	}
	for mode := 0; p.Blend != nil && mode < p.rank; mode++ {
		scores[mode] = p.Blend.Constant[mode] + p.Blend.Polynomial*scores[mode]
	}
	for _, k := range p.kernels {
		k.addPoint(scores, t, scratch)
	}
	if p.IsField() {
		copy(dst, p.Offset)
		for mode, score := range scores {
			kernel.Axpy(score, p.Modes.RawRowView(mode), dst)
		}
	} else {
		dst[0] = scores[0]
	}
	if p.Limits != nil {
		p.limitAll(dst)
	}
}

// polynomialPoint sets the polynomial's own scores.
func (p *program) polynomialPoint(scores, t, scratch []float64) {
	features, scratch := scratch[:len(p.Terms)], scratch[len(p.Terms):]
	values, scratch := scratch[:len(p.Variables)], scratch[len(p.Variables):]
	for k := range values {
		values[k] = p.Variables[k].Value(p.Variables[k].Position(t))
	}
	if p.Network != nil {
		p.Network.Point(features, values, scratch)
	} else {
		p.circuit.Features(features, values, scratch)
	}
	if p.rank == 1 {
		scores[0] = p.Transform.Undo(kernel.Dot(features[1:], p.coefficients[1:]) + features[0]*p.coefficients[0])
		return
	}
	clear(scores)
	for j, feature := range features {
		kernel.Axpy(feature, p.coefficients[j*p.rank:][:p.rank], scores)
	}
}
