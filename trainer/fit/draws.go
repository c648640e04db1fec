package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/method"
)

// findDraws gives the same number to points (columns) that were not drawn
// independently. Holding out one of them while training on another would make
// the error look smaller than it is at a fresh point.
func findDraws(points *mat.Dense) []int {
	_, m := points.Dims()
	groups := partition(method.All(m))
	joinNear(groups, points)
	joinSweeps(groups, points)
	joinStar(groups, points)
	draws := make([]int, m)
	for p := range draws {
		draws[p] = groups.find(p)
	}
	return draws
}

// partition is a disjoint-set forest.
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

// joinNear joins points that are far closer than chance puts any two, as when
// one run is stored twice with different numbers of digits.
func joinNear(groups partition, points *mat.Dense) {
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
				groups.join(p, q)
			}
		}
	}
}

// joinSweeps joins points that differ in one input only, unless the other
// inputs have so few levels that independent draws would agree as often.
func joinSweeps(groups partition, points *mat.Dense) {
	d, m := points.Dims()
	hash := func(k, p int) uint64 {
		return rand.NewPCG(math.Float64bits(points.At(k, p)), uint64(k)).Uint64()
	}
	whole, logChance := make([]uint64, m), make([]float64, d)
	counts := make(map[uint64]int, m)
	repeating := 0
	for k := range d {
		clear(counts)
		agreeing := 0
		for p := range m {
			h := hash(k, p)
			whole[p] += h
			agreeing += counts[h]
			counts[h]++
		}
		if agreeing > 0 {
			repeating++
		}
		if repeating < k {
			return // Two inputs never repeat a value.
		}
		logChance[k] = math.Log(float64(max(agreeing, 1)) / pairs(m))
	}
	for k := range d {
		clear(counts)
		first, agreeing := make(map[uint64]int, m), 0
		for p := range m {
			rest := whole[p] - hash(k, p)
			agreeing += counts[rest]
			counts[rest]++
			first[rest] = p
		}
		if expected := pairs(m) * math.Exp(floats.Sum(logChance)-logChance[k]); float64(agreeing) > 3*expected {
			for p := range m {
				groups.join(p, first[whole[p]-hash(k, p)])
			}
		}
	}
}

// joinStar joins the runs of a one-at-a-time design: the points that differ from
// the commonest values in at most one input, if far fewer differ in two than
// independent inputs would give. Its sweeps are so much of the set that joinSweeps takes them for chance.
func joinStar(groups partition, points *mat.Dense) {
	d, m := points.Dims()
	changes, counts := make([]int, m), make(map[float64]int, m)
	// The sum of the inputs' odds of a change, and that of their products in pairs.
	var single, double float64
	for k := range d {
		clear(counts)
		values := points.RawRowView(k)
		base := values[0]
		for _, x := range values {
			if counts[x]++; counts[x] > counts[base] {
				base = x
			}
		}
		if counts[base] == 1 {
			return
		}
		for p, x := range values {
			if x != base {
				changes[p]++
			}
		}
		odds := float64(m-counts[base]) / float64(counts[base])
		single, double = single+odds, double+single*odds
	}
	star := slices.DeleteFunc(method.All(m), func(p int) bool { return changes[p] > 1 })
	inTwo := len(slices.DeleteFunc(changes, func(count int) bool { return count != 2 }))
	const telling = 5
	if expected := float64(len(star)) * double / single; expected > telling && float64(inTwo) < expected/4 {
		for _, p := range star {
			groups.join(p, star[0])
		}
	}
}

func pairs(m int) float64 { return float64(m) * float64(m-1) / 2 }
