package law

import (
	"errors"
	"math"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
)

func empirical(in *manifest.Input) standard {
	values := make([]float64, len(in.Empirical.Values))
	for i, x := range in.Empirical.Values {
		values[i] = Standardize(in, x)
	}
	if len(in.Empirical.Weights) == 0 {
		return piecewise{values, in.Empirical.Empty, in.Empirical.OpenBelow, in.Empirical.OpenAbove}
	}
	m := normalized(basis.Measure{Nodes: values, Weights: slices.Clone(in.Empirical.Weights)})
	return discrete{m, floats.CumSum(make([]float64, len(values)), m.Weights)}
}

func checkEmpirical(in *manifest.Input) error {
	const maxValues = 1024
	values, weights := in.Empirical.Values, in.Empirical.Weights
	if len(values) < 2 || len(values) > maxValues || !slices.IsSorted(values) {
		return errors.New("its empirical distribution must have 2 to 1,024 values, in ascending order")
	}
	width := Standardize(in, values[len(values)-1]) - Standardize(in, values[0])
	if !(width > 0) || math.IsInf(width, 0) {
		return errors.New("the values of its empirical distribution must be finite and vary, " +
			"and be positive on a logarithmic scale")
	}
	last := len(values) - 1
	flat := func(i int) bool { return Standardize(in, values[i]) == Standardize(in, values[i+1]) }
	if below, above := in.Empirical.OpenBelow, in.Empirical.OpenAbove; below && flat(0) || above && flat(last-1) ||
		below && above && last == 1 {
		return errors.New("an open end of its empirical distribution needs a step of its own")
	}
	for k, step := range in.Empirical.Empty {
		if step < 1 || step >= last-1 || k > 0 && step <= in.Empirical.Empty[k-1] {
			return errors.New("the empty steps of its empirical distribution must be inner ones, in ascending order")
		}
	}
	if len(weights) > 0 && (len(weights) != len(values) || !(slices.Min(weights) > 0) ||
		math.IsInf(floats.Sum(weights), 0)) {
		return errors.New("its empirical distribution must have one positive weight for each value")
	}
	return nil
}

// atMost returns how many of the ascending values are at most t.
func atMost(values []float64, t float64) int {
	return sort.Search(len(values), func(i int) bool { return values[i] > t })
}

// discrete is a law on a few levels.
type discrete struct {
	levels     basis.Measure
	cumulative []float64
}

func (d discrete) level(p float64) int {
	return min(sort.SearchFloat64s(d.cumulative, p), len(d.cumulative)-1)
}

func (d discrete) quantile(p float64) float64     { return d.levels.Nodes[d.level(p)] }
func (d discrete) measure() basis.Measure         { return d.levels }
func (d discrete) family(degree int) basis.Family { return d.levels.Family(degree) }

func (d discrete) cdf(t float64) float64 {
	if n := atMost(d.levels.Nodes, t); n > 0 {
		return min(d.cumulative[n-1], 1)
	}
	return 0
}

// piecewise is the law that gives each interval between knots the same probability, spread evenly.
// An open end's interval is an exponential tail instead, whose mean is the outer knot.
type piecewise struct {
	knots []float64
	// empty lists the intervals that have none.
	empty                []int
	openBelow, openAbove bool
}

func (d piecewise) family(degree int) basis.Family { return d.measure().Family(degree) }

func (d piecewise) quantile(p float64) float64 {
	steps := len(d.knots) - 1 - len(d.empty)
	position := p * float64(steps)
	i := min(int(position), steps-1)
	share := position - float64(i)
	for _, empty := range d.empty {
		if empty <= i {
			i++
		}
	}
	low, high := d.knots[i], d.knots[i+1]
	switch {
	case d.openBelow && i == 0:
		return high + (high-low)*math.Log(share)
	case d.openAbove && i == len(d.knots)-2:
		return low - (high-low)*math.Log1p(-share)
	default:
		return low + share*(high-low)
	}
}

func (d piecewise) cdf(t float64) float64 {
	i, last := atMost(d.knots, t)-1, len(d.knots)-1
	skipped, isEmpty := slices.BinarySearch(d.empty, i)
	steps := float64(last - len(d.empty))
	switch {
	case d.openBelow && i <= 0:
		return math.Exp((t-d.knots[1])/(d.knots[1]-d.knots[0])) / steps
	case d.openAbove && i >= last-1:
		return 1 - math.Exp((d.knots[last-1]-t)/(d.knots[last]-d.knots[last-1]))/steps
	case i < 0:
		return 0
	case i == last:
		return 1
	case isEmpty:
		return float64(i-skipped) / steps
	default:
		return (float64(i-skipped) + (t-d.knots[i])/(d.knots[i+1]-d.knots[i])) / steps
	}
}

// measure gives each interval a Gauss rule whose size follows the angle that the
// interval spans, since that is how the zeros of a high polynomial are spread.
func (d piecewise) measure() basis.Measure {
	first, last := d.knots[0], d.knots[len(d.knots)-1]
	angle := func(t float64) float64 { return 2 * math.Asin(math.Sqrt((t-first)/(last-first))) / math.Pi }
	rules := map[int]basis.Measure{}
	var m basis.Measure
	for i, high := range d.knots[1:] {
		low := d.knots[i]
		switch {
		case slices.Contains(d.empty, i):
			continue
		case d.openBelow && i == 0:
			addTail(&m, high, low)
			continue
		case d.openAbove && i == len(d.knots)-2:
			addTail(&m, low, high)
			continue
		}
		n := 2 + int(1.5*gaussNodes*(angle(high)-angle(low)))
		if _, ok := rules[n]; !ok {
			rules[n] = gauss(basis.Legendre(n))
		}
		for j, z := range rules[n].Nodes {
			m.Nodes = append(m.Nodes, low+(z+1)/2*(high-low))
			m.Weights = append(m.Weights, rules[n].Weights[j])
		}
	}
	return normalized(m)
}

var gaussLaguerre = sync.OnceValue(func() basis.Measure { return gamma{1}.measure() })

// addTail adds the rule of an exponential law that starts at one point and has its mean at another.
func addTail(m *basis.Measure, start, mean float64) {
	for i, z := range gaussLaguerre().Nodes {
		m.Nodes = append(m.Nodes, mean+z*(mean-start))
		m.Weights = append(m.Weights, gaussLaguerre().Weights[i])
	}
}
