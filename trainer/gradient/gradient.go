// Package gradient checks a solver's derivatives against its values.
package gradient

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/method"
)

const (
	// Each of at most mostRuns is compared with its nearest neighbours.
	mostRuns, neighbours = 256, 2
	// A correction must raise twice the log likelihood by its price. A large one changes an axis's part by that share.
	price, large = 10, 0.25
)

// Suspects returns the axes whose derivatives seem to disagree with the values, as with a wrong sign or unit.
//
// Between two runs, the trapezoid rule gives the change in the output as a sum of one part for each axis, and it is
// exact for a quadratic. What it misses is regressed on a few corrections: a factor on one part,
// a factor on all, or a constant added to one axis's derivative. An output that waves between the runs can mislead it.
func Suspects(runs method.Runs) []int {
	var with []int
	for _, d := range runs.Derivatives {
		with = append(with, d.Point)
	}
	if with = slices.Compact(with); len(with) <= neighbours {
		return nil
	}
	runs = runs.At(method.Pick(with, method.Some(len(with), mostRuns)))
	slopes, known := fill(runs)
	changes, parts, steps := trapezoids(runs, slopes)
	total := make([]float64, len(changes))
	for _, part := range parts {
		floats.Add(total, part)
	}
	missed := floats.SubTo(make([]float64, len(changes)), changes, total)
	corrections := slices.Concat(parts, steps, [][]float64{total})
	factors := regress(corrections, missed, runs.Len(), 1e-12*floats.Dot(changes, changes))

	var suspects []int
	for k, part := range parts {
		correction := floats.ScaleTo(make([]float64, len(part)), factors[k]+factors[len(factors)-1], part)
		floats.AddScaled(correction, factors[len(parts)+k], steps[k])
		if known[k] && floats.Norm(correction, 2) > large*floats.Norm(part, 2) {
			suspects = append(suspects, k)
		}
	}
	return suspects
}

// fill returns the derivatives by axis and then by run, with an axis's mean for those that are absent,
// and which axes have any.
func fill(runs method.Runs) (slopes [][]float64, known []bool) {
	axes, _ := runs.Points.Dims()
	sums, counts := make([]float64, axes), make([]float64, axes)
	for _, d := range runs.Derivatives {
		sums[d.Axis], counts[d.Axis] = sums[d.Axis]+d.Slope, counts[d.Axis]+1
	}
	for k, count := range counts {
		slopes = append(slopes, slices.Repeat([]float64{sums[k] / max(count, 1)}, runs.Len()))
		known = append(known, count > 0)
	}
	for _, d := range runs.Derivatives {
		slopes[d.Axis][d.Point] = d.Slope
	}
	return slopes, known
}

// trapezoids returns the output's change between each pair of neighbours, and by axis the rule's part and the step.
func trapezoids(runs method.Runs, slopes [][]float64) (changes []float64, parts, steps [][]float64) {
	points := mat.DenseCopyOf(runs.Points.T())
	parts, steps = make([][]float64, len(slopes)), make([][]float64, len(slopes))
	distances, order := make([]float64, runs.Len()), make([]int, runs.Len())
	for i := range runs.Len() {
		for j := range distances {
			distances[j] = floats.Distance(points.RawRowView(i), points.RawRowView(j), 2)
		}
		floats.Argsort(distances, order)
		for _, j := range order[1 : 1+neighbours] {
			changes = append(changes, runs.Values.At(j, 0)-runs.Values.At(i, 0))
			for k, slope := range slopes {
				step := points.At(j, k) - points.At(i, k)
				parts[k], steps[k] = append(parts[k], step*(slope[i]+slope[j])/2), append(steps[k], step)
			}
		}
	}
	return changes, parts, steps
}

// regress returns a factor for each column, by forward selection: 0 for all but those that together pay their price.
// The values have so many independent entries, and a sum of squares below the floor is rounding.
func regress(columns [][]float64, values []float64, independent int, floor float64) []float64 {
	residual, left := slices.Clone(values), make([][]float64, len(columns))
	for k := range left {
		left[k] = slices.Clone(columns[k])
	}
	var chosen []int
	cost := func() float64 {
		return float64(independent)*math.Log(floats.Dot(residual, residual)+floor) + price*float64(len(chosen))
	}
	count, lowest := 0, cost()
	for len(chosen) < independent/3 {
		gains := make([]float64, len(left))
		for k, column := range left {
			if norm := floats.Norm(column, 2); norm > 1e-9*floats.Norm(columns[k], 2) {
				gains[k] = math.Abs(floats.Dot(column, residual)) / norm
			}
		}
		best := floats.MaxIdx(gains)
		if gains[best] == 0 {
			break
		}
		unit := floats.ScaleTo(make([]float64, len(values)), 1/floats.Norm(left[best], 2), left[best])
		for _, column := range slices.Concat(left, [][]float64{residual}) {
			floats.AddScaled(column, -floats.Dot(column, unit), unit)
		}
		if chosen = append(chosen, best); cost() < lowest {
			count, lowest = len(chosen), cost()
		}
	}
	factors := make([]float64, len(columns))
	if count == 0 {
		return factors
	}
	var solution mat.VecDense
	a := mat.NewDense(count, len(values), slices.Concat(method.Pick(columns, chosen[:count])...))
	// The only error is a warning of a poor condition, which columns in different units have.
	_ = solution.SolveVec(mat.DenseCopyOf(a.T()), mat.NewVecDense(len(values), values))
	for i, k := range chosen[:count] {
		factors[k] = solution.AtVec(i)
	}
	return factors
}
