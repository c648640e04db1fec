// Package solver solves the weighted square-root LASSO for scalar and
// vector-valued samples. It knows matrices and weights, not polynomials.
//
// The method is a primal-dual interior-point method for second-order cones
// (Nesterov-Todd scaling, Mehrotra's predictor and corrector), run on a working
// set of the terms whose dual constraints are near. It stops on a duality gap
// that is taken over all terms.
package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"
)

// Problem is to find the coefficients Z, with a row z[j] for each term, that minimise
//
//	Lambda * sum of Weights[j] |z[j]|  +  |Featuresᵀ Z - Values| / sqrt(m)
//
// for m samples. Both norms are Euclidean, the second over all entries.
type Problem struct {
	// Features has a row for each term and a column for each sample.
	Features *mat.Dense
	// Values has a row for each sample. A scalar has one column. Several
	// columns are solved fastest when they come by falling norm.
	Values *mat.Dense
	// Weights has an entry for each term. A term of weight 0 has no penalty.
	Weights []float64
	Lambda  float64
}

// Options control a solve. The zero value is ready to use.
type Options struct {
	// Tolerance is the duality gap to reach, relative to the objective. The default is 1e-6.
	Tolerance float64
	// Start holds coefficients near the solution, or is nil. One that proves far costs a step or two.
	Start *mat.Dense
}

// Solution is a minimiser, up to its gap.
type Solution struct {
	// Coefficients has a row for each term. The rows of unused terms are exactly zero.
	Coefficients *mat.Dense
	Objective    float64
	// Gap is the duality gap, rounding included: no coefficients have an objective below Objective - Gap.
	Gap float64
	// Residual is the objective's second part: the root-mean-square misfit.
	Residual float64
}

// DefaultLambda returns the penalty that the method's authors use with m samples.
func DefaultLambda(m int) float64 { return 1 / math.Sqrt(25*float64(m)) }

// Solve minimises the problem, and leaves it unchanged. Where rounding keeps
// the gap above the tolerance, it returns the best solution found, with its gap.
func Solve(ctx context.Context, p Problem, o Options) (*Solution, error) {
	if err := p.check(o.Start); err != nil {
		return nil, err
	}
	n, m := p.Features.Dims()
	_, k := p.Values.Dims()
	solution := &Solution{Coefficients: mat.NewDense(n, k, nil)}
	size := mat.Norm(p.Values, 2)
	if size == 0 {
		return solution, nil
	}
	prog, err := newProgram(p, size)
	if err != nil {
		return nil, err
	}
	tolerance := cmp.Or(o.Tolerance, 1e-6)
	ignored := prog.truncate(tolerance / 4)
	var start *mat.Dense
	if o.Start != nil {
		start = &mat.Dense{}
		start.Scale(1/size, o.Start)
	}
	best, err := prog.minimise(ctx, start, tolerance*3/4)
	if err != nil {
		return nil, err
	}
	for i, j := range best.terms {
		for c, z := range best.coefficients.RawRowView(i) {
			solution.Coefficients.Set(j, c, z*size)
		}
	}
	// The columns that were left out stay in the residual, and the dual bound holds with them too.
	residual, unit := math.Hypot(best.residual, ignored), size/math.Sqrt(float64(m))
	solution.Residual = unit * residual
	solution.Objective = unit * (best.penalty + residual)
	solution.Gap = unit * (best.gap() + residual - best.residual)
	return solution, nil
}

var errNotFinite = errors.New("solver: the features or values are not finite")

func (p Problem) check(start *mat.Dense) error {
	n, m := p.Features.Dims()
	rows, k := p.Values.Dims()
	if rows != m || len(p.Weights) != n {
		return fmt.Errorf("solver: %d terms at %d samples do not match %d weights and %d values",
			n, m, len(p.Weights), rows)
	}
	if start != nil {
		if r, c := start.Dims(); r != n || c != k {
			return fmt.Errorf("solver: the start is %d by %d, not %d by %d", r, c, n, k)
		}
	}
	for j, weight := range p.Weights {
		if penalty := p.Lambda * weight; !(penalty >= 0) {
			return fmt.Errorf("solver: term %d has the penalty %g", j, penalty)
		}
	}
	return nil
}
