package model

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/manifest"
)

// Uncertain is a batch of predictions with their uncertainty. Each matrix has a row for each point, and
// the columns of a prediction. An output whose error could not be measured has NaN in all but Mean.
type Uncertain struct {
	Mean *mat.Dense
	// Deviation is the standard deviation of a fresh run about Mean, noise included.
	Deviation *mat.Dense
	// Low and High are the ends of the prediction interval, at the confidence of the model's bound.
	Low, High *mat.Dense
}

// PredictUncertain returns the predictions at the points (rows), with a deviation and an interval for each value.
func (m *Model) PredictUncertain(points *mat.Dense) Uncertain {
	c, n := m.compile(), points.RawMatrix().Rows
	var u Uncertain
	for _, a := range []**mat.Dense{&u.Mean, &u.Deviation, &u.Low, &u.High} {
		*a = mat.NewDense(n, m.Width(), nil)
	}
	m.eachBlock(points, func(from, to int, s *blockScratch) {
		for k, p := range c.programs {
			part := func(a *mat.Dense) *mat.Dense { return a.Slice(from, to, c.starts[k], c.starts[k+1]).(*mat.Dense) }
			block := Uncertain{part(u.Mean), part(u.Deviation), part(u.Low), part(u.High)}
			p.uncertain(block, &m.Manifest.Outputs[k], s)
		}
	})
	return u
}

// uncertain fills u, for the block of points in s.
func (p *program) uncertain(u Uncertain, o *manifest.Output, s *blockScratch) {
	n, width := u.Mean.Dims()
	size, quantile := EvenDeviation(o)
	var scores *mat.Dense
	var sizes, profile []float64
	if d := p.deviation; d != nil && o.Interval != nil {
		scores, sizes = p.assess(&s.standardized, s)
		profile, quantile = d.Profile, d.Quantile
	} else {
		scores = p.scores(&s.standardized, nil, s)
	}
	p.expand(u.Mean, scores)
	for i := range n {
		mean, deviation := u.Mean.RawRowView(i), u.Deviation.RawRowView(i)
		low, high := u.Low.RawRowView(i), u.High.RawRowView(i)
		if sizes != nil {
			size = sizes[i]
		}
		for c := range width {
			if deviation[c] = size; profile != nil {
				deviation[c] *= profile[c]
			}
			low[c], high[c] = p.limit(mean[c]-quantile*deviation[c]), p.limit(mean[c]+quantile*deviation[c])
		}
	}
}

// EvenDeviation returns the deviation of each value of an output that has no Deviation, as a constant one and any of
// artifact format 1, and its interval's half-width in deviations. They are NaN if its error is unknown.
func EvenDeviation(o *manifest.Output) (size, quantile float64) {
	if o.Interval == nil || o.Error.Estimate == nil {
		return math.NaN(), math.NaN()
	}
	if size = *o.Error.Estimate * o.Error.Spread; size == 0 {
		return 0, 0
	}
	return size / math.Sqrt(float64(max(o.Width, 1))), *o.Interval / size
}
