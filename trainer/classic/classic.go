// Package classic holds the fit methods of Adcock, Brugiapaglia, Dexter and
// Moraga, which work on an index set that is fixed beforehand: the weighted
// square-root LASSO, and least squares.
package classic

import (
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

// design is an index set at a problem's points.
type design struct {
	variables []basis.Variable
	terms     []basis.Term
	weights   []float64
	// order is that of a hyperbolic cross, and 0 for another set.
	order int
}

func newDesign(set recipe.IndexSet, p *method.Problem) (*design, error) {
	terms, err := indexSet(set, p.Axes)
	if err != nil {
		return nil, err
	}
	variables := p.Variables()
	return &design{variables: variables, terms: terms, weights: Weights(variables, terms), order: int(set.Order)}, nil
}

// features returns the terms' values at the points.
func (d *design) features(points *mat.Dense) (*mat.Dense, error) {
	if _, m := points.Dims(); len(d.terms)*m > MaxEntries {
		return nil, fault.Errorf(fault.LimitExceeded,
			"the index set has %d terms, and the limit with %d samples is %d: use a smaller set",
			len(d.terms), m, MaxEntries/m)
	}
	return basis.Features(d.variables, d.terms, points), nil
}

// fit returns the sum of the terms at the given indices. Coefficients has a row for each term of the set.
func (d *design) fit(indices []int, coefficients *mat.Dense, report manifest.Fit) *method.Fit {
	report.Candidates, report.Unpruned, report.Order = len(d.terms), len(indices), d.order
	fit := &method.Fit{Variables: d.variables, Report: report}
	fit.Terms, fit.Coefficients = method.Pick(d.terms, indices), method.Rows(coefficients, indices)
	for _, j := range indices {
		fit.Priors = append(fit.Priors, 1/d.weights[j])
	}
	return fit
}

// inUse returns the indices of the constant and of the terms whose coefficients are not zero.
func inUse(coefficients *mat.Dense) []int {
	n, _ := coefficients.Dims()
	indices := []int{0}
	for j := 1; j < n; j++ {
		if mat.Norm(coefficients.RowView(j), 1) > 0 {
			indices = append(indices, j)
		}
	}
	return indices
}
