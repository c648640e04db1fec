package workload

import (
	"math"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"example.com/surrogate-operator/api/v1alpha1"
)

const (
	// keepFinishedJob is how long the last Job's logs can be read.
	keepFinishedJob = 24 * time.Hour
	// startAllowance is how long a Job may wait for a node, on top of its deadline, before it gives up its place.
	startAllowance = time.Hour
)

// Job returns a Job that runs a pod of Template's once. The operator retries, since it knows which failures deserve it.
func (b Builder) Job(
	name string, pod corev1.PodTemplateSpec, chosen v1alpha1.Pod, deadline time.Duration,
) *batchv1.Job {
	// The deadline is the pod's, so that waiting for a node does not count against it.
	pod.Spec.ActiveDeadlineSeconds = new(wholeSeconds(deadline))
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	// A mesh's proxy, as a native sidecar, starts before the main container and ends with it.
	pod.Annotations["sidecar.istio.io/nativeSidecar"] = "true"
	pod.Annotations["config.alpha.linkerd.io/proxy-enable-native-sidecar"] = "true"

	meta := b.Meta(name, pod.Labels[v1alpha1.ComponentLabel], chosen.Labels)
	return &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{
		Template:                pod,
		BackoffLimit:            new(int32(0)),
		ActiveDeadlineSeconds:   new(wholeSeconds(deadline + startAllowance)),
		TTLSecondsAfterFinished: new(int32(keepFinishedJob / time.Second)),
	}}
}

func wholeSeconds(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) }
