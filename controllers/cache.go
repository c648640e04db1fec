package controllers

import (
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/workload"
)

// NewScheme returns a scheme of the kinds that the operator uses.
func NewScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(v1alpha1.AddToScheme(scheme), corev1.AddToScheme(scheme), batchv1.AddToScheme(scheme),
		appsv1.AddToScheme(scheme), networkingv1.AddToScheme(scheme), policyv1.AddToScheme(scheme))
}

// cacheOptions limit the cache to the operator's own objects, and to the fields that it reads.
func cacheOptions(namespace string) cache.Options {
	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{v1alpha1.ManagedByLabel: v1alpha1.ManagedBy})}
	options := cache.Options{
		DefaultTransform: slim,
		// A stray read of a Secret then fails, where it would have cached them all.
		ReaderFailOnMissingInformer: true,
		ByObject: map[client.Object]cache.ByObject{
			&batchv1.Job{}: ours, &corev1.Pod{}: ours, &appsv1.Deployment{}: ours, &corev1.Service{}: ours,
			&networkingv1.NetworkPolicy{}: ours, &policyv1.PodDisruptionBudget{}: ours,
		},
	}
	if namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	return options
}

// slim drops what no reconcile reads.
func slim(item any) (any, error) {
	if object, ok := item.(client.Object); ok {
		object.SetManagedFields(nil)
	}
	switch object := item.(type) {
	case *batchv1.Job:
		object.Spec = batchv1.JobSpec{Suspend: object.Spec.Suspend}
		was := object.Status
		object.Status = batchv1.JobStatus{
			StartTime: was.StartTime, CompletedIndexes: was.CompletedIndexes, FailedIndexes: was.FailedIndexes,
		}
		object.Status.Conditions = keep(was.Conditions, func(c batchv1.JobCondition) bool {
			return c.Type == batchv1.JobComplete || workload.Fails(c)
		})
	case *policyv1.PodDisruptionBudget:
		object.Status = policyv1.PodDisruptionBudgetStatus{}
	case *corev1.Pod:
		was := object.Status
		object.Finalizers, object.Spec = nil, corev1.PodSpec{
			ActiveDeadlineSeconds:         object.Spec.ActiveDeadlineSeconds,
			TerminationGracePeriodSeconds: object.Spec.TerminationGracePeriodSeconds,
			Containers:                    simulatorLimits(object.Spec.Containers),
		}
		object.Status = corev1.PodStatus{
			Phase: was.Phase, Reason: was.Reason, Message: was.Message, StartTime: was.StartTime,
		}
		object.Status.Conditions = keep(was.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.DisruptionTarget ||
				c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse
		})
		object.Status.InitContainerStatuses = states(was.InitContainerStatuses)
		object.Status.ContainerStatuses = states(was.ContainerStatuses)
	}
	return item, nil
}

func simulatorLimits(containers []corev1.Container) (kept []corev1.Container) {
	for _, c := range containers {
		if c.Name == v1alpha1.SimulatorComponent {
			limits := corev1.ResourceRequirements{Limits: c.Resources.Limits}
			kept = append(kept, corev1.Container{Name: c.Name, Resources: limits})
		}
	}
	return kept
}

func states(containers []corev1.ContainerStatus) (kept []corev1.ContainerStatus) {
	for _, c := range containers {
		kept = append(kept, corev1.ContainerStatus{
			Name: c.Name, State: c.State, LastTerminationState: c.LastTerminationState,
		})
	}
	return kept
}

// keep returns the wanted items, in memory of their own.
func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// changedInCache passes the updates that slim has left something of.
var changedInCache = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	was := e.ObjectOld.DeepCopyObject().(client.Object)
	was.SetResourceVersion(e.ObjectNew.GetResourceVersion())
	// A start time matters only later, to a poll.
	switch was := was.(type) {
	case *corev1.Pod:
		was.Status.StartTime = e.ObjectNew.(*corev1.Pod).Status.StartTime
	case *batchv1.Job:
		was.Status.StartTime = e.ObjectNew.(*batchv1.Job).Status.StartTime
	}
	return !equality.Semantic.DeepEqual(was, e.ObjectNew)
}}
