package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/controllers/workload"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// campaignPoll is the time between two looks at a Campaign that nothing else calls for.
const campaignPoll = 30 * time.Second

var plannerRole = workload.Role{Component: v1alpha1.PlannerComponent, Field: "the Surrogate's spec.trainer"}

// campaignPass is one reconcile of one Campaign.
type campaignPass struct {
	*campaignReconciler
	lifecycle.CampaignObservation

	children children
	tell     announcer

	surrogate v1alpha1.Surrogate
	set       v1alpha1.SampleSet
	question  campaign.Question
	folder    campaign.Folder
}

func (r *campaignReconciler) newPass(ctx context.Context, c *v1alpha1.Campaign) *campaignPass {
	p := &campaignPass{
		campaignReconciler: r,
		children: newChildren(workload.Owner{Kind: v1alpha1.CampaignKind, Object: c}, r.options, r.client,
			r.live),
		tell: announcer{recorder: r.recorder, log: log.FromContext(ctx), object: c},
	}
	p.Now, p.Campaign, p.Cluster, p.Interval = time.Now().UTC(), c, r.options.ClusterID, campaignPoll
	return p
}

// resolve reads the Surrogate and the SampleSet, and settles what the Campaign asks for.
func (p *campaignPass) resolve(ctx context.Context) (err error) {
	if p.options.DisableCampaigns {
		return &lifecycle.Obstacle{Reason: v1alpha1.ReasonCampaignsDisabled, Lasting: true,
			Message: "the administrator has turned Campaigns off; `surrogate run` runs one on your own machine"}
	}
	if err := p.get(ctx, v1alpha1.SurrogateKind, p.Campaign.Spec.SurrogateRef, &p.surrogate); err != nil {
		return err
	}
	if err := p.get(ctx, v1alpha1.SampleSetKind, p.surrogate.Spec.SampleSetRef, &p.set); err != nil {
		return err
	}
	source := p.set.Spec.Source
	if key := location(source.Bucket).Key(); key != store.Prefix(key) && format.Known(key) {
		return fault.Errorf(fault.InvalidSpec,
			"the SampleSet's url %s is one file, and a Campaign stores its runs below it; name the folder", source.URL)
	}
	settings, targets := v1alpha1.Recipe(&p.set, &p.surrogate), p.surrogate.Spec.Accuracy.Targets
	samples := request.Source{Location: location(source.Bucket), Include: source.Include, Exclude: source.Exclude}
	p.question, err = campaign.NewQuestion(p.Campaign, settings, targets, samples)
	p.Spec = campaign.NewSpec(p.Campaign, p.question)
	p.PlannerSpec = lifecycle.Digest(p.Question, p.Retry, source.Bucket, p.surrogate.Spec.Trainer, p.options.Image)
	return err
}

func (p *campaignPass) get(ctx context.Context, kind string, ref v1alpha1.Reference, object client.Object) error {
	err := p.client.Get(ctx, client.ObjectKey{Namespace: p.Campaign.Namespace, Name: ref.Name}, object)
	if !apierrors.IsNotFound(err) {
		return err
	}
	reasons := map[string]string{
		v1alpha1.SurrogateKind: v1alpha1.ReasonSurrogateNotFound,
		v1alpha1.SampleSetKind: v1alpha1.ReasonSampleSetNotFound,
	}
	return &lifecycle.Obstacle{
		Reason:  reasons[kind],
		Message: fmt.Sprintf("there is no %s %s in namespace %s", kind, ref.Name, p.Campaign.Namespace),
	}
}

func (p *campaignPass) folderLocation() store.Location {
	return campaign.Locate(location(p.set.Spec.Source.Bucket), p.Campaign.Namespace, p.Campaign.Name)
}

// observe reads the Jobs and pods before the bucket, so that whatever an ended pod has stored is sure to be seen.
func (p *campaignPass) observe(ctx context.Context, from client.Reader) error {
	ctx, cancel := context.WithTimeout(ctx, observeTimeout)
	defer cancel()
	p.URL = ""
	if err := p.observePlanner(ctx, from); err != nil {
		return err
	}
	jobs, pods, err := p.simulators(ctx, from)
	if err != nil {
		return err
	}
	if p.folder.Store == nil {
		if p.folder.Store, err = p.buckets.open(ctx, p.Campaign.Namespace, p.set.Spec.Source.Bucket); err != nil {
			return err
		}
		p.folder.Key = p.folderLocation().Key()
	}
	if p.Ledger, err = p.folder.Ledger(ctx); err != nil {
		return err
	}
	p.PlannerInput = lifecycle.Digest(p.Ledger.Runs, p.set.Status.Revision)
	if err := p.observeBatches(ctx, jobs, pods); err != nil {
		return err
	}
	err = p.folder.Observe(ctx, &p.Observation)
	if errors.Is(err, manifest.ErrCorrupt) {
		return &lifecycle.Obstacle{Reason: v1alpha1.ReasonArtifactCorrupt, Lasting: true,
			Message: err.Error() + "; restore it, or give the Campaign a new name, which keeps the runs"}
	}
	if err == nil {
		p.URL = p.folderLocation().URL
	}
	return err
}

