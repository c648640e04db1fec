package design

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// Points are a group if they agree in some inputs so many times more often than chance has it,
// and if chance would do as much with no more than this probability.
const beyondChance, falseAlarm = 3, 1e-6

// subspace is some of the inputs.
type subspace []*inputs.Values

// sharedValues returns a grouping for each set of inputs in which points agree far more often than by chance.
func sharedValues(runs *inputs.Runs) []partition {
	n := len(runs.Rows)
	var tied subspace
	for k := range runs.Values {
		if v := &runs.Values[k]; len(v.Levels) > 1 && len(v.Levels) < n && !v.Copy {
			tied = append(tied, v)
		}
	}
	if len(tied) < 2 {
		return nil
	}
	var found []subspace
	var groupings []partition
	for _, s := range tied.candidates(n) {
		// Points that agree in more inputs agree in these too, which is no news. So they count once.
		points := method.All(n)
		for i, larger := range found {
			if !slices.ContainsFunc(s, func(v *inputs.Values) bool { return !slices.Contains(larger, v) }) {
				points = present(groupings[i])
			}
		}
		if !significant(s.agreeing(points), s.byChance(points), len(s), len(tied)) {
			continue
		}
		if groups := s.groups(n); !s.isCategory(groups) {
			found, groupings = append(found, s), append(groupings, groups)
		}
	}
	return groupings
}

// significant reports whether so many agreeing pairs are beyond chance, for the best of all sets of some of the inputs.
func significant(observed, expected float64, some, all int) bool {
	return observed > beyondChance*expected &&
		surprise(observed, expected) > combin.LogGeneralizedBinomial(float64(all), float64(some))-math.Log(falseAlarm)
}

// surprise is Chernoff's lower bound on the negative log probability that a Poisson count is so far above its mean.
func surprise(observed, expected float64) float64 {
	return observed*math.Log(observed/max(expected, 1e-280)) - observed + expected
}

// candidates returns the sets of inputs in which a sample of the pairs of points agree most
// surprisingly, largest first.
func (s subspace) candidates(n int) []subspace {
	// These bound the comparisons of values, and the points that are then looked at in all.
	const comparisons, lookups = 30_000_000, 2_000_000
	type agreement struct {
		pairs, expected float64
		// p and q are one such pair.
		p, q int
	}
	anchors := rand.New(rand.NewPCG(5, 5)).Perm(n)[:min(n, 256, 8+comparisons/(n*len(s)))]
	chances, all := make([]float64, len(s)), method.All(n)
	for k := range s {
		chances[k] = s[k:k+1].agreeing(all) / pairs(n)
	}
	var seen []agreement
	index, keys, chance, sizes := map[uint64]int{}, make([]uint64, n), make([]float64, n), make([]int, n)
	for _, p := range anchors {
		for q := range n {
			keys[q], chance[q], sizes[q] = 0, 1, 0
		}
		for k, v := range s {
			key := hash(k, 0)
			for q, code := range v.Codes {
				if code == v.Codes[p] {
					keys[q], chance[q], sizes[q] = keys[q]+key, chance[q]*chances[k], sizes[q]+1
				}
			}
		}
		for q, key := range keys {
			if q == p || sizes[q] < 2 {
				continue
			}
			i, ok := index[key]
			if !ok {
				i, index[key] = len(seen), len(seen)
				seen = append(seen, agreement{expected: chance[q] * float64(len(anchors)*n), p: p, q: q})
			}
			seen[i].pairs++
		}
	}
	seen = slices.DeleteFunc(seen, func(a agreement) bool { return a.pairs <= a.expected })
	slices.SortStableFunc(seen, func(a, b agreement) int {
		return cmp.Compare(surprise(b.pairs, b.expected), surprise(a.pairs, a.expected))
	})
	var best []subspace
	for _, a := range seen[:min(len(seen), 256, 8+lookups/n)] {
		best = append(best, slices.DeleteFunc(slices.Clone(s), func(v *inputs.Values) bool {
			return v.Codes[a.p] != v.Codes[a.q]
		}))
	}
	slices.SortStableFunc(best, func(a, b subspace) int { return len(b) - len(a) })
	return best
}

// hash mixes an input's index and a level's, by SplitMix64.
func hash(k, code int) uint64 {
	x := (uint64(k)<<32 + uint64(code) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// tally returns a key for each point that is the same where these inputs are, and how many have each key.
func (s subspace) tally(points []int) ([]uint64, map[uint64]int) {
	keys, counts := make([]uint64, len(points)), map[uint64]int{}
	for i, p := range points {
		for k, v := range s {
			keys[i] += hash(k, v.Codes[p])
		}
		counts[keys[i]]++
	}
	return keys, counts
}

// agreeing returns how many pairs of the points agree in all these inputs.
func (s subspace) agreeing(points []int) float64 {
	_, counts := s.tally(points)
	sum := 0.0
	for _, count := range counts {
		sum += pairs(count)
	}
	return sum
}

// byChance returns how many would, if the inputs were independent, or if they were merely rounded.
// Rounded values agree no more often than they differ by one step, however they depend on each other.
func (s subspace) byChance(points []int) float64 {
	independent := pairs(len(points))
	for k := range s {
		independent *= s[k:k+1].agreeing(points) / pairs(len(points))
	}
	const enough = 4
	keys, counts := s.tally(points)
	adjacent, stepped := 0, method.Spaced(len(s), enough)
	for _, k := range stepped {
		for i, p := range points {
			adjacent += counts[keys[i]-hash(k, s[k].Codes[p])+hash(k, s[k].Codes[p]+1)]
		}
	}
	return max(independent, float64(adjacent)/float64(2*len(stepped)))
}

// groups returns the partition of all n points by these inputs, with each point next to its root.
func (s subspace) groups(n int) partition {
	keys, _ := s.tally(method.All(n))
	groups, first := make(partition, n), map[uint64]int{}
	for p, key := range keys {
		if _, ok := first[key]; !ok {
			first[key] = p
		}
		groups[p] = first[key]
	}
	return groups
}

// isCategory reports whether new points will agree in these inputs as well. They are then a few combinations
// of discrete inputs, or inputs that one level of a discrete input switches off.
func (s subspace) isCategory(groups partition) bool {
	continuous := func(v *inputs.Values) bool { return !v.Discrete }
	if groups.count() < inputs.FewCategories && !slices.ContainsFunc(s, continuous) {
		return true
	}
	sizes := make([]int, len(groups))
	for _, root := range groups {
		sizes[root]++
	}
	size := slices.Max(sizes)
	largest := slices.Index(sizes, size)
	return 2*pairs(size) > s.agreeing(method.All(len(groups))) && slices.ContainsFunc(s, func(v *inputs.Values) bool {
		other := func(code int) bool { return code != v.Codes[largest] }
		return v.Discrete && size == len(slices.DeleteFunc(slices.Clone(v.Codes), other))
	})
}

func pairs(n int) float64 { return float64(n) * float64(n-1) / 2 }
