package controllers

import (
	"math"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/request"
)

// Annotations that hold the values with which a Job was created.
const (
	specAnnotation    = "surrogate.dev/spec"
	trainerAnnotation = "surrogate.dev/trainer"
	imageAnnotation   = "surrogate.dev/image"
	retryAnnotation   = "surrogate.dev/retry"
)

const (
	// keepFinishedJob is how long the last Job's logs can be read.
	keepFinishedJob = 24 * time.Hour
	// startAllowance is how long a Job may wait for a node, on top of its deadline, before it gives up its place.
	startAllowance = time.Hour
)

// jobMeta names the Surrogate's Job. The name is always the same, so the API server itself sees to it that there is one at a time.
func (p *pass) jobMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.Surrogate.Namespace, Name: v1alpha1.TrainerName(p.Surrogate.Name)}
}

// newJob returns the Job that trains the wanted revision.
func (p *pass) newJob() *batchv1.Job {
	s := p.Surrogate
	samples, artifacts := p.set.Spec.Source.SecretRef, p.artifacts().SecretRef
	identity := p.buckets.usesIdentity(s.Namespace, samples) || p.buckets.usesIdentity(s.Namespace, artifacts)
	template := p.podTemplate(p.Wanted, corev1.Container{
		Name:      v1alpha1.TrainerComponent,
		Args:      request.Job{Artifacts: p.folderLocation(), Revision: p.Wanted, WorkloadIdentity: identity}.Args(),
		Env:       append(secretEnv(request.SamplesEnv, samples), secretEnv(request.ArtifactsEnv, artifacts)...),
		Resources: corev1.ResourceRequirements{Requests: amounts("500m", "1Gi"), Limits: amounts("4", "4Gi")},
	}, s.Spec.Trainer.Pod, identity)

	// The deadline is the pod's, so that waiting for a node does not count against it.
	deadline := s.Spec.Trainer.DeadlineOrDefault()
	template.Spec.ActiveDeadlineSeconds = new(wholeSeconds(deadline))
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	// A mesh's proxy, as a native sidecar, starts before the trainer and ends with it.
	template.Annotations["sidecar.istio.io/nativeSidecar"] = "true"
	template.Annotations["config.alpha.linkerd.io/proxy-enable-native-sidecar"] = "true"

	meta := p.childMeta(p.jobMeta().Name, v1alpha1.TrainerComponent, s.Spec.Trainer.Labels)
	meta.Labels[v1alpha1.RevisionLabel] = p.Wanted
	meta.Annotations[specAnnotation], meta.Annotations[trainerAnnotation] = p.Spec, p.Trainer
	meta.Annotations[imageAnnotation], meta.Annotations[retryAnnotation] = p.Image, p.Retry()
	return &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{
		Template:                template,
		BackoffLimit:            new(int32(0)), // the operator retries, since it knows which failures deserve it
		ActiveDeadlineSeconds:   new(wholeSeconds(deadline + startAllowance)),
		TTLSecondsAfterFinished: new(int32(keepFinishedJob / time.Second)),
	}}
}

func wholeSeconds(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) }
