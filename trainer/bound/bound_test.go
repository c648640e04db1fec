package bound

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func normalSquares(random *rand.Rand, n int, deviation float64) []float64 {
	squares := make([]float64, n)
	for i := range squares {
		squares[i] = math.Pow(deviation*random.NormFloat64(), 2)
	}
	return squares
}

func share(trials int, event func() bool) float64 {
	count := 0
	for range trials {
		if event() {
			count++
		}
	}
	return float64(count) / float64(trials)
}

func TestUpperHasItsConfidence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ confidence, low, high float64 }{{0.8, 0.74, 0.85}, {0.95, 0.91, 0.975}} {
		covered := share(600, func() bool { return Upper(normalSquares(random, 40, 3), c.confidence) >= 3 })
		if covered < c.low || covered > c.high {
			t.Errorf("the %g limit held in %g of the trials", c.confidence, covered)
		}
	}
}

func TestUpperIsFiniteForDegenerateResiduals(t *testing.T) {
	if got := Upper(slices.Repeat([]float64{4}, 30), 0.95); got != 2 {
		t.Errorf("equal residuals: %g", got)
	}
	spike := append(make([]float64, 29), 1e300)
	if got := Upper(spike, 0.95); math.IsInf(got, 0) || !(got > Estimate(spike)) {
		t.Errorf("one spike: %g", got)
	}
}

// An exact fit to an output of size 1e-139 leaves squares that have no reciprocal.
func TestLimitsScaleWithResidualsWhoseSquaresAreSubnormal(t *testing.T) {
	const unit = 1e-156
	squares, tiny := normalSquares(rand.New(rand.NewPCG(3, 3)), 40, 1), make([]float64, 40)
	for i, square := range squares {
		tiny[i] = square * unit * unit
	}
	for name, of := range map[string]func([]float64) float64{
		"Upper": func(squares []float64) float64 { return Upper(squares, 0.95) },
		"Bound": func(squares []float64) float64 { return Calibrated.Bound(agreeing(squares), 0.95) },
	} {
		if got, want := of(tiny)/unit, of(squares); !(math.Abs(got-want) < 1e-6) {
			t.Errorf("%s is %g, want %g", name, got, want)
		}
	}
}

// agreeing is the evidence of a fit whose error is all noise.
func agreeing(squares []float64) Evidence {
	return Evidence{Squares: squares, Deviation: Estimate(squares)}
}

func TestEachSignRaisesTheBound(t *testing.T) {
	squares := normalSquares(rand.New(rand.NewPCG(2, 2)), 10000, 1)
	if ratio := Calibrated.Bound(agreeing(squares), 0.95) / Estimate(squares); ratio < 1.01 || ratio > 1.02 {
		t.Errorf("with many residuals and no other sign, the bound is %g times the estimate", ratio)
	}
	for name, raise := range map[string]func(*Evidence){
		"deviation": func(e *Evidence) { e.Deviation = 10 },
		"posterior": func(e *Evidence) { e.Posterior = 7 },
		"jackknife": func(e *Evidence) { e.Jackknife = 7 },
		"edge":      func(e *Evidence) { e.Edge = 7 },
		"check":     func(e *Evidence) { e.Check = 7 },
	} {
		e := agreeing(squares)
		if raise(&e); Calibrated.Bound(e, 0.95) < 7 || Calibrated.Bound(e, 0.99) <= Calibrated.Bound(e, 0.95) {
			t.Errorf("%s: %g, and %g at 99%%", name, Calibrated.Bound(e, 0.95), Calibrated.Bound(e, 0.99))
		}
	}
}

func TestOnlyAFarBetterFoldLowersTheBound(t *testing.T) {
	e := agreeing(normalSquares(rand.New(rand.NewPCG(2, 2)), 1000, 1))
	if e.Confirmed = 0.1; Calibrated.Bound(e, 0.95) < 1 {
		t.Errorf("a lucky fold gave %g", Calibrated.Bound(e, 0.95))
	}
	if e.Confirmed = 1e-12; Calibrated.Bound(e, 0.95) > 1e-9 {
		t.Errorf("a fit that is the same as an exact fold has the bound %g", Calibrated.Bound(e, 0.95))
	}
}

func TestNoiseAloneIsCovered(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	covered := share(1000, func() bool { return Calibrated.Bound(agreeing(normalSquares(random, 400, 3)), 0.95) >= 3 })
	if covered < 0.92 || covered > 0.98 {
		t.Errorf("the bound held in %g of the trials", covered)
	}
}

func TestIntervalCoversFreshResiduals(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	covered := share(4000, func() bool {
		fresh := normalSquares(random, 1, 1)[0]
		return fresh <= Interval(slices.Collect(slices.Chunk(normalSquares(random, 59, 1), 1)), 0.9)
	})
	if math.Abs(covered-0.9) > 0.02 {
		t.Errorf("covered %g", covered)
	}
	if got := Interval([][]float64{{1}, {3}, {2}}, 0.99); got != 3 {
		t.Errorf("with few residuals: %g", got)
	}
}

func TestNoEdgeOutweighsAnExactFit(t *testing.T) {
	if got := Calibrated.Bound(Evidence{Squares: make([]float64, 30), Posterior: 1e-13, Edge: 1}, 0.95); got > 1e-10 {
		t.Errorf("the bound is %g", got)
	}
}
