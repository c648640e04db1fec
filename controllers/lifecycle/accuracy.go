package lifecycle

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/model/manifest"
)

// mark is one output, set against its target. Its Error is the refuting one, if there is one.
type mark struct {
	manifest.Output
	refuted bool
	// target is relative, and 0 if there is none.
	target float64
}

// grade is a revision's accuracy.
type grade struct {
	revision string
	// marks has the outputs with a target first, and within each group the worst first.
	marks []mark
	// unknown is a target's name that no output has.
	unknown string
}

func (o Observation) grade(revision string) grade {
	targets := o.Surrogate.Spec.Accuracy.Targets
	g := grade{revision: revision}
	names := map[string]bool{}
	for _, output := range o.Folder.find(revision).Manifest.Outputs {
		m := mark{Output: output}
		if refuting, ok := o.Folder.Ledger.Revisions[revision].Refuted[output.Name]; ok {
			m.Error, m.refuted = standIn(refuting), true
		}
		if target, ok := targets.For(m.Name, m.Error.Spread); ok {
			m.target = target
		}
		g.marks = append(g.marks, m)
		names[m.Name] = true
	}
	slices.SortStableFunc(g.marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(b.strain(), a.strain()), cmp.Compare(b.bound(), a.bound()))
	})
	for _, listed := range targets.Outputs {
		if !names[listed.Name] {
			g.unknown = listed.Name
			break
		}
	}
	return g
}

// standIn is what replaces a refuted bound. Rows that are too few for a bound of their own give their plain error.
func standIn(refuting manifest.Error) manifest.Error {
	refuting.Bound = cmp.Or(refuting.Bound, refuting.Estimate)
	return refuting
}

func (m mark) bound() float64 {
	if m.Error.Bound == nil {
		return math.Inf(1)
	}
	return *m.Error.Bound
}

func (m mark) missed() bool { return m.target > 0 && m.bound() > m.target }

// strain is the share of its target that the bound takes up.
func (m mark) strain() float64 {
	if m.target == 0 {
		return -1
	}
	return m.bound() / m.target
}

// absolute is a bound in its output's units.
func absolute(e manifest.Error) float64 {
	if e.Bound == nil {
		return math.Inf(1)
	}
	return *e.Bound * e.Spread
}

// worst is the output with the largest relative bound.
func (g grade) worst() mark {
	return slices.MaxFunc(g.marks, func(a, b mark) int { return cmp.Compare(a.bound(), b.bound()) })
}

// miss says how the revision falls short of the targets, if it does.
func (g grade) miss() *Obstacle {
	first := g.marks[0]
	switch {
	case g.unknown != "":
		// To ignore it would let a misspelt name switch a target off.
		return lasting(v1alpha1.ReasonUnknownOutput,
			"spec.accuracy.outputs names %q, but %s has no such output; status and the manifest list those that it has", g.unknown, g.revision)
	case !first.missed():
		return nil
	case first.Error.Bound == nil:
		return lasting(v1alpha1.ReasonNoBound, "%s cannot be held to its target: %s", g.revision, first.describe())
	}
	others := ""
	if missed := len(slices.DeleteFunc(slices.Clone(g.marks), func(m mark) bool { return !m.missed() })); missed > 1 {
		others = fmt.Sprintf(" for %d outputs", missed)
	}
	return lasting(v1alpha1.ReasonTargetMissed, "%s misses its target%s: %s; %s", g.revision, others, first.describe(), first.remedy())
}

// condition is the revision's Accurate.
func (g grade) condition() condition {
	missed, first := g.miss(), g.marks[0]
	if i := slices.IndexFunc(g.marks, func(m mark) bool { return m.refuted }); i >= 0 {
		return no(v1alpha1.ReasonBoundRefuted, fmt.Sprintf("the bound of %s is refuted: %s", g.revision, g.marks[i].describe()))
	}
	switch {
	case missed != nil:
		return no(missed.Reason, missed.Message)
	case first.target > 0:
		return yes(v1alpha1.ReasonTargetMet, first.describe())
	case first.Error.Bound == nil:
		return unknown(v1alpha1.ReasonNoBound, first.describe())
	}
	return yes(v1alpha1.ReasonNoTarget, first.describe())
}

func (m mark) describe() string {
	if m.Error.Bound == nil {
		return fmt.Sprintf("%s has no error bound (%s)", m.Name, m.Error.Withheld)
	}
	target := "no target is set"
	if m.target > 0 {
		target = fmt.Sprintf("the target is %v", round(m.target))
	}
	if m.refuted {
		return fmt.Sprintf("newer samples put the relative error of %s at %v (%v in its units), and %s",
			m.Name, roundUp(m.bound()), roundUp(absolute(m.Error)), target)
	}
	return fmt.Sprintf("the relative error of %s is at most %v (%v in its units) with %.4g%% confidence, and %s",
		m.Name, roundUp(m.bound()), roundUp(absolute(m.Error)), 100*m.Error.Confidence, target)
}

func (m mark) forecast() manifest.Forecast {
	if !m.missed() || m.refuted {
		return manifest.Forecast{}
	}
	return m.Forecast(m.target)
}

func (m mark) remedy() string {
	switch forecast := m.forecast(); {
	case forecast.NoiseFloor > 0:
		return fmt.Sprintf("noise alone appears to be %v, so more samples are unlikely to help: raise the target", round(forecast.NoiseFloor))
	case forecast.Samples > 0:
		return fmt.Sprintf("about %d samples would meet it, and there are %d", forecast.Samples, m.Samples)
	}
	return "add samples or raise the target"
}

func regression(revision, better string, v manifest.Verdict) *Obstacle {
	earlier := ""
	if v.Earlier.Estimate != nil {
		earlier = fmt.Sprintf(", against %v", round(*v.Earlier.Estimate*v.Earlier.Spread))
	}
	return lasting(v1alpha1.ReasonRegressed,
		"%s is clearly worse than %s on the %d new rows: its error in %s is %v%s; check those samples, or pin it to use it anyway",
		revision, better, v.Rows, v.Name, round(v.HeldOut), earlier)
}

func lasting(reason, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: reason, Message: fmt.Sprintf(format, args...), Lasting: true}
}

// round keeps three digits. The result is finite, as JSON needs.
func round(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(min(x, 1e300), 'e', 2, 64), 64)
	return rounded
}

// roundUp keeps three digits, and is never less than x.
func roundUp(x float64) float64 {
	rounded := round(x)
	if rounded >= x {
		return rounded
	}
	return round(rounded + math.Pow10(int(math.Floor(math.Log10(x)))-2))
}
