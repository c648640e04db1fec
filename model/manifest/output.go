package manifest

import (
	"fmt"
	"math"

	"example.com/surrogate-operator/api/recipe"
)

// Output is one scalar result or one field.
type Output struct {
	Name string `json:"name"`
	// Width is the number of values in a field, and 0 for a scalar.
	Width int `json:"width,omitempty"`
	// Samples is the number of distinct points with a value for this output.
	Samples int `json:"samples"`
	// LeftOut is the number of rows with no value for it.
	LeftOut int `json:"leftOut,omitempty"`
	// Derivatives counts those that the fit used, and CheaperRuns the other points at which it used a run of lower
	// fidelity.
	Derivatives int `json:"derivatives,omitempty"`
	CheaperRuns int `json:"cheaperRuns,omitempty"`
	// HeldOut counts the samples whose cross-validated residuals the error rests on.
	HeldOut int `json:"heldOut,omitempty"`
	Terms   int `json:"terms"`
	// Constant says that the output does not vary beyond rounding.
	Constant bool   `json:"constant,omitempty"`
	Error    Error  `json:"error"`
	Budget   Budget `json:"budget"`
	// Limits are declared, or were found where many runs sit exactly on one. No prediction or interval passes them.
	Limits *recipe.Limits `json:"limits,omitempty"`
	// Interval is the half-width of the prediction interval at Error.Confidence, in the output's units or norm.
	Interval *float64 `json:"interval,omitempty"`
	Learning Learning `json:"learning,omitzero"`
	Fit      Fit      `json:"fit"`
	Network  *Network `json:"network,omitempty"`
	// Outlier is present if one run makes up most of the error.
	Outlier *Outlier `json:"outlier,omitempty"`
}

// Outlier is a run, and its share of the squared cross-validated error.
type Outlier struct {
	Origin
	Share float64 `json:"share"`
}

// Advice says what to do about the run, as a clause.
func (o Outlier) Advice() string {
	return fmt.Sprintf("%s alone makes up %.0f%% of the squared error, so mend or exclude it if it is wrong",
		o.Origin, 100*o.Share)
}

// NoSkill reports whether the model predicted held-out runs no better than their mean does, to within one standard
// error.
func (o Output) NoSkill() bool {
	chance := 1 / math.Sqrt(2*float64(max(o.Samples, 20)))
	return !o.Constant && o.Error.Estimate != nil && *o.Error.Estimate >= 1-chance
}

// Error is a root-mean-square error over the inputs' distribution, relative to Spread.
type Error struct {
	// Estimate and Bound are absent when there are too few samples for them.
	Estimate *float64 `json:"estimate,omitempty"`
	// Bound is a one-sided confidence limit.
	Bound      *float64 `json:"bound,omitempty"`
	Confidence float64  `json:"confidence"`
	// Spread is the samples' root-mean-square distance from their mean. It turns a relative error into an absolute one.
	Spread float64 `json:"spread"`
	// Withheld says why there is no bound.
	Withheld string `json:"withheld,omitempty"`
}

// Budget holds the sources of error, each relative to Error.Spread. They are
// diagnostics and do not sum to the bound. Discretization comes on top of it.
type Budget struct {
	Approximation  float64 `json:"approximation"`
	Measurement    float64 `json:"measurement"`
	Discretization float64 `json:"discretization"`
	Optimization   float64 `json:"optimization"`
	Pruning        float64 `json:"pruning"`
	Emulation      float64 `json:"emulation"`
}

// Times returns the budget in other units.
func (b Budget) Times(factor float64) Budget {
	for _, part := range []*float64{&b.Approximation, &b.Measurement, &b.Discretization, &b.Optimization, &b.Pruning,
		&b.Emulation} {
		*part *= factor
	}
	return b
}

// Learning is how the error falls as samples are added.
type Learning struct {
	Curve []CurvePoint `json:"curve,omitempty"`
	// Rate is the observed power of the sample count. Monte Carlo's is -0.5.
	Rate float64 `json:"rate,omitempty"`
}

// CurvePoint is the relative held-out error of a fit to part of the samples.
type CurvePoint struct {
	Samples int     `json:"samples"`
	Error   float64 `json:"error"`
}

// Fit says how an output's coefficients were found.
type Fit struct {
	Method    recipe.Method    `json:"method"`
	Transform recipe.Transform `json:"transform"`
	// LastStep names the problem whose solution the coefficients are.
	LastStep string `json:"lastStep"`
	// Candidates is the number of terms that the fit chose from. It is 0 for a model with no polynomial.
	Candidates int `json:"candidates"`
	// Unpruned is the number of terms before pruning.
	Unpruned   int     `json:"unpruned"`
	Order      int     `json:"order,omitempty"`
	Lambda     float64 `json:"lambda,omitempty"`
	DualityGap float64 `json:"dualityGap,omitempty"`
	// Members are those of a blend that were fitted in every fold.
	Members []Member `json:"members,omitempty"`
	// Rank is the number of modes of a field.
	Rank int `json:"rank,omitempty"`
	// Stability is reported by LeastSquares.
	Stability *Stability `json:"stability,omitempty"`
}

// Member is one learner's part in a blend.
type Member struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	// Error is its own relative held-out error.
	Error float64 `json:"error"`
}

// Stability says how well the samples determine an index set: the mean square
// of any polynomial in it over the samples is between Alpha and Beta times its true one.
type Stability struct {
	WeightedCardinality float64 `json:"weightedCardinality"`
	Alpha               float64 `json:"alpha"`
	Beta                float64 `json:"beta"`
}

// Network describes a practical DNN.
type Network struct {
	Activation recipe.Activation `json:"activation"`
	Tolerance  float64           `json:"tolerance"`
	// EmulationError is the largest measured error of an emulated basis function.
	EmulationError float64     `json:"emulationError"`
	Unpruned       NetworkSize `json:"unpruned"`
	Pruned         NetworkSize `json:"pruned"`
}

// NetworkSize counts the neurons of the widest hidden layer, the hidden layers, and the nonzero weights.
type NetworkSize struct {
	Width   int `json:"width"`
	Depth   int `json:"depth"`
	Weights int `json:"weights"`
}
