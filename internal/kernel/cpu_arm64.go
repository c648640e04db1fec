package kernel

import "unsafe"

var neon = &processor{"NEON", 4, 12}

// supported returns the micro-kernels that this processor can run, the fastest first.
func supported() []*processor { return []*processor{neon, portable} }

// tileNEON adds alpha a b to a full tile c.
//
//go:noescape
func tileNEON(k int, a *float64, aRow, aCol int, b *float64, bRow int, c *float64, cRow int, alpha float64)

func tile(
	k int, a *float64, aRow, aCol, _ int, b *float64, bRow int, c *float64, cRow, rows, cols int, alpha, beta float64,
) {
	const height, width = 4, 12
	if cpu == portable {
		tileGo(k, a, aRow, aCol, b, bRow, c, cRow, rows, cols, alpha, beta)
		return
	}
	if rows == height && cols == width && beta == 1 {
		tileNEON(k, a, aRow, aCol, b, bRow, c, cRow, alpha)
		return
	}
	// Any other tile is computed aside: c may be a, and NEON has no masks.
	var aside [height * width]float64
	for i := 0; i < rows && beta != 0; i++ {
		for j, v := range unsafe.Slice(step(c, i*cRow), cols) {
			aside[i*width+j] = beta * v
		}
	}
	if rows == height {
		tileNEON(k, a, aRow, aCol, b, bRow, &aside[0], width, alpha)
	} else {
		for i := range rows {
			var repeated [height * width]float64
			copy(repeated[:width], aside[i*width:])
			tileNEON(k, step(a, i*aRow), 0, aCol, b, bRow, &repeated[0], width, alpha)
			copy(aside[i*width:], repeated[:width])
		}
	}
	for i := range rows {
		copy(unsafe.Slice(step(c, i*cRow), cols), aside[i*width:])
	}
}
