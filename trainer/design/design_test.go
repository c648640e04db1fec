package design_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/mark"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// runs returns n points in d inputs. Each is uniform on the unit cube until the function changes it.
func runs(n, d int, change func(r *rand.Rand, i int, x []float64)) *samples.Set {
	r, set := rand.New(rand.NewPCG(1, 7)), &samples.Set{Points: mat.NewDense(n, d, nil)}
	for k := range d {
		set.Inputs = append(set.Inputs, samples.Input{Name: fmt.Sprint("x", k)})
	}
	for i := range n {
		x := set.Points.RawRowView(i)
		for k := range x {
			x[k] = r.Float64()
		}
		change(r, i, x)
	}
	return set
}

func unchanged(*rand.Rand, int, []float64) {}

// chosen fills x with the values of a numbered design, rounded to so many steps.
func chosen(x []float64, number int, steps float64) {
	r := rand.New(rand.NewPCG(uint64(number), 9))
	for k := range x {
		x[k] = math.Round(steps*r.Float64()) / steps
	}
}

// grid fills x with the i-th point of a full factorial.
func grid(x []float64, i, levels int, step float64) {
	for k := range x {
		x[k], i = step*float64(i%levels), i/levels
	}
}

func factorial(levels, d int, step float64) *samples.Set {
	return runs(int(math.Pow(float64(levels), float64(d))), d, func(_ *rand.Rand, i int, x []float64) {
		grid(x, i, levels, step)
	})
}

func describe(t testing.TB, set *samples.Set) (*design.Design, design.Dealing) {
	t.Helper()
	d, err := design.New(set)
	if err != nil {
		t.Fatal(err)
	}
	return d, d.Deal(method.All(len(d.Rows)))
}

func count(numbers []int) int { return len(slices.Compact(slices.Sorted(slices.Values(numbers)))) }

// newIn returns the inputs in which a point has a value that no training point has.
func newIn(d *design.Design, train []int, test int) []int {
	return slices.DeleteFunc(method.All(len(d.Inputs)), func(k int) bool {
		return slices.ContainsFunc(train, func(p int) bool { return d.Points.At(p, k) == d.Points.At(test, k) })
	})
}

func TestRandomPointsAreDealtPlainly(t *testing.T) {
	round := func(steps float64) func(*rand.Rand, int, []float64) {
		return func(_ *rand.Rand, _ int, x []float64) {
			for k := range x {
				x[k] = math.Round(steps*x[k]) / steps
			}
		}
	}
	for name, set := range map[string]*samples.Set{
		"random":       runs(200, 6, unchanged),
		"three digits": runs(5000, 4, round(1000)),
		"two digits":   runs(200, 6, round(100)),
		"three digits of a tight tolerance": runs(80, 6, func(r *rand.Rand, _ int, x []float64) {
			x[0] = math.Round(190+0.6*r.NormFloat64()) * 1e-7
		}),
		"correlated and rounded": runs(2000, 6, func(r *rand.Rand, i int, x []float64) {
			floats.AddConst(r.NormFloat64(), x)
			round(100)(r, i, x)
		}),
		"counts": runs(300, 8, func(r *rand.Rand, _ int, x []float64) {
			for k := range x {
				x[k] = float64(r.IntN(4))
			}
		}),
		"mostly zero": runs(200, 10, func(r *rand.Rand, _ int, x []float64) {
			for k := range x {
				x[k] *= float64(r.IntN(10) / 9)
			}
		}),
		"switched off": runs(200, 5, func(r *rand.Rand, _ int, x []float64) {
			x[0] = float64(r.IntN(2))
			floats.Scale(x[0], x[1:3])
		}),
		"a factorial of counts, with a copy": runs(256, 5, func(_ *rand.Rand, i int, x []float64) {
			grid(x[:4], i, 4, 1)
			x[4] = x[3] / 8
		}),
	} {
		d, dealt := describe(t, set)
		n := len(d.Rows)
		if dealt.Obstacle != nil || len(dealt.Folds) != 5 || len(dealt.Curve) != 2 || 10*count(dealt.Units) < 9*n {
			t.Errorf("%s: %d folds of %d points in %d units; %s", name, len(dealt.Folds), n, count(dealt.Units),
				d.Scope)
			continue
		}
		for _, fold := range dealt.Folds {
			if len(fold.Train)+len(fold.Test) != n || 4*len(fold.Test) > n {
				t.Errorf("%s: a fold trains on %d and tests %d of %d", name, len(fold.Train), len(fold.Test), n)
			}
		}
	}
}

