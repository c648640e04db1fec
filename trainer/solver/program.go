package solver

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// rounding is the error allowed for an inner product, relative to the norms of its vectors.
const rounding = 0x1p-50

// program is a problem scaled to values F of norm 1, with its dual:
//
//	minimise  sum of p[j] |z[j]| + |Aᵀ Z - F|
//	maximise  -<F, U>  subject to  |U| <= 1  and  |a[j] U| <= p[j] for each row a[j] of A.
type program struct {
	features, values *mat.Dense
	// penalties are the p[j]. None is below the rounding error of a[j] U.
	penalties []float64
	// norms are the |a[j]|.
	norms []float64
	// useful lists the terms whose penalty is small enough that they can lower the objective.
	useful []int
}

func newProgram(p Problem, size float64) (*program, error) {
	n, m := p.Features.Dims()
	prog := &program{features: p.Features, values: &mat.Dense{}}
	prog.penalties, prog.norms = make([]float64, n), make([]float64, n)
	prog.values.Scale(1/size, p.Values)
	for j := range n {
		prog.norms[j] = norm(p.Features.RawRowView(j))
		prog.penalties[j] = max(p.Lambda*p.Weights[j]*math.Sqrt(float64(m)), rounding*prog.norms[j])
		if prog.penalties[j] < prog.norms[j] {
			prog.useful = append(prog.useful, j)
		}
	}
	if sum := size + floats.Sum(prog.norms); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return nil, errNotFinite
	}
	return prog, nil
}

// firstDual returns -F, the dual point that goes with Z = 0.
func (p *program) firstDual() *mat.Dense {
	var u mat.Dense
	u.Scale(-1, p.values)
	return &u
}

// truncate drops as many of the values' last columns as are, together, within
// the given share of the least objective. It returns their norm.
func (p *program) truncate(share float64) float64 {
	m, k := p.values.Dims()
	if k == 1 {
		return 0
	}
	allowed, dropped := share*p.lowerBound(p.firstDual()), 0.0
	for ; k > 1; k-- {
		next := math.Hypot(dropped, mat.Norm(p.values.ColView(k-1), 2))
		if next > allowed {
			break
		}
		dropped = next
	}
	p.values = mat.DenseCopyOf(p.values.Slice(0, m, 0, k))
	return dropped
}

// lowerBound returns the dual objective at the best feasible multiple of u. It
// grants each constraint its rounding error, which a candidate's gap pays for.
func (p *program) lowerBound(u *mat.Dense) float64 {
	correlations := product(p.features, u)
	excess := norm(entries(u))
	for _, j := range p.useful {
		excess = max(excess, norm(correlations.RawRowView(j))/(p.penalties[j]+rounding*p.norms[j]))
	}
	if bound := -kernel.Dot(entries(p.values), entries(u)) / excess; bound > 0 {
		return bound
	}
	return 0
}

// candidate is a primal point, and what is known of its distance from the optimum.
type candidate struct {
	// coefficients has a row for each of terms. Those of all other terms are zero.
	terms        []int
	coefficients *mat.Dense
	// penalty and residual sum to the objective.
	penalty, residual float64
	// mass is the sum of |a[j]| |z[j]|, which rounding errors grow with.
	mass float64
	// bound is a dual objective.
	bound float64
}

// improve replaces c with other if, under c's bound, that has less than the given part of its gap.
func (c *candidate) improve(other candidate, part float64) {
	if other.bound = c.bound; other.gap() < part*c.gap() {
		*c = other
	}
}

func (c candidate) objective() float64 { return c.penalty + c.residual }

// noise is the part of the gap that allows for rounding: in the penalties'
// floor, in the dual constraints, and in the two objectives.
func (c candidate) noise() float64 { return 4 * rounding * (1 + c.mass) }

func (c candidate) gap() float64 { return max(c.objective()-c.bound, 0) + c.noise() }

// within reports whether the gap is within the tolerance, or as near as rounding allows.
func (c candidate) within(tolerance float64) bool {
	return c.gap() <= max(tolerance*c.objective(), 2*c.noise())
}
