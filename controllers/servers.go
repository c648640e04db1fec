package controllers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/controllers/workload"
)

// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=networking.k8s.io,resources=networkpolicies,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=get;list;watch;create;patch;delete

const (
	serverPort = 8080
	// appliedAnnotation holds a digest of what was applied, so that a field's removal is noticed.
	appliedAnnotation = "surrogate.dev/applied"
	// refutedAnnotation holds that value of a lifecycle.ServerPlan.
	refutedAnnotation = "surrogate.dev/refuted"
)

// observeServers reads the servers' objects and their pods. One that does not exist is left empty.
func (p *pass) observeServers(ctx context.Context) error {
	key := client.ObjectKey{Namespace: p.Surrogate.Namespace, Name: v1alpha1.ServerName(p.Surrogate.Name)}
	for _, child := range []client.Object{&p.deployment, &p.service, &p.policy, &p.budget} {
		if err := p.client.Get(ctx, key, child); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	pods, err := p.children().pods(ctx, p.client, v1alpha1.ServerComponent)
	p.Servers = serversState(&p.deployment, pods)
	p.Servers.Address = fmt.Sprintf("http://%s.%s.svc:%d", key.Name, key.Namespace, serverPort)
	return err
}

func serversState(d *appsv1.Deployment, pods []corev1.Pod) lifecycle.Rollout {
	s := lifecycle.Rollout{Revision: d.Spec.Template.Labels[v1alpha1.RevisionLabel], Ready: d.Status.AvailableReplicas}
	s.Refuted = d.Spec.Template.Annotations[refutedAnnotation]
	if wanted := d.Spec.Replicas; wanted != nil && d.Status.ObservedGeneration == d.Generation {
		s.RolledOut = d.Status.Replicas == *wanted && d.Status.UpdatedReplicas == *wanted && s.Ready == *wanted
	}
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) }) // for a steady message
	for i := range pods {
		pod := &pods[i]
		revision := pod.Labels[v1alpha1.RevisionLabel]
		s.InUse = append(s.InUse, revision)
		if s.Trouble == nil && !s.RolledOut && revision == s.Revision && pod.DeletionTimestamp == nil {
			s.Trouble = serverTrouble(pod)
		}
	}
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			s.Trouble = &lifecycle.Obstacle{Reason: v1alpha1.ReasonServerRefused, Message: c.Message}
		}
	}
	return s
}

func serverTrouble(pod *corev1.Pod) *lifecycle.Obstacle {
	trouble := workload.StartTrouble(pod, v1alpha1.ServerComponent)
	status := workload.ContainerStatus(pod, v1alpha1.ServerComponent)
	exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	if trouble == nil && exit != nil && status.State.Running == nil {
		trouble = &lifecycle.Obstacle{Reason: v1alpha1.ReasonServerFailed, Message: "it " + workload.Exited(exit)}
		if exit.Reason == "OOMKilled" {
			trouble.Message = "it ran out of memory; raise spec.serving.resources.limits.memory"
		}
	}
	if trouble != nil {
		trouble.Message = fmt.Sprintf("a server of %s is down: %s", pod.Labels[v1alpha1.RevisionLabel], trouble.Message)
	}
	return trouble
}

// serve carries out the plan for the servers. What goes wrong shows in their own condition, where there is one.
func (p *pass) serve(ctx context.Context, plan lifecycle.ServerPlan) error {
	if plan.Remove {
		return p.noteObstacle(p.remove(ctx, &p.service, &p.deployment, &p.budget, &p.policy))
	}
	// No server is started before the policy that guards it.
	err := p.guardServers(ctx)
	if err == nil && plan.Model != nil {
		err = p.rollOut(ctx, plan)
	}
	trouble, err := asObstacle(refusal(v1alpha1.ReasonServerRefused, err))
	if trouble != nil {
		p.Servers.Trouble = trouble
	}
	return p.noteObstacle(err)
}

func (p *pass) guardServers(ctx context.Context) error {
	if wanted := p.Surrogate.Spec.Serving.NetworkPolicy; wanted != nil && !*wanted {
		return p.remove(ctx, &p.policy)
	}
	policy := p.newNetworkPolicy()
	return p.apply(ctx, policy, &p.policy, equality.Semantic.DeepEqual(policy.Spec, p.policy.Spec))
}

func (p *pass) rollOut(ctx context.Context, plan lifecycle.ServerPlan) error {
	current := plan.Model
	deployment, service := p.newDeployment(current, plan.Refuted), p.newService()
	matches := equality.Semantic.DeepDerivative
	if err := p.apply(ctx, service, &p.service, matches(service.Spec, p.service.Spec)); err != nil {
		return err
	}
	if err := p.apply(ctx, deployment, &p.deployment, matches(deployment.Spec, p.deployment.Spec)); err != nil {
		return err
	}
	if p.Servers.Revision != string(current.Revision) || !sameApplied(deployment, &p.deployment) {
		// What was observed of the servers is of the Deployment as it was before.
		p.Servers.Revision, p.Servers.RolledOut, p.Servers.Trouble = string(current.Revision), false, nil
	}
	// Where the spec has no number of replicas, an autoscaler may have set one.
	if replicas := cmp.Or(deployment.Spec.Replicas, p.deployment.Spec.Replicas); replicas == nil || *replicas < 2 {
		return p.remove(ctx, &p.budget)
	}
	budget := p.newDisruptionBudget()
	return p.apply(ctx, budget, &p.budget, equality.Semantic.DeepEqual(budget.Spec, p.budget.Spec))
}

// remove deletes those of the cached children that exist.
func (p *pass) remove(ctx context.Context, cached ...client.Object) error {
	for _, child := range cached {
		if p.children().Owns(child) {
			err := p.client.Delete(ctx, child, client.Preconditions{UID: new(child.GetUID())})
			if client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// apply writes a child by server-side apply, unless the cached one already is as it should be.
func (p *pass) apply(ctx context.Context, child, cached client.Object, sameSpec bool) error {
	digest := lifecycle.Digest(child)
	child.GetAnnotations()[appliedAnnotation] = digest
	if sameSpec && sameApplied(child, cached) {
		return nil
	}
	if _, err := p.children().checkOurs(ctx, child); err != nil {
		return err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(child)
	if err != nil {
		return err
	}
	delete(fields, "status")
	return p.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields}),
		client.FieldOwner(v1alpha1.ManagedBy), client.ForceOwnership)
}

func sameApplied(a, b client.Object) bool {
	return a.GetAnnotations()[appliedAnnotation] == b.GetAnnotations()[appliedAnnotation]
}