func TestTestsAreAsNewAsNewPoints(t *testing.T) {
	for name, c := range map[string]struct {
		set *samples.Set
		// Each test is new in so many inputs, and the tests together in all.
		groups, new int
	}{
		"nested":          {runs(200, 7, func(_ *rand.Rand, i int, x []float64) { chosen(x[:5], i/8, 1e9) }), 25, 7},
		"a long sweep":    {runs(2500, 3, func(_ *rand.Rand, i int, x []float64) { chosen(x[:2], i/100, 1e9) }), 25, 3},
		"nested, rounded": {runs(480, 6, func(_ *rand.Rand, i int, x []float64) { chosen(x[:4], i/8, 100) }), 60, 2},
		"crossed with points": {runs(200, 7, func(_ *rand.Rand, i int, x []float64) {
			chosen(x[:5], i/8, 1e9)
			chosen(x[5:], 100+i%8, 1e9)
		}), 25, 7},
		"crossed with a grid": {runs(750, 5, func(_ *rand.Rand, i int, x []float64) {
			chosen(x[:3], i/25, 1e9)
			grid(x[3:], i, 5, 0.25)
		}), 30, 5},
		"one design variable": {runs(200, 2, func(_ *rand.Rand, i int, x []float64) {
			chosen(x[:1], i/8, 1e9)
		}), 200, 2},
		"few levels": {runs(100, 3, func(r *rand.Rand, _ int, x []float64) {
			x[0] = 2.5 * float64(r.IntN(5))
		}), 100, 3},
		"factorial": {factorial(5, 3, 0.25), 125, 2},
		"fine grid": {factorial(50, 2, 0.1), 2500, 2},
		"a factorial and random points": {runs(111, 4, func(_ *rand.Rand, i int, x []float64) {
			if i < 81 {
				grid(x, i, 3, 0.5)
			}
		}), 111, 4},
	} {
		d, dealt := describe(t, c.set)
		if groups := count(d.Groups); dealt.Obstacle != nil || groups > c.groups || groups < c.groups*97/100 ||
			len(dealt.Folds) > 10 {
			t.Errorf("%s: %d groups and %d folds; %s", name, groups, len(dealt.Folds), d.Scope)
			continue
		}
		var tested, fresh []int
		least := len(d.Inputs)
		for _, fold := range dealt.Folds {
			for _, test := range fold.Test {
				inputs := newIn(d, fold.Train, test)
				tested, fresh, least = append(tested, test), append(fresh, inputs...), min(least, len(inputs))
			}
		}
		if least < c.new || count(fresh) < len(d.Inputs) || count(tested) < len(tested) || d.Dependent {
			t.Errorf("%s: a test is new in %d inputs, and all %d in %d; %s", name, least, len(tested), count(fresh),
				d.Scope)
		}
	}
}

func TestSomeDesignsCannotShowTheError(t *testing.T) {
	for name, c := range map[string]struct {
		set  *samples.Set
		want design.ObstacleKind
	}{
		"few points": {runs(19, 3, unchanged), design.FewUnits},
		"few designs": {runs(400, 5, func(_ *rand.Rand, i int, x []float64) {
			chosen(x[:3], i/40, 1e9)
		}), design.FewUnits},
		"three levels": {runs(60, 2, func(r *rand.Rand, _ int, x []float64) {
			x[1] = 5 * float64(r.IntN(3))
		}), design.FewLevels},
		"three levels, nearly reached": {runs(60, 2, func(r *rand.Rand, _ int, x []float64) {
			x[1] = 5*float64(r.IntN(3)) + x[1]/100
		}), design.FewLevels},
		"two levels": {factorial(2, 7, 0.5), design.FewLevels},
		"one at a time": {runs(80, 4, func(r *rand.Rand, i int, x []float64) {
			clear(x)
			x[i%4] = r.NormFloat64()
		}), design.OneAtATime},
		"many factors": {runs(300, 40, func(r *rand.Rand, _ int, x []float64) {
			for k := range x {
				x[k] = 0.5 * float64(r.IntN(4))
			}
		}), design.ManyFactors},
	} {
		d, dealt := describe(t, c.set)
		if dealt.Obstacle == nil || dealt.Obstacle.Kind != c.want || len(dealt.Folds) != 5 ||
			!strings.HasPrefix(d.Scope, "There is no bound") {
			t.Errorf("%s: %d folds; %s", name, len(dealt.Folds), d.Scope)
		}
	}
}

