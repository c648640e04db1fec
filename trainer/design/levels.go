package design

import (
	"slices"

	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

// holdout is the levels that one fold holds out.
type holdout struct {
	// factors is the number of inputs that they belong to, and novelty in how many of those each point is at one.
	factors int
	novelty []int
}

// byLevels returns folds that hold out whole levels of the factors.
//
// A new point is between levels in every factor, so the tests are the points that are new in the most factors
// of their fold. They are new in fewer than all, but a whole step from the nearest level where a
// new point is at most half.
func (t table) byLevels(factors []factor) ([]Split, *Obstacle) {
	drawn := method.Pick(t.points, t.positions(func(i int) bool { return t.testable[i] }))
	holdable, few := make([][]int, len(factors)), &Obstacle{Kind: FewLevels}
	for k := range factors {
		var levels int
		if holdable[k], levels = factors[k].holdable(drawn); levels < minLevels {
			few.Inputs, few.Count = append(few.Inputs, factors[k].Name), max(few.Count, levels)
		}
	}
	if few.Inputs != nil {
		return nil, few
	}
	holdouts, rounds := t.holdOut(factors, holdable, usualFolds)
	if rounds < 1 {
		holdouts, rounds = t.holdOut(factors, holdable, mostFolds)
	}
	if rounds == 0 {
		return nil, &Obstacle{Kind: ManyFactors, Count: len(factors)}
	}

	// Each point is tested in the first of the folds that leave it short of the fewest factors.
	folds := make([]Split, len(holdouts))
	best, short := make([]int, len(t.points)), slices.Repeat([]int{len(factors)}, len(t.points))
	for f, h := range holdouts {
		folds[f] = t.splitAt(h, f, len(holdouts))
		for _, i := range folds[f].Test {
			if h.novelty[i] > 0 && h.factors-h.novelty[i] < short[i] {
				best[i], short[i] = f, h.factors-h.novelty[i]
			}
		}
	}
	units := func(allowed int) int {
		tests := t.positions(func(i int) bool { return short[i] <= allowed })
		return distinct(method.Pick(t.groupings[0].groups, tests))
	}
	allowed, enough := 0, min(2*bound.MinGroups, units(len(factors)-1))
	for units(allowed) < enough {
		allowed++
	}
	for f := range folds {
		folds[f].Test = t.positions(func(i int) bool { return short[i] <= allowed && best[i] == f })
	}
	return slices.DeleteFunc(folds, func(s Split) bool { return len(s.Test) == 0 || len(s.Train) == 0 }), nil
}

// holdOut lets the factors take turns to hold out their next levels, in each of so many folds while half of the points
// are left. Neighbouring levels never go together. It also returns the least share of a factor's
// levels that were held out.
func (t table) holdOut(factors []factor, holdable [][]int, folds int) ([]holdout, float64) {
	holdouts, turns, k := make([]holdout, folds), make([]int, len(factors)), 0
	for f := range holdouts {
		h := holdout{novelty: make([]int, len(t.points))}
		for ; h.factors < len(factors); k = (k + 1) % len(factors) {
			held, cycle := make([]bool, len(factors[k].Levels)), min(folds, len(holdable[k]))
			// Each factor starts its next round at another level, so that levels meet in new ways.
			for j := (turns[k] + k*(turns[k]/cycle)) % cycle; j < len(holdable[k]); j += cycle {
				held[holdable[k][j]] = true
			}
			novelty, left := slices.Clone(h.novelty), 0
			for i, p := range t.points {
				if held[factors[k].Codes[p]] {
					novelty[i]++
				} else if novelty[i] == 0 {
					left++
				}
			}
			if h.factors > 0 && 2*left < len(t.points) {
				break
			}
			h = holdout{h.factors + 1, novelty}
			turns[k]++
		}
		holdouts[f] = h
	}
	least := 1.0
	for k, count := range turns {
		least = min(least, float64(count)/float64(min(folds, len(holdable[k]))))
	}
	return holdouts, least
}

// splitAt returns the split that leaves out the points at held levels. A group that has other points too
// goes out with them when it is its turn, and only then has tests.
func (t table) splitAt(h holdout, fold, folds int) Split {
	out := make([]bool, len(t.points))
	for _, g := range t.groupings {
		leaving := map[int]bool{}
		for i, group := range g.groups {
			if h.novelty[i] > 0 && g.due(i, fold, folds) {
				leaving[group] = true
			}
		}
		for i, group := range g.groups {
			out[i] = out[i] || leaving[group] || h.novelty[i] > 0
		}
	}
	return t.split(func(i int) bool { return out[i] })
}
