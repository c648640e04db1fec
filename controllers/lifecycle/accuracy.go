package lifecycle

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/model/manifest"
)

// grade is a revision's accuracy. Where a bound is refuted, it has the refuting error.
type grade struct {
	manifest.Grade
	revision string
	refuted  map[string]manifest.Error
}

func (o Observation) grade(revision string) grade {
	refuted := o.Folder.Ledger.Revisions[revision].Refuted
	outputs := slices.Clone(o.Folder.find(revision).Manifest.Outputs)
	for i := range outputs {
		if refuting, ok := refuted[outputs[i].Name]; ok {
			outputs[i].Error, outputs[i].Learning, outputs[i].Outlier = standIn(refuting), manifest.Learning{}, nil
		}
	}
	return grade{
		Grade: manifest.NewGrade(outputs, o.Surrogate.Spec.Accuracy.Targets), revision: revision, refuted: refuted,
	}
}

// standIn is what replaces a refuted bound. Rows that are too few for a bound of their own give their plain error.
func standIn(refuting manifest.Error) manifest.Error {
	refuting.Bound = cmp.Or(refuting.Bound, refuting.Estimate)
	return refuting
}

func (g grade) isRefuted(s manifest.Standing) bool {
	_, refuted := g.refuted[s.Name]
	return refuted
}

// absolute is a bound in its output's units.
func absolute(e manifest.Error) float64 {
	if e.Bound == nil {
		return math.Inf(1)
	}
	return *e.Bound * e.Spread
}

// worst is the output with the largest relative bound.
func (g grade) worst() manifest.Standing {
	return slices.MaxFunc(g.Outputs, func(a, b manifest.Standing) int { return cmp.Compare(a.Bound(), b.Bound()) })
}

// miss says how the revision falls short of the targets, if it does.
func (g grade) miss() *Obstacle {
	first := g.Outputs[0]
	switch {
	case g.Met():
		return nil
	case len(g.Unknown) > 0:
		return lasting(v1alpha1.ReasonUnknownOutput,
			"spec.accuracy.outputs names %q, but %s has no such output; status and the manifest list those that it has",
			g.Unknown[0], g.revision)
	case first.Error.Bound == nil:
		return lasting(v1alpha1.ReasonNoBound, "%s cannot be held to its target: %s", g.revision, g.describe(first))
	}
	others := ""
	if missed := len(g.Missed()); missed > 1 {
		others = fmt.Sprintf(" for %d outputs", missed)
	}
	return lasting(v1alpha1.ReasonTargetMissed, "%s misses its target%s: %s; %s",
		g.revision, others, g.describe(first), first.Remedy())
}

// condition is the revision's Accurate.
func (g grade) condition() condition {
	if i := slices.IndexFunc(g.Outputs, g.isRefuted); i >= 0 {
		return no(v1alpha1.ReasonBoundRefuted,
			fmt.Sprintf("the bound of %s is refuted: %s", g.revision, g.describe(g.Outputs[i])))
	}
	if missed := g.miss(); missed != nil {
		return no(missed.Reason, missed.Message)
	}
	// An output whose target is met is as good as the user asks. One that is exempted from the targets does not count.
	if first := g.Outputs[0]; first.Target > 0 && !first.NoSkill() {
		return yes(v1alpha1.ReasonTargetMet, first.Claim())
	}
	if i := slices.IndexFunc(g.Outputs, manifest.Standing.NoSkill); i >= 0 {
		advice := "look for bad runs or a missing input, or add samples"
		if outlier := g.Outputs[i].Outlier; outlier != nil {
			advice = outlier.Advice()
		}
		return no(v1alpha1.ReasonNoSkill, fmt.Sprintf(
			"%s predicts %s no better than its mean does; %s", g.revision, g.Outputs[i].Name, advice))
	}
	if first := g.Outputs[0]; first.Error.Bound == nil {
		return unknown(v1alpha1.ReasonNoBound, first.Claim())
	}
	return yes(v1alpha1.ReasonNoTarget, g.Outputs[0].Claim())
}

func (g grade) describe(s manifest.Standing) string {
	bound, target := s.Shown()
	if !g.isRefuted(s) || bound == nil {
		return s.Claim()
	}
	against := ""
	if target != nil {
		against = fmt.Sprintf(", and the target is %v", *target)
	}
	return fmt.Sprintf("a later test puts the relative error of %s at %v, or as much as %v (%v in its units)%s",
		s.Name, round(*cmp.Or(s.Error.Estimate, bound)), *bound, roundUp(absolute(s.Error)), against)
}

func lasting(reason, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: reason, Message: fmt.Sprintf(format, args...), Lasting: true}
}

// Status has three digits.
func round(x float64) float64   { return manifest.Round(x, 3) }
func roundUp(x float64) float64 { return manifest.RoundUp(x, 3) }
