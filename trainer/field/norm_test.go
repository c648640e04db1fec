package field

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
)

func wantRefusal(t *testing.T, name string, rows [][]float64, gram gramFunc, reason fault.Reason) {
	t.Helper()
	_, err := Reduce(rows, gram)
	if bad, ok := errors.AsType[*fault.Error](err); !ok || bad.Reason != reason {
		t.Errorf("%s: got %v", name, err)
	}
}

func TestInvalidGram(t *testing.T) {
	for name, gram := range map[string]gramFunc{
		"zero":     weights(func(int) float64 { return 0 }),
		"negative": weights(func(int) float64 { return -1 }),
		// The samples' span is positive in these two.
		"one negative weight": weights(func(k int) float64 { return math.Copysign(1e-3+float64(k), float64(k)-0.5) }),
		"shifted stiffness":   stiffness(false, 0.01),
	} {
		wantRefusal(t, name, snapshots(10, 300, 2, 0, 0), gram, fault.InvalidGram)
	}
}

func TestASemidefiniteGramSavedWithFewDigitsIsValid(t *testing.T) {
	verify(t, snapshots(80, 30, 30, 2, 0), stiffness(true, 1e-6), 1e-2)
}

// raised adds to each row a random level of the given size.
func raised(rows [][]float64, size float64) [][]float64 {
	random := rand.New(rand.NewPCG(2, 2))
	for _, row := range rows {
		floats.AddConst(size*random.NormFloat64(), row)
	}
	return rows
}

// A fit keeps the leading modes only. What they carry of the null space must bring each row nearer, never further.
func TestTheNullSpaceDoesNotSwampTheModes(t *testing.T) {
	for name, gram := range map[string]gramFunc{"free ends": stiffness(true, 0), "zero weights": weights(func(k int) float64 { return float64(k / 200) })} {
		for _, size := range [][2]int{{40, 20}, {40, 40}, {2 * leading, 2 * leading}} {
			rows := raised(snapshots(size[0], 300, size[1], 9, 0), 10)
			r, err := Reduce(rows, gram)
			if err != nil {
				t.Fatal(err)
			}
			left := mat.NewDense(len(rows), 300, nil)
			for i, row := range rows {
				floats.SubTo(left.RawRowView(i), row, r.Offset)
			}
			whole := mat.Norm(left, 2)
			for c := range r.Modes.RawMatrix().Rows {
				if left.RankOne(left, -1, r.Scores.ColView(c), r.Modes.RowView(c)); mat.Norm(left, 2) > 1.01*whole {
					t.Fatalf("%s, %v: %d modes leave %g of the rows", name, size, c+1, mat.Norm(left, 2)/whole)
				}
			}
			// Modes whose norm is below rounding are dropped, which is soon for values of no weight.
			if part := mat.Norm(left, 2) / whole; part > 0.01 {
				t.Errorf("%s, %v: all modes leave %g of the rows", name, size, part)
			}
		}
	}
}

func TestUnseen(t *testing.T) {
	for _, c := range []struct {
		free            bool
		level, low, top float64
	}{{false, 1000, 0, 1e-6}, {true, 0, 0, 1e-6}, {true, 1, 0.3, 0.8}, {true, 1000, 0.7, 1}} {
		if got := verify(t, raised(snapshots(40, 100, 5, 1, 0), c.level), stiffness(c.free, 0), 1e-3).Unseen; got < c.low || got > c.top {
			t.Errorf("%+v: got %g", c, got)
		}
	}
}

func TestRowsThatTheGramCannotMeasureAreRefused(t *testing.T) {
	levels := [][]float64{{1, 1}, {2, 2}, {4, 4}}
	wantRefusal(t, "in the null space", levels, stiffness(true, 0), fault.InvalidGram)
	wantRefusal(t, "of no weight", [][]float64{{1, 1}, {2, 1}, {4, 1}}, weights(func(k int) float64 { return float64(k) }), fault.InvalidGram)
	wantRefusal(t, "lost in six digits", raised(snapshots(40, 100, 5, 1, 0), 1e4), stiffness(true, 1e-6), fault.InvalidGram)
	wantRefusal(t, "overflowing", [][]float64{{1e308, 1}, {-1e308, 2}, {0, 4}}, stiffness(false, 0), fault.LimitExceeded)
}

func TestAValueOfNoWeightHidesNothing(t *testing.T) {
	for _, values := range [][2]float64{{1e12, 1e12 + 1e-4}, {1e-320, 1e-320}, {0, 1e200}} {
		rows := snapshots(40, 100, 20, 8, 0)
		for i, row := range rows {
			row[0] = values[i%2]
		}
		verify(t, rows, weights(func(k int) float64 { return math.Min(float64(k), 1) }), 1e-10)
	}
}
