// Package method defines what every learner takes and gives, and what the methods that fit polynomials do.
package method

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
)

// Axis is one standardised input.
type Axis struct {
	Name string
	// Variable is the input itself. Its family is orthonormal under the input's
	// distribution, and ends at the highest degree that a fit may use.
	Variable basis.Variable
	// Measure is a quadrature rule for the distribution, in the standardised input.
	Measure basis.Measure
	// Indicators, for the indicator of a level, lists the axes of its category. They are adjacent.
	Indicators []int
}

// OpenBelow reports whether the input's distribution reaches below the range that the samples cover.
func (a *Axis) OpenBelow() bool { return slices.Min(a.Measure.Nodes) < a.Variable.Min }

// OpenAbove reports whether it reaches above that range.
func (a *Axis) OpenAbove() bool { return slices.Max(a.Measure.Nodes) > a.Variable.Max }

// Problem is one output at distinct points. A method does not change it.
type Problem struct {
	Axes []Axis
	// Points has a row for each axis and a column for each point.
	Points *mat.Dense
	// Values has a row for each point, and a column for each mode of a field;
	// a scalar has one. The columns have mean 0, and the rows have a mean squared norm of 1.
	Values *mat.Dense
	// Groups is present where the points are sweeps, and gives the same number to those of one design.
	Groups []int
	// Derivatives are a scalar's, in the order of their points. The adaptive method and the weighted LASSO use them.
	Derivatives []Derivative
	// Noise is the declared standard deviation of the measurement error, in the units of Values.
	Noise float64
	// Raw, if present, is a scalar output in the user's units. It lets the method choose a transform.
	Raw []float64
	// Mean is that of the output itself, for each mode.
	Mean []float64
	// Scaling maps the output to Values, and Unit is the size in the user's units of a unit change in them.
	Scaling Scaling
	Unit    float64
	// Final says that the predictor is to be kept, and so needs its Posterior.
	Final bool
	// Starts, if present, waits for the learner's predictors for parts of the same samples, and returns their starts.
	// A search can end in a poor optimum that one of them avoids.
	Starts func() []any
}

// At returns the problem of the points with the given indices, which ascend, under the same scaling.
func (p *Problem) At(indices []int) *Problem {
	part, runs := *p, Runs{p.Points, p.Values, p.Derivatives}.At(indices)
	part.Points, part.Values, part.Derivatives = runs.Points, runs.Values, runs.Derivatives
	if p.Groups != nil {
		part.Groups = Pick(p.Groups, indices)
	}
	if p.Raw != nil {
		part.Raw = Pick(p.Raw, indices)
	}
	return &part
}

// Under returns the problem with its raw values under a scaling that a method chose, or as it is for nil.
func (p *Problem) Under(s *Scaling) *Problem {
	if s == nil {
		return p
	}
	under := *p
	under.Values, _ = Transformed(p.Raw, s.Transform.Kind, s.Transform.Shift)
	under.Scaling, under.Unit = *s, s.Unit(p.Raw)
	under.Noise *= p.Unit / under.Unit
	return &under
}

// Variables returns the axes' own variables.
func (p *Problem) Variables() []basis.Variable {
	variables := make([]basis.Variable, len(p.Axes))
	for k, axis := range p.Axes {
		variables[k] = axis.Variable
	}
	return variables
}

// Method fits a problem. The same problem gives the same fit.
type Method func(context.Context, *Problem) (*Fit, error)

// Fit is a sum of terms that approximates a problem's values.
type Fit struct {
	Variables []basis.Variable
	// Terms starts with the constant.
	Terms []basis.Term
	// Coefficients has a row for each term, and the columns of the problem's values.
	Coefficients *mat.Dense
	// Priors holds one over each term's weight in the penalty.
	Priors []float64
	// Covariances, if present, holds for each variable the covariance of the
	// coefficients of its own terms, by degree. It is nil for a variable with none.
	Covariances []*mat.Dense
	// Errors, if present, holds draws of the fit's own error.
	Errors *Errors
	// LeaveOneOut, in the problem's own units, and Start are the predictor's.
	LeaveOneOut float64
	Start       any
	// Pruned is the norm of the terms that the method dropped as needless.
	Pruned float64
	// Scaling is present if the method chose a transform. The fit, in all of its
	// fields, is then that of the problem's raw values under this scaling.
	Scaling *Scaling
	Report  manifest.Fit
	Retrain Retrainer
}

// Retrainer solves a method's last step again for the terms at the given
// indices, on other features: a row for each of those terms, and a column for
// each point of the problem's Stencil. It returns the coefficients and the duality gap.
type Retrainer func(ctx context.Context, indices []int, features *mat.Dense) (*mat.Dense, float64, error)

// Errors are random draws of what a fit is wrong by, in its own variables.
// For a field, their size is that of all modes together.
type Errors struct {
	// Terms include those that the fit dropped, since the samples could not tell them from nothing.
	Terms []basis.Term
	// Coefficients has a row for each term, and a column for each draw.
	Coefficients *mat.Dense
}
