package lifecycle

import (
	"fmt"
	"slices"
	"strings"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/model/manifest"
)

// objection says why an intact revision may not become current, if it may not.
func (o Observation) objection(revision string) *Obstacle {
	g, current := o.grade(revision), o.Folder.Ledger.Revision
	challenge := o.Folder.find(revision).Manifest.Challenge
	waived := revision == current || revision == o.accepted()
	// Bad runs come first, since they are why a target is missed.
	if !waived && challenge != nil && len(challenge.Conflicts) > 0 {
		return o.conflict(revision, challenge)
	}
	if missed := g.miss(); missed != nil || waived || !o.ofThisSpec(current) {
		return missed
	}
	worst, was := g.worst(), o.grade(current)
	if worst.Error.Bound == nil && was.worst().Error.Bound != nil && was.refuted == nil {
		return lasting(v1alpha1.ReasonNoBound, "%s does not replace %s, which has a bound: %s; %s",
			revision, current, worst.Claim(), o.toAccept(revision))
	}
	// A pin may since have replaced the model that it lost to, which makes this one no better.
	if !challenge.Holds() || o.Folder.Ledger.Revisions[challenge.Revision].Spec != o.Spec {
		return nil
	}
	v := challenge.Outputs[slices.IndexFunc(challenge.Outputs, func(v manifest.Verdict) bool { return v.Regressed })]
	return lasting(v1alpha1.ReasonRegressed,
		"%s predicts %s clearly worse than %s does, over the earlier runs and the %d new rows%s; "+
			"check those samples, or %s",
		revision, v.Name, challenge.Revision, v.Rows, furthest(v), o.toAccept(revision))
}

func (o Observation) conflict(revision string, challenge *manifest.Challenge) *Obstacle {
	const named = 3
	var places []string
	for _, c := range challenge.Conflicts[:min(len(challenge.Conflicts), named)] {
		places = append(places, c.String())
	}
	if more := challenge.ConflictCount - len(places); more > 0 {
		places = append(places, fmt.Sprintf("and %d more files", more))
	}
	// An event has room for only the start of a long message, so the ways out come before the places.
	return lasting(v1alpha1.ReasonConflictingRuns,
		"%s is held, since new runs conflict with the rest; "+
			"mend them, list their files in the SampleSet's source.exclude, or %s. See %s",
		revision, o.toAccept(revision), strings.Join(places, "; "))
}

func furthest(v manifest.Verdict) string {
	if v.Furthest == nil {
		return ""
	}
	return fmt.Sprintf(", of which %s is the most surprising", v.Furthest)
}

func (o Observation) toAccept(revision string) string {
	return fmt.Sprintf("accept it with the annotation %s=%s", v1alpha1.AcceptAnnotation, revision)
}

func (o Observation) accepted() string { return o.Surrogate.Annotations[v1alpha1.AcceptAnnotation] }

// acceptable reports whether the accepted revision is to be promoted, although newer samples may have landed
// while the user made up their mind. An annotation that was left behind must not roll anything back.
func (o Observation) acceptable() bool {
	revision, ledger := o.accepted(), o.Folder.Ledger
	promoted := slices.ContainsFunc(ledger.Promotions, func(p artifact.Promotion) bool {
		return p.Revision == revision
	})
	if promoted || !o.ofThisSpec(revision) {
		return false
	}
	challenge := o.Folder.find(revision).Manifest.Challenge
	return challenge.Holds() && challenge.Revision == ledger.Revision && o.objection(revision) == nil
}

// held tells of the last revision that was trained, if something speaks against it.
func (o Observation) held(current string) *v1alpha1.Held {
	latest := o.Folder.Ledger.Latest
	if latest == current || !o.ofThisSpec(latest) {
		return nil
	}
	objection := o.objection(latest)
	if objection == nil {
		return nil
	}
	held := &v1alpha1.Held{
		Revision: v1alpha1.Revision(latest), Reason: objection.Reason, Message: Clip(objection.Message, maxMessage),
	}
	if objection.Because(v1alpha1.ReasonConflictingRuns) {
		conflicts := o.Folder.find(latest).Manifest.Challenge.Conflicts
		for _, c := range conflicts[:min(len(conflicts), v1alpha1.MaxFiles)] {
			file := badRuns(c.File, c.Cause, c.Lines...)
			file.Runs = int64(c.Runs)
			held.Conflicts = append(held.Conflicts, file)
		}
	}
	return held
}

// setback says how much less accurate a revision is than the one that it replaces, if it is by far.
// A new regime does that, and the user should hear of it.
func (o Observation) setback(revision, replaced string) string {
	const far, negligible = 3, 1e-6
	if !o.ofThisSpec(revision) || !o.ofThisSpec(replaced) {
		return ""
	}
	bounds := map[string]float64{}
	for _, was := range o.Folder.find(replaced).Manifest.Outputs {
		bounds[was.Name] = absolute(was.Error)
	}
	m := o.Folder.find(revision).Manifest
	for _, is := range m.Outputs {
		was, known := bounds[is.Name]
		if !known || is.Error.Bound == nil || *is.Error.Bound < negligible || absolute(is.Error) <= far*was {
			continue
		}
		message := fmt.Sprintf("%s is promoted with a bound on %s of %v, where %s had %v",
			revision, is.Name, roundUp(absolute(is.Error)), replaced, roundUp(was))
		if c := m.Challenge; c != nil {
			i := slices.IndexFunc(c.Outputs, func(v manifest.Verdict) bool { return v.Name == is.Name })
			if i >= 0 && c.Outputs[i].Furthest != nil {
				message += "; the new runs may show a new regime" + furthest(c.Outputs[i])
			}
		}
		return message + "; to go back, set spec.pin to " + replaced
	}
	return ""
}
