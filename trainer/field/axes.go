package field

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// leading is the number of modes that are turned to exact principal axes of their
// span. Gonum's SVD is slow beyond it, and the fit is the same under any rotation.
const leading = 128

// principalAxes turns the basis, in place, to modes of falling energy, and returns them with their
// scores. Those of the span are on mix times the basis, where nil is the identity.
// Modes at the level of rounding go to the remainders.
func (s *span) principalAxes(mix *mat.Dense, remainders []float64) (modes, scores *mat.Dense) {
	m := len(remainders)
	var old mat.Dense
	old.CloneFrom(s.used().T())
	rotation := principalRotation(&old)

	// Each mode's scores are a row here.
	var turned mat.Dense
	turned.Mul(rotation, &old)
	var kept []int
	energies := make([]float64, s.rank)
	for c := range s.rank {
		row := turned.RawRowView(c)
		energies[c] = kernel.Dot(row, row)
		if slices.ContainsFunc(row, func(score float64) bool { return math.Abs(score) > s.level }) {
			kept = append(kept, c)
			continue
		}
		for i, score := range row {
			remainders[i] = math.Hypot(remainders[i], score)
		}
	}
	if len(kept) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(kept, func(a, b int) int { return cmp.Compare(energies[b], energies[a]) })
	scores, chosen := mat.NewDense(m, len(kept), nil), mat.NewDense(len(kept), s.rank, nil)
	for i, c := range kept {
		scores.SetCol(i, turned.RawRowView(c))
		chosen.SetRow(i, rotation.RawRowView(c))
	}
	if mix != nil {
		blas64.Trmm(blas.Right, blas.NoTrans, 1, kernel.Triangle(mix), chosen.RawMatrix())
	}
	return combine(chosen, s.basis), scores
}

// Compact returns coefficients and orthonormal modes with the same product as
// those given, and with no more modes than terms. It may overwrite the modes.
func Compact(coefficients, modes *mat.Dense) (*mat.Dense, *mat.Dense) {
	if terms, rank := coefficients.Dims(); terms >= rank {
		return coefficients, modes
	}
	mix := mat.DenseCopyOf(coefficients)
	lower := factorLQ(mix, true)
	return lower, combine(mix, modes)
}

// combine returns mix times the first rows of basis. The result takes the
// basis's place, unless it is small enough that a copy lets the basis go.
func combine(mix, basis *mat.Dense) *mat.Dense {
	const strip = 1024
	count, rank := mix.Dims()
	most, width := basis.Dims()
	combined := top(basis, count)
	if 8*count <= most {
		combined = mat.NewDense(count, width, nil)
	}
	var part mat.Dense
	for from := 0; from < width; from += strip {
		to := min(from+strip, width)
		part.Reset()
		part.Mul(mix, basis.Slice(0, rank, from, to))
		combined.Slice(0, count, from, to).(*mat.Dense).Copy(&part)
	}
	return combined
}

// principalRotation returns the orthogonal matrix that turns the rows of a, which
// are no more than its columns, to its principal axes. Two triangular
// factorisations bring every row near its axis, and an SVD finishes the leading ones.
func principalRotation(a *mat.Dense) *mat.Dense {
	n, _ := a.Dims()
	var first, second mat.Dense
	first.CloneFrom(a)
	second.CloneFrom(factorLQ(&first, false).T()) // a = L Q
	lower := factorLQ(&second, true)              // Lᵀ = lower second, so second a = lowerᵀ Q

	lead := min(n, leading)
	var svd mat.SVD
	if svd.Factorize(lower.Slice(0, n, 0, lead), mat.SVDThinV) {
		var v, turned mat.Dense
		svd.VTo(&v)
		turned.Mul(v.T(), top(&second, lead))
		second.Copy(&turned)
	}
	return &second
}

// factorLQ returns the square lower triangle L of a = L Q. It overwrites a, with Q if that is wanted.
func factorLQ(a *mat.Dense, wantQ bool) *mat.Dense {
	n, _ := a.Dims()
	tau, work := make([]float64, n), make([]float64, 64*n)
	lapack64.Gelqf(a.RawMatrix(), tau, work, len(work))
	lower := mat.NewDense(n, n, nil)
	for i := range n {
		copy(lower.RawRowView(i), a.RawRowView(i)[:i+1])
	}
	if wantQ {
		lapack64.Orglq(a.RawMatrix(), tau, work, len(work))
	}
	return lower
}
