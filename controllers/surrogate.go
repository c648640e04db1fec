package controllers

import (
	"context"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
)

// +kubebuilder:rbac:groups=surrogate.dev,resources=surrogates,verbs=get;list;watch
// +kubebuilder:rbac:groups=surrogate.dev,resources=surrogates/status,verbs=update

type surrogateReconciler struct {
	reconciler
	options   Options
	capacity  *capacity
	metrics   *metrics
	conflicts conflicts
	// memos holds a *memo for each Surrogate's name.
	memos sync.Map
}

func addSurrogateReconciler(ctx context.Context, mgr manager.Manager, buckets *buckets, options Options) error {
	r := &surrogateReconciler{
		reconciler: newReconciler(mgr, buckets), options: options,
		capacity: newCapacity(mgr.GetClient(), options.MaxConcurrentJobs),
		metrics:  newMetrics(mgr.GetClient(), options.Metrics),
	}
	if err := mgr.Add(r.metrics); err != nil {
		return err
	}
	if err := indexPods(ctx, mgr, v1alpha1.SurrogateKind); err != nil {
		return err
	}
	b := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Surrogate{}, builder.WithPredicates(editedByUser)).
		Watches(&v1alpha1.SampleSet{}, enqueue(r.client, surrogatesOf)).
		WatchesRawSource(r.endpoints).
		WatchesRawSource(r.capacity.gate).
		WithOptions(controllerOptions())
	b = watchCampaigns(b, r.client, func(s v1alpha1.Surrogate) string { return s.Name })
	b = watchChildren(b, v1alpha1.SurrogateKind, &batchv1.Job{}, &corev1.Pod{}, &appsv1.Deployment{},
		&corev1.Service{}, &networkingv1.NetworkPolicy{}, &policyv1.PodDisruptionBudget{})
	return b.Complete(r)
}

func (r *surrogateReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	key := req.NamespacedName
	p, err := r.begin(ctx, key)
	if p == nil {
		r.endpoints.leave(key)
		r.capacity.gate.leave(key)
		r.metrics.forget(key)
		r.conflicts.forget(key)
		r.memos.Delete(key)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if !r.endpoints.enter(p.endpointLane(), key, p.urgent()) {
		return reconcile.Result{}, nil
	}
	defer r.endpoints.leave(key)
	return p.streak.end(p.run(ctx))
}

// run observes, decides, acts and reports.
func (p *pass) run(ctx context.Context) (time.Duration, error) {
	if p.Surrogate.ResourceVersion == p.memo.overwritten {
		return 0, errStale
	}
	if err := p.observe(ctx); err != nil {
		return 0, err
	}
	plan, err := p.decide(ctx)
	if err != nil {
		return 0, err
	}
	if err := p.noteObstacle(p.act(ctx, plan)); err != nil {
		return 0, err
	}
	p.capacity.settle(p.key(), p.Job.Active(), p.Obstacle.Because(v1alpha1.ReasonAtCapacity))
	if err := p.serve(ctx, lifecycle.DecideServers(p.Observation)); err != nil {
		return 0, err
	}
	status, after := lifecycle.Report(p.Observation)
	if err := p.writeStatus(ctx, status); err != nil {
		return 0, err
	}
	if plan.Discard != "" && p.Obstacle == nil {
		return atOnce, nil
	}
	return after, nil
}

// decide returns a plan that can be carried out.
// A training takes a place under the cap, and a listing of this very moment.
func (p *pass) decide(ctx context.Context) (lifecycle.Plan, error) {
	plan := lifecycle.Decide(p.Observation)
	if plan.Train == nil {
		return plan, nil
	}
	err := p.capacity.reserve(p.key())
	if expected := p.Wanted; err == nil && p.listing == nil {
		if err = p.listSamples(ctx); err == nil && p.Wanted != expected && p.Folder.Intact(p.Wanted) {
			p.Folder, err = nil, errStale // its payloads have yet to be verified
		}
	}
	err = p.noteObstacle(err)
	return lifecycle.Decide(p.Observation), err
}

func (p *pass) writeStatus(ctx context.Context, status v1alpha1.SurrogateStatus) error {
	s := p.Surrogate
	before, version := s.Status, s.ResourceVersion
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	s.Status = *status.DeepCopy()
	if err := p.client.Status().Update(ctx, s); err != nil {
		if ctx.Err() == nil && !isStale(err) && !apierrors.IsNotFound(err) {
			p.tell.announce(corev1.EventTypeWarning, "Reconcile", v1alpha1.ReasonOperatorError,
				"status cannot be written: "+err.Error())
		}
		return err
	}
	if s.ResourceVersion != version {
		p.memo.overwritten = version
	}
	if now, was := status.Current, before.Current; now != nil && (was == nil || was.Digest != now.Digest) {
		p.tell.announce(corev1.EventTypeNormal, "Promote", "Promoted",
			fmt.Sprintf("%s, trained on %d samples, is the current model at %s", now.Revision, now.Samples, now.URL))
		p.tell.implies(v1alpha1.ReasonModelCurrent, v1alpha1.ReasonLatestSamples)
	}
	p.tell.badRuns(before, status)
	p.tell.changes(before.Conditions, status.Conditions)
	return nil
}
