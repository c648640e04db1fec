package report

import (
	"fmt"
	"math"
	"slices"

	"example.com/surrogate-operator/model/manifest"
)

// state is where an output stands. A higher rank needs more attention.
type state struct {
	Label, Class string
	rank         int
}

var (
	constant = state{"Constant", "plain", 0}
	met      = state{"Target met", "good", 1}
	noTarget = state{"No target", "plain", 2}
	noBound  = state{"No bound", "warn", 3}
	noSkill  = state{"No skill", "bad", 4}
	missed   = state{"Target missed", "bad", 5}
)

func stateOf(s manifest.Standing) state {
	switch {
	case s.Missed():
		return missed
	case s.NoSkill():
		return noSkill
	case s.Error.Bound == nil:
		return noBound
	case s.Constant:
		return constant
	case s.Target == 0:
		return noTarget
	default:
		return met
	}
}

// State returns where the output stands against its target.
func (o *output) State() state { return stateOf(o.Standing) }

// shown is an output's bound, also in its own units, and its target, as the page prints them.
type shown struct {
	Bound, Absolute, Target string
}

// Shown returns the figures that the output's state rests on.
func (o *output) Shown() shown {
	s := shown{absent, absent, absent}
	bound, target := o.Standing.Shown()
	if bound != nil {
		s.Bound, s.Absolute = exactPercent(*bound), number(manifest.RoundUp(o.Bound()*o.Error.Spread, 3), 3)
	}
	if target != nil {
		s.Target = exactPercent(*target)
	}
	return s
}

// verdict is the first thing that the page says.
type verdict struct {
	Class, Headline string
	Sentences       []string
}

// judge speaks of the output that the grade puts first.
func judge(g manifest.Grade) verdict {
	first, several := &output{Standing: g.Outputs[0]}, len(g.Outputs) > 1
	v := verdict{Class: first.State().Class}
	for _, name := range g.Unknown {
		v.Sentences = append(v.Sentences,
			fmt.Sprintf("There is a target for %s, but no such output. Check its spelling.", name))
	}
	switch {
	case len(g.Unknown) > 0:
		v.Class, v.Headline = missed.Class, "A target names no output"
	case first.Error.Bound == nil:
		v.Headline = "There is no error bound yet"
	case first.Missed() && several:
		missed, all := count(len(g.Missed())), count(len(g.Outputs))
		v.Headline = fmt.Sprintf("The target is missed for %s of %s outputs", missed, all)
	case first.Missed():
		v.Headline = "The target is missed"
	case first.Target > 0 && several:
		v.Class, v.Headline = met.Class, "Every target is met"
	case first.Target > 0:
		v.Class, v.Headline = met.Class, "The target is met"
	case first.NoSkill():
		v.Headline = "The model is no better than the mean"
	case first.Constant:
		v.Headline = "No output varies"
	default:
		v.Headline = "The error bound is " + first.Shown().Bound
	}
	v.Sentences = append(v.Sentences, first.claim())
	if first.Missed() && first.Error.Bound != nil {
		v.Sentences = append(v.Sentences, "What to do: "+first.Remedy()+".")
	}
	if k := slices.IndexFunc(g.Outputs, manifest.Standing.NoSkill); k >= 0 {
		v.Sentences = append(v.Sentences, fmt.Sprintf(
			"The model of %s is no better than always answering with the mean. "+
				"Add samples, and check that no input is missing.", g.Outputs[k].Name))
	}
	return v
}

func (o *output) claim() string {
	switch {
	case o.Error.Bound == nil:
		return fmt.Sprintf("The error of %s is not bounded: %s.", o.Name, o.Error.Withheld)
	case o.Constant:
		return fmt.Sprintf("%s is the same in every sample.", o.Name)
	}
	s := o.Shown()
	claim := fmt.Sprintf("With %g%% confidence, the root-mean-square error of %s is at most %s of its spread, "+
		"or %s in its own units.",
		math.Round(1e6*o.Error.Confidence)/1e4, o.Name, s.Bound, s.Absolute)
	if o.Target > 0 {
		claim += fmt.Sprintf(" The target is %s.", s.Target)
	}
	return claim
}
