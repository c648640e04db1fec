package analysis

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/internal/circuit"
)

// Quantile is the value that an output stays at or below with some probability.
type Quantile struct {
	Probability float64 `json:"probability"`
	// Value is nil if the quantile may lie beyond every point that was sampled, and Withheld then says so.
	Value    *float64 `json:"value,omitempty"`
	Error    float64  `json:"error,omitempty"`
	Withheld string   `json:"withheld,omitempty"`
}

// Exceedance is the probability that an output is above a threshold.
type Exceedance struct {
	Threshold   float64 `json:"threshold"`
	Probability float64 `json:"probability"`
	Error       float64 `json:"error"`
}

// tails returns the quantiles and exceedance probabilities of a scalar.
func (a *Analyzer) tails(e *model.Expansion, o Options) (quantiles []Quantile, exceedances []Exceedance) {
	d := a.distribution(e, a.effort(o))
	for _, p := range o.Quantiles {
		value := d.quantile(p)
		_, err := d.exceeds(value)
		q := Quantile{Probability: p}
		// Where four points are expected beyond the quantile, there are none less than once in fifty times.
		if !d.constant && float64(len(d.sorted))*min(p, 1-p) < 4 {
			q.Withheld = fmt.Sprintf("It may lie beyond all of the %d points at which the model was evaluated.", len(d.sorted))
		} else {
			q.Value, q.Error = &value, max(d.quantile(p+err)-value, value-d.quantile(p-err))
		}
		quantiles = append(quantiles, q)
	}
	for _, threshold := range o.Thresholds {
		p, err := d.exceeds(threshold)
		exceedances = append(exceedances, Exceedance{Threshold: threshold, Probability: p, Error: err})
	}
	return quantiles, exceedances
}

// distribution is a sample of a scalar output.
type distribution struct {
	sorted []float64
	// byReplicate holds the values as the lattices gave them. It is nil for independent points.
	byReplicate []float64
	constant    bool
}

func (a *Analyzer) distribution(e *model.Expansion, limit effort) distribution {
	d := distribution{constant: isConstant(e)}
	switch {
	case d.constant:
		d.sorted = []float64{e.Transform.Undo(e.Coefficients.At(0, 0))}
	case a.model.Manifest.Data.Dependent:
		d.sorted = data(evaluate(e, a.drawn()))
	default:
		const largest, sorting = 1 << 17, 1000
		s := newSubject(e)
		affordable := min(largest, max(circuit.BlockSize, int(limit.work/(replicates*(s.baseCost()+sorting)))))
		n := 1 << (bits.Len(uint(affordable)) - 1)
		l, c, scores := newLattice(n, evenly(len(s.inputs))), s.newCloud(len(a.quantiles), circuit.BlockSize), mat.NewDense(1, replicates*n, nil)
		for r := range replicates {
			for from := 0; from < n; from += circuit.BlockSize {
				a.draw(c, l, from, 0, 1)
				c.storeScores(scores, r*n+from)
			}
			l.reshift()
		}
		d.byReplicate, d.sorted = data(scores), slices.Clone(data(scores))
	}
	slices.Sort(d.sorted)
	return d
}

func (d distribution) quantile(p float64) float64 {
	return stat.Quantile(min(max(p, 0), 1), stat.Empirical, d.sorted, nil)
}

// exceeds returns the share of the values above a threshold, and its error.
func (d distribution) exceeds(threshold float64) (p, err float64) {
	n := float64(len(d.sorted))
	p = 1 - float64(sort.Search(len(d.sorted), func(i int) bool { return d.sorted[i] > threshold }))/n
	if d.constant {
		return p, 0
	}
	if d.byReplicate == nil {
		// The longer side of Wilson's interval. The usual one is too short for an event that few points hit.
		const z2 = normalLimit * normalLimit
		return p, (z2*math.Abs(0.5-p) + normalLimit*math.Sqrt(n*p*(1-p)+z2/4)) / (n + z2)
	}
	shares := make([]float64, replicates)
	for i, value := range d.byReplicate {
		if value > threshold {
			shares[i*replicates/len(d.byReplicate)] += replicates / n
		}
	}
	// An event that n points all missed may still have a probability of 3 / n.
	return p, max(3/n, scatter(shares))
}
