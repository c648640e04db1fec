package fit

import (
	"context"
	"math"
	"slices"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/failure"
	"example.com/surrogate-operator/trainer/method"
)

// learnFailures returns the chance that the simulator fails. A point has failed if no run there has any output.
func learnFailures(ctx context.Context, set *samples.Set, d *design.Design) (*model.Kernel, error) {
	failed := make([]bool, len(d.Rows))
	for p, rows := range d.Rows {
		failed[p] = !slices.ContainsFunc(rows, func(row int) bool {
			return slices.ContainsFunc(set.Outputs, func(o samples.Output) bool { return o.Values[row] != nil })
		})
	}
	return failure.Learn(ctx, d, failed)
}

// observed returns a scalar's mean at each point, or NaN where it has none.
func observed(set *samples.Set, d *design.Design, output int) []float64 {
	o := &set.Outputs[output]
	if o.Columns != nil {
		return nil
	}
	means := make([]float64, len(d.Rows))
	for p, rows := range d.Rows {
		runs := slices.DeleteFunc(method.Pick(o.Values, rows), func(v []float64) bool { return v == nil })
		means[p] = math.NaN()
		if len(runs) > 0 {
			means[p] = meanOfRuns(runs)[0]
		}
	}
	return means
}
