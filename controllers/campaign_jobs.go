package controllers

import (
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/workload"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/request"
)

// inputAnnotation holds a digest of the samples that a planner was asked about.
const inputAnnotation = "surrogate.dev/input"

const (
	// storeAllowance is how long a simulator's pod may take, beyond its run, to pull its image and wait out an outage.
	storeAllowance = 6 * time.Hour
	// storeGrace is how long a pod that is told to stop has to store a run that has finished.
	storeGrace = 2 * time.Minute
)

// step returns a container that reaches the store.
func (p *campaignPass) step(name, step string, resources corev1.ResourceRequirements) corev1.Container {
	job := campaign.Job{Folder: p.folderLocation(), WorkloadIdentity: p.usesIdentity(), Batch: p.Ledger.Batches}
	return p.children.Command(corev1.Container{
		Name: name, Args: job.Args(step), Resources: resources,
		Env: workload.SecretEnv(request.SamplesEnv, p.set.Spec.Source.SecretRef),
	})
}

func (p *campaignPass) usesIdentity() bool {
	return p.buckets.usesIdentity(p.Campaign.Namespace, p.set.Spec.Source.SecretRef)
}

// newPlanner returns the Job that answers the stored request.
// It fits the samples, so it is sized and placed as a trainer.
func (p *campaignPass) newPlanner() *batchv1.Job {
	chosen := p.surrogate.Spec.Trainer
	planner := p.step(v1alpha1.PlannerComponent, campaign.StepPlan, trainerResources())
	pod := p.children.Template(planner, chosen.Pod, p.usesIdentity())
	job := p.children.Job(v1alpha1.PlannerName(p.Campaign.Name), pod, chosen.Pod, chosen.DeadlineOrDefault())
	job.Annotations[specAnnotation], job.Annotations[inputAnnotation] = p.PlannerSpec, p.PlannerInput
	return job
}

// newBatch returns the Indexed Job of the ledger's last batch.
func (p *campaignPass) newBatch(runs int) *batchv1.Job {
	chosen, number := p.Campaign.Spec.Simulator, strconv.Itoa(p.Ledger.Batches)
	name, pod := v1alpha1.BatchName(p.Campaign.Name, p.Ledger.Batches), p.simulatorPod()
	job := p.children.Job(name, pod, chosen.Pod, chosen.DeadlineOrDefault()+storeAllowance)
	job.Labels[v1alpha1.BatchLabel], pod.Labels[v1alpha1.BatchLabel] = number, number
	job.Annotations[specAnnotation] = p.Simulator

	spec := &job.Spec
	spec.CompletionMode = new(batchv1.IndexedCompletion)
	spec.Completions, spec.Parallelism = new(int32(runs)), new(int32(runs))
	// Neither a pod that fails nor one that waits long for a node may end the others.
	spec.BackoffLimit, spec.BackoffLimitPerIndex, spec.ActiveDeadlineSeconds = nil, new(int32(0)), nil
	return job
}

// simulatorPod has the simulator between two containers that hold the keys. The three share only a volume.
func (p *campaignPass) simulatorPod() corev1.PodTemplateSpec {
	chosen := p.Campaign.Spec.Simulator
	mounts := []corev1.VolumeMount{{Name: "run", MountPath: campaign.Volume}}
	simulator := workload.Restrict(corev1.Container{
		Name: v1alpha1.SimulatorComponent, Image: chosen.Image, Env: simulatorEnv(chosen.Env), VolumeMounts: mounts,
		Command: workload.Literal(campaign.SimulateCommand(chosen.Command, chosen.DeadlineOrDefault())...),
		Resources: corev1.ResourceRequirements{
			Requests: workload.Amounts("500m", "256Mi"), Limits: corev1.ResourceList{},
		},
	})
	for name, count := range chosen.Devices {
		simulator.Resources.Limits[corev1.ResourceName(name)] = *resource.NewQuantity(int64(count), resource.DecimalSI)
	}
	simulator.SecurityContext.RunAsUser = new(chosen.RunAsUserOrDefault())
	template := p.children.Template(simulator, chosen.Pod, p.usesIdentity())
	// EKS would give every container the pod's identity.
	template.Annotations["eks.amazonaws.com/skip-containers"] = simulator.Name
	// An autoscaler that moved the pod to pack its nodes would throw away what the run has cost so far.
	template.Annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"] = "false"
	template.Annotations["karpenter.sh/do-not-disrupt"] = "true"

	pod := &template.Spec
	for _, step := range []string{campaign.StepPrepare, campaign.StepRecord} {
		small := corev1.ResourceRequirements{
			Requests: workload.Amounts("10m", "32Mi"), Limits: workload.Amounts("1", "512Mi"),
		}
		container := p.step(step, step, small)
		container.VolumeMounts = mounts
		if step == campaign.StepRecord {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways) // a sidecar, which is stopped last
		}
		pod.InitContainers = append(pod.InitContainers, container)
	}
	empty := corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	pod.Volumes = []corev1.Volume{{Name: mounts[0].Name, VolumeSource: empty}}
	pod.TerminationGracePeriodSeconds = new(int64(storeGrace / time.Second))
	for _, secret := range chosen.ImagePullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference(secret))
	}
	return template
}

func simulatorEnv(chosen []v1alpha1.EnvVar) []corev1.EnvVar {
	env := make([]corev1.EnvVar, len(chosen))
	for i, v := range chosen {
		env[i] = corev1.EnvVar{Name: v.Name, Value: workload.Literal(v.Value)[0]}
		if v.ValueFrom == nil {
			continue
		}
		env[i].ValueFrom = &corev1.EnvVarSource{}
		if ref := v.ValueFrom.SecretKeyRef; ref != nil {
			env[i].ValueFrom.SecretKeyRef = &corev1.SecretKeySelector{
				LocalObjectReference: corev1.LocalObjectReference(ref.Reference), Key: ref.Key,
			}
		}
		if ref := v.ValueFrom.ConfigMapKeyRef; ref != nil {
			env[i].ValueFrom.ConfigMapKeyRef = &corev1.ConfigMapKeySelector{
				LocalObjectReference: corev1.LocalObjectReference(ref.Reference), Key: ref.Key,
			}
		}
	}
	return env
}
