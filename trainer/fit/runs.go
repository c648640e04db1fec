package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/failure"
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
		var values []float64
		for _, row := range rows {
			values = append(values, o.Values[row]...)
		}
		means[p] = stat.Mean(values, nil)
	}
	return means
}