func TestPairedAndDeclaredGroupsAreHeldOutWhole(t *testing.T) {
	// Morris's trajectories, in which each point changes one more input.
	morris := runs(40*6, 5, func(_ *rand.Rand, i int, x []float64) {
		chosen(x, i/6, 1e9)
		chosen(x[:i%6], 1000+i/6, 1e9)
	})
	declared := runs(240, 4, unchanged)
	for i := range 240 {
		declared.Groups = append(declared.Groups, i/6)
	}
	for name, set := range map[string]*samples.Set{"Morris": morris, "declared": declared} {
		d, dealt := describe(t, set)
		for _, fold := range slices.Concat(dealt.Folds, dealt.Curve) {
			trained := map[int]bool{}
			for _, p := range fold.Train {
				trained[d.Rows[p][0]/6] = true
			}
			if slices.ContainsFunc(fold.Test, func(p int) bool { return trained[d.Rows[p][0]/6] }) {
				t.Errorf("%s: a group is on both sides of a split", name)
			}
		}
		if dealt.Obstacle != nil || count(design.RowGroups(set)) != 40 {
			t.Errorf("%s: %d groups; %s", name, count(design.RowGroups(set)), d.Scope)
		}
	}
}

func TestAFoldCanBeDealtAgain(t *testing.T) {
	d, dealt := describe(t, runs(240, 5, func(_ *rand.Rand, i int, x []float64) { chosen(x[:3], i/8, 1e9) }))
	train := dealt.Folds[0].Train
	inner := d.Deal(train)
	for _, fold := range inner.Folds {
		if inputs := newIn(d, method.Pick(train, fold.Train), train[fold.Test[0]]); len(inputs) != 5 {
			t.Errorf("an inner test is new in %v", inputs)
		}
	}
	if len(inner.Folds) != 5 || count(inner.Units) != 24 {
		t.Errorf("%d folds of %d units", len(inner.Folds), count(inner.Units))
	}
}

func TestSuggestedPointsAreNeverTests(t *testing.T) {
	d, dealt := describe(t, runs(100, 4, func(_ *rand.Rand, i int, x []float64) {
		for k := 0; k < len(x) && i >= 40; k++ {
			x[k], _ = mark.Snap(x[k], 1, 0, 1)
		}
	}))
	trained := make([]int, 100)
	for _, fold := range dealt.Folds {
		if len(fold.Test) != 8 || slices.ContainsFunc(fold.Test, func(p int) bool { return d.Rows[p][0] >= 40 }) {
			t.Errorf("a fold tests %v", fold.Test)
		}
		for _, p := range fold.Train {
			trained[p]++
		}
	}
	if slices.Min(trained) != 4 || slices.Max(trained) != 4 {
		t.Errorf("each point should be left out of one fold, but they train %v", trained)
	}
}

func TestALongerSweepLeavesTheAxesOfItsDesignsAlone(t *testing.T) {
	sweep := func(length int) *design.Design {
		d, _ := describe(t, runs(25*length, 5, func(_ *rand.Rand, i int, x []float64) { chosen(x[:4], i/length, 1e9) }))
		return d
	}
	short, long := sweep(1), sweep(16)
	for k := range 4 {
		if a, b := short.Inputs[k], long.Inputs[k]; a.Range != b.Range || a.Law.Name() != b.Law.Name() ||
			short.Axes[k].Variable.Family.Degree() != long.Axes[k].Variable.Family.Degree() {
			t.Errorf("input %d is %+v, and then %+v", k, a, b)
		}
	}
}

