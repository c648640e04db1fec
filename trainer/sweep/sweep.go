// Package sweep fits designs that are each run at many conditions.
//
// The marginal likelihood of such runs is mostly about the conditions. It then takes an input that is idle within the
// designs to be idle between them too, and the more runs each design has, the worse it may predict a new one.
package sweep

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/blend"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

// perGroup is the fewest runs of a design that show a curvature along its conditions.
const perGroup = 3

// Pays reports whether thinning samples in these groups leaves a clearly different problem.
func Pays(groups []int) bool { return 5*len(thin(groups)) <= 4*len(groups) }

// thin returns the indices, ascending, of a few samples of each group. They are at other conditions in each.
func thin(groups []int) []int {
	taken := map[int]int{}
	kept := slices.DeleteFunc(rand.New(rand.NewPCG(8, 8)).Perm(len(groups)), func(i int) bool {
		taken[groups[i]]++
		return taken[groups[i]] > perGroup
	})
	slices.Sort(kept)
	return kept
}

// Thinned returns the learner that sees only a few samples of each of the problem's groups. A plain process of its
// residuals then takes it through the rest, and so changes it by no more than it missed them by.
func Thinned(l method.Learner) method.Learner {
	return method.Learner{Name: l.Name, Learn: func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
		few := p.At(thin(p.Groups))
		if mat.Min(few.Values) == mat.Max(few.Values) {
			return l.Learn(ctx, p)
		}
		first, err := l.Learn(ctx, few)
		if err != nil {
			return nil, err
		}
		residuals := first.Predict(p.Points)
		residuals.Apply(func(i, mode int, predicted float64) float64 {
			return p.Scaling.Output(p.Values.At(i, mode), mode) - predicted
		}, residuals)
		rest := &method.Problem{Axes: p.Axes, Points: p.Points, Values: residuals}
		if rest.Scaling = method.Standardize(rest.Values); rest.Scaling.Scale == 0 {
			return first, nil
		}
		sum := blend.Combine([]*method.Predictor{first, kriging.Simple(ctx, rest)}, []float64{1, 1})
		sum.Start = first.Start
		return sum, ctx.Err()
	}}
}
