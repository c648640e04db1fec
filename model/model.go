// Package model loads and evaluates a trained surrogate, and its derivatives.
// It has no Kubernetes dependency.
//
// A point has one value for each of Manifest.Inputs, in the user's units; that of a
// categorical input is the index of its level, which manifest.Input.Level gives. A
// prediction has the values of all outputs side by side, as Columns names them.
// Like gonum, the package panics on arguments of the wrong length; CheckPoint
// turns whatever is wrong with a user's point into an error.
package model

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/network"
)

// Model is a trained surrogate. Any number of goroutines may use it, but none
// may change or copy it once it has made a prediction.
type Model struct {
	Manifest manifest.Manifest
	// Expansions has one entry for each of Manifest.Outputs.
	Expansions []Expansion
	// Points are the distinct sample points (rows) in the user's units, with a column for each of Manifest.Inputs.
	Points *mat.Dense
	// Failures is the chance that the simulator fails. It is nil unless the inputs foretell that.
	Failures *Kernel

	failuresOnce    sync.Once
	failuresProgram *kernelProgram
	compileOnce     sync.Once
	compiled        *compiled
}

// Expansion is the model of one output. With the row of features phi, a scalar
// is Transform.Undo(phi * Coefficients), and a field is Offset + phi * Coefficients * Modes.
// With a Blend, that polynomial is one member of a sum.
type Expansion struct {
	Variables []basis.Variable
	// Terms starts with the constant.
	Terms []basis.Term
	// Network, if present, computes the features in place of the polynomials.
	Network *network.Network
	// Coefficients has a row for each term, and a column for each mode; a scalar has one.
	Coefficients *mat.Dense
	Transform    Transform

	// Blend is nil for a polynomial alone.
	Blend *Blend
	// Limits, if present, hold each predicted value.
	Limits *recipe.Limits
	// Deviation is nil for a constant output, for one whose error is unknown, and in artifact format 1.
	Deviation *Deviation

	// Columns names a field's values.
	Columns []string
	// Offset is the mean of a field's samples.
	Offset []float64
	// Modes has one row for each mode of a field. The rows are orthonormal in the field's norm.
	Modes *mat.Dense

	// Priors holds the fit's prior standard deviation for each term's coefficient, up to a common factor.
	Priors []float64
	// Observed holds a scalar's mean at each of Model.Points, or NaN where no run gave one. Format 1 lacks it.
	Observed []float64
	// HeldOut holds the cross-validation results. It is empty when there were too few samples.
	HeldOut HeldOut
}

// Width returns the number of values that the expansion predicts: 1 for a scalar.
func (e *Expansion) Width() int { return max(len(e.Offset), 1) }

// IsField reports whether the output is a field.
func (e *Expansion) IsField() bool { return len(e.Offset) > 0 }

// IsPolynomial reports whether the output is a plain sum of its terms, so that its moments may follow from their
// coefficients.
func (e *Expansion) IsPolynomial() bool {
	return e.Blend == nil && e.Limits == nil && e.Transform.IsIdentity()
}

// Rank returns the number of columns of Coefficients. It is 1 for a scalar, and 0 for a constant field.
func (e *Expansion) Rank() int {
	if e.IsField() && e.Modes == nil {
		return 0
	}
	return e.Coefficients.RawMatrix().Cols
}

// HeldOut compares samples with the predictions of fits that did not see them.
// For a field, Actual and Predicted are along its first mode.
type HeldOut struct {
	// Points are row numbers in Model.Points.
	Points    []int
	Actual    []float64
	Predicted []float64
	// Distances are the sizes of the residuals, in the output's units or norm.
	Distances []float64
	// Curves picks a few of a field's held-out samples, by their indices in Points: from the best to the worst, at even
	// steps of rank. ActualCurves and PredictedCurves have a row for each of those, and a column for each value.
	Curves                        []int
	ActualCurves, PredictedCurves *mat.Dense
}
