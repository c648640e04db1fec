package workload

import (
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/campaign"
)

var simulatorRole = Role{Component: v1alpha1.SimulatorComponent, Field: "spec.simulator"}

// Attempt sums up one index of a simulators' Job, which is nil if it is gone. The second result details an active one.
func Attempt(job *batchv1.Job, index int, pods []*corev1.Pod, now time.Time) (campaign.Attempt, lifecycle.Job) {
	var ended *corev1.Pod
	for _, pod := range pods {
		// Whatever has become of the Job, a pod that has not ended may yet store its run.
		if state := simulatorRole.State(&batchv1.Job{}, pod); state.Active() && !lost(pod, now) {
			return campaign.Attempt{State: campaign.Active}, state
		}
		// A ledger that was lost numbers its batches anew, and a pod of the old one may linger.
		own := job == nil || metav1.IsControlledBy(pod, job)
		if own && (ended == nil || ended.CreationTimestamp.Before(&pod.CreationTimestamp)) {
			ended = pod
		}
	}
	if ended != nil {
		return endedAttempt(ended), lifecycle.Job{}
	}
	if job == nil {
		return campaign.Attempt{Cause: "its Job is gone"}, lifecycle.Job{}
	}
	state := simulatorRole.State(job, nil)
	if !state.Active() || listed(job.Status.CompletedIndexes, index) ||
		listed(ptr.Deref(job.Status.FailedIndexes, ""), index) {
		return campaign.Attempt{Cause: "its pod was deleted"}, lifecycle.Job{}
	}
	return campaign.Attempt{State: campaign.Active}, state
}

// lost reports whether a pod's node should have killed it a whole grace period ago. A dead node reports
// nothing, and Kubernetes ends its pods only once it is deleted or has the taint out-of-service.
func lost(pod *corev1.Pod, now time.Time) bool {
	seconds := func(count *int64) time.Duration { return time.Duration(ptr.Deref(count, 0)) * time.Second }
	if kill := pod.DeletionTimestamp; kill != nil { // which is at the end of the grace period
		return now.After(kill.Add(seconds(pod.DeletionGracePeriodSeconds)))
	}
	// A pod that tolerates an unreachable node is never deleted.
	start, deadline := pod.Status.StartTime, pod.Spec.ActiveDeadlineSeconds
	return start != nil && deadline != nil &&
		now.After(start.Add(seconds(deadline)+2*seconds(pod.Spec.TerminationGracePeriodSeconds)))
}

// endedAttempt says who is to blame, should the pod have stored nothing.
func endedAttempt(pod *corev1.Pod) campaign.Attempt {
	state := simulatorRole.State(&batchv1.Job{}, pod)
	attempt := campaign.Attempt{Cause: state.Message}
	status := ContainerStatus(pod, v1alpha1.SimulatorComponent)
	exit := status.State.Terminated
	disrupted := disruption(pod) != nil
	switch {
	case state.Active():
		attempt.Cause = "its node has not reported the end of pod " + pod.Name + ", and is taken to be down"
	case state.Reason == v1alpha1.ReasonOutOfMemory && !disrupted:
		attempt.State, attempt.Log = campaign.Fatal, exit.Message
		// With no limit of its own, a simulator may have been killed for what its neighbours took.
		if !slices.ContainsFunc(pod.Spec.Containers, simulatorHasMemoryLimit) {
			attempt.State = campaign.Killed
			attempt.Cause = "its node ran out of memory; raise spec.simulator.resources.requests.memory"
		}
	case disrupted || state.Phase == lifecycle.Succeeded || state.Reason == v1alpha1.ReasonCannotStart:
	case pod.DeletionTimestamp != nil:
		attempt.Cause = "its pod was deleted"
	case exit != nil && pod.Status.Reason == "":
		attempt = campaign.Attempt{State: campaign.Killed, Cause: "the simulator was killed", Log: exit.Message}
	case exit != nil || status.LastTerminationState.Terminated != nil:
		attempt.State = campaign.Killed // by its node, as for filling the disk
	}
	return attempt
}

func simulatorHasMemoryLimit(c corev1.Container) bool {
	return c.Name == v1alpha1.SimulatorComponent && !c.Resources.Limits.Memory().IsZero()
}

// listed reports whether an index is among those that a Job's status spells as 1,3-5.
func listed(indexes string, index int) bool {
	for span := range strings.SplitSeq(indexes, ",") {
		bounds := strings.Split(span, "-")
		first, err := strconv.Atoi(bounds[0])
		last, _ := strconv.Atoi(bounds[len(bounds)-1])
		if err == nil && first <= index && index <= last {
			return true
		}
	}
	return false
}
