// Package bound turns held-out residuals into statements about a model's error.
//
// Its arguments named squares hold one squared residual for each independent group of runs.
package bound

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// MinGroups is the fewest independent groups of runs from which a bound is given.
const MinGroups = 20

// Estimate returns the root-mean-square error.
func Estimate(squares []float64) float64 { return math.Sqrt(stat.Mean(squares, nil)) }

// Upper returns a one-sided upper confidence limit on the root-mean-square error.
func Upper(squares []float64, confidence float64) float64 {
	return max(limit(squares, 1-confidence), Estimate(squares))
}

// Lower returns a one-sided lower confidence limit on the root-mean-square error.
func Lower(squares []float64, confidence float64) float64 { return limit(squares, confidence) }

// limit is the bootstrap-t limit on the root of the mean that the given
// quantile of the studentised mean yields. Squared residuals are strongly
// skewed, which this method allows for and the normal approximation does not.
func limit(squares []float64, quantile float64) float64 {
	n, top := len(squares), floats.Max(squares)
	if top == floats.Min(squares) {
		return math.Sqrt(top)
	}
	scaled := divided(squares, top)
	mean, deviation := stat.PopMeanStdDev(scaled, nil)
	random := rand.NewPCG(uint64(n), 1)
	pivots := make([]float64, max(1000, int(20/min(quantile, 1-quantile))))
	for b := range pivots {
		var sum, sumOfSquares float64
		for range n {
			x := scaled[random.Uint64()>>32*uint64(n)>>32]
			sum, sumOfSquares = sum+x, sumOfSquares+x*x
		}
		resampled := sum / float64(n)
		// A resample of equal values would make the limit infinite.
		variance := max(sumOfSquares/float64(n)-resampled*resampled, 1e-4*deviation*deviation)
		pivots[b] = (resampled - mean) / math.Sqrt(variance)
	}
	slices.Sort(pivots)
	return math.Sqrt(top * max(mean-stat.Quantile(quantile, stat.Empirical, pivots, nil)*deviation, 0))
}

// divided returns the squares over a positive number, which may be too small to have a reciprocal.
func divided(squares []float64, by float64) []float64 {
	quotients := make([]float64, len(squares))
	for i, square := range squares {
		quotients[i] = square / by
	}
	return quotients
}

// Interval returns the distance that a fresh residual stays within with the
// given probability: the conformal quantile of the held-out distances, or the
// largest of them where they are too few for that probability. Each point has a
// distance for each of its runs, and they share its weight.
func Interval(points [][]float64, probability float64) float64 {
	var distances, weights []float64
	for _, runs := range points {
		for _, distance := range runs {
			distances, weights = append(distances, distance), append(weights, 1/float64(len(runs)))
		}
	}
	stat.SortWeighted(distances, weights)
	below, _ := slices.BinarySearch(floats.CumSum(weights, weights), probability*float64(len(points)+1))
	return distances[min(below, len(distances)-1)]
}
