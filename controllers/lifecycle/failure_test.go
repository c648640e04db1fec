package lifecycle

import (
	"fmt"
	"testing"
	"time"

	. "example.com/surrogate-operator/api/v1alpha1"
)

func TestFailures(t *testing.T) {
	stories{
		"bad input is not retried, even if its Job or status is deleted": func(w *world) {
			w.fail("InvalidSamples", false)
			w.Job, w.Surrogate.Status = nil, SurrogateStatus{}
			w.pass(24 * time.Hour)
			w.want(UpToDate, "False", "InvalidSamples", "the cause")
			w.want(Ready, "True", ReasonModelCurrent)
			w.wantJobs(2)
		},
		"new samples are tried": func(w *world) {
			w.fail("InvalidSamples", false)
			w.start("r3")
			w.want(UpToDate, "False", ReasonTraining, "the last training failed", "the cause")
			w.finish(model(0.01))
			w.want(UpToDate, "True", ReasonLatestSamples)
		},
		"a change of trainer tries again": func(w *world) {
			w.fail(ReasonOutOfMemory, false)
			w.Trainer = "more memory"
			w.wantJobs(3)
			w.fail(ReasonOutOfMemory, false)
			w.wantJobs(3)
		},
		"the annotation tries again, once": func(w *world) {
			w.fail("InvalidSamples", false)
			w.Surrogate.Annotations[RetryAnnotation] = "noon"
			w.wantJobs(3)
			w.fail("InvalidSamples", false)
			delete(w.Surrogate.Annotations, RetryAnnotation)
			w.wantJobs(3)
		},
		"a request that has to wait outlives its annotation": func(w *world) {
			w.fail("InvalidSamples", false)
			w.Surrogate.Annotations[RetryAnnotation], w.Obstacle = "noon", &Obstacle{Reason: ReasonAtCapacity}
			w.wantJobs(2)
			delete(w.Surrogate.Annotations, RetryAnnotation)
			w.wantJobs(2)
			w.Obstacle = nil
			w.wantJobs(3)
			w.fail("InvalidSamples", false)
			w.wantJobs(3)
		},
		"that of another bucket's Job is not this one's": func(w *world) {
			first := w.Folder
			w.Spec, w.Folder = "another bucket", &Folder{}
			w.wantJobs(3)
			w.fail("AccessDenied", false)
			w.Spec, w.Folder = "spec1", first
			w.wantJobs(4)
		},
		"a cluster that only reads does not wait for a training that has failed": func(w *world) {
			w.fail("InvalidSamples", false)
			w.Cluster, w.Job, w.spec.Accuracy.Target = "there", nil, 0.001
			w.want(Stalled, "True", ReasonTargetMissed)
		},
		"a transient one backs off": func(w *world) {
			for i, backoff := range []int{5, 10, 20, 40, 80, 160, 320, 640, 1280, 1800, 1800} {
				w.fail(ReasonEvicted, true)
				w.pass(time.Duration(backoff-1) * time.Second)
				w.want(UpToDate, "False", ReasonEvicted, fmt.Sprint("try ", i+2))
				w.wantJobs(i + 2)
				w.pass(time.Second)
				w.wantJobs(i + 3)
			}
			w.wantCurrent("r1")
		},
	}.run(t, func(t *testing.T) *world {
		w := ready(t)
		w.start("r2")
		return w
	})
	stories{
		"bad input stalls a first model": func(w *world) {
			w.settle()
			w.fail("TooFewSamples", false)
			w.want(Stalled, "True", "TooFewSamples", "the cause")
		},
		"the timers hold once a first model has failed, but not for a spec edit": func(w *world) {
			w.spec.Retrain.MinInterval = "5m"
			w.settle()
			w.fail("InvalidSamples", false)
			w.start("r2")
			w.want(Reconciling, "True", ReasonWaitingToTrain, "the cause")
			w.wantJobs(1)
			w.pass(5 * time.Minute)
			w.fail("InvalidSamples", false)
			w.Spec, w.Wanted = "spec2", "r3"
			w.wantJobs(3)
		},
	}.run(t, newWorld)
}
