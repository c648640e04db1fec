package field

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/internal/samples"
)

// saved is about how negative a semidefinite matrix is, relative to its size, once it is saved with six digits.
const saved = 1e-5

func negativeDirection() error {
	return fault.Errorf(fault.InvalidGram, "the Gram matrix has a negative direction, so it defines no norm: "+
		"it must be positive semidefinite, as a mass or stiffness matrix is")
}

func unresolved() error {
	return fault.Errorf(fault.InvalidGram, "the samples vary almost only in directions where the Gram matrix is zero "+
		"to within its rounding, so it cannot measure their errors: "+
		"save it with all its digits, or use a definite one, such as the stiffness matrix plus the mass matrix")
}

// norm is the seminorm sqrt(x G x) of a Gram matrix G that is known only by its products.
type norm struct {
	gram samples.Gram
	// sizes holds an estimate of the length of each row of G.
	sizes []float64
}

func newNorm(gram samples.Gram, width int) (*norm, error) {
	n := &norm{gram: gram}
	const probes = 6
	random, x, image := rand.New(rand.NewPCG(0, 0)), make([]float64, width), make([]float64, width)
	n.sizes = make([]float64, width)
	for range probes {
		for k := range x {
			x[k] = random.NormFloat64()
		}
		gram.Apply(image, x)
		for k, value := range image {
			n.sizes[k] += math.Abs(value) / probes
		}
	}
	if floats.Max(n.sizes) == 0 {
		return nil, fault.Errorf(fault.InvalidGram,
			"the Gram matrix is zero, so it gives every field the norm 0: check the file")
	}
	return n, n.search(x)
}

// search looks for a negative direction, which the samples alone might not have,
// among those that preconditioned conjugate gradients take to solve G x = b.
func (n *norm) search(b []float64) error {
	direction, scaled, image := make([]float64, len(b)), make([]float64, len(b)), make([]float64, len(b))
	residual := make([]float64, len(b))
	for k, size := range n.sizes {
		residual[k] = b[k] * math.Sqrt(size)
	}
	previous := math.Inf(1)
	for range min(len(b), 64) {
		for k, size := range n.sizes {
			if size > 0 {
				scaled[k] = residual[k] / size
			}
		}
		current := kernel.Dot(scaled, residual)
		if current < epsilon {
			break
		}
		floats.AddScaledTo(direction, scaled, current/previous, direction)
		n.gram.Apply(image, direction)
		// The scale is about what the square would be without cancellation.
		square, scale := kernel.Dot(direction, image), 0.0
		for k, value := range direction {
			scale += n.sizes[k] * value * value
		}
		if square < -saved*scale {
			return negativeDirection()
		}
		if square <= 16*epsilon*scale {
			break
		}
		kernel.Axpy(-current/square, image, residual)
		previous = current
	}
	return nil
}

// weights returns a factor for each value, under which G has rows of about length 1.
// A value that G ignores gets one that keeps it well above rounding, and well below the others.
func (n *norm) weights(offset, spans []float64) ([]float64, error) {
	weights, largest := make([]float64, len(spans)), 0.0
	for k, size := range n.sizes {
		weights[k] = math.Sqrt(size)
		largest = max(largest, weights[k]*spans[k])
	}
	if largest == 0 {
		return nil, unresolved()
	}
	for k, span := range spans {
		if weights[k] == 0 {
			weights[k] = min(1e-4*largest/cmp.Or(span+1e-4*math.Abs(offset[k]), largest), math.MaxFloat64)
		}
	}
	return weights, nil
}

// factor returns the lower triangular L for which L Lᵀ holds the inner products
// of the basis's rows, which are orthonormal once weighted. It adds to the squares what
// is uncertain in them, so that a direction of the null space has a tiny norm, and not none.
func (n *norm) factor(basis, scratch *mat.Dense) (lower *mat.Dense, added float64, err error) {
	rank, _ := basis.Dims()
	size, _ := scratch.Dims()
	products, lower := mat.NewDense(rank, rank, nil), mat.NewDense(rank, rank, nil)
	for from := 0; from < rank; from += size {
		to := min(from+size, rank)
		for i := from; i < to; i++ {
			n.gram.Apply(scratch.RawRowView(i-from), basis.RawRowView(i))
		}
		products.Slice(from, to, 0, to).(*mat.Dense).Mul(top(scratch, to-from), top(basis, to).T())
	}
	fill := func(rounding float64) {
		added = 4 * rounding
		lower.Copy(products)
		kernel.Enlarge(lower, 0, added)
	}
	if kernel.Jitter(kernel.Cholesky, lower, 4*saved, fill) {
		// Twice what is enough keeps the factor well away from singular.
		if fill(added / 2); kernel.Cholesky(lower) {
			return lower, added, nil
		}
	}
	return nil, 0, negativeDirection()
}

// measure turns the span's scores to those on a basis that is orthonormal in the norm. It returns
// the matrix that mixes the span's basis to that one, and the part of the rows that lies in the null space.
func (n *norm) measure(s *span, weights []float64) (mix *mat.Dense, unseen float64, err error) {
	basis, scores := top(s.basis, s.rank), s.used()
	for i := range s.rank {
		floats.Div(basis.RawRowView(i), weights)
	}
	mix, added, err := n.factor(basis, s.block)
	if err != nil {
		return nil, 0, err
	}
	var hidden mat.Dense
	hidden.CloneFrom(scores)
	triangle := kernel.Triangle(mix)
	uncertain := math.Sqrt(added) * mat.Norm(scores, 2)
	blas64.Trmm(blas.Right, blas.NoTrans, 1, triangle, scores.RawMatrix())
	if !(2*uncertain < mat.Norm(scores, 2)) {
		return nil, 0, unresolved()
	}
	kernel.InvertLower(mix)
	// A direction whose square is g counts added / (g + added) of its own.
	blas64.Trmm(blas.Right, blas.Trans, added, triangle, hidden.RawMatrix())
	return mix, min(mat.Norm(&hidden, 2)/uncertain, 1), nil
}
