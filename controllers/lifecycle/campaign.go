package lifecycle

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/fault"
)

// CampaignObservation is what the cluster and the bucket held of a Campaign at one moment.
type CampaignObservation struct {
	campaign.Observation
	Campaign *v1alpha1.Campaign
	Cluster  string
	// Interval is the time between two looks at the bucket, while nothing calls for one.
	Interval time.Duration
	// URL is that of the Campaign's folder. It is empty if the ledger could not be read.
	URL string

	// Batches are the simulators' Jobs, by ascending number.
	Batches []Batch
	// Strays says that pods of a ledger which was lost are still at work, on runs that nothing names.
	Strays bool
	// Planner is nil if there is no such Job. Its Spec is the PlannerSpec that it was
	// made with, which digests its settings, and its Revision the PlannerInput, which digests the samples.
	Planner                   *Job
	PlannerSpec, PlannerInput string

	// Obstacle is the first thing that could not be read or done.
	Obstacle *Obstacle
}

// Batch is a Job of simulations.
type Batch struct {
	Number int
	UID    string
	// Simulator is the digest of the settings that it was made with.
	Simulator string
	// Started says that a simulator of its is at work.
	Started bool
	// Trouble is what keeps one of its pods from starting.
	Trouble *Obstacle
}

// CampaignPlan is what to do about a Campaign.
type CampaignPlan struct {
	// Decision is nil in a cluster that only reads.
	Decision *campaign.Decision
	// Delete lists the batches that have nothing left to do, or must not do it.
	Delete []Batch
	// DeletePlanner comes before any new planner.
	DeletePlanner bool
}

// Idle reports whether the plan starts nothing, and concludes nothing from the absence of a pod.
func (p CampaignPlan) Idle() bool {
	d := p.Decision
	return d == nil || !d.Ask && len(d.Launch)+len(d.Interrupted)+len(d.GiveUp)+len(d.Withdraw) == 0
}

func (o CampaignObservation) owner() claim { return holder(o.Ledger.Owner, o.Campaign, o.Cluster) }

// DecideCampaign adds to campaign.Decide what only a cluster has: an owner, and Jobs.
func DecideCampaign(o CampaignObservation) CampaignPlan {
	owner := o.owner()
	if owner.cluster != o.Cluster {
		return CampaignPlan{Delete: o.Batches, DeletePlanner: o.Planner != nil}
	}
	outdated := o.Planner != nil && o.Planner.Spec != o.PlannerSpec
	o.Planning = !outdated && (o.Planner.Active() || o.plannerStuck())
	seen := o.Observation
	seen.Suspend = o.Suspend || o.Strays
	d := campaign.Decide(seen)
	d.Ledger.Owner = owner.spell(firstOwner)

	plan := CampaignPlan{Decision: &d, DeletePlanner: o.Planner != nil && (d.Ask || outdated)}
	overBudget := d.Ledger.Runs+len(d.Ledger.Open) > o.MaxRuns
	for _, batch := range o.Batches {
		unwanted := o.Suspend || overBudget || batch.Simulator != o.Simulator
		// One past the ledger's last is from a ledger that was lost.
		if batch.Number > o.Ledger.Batches || !d.Ledger.Holds(batch.Number) || unwanted && !batch.Started {
			plan.Delete = append(plan.Delete, batch)
		}
	}
	return plan
}

// plannerStuck reports whether the last planner failed, and another would fail too.
func (o CampaignObservation) plannerStuck() bool {
	p := o.Planner
	return p != nil && p.Phase == Failed && !p.Transient && p.Spec == o.PlannerSpec && p.Revision == o.PlannerInput
}

