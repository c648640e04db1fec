package analysis

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// marginal is the distribution of a scalar, or of one of a field's values.
type marginal struct {
	*tails
	value int
	// all has the value at each of the cloud's points. unheld has it before the limits, where it shows
	// how surely a point is on one, and sorted has those in ascending order.
	all, unheld, sorted []float64
}

// band is a weighted sample of the values, with the ends of the simulator's 95% interval at each.
type band struct {
	values, lows, highs, weights []float64
}

// bandAround has all of the points whose values are nearest to a threshold, and stands for the rest by the thinned
// ones.
func (m *marginal) bandAround(threshold float64) band {
	var b band
	add := func(index int, deviation, weight float64) {
		value, reach := m.unheld[index], normalLimit*deviation*m.profile(m.value)
		b.values, b.weights = append(b.values, m.hold(value)), append(b.weights, weight)
		b.lows, b.highs = append(b.lows, m.hold(value-reach)), append(b.highs, m.hold(value+reach))
	}
	n, from, to := len(m.all), math.Inf(1), math.Inf(-1)
	if len(m.thinned) < n {
		at, half := sort.SearchFloat64s(m.sorted, threshold), max(len(m.thinned)/8, 512)
		from, to = m.sorted[max(at-half, 0)], m.sorted[min(at+half, n-1)]
	}
	isNear := func(index int) bool { return m.unheld[index] > from && m.unheld[index] < to }
	var near []int
	for index := range n {
		if isNear(index) {
			near = append(near, index)
		}
	}
	for k, index := range m.thinned {
		if !isNear(index) {
			add(index, m.deviations[k], 1)
		}
	}
	floats.Scale(float64(n-len(near))/float64(n)/float64(len(b.weights)), b.weights)
	for k, deviation := range m.deviationsAt(near) {
		add(near[k], deviation, 1/float64(n))
	}
	return b
}

// doubt returns how far an event's probability moves if the model is off all one way,
// and the share of that which is its error.
func (m *marginal) doubt(b band, event Event) (most, share float64) {
	var gain, loss float64
	for k, value := range b.values {
		switch now := event.holds(value); {
		case event.holds(b.lows[k]) == now && event.holds(b.highs[k]) == now:
		case now:
			loss += b.weights[k]
		default:
			gain += b.weights[k]
		}
	}
	if most = max(gain, loss); most == 0 {
		return 0, 1
	}
	// Errors of either sign cancel over a large region, but still widen the distribution.
	return most, min(m.model.averaged(gain+loss)+math.Abs(gain-loss)/most/4, 1)
}

// shareIn returns the share of some values for which an event holds.
func shareIn(event Event, values []float64) float64 {
	count := 0
	for _, value := range values {
		if event.holds(value) {
			count++
		}
	}
	return float64(count) / float64(len(values))
}

// errorOf returns the parts of the error of an event's probability p, given the model's.
func (m *marginal) errorOf(event Event, p, model float64) Parts {
	parts := Parts{Model: model}
	if m.cloud.replicates > 1 {
		var shares []float64
		for part := range slices.Chunk(m.all, len(m.all)/m.cloud.replicates) {
			shares = append(shares, shareIn(event, part))
		}
		// An event that n points all missed may still have a probability of 3 / n.
		parts.Sampling = max(3/float64(len(m.all)), scatter(shares))
	}
	parts.Distribution = m.distribution.ofProbability(p, parts.whole(), func() float64 {
		return shareIn(event, m.held(m.values(m.value, m.distribution.scores)))
	})
	return parts
}

func (m *marginal) probability(event Event) Probability {
	p := shareIn(event, m.all)
	if least, greatest := m.Limits.Range(); event.holds(least) == event.holds(greatest) {
		return Probability{Value: p}
	}
	most, share := m.doubt(m.bandAround(event.Threshold), event)
	if m.output.Constant { // The runs give no hint of where it is otherwise, or by how much.
		most, share = 3/float64(max(m.output.Samples, 1)), 1
	}
	return Probability{p, min(m.errorOf(event, p, most*share).whole(), max(p, 1-p))}
}

func (m *marginal) quantile(p float64) (value, err float64) {
	at := func(p float64) float64 {
		return m.hold(m.sorted[min(max(int(math.Ceil(p*float64(len(m.sorted))))-1, 0), len(m.sorted)-1)])
	}
	value = at(p)
	event, b := Event{Threshold: value}, m.bandAround(value)
	_, share := m.doubt(b, event)
	middle := b.quantile(p, b.values)
	shift := share * max(b.quantile(p, b.highs)-middle, middle-b.quantile(p, b.lows))
	// The error of the probability is taken on the scale of its log odds, so that it cannot pass 0 or 1.
	factor := math.Exp(m.errorOf(event, 1-p, 0).whole() / (p * (1 - p)))
	higher, lower := p/(p+(1-p)/factor), p/(p+(1-p)*factor)
	return value, math.Hypot(shift, max(at(higher)-value, value-at(lower)))
}

func (b band) quantile(p float64, of []float64) float64 {
	values, weights := slices.Clone(of), slices.Clone(b.weights)
	stat.SortWeighted(values, weights)
	below := floats.CumSum(weights, weights)
	return values[min(sort.SearchFloat64s(below, p), len(values)-1)]
}
