// Package gp evaluates a Gaussian process: its covariance, and its posterior given some centres.
//
// The covariance is a product. One factor is the Matérn 5/2 function of the distance in all the radial
// features. Each other feature has a factor of its own, 1 - share + share × Matérn 3/2. Small shares make
// that product nearly additive, so it is the kernel form of a weighted hyperbolic cross.
package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// Feature is a coordinate in which distance is measured: a warp of the position
//
//	s = sum of Weights[i] * t[Inputs[i]],
//
// for standardised inputs t. Its value is Offset + Slope s, plus its hinges and its steps.
type Feature struct {
	Inputs  []int     `json:"inputs"`
	Weights []float64 `json:"weights"`
	Offset  float64   `json:"offset,omitempty"`
	Slope   float64   `json:"slope"`
	// Hinges change the slope. Each adds Height * sqrt((s - At)^2 + Width^2).
	Hinges []Knot `json:"hinges,omitempty"`
	// Steps part the two sides of a jump. Each adds Height * tanh((s - At) / Width).
	Steps []Knot `json:"steps,omitempty"`
	// Share is 0 for a radial feature, and below 1 for the others.
	Share float64 `json:"share,omitempty"`
}

// Knot is a place where a warp changes.
type Knot struct {
	At     float64 `json:"at"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Hinge returns the rounded distance of s from the knot.
func (k Knot) Hinge(s float64) float64 { return math.Sqrt((s-k.At)*(s-k.At) + k.Width*k.Width) }

// Steps sets dst to a step of height 1 at each of the positions.
func (k Knot) Steps(dst, positions []float64) {
	for j, s := range positions {
		dst[j] = (s - k.At) / k.Width
	}
	kernel.Tanh(dst)
}

// Radial reports whether the feature is part of the common distance.
func (f *Feature) Radial() bool { return f.Share == 0 }

// Position returns s at the standardised inputs t.
func (f *Feature) Position(t []float64) (s float64) {
	for i, input := range f.Inputs {
		s += f.Weights[i] * t[input]
	}
	return s
}

// Positions sets dst to s at each of the points (columns).
func (f *Feature) Positions(dst []float64, points *mat.Dense) {
	floats.ScaleTo(dst, f.Weights[0], points.RawRowView(f.Inputs[0]))
	for i, input := range f.Inputs[1:] {
		floats.AddScaled(dst, f.Weights[i+1], points.RawRowView(input))
	}
}

// Value returns the feature's value at the position s.
func (f *Feature) Value(s float64) float64 {
	u := f.Offset + f.Slope*s
	for _, k := range f.Hinges {
		u += k.Height * k.Hinge(s)
	}
	for _, k := range f.Steps {
		step := [1]float64{(s - k.At) / k.Width}
		kernel.Tanh(step[:])
		u += k.Height * step[0]
	}
	return u
}

// Values sets dst to Value at each of the positions, and rounds as it does. The scratch space is as long as they are.
func (f *Feature) Values(dst, positions, scratch []float64) {
	floats.AddConst(f.Offset, floats.ScaleTo(dst, f.Slope, positions))
	for _, k := range f.Hinges {
		kernel.AddHinge(dst, positions, k.At, k.Width, k.Height)
	}
	for _, k := range f.Steps {
		k.Steps(scratch, positions)
		floats.AddScaled(dst, k.Height, scratch)
	}
}

// held returns a value as the covariance takes it.
func (f *Feature) held(u float64) float64 {
	if f.Radial() {
		return u
	}
	return min(max(u, -kernel.MaxPosition), kernel.MaxPosition)
}

// Slopes returns the first and second derivatives of Value.
func (f *Feature) Slopes(s float64) (first, second float64) {
	if u := f.Value(s); f.held(u) != u {
		return 0, 0
	}
	first = f.Slope
	for _, k := range f.Hinges {
		h := k.Hinge(s)
		first, second = first+k.Height*(s-k.At)/h, second+k.Height*k.Width*k.Width/(h*h*h)
	}
	for _, k := range f.Steps {
		t := math.Tanh((s - k.At) / k.Width)
		slope := k.Height * (1 - t*t) / k.Width
		first, second = first+slope, second-2*t*slope/k.Width
	}
	return first, second
}

// Check reports the first way in which features of the given number of coordinates cannot be evaluated.
func Check(features []Feature, coordinates int) error {
	if len(features) == 0 {
		return errors.New("it has no feature")
	}
	for k, f := range features {
		numbers := append([]float64{f.Offset, f.Slope}, f.Weights...)
		for _, knot := range slices.Concat(f.Hinges, f.Steps) {
			numbers = append(numbers, knot.At, knot.Height, math.Log(knot.Width))
		}
		switch {
		case len(f.Inputs) == 0 || len(f.Weights) != len(f.Inputs) || slices.Min(f.Inputs) < 0 ||
			slices.Max(f.Inputs) >= coordinates:
			return fmt.Errorf(
				"feature %d does not have a weight for each of its inputs, or names one that does not exist", k)
		case !(floats.Norm(numbers, 1) < math.Inf(1)):
			return fmt.Errorf("feature %d has a warp that is not finite", k)
		case !(f.Share >= 0 && f.Share < 1) || k > 0 && f.Radial() && !features[k-1].Radial():
			return fmt.Errorf("feature %d has a share outside 0 to 1, or is radial and follows one that is not", k)
		}
	}
	return nil
}
