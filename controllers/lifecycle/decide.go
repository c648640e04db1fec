package lifecycle

import (
	"cmp"
	"reflect"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
)

// Plan is what to do, in the order of its fields. A restart may cut it short
// after any step: the next Observation then leads to the rest.
type Plan struct {
	// DeleteJob removes the observed Job, unless Train replaces it.
	DeleteJob bool
	// Ledger replaces current.json, if that is still as it was observed.
	Ledger *artifact.Current
	// Failure is the one that Ledger is the first to record.
	Failure *artifact.Failure
	// Withdrawn says why Ledger no longer has the current revision that it had, if damage is the cause.
	Withdrawn string
	// Setback says how much less accurate Ledger's current revision is than the last, if it is by far.
	Setback string
	// Discard names a damaged revision to delete, so that it can be trained anew.
	Discard string
	// Train starts the wanted revision, in place of the observed Job.
	Train *Train
	// Prune lists the revisions that history has no more room for.
	Prune []string
}

// Train is a training to start.
type Train struct {
	// Previous is the model to challenge, if there is one.
	Previous string
}

// Idle reports whether there is nothing to do.
func (p Plan) Idle() bool {
	return !p.DeleteJob && p.Ledger == nil && p.Discard == "" && p.Train == nil && len(p.Prune) == 0
}

// Decide returns the next steps. It does not change o.
func Decide(o Observation) Plan {
	plan := Plan{DeleteJob: o.unwantedJob()}
	if o.Folder == nil || !o.owns() {
		return plan
	}
	observed := o.Folder.Ledger
	plan.Failure = o.newFailure()
	if lost := observed.Revision; lost != "" && !o.Folder.Intact(lost) {
		plan.Withdrawn = lost + " is withdrawn: " +
			cmp.Or(o.Folder.damage(o.Folder.find(lost)), "its manifest has been deleted")
	}

	o = o.recorded()
	ledger := &o.Folder.Ledger
	ledger.Owner = o.owner().spell(firstOwner)
	if o.promote() == promotedLatest {
		plan.Setback = o.setback(ledger.Revision, observed.Revision)
	}
	if o.dueToTrain() {
		if o.Folder.find(o.Wanted).Complete {
			plan.Discard = o.Wanted
		} else {
			plan.Train, plan.DeleteJob = o.startTraining(), false
		}
	}
	plan.Prune = o.surplus()
	for _, revision := range plan.Prune {
		// The deletion may fail, so what speaks against a revision is kept until it is seen to be gone.
		if o.Folder.Intact(revision) && ledger.Revisions[revision].Refuted == nil {
			delete(ledger.Revisions, revision)
		}
	}

	if len(ledger.Revisions) == 0 {
		ledger.Revisions = nil // as it will be read back
	}
	if observed.Owner == "" && o.Obstacle.Because(v1alpha1.ReasonAtCapacity) {
		// A long queue would double the writes, if each claimed its folder before its turn.
		observed.Owner = ledger.Owner
	}
	if !reflect.DeepEqual(*ledger, observed) {
		plan.Ledger = ledger
	}
	return plan
}

// unwantedJob reports whether the Job should go. One that has finished stays, for its logs.
func (o Observation) unwantedJob() bool {
	job := o.Job
	switch {
	case job == nil || o.Spec == "":
		return false
	case !job.Active():
		return job.Lingering && o.Folder != nil && o.newFailure() == nil
	case job.Spec != o.Spec, o.Folder != nil && !o.owns():
		return true
	}
	// A Job that has yet to run loses nothing by being replaced, and may never run otherwise.
	pullsOldImage := job.Image != o.Image && job.Reason == v1alpha1.ReasonImagePullFailed
	return job.Phase == Pending && (job.Trainer != o.Trainer || pullsOldImage)
}

// recorded returns o with a ledger of its own, to which what has happened
// since the ledger was written is added. It makes no choice.
func (o Observation) recorded() Observation {
	failure := o.newFailure()
	folder := *o.Folder
	o.Folder = &folder
	ledger := &folder.Ledger

	records := make(map[string]artifact.Record, len(folder.Revisions))
	for _, s := range folder.Revisions {
		if !s.Complete {
			continue
		}
		record := ledger.Revisions[s.Revision]
		if folder.damage(s) == "" {
			record.Digest = s.Digest
		}
		records[s.Revision] = record
	}
	ledger.Revisions = records

	if training := ledger.Training; training != nil && folder.Intact(training.Revision) {
		folder.markLatest(training.Revision, training.Spec)
		ledger.Training, ledger.Started = nil, o.startOf(training)
	} else if failure != nil {
		ledger.Training = &artifact.Training{Revision: training.Revision, Spec: training.Spec, Failure: failure}
		ledger.Started = o.Job.Created
	}
	if o.adopts() {
		folder.markLatest(o.Former, o.Spec)
	}
	if folder.Intact(o.Wanted) {
		// No sample is newer than this revision, so any that refuted it have been taken away.
		records[o.Wanted] = artifact.Record{Digest: records[o.Wanted].Digest}
		folder.markLatest(o.Wanted, o.Spec)
	}
	return o
}

func (f *Folder) markLatest(revision, spec string) {
	record := f.Ledger.Revisions[revision]
	record.Spec = spec
	f.Ledger.Revisions[revision] = record
	f.Ledger.Latest = revision
	f.recordChallenge(f.find(revision).Manifest.Challenge)
}
