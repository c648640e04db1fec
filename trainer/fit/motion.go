package fit

import (
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/method"
	"example.com/surrogate-operator/trainer/motion"
)

// align adds a learner to the blend of a curve whose feature seems to move. The folds then show whether it helps.
func (s *study) align() error {
	positions, m := motion.Positions(s.Output), s.recipe.Method()
	hasKriging := m == recipe.Adaptive || m == recipe.Kriging
	if !hasKriging || positions == nil || s.spread == 0 || s.lifted != nil || s.reduction.Modes == nil {
		return nil
	}
	feature := motion.Find(positions, s.first, s.values)
	if feature == nil {
		return nil
	}
	r, err := newResponse(s.design, s.Output, feature.Moved...)
	if err != nil {
		return err
	}
	s.response, s.learners = r, slices.Concat(s.learners, []method.Learner{feature.Learner(r.reduction, r.Gram)})
	return nil
}

// moves reports whether the expansion has a motion. It then needs modes that no sample has.
func (s *study) moves() bool {
	b := s.expansion.Blend
	return b != nil && slices.ContainsFunc(b.Kernels, func(k model.Kernel) bool { return k.Motion != nil })
}
