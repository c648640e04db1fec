package campaign

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// Request asks the planner for one plan.
type Request struct {
	Question Question `json:"question"`
	// Digest is the question's, for the verdict to repeat.
	Digest string `json:"digest"`
	// Plan is the number that the answer is to have, and First that of its first run.
	Plan  int `json:"plan"`
	First int `json:"first"`
	// Runs is the number that have finished, Good of them well, and Pending lists the others.
	Runs    int   `json:"runs"`
	Good    int   `json:"good"`
	Pending []Run `json:"pending,omitempty"`
	// Slots is how many runs could start at once.
	Slots int `json:"slots"`
}

// Budget returns the most points that the plan may have.
func (r *Request) Budget() int { return max(r.Question.MaxRuns-r.Runs-len(r.Pending), 0) }

// Plan is the planner's answer.
type Plan struct {
	Verdict Verdict `json:"verdict"`
	// First is the number of the run at the first point.
	First int `json:"first"`
	// Points are JSON objects, with a member for each input.
	Points []json.RawMessage `json:"points,omitempty"`
	Reading
}

// Reading says how the results of a run are read.
type Reading struct {
	Samples recipe.Samples `json:"samples"`
	Source  request.Source `json:"source"`
}

// Verdict is where the Campaign stood when a plan was made.
type Verdict struct {
	// Question is the digest of the one that was asked, when so many Runs had finished.
	Question string `json:"question"`
	Runs     int    `json:"runs"`
	// Reason ends the Campaign. It is given only when no run is pending, since one more could change it.
	Reason      string                `json:"reason,omitempty"`
	Progress    string                `json:"progress,omitempty"`
	Message     string                `json:"message,omitempty"`
	Probability *v1alpha1.Probability `json:"probability,omitempty"`
}

// Request returns the latest one.
func (f Folder) Request(ctx context.Context) (*Request, error) {
	var r Request
	return &r, f.read(ctx, f.Private(requestName), "", &r)
}

func (f Folder) planKey(number int) string { return f.Private(fmt.Sprintf("plan-%06d.json", number)) }

// PutPlan stores a plan. If another planner's is there first, that one stands and there is no error.
func (f Folder) PutPlan(ctx context.Context, number int, plan *Plan) error {
	data, err := json.Marshal(plan)
	if err != nil {
		return fmt.Errorf("encoding plan %d: %w", number, err)
	}
	return store.PutOnce(ctx, f.Store, f.planKey(number), append(data, '\n'))
}

// Plan reads one. It fails as store.NotFound or manifest.ErrCorrupt.
func (f Folder) Plan(ctx context.Context, number int) (*Plan, error) {
	var plan Plan
	err := f.read(ctx, f.planKey(number), "", &plan)
	endings := []string{"", v1alpha1.ReasonGoalMet, v1alpha1.ReasonBudgetSpent, v1alpha1.ReasonUnreachable}
	if err == nil && (plan.First < 1 || !slices.Contains(endings, plan.Verdict.Reason)) {
		err = manifest.Corruptf("%s is not a plan", f.Store.URL(f.planKey(number)))
	}
	return &plan, err
}

// Task is what one run needs.
type Task struct {
	Run   int             `json:"run"`
	Point json.RawMessage `json:"point"`
	Reading
}

// Tasks returns those of some runs, and reads each of their plans once.
func (f Folder) Tasks(ctx context.Context, runs ...Run) ([]Task, error) {
	plans, tasks := map[int]*Plan{}, make([]Task, len(runs))
	for i, run := range runs {
		plan := plans[run.Plan]
		if plan == nil {
			var err error
			if plan, err = f.Plan(ctx, run.Plan); err != nil {
				return nil, err
			}
			plans[run.Plan] = plan
		}
		index := run.Number - plan.First
		if index < 0 || index >= len(plan.Points) {
			return nil, manifest.Corruptf("%s has no run %d", f.Store.URL(f.planKey(run.Plan)), run.Number)
		}
		tasks[i] = Task{Run: run.Number, Point: plan.Points[index], Reading: plan.Reading}
	}
	return tasks, nil
}

// Claim returns the task at an index of a batch, or nil if its run has finished, is on hold or has gone
// to another batch. So a Job that was restored, or made by a decider that has been replaced, spends nothing.
func (f Folder) Claim(ctx context.Context, batch, index int) (*Task, error) {
	var ledger Ledger
	err := f.read(ctx, f.Private(ledgerName), "", &ledger)
	i := slices.IndexFunc(ledger.Open, func(run Run) bool { return run.Batch == batch && run.Index == index })
	if err != nil || i < 0 || ledger.Hold {
		return nil, err
	}
	if outcome, err := f.Outcome(ctx, ledger.Open[i].Number); err != nil || outcome != nil {
		return nil, err
	}
	tasks, err := f.Tasks(ctx, ledger.Open[i])
	if err != nil {
		return nil, err
	}
	return &tasks[0], nil
}

// NewPlan is what a decision needs of a plan that the ledger has yet to take in.
type NewPlan struct {
	Verdict      Verdict
	First, Count int
}

// plansAfter returns those that follow the ledger's last.
func (f Folder) plansAfter(ctx context.Context, l Ledger) (plans []NewPlan, err error) {
	for next := l.Planned + 1; ; {
		number := l.Plans + len(plans) + 1
		plan, err := f.Plan(ctx, number)
		switch {
		case store.ReasonOf(err) == store.NotFound:
			return plans, nil
		case err != nil:
			return nil, err
		case plan.First != next || next+len(plan.Points) > maxPlanned:
			return nil, manifest.Corruptf("%s does not follow the plan before it", f.Store.URL(f.planKey(number)))
		}
		plans = append(plans, NewPlan{Verdict: plan.Verdict, First: plan.First, Count: len(plan.Points)})
		next += len(plan.Points)
	}
}

// maxPlanned keeps a run's number to six digits.
const maxPlanned = 1_000_000
