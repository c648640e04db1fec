package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Validate reports the first setting that is wrong, or that the method would ignore.
func (f Fit) Validate() error {
	method := f.MethodOrDefault()
	if err := cmp.Or(
		among("fit.method", method, Adaptive, Polynomial, Kriging, WeightedLasso, LeastSquares),
		among("fit.transform", f.TransformOrDefault(), TransformAuto, TransformNone, TransformLog, TransformReciprocal),
		between("fit.lambda", f.Lambda, 0, 1),
	); err != nil {
		return err
	}
	switch {
	case (f.Lambda != 0 || f.CrossValidateLambda) && method != WeightedLasso:
		return fmt.Errorf("lambda belongs to the method WeightedLasso, and the method is %s: "+
			"change the method or leave lambda out", method)
	case f.Lambda != 0 && f.CrossValidateLambda:
		return errors.New("fit.lambda and fit.crossValidateLambda are both set: keep one")
	case f.IndexSet == nil:
		return nil
	case !method.HasIndexSet():
		return fmt.Errorf(
			"an index set or order needs the method WeightedLasso or LeastSquares: %s chooses its own terms", method)
	default:
		return f.IndexSet.validate()
	}
}

func (s IndexSet) validate() error {
	members := slices.DeleteFunc([]int{int(s.Order), int(s.TotalDegree), len(s.Terms)},
		func(n int) bool { return n == 0 })
	if len(members) != 1 {
		return errors.New("fit.indexSet needs exactly one of order, totalDegree and terms")
	}
	for i, term := range s.Terms {
		for name, degree := range term {
			if err := between(fmt.Sprintf("fit.indexSet.terms[%d].%s", i, name), float64(degree), 0, 1000); err != nil {
				return err
			}
		}
	}
	return cmp.Or(
		between("fit.indexSet.order", float64(cmp.Or(s.Order, 1)), 1, 10000),
		between("fit.indexSet.totalDegree", float64(cmp.Or(s.TotalDegree, 1)), 1, 10000),
	)
}

// Validate reports the first setting that is wrong. Nil, for no network, is valid.
func (n *Network) Validate() error {
	if n == nil {
		return nil
	}
	return cmp.Or(
		among("network.activation", n.ActivationOrDefault(), Tanh, Sigmoid, ReLU, RePU),
		between("network.tolerance", n.ToleranceOrDefault(), 1e-12, 0.1),
	)
}

// Validate reports a cap that no model can meet.
func (p Pruning) Validate() error {
	return between("pruning.maxTerms", float64(cmp.Or(p.MaxTerms, 1)), 1, 1e6)
}

func among[T ~string](setting string, value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s is %q: it must be one of %v", setting, value, allowed)
	}
	return nil
}
