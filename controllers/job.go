package controllers

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/workload"
	"example.com/surrogate-operator/internal/request"
)

// Annotations that hold the values with which a Job was created.
const (
	specAnnotation    = "surrogate.dev/spec"
	trainerAnnotation = "surrogate.dev/trainer"
	imageAnnotation   = "surrogate.dev/image"
	retryAnnotation   = "surrogate.dev/retry"
)

// jobMeta names the Surrogate's Job.
// The name is always the same, so the API server itself sees to it that there is one at a time.
func (p *pass) jobMeta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: p.Surrogate.Namespace, Name: v1alpha1.TrainerName(p.Surrogate.Name)}
}

// newJob returns the Job that trains the wanted revision.
func (p *pass) newJob() *batchv1.Job {
	s := p.Surrogate
	samples, artifacts := p.set.Spec.Source.SecretRef, p.artifacts().SecretRef
	identity := p.buckets.usesIdentity(s.Namespace, samples) || p.buckets.usesIdentity(s.Namespace, artifacts)
	b, chosen := p.children(), s.Spec.Trainer
	template := b.Template(b.Command(corev1.Container{
		Name: v1alpha1.TrainerComponent,
		Args: request.Job{Artifacts: p.folderLocation(), Revision: p.Wanted, WorkloadIdentity: identity}.Args(),
		Env: append(workload.SecretEnv(request.SamplesEnv, samples),
			workload.SecretEnv(request.ArtifactsEnv, artifacts)...),
		Resources: trainerResources(),
	}), chosen.Pod, identity)
	template.Labels[v1alpha1.RevisionLabel] = p.Wanted

	job := b.Job(p.jobMeta().Name, template, chosen.Pod, chosen.DeadlineOrDefault())
	job.Labels[v1alpha1.RevisionLabel] = p.Wanted
	job.Annotations[specAnnotation], job.Annotations[trainerAnnotation] = p.Spec, p.Trainer
	job.Annotations[imageAnnotation], job.Annotations[retryAnnotation] = p.Image, p.Retry()
	return job
}

func trainerResources() corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: workload.Amounts("500m", "1Gi"), Limits: workload.Amounts("4", "4Gi")}
}

func (p *pass) children() children {
	return newChildren(workload.Owner{Kind: v1alpha1.SurrogateKind, Object: p.Surrogate}, p.options, p.client, p.live)
}
