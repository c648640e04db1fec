package kernel

import "unsafe"

func first(x []float64) *float64 { return unsafe.SliceData(x) }

func distances(dst, table []float64, stride int, x []float64) {
	switch cpu {
	case avx512:
		distancesAVX512(len(dst), first(dst), first(table), stride, &x[0], len(x))
	case avx2:
		distancesAVX2(len(dst), first(dst), first(table), stride, &x[0], len(x))
	default:
		distancesGo(dst, table, stride, x)
	}
}

func matern(x, slopes []float64) {
	switch cpu {
	case avx512:
		maternAVX512(len(x), first(x), first(slopes))
	case avx2:
		maternAVX2(len(x), first(x), first(slopes))
	default:
		maternGo(x, slopes)
	}
}

func gaussian(x, slopes []float64) {
	switch cpu {
	case avx512:
		gaussianAVX512(len(x), first(x), first(slopes))
	case avx2:
		gaussianAVX2(len(x), first(x), first(slopes))
	default:
		gaussianGo(x, slopes)
	}
}

func tabulate(positions, grown, decayed []float64) {
	switch cpu {
	case avx512:
		tabulateAVX512(len(positions), first(positions), first(grown), first(decayed))
	case avx2:
		tabulateAVX2(len(positions), first(positions), first(grown), first(decayed))
	default:
		tabulateGo(positions, grown, decayed)
	}
}

func factors(dst, table []float64, stride int, point, shares []float64) {
	switch cpu {
	case avx512:
		factorsAVX512(len(dst), first(dst), first(table), stride, &point[0], &shares[0], len(shares))
	case avx2:
		factorsAVX2(len(dst), first(dst), first(table), stride, &point[0], &shares[0], len(shares))
	default:
		factorsGo(dst, table, stride, point, shares)
	}
}

func factorSlopes(
	byCentres, pulls, table []float64, stride int, point []float64, share float64,
) (byPosition, byShare float64) {
	switch cpu {
	case avx512:
		return factorSlopesAVX512(len(pulls), first(byCentres), first(pulls), first(table), stride, &point[0], share)
	case avx2:
		return factorSlopesAVX2(len(pulls), first(byCentres), first(pulls), first(table), stride, &point[0], share)
	default:
		return factorSlopesGo(byCentres, pulls, table, stride, point, share)
	}
}

func shepard(correlations, values []float64, nugget float64) (weighted, weights float64) {
	switch cpu {
	case avx512:
		return shepardAVX512(len(values), first(correlations), first(values), nugget)
	case avx2:
		return shepardAVX2(len(values), first(correlations), first(values), nugget)
	default:
		return shepardGo(correlations, values, nugget)
	}
}

func hinge(dst, x []float64, at, square, height float64) {
	switch cpu {
	case avx512:
		hingeAVX512(len(x), first(dst), first(x), at, square, height)
	case avx2:
		hingeAVX2(len(x), first(dst), first(x), at, square, height)
	default:
		hingeGo(dst, x, at, square, height)
	}
}

func exp(x []float64) {
	switch cpu {
	case avx512:
		expAVX512(len(x), first(x))
	case avx2:
		expAVX2(len(x), first(x))
	default:
		expGo(x)
	}
}

func log(x []float64) {
	switch cpu {
	case avx512:
		logAVX512(len(x), first(x))
	case avx2:
		logAVX2(len(x), first(x))
	default:
		logGo(x)
	}
}

func warp(x []float64, bend, low, high float64) {
	switch cpu {
	case avx512:
		warpAVX512(len(x), first(x), bend, low, high)
	case avx2:
		warpAVX2(len(x), first(x), bend, low, high)
	default:
		warpGo(x, bend, low, high)
	}
}
