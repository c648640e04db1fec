package steer

import (
	"context"
	"fmt"
	"slices"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/suggest"
)

func judgeTargets(ctx context.Context, s Situation, o suggest.Options) (v verdict, err error) {
	grade := manifest.NewGrade(s.Model.Manifest.Outputs, s.Targets)
	if len(grade.Unknown) > 0 {
		return v, fault.Errorf(fault.InvalidSpec, "accuracy.outputs names %q, which is no output", grade.Unknown[0])
	}
	worst := grade.Outputs[0]
	v.Advice, v.share = Advice{Met: grade.Met(), Progress: "no bound yet", Message: worst.Claim()}, suggest.DefaultShare
	if bound, target := worst.Shown(); bound != nil && target != nil {
		v.Progress = fmt.Sprintf("bound %v, target %v", *bound, *target)
	}
	for _, missed := range grade.Missed() {
		o.Outputs = append(o.Outputs, missed.Name)
		if missed.Error.Bound == nil {
			v.needed = max(v.needed, bound.MinGroups-missed.HeldOut, s.Slots+len(s.Pending))
		} else {
			v.needed = max(v.needed, stride(s.runs(), *missed.Error.Bound, missed.Target))
		}
		switch forecast := missed.Forecast(missed.Target); {
		case forecast.NoiseFloor > 0:
			v.Unreachable, v.Message = true, missed.Claim()+"; "+missed.Remedy()
		case forecast.Samples == 0 && stalled(s, missed.Output, missed.Target):
			v.Unreachable, v.Message = true, missed.Claim()+"; more runs have stopped lowering its error, "+
				"so raise the target, or look for noise or for an input that is not listed"
		}
	}
	v.advisor, err = suggest.New(ctx, s.Model, o)
	return v, err
}

// stalled reports whether many runs leave the error itself, and not only its bound, far from the target.
func stalled(s Situation, o manifest.Output, target float64) bool {
	return o.Samples >= max(patience, 20*len(s.Recipe.Samples.Inputs)) && o.Error.Estimate != nil &&
		*o.Error.Estimate > 1.5*target
}

// rarest is the least probability that is looked for.
const rarest = 1e-8

func judgeProbability(ctx context.Context, s Situation, o suggest.Options) (v verdict, err error) {
	goal := s.Goal.Probability
	isGoal := func(o manifest.Output) bool { return o.Name == goal.Output && o.Width == 0 }
	if !slices.ContainsFunc(s.Model.Manifest.Outputs, isGoal) {
		return v, fault.Errorf(fault.InvalidSpec, "goal.probability.output is %q, which is no scalar output",
			goal.Output)
	}
	threshold, below := goal.Threshold()
	o.Outputs, o.Event = []string{goal.Output}, &analysis.Event{Threshold: threshold, Below: below}
	o.Tolerance = goal.ToleranceOrDefault()
	if v.advisor, err = suggest.New(ctx, s.Model, o); err != nil {
		return v, err
	}
	side, e := "above", v.advisor.Estimate
	if below {
		side = "below"
	}
	allowed := goal.ToleranceOrDefault() * e.Value
	v.Advice = Advice{
		Met:         e.Error <= allowed && e.Checks == 0 && e.Found,
		Progress:    fmt.Sprintf("probability %v ± %v", manifest.Round(e.Value, 3), manifest.RoundUp(e.Error, 2)),
		Message:     fmt.Sprintf("%s is %s %v with a probability of %s", goal.Output, side, threshold, e),
		Probability: &e.Probability,
	}
	v.needed = max(e.Checks, stride(s.runs(), e.Error/e.Value, goal.ToleranceOrDefault()))
	switch {
	case v.Met || e.Checks > 0:
	case e.Value+e.Error < rarest:
		v.Unreachable, v.Message = true, fmt.Sprintf("no run has %s %s %v, and the probability of that is below %v, "+
			"which is too small to find to a tolerance", goal.Output, side, threshold, rarest)
	case e.Unknowable > max(allowed, 0.9*e.Error) && s.runs() >= patience/2:
		v.Unreachable, v.Message = true, v.Message+"; the doubt lies where the simulator fails, so mend it there"
	}
	return v, nil
}
