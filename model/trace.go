package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/num/dual"

	"example.com/surrogate-operator/model/law"
)

// trace is one evaluation in dual numbers, which carry each quantity's derivative
// along a direction. Running it backwards gives a gradient, and with it a Hessian action.
type trace struct {
	*program
	coordinates law.Coordinates
	inputs      int
	// slopes are those of each coordinate in its input.
	slopes  []dual.Number
	members []memberTrace
	// along holds the derivative of each score along the direction.
	along []float64
	// free is 0 for each value that a limit holds, and 1 for the others.
	free []float64
}

// memberTrace is that of a polynomial or a kernel: a transform of a linear combination of features.
type memberTrace struct {
	// coefficients has a row for each mode, and a column for each feature.
	coefficients mat.Matrix
	// slope is that of the member's weighted share of the blend in the combination.
	slope dual.Number
	// back takes weights for the features to the gradient in the coordinates.
	back func(weights []dual.Number) []dual.Number
}

// trace evaluates an output at x. A nil direction stands for zero.
func (m *Model) trace(output int, x, direction []float64) *trace {
	mustHaveLength("the point", x, len(m.Manifest.Inputs))
	p, coordinates := m.compile().programs[output], m.compile().coordinates
	t := &trace{
		program: p, coordinates: coordinates, inputs: len(x),
		slopes: make([]dual.Number, len(coordinates)), along: make([]float64, p.rank),
		free: slices.Repeat([]float64{1}, p.Width()),
	}
	if p.rank == 0 {
		return t
	}
	at, along := make([]float64, len(coordinates)), make([]float64, len(coordinates))
	for k, c := range coordinates {
		if direction != nil {
			along[k] = direction[c.Input]
		}
		first, second := c.Slopes(x[c.Input])
		t.slopes[k] = dual.Number{Real: first, Emag: second * along[k]}
		at[k], along[k] = c.Value(x[c.Input]), first*along[k]
	}
	weight := 1.0
	if p.Blend != nil {
		weight = p.Blend.Polynomial
	}
	features, back := p.tracePolynomial(at, along)
	t.add(weight, p.Transform.Slopes, make([]float64, p.rank), features,
		memberTrace{coefficients: p.Coefficients.T(), back: back})
	for _, k := range p.kernels {
		features, back := k.covariance.Trace(at, along)
		if k.Motion != nil {
			curve, toKernel := k.traceMotion(features)
			through := func(weights []dual.Number) []dual.Number { return back(toKernel(weights)) }
			t.add(k.Weight, k.Transform.Slopes, k.Motion.Offset, curve,
				memberTrace{coefficients: k.Motion.Projection, back: through})
			continue
		}
		t.add(k.Weight, k.slopes, k.Mean, features, memberTrace{coefficients: k.Coefficients, back: back})
	}
	if p.Limits != nil {
		p.point(t.free, at, make([]float64, p.pointScratch()))
		for i, value := range t.free {
			if t.free[i] = 0; p.low < value && value < p.high {
				t.free[i] = 1
			}
		}
	}
	return t
}

// add adds a member to the scores.
func (t *trace) add(
	weight float64, slopes func(float64) (first, second float64), means []float64, features []dual.Number,
	member memberTrace,
) {
	for mode, mean := range means {
		sum := dual.Number{Real: mean}
		for j, feature := range features {
			sum = dual.Add(sum, dual.Scale(member.coefficients.At(mode, j), feature))
		}
		first, second := slopes(sum.Real)
		member.slope = dual.Scale(weight, dual.Number{Real: first, Emag: second * sum.Emag})
		t.along[mode] += member.slope.Real * sum.Emag
	}
	t.members = append(t.members, member)
}

// tracePolynomial returns the terms' features, and the way back from them.
func (p *program) tracePolynomial(at, along []float64) ([]dual.Number, func([]dual.Number) []dual.Number) {
	values, slopes := make([]dual.Number, len(p.Variables)), make([]dual.Number, len(p.Variables))
	for k := range values {
		v := &p.Variables[k]
		s, ds := v.Position(at), v.Position(along)
		first, second := v.Slopes(s)
		values[k] = dual.Number{Real: v.Value(s), Emag: first * ds}
		slopes[k] = dual.Number{Real: first, Emag: second * ds}
	}
	var features []dual.Number
	var back func([]dual.Number) []dual.Number
	if p.Network != nil {
		features, back = traceLayers(p.Network, values)
	} else {
		features, back = p.circuit.Trace(values)
	}
	return features, func(weights []dual.Number) []dual.Number {
		gradient := make([]dual.Number, len(at))
		for k, byValue := range back(weights) {
			v, byPosition := &p.Variables[k], dual.Mul(byValue, slopes[k])
			for i, coordinate := range v.Inputs {
				gradient[coordinate] = dual.Add(gradient[coordinate], dual.Scale(v.Weights[i], byPosition))
			}
		}
		return gradient
	}
}

// mode returns what a unit score adds to the output's values.
func (t *trace) mode(mode int) []float64 {
	if !t.IsField() {
		return []float64{1}
	}
	return t.Modes.RawRowView(mode)
}

// modeWeights turns weights for the output's values into weights for its modes.
func (t *trace) modeWeights(weights []float64) []float64 {
	mustHaveLength("weights", weights, t.Width())
	weights = floats.MulTo(make([]float64, len(weights)), weights, t.free)
	byMode := make([]float64, t.rank)
	for mode := range byMode {
		byMode[mode] = floats.Dot(t.mode(mode), weights)
	}
	return byMode
}

// pullBack returns the gradient of the weighted sum of the modes, and its derivative along the direction.
func (t *trace) pullBack(modeWeights []float64) (gradient, derivative []float64) {
	gradient, derivative = make([]float64, t.inputs), make([]float64, t.inputs)
	for _, member := range t.members {
		_, features := member.coefficients.Dims()
		weights := make([]dual.Number, features)
		for mode, weight := range modeWeights {
			for j := 0; j < features && weight != 0; j++ {
				weights[j] = dual.Add(weights[j], dual.Scale(weight*member.coefficients.At(mode, j), member.slope))
			}
		}
		for k, byCoordinate := range member.back(weights) {
			input, byInput := t.coordinates[k].Input, dual.Mul(byCoordinate, t.slopes[k])
			gradient[input] += byInput.Real
			derivative[input] += byInput.Emag
		}
	}
	return gradient, derivative
}
