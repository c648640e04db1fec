package controllers

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/store"
)

// errStale says that something changed after it was observed.
var errStale = errors.New("the observation is out of date")

// isStale reports whether an error only says that someone else has written since the last look.
func isStale(err error) bool {
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || store.ReasonOf(err) == store.Changed
}

// atOnce gives a cache a moment to catch up.
const atOnce = 20 * time.Millisecond

// result turns the end of a reconcile into its next start.
func result(after time.Duration, err error) (reconcile.Result, error) {
	switch {
	case isStale(err):
		return reconcile.Result{RequeueAfter: wait.Jitter(atOnce, 1)}, nil
	case err != nil:
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	// Objects that were applied together drift apart, so that their polls do not come in bursts.
	return reconcile.Result{RequeueAfter: wait.Jitter(after, 0.05)}, nil
}

// maxNote is the most bytes that the API server takes for an event's note.
const maxNote = 1024

// announcer tells of what happens to one object, by event and in the log.
type announcer struct {
	recorder events.EventRecorder
	log      logr.Logger
	object   client.Object
	// told lists the reasons that need no event of their own any more.
	told []string
}

// implies notes that an event has already said what these reasons would.
func (a *announcer) implies(reasons ...string) { a.told = append(a.told, reasons...) }

func (a *announcer) announce(kind, action, reason, message string) {
	a.log.Info(message, "reason", reason)
	a.recorder.Eventf(a.object, nil, kind, reason, action, "%s", lifecycle.Clip(message, maxNote))
}

// routineReasons come in the ordinary course of things, and call for no warning.
var routineReasons = []string{
	v1alpha1.ReasonTraining, v1alpha1.ReasonWaitingToTrain, v1alpha1.ReasonPinned, v1alpha1.ReasonSuspended,
	v1alpha1.ReasonAtCapacity, v1alpha1.ReasonQueued, v1alpha1.ReasonRollingOut, v1alpha1.ReasonScaledToZero,
	v1alpha1.ReasonAvailable, v1alpha1.ReasonSimulating,
}

// routine reports whether a condition is good news, or no news.
func routine(kind string, c *metav1.Condition) bool {
	switch {
	case slices.Contains(routineReasons, c.Reason):
		return true
	case kind == v1alpha1.Serving:
		return false // it stays True while the old servers answer, even if the new ones cannot start
	case kind == v1alpha1.UpToDate && c.Status == metav1.ConditionTrue:
		return c.Reason == v1alpha1.ReasonLatestSamples || c.Reason == v1alpha1.ReasonNotOwner
	}
	// To wait for a node is how trainers queue, and the scheduler raises its own warning on the pod.
	return c.Status == metav1.ConditionTrue || c.Reason == v1alpha1.ReasonUnschedulable
}

// badRuns warns of files that are newly set aside or in conflict.
// While samples keep landing, no condition has them as its reason.
func (a *announcer) badRuns(before, after v1alpha1.SurrogateStatus) {
	fresh := newFiles(before.SetAside, after.SetAside)
	if fresh == nil && after.SetAsideCount > before.SetAsideCount {
		fresh = []string{fmt.Sprint("the manifest counts ", after.SetAsideCount)}
	}
	if fresh != nil {
		a.announce(corev1.EventTypeWarning, "Train", v1alpha1.ReasonFilesSetAside,
			"mend these files, or list them in the SampleSet's source.exclude: "+strings.Join(fresh, "; "))
	}
	if was, is := before.Held, after.Held; is.Suspect() {
		if !was.Suspect() || was.Reason != is.Reason || newFiles(was.Conflicts, is.Conflicts) != nil {
			a.announce(corev1.EventTypeWarning, "Promote", is.Reason, is.Message)
		}
		a.implies(is.Reason)
	}
}

// newFiles describes the entries whose files were not listed before.
func newFiles(before, after []v1alpha1.BadRuns) (described []string) {
	for _, entry := range after {
		if !slices.ContainsFunc(before, func(b v1alpha1.BadRuns) bool { return b.File == entry.File }) {
			described = append(described, entry.String())
		}
	}
	return described
}

// changes announces each reason that is new among the conditions, once.
func (a *announcer) changes(before, after []metav1.Condition) {
	a.implies(v1alpha1.ReasonNoModel)
	// Training, Reconciling and Stalled only repeat these.
	for _, kind := range []string{v1alpha1.Ready, v1alpha1.Accurate, v1alpha1.UpToDate, v1alpha1.Serving} {
		was, is := meta.FindStatusCondition(before, kind), meta.FindStatusCondition(after, kind)
		if is == nil || was != nil && was.Reason == is.Reason || slices.Contains(a.told, is.Reason) {
			continue
		}
		a.implies(is.Reason)
		severity := corev1.EventTypeWarning
		if routine(kind, is) {
			severity = corev1.EventTypeNormal
		}
		a.announce(severity, "Reconcile", is.Reason, is.Message)
	}
}
