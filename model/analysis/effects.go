package analysis

import (
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model/joint"
)

// MainEffect returns the mean of a scalar output when one input is held at each of some values, and the others follow
// their distribution. It is sampled as finely as a plot needs. A field, and an input that depends on others, have none.
func (a *Analyzer) MainEffect(output, input int, values []float64) []float64 {
	const n = 128
	s := a.subjects[output]()
	alone := func(g joint.Group) bool { return slices.Equal(g.Inputs, []int{input}) }
	if s.IsField() || a.joint == nil || !slices.ContainsFunc(a.joint.Groups, alone) {
		return nil
	}
	others, means := mat.NewDense(n, len(a.model.Manifest.Inputs), nil), make([]float64, 0, len(values))
	c := a.cloud(n, 1)
	c.fill(others, 0)
	for batch := range slices.Chunk(values, max(c.batch()/n, 1)) {
		points := mat.NewDense(n*len(batch), c.inputs, slices.Repeat(data(others), len(batch)))
		for j := range n * len(batch) {
			points.Set(j, input, batch[j/n])
		}
		for scores := range slices.Chunk(data(s.scores(points)), n) {
			means = append(means, stat.Mean(scores, nil))
		}
	}
	return means
}
