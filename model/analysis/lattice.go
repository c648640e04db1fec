package analysis

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Each estimate is made on this many shifts of one lattice, and their scatter gives its error.
const (
	replicates = 8
	// The 97.5% quantiles of Student's law with replicates - 1 degrees of freedom, and of the normal law.
	studentLimit, normalLimit = 2.365, 1.96
)

// scatter returns the error of the mean of the replicates' estimates.
func scatter(estimates []float64) float64 {
	means := slices.Repeat([]float64{stat.Mean(estimates, nil)}, replicates)
	return studentLimit * floats.Distance(estimates, means, 2) / math.Sqrt(replicates*(replicates-1))
}

// lattice is a rank-1 lattice rule: its point k is k generator / n + shift, modulo 1.
// Folded by the tent map, its error on a smooth function falls far faster than Monte Carlo's.
type lattice struct {
	n         int // a power of 2
	generator []int
	shifts    [replicates][]float64
}

// evenly returns the shares of dimensions that all matter alike.
func evenly(dimensions int) []float64 {
	return slices.Repeat([]float64{1 / float64(dimensions)}, dimensions)
}

// newLattice returns a lattice for a function whose dimensions have about the given shares of its variance.
// It chooses the generator one component at a time from the largest share down, each the
// best of a few random ones by the worst-case error in a weighted Korobov space.
func newLattice(n int, shares []float64) *lattice {
	const tries = 12
	l, rng := &lattice{n: n, generator: make([]int, len(shares))}, rand.New(rand.NewPCG(1, uint64(n)))
	// The kernel is symmetric, so half of the points suffice.
	kernel, products := make([]float64, n), slices.Repeat([]float64{2}, n/2+1)
	for k := range kernel {
		x := float64(k) / float64(n)
		kernel[k] = 2 * math.Pi * math.Pi * (x*x - x + 1.0/6)
	}
	products[0], products[n/2] = 1, 1
	order := make([]int, len(shares))
	floats.ArgsortStable(slices.Clone(shares), order)
	for _, i := range slices.Backward(order) {
		least := math.Inf(1)
		for range tries {
			z, sum := rng.IntN(n)|1, 0.0
			for k, product := range products {
				sum += product * kernel[k*z&(n-1)]
			}
			if sum < least {
				least, l.generator[i] = sum, z
			}
		}
		weight := min(max(shares[i], 1e-6), 0.1)
		for k := range products {
			products[k] *= 1 + weight*kernel[k*l.generator[i]&(n-1)]
		}
	}
	for r := range l.shifts {
		for range shares {
			l.shifts[r] = append(l.shifts[r], rng.Float64())
		}
	}
	return l
}

// point sets u to the coordinates of a point, from the given dimension on. The replicates are numbered one after
// another.
func (l *lattice) point(u []float64, first, index int) {
	generator, shift, step := l.generator[first:], l.shifts[index/l.n][first:], 1/float64(l.n)
	for i := range u {
		x := float64(index*generator[i]&(l.n-1))*step + shift[i] // in [0, 2), where the tent map has two periods
		u[i] = math.Abs(2*math.Abs(x-1) - 1)
	}
}
