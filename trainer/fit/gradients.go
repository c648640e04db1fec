package fit

import (
	"context"
	"math"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/gradient"
	"example.com/surrogate-operator/trainer/method"
)

// maxDerivatives limits the equations that an output's gradients add. Past it, those of only some runs are used.
const maxDerivatives = 1 << 14

// checkGradients refuses gradients that the recipe's method would ignore.
func checkGradients(set *samples.Set, r recipe.Recipe) error {
	for _, o := range set.Outputs {
		if m := r.Method(); o.Gradients != nil && (m == recipe.Kriging || m == recipe.LeastSquares) {
			return fault.Errorf(fault.InvalidSpec,
				"output %q: the method %s takes no gradients; use %s, %s or %s, or leave the gradient out",
				o.Name, m, recipe.Adaptive, recipe.Polynomial, recipe.WeightedLasso)
		}
	}
	return nil
}

// readDerivatives returns a response's, along the axes and by sample.
// Each is the mean over the runs at its point that have it.
func readDerivatives(d *design.Design, r *response) []method.Derivative {
	var bySample [][]method.Derivative
	count := 0
	for i, p := range r.points {
		var own []method.Derivative
		for k, c := range d.Coordinates {
			stretch, _ := c.Slopes(d.Points.At(p, c.Input))
			if stretch == 0 {
				continue
			}
			var given [][]float64
			for _, row := range d.Rows[p] {
				if r.Gradients[row] == nil {
					continue
				}
				// Some solvers write the largest number for an infinite slope. Both count as absent, as NaN does.
				if slope := r.Gradients[row][d.Columns[c.Input]] / stretch; math.Abs(slope) <= largestSize*r.spread {
					given = append(given, []float64{slope})
				}
			}
			if given != nil {
				slope := meanOfRuns(given)[0]
				own = append(own, method.Derivative{Point: i, Axis: k, Output: r.values.At(i, 0), Slope: slope})
			}
		}
		if own != nil {
			bySample, count = append(bySample, own), count+len(own)
		}
	}
	used := method.Some(len(bySample), len(bySample)*maxDerivatives/max(count, 1))
	return slices.Concat(method.Pick(bySample, used)...)
}

// takeGradients gives the response its derivatives.
// Those that seem to disagree with the values must show in the folds that they help.
func (s *study) takeGradients(ctx context.Context, folds []design.Split) error {
	if s.Gradients == nil || s.spread == 0 {
		return nil
	}
	all := readDerivatives(s.design, s.response)
	s.derivatives, s.output.Derivatives = all, len(all)
	suspects := gradient.Suspects(s.runsAt(s.response, method.All(len(s.points))))
	if suspects == nil {
		return nil
	}
	suspect := func(d method.Derivative) bool { return slices.Contains(suspects, d.Axis) }
	rest := slices.DeleteFunc(slices.Clone(all), suspect)
	var errors []float64
	for _, derivatives := range [][]method.Derivative{all, rest} {
		s.derivatives = derivatives
		first := *s
		first.learners = s.learners[:1]
		if err := first.crossValidate(ctx, folds, false); err != nil {
			return err
		}
		errors = append(errors, first.memberError(0, first.folds))
	}
	const clearGain = 0.8
	if errors[0] < clearGain*errors[1] {
		s.derivatives = all
		return nil
	}
	s.output.Derivatives = len(rest)
	for _, k := range suspects {
		s.disagreeing = append(s.disagreeing, s.design.Axes[k].Name)
	}
	return nil
}
