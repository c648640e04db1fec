package controllers

import (
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/campaign"
)

// +kubebuilder:rbac:groups=surrogate.dev,resources=campaigns,verbs=get;list;watch
// +kubebuilder:rbac:groups=surrogate.dev,resources=campaigns/status,verbs=update

// campaignReconciler keeps no account between reconciles: the ledger in the bucket is its memory.
type campaignReconciler struct {
	reconciler
	options   Options
	conflicts conflicts
}

func addCampaignReconciler(ctx context.Context, mgr manager.Manager, buckets *buckets, options Options) error {
	r := &campaignReconciler{reconciler: newReconciler(mgr, buckets), options: options}
	if err := mgr.Add(campaignMetrics{cache: mgr.GetClient(), registry: options.Metrics}); err != nil {
		return err
	}
	if err := indexPods(ctx, mgr, v1alpha1.CampaignKind); err != nil {
		return err
	}
	edited := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	b := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Campaign{}, builder.WithPredicates(editedByUser)).
		Watches(&v1alpha1.Surrogate{}, enqueue(r.client, campaignsOf), edited).
		Watches(&v1alpha1.SampleSet{}, enqueue(r.client, campaignsOf), edited).
		WatchesRawSource(r.endpoints).
		WithOptions(controllerOptions())
	return watchChildren(b, v1alpha1.CampaignKind, &batchv1.Job{}, &corev1.Pod{}).Complete(r)
}

func (r *campaignReconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	c := &v1alpha1.Campaign{}
	if err := r.client.Get(ctx, req.NamespacedName, c); err != nil || c.DeletionTimestamp != nil {
		r.endpoints.leave(req.NamespacedName)
		r.conflicts.forget(req.NamespacedName)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	p := r.newPass(ctx, c)
	err := p.resolve(ctx)
	if !r.endpoints.enter(p.set.Spec.Source.Endpoint, req.NamespacedName, c.Status.Reason == "") {
		return reconcile.Result{}, nil
	}
	defer r.endpoints.leave(req.NamespacedName)
	var due time.Duration
	if err == nil {
		due, err = p.advance(ctx)
	}
	streak := r.conflicts.begin(req.NamespacedName, p.Now)
	if p.Obstacle, err = streak.obstacle(err); err != nil {
		return streak.end(0, err)
	}
	status, after := lifecycle.ReportCampaign(p.CampaignObservation)
	if due > 0 {
		after = min(after, due)
	}
	return streak.end(after, p.writeStatus(ctx, status))
}

// advance observes, decides and acts. It returns the time until something that was put off is due, or 0.
func (p *campaignPass) advance(ctx context.Context) (time.Duration, error) {
	if err := p.observe(ctx, p.client); err != nil {
		return 0, err
	}
	plan := lifecycle.DecideCampaign(p.CampaignObservation)
	if !plan.Idle() {
		// Money is at stake, so the cache is not taken at its word.
		if err := p.children.confirm(ctx, p.Campaign, &p.surrogate, &p.set); err != nil {
			return 0, err
		}
		if err := p.observe(ctx, p.live); err != nil {
			return 0, err
		}
		plan = lifecycle.DecideCampaign(p.CampaignObservation)
	}
	d := plan.Decision
	if d == nil {
		return 0, p.deleteJobs(ctx, plan)
	}
	if err := p.folder.Commit(ctx, p.Observation, *d, p.question); err != nil {
		return 0, err
	}
	p.Ledger = d.Ledger
	p.announce(d)
	if err := p.deleteJobs(ctx, plan); err != nil {
		return 0, err
	}
	if len(d.Launch) > 0 {
		if err := p.children.createJob(ctx, p.newBatch(len(d.Launch))); err != nil {
			p.Ledger = p.Ledger.Without(p.Ledger.Batches)
			return 0, err
		}
	}
	if d.Ask {
		job := p.newPlanner()
		if err := p.children.createJob(ctx, job); err != nil {
			return 0, err
		}
		p.Planner = new(plannerRole.State(job, nil))
	}
	return d.Wait, nil
}

func (p *campaignPass) deleteJobs(ctx context.Context, plan lifecycle.CampaignPlan) error {
	for _, batch := range plan.Delete {
		if err := p.children.deleteJob(ctx, v1alpha1.BatchName(p.Campaign.Name, batch.Number), batch.UID); err != nil {
			return err
		}
	}
	p.Batches = slices.DeleteFunc(slices.Clone(p.Batches), func(b lifecycle.Batch) bool {
		return slices.Contains(plan.Delete, b)
	})
	if !plan.DeletePlanner {
		return nil
	}
	uid := p.Planner.UID
	p.Planner = nil
	return p.children.deleteJob(ctx, v1alpha1.PlannerName(p.Campaign.Name), uid)
}

// announce makes one event of each kind for a decision, however many runs it is about.
func (p *campaignPass) announce(d *campaign.Decision) {
	l := d.Ledger
	if f := l.LastFailure; f != nil && slices.Contains(d.Finished, int(f.Run)) {
		p.tell.announce(corev1.EventTypeWarning, "Simulate", "RunFailed",
			fmt.Sprintf("run %d failed, as %d of %d have: %s", f.Run, l.Failed, l.Runs, f.Cause))
	}
	if len(d.Interrupted) > 0 {
		p.tell.announce(corev1.EventTypeNormal, "Simulate", "RunInterrupted", l.Interruption)
	}
	if len(d.Withdraw) > 0 {
		p.tell.announce(corev1.EventTypeNormal, "Simulate", "FailuresWithdrawn", fmt.Sprintf(
			"the simulator is taken to be mended, so its last %d failures are no longer among the samples",
			len(d.Withdraw)))
	}
}

func (p *campaignPass) writeStatus(ctx context.Context, status v1alpha1.CampaignStatus) error {
	before := p.Campaign.Status
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	p.Campaign.Status = *status.DeepCopy()
	if err := p.client.Status().Update(ctx, p.Campaign); err != nil {
		return err
	}
	p.tell.changes(before.Conditions, status.Conditions)
	return nil
}
