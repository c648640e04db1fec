package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// maxDegree is far above any degree that a fit uses. Some work grows with its square.
const maxDegree = 1024

// Check reports the first way in which the model's parts do not fit together.
// After nil, no evaluation or analysis panics. A loaded model has been checked.
func (m *Model) Check() error {
	inputs, outputs := m.Manifest.Inputs, m.Manifest.Outputs
	if len(inputs) == 0 || len(outputs) == 0 || len(m.Expansions) != len(outputs) {
		return fmt.Errorf("it has %d inputs, %d outputs and %d expansions",
			len(inputs), len(outputs), len(m.Expansions))
	}
	for i := range inputs {
		if err := law.Check(&inputs[i]); err != nil {
			return err
		}
		if r := inputs[i].Range; !(r.Min <= r.Max) {
			return fmt.Errorf("input %q has an empty range", inputs[i].Name)
		}
	}
	for k, c := range m.Manifest.Constants {
		if c.Place < 0 || c.Place > len(inputs)+k || k > 0 && c.Place <= m.Manifest.Constants[k-1].Place {
			return fmt.Errorf("constant %q is out of place", c.Name)
		}
	}
	points, columns := dimensions(m.Points)
	if m.Points != nil && (columns != len(inputs) || !finiteMatrix(m.Points)) {
		return errors.New("the sample points are not finite, or lack a column for each input")
	}
	coordinates := len(law.CoordinatesOf(inputs))
	if err := joint.Check(&m.Manifest, m.Points != nil); err != nil {
		return err
	}
	for k, output := range outputs {
		e := &m.Expansions[k]
		err := errors.Join(e.checkBasis(coordinates), e.checkValues(output), e.Transform.check(e.IsField()))
		if err == nil {
			err = errors.Join(
				e.HeldOut.check(points, e.Width()), e.checkBlend(coordinates), e.checkDeviation(coordinates))
		}
		if err != nil {
			return fmt.Errorf("output %q: %w", output.Name, err)
		}
	}
	return m.checkRuns(coordinates)
}

func (e *Expansion) checkBasis(inputs int) error {
	for i := range e.Variables {
		if err := checkVariable(&e.Variables[i], inputs); err != nil {
			return fmt.Errorf("variable %d: %w", i, err)
		}
	}
	for j, term := range e.Terms {
		if (j == 0) != (len(term) == 0) {
			return errors.New("the first term, and no other, must be the constant")
		}
		previous := -1
		for _, f := range term {
			if f.Variable <= previous || f.Variable >= len(e.Variables) || f.Degree < 1 ||
				f.Degree > e.Variables[f.Variable].Family.Degree() {
				return fmt.Errorf("term %d has a factor out of order, or one that no variable defines", j)
			}
			previous = f.Variable
		}
	}
	if e.Network != nil {
		return e.Network.Validate(len(e.Variables), len(e.Terms))
	}
	return nil
}

func checkVariable(v *basis.Variable, inputs int) error {
	switch {
	case len(v.Inputs) == 0 || len(v.Weights) != len(v.Inputs) || slices.Min(v.Inputs) < 0 ||
		slices.Max(v.Inputs) >= inputs:
		return errors.New("it does not have a weight for each of its inputs, or names one that does not exist")
	case !finite(v.Weights...) || !finite(v.Min, v.Max, v.Bend) || v.Min > v.Max || 1+v.Bend*v.Min <= 0 ||
		1+v.Bend*v.Max <= 0:
		return errors.New("it is not defined over its range")
	case v.Clamp != nil && (!finite(v.Clamp[:]...) || v.Clamp[0] > v.Clamp[1]):
		return errors.New("its clamp is no interval")
	case len(v.Family.B) != len(v.Family.A) || v.Family.Degree() > maxDegree ||
		!finite(v.Family.A...) || !finite(v.Family.B...) ||
		slices.ContainsFunc(v.Family.B, func(b float64) bool { return b <= 0 }):
		return errors.New("its recurrence defines no polynomials")
	}
	return nil
}

func (e *Expansion) checkValues(output manifest.Output) error {
	terms, rank := dimensions(e.Coefficients)
	modes, width := dimensions(e.Modes)
	constantField := e.IsField() && e.Modes == nil
	switch {
	case len(e.Offset) != output.Width || len(e.Columns) != output.Width:
		return fmt.Errorf("it has %d offsets and %d column names for a width of %d", len(e.Offset),
			len(e.Columns), output.Width)
	case e.Modes != nil && (width != output.Width || modes != rank || modes == 0):
		return errors.New("its modes match neither its width nor its coefficients")
	case !constantField && (terms == 0 || terms != len(e.Terms) || (!e.IsField() && rank != 1)):
		return fmt.Errorf("it has %d by %d coefficients for %d terms", terms, rank, len(e.Terms))
	case !finiteMatrix(e.Coefficients) || !finiteMatrix(e.Modes) || !finite(e.Offset...):
		return errors.New("it has coefficients or modes that are not finite")
	case (e.Priors != nil && len(e.Priors) != len(e.Terms)) ||
		slices.ContainsFunc(e.Priors, func(p float64) bool { return !(p >= 0) }):
		return errors.New("its priors do not match its terms")
	}
	return nil
}

func (t Transform) check(field bool) error {
	switch t.Kind {
	case "", recipe.TransformNone:
		return nil
	case recipe.TransformLog, recipe.TransformReciprocal:
		pole := t.Kind == recipe.TransformReciprocal && t.Min <= 0 && t.Max >= 0
		if !field && math.Abs(t.Sign) == 1 && t.Min <= t.Max && !pole && finite(t.Undo(t.Min), t.Undo(t.Max)) {
			return nil
		}
	}
	return errors.New("its transform is unknown, or cannot be undone")
}

func (h HeldOut) check(points, width int) error {
	n := len(h.Points)
	if k := len(h.Curves); k > 0 && (!hasShape(h.ActualCurves, k, width) || !hasShape(h.PredictedCurves, k, width) ||
		slices.Min(h.Curves) < 0 || slices.Max(h.Curves) >= n) {
		return errors.New("its held-out curves do not match its width")
	}
	if len(h.Actual) != n || len(h.Predicted) != n || len(h.Distances) != n ||
		!finite(h.Actual...) || !finite(h.Predicted...) || !finite(h.Distances...) ||
		slices.ContainsFunc(h.Points, func(row int) bool { return row < 0 || row >= points }) {
		return errors.New("its held-out results are not finite, or do not match the sample points")
	}
	return nil
}

func dimensions(m *mat.Dense) (rows, columns int) {
	if m == nil {
		return 0, 0
	}
	return m.Dims()
}

// hasShape reports whether m has the given dimensions and finite entries.
func hasShape(m *mat.Dense, rows, columns int) bool {
	r, c := dimensions(m)
	return m != nil && r == rows && c == columns && finiteMatrix(m)
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) })
}

func finiteMatrix(m *mat.Dense) bool {
	rows, _ := dimensions(m)
	for i := range rows {
		if !finite(m.RawRowView(i)...) {
			return false
		}
	}
	return true
}
