package design

import (
	"cmp"
	"slices"

	"example.com/surrogate-operator/trainer/method"
)

// Stratified deals points with the given groups into folds that share those of one class evenly. Every point is a
// test, designed or not, so they show whether a class can be foretold and not how often. It needs five points.
func Stratified(groups []int, inClass []bool) []Split {
	if distinct(groups) < usualFolds {
		groups = method.All(len(groups))
	}
	counts, turns := map[int]int{}, map[int]int{}
	for i, group := range groups {
		if inClass[i] {
			counts[group]++
		}
	}
	order := present(groups)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(counts[a], counts[b]) })
	for turn, group := range order {
		turns[group] = turn
	}
	folds := make([]Split, usualFolds)
	for i, group := range groups {
		for fold := range folds {
			if f := &folds[fold]; turns[group]%usualFolds == fold {
				f.Test = append(f.Test, i)
			} else {
				f.Train = append(f.Train, i)
			}
		}
	}
	return folds
}
