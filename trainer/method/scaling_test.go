package method

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// A fold that lacks the one run that differs has such values.
func TestEqualValuesHaveNoScale(t *testing.T) {
	for _, row := range [][]float64{{0.1}, {-7e22}, {0.1, 1e-5, 3}} {
		for m := 1; m <= 200; m++ {
			values := mat.NewDense(m, len(row), slices.Repeat(row, m))
			if s := Standardize(values); s.Scale != 0 || !slices.Equal(s.Center, row) || mat.Norm(values, 1) != 0 {
				t.Fatalf("%d copies of %v have the centre %v and the scale %g", m, row, s.Center, s.Scale)
			}
		}
	}
}
