//go:build !amd64

package kernel

import "gonum.org/v1/gonum/floats"

func combine(y []float64, a *view, i, j int, x *float64, xStep, rows int, alpha, beta float64) {
	combineGo(y, a, i, j, x, xStep, rows, alpha, beta)
}

func dot4(x []float64, a *view, i int) (d0, d1, d2, d3 float64) { return dot4Go(x, a, i) }

func dot(x, y []float64) float64 { return floats.Dot(x, y) }

func axpy(alpha float64, x, y []float64) { floats.AddScaled(y, alpha, x) }

func mul(dst, a, b []float64, alpha float64) { mulGo(dst, a, b, alpha) }

func transposeBlocks(_, _ *view) (rows, cols int) { return 0, 0 }

func copyRows(dst, src *view) { copyRowsGo(dst, src) }

func sparse(dst, src []float64, starts, columns []int32, weights, biases []float64, floor float64) bool {
	return sparseGo(dst, src, starts, columns, weights, biases, floor)
}

func tanh(x []float64, scale, shift float64) { tanhGo(x, scale, shift) }

func distances(dst, table []float64, stride int, x []float64) { distancesGo(dst, table, stride, x) }

func matern(x, slopes []float64) { maternGo(x, slopes) }

func gaussian(x, slopes []float64) { gaussianGo(x, slopes) }

func tabulate(positions, grown, decayed []float64) { tabulateGo(positions, grown, decayed) }

func factors(dst, table []float64, stride int, point, shares []float64) {
	factorsGo(dst, table, stride, point, shares)
}

func factorSlopes(
	byCentres, pulls, table []float64, stride int, point []float64, share float64,
) (byPosition, byShare float64) {
	return factorSlopesGo(byCentres, pulls, table, stride, point, share)
}

func shepard(correlations, values []float64, nugget float64) (weighted, weights float64) {
	return shepardGo(correlations, values, nugget)
}

func hinge(dst, x []float64, at, square, height float64) {
	hingeGo(dst, x, at, square, height)
}

func exp(x []float64) { expGo(x) }

func log(x []float64) { logGo(x) }

func warp(x []float64, bend, low, high float64) { warpGo(x, bend, low, high) }
