package suggest

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/mark"
)

// space makes points, in the user's units, from independent standard normal scores.
type space struct {
	model        *model.Model
	rng          *rand.Rand
	axes         []axis
	distribution *joint.Distribution
	coordinates  law.Coordinates
	// samples are the training points that follow the distribution, if some inputs are known by those alone.
	samples *mat.Dense
}

// axis is one input.
type axis struct {
	*manifest.Input
	law law.Law
	// Points stay between low and high, where the distribution has the cumulative probabilities from and to.
	low, high, from, to float64
	// Designed points stay between inner and outer. A simulator is often singular at the very end of a range.
	inner, outer float64
	// width is that of the bulk of the distribution, and mean is the samples', standardised.
	width, mean float64
	// levels says that the input takes only a few values, and resampled that it is in a group with no copula.
	levels, resampled bool
}

// The probability beyond the last designed point, where a range ends and where it does not.
const closedEdge, openEdge = 0.005, 1e-7

func newSpace(m *model.Model, distribution *joint.Distribution, rng *rand.Rand) *space {
	s := &space{model: m, rng: rng, distribution: distribution, coordinates: law.CoordinatesOf(m.Manifest.Inputs)}
	for i := range m.Manifest.Inputs {
		in := &m.Manifest.Inputs[i]
		a := axis{Input: in, law: law.Of(in), to: 1, levels: in.Empirical != nil && len(in.Empirical.Weights) > 0}
		a.low, a.high = a.law.Support()
		// On a logarithmic axis, 0 is infinitely far away.
		a.inner, a.outer = a.law.Quantile(edge(law.Standardize(in, a.low))), a.law.Quantile(1-edge(a.high))
		if a.levels {
			a.low, a.high, a.inner, a.outer = math.Inf(-1), math.Inf(1), math.Inf(-1), math.Inf(1)
		} else if !in.Declared {
			// A distribution that was fitted reaches past the samples, where the simulator may not run.
			column := mat.Col(nil, i, m.Points)
			a.low, a.high = floats.Min(column), floats.Max(column)
			a.from, a.to = a.law.CDF(a.low), a.law.CDF(a.high)
			a.inner, a.outer = max(a.inner, a.low), min(a.outer, a.high)
		}
		a.width = a.outer - a.inner
		if bulk := 4 * (a.law.Quantile(0.75) - a.law.Quantile(0.25)); bulk > 0 && !in.Log {
			a.width = min(a.width, bulk)
		}
		s.axes = append(s.axes, a)
	}
	for _, g := range distribution.Groups {
		if g.Resampled && s.samples == nil {
			s.samples = mark.Drawn(m.Points)
		}
		for _, i := range g.Inputs {
			if a := &s.axes[i]; g.Resampled {
				column := mat.Col(nil, i, s.samples)
				for j, x := range column {
					column[j] = law.Standardize(a.Input, x)
				}
				a.resampled, a.mean, a.from, a.to = true, stat.Mean(column, nil), 0, 1
			}
		}
	}
	return s
}

func edge(end float64) float64 {
	if math.IsInf(end, 0) {
		return openEdge
	}
	return closedEdge
}

// scores returns independent normal numbers with the given deviation, one for each input.
func (s *space) scores(deviation float64) []float64 {
	z := make([]float64, len(s.axes))
	for i := range z {
		z[i] = deviation * s.rng.NormFloat64()
	}
	return z
}

// at returns the point with the given scores.
func (s *space) at(z []float64) []float64 {
	point, u := make([]float64, len(z)), make([]float64, len(z))
	for i := range s.axes {
		u[i] = s.axes[i].from + (s.axes[i].to-s.axes[i].from)*distuv.UnitNormal.CDF(z[i])
	}
	s.distribution.Point(point, u)
	if s.samples != nil {
		s.blur(point)
	}
	for i := range s.axes {
		if a := &s.axes[i]; a.Whole {
			point[i] = min(max(math.Round(point[i]), math.Ceil(a.low)), math.Floor(a.high))
		} else {
			point[i] = min(max(point[i], a.low), a.high)
		}
	}
	return point
}

// blur mixes the values that are a sample's with a little of another's, in a way that keeps their mean and covariance.
func (s *space) blur(point []float64) {
	const mix = 0.25
	other := s.samples.RawRowView(s.rng.IntN(s.samples.RawMatrix().Rows))
	for i := range s.axes {
		if a := &s.axes[i]; a.resampled && !a.levels {
			own, borrowed := law.Standardize(a.Input, point[i])-a.mean, law.Standardize(a.Input, other[i])-a.mean
			point[i] = law.Restore(a.Input, a.mean+math.Sqrt(1-mix*mix)*own+mix*borrowed)
		}
	}
}

// draw returns n independent points of the distribution, less the part where the simulator fails.
func (s *space) draw(n int) [][]float64 {
	// Were it to fail nearly everywhere, the search for the rest must still end.
	const mostTries = 200
	points := make([][]float64, n)
	for j := range points {
		for try := 0; try == 0 || try < mostTries && s.model.Fails(points[j]); try++ {
			points[j] = s.at(s.scores(1))
		}
	}
	return points
}

// marked returns a point near the given one that carries the mark of a designed point.
func (s *space) marked(point []float64) []float64 {
	point = slices.Clone(point)
	for i := range s.axes {
		point[i], _ = s.axes[i].snap(point[i])
	}
	return point
}

// snap returns a marked value near x, and reports whether the input has one.
func (a *axis) snap(x float64) (float64, bool) {
	if a.levels {
		return x, false
	}
	if a.Whole {
		return mark.SnapWhole(x, a.width, a.inner, a.outer)
	}
	x, width := min(max(x, a.inner), a.outer), a.width
	if a.Log {
		width = min(width, x*math.Log(a.law.Quantile(0.99)/a.law.Quantile(0.01)))
	}
	return mark.Snap(x, width, a.inner, a.outer)
}

// markable reports whether a designed point could be told from a drawn one.
func (s *space) markable() bool {
	some := false
	for i := range s.axes {
		a := &s.axes[i]
		_, ok := a.snap(a.law.Quantile((a.from + a.to) / 2))
		if !ok && !a.levels && !a.Whole {
			return false
		}
		some = some || ok
	}
	return some
}

// standardize returns the coordinates of the points, a row for each.
func (s *space) standardize(points [][]float64) *mat.Dense {
	rows := mat.NewDense(len(points), len(s.coordinates), nil)
	for j, point := range points {
		s.coordinates.Point(rows.RawRowView(j), point)
	}
	return rows
}

func matrix(points [][]float64) *mat.Dense {
	return mat.NewDense(len(points), len(points[0]), slices.Concat(points...))
}

func rowsOf(points *mat.Dense) [][]float64 {
	rows := make([][]float64, points.RawMatrix().Rows)
	for j := range rows {
		rows[j] = points.RawRowView(j)
	}
	return rows
}