func TestOnlyDiscreteInputsStayAtTheirLevels(t *testing.T) {
	set := runs(200, 5, func(r *rand.Rand, _ int, x []float64) {
		x[0], x[2], x[3] = float64(r.IntN(3)), float64(2+r.IntN(4)), 5*float64(r.IntN(5))
		x[1] = []float64{7.8, 2.7, 8.5}[int(x[0])]
	})
	set.Inputs[0].Law.Categorical = &recipe.Categorical{Levels: []recipe.Level{"steel", "aluminium", "brass"}}
	d, _ := describe(t, set)
	if !strings.HasSuffix(d.Scope, "between the levels of x3, and only at the levels of x0, x1, x2.") {
		t.Error(d.Scope)
	}
	probes := d.Probes(1000).Points
	for axis, want := range []int{2, 2, 2, 3, 4, 500, 500} {
		if got := len(slices.Compact(slices.Sorted(slices.Values(probes.RawRowView(axis))))); min(got, 500) != want {
			t.Errorf("the probes have %d values of %s", got, d.Axes[axis].Name)
		}
	}
	for i := range 1000 {
		if indicators := mat.Col(nil, i, probes)[:3]; floats.Sum(indicators) != -1 {
			t.Fatalf("a probe has the indicators %v", indicators)
		}
	}
}

func TestAGapInAnInputIsLeftOut(t *testing.T) {
	for _, dependent := range []float64{0, 1} {
		d, _ := describe(t, runs(100, 3, func(_ *rand.Rand, _ int, x []float64) {
			x[0], x[1] = math.Mod(330+60*x[0], 360), x[1]+dependent*x[2]
		}))
		heading := &d.Inputs[0]
		if err := law.Check(heading); err != nil || heading.Covers(180) || !heading.Covers(15) ||
			!strings.Contains(d.Scope, "but not for x0 from ") {
			t.Errorf("%v: %s", err, d.Scope)
		}
		for _, probe := range d.Probes(1000).Points.RawRowView(0) {
			if x := law.Restore(heading, probe); x > 35 && x < 325 {
				t.Fatalf("a probe has the heading %g", x)
			}
		}
	}
}

func TestProbesWeighFarTailsRightly(t *testing.T) {
	for _, inputs := range []int{1, 4, 30} {
		set := runs(200, inputs, func(r *rand.Rand, _ int, x []float64) {
			for k := range x {
				x[k] = r.NormFloat64()
			}
		})
		for k := range set.Inputs {
			set.Inputs[k].Law.Normal = &recipe.Normal{StdDev: 1}
		}
		d, _ := describe(t, set)
		probes := d.Probes(8192)
		// The sixteenth moment is 15!!, and most of it lies where one draw in 10,000 falls.
		for power, moment := range map[float64]float64{0: 1, 2: 1, 16: 2027025} {
			sum := 0.0
			for i, x := range probes.Points.RawRowView(0) {
				sum += probes.Weights[i] * math.Pow(x, power) / 8192
			}
			if got := math.Sqrt(sum / moment); math.Abs(got-1) > 0.05+power/80 {
				t.Errorf("%d inputs: the root of moment %g is %g times the true one", inputs, power, got)
			}
		}
	}
}

func TestProbesOfDependentInputsStandForTheDrawnSamples(t *testing.T) {
	const drawn, count = 100, 8192
	d, _ := describe(t, runs(2*drawn, 2, func(r *rand.Rand, i int, x []float64) {
		x[0] = r.NormFloat64()
		if x[1] = x[0] + 0.3*r.NormFloat64(); i >= drawn { // These were aimed at one tail.
			x[0], _ = mark.Snap(2+x[0]/4, 1, -9, 9)
			x[1], _ = mark.Snap(2+x[1]/4, 1, -9, 9)
		}
	}))
	probes, far := d.Probes(count), 0
	values := probes.Points.RawRowView(0)
	for i, standardized := range values {
		if values[i] = law.Restore(&d.Inputs[0], standardized); math.Abs(values[i]) > 3.5 {
			far++
		}
	}
	mean, deviation := stat.PopMeanStdDev(values, probes.Weights)
	wantMean, wantDeviation := stat.PopMeanStdDev(mat.Col(nil, 0, mark.Drawn(d.Points)), nil)
	if !d.Dependent || math.Abs(mean-wantMean) > 0.05 || math.Abs(deviation-wantDeviation) > 0.05 || far < 50 {
		t.Errorf("mean %g for %g, deviation %g for %g, and %d in the far tails",
			mean, wantMean, deviation, wantDeviation, far)
	}
}

