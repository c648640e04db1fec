// Package fidelity turns the runs of cheaper simulators into estimates of the runs that the target would have given.
//
// A link predicts one level from the inputs and from a cheaper level's value at the same point. It is learned where
// the dearer level was run, and applied where only the cheaper one was. The runs that it lifts can then join
// the real ones in any fit, so a model of several fidelities has the form of any other.
package fidelity

import (
	"context"
	"slices"

	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// Level is the runs of one fidelity.
type Level struct {
	method.Runs
	// Places numbers the runs' points, with the same number for a point in every level.
	Places []int

	// link is nil where no cheaper level helps.
	link *link
	// all is the level's runs and those that its link lifts, and model a fit to them.
	all   *Level
	model *method.Predictor
}

// Ladder links levels that share their axes.
type Ladder struct {
	Axes []method.Axis
	// Learners must be safe for concurrent use, and should limit it. The first takes derivatives.
	Learners []method.Learner
}

// Link gives the target a link to the cheaper level that helps it most in the folds, and reports whether any does.
// First it links those levels to one another, taking one with more runs to be cheaper.
func (d Ladder) Link(ctx context.Context, target *Level, folds []design.Split, cheaper []*Level) (bool, error) {
	slices.SortStableFunc(cheaper, func(a, b *Level) int { return b.Len() - a.Len() })
	for k, level := range cheaper {
		if err := d.link(ctx, level, randomFolds(level.Len()), cheaper[:k]); err != nil {
			return false, err
		}
		lifted, err := d.Lift(ctx, level, design.Split{Train: method.All(level.Len())}, nil)
		if err != nil {
			return false, err
		}
		level.all = level.join(lifted)
		if level.model, err = d.bestFit(ctx, level.all.Runs); err != nil {
			return false, err
		}
	}
	err := d.link(ctx, target, folds, cheaper)
	return target.link != nil, err
}

// link keeps the best link from any of the cheaper levels, if it clearly beats the level's runs alone.
func (d Ladder) link(ctx context.Context, level *Level, folds []design.Split, cheaper []*Level) error {
	const clearGain = 0.8
	best := clearGain
	for _, from := range cheaper {
		l := d.newLink(from, level, from.beside(level))
		if l == nil {
			continue
		}
		ratio, err := l.crossValidate(ctx, folds)
		if err != nil {
			return err
		}
		if ratio < best {
			level.link, best = l, ratio
		}
	}
	return nil
}

// Lift returns the cheaper runs as the level's link predicts that it would have made them, at the points where the
// split has no run to train on. It takes nothing from the split's tests, nor from a run at a place that is barred.
func (d Ladder) Lift(ctx context.Context, level *Level, split design.Split, barred []bool) (*Level, error) {
	if level.link == nil {
		return new(Level), nil
	}
	from := level.link.from
	allowed := slices.DeleteFunc(method.All(from.Len()),
		func(i int) bool { return barred != nil && barred[from.Places[i]] })
	if len(allowed) == 0 {
		return new(Level), nil
	}
	below, err := d.Lift(ctx, from, design.Split{Train: allowed}, barred)
	if err != nil {
		return nil, err
	}
	cheap, own := from.at(allowed).join(below), level.at(split.Train).index()
	cheap = cheap.at(slices.DeleteFunc(method.All(cheap.Len()),
		func(i int) bool { _, is := own[cheap.Places[i]]; return is }))
	if cheap.Len() > 0 {
		cheap.Values, err = level.link.predict(ctx, split, cheap)
	}
	return cheap, err
}

// beside returns the level at another's points: its runs where it has them, and else its model's values.
func (l *Level) beside(other *Level) *Level {
	values, index := l.model.Predict(other.Points), l.all.index()
	for i, place := range other.Places {
		if run, is := index[place]; is {
			values.SetRow(i, l.all.Values.RawRowView(run))
		}
	}
	return &Level{Runs: method.Runs{Points: other.Points, Values: values}, Places: other.Places}
}

func (l *Level) at(runs []int) *Level {
	return &Level{Runs: l.At(runs), Places: method.Pick(l.Places, runs)}
}

func (l *Level) join(other *Level) *Level {
	return &Level{Runs: l.Join(other.Runs), Places: slices.Concat(l.Places, other.Places)}
}

// index returns the run at each place.
func (l *Level) index() map[int]int {
	index := make(map[int]int, len(l.Places))
	for run, place := range l.Places {
		index[place] = run
	}
	return index
}
