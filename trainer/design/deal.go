package design

import (
	"math/rand/v2"
	"slices"

	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/method"
)

const (
	// There are more folds than usual only where so few could not hold out every level.
	usualFolds, mostFolds = 5, 10
	// With fewer levels, one that is held out leaves a straight line or less, and tests one place.
	minLevels = 4
	// A split of the learning curve trains on at least so many points.
	minTrain = 6
)

// Split is a fit and its test. Both list positions among the points that were dealt, in
// ascending order. A point may be in neither, if it is too like a test to train on.
type Split struct{ Train, Test []int }

// Dealing is a cross-validation of some of a design's points.
type Dealing struct {
	// Folds test each point at most once. Where there is an Obstacle they merely hold out groups, or failing
	// that points: enough to choose between fits, but not to measure one. There are none for fewer than two points.
	Folds []Split
	// Curve has splits that train on a half and a quarter of the first fold's groups. There are none where
	// levels are held out, since it is more levels and not more runs that would lower that error.
	Curve []Split
	// Units has a number for each point. The errors of tests with the same number are not independent.
	Units []int
	// Obstacle, if present, is why no folds can show the error at new points.
	Obstacle *Obstacle
}

// Scattered reports whether the tests are single points, as in a random design, and not whole groups or levels.
func (d *Dealing) Scattered() bool { return d.Curve != nil && 10*distinct(d.Units) >= 9*len(d.Units) }

// Deal deals some of the design's points into folds. The same points give the same folds.
func (d *Design) Deal(points []int) Dealing {
	t := d.newTable(points)
	// Enough points with values of their own make the best tests, and the grid can then train every fold.
	fresh := t.positions(func(i int) bool {
		shared := func(f factor) bool { return f.choices[f.Codes[points[i]]] > 1 }
		return t.testable[i] && !slices.ContainsFunc(d.factors, shared)
	})
	dealt := Dealing{Units: t.groupings[0].groups}
	if len(d.factors) == 0 || distinct(method.Pick(dealt.Units, fresh)) >= bound.MinGroups {
		t = t.testing(fresh)
		dealt.Folds, dealt.Curve = t.byGroups(), t.curve()
	} else {
		dealt.Folds, dealt.Obstacle = t.byLevels(d.factors)
		// Where only one input has levels, and they are many, the errors at each go together.
		if codes := method.Pick(d.factors[0].Codes, points); len(d.factors) == 1 &&
			distinct(dealt.Units) == len(points) && dealt.units(codes) >= bound.MinGroups {
			dealt.Units = codes
		}
	}
	if units := dealt.units(dealt.Units); dealt.Obstacle == nil && units < bound.MinGroups {
		dealt.Obstacle = &Obstacle{Kind: FewUnits, Count: units, Points: len(points)}
	}
	for _, crossed := range t.groupings[1:] {
		if crossed.count < minLevels {
			dealt.Obstacle = &Obstacle{Kind: FewUnits, Count: crossed.count, Points: len(points)}
		}
	}
	if dealt.Obstacle == nil {
		return dealt
	}
	if d.oneAtATime {
		dealt.Obstacle = &Obstacle{Kind: OneAtATime}
	}
	if dealt.Units = t.groupings[0].groups; distinct(dealt.Units) < usualFolds {
		dealt.Units = points
	}
	loose := table{points: points, designed: make([]bool, len(points)), groupings: []grouping{{groups: dealt.Units}}}
	dealt.Folds, dealt.Curve = loose.testing(method.All(len(points))).byGroups(), nil
	return dealt
}

// units returns how many different numbers the tests have.
func (d *Dealing) units(numbers []int) int {
	var tested []int
	for _, fold := range d.Folds {
		tested = append(tested, method.Pick(numbers, fold.Test)...)
	}
	return distinct(tested)
}

// table is the points that are being dealt. Its slices have an entry for each.
type table struct {
	points   []int
	testable []bool
	designed []bool
	// groupings starts with the design's groups, and the crossed ones follow.
	groupings []grouping
}

// grouping is groups in a random order.
type grouping struct {
	groups []int
	// turns is the position of each point's group in that order, or -1 if the group has no test.
	// count is how many have one.
	turns []int
	count int
}

func (d *Design) newTable(points []int) table {
	t := table{points: points, designed: method.Pick(d.Designed, points)}
	for _, groups := range slices.Concat([][]int{d.Groups}, d.crossed) {
		t.groupings = append(t.groupings, grouping{groups: method.Pick(groups, points)})
	}
	return t.testing(t.positions(func(i int) bool { return !t.designed[i] }))
}

func (t table) positions(keep func(i int) bool) []int {
	return slices.DeleteFunc(method.All(len(t.points)), func(i int) bool { return !keep(i) })
}

// testing returns the table in which only the points at these positions can be tests.
func (t table) testing(tests []int) table {
	t.testable, t.groupings = make([]bool, len(t.points)), slices.Clone(t.groupings)
	for _, i := range tests {
		t.testable[i] = true
	}
	for k, g := range t.groupings {
		order := present(method.Pick(g.groups, tests))
		random := rand.New(rand.NewPCG(uint64(len(order)), uint64(2+k)))
		random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		turns := make(map[int]int, len(order))
		for turn, group := range order {
			turns[group] = turn + 1
		}
		g.turns, g.count = make([]int, len(g.groups)), len(order)
		for i, group := range g.groups {
			g.turns[i] = turns[group] - 1
		}
		t.groupings[k] = g
	}
	return t
}

// due reports whether it is the turn of a point's group in one of so many folds. Fewer groups
// than folds go round again.
func (g *grouping) due(i, fold, folds int) bool {
	cycle := min(folds, g.count)
	return g.turns[i] >= 0 && g.turns[i]%cycle == fold%cycle
}

// split returns the split that leaves some points out of the training, and tests those of them
// whose groups are all out.
func (t table) split(out func(i int) bool) Split {
	train, trained := t.positions(func(i int) bool { return !out(i) }), make([]bool, len(t.points))
	for _, g := range t.groupings {
		in := make(map[int]bool, len(train))
		for _, i := range train {
			in[g.groups[i]] = true
		}
		for i, group := range g.groups {
			trained[i] = trained[i] || in[group]
		}
	}
	return Split{Train: train, Test: t.positions(func(i int) bool { return t.testable[i] && !trained[i] })}
}

func (t table) due(i, fold, folds int) bool {
	return slices.ContainsFunc(t.groupings, func(g grouping) bool { return g.due(i, fold, folds) })
}

// byGroups returns folds that each hold out a fifth of the groups of every grouping. A designed point
// is no test, but is left out in its turn too, or the folds would agree wherever one of them decides the fit.
func (t table) byGroups() []Split {
	var folds []Split
	for fold := range min(usualFolds, t.groupings[0].count) {
		folds = append(folds, t.split(func(i int) bool {
			return t.due(i, fold, usualFolds) || t.designed[i] && i%usualFolds == fold
		}))
	}
	return slices.DeleteFunc(folds, func(s Split) bool { return len(s.Test) == 0 || len(s.Train) == 0 })
}

func (t table) curve() []Split {
	var splits []Split
	for _, share := range []int{2, 4} {
		s := t.split(func(i int) bool {
			turn := t.groupings[0].turns[i]
			return t.due(i, 0, usualFolds) || turn < 0 && i%share != 0 || turn/usualFolds%share != 0
		})
		if len(s.Train) >= minTrain && len(s.Test) > 0 {
			splits = append(splits, s)
		}
	}
	return splits
}