func TestTheValuesOfDesignedPointsAreNoLevels(t *testing.T) {
	for _, drawn := range []int{0, 3} {
		d, dealt := describe(t, runs(60+drawn, 2, func(_ *rand.Rand, i int, x []float64) {
			for k := 0; i >= drawn && k < len(x); k++ {
				x[k], _ = mark.Snap(x[k]*x[k], 1, 0, 1)
			}
		}))
		want := design.Obstacle{Kind: design.FewUnits, Count: drawn, Points: len(d.Rows)}
		if dealt.Obstacle.String() != want.String() {
			t.Errorf("with %d drawn points: %v", drawn, dealt.Obstacle)
		}
	}
}

// Each input is of a random kind, and any of the points may be dealt.
func TestAnyDesignIsDealtSoundly(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		n, length, levels := 2+r.IntN(1+r.IntN(200)), 1+r.IntN(12), 1+r.IntN(8)
		kinds := []func(r *rand.Rand, i, k int) float64{
			func(r *rand.Rand, _, _ int) float64 { return math.Exp(3 * r.NormFloat64()) },
			func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(levels)) },
			func(r *rand.Rand, _, _ int) float64 { return math.Round(2*r.NormFloat64()) / 10 },
			func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(levels))/2 + r.Float64()/1e4 },
			func(r *rand.Rand, _, _ int) float64 { return float64(20*r.IntN(levels)) + r.ExpFloat64() },
			func(r *rand.Rand, _, _ int) float64 { return max(r.NormFloat64(), 0) },
			func(_ *rand.Rand, i, k int) float64 { return math.Sin(float64(i / length * (k + 1))) },
			func(_ *rand.Rand, i, k int) float64 { return math.Cos(float64(i % length * (k + 1))) },
			func(_ *rand.Rand, i, _ int) float64 { return math.Pow(10, float64(i%length)) },
		}
		picked := make([]int, 1+r.IntN(6))
		for k := range picked {
			picked[k] = r.IntN(len(kinds))
		}
		d, err := design.New(runs(n, len(picked), func(r *rand.Rand, i int, x []float64) {
			for k, kind := range picked {
				x[k] = kinds[kind](r, i, k)
			}
		}))
		if err != nil {
			if !strings.Contains(err.Error(), "no input varies") {
				t.Errorf("seed %d: %v", seed, err)
			}
			continue
		}
		for k := range d.Inputs {
			if err := law.Check(&d.Inputs[k]); err != nil || d.Axes[k].Variable.Family.Degree() < 1 {
				t.Errorf("seed %d: input %d has no polynomials, or %v", seed, k, err)
			}
		}
		if probes := d.Probes(64); !(math.Abs(mat.Sum(probes.Points)+floats.Sum(probes.Weights)) < math.Inf(1)) {
			t.Errorf("seed %d: the probes are not finite", seed)
		}
		all := method.All(len(d.Rows))
		for _, points := range [][]int{all,
			slices.DeleteFunc(slices.Clone(all), func(int) bool { return r.IntN(3) == 0 })} {
			dealt, tested := d.Deal(points), map[int]bool{}
			if len(dealt.Folds) > 10 || len(points) >= 2 && len(dealt.Folds) == 0 {
				t.Errorf("seed %d: %d folds of %d points", seed, len(dealt.Folds), len(points))
			}
			for _, fold := range dealt.Folds {
				trained := method.Pick(d.Groups, method.Pick(points, fold.Train))
				for _, i := range fold.Test {
					if tested[i] || slices.Contains(fold.Train, i) || dealt.Obstacle == nil &&
						slices.Contains(trained, d.Groups[points[i]]) {
						t.Errorf("seed %d: point %d is tested twice, or its group is trained on", seed, i)
					}
					tested[i] = true
				}
			}
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for name, change := range map[string]func(*rand.Rand, int, []float64){
			"random":  unchanged,
			"rounded": func(_ *rand.Rand, i int, x []float64) { chosen(x, i, 100) },
			"crossed": func(_ *rand.Rand, i int, x []float64) { chosen(x[:8], i/25, 1e9); grid(x[8:], i, 5, 0.25) },
		} {
			set := runs(n, 10, change)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					describe(b, set)
				}
			})
		}
	}
}
