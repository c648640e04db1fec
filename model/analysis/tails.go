package analysis

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Quantile is the value that an output stays at or below with some probability.
type Quantile struct {
	Probability float64 `json:"probability"`
	// Value is a scalar's. A field has ValueField and ErrorField, with an entry for each of its values, and its
	// Error is their largest. There are none if the quantile may lie beyond every point that was evaluated.
	Value      *float64  `json:"value,omitempty"`
	Error      float64   `json:"error,omitempty"`
	ValueField []float64 `json:"valueField,omitempty"`
	ErrorField []float64 `json:"errorField,omitempty"`
	Withheld   string    `json:"withheld,omitempty"`
}

// Exceedance is the probability that an output is beyond a threshold.
type Exceedance struct {
	Threshold float64 `json:"threshold"`
	// Probability and Error of a field are those of its value that is likeliest to be beyond the threshold.
	Probability float64 `json:"probability"`
	Error       float64 `json:"error"`
	// ProbabilityField and ErrorField have an entry for each of a field's values.
	ProbabilityField []float64 `json:"probabilityField,omitempty"`
	ErrorField       []float64 `json:"errorField,omitempty"`
}

// Event is that an output is above a threshold, or below it.
type Event struct {
	Threshold float64
	Below     bool
}

func (e Event) holds(value float64) bool {
	if e.Below {
		return value < e.Threshold
	}
	return value > e.Threshold
}

// Probability is that of an event, with its whole error.
type Probability struct {
	Value, Error float64
}

// Probability returns that of an event, as a summary would, without the work of the moments and indices.
func (a *Analyzer) Probability(output int, event Event) Probability {
	s, o := a.subjects[output](), Options{Thresholds: []float64{event.Threshold}}
	if event.Below {
		o = Options{Below: o.Thresholds}
	}
	var sum Summary
	a.tails(s, a.modelError(s), a.distributionError(s, nil), a.effort(o)).fill(&sum, o)
	found := slices.Concat(sum.Exceedances, sum.Below)[0]
	return Probability{found.Probability, found.Error}
}

// tails holds an output at the points of a large cloud.
type tails struct {
	*subject
	cloud        cloud
	scores       *mat.Dense
	model        *modelError
	distribution distributionError
	// deviations has that of the model's error at some of the points, by their indices. They cost far more than scores.
	thinned    []int
	deviations []float64
}

func (a *Analyzer) tails(s *subject, e *modelError, d distributionError, limit effort) *tails {
	const sorting, least, mostThinned = 100, 1 << 10, 1 << 16
	cost := a.drawCost() + s.cost() + sorting
	if s.IsField() {
		cost += s.deviationCost() + 4*sorting*float64(s.Width())
	}
	t := &tails{subject: s, model: e, distribution: d}
	t.cloud = a.cloud(powerOfTwo(limit.work/cost, least, limit.tailPoints)/replicates, replicates)
	t.scores = t.cloud.latent(s)
	thinned := t.cloud.size
	if !s.IsField() {
		thinned = powerOfTwo(limit.work/2/(a.drawCost()+s.deviationCost()), least, mostThinned)
	}
	t.thinned = spaced(t.cloud.size, thinned)
	t.deviations = t.deviationsAt(t.thinned)
	return t
}

func (t *tails) deviationsAt(indices []int) []float64 {
	var deviations []float64
	for batch := range slices.Chunk(indices, t.cloud.batch()) {
		deviations = append(deviations, t.subject.deviations(t.cloud.at(batch))...)
	}
	t.model.calibrate(deviations)
	return deviations
}

// fill gives a summary its quantiles and probabilities.
func (t *tails) fill(sum *Summary, o Options) {
	for _, p := range o.Quantiles {
		q := Quantile{Probability: p}
		// Where four points are expected beyond the quantile, there are none less than once in fifty times.
		if float64(t.cloud.size)*min(p, 1-p) < 4 && !t.output.Constant {
			q.Withheld = fmt.Sprintf(
				"It may lie beyond all of the %d points at which the model was evaluated.", t.cloud.size)
		}
		sum.Quantiles = append(sum.Quantiles, q)
	}
	sum.Exceedances, sum.Below = make([]Exceedance, len(o.Thresholds)), make([]Exceedance, len(o.Below))
	for value := range t.Width() {
		m := t.marginal(value)
		for k := range sum.Quantiles {
			if q := &sum.Quantiles[k]; q.Withheld == "" {
				q.add(m.quantile(q.Probability))
			}
		}
		for k, threshold := range o.Thresholds {
			sum.Exceedances[k].add(threshold, m.probability(Event{Threshold: threshold}), t.IsField())
		}
		for k, threshold := range o.Below {
			sum.Below[k].add(threshold, m.probability(Event{Threshold: threshold, Below: true}), t.IsField())
		}
	}
	for k := range sum.Quantiles {
		if q := &sum.Quantiles[k]; q.Withheld == "" && !t.IsField() {
			q.Value, q.ValueField, q.ErrorField = &q.ValueField[0], nil, nil
		}
	}
}

func (q *Quantile) add(value, err float64) {
	q.ValueField, q.ErrorField, q.Error = append(q.ValueField, value), append(q.ErrorField, err), max(q.Error, err)
}

func (e *Exceedance) add(threshold float64, p Probability, field bool) {
	if e.Threshold = threshold; p.Value > e.Probability || p.Value == e.Probability && p.Error > e.Error {
		e.Probability, e.Error = p.Value, p.Error
	}
	if field {
		e.ProbabilityField, e.ErrorField = append(e.ProbabilityField, p.Value), append(e.ErrorField, p.Error)
	}
}

func (t *tails) marginal(value int) *marginal {
	m := &marginal{tails: t, value: value, unheld: t.values(value, t.scores)}
	m.all, m.sorted = t.held(m.unheld), slices.Clone(m.unheld)
	slices.Sort(m.sorted)
	return m
}
