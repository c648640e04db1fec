package solver

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBringForward(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		n := 1 + random.IntN(40)
		places, keys, count, levels := random.Perm(n), make([]float64, n), random.IntN(n+2), 1+random.IntN(2*n)
		for j := range keys {
			keys[j] = float64(random.IntN(levels))
		}
		bringForward(places, keys, count)
		var front []float64
		for _, j := range places[:min(count, n)] {
			front = append(front, keys[j])
		}
		slices.Sort(front)
		slices.Sort(keys)
		if slices.Sort(places); !slices.Equal(front, keys[:len(front)]) || len(slices.Compact(places)) != n {
			t.Fatalf("the first %d of %v are %v", count, keys, front)
		}
	}
}
