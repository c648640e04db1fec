package lifecycle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// Report returns the status, and the time after which to look again. It does not change o.
func Report(o Observation) (v1alpha1.SurrogateStatus, time.Duration) {
	s := o.Surrogate
	status := *s.Status.DeepCopy()
	conditions := newWriter(&status.Progress, s, o.Now)
	wait := o.Interval

	if o.Folder == nil {
		o.reportBlind(conditions)
	} else {
		o = o.recorded()
		current := o.current()
		progress := o.progress(current)
		conditions.ready(o.fed(o.ready(current, progress)))
		conditions.set(v1alpha1.Accurate, o.accurate(current))
		conditions.set(v1alpha1.UpToDate, progress)
		status.ObservedCriteria = o.criteria()
		o.describe(&status, current)
		if o.owns() && o.wantsTraining() && o.trainAt().After(o.Now) {
			wait = min(wait, o.trainAt().Sub(o.Now))
		}
	}
	status.NeedsAttention = needsAttention(conditions.get(v1alpha1.UpToDate), o.Job)
	status.LastHandledRetryAt, status.TrainingRequested = o.Retry(), o.requested()
	conditions.set(v1alpha1.Training, o.training())
	o.reportServers(&status, conditions)

	if o.Obstacle == nil && o.unwantedJob() {
		wait = min(wait, time.Second) // it was kept until its failure had been recorded
	}
	if o.Job.Active() && o.Job.Reason == v1alpha1.ReasonStarting {
		// A pod that is refused changes nothing that the operator watches.
		wait = min(wait, conditions.backoff(v1alpha1.Training))
	}
	if o.Obstacle != nil && !o.Obstacle.Lasting && !o.Obstacle.Because(v1alpha1.ReasonAtCapacity) {
		wait = min(wait, conditions.backoff(v1alpha1.UpToDate))
	}
	if s.Spec.Serving != nil && o.Servers.Trouble != nil {
		wait = min(wait, conditions.backoff(v1alpha1.Serving))
	}
	return status, wait
}

// passing are the reasons of UpToDate that go away with no help.
var passing = []string{
	v1alpha1.ReasonTraining, v1alpha1.ReasonWaitingToTrain, v1alpha1.ReasonAtCapacity, v1alpha1.ReasonArtifactCorrupt,
	v1alpha1.ReasonEvicted, v1alpha1.ReasonWriteConflict, v1alpha1.ReasonOperatorError,
	request.ReasonSuperseded, string(store.Unavailable), string(store.Changed), string(store.NotFound),
}

// needsAttention reports whether someone has to act before the latest samples have a current model.
func needsAttention(upToDate condition, job *Job) bool {
	return upToDate.status != metav1.ConditionTrue && !job.Active() && !slices.Contains(passing, upToDate.reason)
}

// reportBlind keeps what was last known of the models, for as long as the settings that it was judged by stand.
func (o Observation) reportBlind(conditions writer) {
	blocked := blockedBy(o.Obstacle)
	if o.stillReady() {
		conditions.ready(conditions.get(v1alpha1.Ready))
	} else {
		conditions.ready(blocked)
	}
	blocked.status = metav1.ConditionUnknown
	if o.sameCriteria() {
		conditions.set(v1alpha1.Accurate, conditions.get(v1alpha1.Accurate))
	} else {
		conditions.set(v1alpha1.Accurate, blocked)
	}
	conditions.set(v1alpha1.UpToDate, blocked)
}

func (o Observation) criteria() string {
	return Digest(o.Spec, o.Surrogate.Spec.Accuracy, o.pin())
}

func (o Observation) sameCriteria() bool { return o.Surrogate.Status.ObservedCriteria == o.criteria() }

// Unanswered reports whether status has yet to tell of a request, or of an edit to the Surrogate or its SampleSet.
func (o Observation) Unanswered() bool {
	status := o.Surrogate.Status
	return Asks(o.Surrogate, status.Progress) || o.Retry() != status.LastHandledRetryAt || !o.sameCriteria()
}

// stillReady reports whether status says Ready, by the settings as they are now.
func (o Observation) stillReady() bool {
	return o.sameCriteria() && meta.IsStatusConditionTrue(o.Surrogate.Status.Conditions, v1alpha1.Ready)
}

// Digest is a short hash of the values' JSON.
func Digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // fields of API objects, which came from JSON
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// current is the revision to use, if there is one. A cluster that only reads honours its own pin,
// and does not follow the owner when that is lost.
func (o Observation) current() string {
	switch {
	case o.Folder.Intact(o.pin()):
		return o.pin()
	case o.Folder.Intact(o.Folder.Ledger.Revision) && (o.pin() == "" || o.owns()):
		return o.Folder.Ledger.Revision
	}
	return ""
}

// shown is the revision whose accuracy status tells of: the current one or, failing that, the one that was held.
func (o Observation) shown(current string) string {
	if latest := o.Folder.Ledger.Latest; current == "" && o.ofThisSpec(latest) {
		return latest
	}
	return current
}

