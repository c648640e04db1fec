// Package kriging is the learner of Gaussian processes.
//
// It maximises the marginal likelihood, times weak priors that pool the inputs' lengths. It starts with a length for
// each input. It then tries a transform of the output, ridge directions, a monotone warp of each feature, and steps
// in the warps, and keeps each only where the evidence rises by more than its freedom explains.
package kriging

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/method"
)

// Learners returns the two forms of covariance. The radial one suits features that lie across the
// inputs, and the product of one-input factors those that lie along them.
func Learners() []method.Learner {
	learn := func(radial bool) func(context.Context, *method.Problem) (*method.Predictor, error) {
		return func(ctx context.Context, p *method.Problem) (*method.Predictor, error) {
			starts := method.Starts[*hypothesis](p)
			l := newLearner(ctx, p, radial)
			defer l.release()
			h := l.best(starts)
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			return l.predictor(h, p), nil
		}
	}
	return []method.Learner{{Name: "RadialKriging", Learn: learn(true)}, {Name: "ProductKriging", Learn: learn(false)}}
}

// Plain returns the process with just a length for each input. It has no centres.
func Plain(ctx context.Context, p *method.Problem) model.Process {
	l := newLearner(ctx, p, true)
	defer l.release()
	h := l.plain()
	return model.Process{Prior: h.prior(), Nugget: h.nugget()}
}

// Simple returns the posterior mean of that process.
func Simple(ctx context.Context, p *method.Problem) *method.Predictor {
	l := newLearner(ctx, p, true)
	defer l.release()
	return l.predictor(l.plain(), p)
}

func newLearner(ctx context.Context, p *method.Problem, radial bool) *learner {
	n, rank := p.Values.Dims()
	l := &learner{ctx: ctx, radial: radial, size: min(n, mostSamples)}
	points, values := mat.DenseCopyOf(p.Points.T()), p.Values.Slice(0, n, 0, min(rank, mostModes)).(*mat.Dense)
	var order []int
	for _, rows := range split(points, method.Some(n, mostSamples)) {
		b := newBlock(method.Columns(p.Points, rows), mat.DenseCopyOf(method.Rows(values, rows).T()))
		l.blocks, order = append(l.blocks, b), append(order, rows...)
	}
	l.points = method.Columns(p.Points, order)
	if p.Raw != nil {
		l.transform = newTransform(mat.Col(nil, 0, values), p.Raw)
	}
	return l
}

// release passes the blocks' memory on. The learner is of no use afterwards.
func (l *learner) release() {
	for _, b := range l.blocks {
		scratches.Put(b.scratch)
	}
}

// split halves the rows along their widest coordinate until each part is small enough for a block.
// Neighbours, which tell most of the lengths, stay together.
func split(points *mat.Dense, rows []int) [][]int {
	if len(rows) <= blockSize {
		return [][]int{rows}
	}
	part, widest, width := method.Rows(points, rows), 0, 0.0
	for k := range points.RawMatrix().Cols {
		if deviation := stat.StdDev(mat.Col(nil, k, part), nil); deviation > width {
			widest, width = k, deviation
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(points.At(a, widest), points.At(b, widest)) })
	return append(split(points, rows[:len(rows)/2]), split(points, rows[len(rows)/2:])...)
}
