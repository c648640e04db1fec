//go:build !amd64 && !arm64

package kernel

func supported() []*processor { return []*processor{portable} }

func tile(
	k int, a *float64, aRow, aCol, _ int, b *float64, bRow int, c *float64, cRow, rows, cols int, alpha, beta float64,
) {
	tileGo(k, a, aRow, aCol, b, bRow, c, cRow, rows, cols, alpha, beta)
}
