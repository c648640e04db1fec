// Package planner answers a Campaign's request: it fits the samples as they
// are, and stores the next points. A planner's pod and `surrogate run` both call it.
package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer"
	"example.com/surrogate-operator/trainer/fit"
	"example.com/surrogate-operator/trainer/steer"
)

// Run stores the plan that the folder's request asks for, and returns it.
func Run(ctx context.Context, folder campaign.Folder) (*campaign.Plan, error) {
	r, err := folder.Request(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := List(ctx, folder.Store, r.Question)
	if err != nil {
		return nil, err
	}
	if err := catchUp(r, folder, listing); err != nil {
		return nil, err
	}
	situation, err := survey(ctx, r, folder, listing)
	if err != nil {
		return nil, err
	}
	advice, err := steer.Advise(ctx, situation)
	if err != nil {
		return nil, err
	}
	plan, err := newPlan(r, advice)
	if err != nil {
		return nil, err
	}
	return plan, folder.PutPlan(ctx, r.Plan, plan)
}

// List returns the samples of a question.
func List(ctx context.Context, s store.Store, q campaign.Question) (request.Listing, error) {
	key := q.Source.URL
	if store.IsURL(key) {
		key = q.Source.Key()
	}
	return q.Source.ListKey(ctx, s, store.Prefix(key), q.Recipe.Samples)
}

// catchUp counts the runs that have finished since the request was made.
func catchUp(r *campaign.Request, folder campaign.Folder, listing request.Listing) error {
	finished := map[string]bool{}
	for _, file := range listing.Files {
		run, name := path.Split(listing.Folder + file.Key)
		if name == format.Point && strings.HasPrefix(run, folder.Key) {
			finished[run] = true
		}
	}
	if r.Good > 0 && len(finished) == 0 {
		return fault.Errorf(fault.InvalidSpec,
			"none of the Campaign's runs is among the samples, so more would teach nothing; "+
				"see that they are still in %s, and that source.exclude spares them", folder.Store.URL(folder.Key))
	}
	before := len(r.Pending)
	r.Pending = slices.DeleteFunc(r.Pending, func(run campaign.Run) bool { return finished[folder.RunKey(run.Number)] })
	r.Runs, r.Slots = r.Runs+before-len(r.Pending), r.Slots+before-len(r.Pending)
	return nil
}

func survey(
	ctx context.Context, r *campaign.Request, folder campaign.Folder, listing request.Listing,
) (steer.Situation, error) {
	q := r.Question
	s := steer.Situation{
		Recipe: q.Recipe, Targets: q.Targets, Goal: q.Goal,
		Slots: r.Slots, Budget: r.Budget(), Seed: q.Seed + uint64(r.First)<<32 + uint64(len(listing.Files)),
	}
	pending, err := folder.Tasks(ctx, r.Pending...)
	if err != nil {
		return s, err
	}
	for _, task := range pending {
		if point := campaign.DecodePoint(q.Recipe.Samples, task); point != nil {
			s.Pending = append(s.Pending, point)
		}
	}
	isResult := func(file store.Object) bool { return path.Base(file.Key) != format.Point }
	if !slices.ContainsFunc(listing.Files, isResult) {
		return s, nil // No run has results.
	}
	// Most of the first runs may fail by chance. It is the next ones that mend that.
	settings := q.Recipe.Samples
	settings.MaxFailedShare, settings.OnBadFile = new(1.0), cmp.Or(settings.OnBadFile, recipe.OnBadFileSkip)
	if s.Samples, err = samples.Read(ctx, trainer.Files(folder.Store, listing), settings); err == nil {
		s.Model, err = fit.Train(ctx, s.Samples, q.Recipe, fit.Options{})
	}
	if bad, ok := errors.AsType[*fault.Error](err); ok && bad.Reason == fault.TooFewSamples {
		return s, nil
	}
	return s, err
}

func newPlan(r *campaign.Request, advice steer.Advice) (*campaign.Plan, error) {
	q := r.Question
	plan := &campaign.Plan{
		First: r.First, Reading: campaign.Reading{Samples: q.Recipe.Samples, Source: q.Source},
		Verdict: campaign.Verdict{Question: r.Digest, Runs: r.Runs, Progress: advice.Progress, Message: advice.Message},
	}
	if p := advice.Probability; p != nil {
		plan.Verdict.Probability = &v1alpha1.Probability{
			Value: manifest.Round(p.Value, 4), Error: manifest.Round(p.Error, 4),
		}
	}
	for i, point := range advice.Points[:min(len(advice.Points), r.Budget())] {
		encoded, err := campaign.EncodePoint(q.Recipe.Samples, point, fmt.Sprintf("campaign-%x-%d", q.Seed, r.First+i))
		if err != nil {
			return nil, fmt.Errorf("the point of run %d: %w", r.First+i, err)
		}
		plan.Points = append(plan.Points, encoded)
	}
	switch {
	case len(plan.Points)+len(r.Pending) > 0:
	case advice.Met:
		plan.Verdict.Reason = v1alpha1.ReasonGoalMet
	case !advice.Unreachable && r.Budget() == 0:
		plan.Verdict.Reason = v1alpha1.ReasonBudgetSpent
	default:
		plan.Verdict.Reason = v1alpha1.ReasonUnreachable
	}
	return plan, nil
}
