package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// Each routine must do what its plain Go form does: at every length up to two of its widest steps, in memory that
// ends where its arguments do, and on ordinary and extreme values.
func TestRoutinesMatchPlainGo(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	signed := []float64{0, 5e-324, 1e-300, -1e-9, 99, -349, 351, -709, 1e300, -1e300, inf, -inf, nan}
	squares := []float64{0, 5e-324, 1e-300, 599, 601, 9999, 1e300, inf, nan}
	// A routine gets three rows, the first of which has some of the extreme values and the sign of all of them.
	type rows = [3][]float64
	for name, c := range map[string]struct {
		extremes []float64
		run      func(rows)
	}{
		"Exp":      {signed, func(r rows) { Exp(r[0]) }},
		"Log":      {[]float64{0x1p-1022, 1, 1 - 1e-16, 1 + 1e-15, math.MaxFloat64}, func(r rows) { Log(r[0]) }},
		"Tanh":     {signed, func(r rows) { Tanh(r[0]) }},
		"Warp":     {signed, func(r rows) { Warp(r[0], -0.9, -2, 1) }},
		"no Warp":  {signed, func(r rows) { Warp(r[0], 1e-7, -2, 1) }},
		"AddHinge": {signed, func(r rows) { clear(r[1]); AddHinge(r[1], r[0], 0.1, 0.2, 3) }},
		"Matern":   {squares, func(r rows) { Matern(r[0], r[1]) }},
		"Gaussian": {squares, func(r rows) { Gaussian(r[0], r[1]) }},
		"Tabulate": {signed, func(r rows) { Tabulate(r[0], r[1], r[2]) }},
		"MulTo":    {signed, func(r rows) { MulTo(r[2], r[0], r[1]) }},
		"distances": {signed, func(r rows) {
			distances(r[2], slices.Concat(r[0], r[1]), len(r[0]), []float64{0.3, -1})
		}},
		"factors": {signed, func(r rows) {
			Tabulate(r[0], r[1], r[2])
			table, point := slices.Concat(r[:]...), make([]float64, 3)
			for k, u := range []float64{-400, 0.3, 349} {
				point[0] = u
				Tabulate(point[:1], point[1:2], point[2:])
				factors(r[k], table, len(r[0]), point, []float64{[]float64{1e-300, 0.999, 0.4}[k]})
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			onEachProcessor(t, func(t *testing.T, s source) {
				for n := range 140 {
					got := rows{s.vector(n), s.vector(n), s.vector(n)}
					for j, v := range got[0] {
						if slices.IndexFunc(c.extremes, math.Signbit) < 0 {
							v = math.Abs(v)
						}
						got[0][j] = pick(s, v, v, pick(s, c.extremes...))
					}
					want, fast := rows{slices.Clone(got[0]), slices.Clone(got[1]), slices.Clone(got[2])}, cpu
					c.run(got)
					cpu = portable
					c.run(want)
					cpu = fast
					for k := range got {
						nearly(t, fmt.Sprintf("row %d of %d values", k, n), got[k], want[k])
					}
				}
			})
		})
	}
}

// nearly is agree to a relative tolerance, which allows for the rounding of an exponent as large as farthest.
func nearly(t *testing.T, name string, got, want []float64) {
	t.Helper()
	for i, w := range want {
		same := got[i] == w || math.IsNaN(got[i]) && math.IsNaN(w)
		if !same && !(math.Abs(got[i]/w-1) <= 3e-14 || math.Abs(got[i]-w) < 0x1p-1022) {
			t.Fatalf("%s: entry %d is %v, want %v", name, i, got[i], w)
		}
	}
}
