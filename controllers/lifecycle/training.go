package lifecycle

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
)

// A transient failure is tried again after firstBackoff, which doubles up to maxBackoff.
const (
	firstBackoff = 5 * time.Second
	maxBackoff   = 30 * time.Minute
)

// ranBy reports whether a Job is the one that was created for a training.
func ranBy(training *artifact.Training, job *Job) bool {
	return training != nil && job != nil && job.Revision == training.Revision && job.Spec == training.Spec &&
		job.UID != training.Replaced
}

// startOf is when a training that has a model began. With its Job gone, its end has to do.
func (o Observation) startOf(training *artifact.Training) time.Time {
	if ranBy(training, o.Job) {
		return o.Job.Created
	}
	return o.Folder.find(training.Revision).Modified
}

// newFailure returns the failure of the Job, if the ledger has yet to hear of it.
func (o Observation) newFailure() *artifact.Failure {
	job, training := o.Job, o.Folder.Ledger.Training
	if !ranBy(training, job) || job.Active() || o.Folder.Intact(job.Revision) {
		return nil
	}
	failure := artifact.Failure{
		Revision: job.Revision, Reason: job.Reason, Message: job.Message, Transient: job.Transient,
		Attempts: 1, Time: o.Now, Job: job.UID, Trainer: job.Trainer, Retry: job.Retry,
	}
	if earlier := training.Failure; earlier != nil && earlier.Revision == job.Revision {
		if earlier.Job == job.UID {
			return nil
		}
		failure.Attempts += earlier.Attempts
	}
	if job.Phase == Succeeded {
		failure.Reason, failure.Transient = v1alpha1.ReasonArtifactCorrupt, true
		failure.Message = "the trainer succeeded, but its result is missing or damaged; " +
			"check what else writes to the bucket"
	}
	return &failure
}

// started returns the last training, if it was of the wanted revision.
func (o Observation) started() *artifact.Training {
	if t := o.Folder.Ledger.Training; t != nil && t.Revision == o.Wanted && t.Spec == o.Spec {
		return t
	}
	return nil
}

// takenUp reports whether the wanted revision is known to have a model, a Job or a failure.
// To be in the ledger is not enough, since its Job may have been refused.
func (o Observation) takenUp() bool {
	return o.Job.trains(o.Wanted) || o.Folder != nil && (o.Folder.Intact(o.Wanted) || o.standingFailure() != nil)
}

// requested reports whether the user has asked to skip the timers, for samples that no training has taken up since.
func (o Observation) requested() bool {
	status := o.Surrogate.Status
	asked := status.TrainingRequested || LookNow(o.Surrogate, status.Progress)
	return asked && !o.takenUp() && !o.Obstacle.Because(v1alpha1.ReasonNoSamples)
}

// Retry is the user's last request to try a failed training again. It outlives its
// annotation, which Flux, for one, removes at its next sync.
func (o Observation) Retry() string {
	return cmp.Or(Echo(o.Surrogate.Annotations[v1alpha1.RetryAnnotation]), o.Surrogate.Status.LastHandledRetryAt)
}

// failure returns the wanted revision's last failure.
func (o Observation) failure() *artifact.Failure {
	if t := o.started(); t != nil && t.Failure != nil && t.Failure.Revision == o.Wanted {
		return t.Failure
	}
	return nil
}

// standingFailure returns the wanted revision's failure, unless the user has since done something about it.
func (o Observation) standingFailure() *artifact.Failure {
	failure, retry := o.failure(), o.Retry()
	if failure == nil || failure.Trainer != o.Trainer || retry != "" && retry != failure.Retry {
		return nil
	}
	return failure
}

// wantsTraining reports whether only time stands between the wanted revision and a Job.
func (o Observation) wantsTraining() bool {
	if o.Wanted == "" || o.Obstacle != nil || o.Surrogate.Spec.Suspend || o.Job.Active() || o.Folder.Intact(o.Wanted) {
		return false
	}
	failure := o.standingFailure()
	return failure == nil || failure.Transient
}

func (o Observation) dueToTrain() bool { return o.wantsTraining() && !o.trainAt().After(o.Now) }

// trainAt is the time from which the wanted revision may be trained.
func (o Observation) trainAt() time.Time {
	if failure := o.standingFailure(); failure != nil {
		return failure.Time.Add(min(firstBackoff<<min(max(failure.Attempts-1, 0), 16), maxBackoff))
	}
	ledger := o.Folder.Ledger
	// Only new samples wait: not a spec's first training, a rebuild or a second try. A first one that
	// failed counts, or a bad file among others that keep landing would have Jobs run back to back.
	failed := ledger.Training != nil && ledger.Training.Spec == o.Spec && ledger.Training.Failure != nil
	if !o.ofThisSpec(ledger.Latest) && !failed || o.started() != nil || o.requested() || o.queued() {
		return o.Now
	}
	timers, latest := o.Surrogate.Spec.Retrain, o.latest()
	at := latest.Since.Add(timers.QuietPeriodOrDefault())
	if overdue := latest.WaitingSince.Add(timers.MaxDelayOrDefault()); overdue.Before(at) {
		at = overdue
	}
	if allowed := ledger.Started.Add(timers.MinIntervalOrDefault()); allowed.After(at) {
		at = allowed
	}
	return at
}

// queued reports whether a training was due, and waits for its turn under the cap.
// Samples that land meanwhile do not cost it its place.
func (o Observation) queued() bool {
	c := meta.FindStatusCondition(o.Surrogate.Status.Conditions, v1alpha1.Training)
	return c != nil && c.Reason == v1alpha1.ReasonAtCapacity
}

// startTraining enters the wanted revision in the ledger.
func (o Observation) startTraining() *Train {
	ledger := &o.Folder.Ledger
	next := artifact.Training{Revision: o.Wanted, Spec: o.Spec}
	if o.Job != nil {
		next.Replaced = o.Job.UID
	}
	if last := ledger.Training; last != nil && last.Spec == o.Spec {
		next.Failure = last.Failure // while files keep landing, this is all that shows a bad one
	}
	ledger.Training = &next
	// A model of another recipe or source answers another question.
	if previous := cmp.Or(ledger.Revision, o.fallback()); o.ofThisSpec(previous) {
		return &Train{Previous: previous}
	}
	return &Train{}
}
