package design

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// findGroups returns the groups of points that were not drawn independently, any groupings
// that cut across them, and the size of the largest one-at-a-time study.
func findGroups(runs *inputs.Runs, declared []int) (groups partition, crossed [][]int, star int) {
	n := len(runs.Rows)
	given := partition(method.All(n))
	if declared != nil {
		first := map[int]int{}
		for p, rows := range runs.Rows {
			for _, row := range rows {
				if _, ok := first[declared[row]]; !ok {
					first[declared[row]] = p
				}
				given.join(p, first[declared[row]])
			}
		}
	}
	lines := findStar(runs)
	for _, p := range lines {
		given.join(p, lines[0])
	}
	all := []partition{given}
	for _, sharing := range sharedValues(runs) {
		all = absorb(all, sharing)
	}
	// The finest grouping has the most independent units.
	slices.SortStableFunc(all, func(a, b partition) int { return b.count() - a.count() })
	for _, other := range all[1:] {
		crossed = append(crossed, other.numbers())
	}
	return all[0], crossed, len(lines)
}

// absorb joins a grouping to the others. It stays apart from one that it cuts across,
// so that few groups would be left of the two together.
func absorb(all []partition, added partition) []partition {
	for i, groups := range all {
		both := slices.Clone(groups)
		for p := range added {
			both.join(p, added.find(p))
		}
		if left := both.count(); left >= bound.MinGroups || 2*left > min(groups.count(), added.count()) {
			return absorb(slices.Delete(all, i, i+1), both)
		}
	}
	return append(all, added)
}

// partition is a disjoint-set forest, in which each set's root is its first member.
type partition []int

func (s partition) find(p int) int {
	for s[p] != p {
		s[p] = s[s[p]]
		p = s[p]
	}
	return p
}

func (s partition) join(p, q int) {
	p, q = s.find(p), s.find(q)
	s[max(p, q)] = min(p, q)
}

func (s partition) numbers() []int {
	numbers := make([]int, len(s))
	for p := range s {
		numbers[p] = s.find(p)
	}
	return numbers
}

func (s partition) count() int { return distinct(s.numbers()) }

// joinNear joins points (columns) that are far closer than chance puts any two, as when
// one run is stored twice with different numbers of digits.
func (s partition) joinNear(points *mat.Dense) {
	d, m := points.Dims()
	reach := 0.02 * math.Pow(float64(m), -1/float64(d))
	// Near points are near along any direction, so only neighbours along one are compared.
	random := rand.New(rand.NewPCG(1, 1))
	along := make([]float64, m)
	for k := range d {
		floats.AddScaled(along, (1+random.Float64())/(2*float64(d)), points.RawRowView(k))
	}
	order := method.All(m)
	slices.SortFunc(order, func(p, q int) int { return cmp.Compare(along[p], along[q]) })
	near := func(p, q int) bool {
		for k := range d {
			if math.Abs(points.At(k, p)-points.At(k, q)) > reach {
				return false
			}
		}
		return true
	}
	const window = 64
	for i, p := range order {
		for _, q := range order[i+1 : min(i+window, m)] {
			if along[q]-along[p] > reach {
				break
			}
			if near(p, q) {
				s.join(p, q)
			}
		}
	}
}

// findStar returns the points of a one-at-a-time study: those that differ from the commonest
// values in at most one input, if far fewer differ in two than independent inputs would give.
// Its sweeps are so much of the set that sharedValues takes them for chance.
func findStar(runs *inputs.Runs) []int {
	n := len(runs.Rows)
	changes := make([]int, n)
	// The sum of the inputs' odds of a change, and that of their products in pairs.
	var single, double float64
	for _, v := range runs.Values {
		if v.Copy || v.Discrete {
			continue // The indicators of a category also change one at a time.
		}
		counts := make([]float64, len(v.Levels))
		for _, code := range v.Codes {
			counts[code]++
		}
		base := floats.MaxIdx(counts)
		if counts[base] == 1 {
			return nil
		}
		for p, code := range v.Codes {
			if code != base {
				changes[p]++
			}
		}
		odds := (float64(n) - counts[base]) / counts[base]
		single, double = single+odds, double+single*odds
	}
	star := slices.DeleteFunc(method.All(n), func(p int) bool { return changes[p] > 1 })
	inTwo := len(slices.DeleteFunc(changes, func(count int) bool { return count != 2 }))
	const telling = 5
	if expected := float64(len(star)) * double / single; expected > telling && float64(inTwo) < expected/4 {
		return star
	}
	return nil
}
