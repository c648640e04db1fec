// Package steer holds the numerics of a Campaign: whether its goal is met or out of
// reach, and which points to run next. It does no I/O, and keeps nothing between calls.
package steer

import (
	"context"
	"errors"
	"math"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/suggest"
)

// Situation is all that is known. A point has a value for each of the recipe's
// inputs, in their order. A categorical one has the index of its declared level.
type Situation struct {
	// Recipe, Targets and Goal have passed Goal.Validate.
	Recipe  recipe.Recipe
	Targets recipe.Targets
	Goal    recipe.Goal

	// Samples are the finished runs, the failed ones and those from elsewhere included. It is nil if there are none.
	Samples *samples.Set
	// Model is fitted to Samples. It is nil if they are too few.
	Model *model.Model
	// Pending are the points that are running.
	Pending [][]float64

	// Slots is how many runs could start now. More points than that wait their turn, and are run whatever is learnt.
	Slots int
	// Budget is the most points that may be added. It may be 0.
	Budget int
	// Seed differs from call to call.
	Seed uint64
}

// Advice is the answer. It has points unless the goal is met or out of
// reach, the budget is spent, or it is best to wait for the pending ones.
type Advice struct {
	Met, Unreachable bool
	// Progress is a few words for a table, and Message a clause with the figures.
	Progress, Message string
	// Probability is that of a probability goal, once there is a model.
	Probability *analysis.Probability
	Points      [][]float64
}

// Advise judges the goal, and chooses the next points.
func Advise(ctx context.Context, s Situation) (Advice, error) {
	if s.Model == nil || !s.modelsEveryInput() {
		return first(s, "there are too few runs for a model")
	}
	_, distribution, err := suggest.Declared(s.Recipe.Samples)
	if err != nil {
		return Advice{}, err
	}
	// Runs that avoid failures may look dependent, or unlike their declaration. It is the declaration that is meant.
	options := suggest.Options{Pending: s.Pending, Distribution: distribution, Seed: s.Seed}
	judge := judgeTargets
	if s.Goal.Probability != nil {
		judge = judgeProbability
	}
	v, err := judge(ctx, s, options)
	if bad, ok := errors.AsType[*fault.Error](err); ok && bad.Reason == fault.TooFewSamples {
		if s.runs() >= patience {
			return Advice{Unreachable: true, Progress: "no model yet", Message: err.Error()}, nil
		}
		return first(s, err.Error())
	}
	if err != nil || v.Met || v.Unreachable {
		return v.Advice, err
	}
	// A batch fills the slots, and is never so small that the fits cost more than the runs. But it
	// is no larger than the goal may yet need, since a run that has been given out is paid for.
	least := max(s.runs()/20, 2)
	count := min(max(s.Slots, s.runs()/10), max(v.needed, least)-len(s.Pending), s.Budget, suggest.MaxCount)
	if count <= 0 {
		return v.Advice, nil
	}
	next, err := v.advisor.Next(ctx, count, v.share)
	if err == nil {
		v.Points = rows(next)
	}
	return v.Advice, err
}

// verdict is advice that has no points yet.
type verdict struct {
	Advice
	advisor *suggest.Advisor
	// needed is about the fewest runs that could still meet the goal, and share is that of them to draw at random.
	needed int
	share  float64
}

// patience is the number of runs before which a lack of progress says little.
const patience = 200

func (s Situation) runs() int {
	if s.Samples == nil {
		return 0
	}
	return s.Samples.Points.RawMatrix().Rows
}

// modelsEveryInput is false where runs from elsewhere kept an input fixed.
func (s Situation) modelsEveryInput() bool {
	return len(s.Model.Manifest.Inputs) == len(s.Recipe.Samples.Inputs)
}

// first spreads points over the inputs, for want of a model. They are as many as a first bound needs.
func first(s Situation, why string) (Advice, error) {
	advice := Advice{Progress: "no model yet", Message: why}
	count := min(max(s.Slots, bound.MinGroups-s.runs()-len(s.Pending)), s.Budget, suggest.MaxCount)
	if count <= 0 {
		return advice, nil
	}
	design, err := suggest.First(s.Recipe.Samples, count, s.Seed)
	if err == nil {
		advice.Points = rows(design)
	}
	return advice, err
}

func rows(s *suggest.Suggestion) [][]float64 {
	points := make([][]float64, s.Points.RawMatrix().Rows)
	for j := range points {
		points[j] = s.Points.RawRowView(j)
	}
	return points
}

// stride returns a quarter of the runs that take a relative error to a target, if it goes on falling geometrically
// as it has from 1 at no runs. That leaves the rest to a better forecast. It is at most a quarter of the runs so far,
// since an error can fall all at once when a fit finds the simulator's structure.
func stride(runs int, relative, target float64) int {
	growth := 1.0
	if relative < 1 {
		growth = min(math.Log(target)/math.Log(relative)-1, 1)
	}
	return int(math.Ceil(float64(runs)*growth)) / 4
}