func (p *campaignPass) observePlanner(ctx context.Context, from client.Reader) error {
	p.Planner = nil
	var job batchv1.Job
	key := client.ObjectKey{Namespace: p.Campaign.Namespace, Name: v1alpha1.PlannerName(p.Campaign.Name)}
	err := from.Get(ctx, key, &job)
	if err != nil || !p.children.Owns(&job) {
		return client.IgnoreNotFound(err)
	}
	pods, err := p.children.pods(ctx, from, v1alpha1.PlannerComponent)
	if err != nil {
		return err
	}
	state := plannerRole.State(&job, workload.NewestPod(&job, pods))
	state.Spec, state.Revision = job.Annotations[specAnnotation], job.Annotations[inputAnnotation]
	if state.Reason == v1alpha1.ReasonTrainerFailed {
		state.Reason = v1alpha1.ReasonPlannerFailed
	}
	p.Planner = &state
	return p.children.explainMissingPod(ctx, p.Planner, p.Now)
}

// place is that of a run in a Job.
type place struct{ batch, index int }

// simulators returns the Campaign's Jobs by batch, and their pods, which may outlive them, by place.
func (p *campaignPass) simulators(
	ctx context.Context, from client.Reader,
) (map[int]*batchv1.Job, map[place][]*corev1.Pod, error) {
	var list batchv1.JobList
	err := from.List(ctx, &list, client.InNamespace(p.Campaign.Namespace),
		client.MatchingLabels(p.children.Selector(v1alpha1.SimulatorComponent)))
	if err != nil {
		return nil, nil, err
	}
	jobs, pods := map[int]*batchv1.Job{}, map[place][]*corev1.Pod{}
	for i := range list.Items {
		job := &list.Items[i]
		batch, err := strconv.Atoi(job.Labels[v1alpha1.BatchLabel])
		if err == nil && p.children.Owns(job) && job.DeletionTimestamp == nil {
			jobs[batch] = job
		}
	}
	all, err := p.children.pods(ctx, from, v1alpha1.SimulatorComponent)
	for i := range all {
		pod := &all[i]
		batch, _ := strconv.Atoi(pod.Labels[v1alpha1.BatchLabel])
		index, _ := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
		pods[place{batch, index}] = append(pods[place{batch, index}], pod)
	}
	return jobs, pods, err
}

func (p *campaignPass) observeBatches(
	ctx context.Context, jobs map[int]*batchv1.Job, pods map[place][]*corev1.Pod,
) error {
	p.Attempts, p.Batches = map[int]campaign.Attempt{}, nil
	p.Strays = false
	for at, tries := range pods {
		if at.batch > p.Ledger.Batches {
			attempt, _ := workload.Attempt(nil, at.index, tries, p.Now)
			p.Strays = p.Strays || attempt.State == campaign.Active
		}
	}
	// The most advanced of the tries that each batch has under way.
	ahead := map[int]*lifecycle.Job{}
	for _, run := range p.Ledger.Open {
		if run.Batch == 0 {
			continue
		}
		attempt, state := workload.Attempt(jobs[run.Batch], run.Index, pods[place{run.Batch, run.Index}], p.Now)
		p.Attempts[run.Number] = attempt
		if other := ahead[run.Batch]; attempt.State == campaign.Active && (other == nil || other.Phase < state.Phase) {
			ahead[run.Batch] = &state
		}
	}
	for number, job := range jobs {
		batch := lifecycle.Batch{Number: number, UID: string(job.UID), Simulator: job.Annotations[specAnnotation]}
		if state := ahead[number]; state != nil {
			if err := p.children.explainMissingPod(ctx, state, p.Now); err != nil {
				return err
			}
			batch.Started = state.Phase == lifecycle.Running
			if !batch.Started && state.Reason != v1alpha1.ReasonStarting {
				batch.Trouble = &lifecycle.Obstacle{Reason: state.Reason, Message: state.Message}
			}
		}
		p.Batches = append(p.Batches, batch)
	}
	slices.SortFunc(p.Batches, func(a, b lifecycle.Batch) int { return cmp.Compare(a.Number, b.Number) })
	return nil
}
