package analysis

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/model"
)

// sample estimates an output's moments and indices, on ever larger lattices until the effort is met.
//
// The estimator is the symmetric one of Azzini, Mara and Rosati. Two independent
// points exchange their values of one input. The product of their two changes
// gives the input's first-order index, and the squares give its total index. So
// the first never exceeds the total, and a small index has a small error. An
// exchange evaluates only the terms that have the input.
func (a *Analyzer) sample(e *model.Expansion, limit effort) (moments, *indices) {
	const smallest, largest = 128, 1 << 15
	x := &exchange{Analyzer: a, subject: newSubject(e), found: newIndices(len(a.quantiles)), errors: make([]float64, len(a.quantiles))}
	pilot := 32
	for _, input := range x.inputs {
		x.singles = append(x.singles, x.vary(input))
		// An input would seem to have no effect, and no error, if its rare level were missed.
		if e := a.model.Manifest.Inputs[input].Empirical; e != nil && len(e.Weights) > 0 {
			for pilot < largest && float64(pilot)*slices.Min(e.Weights) < floats.Sum(e.Weights) {
				pilot *= 2
			}
		}
	}
	// A short run finds the inputs that matter, and the pairs that are worth estimating.
	x.run(pilot, evenly(2*len(x.inputs)))
	x.choosePairs()
	for n := max(smallest, pilot); ; {
		x.settle(limit.tolerance / 10)
		mo := x.run(n, x.shares())
		affordable := min(largest, int(limit.work/(2*replicates*x.pointCost())))
		if 2*n > affordable || !(max(x.found.err, mo.varianceError/mo.covariance.Trace()) > limit.tolerance) {
			return mo, x.found
		}
		if n *= 2; 2*n <= affordable {
			n *= 2
		}
	}
}

// exchange estimates Sobol indices. The singles each vary one input, and the pairs two.
type exchange struct {
	*Analyzer
	*subject
	singles, pairs []*variation
	// found holds the latest estimates, and errors the larger error of each input's two.
	found  *indices
	errors []float64
}

func (x *exchange) pointCost() float64 {
	cost := x.baseCost()
	for _, v := range slices.Concat(x.singles, x.pairs) {
		cost += x.cost(v.change)
	}
	return cost
}

// shares returns how much each dimension of the lattice matters. An input has two, one for each point.
func (x *exchange) shares() []float64 {
	shares := make([]float64, 2*len(x.inputs))
	for dimension := range shares {
		shares[dimension] = x.found.total[x.inputs[dimension/2]] / 2
	}
	return shares
}

// settle stops estimating the inputs whose indices are too small to have a noticeable error, which of many inputs are most.
func (x *exchange) settle(tolerance float64) {
	x.singles = slices.DeleteFunc(x.singles, func(single *variation) bool {
		input := single.inputs[0]
		paired := slices.ContainsFunc(x.pairs, func(pair *variation) bool { return slices.Contains(pair.inputs, input) })
		return !paired && x.errors[input] < tolerance
	})
}

// choosePairs takes the pairs of the inputs that interact most. No pair's index
// exceeds the difference between the total and first indices of either input.
func (x *exchange) choosePairs() {
	const mostInputs, candidates = 8, 15
	interaction := func(i int) float64 { return x.found.total[i] - x.found.first[i] }
	inputs := slices.DeleteFunc(slices.Clone(x.inputs), func(i int) bool { return !(interaction(i) >= leastPair/2) })
	slices.SortStableFunc(inputs, func(i, j int) int { return cmp.Compare(interaction(j), interaction(i)) })
	var pairs []pairIndex
	for at, i := range inputs[:min(mostInputs, len(inputs))] {
		for _, j := range inputs[:at] {
			pairs = append(pairs, pairIndex{[2]int{min(i, j), max(i, j)}, interaction(i) * interaction(j)})
		}
	}
	for _, p := range largest(pairs, candidates) {
		x.pairs = append(x.pairs, x.vary(p.inputs[:]...))
	}
}
