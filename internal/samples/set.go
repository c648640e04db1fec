// Package samples reads simulation results from the files that engineers have.
package samples

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples/gram"
	"example.com/surrogate-operator/model/manifest"
)

// File is a sample file or a Gram matrix, on a disk or in a bucket.
type File struct {
	// Name is the path that patterns match and messages show, with forward slashes.
	Name string
	Size int64
	Open func(context.Context) (io.ReadCloser, error)
}

// InMemory returns the file with some content.
func InMemory(name string, data []byte) File {
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return File{Name: name, Size: int64(len(data)), Open: open}
}

// Set is the samples that a recipe selects, with a row for each run.
type Set struct {
	Inputs []Input
	// Points has a column for each input, in the user's units. Every value is finite.
	// A categorical input has the index of its level.
	Points  *mat.Dense
	Outputs []Output
	// Origins says where each run was read. It is nil for a set that came from no file.
	Origins []manifest.Origin
	// Groups, if the recipe names a group, gives the same number to the runs of each.
	Groups []int
	// Fidelities, if the recipe names a fidelity, is 0 for each run of the target, and numbers the others' from 1.
	Fidelities []int
	// Correlations are as declared.
	Correlations []recipe.Correlation
	// Data holds the counts and notes of the reading.
	Data manifest.Data
}

// Input is one input column and its declared distribution, if any.
// That of a column of text is categorical, declared or not, and a categorical one always lists its levels.
type Input struct {
	Name string
	Law  recipe.Law
}

// Output is one scalar result or one field.
type Output struct {
	Name string
	// Columns names a field's values. It is nil for a scalar.
	Columns []string
	// Values has an entry for each row of the set: one value for a scalar, many
	// for a field, and nil for a run that failed. Every value is finite.
	Values [][]float64
	// Gram defines a field's norm. Nil is the identity.
	Gram Gram
	// Noise and DiscretizationError are as declared.
	Noise, DiscretizationError float64
	// Limits are as declared.
	Limits *recipe.Limits
	// Gradients, if the recipe names them, has an entry for each row: a derivative for each of the set's
	// inputs, with NaN for one that is absent, or nil for a run with none.
	Gradients [][]float64
	// Coordinates holds the position of each of a curve's values along it.
	Coordinates []float64
	// ResamplingError is the root-mean-square error, in the field's norm, of resampling the curves.
	ResamplingError float64
}

// Gram is a symmetric matrix of a field's size, known by its products.
type Gram = gram.Matrix

// TargetRows returns the rows of the target fidelity, or nil if the set has no others.
func (s *Set) TargetRows() []int {
	rows := []int{}
	for row, fidelity := range s.Fidelities {
		if fidelity == 0 {
			rows = append(rows, row)
		}
	}
	if len(rows) == len(s.Fidelities) {
		return nil
	}
	return rows
}

// Target returns the set of the runs of the target fidelity, of which there must be some. It shares their values.
func (s *Set) Target() *Set {
	rows := s.TargetRows()
	if rows == nil {
		return s
	}
	target := *s
	target.Points, target.Outputs = mat.NewDense(len(rows), len(s.Inputs), nil), slices.Clone(s.Outputs)
	for i, row := range rows {
		target.Points.SetRow(i, s.Points.RawRowView(row))
	}
	target.Origins, target.Groups, target.Fidelities = pick(s.Origins, rows), pick(s.Groups, rows), nil
	for k, o := range s.Outputs {
		target.Outputs[k].Values, target.Outputs[k].Gradients = pick(o.Values, rows), pick(o.Gradients, rows)
	}
	return &target
}

// note adds a note that lists the items, if there are any.
func (s *Set) note(reason, format string, items ...string) {
	if len(items) > 0 {
		s.Data.Notes = append(s.Data.Notes, manifest.Note{Reason: reason, Message: fmt.Sprintf(format, List(items))})
	}
}
