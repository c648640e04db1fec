package fit

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/manifest"
)

// noteOutputs returns what the user should know of the concluded studies.
func noteOutputs(studies []*study) []manifest.Note {
	var notes []manifest.Note
	note := func(reason, format string, describe func(*study) string) {
		var items []string
		for _, s := range studies {
			if item := describe(s); item != "" {
				items = append(items, item)
			}
		}
		if items != nil {
			notes = append(notes, manifest.Note{Reason: reason, Message: fmt.Sprintf(format, samples.List(items))})
		}
	}
	named := func(holds func(*study) bool) func(*study) string {
		return func(s *study) string {
			if holds(s) {
				return s.Name
			}
			return ""
		}
	}
	note("ConstantOutput", "Modelled as constants because they do not vary: %s.",
		named(func(s *study) bool { return s.output.Constant }))
	note("NullSpace", "Part of the variation lies in the null space of the Gram matrix, where the error "+
		"does not show and predictions may be wrong: %s. If that part matters, add the mass matrix.",
		named(func(s *study) bool { return s.reduction != nil && s.reduction.Unseen > 0.01 }))
	note("NoSkill", "The model predicts no better than the samples' mean: %s. "+
		"An input may be missing, or the runs too few.",
		named(func(s *study) bool { return s.output.NoSkill() }))
	note("FoundLimit", "Many runs sit exactly on one value and none passes it, so no prediction will: %s. "+
		"If it can be passed, declare wider limits.",
		(*study).foundLimits)
	note("Outlier", "One run makes up most of the error of: %s. "+
		"It was kept. If it failed, remove it or list its value as missing.",
		(*study).outlier)
	note("BadGradient", "Derivatives that disagree with the values were not used: %s. Check their signs and units.",
		(*study).badGradients)
	note("UnusedFidelity", "The runs of lower fidelity were not used, "+
		"since they did not help to predict held-out runs of: %s.",
		named(func(s *study) bool { return s.cheaper != nil && s.spread > 0 && s.lifted == nil }))
	return notes
}

// badGradients describes the derivatives that were not used.
func (s *study) badGradients() string {
	if s.disagreeing == nil {
		return ""
	}
	return fmt.Sprintf("%s (along %s)", s.Name, samples.List(s.disagreeing))
}

// foundLimits describes the limits that were not declared.
func (s *study) foundLimits() string {
	low, high := s.limits.Range()
	declaredLow, declaredHigh := s.Limits.Range()
	switch {
	case low != declaredLow && high != declaredHigh:
		return fmt.Sprintf("%s (from %g to %g)", s.Name, low, high)
	case low != declaredLow:
		return fmt.Sprintf("%s (at least %g)", s.Name, low)
	case high != declaredHigh:
		return fmt.Sprintf("%s (at most %g)", s.Name, high)
	default:
		return ""
	}
}

// outlier describes the sample that alone makes up most of a large error, if there is one.
func (s *study) outlier() string {
	const enoughSamples, largeError, mostOfIt = 30, 0.2, 0.5
	h, d := &s.expansion.HeldOut, s.design
	if len(h.Distances) < enoughSamples || *s.output.Error.Estimate < largeError {
		return ""
	}
	worst := floats.MaxIdx(h.Distances)
	if h.Distances[worst] < math.Sqrt(mostOfIt)*floats.Norm(h.Distances, 2) {
		return ""
	}
	if s.origins != nil {
		return fmt.Sprintf("%s (%s)", s.Name, s.origins[d.Rows[h.Points[worst]][0]])
	}
	// A few inputs are enough to find the run.
	var at []string
	for k, x := range d.Points.RawRowView(h.Points[worst])[:min(len(d.Inputs), 3)] {
		at = append(at, fmt.Sprintf("%s = %s", d.Inputs[k].Name, d.Inputs[k].Format(x)))
	}
	return fmt.Sprintf("%s (the run at %s)", s.Name, samples.List(at))
}
