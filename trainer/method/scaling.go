package method

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model"
)

// Scaling maps an output y to the values of a problem: (Transform.Apply(y) - Center) / Scale.
type Scaling struct {
	Transform model.Transform
	// Center has an entry for each mode.
	Center []float64
	// Scale is 0 if the output does not vary.
	Scale float64
}

// Standardize centres the columns and scales the rows to a mean squared norm of 1, in place.
// The matrix is no slice of a wider one.
func Standardize(values *mat.Dense) Scaling {
	m, rank := values.Dims()
	s := Scaling{Transform: model.Transform{Kind: recipe.TransformNone}, Center: make([]float64, rank)}
	data, mean := values.RawMatrix().Data[:m*rank], make([]float64, rank)
	// The mean of equal rows is rounded, and what that left of them would be magnified to a norm of 1.
	if slices.Equal(data[rank:], data[:len(data)-rank]) {
		copy(s.Center, data)
		clear(data)
		return s
	}
	// The second pass removes the rounding error of a large mean.
	for range 2 {
		if rank == 1 {
			mean[0] = kernel.Dot(data, slices.Repeat([]float64{1 / float64(m)}, m))
			floats.AddConst(-mean[0], data)
		} else {
			clear(mean)
			for row := range slices.Chunk(data, rank) {
				kernel.Axpy(1/float64(m), row, mean)
			}
			for row := range slices.Chunk(data, rank) {
				kernel.Axpy(-1, mean, row)
			}
		}
		floats.Add(s.Center, mean)
	}
	if s.Scale = floats.Norm(data, 2) / math.Sqrt(float64(m)); s.Scale > 0 {
		floats.Scale(1/s.Scale, data)
	}
	return s
}

// Transformed returns a scalar output's values under a log or reciprocal
// transform about the given shift. It returns nil unless they all lie on one side
// of the shift. The transform is clamped to the samples' own range.
func Transformed(raw []float64, kind recipe.Transform, shift float64) (*mat.Dense, Scaling) {
	t := model.Transform{Kind: kind, Sign: math.Copysign(1, raw[0]-shift), Shift: shift}
	values := make([]float64, len(raw))
	for i, y := range raw {
		if values[i] = t.Sign * (y - shift); !(values[i] >= 0x1p-1022 && values[i] <= math.MaxFloat64) {
			return nil, Scaling{}
		}
	}
	if kind == recipe.TransformLog {
		kernel.Log(values)
	} else {
		for i, distance := range values {
			values[i] = 1 / distance
		}
	}
	t.Min, t.Max = floats.Min(values), floats.Max(values)
	column := mat.NewDense(len(raw), 1, values)
	s := Standardize(column)
	s.Transform = t
	return column, s
}

// Output returns the output, or its score on a mode, that a problem's value stands for.
func (s Scaling) Output(value float64, mode int) float64 {
	return s.Transform.Undo(s.Center[mode] + s.Scale*value)
}

// Unit returns the size in the user's units of a unit change in the problem's
// values, as a root mean square over a scalar output's samples.
func (s Scaling) Unit(raw []float64) float64 {
	if s.Transform.Kind == recipe.TransformNone {
		return s.Scale
	}
	slopes := make([]float64, len(raw))
	for i, y := range raw {
		slopes[i] = s.Slope(y)
	}
	return floats.Norm(slopes, 2) / math.Sqrt(float64(len(raw)))
}

// Slope returns the size in the user's units of a unit change in the problem's values, at the output y.
func (s Scaling) Slope(y float64) float64 {
	switch distance := y - s.Transform.Shift; s.Transform.Kind {
	case recipe.TransformLog:
		return s.Scale * math.Abs(distance)
	case recipe.TransformReciprocal:
		return s.Scale * distance * distance
	default:
		return s.Scale
	}
}

// Reach returns the multiple for Widen of a fit with the given relative error. The better it is, the further it may go.
func Reach(relativeError, least float64) float64 { return min(max(0.1/relativeError, least), 1e6) }

// Widen stretches a transform's clamp from the samples' range to what predictions may reach.
// On the side where the output grows without limit, that makes the range the given multiple of itself.
// On the other, it goes nearly all the way to the singularity.
func Widen(t model.Transform, multiple float64) model.Transform {
	const far = 1000
	switch t.Kind {
	case recipe.TransformLog:
		rise := math.Log(multiple - (multiple-1)*math.Exp(t.Min-t.Max))
		t.Min, t.Max = t.Min-math.Log(far*multiple), min(t.Max+rise, 700)
	case recipe.TransformReciprocal:
		t.Min, t.Max = t.Min/(multiple-(multiple-1)*t.Min/t.Max), t.Max*far*multiple
	default:
	}
	return t
}
