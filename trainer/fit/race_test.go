package fit

import (
	"context"
	"errors"
	"sync"
	"testing"

	"golang.org/x/sync/semaphore"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// studyWith studies a smooth output with the given learners, and checks that they leave every core free.
func studyWith(t *testing.T, cores int64, learners ...method.Learner) (*study, error) {
	t.Helper()
	set := smooth.Sample(60, 1)
	described, err := design.New(set)
	if err != nil {
		t.Fatal(err)
	}
	r, err := newResponse(described, &set.Outputs[0])
	if err != nil {
		t.Fatal(err)
	}
	j := &job{
		learners: learners, design: described, cores: semaphore.NewWeighted(cores), advance: func() {},
		probes: sync.OnceValue(func() design.Probes { return described.Probes(fewestProbes) }),
	}
	s, err := j.study(t.Context(), r)
	if !j.cores.TryAcquire(cores) {
		t.Error("a fit still has a core")
	}
	return s, err
}

func TestAFailedFitStopsTheOthers(t *testing.T) {
	broken := errors.New("broken")
	for _, final := range []bool{false, true} {
		// Each learner is the mean, but in the folds or else in the fit to all samples.
		learner := func(name string, fail func(context.Context) error) method.Learner {
			return method.Learner{Name: name, Learn: func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
				if p.Final != final {
					return mean.Learn(ctx, p)
				}
				return nil, fail(ctx)
			}}
		}
		failing := learner("failing", func(context.Context) error { return broken })
		endless := learner("endless", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		orders := [][]method.Learner{{failing, endless}}
		if final {
			orders = append(orders, []method.Learner{endless, failing})
		}
		for _, learners := range orders {
			if _, err := studyWith(t, 16, learners...); !errors.Is(err, broken) {
				t.Errorf("final %t, %s first: %v", final, learners[0].Name, err)
			}
		}
	}
}

func TestALearnerThatRefusesTheFoldsStillFitsAllSamples(t *testing.T) {
	all := learners(recipe.Recipe{})
	learn := all[0].Learn
	all[0].Learn = func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
		if !p.Final {
			return nil, fault.Errorf(fault.TooFewSamples, "too few")
		}
		return learn(ctx, p)
	}
	for _, cores := range []int64{1, 4} {
		s, err := studyWith(t, cores, all...)
		if err != nil {
			t.Fatal(err)
		}
		if s.output.Error.Withheld == "" || s.members[0].IsConstant() {
			t.Errorf("%d cores: %+v", cores, s.output)
		}
	}
}
