package controllers

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/controllers/workload"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=events,verbs=list

// children builds and finds the objects that one Surrogate or Campaign owns.
type children struct {
	workload.Builder
	client client.Client
	live   client.Reader
}

func newChildren(owner workload.Owner, options Options, cached client.Client, live client.Reader) children {
	return children{client: cached, live: live, Builder: workload.Builder{Owner: owner, Settings: workload.Settings{
		Image: options.Image, ImagePullPolicy: options.ImagePullPolicy, ImagePullSecrets: options.ImagePullSecrets,
		IdentityServiceAccount: options.WorkloadIdentityServiceAccount, Env: options.PodEnv,
	}}}
}

// indexPods lets the cache find pods by their owner of one kind. The index has the kind's name.
func indexPods(ctx context.Context, mgr manager.Manager, kind string) error {
	return mgr.GetFieldIndexer().IndexField(ctx, &corev1.Pod{}, kind, func(pod client.Object) []string {
		return []string{workload.Parent(kind, pod).Name}
	})
}

// watchChildren has an owner reconciled whenever one of its children changes.
func watchChildren(b *builder.Builder, kind string, watched ...client.Object) *builder.Builder {
	toParent := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, child client.Object) []reconcile.Request {
		if parent := workload.Parent(kind, child); parent.Name != "" {
			return []reconcile.Request{{NamespacedName: parent}}
		}
		return nil
	})
	for _, child := range watched {
		b = b.Watches(child, toParent, builder.WithPredicates(changedInCache))
	}
	return b
}

// liveMetadata asks the API server for that of an object. It has no UID if there is no such object.
func (c children) liveMetadata(ctx context.Context, object client.Object) (*metav1.PartialObjectMetadata, error) {
	kind, err := c.client.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(kind)
	return live, client.IgnoreNotFound(c.live.Get(ctx, client.ObjectKeyFromObject(object), live))
}

// checkOurs returns a child's live metadata, unless its name is taken by an object of someone else's.
func (c children) checkOurs(ctx context.Context, child client.Object) (*metav1.PartialObjectMetadata, error) {
	existing, err := c.liveMetadata(ctx, child)
	if err != nil || existing.UID == "" || c.Owns(existing) {
		return existing, err
	}
	return nil, &lifecycle.Obstacle{Reason: v1alpha1.ReasonNameTaken, Message: fmt.Sprintf(
		"%s %s exists, and is not this %s's; delete it, or rename the %[3]s", existing.Kind, child.GetName(), c.Kind)}
}

// confirm fails as errStale unless the cached objects have the specs that the API server has.
func (c children) confirm(ctx context.Context, cached ...client.Object) error {
	for _, object := range cached {
		live, err := c.liveMetadata(ctx, object)
		if err != nil {
			return err
		}
		if live.UID != object.GetUID() || live.Generation != object.GetGeneration() {
			return errStale
		}
	}
	return nil
}

// createJob says why, if another Job is in the way.
func (c children) createJob(ctx context.Context, job *batchv1.Job) error {
	if err := c.client.Create(ctx, job); !apierrors.IsAlreadyExists(err) {
		return refusal(v1alpha1.ReasonJobRefused, err)
	}
	existing, err := c.checkOurs(ctx, job)
	switch {
	case err != nil:
		return err
	case existing.DeletionTimestamp != nil:
		return &lifecycle.Obstacle{Reason: v1alpha1.ReasonNameTaken, Message: fmt.Sprintf(
			"the last Job %s is being deleted, and waits for the finalizers %v", job.Name, existing.Finalizers)}
	}
	return errStale
}

// deleteJob deletes its pods too, and does not wait for them.
func (c children) deleteJob(ctx context.Context, name, uid string) error {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: c.Object.GetNamespace(), Name: name}}
	err := c.client.Delete(ctx, job, client.Preconditions{UID: new(types.UID(uid))},
		client.PropagationPolicy(metav1.DeletePropagationBackground))
	return refusal(v1alpha1.ReasonJobRefused, client.IgnoreNotFound(err))
}

// pods lists one component's, from the cache or from the API server.
func (c children) pods(ctx context.Context, from client.Reader, component string) ([]corev1.Pod, error) {
	options := []client.ListOption{
		client.InNamespace(c.Object.GetNamespace()), client.MatchingLabels(c.Selector(component)),
	}
	if from != c.live {
		options = append(options, client.MatchingFields{c.Kind: c.Object.GetName()})
	}
	var list corev1.PodList
	err := from.List(ctx, &list, options...)
	return list.Items, err
}

// explainMissingPod looks among a Job's events, the only place that tells of a pod that a quota or a policy refused.
// The API server reads all the namespace's events for that, so a Job that merely waits for its controller must not ask.
func (c children) explainMissingPod(ctx context.Context, job *lifecycle.Job, now time.Time) error {
	if job == nil || job.Message != workload.NoPodYet || now.Sub(job.Created) < 2*time.Second {
		return nil
	}
	var events corev1.EventList
	err := c.live.List(ctx, &events, client.InNamespace(c.Object.GetNamespace()),
		client.MatchingFields{"involvedObject.uid": job.UID, "reason": "FailedCreate"})
	if len(events.Items) > 0 {
		job.Reason, job.Message = v1alpha1.ReasonJobRefused, events.Items[0].Message
	}
	return err
}
