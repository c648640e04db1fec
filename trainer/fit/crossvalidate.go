package fit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// fold is the learners' fits to some samples, tested on others.
type fold struct {
	design.Split
	members []member
	// weights come from the other folds' tests, so that this one's test them too.
	weights []float64
	// predicted is the blend's, with a row for each test.
	predicted *mat.Dense
}

// member is one learner's fit in a fold, and its predictions of the tests (rows).
type member struct {
	*method.Predictor
	predicted *mat.Dense
}

// test fits a learner to a split's training samples, and predicts its tests.
func (s *study) test(ctx context.Context, l method.Learner, split design.Split) (member, error) {
	predictor, err := s.learn(ctx, l, split.Train, nil)
	if err != nil {
		return member{}, err
	}
	return member{predictor, predictor.Predict(s.coordinates(split.Test))}, nil
}

// coordinates returns a column for each of the samples.
func (s *study) coordinates(samples []int) *mat.Dense {
	return method.Columns(s.design.Standardized, method.Pick(s.points, samples))
}

// tooFew reports whether a learner refused a part of the samples, though it may take them all.
func tooFew(err error) bool {
	bad, ok := errors.AsType[*fault.Error](err)
	return ok && bad.Reason == fault.TooFewSamples
}

// choose cross-validates the learners.
// Where some runs could be taken as censored, it tries that too, and keeps the better.
func (s *study) choose(ctx context.Context, splits []design.Split) error {
	other := *s
	if s.lifted == nil && !s.recipe.Method().HasIndexSet() {
		other.censored = s.censorable()
	}
	err := s.crossValidate(ctx, splits, other.censored == nil && s.sweeps == nil)
	if err != nil || s.folds == nil || other.censored == nil {
		return err
	}
	err = other.crossValidate(ctx, splits, false)
	if err == nil && other.memberError(other.best(other.folds), other.folds) < s.memberError(s.best(s.folds), s.folds) {
		*s = other
	}
	return err
}

// best returns the learner with the least error in some folds.
func (s *study) best(folds []*fold) int {
	return slices.MinFunc(method.All(len(s.entrants)), func(a, b int) int {
		return cmp.Compare(s.memberError(a, folds), s.memberError(b, folds))
	})
}

// crossValidate fits the learners in every fold. It drops those that lose a race, and the worse of two that have the
// same name. If nothing else can drop one, it is decisive, and also begins the fits to all samples.
func (s *study) crossValidate(ctx context.Context, splits []design.Split, decisive bool) error {
	all := make([]*entrant, len(s.learners))
	for k, l := range s.learners {
		all[k] = s.enter(ctx, l, splits)
	}
	r := &race{study: s, splits: splits, decisive: decisive}
	defer r.pending.Wait()
	kept := r.withoutRivals(r.run(all))
	for _, e := range kept {
		r.errorOf(e, len(splits))
	}
	if r.err != nil {
		s.entrants = r.withoutRivals(all)
		return r.err
	}
	for _, e := range all {
		if !slices.Contains(kept, e) {
			e.withdraw()
		}
	}
	s.entrants = kept
	for n, split := range splits {
		f := &fold{Split: split, members: make([]member, len(kept))}
		for k, e := range kept {
			f.members[k], _ = e.folds[n]()
		}
		s.folds = append(s.folds, f)
	}
	return nil
}

// memberError returns the held-out error of the k-th learner alone.
func (s *study) memberError(k int, folds []*fold) float64 {
	var squares []float64
	for _, f := range folds {
		squares = append(squares, s.squares(f.Test, f.members[k].predicted)...)
	}
	return bound.Estimate(squares)
}

func (f *fold) predictors() []*method.Predictor {
	predictors := make([]*method.Predictor, len(f.members))
	for k, m := range f.members {
		predictors[k] = m.Predictor
	}
	return predictors
}
