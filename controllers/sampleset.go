package controllers

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/fault"
)

// +kubebuilder:rbac:groups=surrogate.dev,resources=samplesets,verbs=get;list;watch
// +kubebuilder:rbac:groups=surrogate.dev,resources=samplesets/status,verbs=update

// sampleSetReconciler lists a SampleSet's files at its interval.
type sampleSetReconciler struct{ reconciler }

func addSampleSetReconciler(mgr manager.Manager, buckets *buckets) error {
	r := &sampleSetReconciler{newReconciler(mgr, buckets)}
	b := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.SampleSet{}, builder.WithPredicates(editedByUser)).
		WatchesRawSource(r.endpoints).
		WithOptions(controllerOptions())
	fed := func(s v1alpha1.Surrogate) string { return s.Spec.SampleSetRef.Name }
	return watchCampaigns(b, r.client, fed).Complete(r)
}

func (r *sampleSetReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var set v1alpha1.SampleSet
	if err := r.client.Get(ctx, req.NamespacedName, &set); err != nil || set.DeletionTimestamp != nil {
		r.endpoints.leave(req.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if !r.endpoints.enter(set.Spec.Source.Endpoint, req.NamespacedName, lifecycle.Asks(&set, set.Status.Progress)) {
		return reconcile.Result{}, nil
	}
	defer r.endpoints.leave(req.NamespacedName)
	return result(r.reconcile(ctx, &set))
}

func (r *sampleSetReconciler) reconcile(ctx context.Context, set *v1alpha1.SampleSet) (time.Duration, error) {
	found, err := r.observe(ctx, set)
	obstacle, err := asObstacle(err)
	if err != nil {
		return 0, err
	}
	before, campaign := set.Status, feeder(ctx, r.client, set)
	status, after := lifecycle.ReportSampleSet(set, found, lifecycle.AwaitCampaign(campaign, obstacle), time.Now())
	if equality.Semantic.DeepEqual(before, status) {
		return after, nil
	}
	set.Status = *status.DeepCopy()
	if err := r.client.Status().Update(ctx, set); err != nil {
		return 0, err
	}
	tell := announcer{recorder: r.recorder, log: log.FromContext(ctx), object: set}
	tell.changes(before.Conditions, status.Conditions)
	if before.Revision != "" && before.Revision != status.Revision {
		tell.announce(corev1.EventTypeNormal, "List", "SamplesChanged",
			fmt.Sprintf("the files have changed: there were %d, and there are %d", before.Files, status.Files))
	}
	return after, nil
}

func (r *sampleSetReconciler) observe(ctx context.Context, set *v1alpha1.SampleSet) (*lifecycle.Samples, error) {
	if err := set.Spec.Validate(); err != nil {
		return nil, &fault.Error{Reason: fault.InvalidSpec, Err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, observeTimeout)
	defer cancel()
	listing, err := r.buckets.list(ctx, set)
	if err != nil {
		return nil, err
	}
	found := &lifecycle.Samples{Digest: listing.Digest(), Files: int64(len(listing.Files)), Bytes: listing.Bytes()}
	if found.Files == 0 {
		return found, noSamples(set)
	}
	return found, nil
}

// listed reports whether a SampleSet's status tells of a listing of its present spec.
func listed(set *v1alpha1.SampleSet) bool {
	return set.Status.ObservedGeneration == set.Generation &&
		meta.IsStatusConditionTrue(set.Status.Conditions, v1alpha1.Ready)
}
