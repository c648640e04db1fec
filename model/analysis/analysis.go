// Package analysis says how a model's outputs vary under the law of its inputs:
// their moments, Sobol indices, quantiles and main effects.
//
// The figures are the model's. Their stated errors are those of sampling it, as
// the half-widths of 95% intervals, and leave out its distance from the simulator.
// A network is analysed through the polynomials that it emulates. The same model
// gives the same figures every time.
package analysis

import (
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/mark"
)

// Method says where a summary's moments and indices come from.
type Method string

// The methods, from the most accurate.
const (
	// Exact reads them off the coefficients of orthonormal terms.
	Exact Method = "Exact"
	// Sampled evaluates the model on randomly shifted lattices.
	Sampled Method = "Sampled"
	// Samples evaluates the model at the training points, which are all that is known of the law of dependent inputs.
	Samples Method = "Samples"
)

// Summary describes one output. A field's variance is its mean squared distance from its mean, in its norm.
type Summary struct {
	Method Method `json:"method"`
	// Mean is a scalar's. A field has MeanField and VarianceField, with an entry for each of its values.
	Mean          *float64  `json:"mean,omitempty"`
	MeanField     []float64 `json:"meanField,omitempty"`
	MeanError     float64   `json:"meanError,omitempty"`
	Variance      float64   `json:"variance"`
	VarianceField []float64 `json:"varianceField,omitempty"`
	VarianceError float64   `json:"varianceError,omitempty"`
	// Sobol is nil if the indices would have no meaning, and Withheld then says why.
	Sobol       *Sobol       `json:"sobol,omitempty"`
	Withheld    string       `json:"sobolWithheld,omitempty"`
	Quantiles   []Quantile   `json:"quantiles,omitempty"`
	Exceedances []Exceedance `json:"exceedances,omitempty"`
}

// Options selects what a summary holds.
type Options struct {
	// Quantiles are probabilities between 0 and 1, and Thresholds are values of the output. A field ignores both.
	Quantiles, Thresholds []float64
	// Rough samples only as much as a plot needs, for a hundredth of the time.
	Rough bool
}

// Analyzer analyses one model. It is safe for concurrent use.
type Analyzer struct {
	model *model.Model
	// quantiles has the quantile function of each standardised input.
	quantiles []func() func(p float64) float64
	// drawn returns the standardised training points (columns) that were not designed.
	drawn func() *mat.Dense
}

// New returns the analyzer of a model.
func New(m *model.Model) *Analyzer {
	a := &Analyzer{model: m, drawn: sync.OnceValue(func() *mat.Dense { return m.Standardize(mark.Drawn(m.Points)) })}
	for i := range m.Manifest.Inputs {
		a.quantiles = append(a.quantiles, sync.OnceValue(func() func(float64) float64 { return quantileFunction(&m.Manifest.Inputs[i]) }))
	}
	return a
}

// moments are those of an output's scores: a scalar itself, or a field's place along its modes.
type moments struct {
	mean                     []float64
	covariance               *mat.SymDense
	meanError, varianceError float64
}

// Past this relative error, a sampled variance rests on so few points that neither its error nor the indices' can be trusted.
const unresolved = 0.25

// Summarize returns the summary of an output.
func (a *Analyzer) Summarize(output int, o Options) Summary {
	e := &a.model.Expansions[output]
	s := Summary{Method: a.method(e)}
	var mo moments
	var shares *indices
	switch {
	case e.Rank() == 0:
	case isConstant(e):
		mo = exactMoments(e)
		mo.mean[0] = e.Transform.Undo(mo.mean[0])
	case s.Method == Exact:
		mo, shares = exactMoments(e), exactIndices(e, len(a.quantiles))
	case s.Method == Sampled:
		mo, shares = a.sample(e, a.effort(o))
	default:
		mo = sampleMoments(evaluate(e, a.drawn()))
	}
	s.setMoments(e, mo)

	switch {
	case a.model.Manifest.Outputs[output].Constant || s.Variance == 0:
		s.Withheld = "The model's output is constant, so there is no variance to share among the inputs."
	case shares == nil:
		s.Withheld = "The inputs depend on each other, and Sobol indices are defined only for independent inputs."
	case s.VarianceError > unresolved*s.Variance:
		s.Withheld = "A few far points make up much of the variance, so sampling cannot share it among the inputs. It may be much larger than stated."
	default:
		s.Sobol = shares.named(a.model.Manifest.Inputs)
	}
	if !e.IsField() && len(o.Quantiles)+len(o.Thresholds) > 0 {
		s.Quantiles, s.Exceedances = a.tails(e, o)
	}
	return s
}

func (a *Analyzer) method(e *model.Expansion) Method {
	switch {
	case isConstant(e):
		return Exact
	case a.model.Manifest.Data.Dependent:
		return Samples
	case e.Transform.IsIdentity() && basis.Separable(usedVariables(e)) && !a.clamped(e):
		return Exact
	default:
		return Sampled
	}
}

func isConstant(e *model.Expansion) bool { return e.Rank() == 0 || len(e.Terms) == 1 }

func usedVariables(e *model.Expansion) []basis.Variable {
	var used []basis.Variable
	for k, degree := range basis.Degrees(e.Terms, len(e.Variables)) {
		if degree > 0 {
			used = append(used, e.Variables[k])
		}
	}
	return used
}

func (s *Summary) setMoments(e *model.Expansion, mo moments) {
	if e.IsField() {
		s.MeanField, s.VarianceField = append([]float64(nil), e.Offset...), make([]float64, e.Width())
	}
	if e.Rank() == 0 {
		return
	}
	s.Variance, s.MeanError, s.VarianceError = mo.covariance.Trace(), mo.meanError, mo.varianceError
	if !e.IsField() {
		s.Mean = &mo.mean[0]
		return
	}
	// A strip of the field at a time, since the modes can take gigabytes. Only a dense product is vectorised.
	const strip = 1024
	covariance := mat.DenseCopyOf(mo.covariance)
	var spread mat.Dense
	for from := 0; from < e.Width(); from += strip {
		to := min(from+strip, e.Width())
		modes := e.Modes.Slice(0, e.Rank(), from, to).(*mat.Dense)
		spread.Reset()
		spread.Mul(covariance, modes)
		spread.MulElem(&spread, modes)
		for mode, score := range mo.mean {
			floats.AddScaled(s.MeanField[from:to], score, modes.RawRowView(mode))
			floats.Add(s.VarianceField[from:to], spread.RawRowView(mode))
		}
	}
	for i, v := range s.VarianceField {
		s.VarianceField[i] = max(v, 0)
	}
}

// effort says when sampling stops: at a small enough error, or when the work is spent.
type effort struct {
	tolerance float64
	// work counts vector operations on one point, which take about a tenth of a nanosecond.
	work float64
}

func (a *Analyzer) effort(o Options) effort {
	if o.Rough {
		return effort{tolerance: 5e-3, work: 3e7}
	}
	// The outputs of a model that has many share the time.
	const fullShares = 8
	return effort{tolerance: 2e-4, work: 3e9 * min(1, fullShares/float64(len(a.model.Expansions)))}
}
