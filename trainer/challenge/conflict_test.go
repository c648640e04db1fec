package challenge

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model/manifest"
)

const oldRuns, allRuns = 50, 70

// polynomial is the quickest method that learns the simulator well.
var polynomial = recipe.Recipe{Fit: recipe.Fit{Method: recipe.LeastSquares, IndexSet: &recipe.IndexSet{TotalDegree: 4}}}

func simulate(x []float64) float64 { return 70 * math.Exp(x[0]/2+x[1]/3) }

// twoFiles returns the runs of old.csv, and then those of new.csv as the change leaves them. It gets a run's line.
func twoFiles(count int, change func(line int, x []float64, y *float64)) *samples.Set {
	p := synthetic.Scalar(2, simulate)
	p.Draw = synthetic.Each(func(r *rand.Rand) float64 { return 1 + r.Float64() })
	set := p.Sample(count, 1)
	for row := range count {
		origin := manifest.Origin{File: "old.csv", Line: row + 2}
		if row >= oldRuns {
			origin = manifest.Origin{File: "new.csv", Line: row - oldRuns + 2}
			change(origin.Line, set.Points.RawRowView(row), &set.Outputs[0].Values[row][0])
		}
		set.Origins = append(set.Origins, origin)
	}
	return set
}

func TestWhatConflicts(t *testing.T) {
	earlier := mustTrain(t, twoFiles(oldRuns, nil), polynomial)
	only := func(line int, change func(y float64) float64) func(int, []float64, *float64) {
		return func(at int, _ []float64, y *float64) {
			if at == line {
				*y = change(*y)
			}
		}
	}
	for name, c := range map[string]struct {
		change func(line int, x []float64, y *float64)
		// conflict is a pattern for the one conflict, or empty if the revision is to be promoted.
		conflict string
		refuted  bool
	}{
		"nothing":                   {func(int, []float64, *float64) {}, "", false},
		"outputs in another unit":   {func(_ int, _ []float64, y *float64) { *y *= 1000 }, `lines 2, 3, 4, 5, 6 and 15 more: .* factor of 1000,`, false},
		"one of them":               {only(7, func(y float64) float64 { return y / 1000 }), `line 7: .* factor of 0.001,`, false},
		"a solver that diverged":    {only(9, func(float64) float64 { return -3.3e12 }), `line 9: .* out of all scale`, false},
		"a cut in the last one":     {only(21, func(y float64) float64 { return math.Floor(y / 10) }), `line 21: .* cut short`, false},
		"an input in millimetres":   {func(_ int, x []float64, _ *float64) { x[1] *= 1000 }, `given x2 times 0.001$`, false},
		"two in inches":             {func(_ int, x []float64, _ *float64) { x[0], x[1] = x[0]/25.4, x[1]/25.4 }, `x1 times 25.4 and x2 times 25.4$`, false},
		"a simulator's new version": {func(_ int, _ []float64, y *float64) { *y *= 1.05 }, `and 15 more: .* earlier runs around it`, true},

		"one of them, far out in a tail": {func(line int, x []float64, y *float64) {
			if line == 7 {
				x[0] = 9
				*y = 1000 * simulate(x)
			}
		}, `line 7: .* out of all scale`, false},

		"a wider range, where the output soars": {func(_ int, x []float64, y *float64) {
			x[0] += 1.5
			*y = 300 * simulate(x)
		}, "", true},
		"one run in a new regime": {only(9, func(y float64) float64 { return 2.7 * y }), "", true},
		"a wider range, with a jump in it": {func(_ int, x []float64, y *float64) {
			x[0] += 1
			*y = simulate(x) + 300
		}, "", true},
		"a close look at a narrow peak": {func(_ int, x []float64, y *float64) {
			x[0], x[1] = 1.5+(x[0]-1.5)/50, 1.5+(x[1]-1.5)/50
			*y = simulate(x) + 100
		}, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRetrain(t, twoFiles(allRuns, c.change), polynomial, earlier).Manifest.Challenge
			switch {
			case c.conflict == "" && got.Holds():
				t.Errorf("it is held: %+v", got)
			case c.conflict != "" && (got.ConflictCount != 1 || !regexp.MustCompile("^new.csv .*"+c.conflict).MatchString(got.Conflicts[0].String())):
				t.Errorf("the conflicts are %v", got.Conflicts)
			}
			if refuted := slices.ContainsFunc(got.Outputs, func(v manifest.Verdict) bool { return v.Refuted }); refuted != c.refuted {
				t.Errorf("the verdict is %+v", got.Outputs)
			}
		})
	}
}

func TestRunsInFilesOfTheirOwnConflictTogether(t *testing.T) {
	set := twoFiles(allRuns, func(_ int, _ []float64, y *float64) { *y *= 1.05 })
	for row := oldRuns; row < allRuns; row++ {
		set.Origins[row] = manifest.Origin{File: fmt.Sprint("v2/", row, ".json")}
	}
	got := mustRetrain(t, set, polynomial, mustTrain(t, twoFiles(oldRuns, nil), polynomial)).Manifest.Challenge
	if got.ConflictCount != allRuns-oldRuns || !strings.HasPrefix(got.Conflicts[0].String(), "v2/50.json: ") {
		t.Errorf("%+v", got)
	}
}

