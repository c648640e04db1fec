package method

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Pick returns the values at the given indices.
func Pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}

// Rows returns the rows of a at the given indices.
func Rows(a *mat.Dense, indices []int) *mat.Dense {
	_, columns := a.Dims()
	picked := mat.NewDense(len(indices), columns, nil)
	for i, index := range indices {
		copy(picked.RawRowView(i), a.RawRowView(index))
	}
	return picked
}

// Columns returns the columns of a at the given indices.
func Columns(a *mat.Dense, indices []int) *mat.Dense {
	rows, _ := a.Dims()
	picked := mat.NewDense(rows, len(indices), nil)
	for k := range rows {
		from, to := a.RawRowView(k), picked.RawRowView(k)
		for i, index := range indices {
			to[i] = from[index]
		}
	}
	return picked
}

// All returns the indices from 0 to n.
func All(n int) []int { return Spaced(n, n) }

// Spaced returns up to count of the indices from 0 to n, evenly spaced.
func Spaced(n, count int) []int {
	indices := make([]int, min(n, count))
	for i := range indices {
		indices[i] = i * n / len(indices)
	}
	return indices
}

// Some returns up to count of the indices from 0 to n, in order. They are random, since
// evenly spaced ones can miss levels of a grid or half of each pair of runs.
func Some(n, count int) []int {
	indices := rand.New(rand.NewPCG(uint64(n), 5)).Perm(n)[:min(n, count)]
	slices.Sort(indices)
	return indices
}

// RowNorms returns the length of each row of a.
func RowNorms(a *mat.Dense) []float64 {
	norms := make([]float64, a.RawMatrix().Rows)
	for i := range norms {
		norms[i] = floats.Norm(a.RawRowView(i), 2)
	}
	return norms
}

// GroupMeans returns the mean value within each group, in order of first appearance.
func GroupMeans(values []float64, groups []int) []float64 {
	indices := make(map[int]int, len(groups))
	var sums, counts []float64
	for i, group := range groups {
		index, ok := indices[group]
		if !ok {
			index, indices[group] = len(sums), len(sums)
			sums, counts = append(sums, 0), append(counts, 0)
		}
		sums[index] += values[i]
		counts[index]++
	}
	floats.Div(sums, counts)
	return sums
}