// ReportCampaign returns the status of a Campaign, as a plan has left it, and the time after which to look again.
func ReportCampaign(o CampaignObservation) (v1alpha1.CampaignStatus, time.Duration) {
	status := *o.Campaign.Status.DeepCopy()
	// An outage does not undo the end of a Campaign.
	unedited := status.ObservedGeneration == o.Campaign.Generation
	stands := unedited && status.Reason != ""
	conditions := newWriter(&status.Progress, o.Campaign, o.Now)
	if o.URL != "" {
		status.CampaignSum, status.URL = o.Ledger.Sum(o.Spec), o.URL
	} else if stands && !o.Obstacle.Lasting {
		return status, o.Interval
	} else {
		status.Reason = ""
	}
	ready := o.ready()
	// A Job that was refused leaves no other trace until it is tried again.
	refusals := []string{v1alpha1.ReasonJobRefused, v1alpha1.ReasonNameTaken}
	idle := ready.reason == v1alpha1.ReasonSimulating && o.Ledger.Running() == 0 && !o.Planner.Active()
	if was := conditions.get(v1alpha1.Ready); idle && unedited && slices.Contains(refusals, was.reason) {
		ready = was
	}
	conditions.ready(ready)
	// A pod that is refused changes nothing that the operator watches.
	starting := o.Ledger.Running() > 0 && !slices.ContainsFunc(o.Batches, func(b Batch) bool { return b.Started })
	if starting || o.Obstacle != nil && !o.Obstacle.Lasting {
		return status, min(o.Interval, conditions.backoff(v1alpha1.Ready), 10*time.Second)
	}
	return status, o.Interval
}

func (o CampaignObservation) ready() condition {
	if o.Obstacle != nil {
		return blockedBy(o.Obstacle)
	}
	reason, message := o.Ledger.Reason(o.Spec), o.Ledger.Describe(o.Spec)
	switch owner := o.owner(); {
	case reason == v1alpha1.ReasonGoalMet:
		return yes(reason, message)
	case reason != "":
		return blockedBy(lasting(reason, "%s", message))
	case owner.cluster != o.Cluster:
		return no(v1alpha1.ReasonNotOwner, fmt.Sprintf(
			"cluster %s runs this Campaign, so this one only reads it; to take it over, set the annotation %s=%s; %s",
			owner.cluster, v1alpha1.OwnerAnnotation, claim{o.Cluster, owner.turn + 1}.spell(firstHandOver), message))
	case o.Suspend:
		return blockedBy(lasting(v1alpha1.ReasonSuspended, "spec.suspend starts no more runs; %s", message))
	}
	if trouble := o.trouble(); trouble != nil {
		return blockedBy(trouble)
	}
	retried := func(run campaign.Run) bool { return run.Tries.Count > 1 }
	if slices.ContainsFunc(o.Ledger.Open, retried) {
		message += "; " + o.Ledger.Interruption
	}
	return no(v1alpha1.ReasonSimulating, message)
}

// trouble says what holds up the planner or, if no simulator is at work, the simulators.
func (o CampaignObservation) trouble() *Obstacle {
	if p := o.Planner; p != nil && o.Ledger.Planner.Count > 0 && p.Phase != Succeeded {
		if p.Phase == Failed || p.Phase == Pending && p.Reason != v1alpha1.ReasonStarting {
			return &Obstacle{Reason: p.Reason, Lasting: o.plannerStuck(), Message: fmt.Sprintf(
				"Job %s cannot choose the next points: %s", v1alpha1.PlannerName(o.Campaign.Name), p.Message)}
		}
	}
	var first *Obstacle
	for _, batch := range o.Batches {
		if batch.Started {
			return nil
		}
		if first == nil && batch.Trouble != nil {
			first = &Obstacle{Reason: batch.Trouble.Reason, Message: fmt.Sprintf(
				"Job %s cannot start: %s", v1alpha1.BatchName(o.Campaign.Name, batch.Number), batch.Trouble.Message)}
		}
	}
	return first
}

// AwaitCampaign returns an obstacle as it stands while the named Campaign, if any, is adding runs: a
// want of them is no longer lasting, so that a GitOps tool waits, and no alert calls for a person.
func AwaitCampaign(name string, o *Obstacle) *Obstacle {
	wants := []string{
		v1alpha1.ReasonNoSamples, v1alpha1.ReasonTargetMissed, v1alpha1.ReasonNoBound, string(fault.TooFewSamples),
	}
	if name == "" || o == nil || !slices.Contains(wants, o.Reason) {
		return o
	}
	return &Obstacle{
		Reason: o.Reason, Message: fmt.Sprintf("waiting for the runs of Campaign %s; as yet, %s", name, o.Message),
	}
}

// fed is AwaitCampaign for a condition.
func (o Observation) fed(c condition) condition {
	if c.status != metav1.ConditionFalse {
		return c
	}
	return blockedBy(AwaitCampaign(o.Feeder, &Obstacle{Reason: c.reason, Message: c.message, Lasting: c.lasting}))
}
