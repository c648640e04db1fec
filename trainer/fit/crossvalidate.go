package fit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// A learner with so many times another's error gets about 1% of a blend.
const farBehind = 3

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
	if err := s.crossValidate(ctx, splits); err != nil {
		return err
	}
	if s.folds == nil || s.lifted != nil || s.recipe.Method().HasIndexSet() {
		return nil
	}
	if other.censored = s.censorable(); other.censored == nil {
		return nil
	}
	err := other.crossValidate(ctx, splits)
	if err == nil && other.memberError(other.best(other.folds), other.folds) < s.memberError(s.best(s.folds), s.folds) {
		*s = other
	}
	return err
}

// best returns the learner with the least error in some folds.
func (s *study) best(folds []*fold) int {
	return slices.MinFunc(method.All(len(s.learners)), func(a, b int) int {
		return cmp.Compare(s.memberError(a, folds), s.memberError(b, folds))
	})
}

// crossValidate fits every learner in every fold. It drops those that
// lose a race, and at the end the worse of two that have the same name.
func (s *study) crossValidate(ctx context.Context, splits []design.Split) error {
	for _, split := range splits {
		s.folds = append(s.folds, &fold{Split: split, members: make([]member, len(s.learners))})
	}
	round := func(due func(k int, f *fold) bool) error {
		group, ctx := errgroup.WithContext(ctx)
		for k, l := range s.learners {
			for _, f := range s.folds {
				if f.members[k].Predictor == nil && due(k, f) {
					group.Go(func() (err error) {
						f.members[k], err = s.test(ctx, l, f.Split)
						return err
					})
				}
			}
		}
		return group.Wait()
	}
	if err := s.race(round); err != nil {
		return err
	}
	if err := round(func(int, *fold) bool { return true }); err != nil {
		return err
	}
	for k := len(s.learners) - 1; k > 0; k-- {
		rival := slices.IndexFunc(s.learners, func(l method.Learner) bool { return l.Name == s.learners[k].Name })
		if rival < k && s.memberError(k, s.folds) < s.memberError(rival, s.folds) {
			s.replace(rival, k)
		} else if rival < k {
			s.replace(k, k)
		}
	}
	return nil
}

// race drops the learners whose first fold is far behind all the folds of one that sets the pace, and all others
// if the first learner is near exact. That one sets the pace, unless a fold has tests enough to tell the best.
func (s *study) race(round func(due func(k int, f *fold) bool) error) error {
	// A process's least nugget keeps it from a near exact fit.
	const nearExact, manyTests = 3e-7, 200
	if len(s.folds) == 0 {
		return nil
	}
	first, pace := s.folds[:1], 0
	inFirst := func(_ int, f *fold) bool { return f == first[0] }
	// One fold's tests can all miss a rare feature.
	complete := func(learner int) (float64, error) {
		if err := round(func(k int, _ *fold) bool { return k == learner }); err != nil {
			return 0, err
		}
		return max(s.memberError(learner, s.folds), s.memberError(learner, first)), nil
	}
	if s.scattered && len(first[0].Test) >= manyTests {
		if err := round(func(k int, f *fold) bool { return k == 0 && f == first[0] }); err != nil {
			return err
		}
		if s.memberError(0, first) >= nearExact*s.spread {
			if err := round(inFirst); err != nil {
				return err
			}
			pace = s.best(first)
		}
	}
	paced, err := complete(pace)
	if err != nil {
		return err
	}
	for pace == 0 && paced < nearExact*s.spread && len(s.learners) > 1 {
		s.replace(1, 1)
	}
	if err := round(inFirst); err != nil {
		return err
	}
	for k := len(s.learners) - 1; k >= 0; k-- {
		if s.memberError(k, first) > farBehind*paced {
			s.replace(k, k)
		}
	}
	return nil
}

// replace moves the k-th learner and its fits to the place of an earlier one. If that is its own, it is dropped.
func (s *study) replace(to, k int) {
	s.learners = slices.Clone(s.learners)
	s.learners[to] = s.learners[k]
	s.learners = slices.Delete(s.learners, k, k+1)
	for _, f := range s.folds {
		f.members[to] = f.members[k]
		f.members = slices.Delete(f.members, k, k+1)
	}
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
