package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
)

// NoPodYet is the message of a Job that has no pod, although the Job controller has tried to create one.
const NoPodYet = "its pod has yet to be created"

const starting = "its pod is starting"

// Role is what a Job's pod is for.
type Role struct {
	// Component names the main container.
	Component string
	// Field is where the user sets its resources and deadline.
	Field string
}

// NewestPod returns nil if the Job has none. A pod that is being deleted says
// nothing of the work: Kueue, for one, may yet start another.
func NewestPod(job *batchv1.Job, pods []corev1.Pod) (newest *corev1.Pod) {
	for i := range pods {
		pod := &pods[i]
		isNewer := newest == nil || newest.CreationTimestamp.Before(&pod.CreationTimestamp)
		if metav1.IsControlledBy(pod, job) && pod.DeletionTimestamp == nil && isNewer {
			newest = pod
		}
	}
	return newest
}

// State sums up a Job and its newest pod, which may be nil.
func (r Role) State(job *batchv1.Job, pod *corev1.Pod) lifecycle.Job {
	state := r.jobOutcome(job, pod)
	state.UID, state.Created = string(job.UID), job.CreationTimestamp.UTC()
	return state
}

func (r Role) jobOutcome(job *batchv1.Job, pod *corev1.Pod) lifecycle.Job {
	var main corev1.ContainerState
	if pod != nil {
		main = ContainerStatus(pod, r.Component).State
		ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if lingering := !ended && main.Terminated != nil && len(pod.Status.ContainerStatuses) > 1; ended || lingering {
			outcome := r.podOutcome(pod, main.Terminated)
			outcome.Lingering = lingering
			return outcome
		}
	}
	for _, c := range job.Status.Conditions {
		switch {
		case c.Status != corev1.ConditionTrue:
		case c.Type == batchv1.JobComplete:
			return lifecycle.Job{Phase: lifecycle.Succeeded}
		case Fails(c) && c.Reason == batchv1.JobReasonDeadlineExceeded:
			return transient(v1alpha1.ReasonCannotStart, "its pod took too long to start")
		case Fails(c):
			return transient(v1alpha1.ReasonEvicted, "its pod was deleted")
		}
	}
	switch {
	case main.Running != nil || main.Terminated != nil:
		return lifecycle.Job{Phase: lifecycle.Running, Reason: v1alpha1.ReasonRunning, Message: "running"}
	case job.Spec.Suspend != nil && *job.Spec.Suspend:
		return lifecycle.Job{Reason: v1alpha1.ReasonQueued, Message: "it is suspended until its queue admits it"}
	case pod == nil && job.Status.StartTime == nil:
		return lifecycle.Job{Reason: v1alpha1.ReasonStarting, Message: starting}
	case pod == nil:
		return lifecycle.Job{Reason: v1alpha1.ReasonStarting, Message: NoPodYet}
	}
	if trouble := StartTrouble(pod, r.Component); trouble != nil {
		return lifecycle.Job{Reason: trouble.Reason, Message: trouble.Message}
	}
	return lifecycle.Job{Reason: v1alpha1.ReasonStarting, Message: starting}
}

// Fails reports whether a condition is one of a Job that has failed. Failed itself waits for
// all the pods to end, which one on a dead node does not until the node is removed.
func Fails(c batchv1.JobCondition) bool {
	return c.Type == batchv1.JobFailed || c.Type == batchv1.JobFailureTarget
}

// podOutcome says how the main container ended. Exit is nil if it never ran.
func (r Role) podOutcome(pod *corev1.Pod, exit *corev1.ContainerStateTerminated) lifecycle.Job {
	disrupted, injected := disruption(pod), initTrouble(pod)
	switch {
	case exit != nil && exit.ExitCode == 0:
		return lifecycle.Job{Phase: lifecycle.Succeeded}
	case exit != nil && exit.Reason == "OOMKilled":
		return final(v1alpha1.ReasonOutOfMemory, fmt.Sprintf(
			"the %s ran out of memory; raise %s.resources.limits.memory", r.Component, r.Field))
	case pod.Status.Reason == "DeadlineExceeded" && neverRan(ContainerStatus(pod, r.Component)):
		// The deadline also runs while an image or a Secret is awaited, and a longer one would not help.
		return transient(v1alpha1.ReasonCannotStart,
			"its container had not started by the deadline; see the pod's events")
	case pod.Status.Reason == "DeadlineExceeded":
		return final(v1alpha1.ReasonDeadlineExceeded, fmt.Sprintf(
			"the %s passed its deadline; raise %s.deadline or %[2]s.resources.limits.cpu", r.Component, r.Field))
	case disrupted != nil:
		return transient(v1alpha1.ReasonEvicted, "its pod was evicted: "+disrupted.Message)
	case exit == nil && pod.Status.Reason == "" && injected != nil:
		return transient(injected.Reason, injected.Message)
	case exit == nil || pod.Status.Reason == "Evicted":
		return transient(v1alpha1.ReasonEvicted,
			"its node ended the pod: "+cmp.Or(pod.Status.Message, pod.Status.Reason))
	}
	if said, ok := request.ParseTermination(exit.Message); ok {
		return lifecycle.Job{
			Phase: lifecycle.Failed, Reason: said.Reason, Message: said.Message,
			Transient: exit.ExitCode != request.ExitBadInput,
		}
	}
	// A pod's containers share a limit on their messages, so one may be cut short. The exit code still decides.
	if exit.ExitCode == request.ExitBadInput {
		return final(string(fault.InvalidSamples),
			"the "+r.Component+" refused its input, as its log says in full, and "+Exited(exit))
	}
	return transient(v1alpha1.ReasonTrainerFailed, "the "+r.Component+" "+Exited(exit))
}