func (o Observation) ready(current string, progress condition) condition {
	switch {
	case o.pin() != "" && current == o.pin():
		return yes(v1alpha1.ReasonPinned, current+" is pinned"+o.pinWarning())
	case o.pin() != "":
		if o.pin() == o.Wanted && !progress.lasting || o.Job.trains(o.pin()) {
			return no(v1alpha1.ReasonInvalidPin,
				"the pinned revision "+o.pin()+" is missing or damaged, and waits for its training")
		}
		return o.invalidPin()
	case !o.ofThisSpec(current):
		return progress
	}
	g := o.grade(current)
	missed := g.miss()
	if missed == nil {
		return yes(v1alpha1.ReasonModelCurrent, current+" is current: "+g.describe(g.Outputs[0]))
	}
	ready := blockedBy(missed)
	if progress.status != metav1.ConditionTrue && !progress.lasting && len(g.Unknown) == 0 {
		ready.lasting = false // a newer model is on its way
	}
	return ready
}

func (o Observation) invalidPin() condition {
	cause := "is not stored; status.history lists the revisions that are"
	if s := o.Folder.find(o.pin()); s.Complete {
		cause = "is damaged: " + o.Folder.damage(s)
	}
	return blockedBy(lasting(v1alpha1.ReasonInvalidPin, "the pinned revision %s %s", o.pin(), cause))
}

func (o Observation) accurate(current string) condition {
	if shown := o.shown(current); shown != "" {
		return o.grade(shown).condition()
	}
	return unknown(v1alpha1.ReasonNoModel, "there is no model yet")
}

// progress is UpToDate: what stands between the wanted revision and being current.
func (o Observation) progress(current string) condition {
	switch latest := current != "" && current == o.Wanted; {
	case latest && o.Obstacle != nil:
		return yes(o.Obstacle.Reason, current+" was trained on the latest samples, but "+o.Obstacle.Message)
	case latest && !o.owns():
		return yes(v1alpha1.ReasonNotOwner, current+" was trained on the latest samples; "+o.notOwner().message)
	case latest:
		return yes(v1alpha1.ReasonLatestSamples, current+" was trained on the latest samples")
	case o.Wanted == "" && !o.Obstacle.Lasting && o.ofThisSpec(current):
		return unknown(o.Obstacle.Reason, o.Obstacle.Message)
	case o.Obstacle != nil:
		return blockedBy(o.Obstacle)
	case o.pin() != "" && current == o.pin() && !o.owns():
		return blockedBy(lasting(v1alpha1.ReasonNotOwner, "%s is pinned%s", current, o.pinWarning()))
	case o.pin() != "" && current == o.pin():
		return blockedBy(lasting(v1alpha1.ReasonPinned, "%s is pinned, and the latest revision is %s",
			current, o.Wanted))
	case o.pin() != "" && o.pin() != o.Wanted:
		return o.invalidPin()
	case !o.owns():
		return o.notOwner()
	case o.Surrogate.Spec.Suspend:
		return blockedBy(lasting(v1alpha1.ReasonSuspended, "spec.suspend keeps %s from being trained or promoted",
			o.Wanted))
	case o.Folder.Intact(o.Wanted):
		if objection := o.objection(o.Wanted); objection != nil {
			return blockedBy(objection)
		}
		return no(v1alpha1.ReasonTraining, o.Wanted+" is about to be promoted")
	}
	return o.trainingProgress()
}

// trainingProgress says why the wanted revision has no model yet.
func (o Observation) trainingProgress() condition {
	earlier := ""
	if t := o.Folder.Ledger.Training; t != nil && t.Failure != nil {
		earlier = fmt.Sprintf("; the last training failed (%s): %s", t.Failure.Reason, t.Failure.Message)
	} else if held := o.held(o.current()); held != nil && held.Suspect() {
		earlier = "; " + held.Message
	}
	if o.Job.Active() {
		if o.Job.Phase == Running || o.Job.Reason == v1alpha1.ReasonStarting {
			return no(v1alpha1.ReasonTraining, "training "+o.Job.Revision+earlier)
		}
		return no(o.Job.Reason, o.training().message)
	}
	at := o.trainAt().UTC().Format(time.RFC3339)
	failure := o.standingFailure()
	switch s := o.Folder.find(o.Wanted); {
	case failure != nil && failure.Transient:
		return no(failure.Reason, fmt.Sprintf("training %s failed: %s; try %d is at %s",
			o.Wanted, failure.Message, failure.Attempts+1, at))
	case failure != nil:
		return blockedBy(lasting(failure.Reason, "training %s failed: %s", o.Wanted, failure.Message))
	case s.Complete:
		return no(v1alpha1.ReasonArtifactCorrupt,
			fmt.Sprintf("%s is damaged, and will be trained anew: %s", o.Wanted, o.Folder.damage(s)))
	case o.dueToTrain():
		return no(v1alpha1.ReasonWaitingToTrain, o.Wanted+" is about to be trained"+earlier)
	}
	return no(v1alpha1.ReasonWaitingToTrain, fmt.Sprintf("the samples have changed; %s will be trained at %s%s",
		o.Wanted, at, earlier))
}

func (o Observation) training() condition {
	switch {
	case o.Job.Active():
		return yes(o.Job.Reason, fmt.Sprintf("Job %s for %s: %s",
			v1alpha1.TrainerName(o.Surrogate.Name), o.Job.Revision, o.Job.Message))
	case o.Obstacle.Because(v1alpha1.ReasonJobRefused), o.Obstacle.Because(v1alpha1.ReasonAtCapacity):
		return blockedBy(o.Obstacle)
	}
	return no(v1alpha1.ReasonIdle, "no Job is at work")
}
