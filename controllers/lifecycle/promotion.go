package lifecycle

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/model/manifest"
)

// Why a revision became current.
const (
	promotedLatest   = "Latest"
	promotedAccepted = "Accepted"
	promotedPinned   = "Pinned"
	promotedFallback = "Fallback"
	promotedRestored = "Restored"
)

const (
	// maxPromotions is the length of the ledger's log.
	maxPromotions = 100
	// abandonAfter is how long an unfinished revision is left alone,
	// since a cancelled trainer may still be writing to it.
	abandonAfter = time.Hour
)

// promote chooses the current revision. It returns the reason, if that is the latest one.
func (o Observation) promote() string {
	ledger := &o.Folder.Ledger
	if len(ledger.Promotions) == 0 {
		o.restore()
	}
	follows := o.pin() == "" && !o.Surrogate.Spec.Suspend
	switch {
	case o.Folder.Intact(o.pin()):
		o.makeCurrent(o.pin(), promotedPinned)
	case follows && o.ofThisSpec(ledger.Latest) && o.objection(ledger.Latest) == nil:
		reason := promotedLatest
		if ledger.Latest == o.accepted() {
			reason = promotedAccepted
		}
		o.makeCurrent(ledger.Latest, reason)
		return reason
	case follows && o.acceptable():
		o.makeCurrent(o.accepted(), promotedAccepted)
	case !o.Folder.Intact(ledger.Revision):
		ledger.Revision, ledger.Digest = "", ""
		// What comes before a lost pin in the log is what the user rolled back from.
		if fallback := o.fallback(); fallback != "" && o.pin() == "" {
			o.makeCurrent(fallback, promotedFallback)
		}
	}
	return ""
}

// restore gives a ledger that was lost the current model that status remembers,
// or a revision that was held would take its place, or leave none.
func (o Observation) restore() {
	known := o.Surrogate.Status.Current
	if known == nil {
		return
	}
	stored := o.Folder.find(string(known.Revision))
	record := o.Folder.Ledger.Revisions[stored.Revision]
	isRefuted := func(s v1alpha1.OutputStatus) bool { return s.Error.Refuted }
	wasRefuted := known.Error.Refuted || slices.ContainsFunc(known.Outputs, isRefuted)
	if !o.Folder.Intact(stored.Revision) || stored.Digest != known.Digest || wasRefuted && record.Refuted == nil {
		return
	}
	wasReady := o.pin() == "" && o.stillReady()
	sameSpec := o.Folder.Intact(o.Wanted) &&
		o.Folder.find(o.Wanted).Manifest.Provenance.Spec == stored.Manifest.Provenance.Spec
	if wasReady || sameSpec {
		record.Spec = o.Spec
		o.Folder.Ledger.Revisions[stored.Revision] = record
	}
	o.makeCurrent(stored.Revision, promotedRestored)
}

// fallback is the last current revision that is still intact. It is of the same
// spec as the one that was lost, so that it has the same inputs and outputs.
func (o Observation) fallback() string {
	log := o.Folder.Ledger.Promotions
	for _, p := range slices.Backward(log) {
		if p.Spec == log[len(log)-1].Spec && o.Folder.Intact(p.Revision) {
			return p.Revision
		}
	}
	return ""
}

func (o Observation) makeCurrent(revision, reason string) {
	ledger := &o.Folder.Ledger
	record := ledger.Revisions[revision]
	if ledger.Revision == revision && ledger.Digest == record.Digest {
		return
	}
	ledger.Revision, ledger.Digest = revision, record.Digest
	log := append(slices.Clone(ledger.Promotions), artifact.Promotion{
		Revision: revision, Digest: record.Digest, Spec: record.Spec, Reason: reason, Time: o.Now,
	})
	ledger.Promotions = log[max(0, len(log)-maxPromotions):]
}

// recordChallenge copies to the ledger what a revision's samples say of an earlier
// one's bounds, so that a refuted bound stays withdrawn after that revision is pruned.
func (f *Folder) recordChallenge(challenge *manifest.Challenge) {
	if challenge == nil || !f.Intact(challenge.Revision) {
		return
	}
	record := f.Ledger.Revisions[challenge.Revision]
	refuted := map[string]manifest.Error{}
	maps.Copy(refuted, record.Refuted)
	for _, v := range challenge.Outputs {
		if v.Refuted {
			refuted[v.Name] = v.Earlier
		} else if f.bearsOut(challenge.Revision, v) {
			delete(refuted, v.Name) // the rows that refuted it have been mended
		}
	}
	if record.Refuted = refuted; len(refuted) == 0 {
		record.Refuted = nil // as it will be read back
	}
	f.Ledger.Revisions[challenge.Revision] = record
}

// bearsOut reports whether a verdict's rows show an error within the revision's own bound.
func (f *Folder) bearsOut(revision string, v manifest.Verdict) bool {
	withinBound := func(o manifest.Output) bool {
		return o.Name == v.Name && *v.Earlier.Estimate*v.Earlier.Spread <= absolute(o.Error)
	}
	return v.Earlier.Estimate != nil && slices.ContainsFunc(f.find(revision).Manifest.Outputs, withinBound)
}

// surplus lists the revisions to prune.
func (o Observation) surplus() []string {
	spec := o.Surrogate.Spec
	if spec.Suspend || o.Obstacle != nil || o.pin() != "" && !o.Folder.Intact(o.pin()) {
		return nil
	}
	spared := o.inUse()
	room := spec.HistoryLimitOrDefault()
	var surplus []string
	for _, s := range o.Folder.newestFirst() {
		expired := o.Now.Sub(s.Modified) > abandonAfter
		if s.Complete {
			room--
			expired = room < 0
		}
		if expired && !slices.Contains(spared, s.Revision) {
			surplus = append(surplus, s.Revision)
		}
	}
	return surplus
}

// newestFirst orders the revisions by their times, and then by their promotions: some stores list whole seconds.
func (f *Folder) newestFirst() []Stored {
	promoted := map[string]int{}
	for n, p := range f.Ledger.Promotions {
		promoted[p.Revision] = n + 1
	}
	return slices.SortedStableFunc(slices.Values(f.Revisions), func(a, b Stored) int {
		return cmp.Or(b.Modified.Compare(a.Modified), promoted[b.Revision]-promoted[a.Revision])
	})
}

// inUse lists the revisions that are kept whatever the history limit.
func (o Observation) inUse() []string {
	ledger := o.Folder.Ledger
	used := []string{ledger.Revision, ledger.Latest, o.Wanted, o.pin(), o.best()}
	if ledger.Training != nil {
		used = append(used, ledger.Training.Revision)
	}
	if o.Job.Active() {
		used = append(used, o.Job.Revision)
	}
	used = append(append(used, o.Servers.Revision), o.Servers.InUse...)
	// Undoing a spec edit then finds its model.
	for _, p := range slices.Backward(ledger.Promotions) {
		if p.Spec != o.Spec && !o.ofThisSpec(p.Revision) {
			return append(used, p.Revision)
		}
	}
	return used
}

// best is the revision of this spec with the smallest bound, and the newest such.
// Its own bound counts even if it is refuted, since the runs that refuted it may be what is wrong.
// The bounds are relative, since each is of its revision's worst output, and their units may differ.
func (o Observation) best() string {
	best, least := "", math.Inf(1)
	for _, s := range o.Folder.Revisions {
		if !o.ofThisSpec(s.Revision) {
			continue
		}
		if bound := s.Manifest.Error.Bound; bound != nil && *bound < least {
			best, least = s.Revision, *bound
		}
	}
	return best
}
