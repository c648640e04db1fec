package solver

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The constants here affect only the time that a solve takes, and that little.

// reselect brings the working set up to date after a step of the given length.
func (t *path) reselect(length float64) {
	m, k := t.values.Dims()
	move := 1.5 * norm(t.residual.ds.tail) / math.Sqrt(float64(m))
	if k > 1 {
		move *= 0.4 // most of a vector's move is along its constraint
	}
	t.radius = max(move, t.radius*(1-0.8*length))
	t.adopt(t.choose())
}

// choose marks the terms that the next step should see: those in use, and those
// whose constraints it may come near. It sets the residual's share to match.
func (t *path) choose() []bool {
	m, _ := t.values.Dims()
	wanted, used := make([]bool, len(t.penalties)), 0
	for i, j := range t.set.terms {
		if !t.set.cones[i].fading {
			wanted[j] = true
			used++
		}
	}
	// A scalar's solution needs at most m terms. A field's can need more.
	most := max(3*m/2, 4*used/3)
	if t.cautious {
		most = max(most, 12*m, 2000)
	}
	order, distances := slices.Clone(t.useful), t.distances()
	count := min(len(order), most)
	bringForward(order, distances, count)
	bringForward(order[:count], distances, m)

	// Under a very weak penalty, many far constraints together matter as much as the near ones.
	pressure := 0.0
	for _, j := range order[min(m, len(order)):] {
		pressure += t.pressure(j)
	}
	if !t.cautious && pressure <= 10*float64(len(order)) {
		near := 0
		for _, j := range order[:count] {
			if distances[j] < t.radius {
				near++
			}
		}
		near = max(near, 32, min(m/4, 256))
		bringForward(order[:count], distances, near)
		count = min(count, near)
	}
	for _, j := range order[:count] {
		wanted[j] = true
	}
	t.shareOutside(wanted)
	return wanted
}

// distances returns that of each useful term's constraint from a point half
// a step ahead of U. The working set's count as nearer, which keeps it steady.
func (t *path) distances() []float64 {
	distances := make([]float64, len(t.penalties))
	for _, j := range t.useful {
		now, ahead := norm(t.correlations.RawRowView(j)), norm(t.ahead.RawRowView(j))
		distances[j] = (t.penalties[j] - now - max(ahead-now, 0)/2) / t.norms[j]
		if t.set.has[j] && distances[j] > 0 {
			distances[j] /= 2
		}
	}
	return distances
}

// bringForward moves the count indices with the least keys to the front, in no order, by Hoare's selection.
func bringForward(indices []int, keys []float64, count int) {
	for low, high := 0, len(indices)-1; low < count && count <= high; {
		pivot, i, j := keys[indices[(low+high)/2]], low, high
		for ; i <= j; i, j = i+1, j-1 {
			for keys[indices[i]] < pivot {
				i++
			}
			for keys[indices[j]] > pivot {
				j--
			}
			if i > j {
				break
			}
			indices[i], indices[j] = indices[j], indices[i]
		}
		if count <= j {
			high = j
		} else {
			low = i
		}
	}
}

// pressure is the mean curvature of a term's barrier at U = 0, relative to that of the residual's.
func (t *path) pressure(j int) float64 {
	m, _ := t.values.Dims()
	ratio := t.norms[j] / t.penalties[j]
	return ratio * ratio / float64(m)
}

// shareOutside weights the residual's barrier so that it stands in for those of
// the terms outside the set, which together also hold U back from all sides.
func (t *path) shareOutside(inside []bool) {
	share := 1.0
	for _, j := range t.useful {
		if inside[j] {
			share += 0.3
		} else {
			share += 0.4 * t.pressure(j)
		}
	}
	t.residual.share = min(share, 2*float64(len(t.useful)))
}

// adopt makes the wanted terms the working set. New ones start on the central path.
func (t *path) adopt(wanted []bool) {
	_, k := t.values.Dims()
	t.set.retain(wanted)
	var terms []int
	var cones []*cone
	for _, j := range t.useful {
		if !wanted[j] || t.set.has[j] {
			continue
		}
		c := newCone(k, t.penalties[j])
		copy(c.s.tail, t.correlations.RawRowView(j))
		if size := norm(c.s.tail); size >= c.s.head {
			// A warm start can break a constraint. The next steps mend it as drift.
			floats.Scale(0.7*c.s.head/size, c.s.tail)
		}
		c.centre(&c.x, t.mu)
		terms, cones = append(terms, j), append(cones, c)
	}
	t.set.admit(t.features, terms, cones)
}
