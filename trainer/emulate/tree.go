package emulate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"

	"example.com/surrogate-operator/model/basis"
)

// forest writes terms as binary trees of products, whose leaves are variables
// less a root. Terms share their equal subtrees. The factors of every product
// have a sup norm of 1 on the box, which is where a product is accurate.
type forest struct {
	variables []basis.Variable
	// nodes starts with one for each variable. A product comes after its factors.
	nodes []node
	terms []operand
	// height is the number of rounds of products.
	height int

	polynomials map[basis.Factor]operand
	products    map[[2]operand]int
}

// node is a variable, or the product of two operands.
type node struct {
	factors [2]operand
	height  int
	// sensitivity bounds the node's error, in units of the error of one product.
	sensitivity float64
}

// operand is scale times a node, plus shift.
type operand struct {
	node         int
	scale, shift float64
}

func (o operand) times(factor float64) operand {
	return operand{o.node, o.scale * factor, o.shift * factor}
}

// constant is the node of the empty term, which has only a shift.
const constant = -1

// A variable's node is its value mapped from the box to [-1, 1].
func box(v *basis.Variable) (center, radius float64) {
	low, high := v.Value(v.Min), v.Value(v.Max)
	return (low + high) / 2, cmp.Or((high-low)/2, 1)
}

func newForest(variables []basis.Variable, terms []basis.Term) *forest {
	f := &forest{
		variables: variables, nodes: make([]node, len(variables)), height: 1,
		polynomials: map[basis.Factor]operand{}, products: map[[2]operand]int{},
	}
	norms := map[basis.Factor]float64{}
	for _, term := range terms {
		factors, norm := make([]operand, len(term)), 1.0
		for i, factor := range term {
			if _, ok := norms[factor]; !ok {
				f.polynomials[factor], norms[factor] = f.polynomial(factor)
			}
			factors[i], norm = f.polynomials[factor], norm*norms[factor]
		}
		f.terms = append(f.terms, f.join(factors).times(norm))
	}
	return f
}

// join multiplies functions of different variables, the lowest trees first.
func (f *forest) join(factors []operand) operand {
	if len(factors) == 0 {
		return operand{node: constant, shift: 1}
	}
	byHeight := func(a, b operand) int { return f.nodes[a.node].height - f.nodes[b.node].height }
	for len(factors) > 1 {
		slices.SortStableFunc(factors, byHeight)
		factors = append(factors[2:], f.multiply(factors[0], factors[1]))
	}
	return factors[0]
}

func (f *forest) multiply(x, y operand) operand {
	if x.node > y.node {
		x, y = y, x
	}
	factors := [2]operand{x, y}
	index, ok := f.products[factors]
	if !ok {
		height := 1 + max(f.nodes[x.node].height, f.nodes[y.node].height)
		n := node{factors, height, 1 + f.sensitivity(x) + f.sensitivity(y)}
		index, f.nodes, f.height = len(f.nodes), append(f.nodes, n), max(f.height, n.height)
		f.products[factors] = index
	}
	return operand{node: index, scale: 1}
}

func (f *forest) sensitivity(o operand) float64 {
	if o.node == constant {
		return 0
	}
	return math.Abs(o.scale) * f.nodes[o.node].sensitivity
}

// polynomial returns a factor over its sup norm, and that norm.
func (f *forest) polynomial(factor basis.Factor) (operand, float64) {
	v, n := &f.variables[factor.Variable], factor.Degree
	center, radius := box(v)
	// The roots are the eigenvalues of the recurrence's tridiagonal matrix.
	roots := slices.Clone(v.Family.A[:n])
	gonum.Implementation{}.Dsterf(n, roots, slices.Clone(v.Family.B[:n-1]))
	leading := 1.0
	for i := range roots {
		roots[i], leading = (roots[i]-center)/radius, leading*radius/v.Family.B[i]
	}
	o, values := f.fromRoots(factor.Variable, roots, 1, chebyshevPoints(8*n+1))
	return o, leading * floats.Norm(values, math.Inf(1))
}

// fromRoots returns the monic polynomial with every step-th root: over its sup
// norm as an operand, and as values on the grid.
//
// Each half of the product takes alternate roots, so that it oscillates evenly
// over the box. With the roots in order, each half would be huge where the other
// is tiny, and errors would grow exponentially with the degree.
func (f *forest) fromRoots(variable int, roots []float64, step int, grid []float64) (operand, []float64) {
	if len(roots) <= step {
		values := slices.Clone(grid)
		floats.AddConst(-roots[0], values)
		return operand{variable, 1, -roots[0]}.times(1 / (1 + math.Abs(roots[0]))), values
	}
	x, values := f.fromRoots(variable, roots, 2*step, grid)
	y, others := f.fromRoots(variable, roots[step:], 2*step, grid)
	norms := floats.Norm(values, math.Inf(1)) * floats.Norm(others, math.Inf(1))
	floats.Mul(values, others)
	return f.multiply(x, y).times(norms / floats.Norm(values, math.Inf(1))), values
}

// chebyshevPoints returns n points from -1 to 1 that crowd the ends, as a polynomial's extremes do.
func chebyshevPoints(n int) []float64 {
	points := make([]float64, n)
	for i := range points {
		points[i] = -math.Cos(math.Pi * float64(i) / float64(n-1))
	}
	return points
}
