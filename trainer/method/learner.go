package method

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
)

// Learner makes a predictor from a problem, and sees nothing else. The same problem gives the same predictor.
type Learner struct {
	// Name is the member's in a manifest.
	Name  string
	Learn func(context.Context, *Problem) (*Predictor, error)
}

// Predictor is a fit, in the output's units.
type Predictor struct {
	// Expansion gives a scalar's values, or a field's scores on its modes.
	Expansion model.Expansion
	// Posterior, if present, returns the learner's posterior deviation at each point (column).
	Posterior func(points *mat.Dense) []float64
	// Check, if present, is a second opinion from a freer learner.
	Check *Predictor
	// LeaveOneOut is the root mean square of the leave-one-out residuals, with the learned hyperparameters
	// held fixed, or 0 if the learner has none. It is too small by a factor of the learner's own, so it
	// only compares one learner's fits.
	LeaveOneOut float64
	// Start is what the learner found that may help it on a larger problem. No other package looks into it.
	Start any

	Fit     manifest.Fit
	Network *manifest.Network
	Budget  manifest.Budget
}

// Predict returns a row for each point (column).
func (p *Predictor) Predict(points *mat.Dense) *mat.Dense { return p.Expansion.Scores(points) }

// IsConstant reports whether the predictor is the same at every point.
func (p *Predictor) IsConstant() bool { return p.Expansion.Blend == nil && len(p.Expansion.Terms) == 1 }

// Constant returns the predictor that has the given value for each mode.
func Constant(value []float64) *Predictor {
	return &Predictor{
		Expansion: model.Expansion{
			Terms: []basis.Term{{}}, Priors: []float64{1},
			Coefficients: mat.NewDense(1, len(value), slices.Clone(value)),
			Transform:    model.Transform{Kind: recipe.TransformNone},
		},
		Fit: manifest.Fit{Transform: recipe.TransformNone, LastStep: "Mean"},
	}
}

// Starts returns those of the problem's starts that have the given type.
func Starts[T any](p *Problem) []T {
	if p.Starts == nil {
		return nil
	}
	var starts []T
	for _, start := range p.Starts() {
		if own, ok := start.(T); ok {
			starts = append(starts, own)
		}
	}
	return starts
}