// disruption returns the condition of a pod that was evicted or preempted, and otherwise nil.
func disruption(pod *corev1.Pod) *corev1.PodCondition {
	for i, c := range pod.Status.Conditions {
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// neverRan reports whether a container was still waiting for its first start when its pod ended.
// The kubelet may then rewrite its state to terminated, for an unknown reason.
func neverRan(c corev1.ContainerStatus) bool {
	unknown := c.State.Terminated != nil && c.State.Terminated.Reason == "ContainerStatusUnknown"
	return c.LastTerminationState.Terminated == nil && (c.State.Waiting != nil || unknown)
}

// Exited says how a container ended.
func Exited(exit *corev1.ContainerStateTerminated) string {
	return strings.TrimSuffix(fmt.Sprintf("exited with code %d: %s", exit.ExitCode, strings.TrimSpace(exit.Message)),
		": ")
}

func final(reason, message string) lifecycle.Job {
	return lifecycle.Job{Phase: lifecycle.Failed, Reason: reason, Message: message}
}

func transient(reason, message string) lifecycle.Job {
	return lifecycle.Job{Phase: lifecycle.Failed, Reason: reason, Message: message, Transient: true}
}

// ContainerStatus is empty if the pod has none of that name.
func ContainerStatus(pod *corev1.Pod, name string) corev1.ContainerStatus {
	isNamed := func(c corev1.ContainerStatus) bool { return c.Name == name }
	if i := slices.IndexFunc(pod.Status.ContainerStatuses, isNamed); i >= 0 {
		return pod.Status.ContainerStatuses[i]
	}
	return corev1.ContainerStatus{}
}

// StartTrouble says what keeps a pod's container from starting, if anything does.
func StartTrouble(pod *corev1.Pod, container string) *lifecycle.Obstacle {
	for _, c := range pod.Status.Conditions {
		switch {
		case c.Type != corev1.PodScheduled || c.Status != corev1.ConditionFalse:
		case c.Reason == corev1.PodReasonSchedulingGated:
			return &lifecycle.Obstacle{Reason: v1alpha1.ReasonQueued, Message: "its pod is held by a scheduling gate"}
		default:
			return &lifecycle.Obstacle{
				Reason: v1alpha1.ReasonUnschedulable, Message: "no node takes its pod: " + c.Message,
			}
		}
	}
	waiting := ContainerStatus(pod, container).State.Waiting
	if waiting != nil && waiting.Reason == "PodInitializing" {
		return initTrouble(pod)
	}
	return waitingTrouble(waiting)
}

// initTrouble says which init container, a simulator's or one that a webhook injected, has failed or cannot start.
// That is the last such, since the sidecars before it are killed when it fails the pod.
func initTrouble(pod *corev1.Pod) *lifecycle.Obstacle {
	for _, c := range slices.Backward(pod.Status.InitContainerStatuses) {
		var what string
		exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		if waitingTrouble(c.State.Waiting) != nil {
			what = "cannot start: " + c.State.Waiting.Message
		} else if exit != nil && exit.ExitCode != 0 && c.State.Running == nil {
			what = Exited(exit)
		} else {
			continue
		}
		return &lifecycle.Obstacle{
			Reason: v1alpha1.ReasonCannotStart, Message: fmt.Sprintf("its init container %s %s", c.Name, what),
		}
	}
	return nil
}

func waitingTrouble(waiting *corev1.ContainerStateWaiting) *lifecycle.Obstacle {
	if waiting == nil {
		return nil
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
		return &lifecycle.Obstacle{
			Reason: v1alpha1.ReasonImagePullFailed, Message: "its image cannot be pulled: " + waiting.Message,
		}
	case "CreateContainerConfigError", "CreateContainerError":
		return &lifecycle.Obstacle{
			Reason: v1alpha1.ReasonCannotStart, Message: "its container cannot be created: " + waiting.Message,
		}
	}
	return nil
}
