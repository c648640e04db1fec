package fit

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/method"
)

// edge returns the model's change over the gaps between the last samples and the ends of their distributions,
// where the output looks singular: every fit then misses the same rise in the gap. The sign of that is a higher
// difference that is neither far below the first, as a slow function's is, nor as large further in, as a wave's is.
func (s *study) edge(whole *method.Predictor) (norm float64) {
	// Differences of this order start in the gap, and so many steps further in.
	const order, nearest, furthest = 4, 3, 5
	// The first difference counts in full where the higher one's excess is this share of it, and falls quickly below.
	const singular, fall = 0.01, 4
	m := s.design.Margin(s.probes(), s.points, fewestProbes/2)
	if m == nil {
		return 0
	}
	differences := make([]*mat.Dense, furthest+order+1)
	for j := range differences {
		differences[j] = s.scoresAt(whole, m.Points)
		m.Points.Add(m.Points, m.Steps)
	}
	// sizes returns each end's part of the root mean square of the j-th difference.
	sizes := func(j int) []float64 {
		ends := make([]float64, 2*len(s.design.Axes))
		for n, size := range method.RowNorms(differences[j]) {
			ends[m.Ends[n]] = math.Hypot(ends[m.Ends[n]], math.Sqrt(m.Chances[n])*size)
		}
		return ends
	}
	var firsts []float64
	for k := 1; k <= order; k++ {
		for j := range len(differences) - k {
			differences[j].Sub(differences[j], differences[j+1])
		}
		if k == 1 {
			firsts = sizes(0)
		}
	}
	highest, inside := sizes(0), make([]float64, len(firsts))
	for j := nearest; j <= furthest; j++ {
		for end, size := range sizes(j) {
			inside[end] = max(inside[end], size)
		}
	}
	for end, first := range firsts {
		if excess := highest[end] - 2*inside[end]; excess > 0 {
			norm = math.Hypot(norm, first*math.Pow(min(excess/(singular*first), 1), fall))
		}
	}
	return norm
}
