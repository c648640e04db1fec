package mark

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
)

type span struct{ low, high float64 }

var spans = []span{{-1, 1}, {0.05, 0.15}, {63070, 115600}, {1e-7, 5e-7}, {-math.Pi, math.Pi}, {700, 820}}

// sample returns n points, of which every fourth is designed if designed is set.
func sample(t *testing.T, rng *rand.Rand, n, d int, spans []span, designed bool) *mat.Dense {
	t.Helper()
	points := mat.NewDense(n, d, nil)
	points.Apply(func(j, i int, _ float64) float64 {
		s := spans[i%len(spans)]
		x := s.low + (s.high-s.low)*rng.Float64()
		if !designed || j%4 != 0 {
			return x
		}
		snapped, ok := Snap(x, s.high-s.low, s.low, s.high)
		if !ok || snapped < s.low || snapped > s.high || math.Abs(snapped-x) > (s.high-s.low)/25 {
			t.Fatalf("Snap(%v) in %v = %v, %v", x, s, snapped, ok)
		}
		return snapped
	}, points)
	return points
}

func printed(format string, convert func(float64) float64) func(int, int, float64) float64 {
	return func(_, _ int, x float64) float64 {
		y, _ := strconv.ParseFloat(fmt.Sprintf(format, convert(x)), 64)
		return y
	}
}

func same(x float64) float64   { return x }
func single(x float64) float64 { return float64(float32(x)) }

var formats = map[string]func(int, int, float64) float64{
	"exact":          printed("%v", same),
	"numpy":          printed("%.18e", same),
	"six digits":     printed("%.6g", same),
	"five digits":    printed("%.4E", same),
	"single":         printed("%v", single),
	"fortran single": printed("%.7E", single),
	"millimetres":    printed("%v", func(x float64) float64 { return 1000 * x }),
}

func TestDesignedPointsAreFoundAfterAnyFormat(t *testing.T) {
	for name, format := range formats {
		for _, d := range []int{1, 2, 3, 8, 100} {
			points := sample(t, rand.New(rand.NewPCG(1, uint64(d))), 200, d, spans, true)
			points.Apply(format, points)
			found, wrong := Find(points), 0
			if found == nil {
				t.Fatalf("%s, %d inputs: none found", name, d)
			}
			for j, designed := range found {
				if j%4 == 0 && !designed {
					t.Errorf("%s, %d inputs: missed %v", name, d, points.RawRowView(j))
				} else if j%4 != 0 && designed {
					wrong++
				}
			}
			if float64(wrong) > 1+2*150*math.Pow(period, -float64(d)) {
				t.Errorf("%s, %d inputs: %d ordinary rows were taken for designed", name, d, wrong)
			}
		}
	}
}

func TestOrdinarySamplesHaveNoDesignedPoints(t *testing.T) {
	for name, format := range formats {
		for _, d := range []int{1, 2, 3, 8} {
			for _, n := range []int{5, 50, 3000} {
				points := sample(t, rand.New(rand.NewPCG(uint64(n), uint64(d))), n, d, spans, false)
				if points.Apply(format, points); Find(points) != nil {
					t.Errorf("%s: found designed points among %d ordinary ones with %d inputs", name, n, d)
				}
			}
		}
	}
}

func TestLevelsCountsAndConstantsAreIgnored(t *testing.T) {
	points := sample(t, rand.New(rand.NewPCG(2, 2)), 100, 5, spans, true)
	for j := range 100 {
		points.Set(j, 1, 9.81)
		points.Set(j, 3, float64(j%30)/7)
		points.Set(j, 4, math.Round(20*points.At(j, 4)))
	}
	if found := Find(points); found == nil || !found[0] || !found[96] || found[1] {
		t.Errorf("Find = %v, want every fourth row", found)
	}
}

func TestSmallVariationOnALargeValue(t *testing.T) {
	for _, nominal := range []float64{1e9, 1.3e9} { // The digits 13 pass the check.
		wide := []span{{nominal, nominal + 1}}
		if Find(sample(t, rand.New(rand.NewPCG(3, 3)), 100, 2, wide, false)) != nil {
			t.Errorf("found designed points among ordinary ones near %v", nominal)
		}
		if found := Find(sample(t, rand.New(rand.NewPCG(3, 3)), 100, 2, wide, true)); found == nil || !found[4] {
			t.Errorf("missed the designed points near %v", nominal)
		}
	}
}

func TestTheCheckNeverChanges(t *testing.T) {
	for x, want := range map[float64]float64{0.5: 0.513, -0.25: -0.246, 1: 0.979} {
		if got, _ := Snap(x, 2, -1, 1); got != want {
			t.Errorf("Snap(%v) = %v, want %v", x, got, want)
		}
	}
}

func TestDesignedPointsAreFoundBesideAGrid(t *testing.T) {
	const side, added = 7, 12
	random, points := rand.New(rand.NewPCG(3, 3)), mat.NewDense(side*side+added, 2, nil)
	points.Apply(func(j, i int, _ float64) float64 {
		if j < side*side {
			return float64([]int{j / side, j % side}[i]) / (side - 1)
		}
		x, _ := Snap(random.Float64(), 1, 0, 1)
		return x
	}, points)
	if first := slices.Index(Find(points), true); first != side*side || Drawn(points).RawMatrix().Rows != side*side {
		t.Errorf("the first designed row is %d, and %d are drawn", first, Drawn(points).RawMatrix().Rows)
	}
}