// rough returns files of 40 runs of a simulator with a jump, with each file's outputs times its factor.
func rough(seed uint64, factors ...float64) *samples.Set {
	const each = 40
	set := synthetic.Scalar(2, func(x []float64) float64 {
		return 10 + x[0] + x[1] + 3*math.Floor((x[0]+x[1]/4+1)/1.8)
	}).Sample(each*len(factors), seed)
	for row, y := range set.Outputs[0].Values {
		y[0] *= factors[row/each]
		set.Origins = append(set.Origins, manifest.Origin{File: fmt.Sprint(row/each, ".csv"), Line: row%each + 2})
	}
	return set
}

func TestAShiftThatSurprisesNoOneConflicts(t *testing.T) {
	earlier := mustTrain(t, rough(1, 1, 1), polynomial)
	if got := mustRetrain(t, rough(1, 1, 1, 1, 1), polynomial, earlier).Manifest.Challenge; got.Holds() {
		t.Errorf("honest files: %+v", got)
	}
	accepted := mustRetrain(t, rough(1, 1, 1, 1, 1.05), polynomial, earlier)
	if got := accepted.Manifest.Challenge.Conflicts; len(got) != 1 || got[0].File != "3.csv" ||
		!strings.HasPrefix(got[0].Cause, "f is shifted by about +0.") {
		t.Errorf("one file of two up by 5%%: %v", got)
	}
	for factor, held := range map[float64]bool{1.05: false, 1: false, 0.95: true} {
		if got := mustRetrain(t, rough(1, 1, 1, 1, 1.05, factor), polynomial, accepted).Manifest.Challenge; got.Holds() != held {
			t.Errorf("once that is accepted, a file times %g: %+v", factor, got)
		}
	}
}

func TestAnInputWithALongTailInAnotherUnit(t *testing.T) {
	runs := func(count int) *samples.Set {
		return twoFiles(count, func(line int, x []float64, y *float64) {
			if line == 5 {
				x[1] = 4
			}
			*y, x[1] = simulate(x), 1000*x[1]
		})
	}
	got := mustRetrain(t, runs(allRuns), polynomial, mustTrain(t, runs(oldRuns), polynomial)).Manifest.Challenge
	if len(got.Conflicts) != 1 || !strings.HasSuffix(got.Conflicts[0].Cause, "x2 times 0.001") {
		t.Errorf("the conflicts are %v", got.Conflicts)
	}
}

func TestMendingAndReplacingRunsIsNoConflict(t *testing.T) {
	honest := func() *samples.Set { return twoFiles(allRuns, func(int, []float64, *float64) {}) }
	spoilt := mustTrain(t, twoFiles(allRuns, func(_ int, _ []float64, y *float64) { *y *= 1000 }), polynomial)
	if got := mustRetrain(t, honest(), polynomial, spoilt).Manifest.Challenge; got.Holds() {
		t.Errorf("mended: %+v", got)
	}
	converted := honest()
	for _, y := range converted.Outputs[0].Values {
		y[0] *= 1000
	}
	if got := mustRetrain(t, converted, polynomial, mustTrain(t, honest(), polynomial)).Manifest.Challenge; got.Holds() {
		t.Errorf("all in a new unit: %+v", got)
	}
}

func TestAnObsoleteModelsFalseBoundIsRefutedAndHoldsNothingUp(t *testing.T) {
	set := twoFiles(oldRuns, nil)
	for _, falseBy := range []float64{1, 1e-2} {
		earlier := mustTrain(t, set, recipe.Recipe{Fit: recipe.Fit{Method: recipe.LeastSquares, IndexSet: &recipe.IndexSet{TotalDegree: 2}}})
		later := mustTrain(t, set, earlier.Manifest.Recipe)
		earlier.Manifest.Format--
		*earlier.Manifest.Outputs[0].Error.Bound *= falseBy
		floats.Scale(falseBy, earlier.Expansions[0].HeldOut.Distances)
		got := Compare(earlier, later, set)
		if refuted := got != nil && got.Outputs[0].Refuted; got.Holds() || refuted != (falseBy < 1) {
			t.Errorf("with a bound of %g times the true one: %+v", falseBy, got)
		}
	}
}

func TestAnOutlierIsNamedWithNoEarlierModel(t *testing.T) {
	for _, wrong := range []bool{false, true} {
		set := twoFiles(allRuns, func(line int, _ []float64, y *float64) {
			if *y += float64(line%2) - 0.5; wrong && line == 21 {
				*y = 2
			}
		})
		m := mustTrain(t, set, recipe.Recipe{Fit: recipe.Fit{Method: recipe.LeastSquares, IndexSet: &recipe.IndexSet{TotalDegree: 2}}})
		NameOutliers(m, set)
		if got := m.Manifest.Outputs[0].Outlier; (got != nil) != wrong || wrong && got.String() != "new.csv line 21" {
			t.Errorf("with a wrong run %t, the outlier is %+v", wrong, got)
		}
	}
}
