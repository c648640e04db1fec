package classic

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// largestEigenvalue returns that of a aᵀ, for a square a, by the Lanczos process.
// It needs no reorthogonalisation, the lack of which only repeats eigenvalues.
func largestEigenvalue(a *mat.Dense) float64 {
	n, _ := a.Dims()
	vector := func(x []float64) blas64.Vector { return blas64.Vector{N: n, Inc: 1, Data: x} }
	random := rand.New(rand.NewPCG(0, 0))
	current, previous, image := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range current {
		current[i] = random.NormFloat64()
	}
	var diagonal, beside []float64
	size, largest := floats.Norm(current, 2), 0.0
	for steps := 1; ; steps++ {
		floats.Scale(1/size, current)
		blas64.Gemv(blas.Trans, 1, a.RawMatrix(), vector(current), 0, vector(image))
		blas64.Gemv(blas.NoTrans, 1, a.RawMatrix(), vector(image), -size, vector(previous))
		along := kernel.Dot(previous, current)
		kernel.Axpy(-along, current, previous)
		current, previous, size = previous, current, math.Sqrt(kernel.Dot(previous, previous))
		diagonal, beside = append(diagonal, along), append(beside, size)
		if math.IsNaN(size) || math.IsInf(size, 0) {
			return math.Inf(1)
		}
		if last := size <= 1e-12*along || steps == 200; last || steps%8 == 0 {
			values := slices.Clone(diagonal)
			gonum.Implementation{}.Dsterf(steps, values, slices.Clone(beside))
			if last || floats.Max(values) <= largest*(1+1e-6) {
				return floats.Max(values)
			}
			largest = floats.Max(values)
		}
	}
}
