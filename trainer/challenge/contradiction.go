package challenge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"

	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

// slight is the share of an output's spread that writing fewer digits may move it by.
const slight = 1e-3

// contradictions finds the files whose runs no one simulator can have made together with the old ones.
func (c *contest) contradictions() (found []finding) {
	if !c.harmed() || c.obsolete {
		return nil
	}
	const falseAlarms = 1e-3
	far := func(r run) bool { return c.surprising(r) && r.before > slight*c.earlier.Error.Spread }
	random := c.fresh.tested()
	level, old, oldFar := c.level(falseAlarms, random), len(c.old.independent()), len(c.old.where(far).independent())
	contradicts := func(batch runs) bool {
		suspects := batch.where(far)
		return excess(len(suspects.independent()), len(batch.independent()), oldFar, old) < level &&
			!c.learnt(suspects) && !c.apart(suspects)
	}
	for _, suspects := range slices.Concat(random.guilty(contradicts)...).where(far).byFile() {
		found = append(found, finding{suspects[0].File, suspects, c.describeContradiction(suspects)})
	}
	return found
}

// guilty returns the files that fail a test.
// If none does, it tests them all as one, since a file may hold a single run.
func (rs runs) guilty(fails func(batch runs) bool) []runs {
	files := rs.byFile()
	guilty := slices.DeleteFunc(slices.Clone(files), func(file runs) bool { return len(file) == 1 || !fails(file) })
	if len(guilty) == 0 && len(files) > 1 && fails(rs) {
		return []runs{rs}
	}
	return guilty
}

// level shares a chance of a false alarm among the tests that guilty makes of all outputs, by Bonferroni's rule.
func (c *contest) level(falseAlarms float64, rs runs) float64 {
	files, tests := rs.byFile(), 0
	for _, file := range files {
		if len(file) > 1 {
			tests++
		}
	}
	if len(files) > 1 {
		tests++
	}
	return falseAlarms / float64(len(c.Manifest.Outputs)*max(tests, 1))
}

// independent returns the first run of each group.
func (rs runs) independent() runs {
	taken := map[int]bool{}
	return rs.where(func(r run) bool {
		first := !taken[r.group]
		taken[r.group] = true
		return first
	})
}

// excess is the p-value of Fisher's exact test that hits are more frequent in one sample than in another.
func excess(hits, size, otherHits, otherSize int) float64 {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	all, p := hits+otherHits, 0.0
	for k := hits; k <= min(size, all); k++ {
		p += math.Exp(choose(size, k) + choose(otherSize, all-k) - choose(size+otherSize, all))
	}
	return p
}

// learnt reports whether the later model has reconciled the suspects with the old runs. Where two sets of runs
// differ by d in the same places, any prediction's distances from the two add up to d at least.
func (c *contest) learnt(suspects runs) bool {
	difference, atSuspects := suspects.squares()
	_, atOld := c.old.squares()
	return bound.Estimate(atSuspects)+bound.Estimate(atOld) < bound.Estimate(difference)/2
}

// apart reports whether the suspects lie elsewhere than the old runs, as those of a new regime do. It is
// a permutation test, at the 0.5% level, on the means of the standardised inputs and of their squares.
func (c *contest) apart(suspects runs) bool {
	const permutations, level, most = 1000, 0.005, 200
	thin := func(rs runs) []int { return method.Pick(rs.rows(), method.Spaced(len(rs), min(len(rs), most))) }
	chosen := thin(suspects.independent())
	rows := slices.Concat(chosen, thin(c.old.independent()))
	var features [][]float64
	for k := range c.Manifest.Inputs {
		x := make([]float64, len(rows))
		for i, row := range rows {
			x[i] = c.points.At(row, k)
		}
		x = standardised(x)
		features = append(features, x, standardised(floats.MulTo(make([]float64, len(x)), x, x)))
	}
	order := method.All(len(rows))
	shift := func() (sum float64) {
		for _, feature := range features {
			sum += math.Pow(floats.Sum(method.Pick(feature, order[:len(chosen)])), 2)
		}
		return sum
	}
	observed, reached, random := shift(), 0, rand.New(rand.NewPCG(1, 1))
	for range permutations {
		random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		if shift() >= observed {
			reached++
		}
	}
	return float64(reached) < level*permutations
}

func standardised(x []float64) []float64 {
	mean, deviation := stat.PopMeanStdDev(x, nil)
	if floats.AddConst(-mean, x); deviation > 0 {
		floats.Scale(1/deviation, x)
	}
	return x
}

func (c *contest) describeContradiction(suspects runs) string {
	before, _ := suspects.squares()
	return fmt.Sprintf("%s is about %.2g from what the earlier runs around it say, where their model's error is %.2g",
		c.earlier.Name, bound.Estimate(before), *c.earlier.Error.Estimate*c.earlier.Error.Spread)
}
