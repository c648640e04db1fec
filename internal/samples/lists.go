package samples

import (
	"fmt"
	"slices"
	"strings"
)

// List joins the first few items for a message, and counts the rest.
func List(items []string) string { return list(items, 6) }

func list(items []string, shown int) string {
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// commonest returns the first item of those whose key has the most weight in all.
func commonest[T any, K comparable](items []T, vote func(T) (K, int)) (best T) {
	weights, most := map[K]int{}, -1
	for _, item := range items {
		key, weight := vote(item)
		weights[key] += weight
	}
	for _, item := range items {
		if key, _ := vote(item); weights[key] > most {
			best, most = item, weights[key]
		}
	}
	return best
}

// groupBy returns the items that share a label, in the order in which the labels first appear.
func groupBy[T any, K comparable](items []T, label func(T) K) (groups [][]T) {
	indices := map[K]int{}
	for _, item := range items {
		key := label(item)
		if _, ok := indices[key]; !ok {
			indices[key], groups = len(groups), append(groups, nil)
		}
		groups[indices[key]] = append(groups[indices[key]], item)
	}
	return groups
}

// where returns the items that pass a test, and except those that do not.
func where[T any](items []T, test func(T) bool) []T {
	return except(items, func(item T) bool { return !test(item) })
}

func except[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), test)
}

// mapped returns what a function gives for each item.
func mapped[T, U any](items []T, of func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = of(item)
	}
	return results
}

// pick returns the values at the given indices, or nil if there are no values.
func pick[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	return mapped(indices, func(i int) T { return values[i] })
}

// series returns so many numbers, counting from the first.
func series(first, count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}
