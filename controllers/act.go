package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;delete

// act carries out a plan, up to its first step that fails.
func (p *pass) act(ctx context.Context, plan lifecycle.Plan) error {
	if plan.Idle() {
		return nil
	}
	if err := p.confirm(ctx, plan); err != nil {
		return err
	}
	if plan.DeleteJob {
		if err := p.deleteJob(ctx); err != nil {
			return err
		}
	}
	if plan.Ledger != nil {
		if err := p.folder.SetCurrent(ctx, *plan.Ledger); err != nil {
			return err
		}
		p.Folder.Ledger = *plan.Ledger
	}
	if f := plan.Failure; f != nil {
		p.metrics.failed(p.key(), f.Reason)
		p.tell.announce(corev1.EventTypeWarning, "Train", "TrainingFailed",
			fmt.Sprintf("training %s failed (%s): %s", f.Revision, f.Reason, f.Message))
	}
	if plan.Withdrawn != "" {
		p.tell.announce(corev1.EventTypeWarning, "Verify", "Withdrawn", plan.Withdrawn)
	}
	if plan.Setback != "" {
		p.tell.announce(corev1.EventTypeWarning, "Promote", "LessAccurate", plan.Setback)
	}
	if plan.Discard != "" {
		if err := p.folder.Remove(ctx, plan.Discard); err != nil {
			return err
		}
	}
	if plan.Train != nil {
		if err := p.train(ctx, *plan.Train); err != nil {
			return err
		}
	}
	p.prune(ctx, plan.Prune)
	return nil
}

// confirm checks with the API server that the cache was right, before anything is done on its word.
func (p *pass) confirm(ctx context.Context, plan lifecycle.Plan) error {
	if err := p.children().confirm(ctx, p.Surrogate, p.set); err != nil {
		return err
	}
	// To find a Job's pod, the API server reads all those of the namespace. Only a failure depends on it.
	if plan.Failure != nil {
		job, err := p.observeJob(ctx, p.live)
		if err == nil && (job == nil || *job != *p.Job) {
			return errStale
		}
		return err
	}
	job, err := p.children().liveMetadata(ctx, &batchv1.Job{ObjectMeta: p.jobMeta()})
	if err == nil && (p.children().Owns(job) != (p.Job != nil) || p.Job != nil && string(job.UID) != p.Job.UID) {
		return errStale
	}
	return err
}

func (p *pass) deleteJob(ctx context.Context) error {
	if p.Job == nil {
		return nil
	}
	if err := p.children().deleteJob(ctx, p.jobMeta().Name, p.Job.UID); err != nil {
		return err
	}
	if p.Job.Active() {
		p.tell.announce(corev1.EventTypeNormal, "Train", "TrainingCancelled",
			"the settings have changed, so the Job for "+p.Job.Revision+" is cancelled")
	}
	p.Job = nil
	return nil
}

func (p *pass) train(ctx context.Context, train lifecycle.Train) error {
	s := p.Surrogate
	err := p.folder.PutRequest(ctx, &request.Request{
		Name: s.Name, Recipe: v1alpha1.Recipe(p.set, s), Source: location(p.set.Spec.Source.Bucket),
		Listing: *p.listing, Previous: train.Previous, Targets: s.Spec.Accuracy.Targets,
	})
	if err != nil {
		return err
	}
	if err := p.deleteJob(ctx); err != nil {
		return err
	}
	job := p.newJob()
	if err := p.children().createJob(ctx, job); err != nil {
		return err
	}
	p.Job = jobState(job, nil)
	p.metrics.started(p.key())
	p.tell.announce(corev1.EventTypeNormal, "Train", "TrainingStarted",
		fmt.Sprintf("Job %s trains %s; files: %d", job.Name, p.Wanted, len(p.listing.Files)))
	p.tell.implies(v1alpha1.ReasonTraining)
	return nil
}

// prune only warns if it fails, since no model is the worse for that.
func (p *pass) prune(ctx context.Context, revisions []string) {
	for _, revision := range revisions {
		if err := p.folder.Remove(ctx, revision); err != nil {
			if !p.memo.pruneFailed {
				p.tell.announce(corev1.EventTypeWarning, "Prune", "PruneFailed",
					fmt.Sprintf("cannot delete %s: %v", revision, err))
			}
			p.memo.pruneFailed = true
			return
		}
		p.memo.pruneFailed = false
		p.Folder.Revisions = slices.DeleteFunc(p.Folder.Revisions, func(s lifecycle.Stored) bool {
			return s.Revision == revision
		})
		p.tell.announce(corev1.EventTypeNormal, "Prune", "Pruned", "deleted "+revision)
	}
}

// refusal makes an obstacle of the API server's "no", such as a quota's or an admission policy's.
func refusal(reason string, err error) error {
	answer, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered || apierrors.IsConflict(err) {
		return err
	}
	// A field that does not validate came from the spec. An admission policy's denial is Invalid too, but names none.
	details := answer.ErrStatus.Details
	if apierrors.IsInvalid(err) && details != nil && len(details.Causes) > 0 && details.Causes[0].Field != "" {
		cause := details.Causes[0]
		return &lifecycle.Obstacle{Reason: string(fault.InvalidSpec), Lasting: true, Message: fmt.Sprintf(
			"spec.trainer, spec.serving or spec.simulator makes %s %s invalid: %s: %s",
			details.Kind, details.Name, cause.Field, cause.Message)}
	}
	return &lifecycle.Obstacle{Reason: reason, Message: err.Error()}
}
