package suggest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

// scouts returns the runs that must still be made, beside the pending ones, before it is likely that no region of
// an event has been missed. A process that has seen one way to fail is sure of itself where another lies in wait.
//
// A region that matters holds more than the given probability. In the space of normal scores, the farthest that can
// do so is a half-space, and it cuts a cap from any sphere beyond it. The scouts are spread over such a sphere.
// It is larger with more inputs, so that the cap keeps about a twentieth of it or more.
func (s *space) scouts(probability float64, pending [][]float64) [][]float64 {
	const poolSize, perInput = 512, 3.3
	varying := s.varying()
	distance := -mathext.NormalQuantile(min(max(probability, openEdge), 0.05))
	radius := math.Sqrt(distance*distance + perInput*float64(varying))
	var pool, scores [][]float64
	for range poolSize {
		z, length := s.scores(1), 0.0
		for i := range z {
			if !s.axes[i].levels {
				length = math.Hypot(length, z[i])
			}
		}
		for i := range z {
			if !s.axes[i].levels {
				z[i] *= radius / length
			}
		}
		if point := s.marked(s.at(z)); s.worth(point) > 0.5 {
			pool, scores = append(pool, point), append(scores, s.scoresOf(point))
		}
	}
	if len(pool) == 0 || varying == 0 {
		return nil
	}
	// A range's end or a correlation may bring a point in from the sphere. A run counts if it is as far out as those.
	lengths := make([]float64, len(scores))
	for j, z := range scores {
		lengths[j] = floats.Norm(z, 2)
	}
	far := 0.9 * floats.Min(lengths)
	var made [][]float64
	for _, point := range slices.Concat(rowsOf(s.model.Points), pending) {
		if z := s.scoresOf(point); floats.Norm(z, 2) >= far {
			made = append(made, z)
		}
	}
	return method.Pick(pool, farthestFirst(scores, made, max(scoutCount(varying)-len(made), 0)))
}

// scoutCount gives two for a line and eight for a circle. With many inputs, no affordable count covers the sphere.
func scoutCount(inputs int) int { return min(max(6*inputs-4, 0), 24) }

// leastRuns is the fewest that a probability rests on: a first design, the scouts, and some at the threshold itself.
// A process that has never been tested there is often surer of it than it should be.
func (s *space) leastRuns() int {
	return bound.MinGroups + scoutCount(s.varying()) + 8 + min(s.varying(), 12)
}

// varying counts the inputs that have more than a few levels.
func (s *space) varying() (count int) {
	for i := range s.axes {
		if !s.axes[i].levels {
			count++
		}
	}
	return count
}

// scoresOf returns the normal score of each value of a point under its own distribution, and 0 for a level.
func (s *space) scoresOf(point []float64) []float64 {
	z := make([]float64, len(point))
	for i := range s.axes {
		if a := &s.axes[i]; !a.levels {
			below := a.law.CDF(min(max(point[i], a.inner), a.outer))
			z[i] = mathext.NormalQuantile(min(max(below, openEdge), 1-openEdge))
		}
	}
	return z
}
