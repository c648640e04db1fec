package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/fidelity"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

// The design, the folds and the bound see the target fidelity alone.
// Cheaper runs only join the samples that a fit trains on.

// maxFidelities limits the links between them, which grow with its square.
const maxFidelities = 8

// cheaper is a set that has runs of lower fidelities.
type cheaper struct {
	*design.Survey
	set *samples.Set
	// places has the survey's point for each of the design's.
	places []int
}

// lifted is cheaper runs at the target's fidelity, as a fit to some samples may have them.
type lifted struct {
	train []int
	runs  method.Runs
}

// newCheaper places a set's runs beside the design of those of its target fidelity.
// It returns nil if there are no others.
func newCheaper(d *design.Design, set *samples.Set) (*cheaper, error) {
	rows := set.TargetRows()
	if rows == nil {
		return nil, nil
	}
	if count := len(slices.Compact(slices.Sorted(slices.Values(set.Fidelities)))); count > maxFidelities {
		return nil, fault.Errorf(fault.LimitExceeded,
			"the runs have %d fidelities, and the limit is %d; leave some out, or make the column an input",
			count, maxFidelities)
	}
	c, ofRow := &cheaper{Survey: d.Survey(set), set: set}, make([]int, len(set.Fidelities))
	for place, at := range c.Rows {
		for _, row := range at {
			ofRow[row] = place
		}
	}
	for _, at := range d.Rows {
		c.places = append(c.places, ofRow[rows[at[0]]])
	}
	return c, nil
}

// runs returns an output's lower fidelities that have enough points, with no values yet, and the mean of
// the runs at each point in turn.
func (c *cheaper) runs(name string) (levels []*fidelity.Level, means [][]float64) {
	output := &c.set.Outputs[slices.IndexFunc(c.set.Outputs, func(o samples.Output) bool { return o.Name == name })]
	for number := 1; number <= slices.Max(c.set.Fidelities); number++ {
		level, own := new(fidelity.Level), [][]float64{}
		absent := func(row int) bool { return c.set.Fidelities[row] != number || output.Values[row] == nil }
		for place, at := range c.Rows {
			if rows := slices.DeleteFunc(slices.Clone(at), absent); len(rows) > 0 {
				level.Places = append(level.Places, place)
				own = append(own, meanOfRuns(method.Pick(output.Values, rows)))
			}
		}
		if len(own) >= MinSamples {
			level.Points = method.Columns(c.Standardized, level.Places)
			levels, means = append(levels, level), append(means, own...)
		}
	}
	return levels, means
}

// lift lets each of the dealt fits, and the whole one, train on cheaper runs too, if the folds show that they help.
func (s *study) lift(ctx context.Context, dealt design.Dealing) error {
	if s.cheaper == nil || s.spread == 0 || len(dealt.Folds) < 2 {
		return nil
	}
	levels, means := s.cheaper.runs(s.Name)
	if levels == nil {
		return nil
	}
	// A field's modes must span the cheaper runs too.
	r, err := newResponse(s.design, s.Output, means...)
	if err != nil {
		return err
	}
	r.derivatives, r.disagreeing = s.derivatives, s.disagreeing
	for _, level := range levels {
		level.Values = mat.NewDense(len(level.Places), r.rank(), nil)
		for i := range level.Places {
			level.Values.SetRow(i, r.others[i].values)
		}
		r.others = r.others[len(level.Places):]
	}
	all, ladder := method.All(len(r.points)), s.ladder()
	target := &fidelity.Level{Runs: s.runsAt(r, all), Places: method.Pick(s.cheaper.places, r.points)}
	if helps, err := ladder.Link(ctx, target, dealt.Folds, levels); err != nil || !helps {
		return err
	}
	for _, split := range slices.Concat(dealt.Folds, dealt.Curve, []design.Split{{Train: all}}) {
		// A cheaper run at a test's point would make the test easier than a new point is.
		level, err := ladder.Lift(ctx, target, split, s.cheaper.Related(method.Pick(target.Places, split.Test)))
		if err != nil {
			return err
		}
		runs := s.admit(r, level.Runs)
		r.lifted, s.output.CheaperRuns = append(r.lifted, lifted{split.Train, runs}), runs.Len()
	}
	s.response = r
	return nil
}

// ladder links fidelities with the default learners, whatever the recipe's method.
func (s *study) ladder() fidelity.Ladder {
	ladder := fidelity.Ladder{Axes: s.design.Axes}
	for _, l := range slices.Concat(learners(recipe.Recipe{})[:1], kriging.Learners()) {
		learn := func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
			return s.onCore(ctx, func() (*method.Predictor, error) { return l.Learn(ctx, p) })
		}
		ladder.Learners = append(ladder.Learners, method.Learner{Learn: learn})
	}
	return ladder
}

// admit holds a scalar's lifted runs within its limits, and drops those that a declared transform cannot take.
func (s *study) admit(r *response, runs method.Runs) method.Runs {
	if r.Columns != nil {
		return runs
	}
	oneSign := s.declaresTransform(r)
	var kept []int
	for i := range runs.Len() {
		y := r.limited(runs.Values.At(i, 0))
		if runs.Values.Set(i, 0, y); !oneSign || y*r.values.At(0, 0) > 0 {
			kept = append(kept, i)
		}
	}
	return runs.At(kept)
}
