package kernel

import (
	"unsafe"

	features "golang.org/x/sys/cpu"
	"gonum.org/v1/gonum/floats"
)

var (
	avx2   = &processor{"AVX2", 4, 12}
	avx512 = &processor{"AVX-512", 8, 24}
)

// supported returns the micro-kernels that this processor can run, the fastest first.
func supported() []*processor {
	switch {
	case !features.X86.HasAVX2 || !features.X86.HasFMA:
		return []*processor{portable}
	case !features.X86.HasAVX512F || !features.X86.HasAVX512DQ || !features.X86.HasAVX512VL || !features.X86.HasBMI2:
		return []*processor{avx2, portable}
	default:
		return []*processor{avx512, avx2, portable}
	}
}

// tile is tileGo, and also prefetches the row of a that starts the given number of values ahead.
func tile(
	k int, a *float64, aRow, aCol, ahead int, b *float64, bRow int,
	c *float64, cRow, rows, cols int, alpha, beta float64,
) {
	switch cpu {
	case avx512:
		tileAVX512(k, a, aRow, aCol, ahead, b, bRow, c, cRow, rows, cols, alpha, beta)
	case avx2:
		tileAVX2(k, a, aRow, aCol, ahead, b, bRow, c, cRow, rows, cols, alpha, beta)
	default:
		tileGo(k, a, aRow, aCol, b, bRow, c, cRow, rows, cols, alpha, beta)
	}
}

func combine(y []float64, a *view, i, j int, x *float64, xStep, rows int, alpha, beta float64) {
	switch cpu {
	case avx512:
		combineAVX512(len(y), &y[0], a.at(i, j), a.down, x, xStep, rows, alpha, beta)
	case avx2:
		combineAVX2(len(y), &y[0], a.at(i, j), a.down, x, xStep, rows, alpha, beta)
	default:
		combineGo(y, a, i, j, x, xStep, rows, alpha, beta)
	}
}

func dot4(x []float64, a *view, i int) (d0, d1, d2, d3 float64) {
	switch cpu {
	case avx512:
		return dot4AVX512(len(x), &x[0], a.at(i, 0), a.down)
	case avx2:
		return dot4AVX2(len(x), &x[0], a.at(i, 0), a.down)
	default:
		return dot4Go(x, a, i)
	}
}

func dot(x, y []float64) float64 {
	switch cpu {
	case avx512:
		return dotAVX512(len(x), unsafe.SliceData(x), unsafe.SliceData(y), 0)
	case avx2:
		return dotAVX2(len(x), unsafe.SliceData(x), unsafe.SliceData(y), 0)
	default:
		return floats.Dot(x, y)
	}
}

func axpy(alpha float64, x, y []float64) {
	switch cpu {
	case avx512:
		axpyAVX512(len(x), alpha, unsafe.SliceData(x), unsafe.SliceData(y))
	case avx2:
		axpyAVX2(len(x), alpha, unsafe.SliceData(x), unsafe.SliceData(y))
	default:
		floats.AddScaled(y, alpha, x)
	}
}

func mul(dst, a, b []float64, alpha float64) {
	switch cpu {
	case avx512:
		mulAVX512(len(dst), unsafe.SliceData(dst), unsafe.SliceData(a), unsafe.SliceData(b), alpha)
	case avx2:
		mulAVX2(len(dst), unsafe.SliceData(dst), unsafe.SliceData(a), unsafe.SliceData(b), alpha)
	default:
		mulGo(dst, a, b, alpha)
	}
}

func copyRows(dst, src *view) {
	switch cpu {
	case avx512:
		copyRowsAVX512(dst.at(0, 0), dst.down, src.at(0, 0), src.down, dst.rows, dst.cols)
	case avx2:
		copyRowsAVX2(dst.at(0, 0), dst.down, src.at(0, 0), src.down, dst.rows, dst.cols)
	default:
		copyRowsGo(dst, src)
	}
}

func sparse(dst, src []float64, starts, columns []int32, weights, biases []float64, floor float64) bool {
	d, s, c, w := &dst[0], unsafe.SliceData(src), unsafe.SliceData(columns), unsafe.SliceData(weights)
	switch cpu {
	case avx512:
		return sparseAVX512(d, s, len(src)/Batch, &starts[0], c, w, len(weights), &biases[0], len(biases), floor)
	case avx2:
		return sparseAVX2(d, s, len(src)/Batch, &starts[0], c, w, len(weights), &biases[0], len(biases), floor)
	default:
		return sparseGo(dst, src, starts, columns, weights, biases, floor)
	}
}

func tanh(x []float64, scale, shift float64) {
	switch cpu {
	case avx512:
		tanhAVX512(len(x), unsafe.SliceData(x), scale, shift)
	case avx2:
		tanhAVX2(len(x), unsafe.SliceData(x), scale, shift)
	default:
		tanhGo(x, scale, shift)
	}
}

// transposeBlocks copies the top left corner of src, whose columns are
// contiguous, to dst, whose rows are. It returns the size of that corner.
func transposeBlocks(dst, src *view) (rows, cols int) {
	rows, cols = dst.rows&^3, dst.cols&^3
	if cpu == portable || rows == 0 || cols == 0 {
		return 0, 0
	}
	transposeAVX2(dst.at(0, 0), dst.down, src.at(0, 0), src.across, cols/4, rows/4)
	return rows, cols
}
