package motion

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/mat"
)

// curve is one run's values, at positions from 0 to 1. It is constant beyond them.
type curve struct {
	positions, values []float64
	spline            interp.AkimaSpline
	pose
}

// pose puts a template on a curve: at position t, the curve is about gain * template(stretch * (t - place)) + level.
type pose struct{ place, stretch, gain, level, misfit float64 }

func (p pose) phase(t float64) float64 { return p.stretch * (t - p.place) }

func (p pose) position(phase float64) float64 { return p.place + phase/p.stretch }

// template is a function of the phase, linear between even knots and constant beyond them.
type template struct {
	first, step float64
	values      []float64
}

func (s *template) phase(knot int) float64 { return s.first + s.step*float64(knot) }

func (s *template) at(phase float64) float64 {
	knot := (phase - s.first) / s.step
	if !(knot > 0) {
		return s.values[0]
	}
	if knot >= float64(len(s.values)-1) {
		return s.values[len(s.values)-1]
	}
	i := int(knot)
	return s.values[i] + (knot-float64(i))*(s.values[i+1]-s.values[i])
}

func newCurves(positions []float64, rows [][]float64) []curve {
	curves := make([]curve, len(rows))
	for i, values := range rows {
		c := &curves[i]
		c.positions, c.values = positions, values
		_ = c.spline.Fit(positions, values) // It has no error to return.
	}
	return curves
}

// registration returns the curves, each with its pose on their common template.
type registration func(positions []float64, rows [][]float64) ([]curve, *template)

// bySlopes registers the curves' slopes. It follows a front where byValues would follow the ramps on either side.
func bySlopes(positions []float64, rows [][]float64) ([]curve, *template) {
	curves, slopes := newCurves(positions, rows), make([][]float64, len(rows))
	for i := range curves {
		for _, t := range positions {
			slopes[i] = append(slopes[i], curves[i].spline.PredictDerivative(t))
		}
	}
	posed, _ := byValues(positions, slopes)
	for i := range curves {
		curves[i].pose = pose{place: posed[i].place, stretch: posed[i].stretch, gain: 1}
	}
	s := average(curves)
	for i := range curves {
		c := &curves[i]
		c.pose = c.try(s, c.place, c.stretch)
	}
	return curves, s
}

// byValues registers the curves as they are.
func byValues(positions []float64, rows [][]float64) ([]curve, *template) {
	curves, centres := newCurves(positions, rows), make([]float64, len(rows))
	for i := range curves {
		centres[i] = curves[i].centre()
	}
	// The first template is the curve whose feature is in the middle of the others'.
	order := make([]int, len(rows))
	floats.Argsort(centres, order)
	middle := curves[order[len(order)/2]]
	middle.pose = pose{place: centres[len(order)/2], stretch: 1, gain: 1}
	s := average([]curve{middle})
	const rounds = 3
	for round := range rounds {
		for i := range curves {
			if round == 0 {
				curves[i].search(s)
			}
			curves[i].refine(s)
		}
		if round < rounds-1 {
			s = average(curves)
		}
	}
	return curves, s
}

// centre returns the mean position of the curve's changes.
func (c *curve) centre() float64 {
	var sum, total float64
	for i := 1; i < len(c.values); i++ {
		change := c.values[i] - c.values[i-1]
		weight := change * change / (c.positions[i] - c.positions[i-1])
		sum, total = sum+weight*(c.positions[i]+c.positions[i-1])/2, total+weight
	}
	return sum / max(total, 1e-300)
}

// average returns the mean of the curves at each phase that they reach, with their gains and levels taken out.
func average(curves []curve) *template {
	const mostKnots = 2048
	low, high := math.Inf(1), math.Inf(-1)
	for i := range curves {
		low, high = min(low, curves[i].phase(0)), max(high, curves[i].phase(1))
	}
	knots := min(int(2*(high-low)*float64(len(curves[0].values)))+2, mostKnots)
	s := &template{first: low, values: make([]float64, knots)}
	s.step = (high - low) / float64(len(s.values)-1)
	for knot := range s.values {
		var sum, total float64
		for i := range curves {
			c := &curves[i]
			t, weight := c.position(s.phase(knot)), 1.0
			if t < 0 || t > 1 {
				weight = 1e-6 // Its end counts only where no curve reaches.
			}
			sum, total = sum+weight*c.gain*(c.spline.Predict(t)-c.level), total+weight*c.gain*c.gain
		}
		s.values[knot] = sum / max(total, 1e-300)
	}
	return s
}

// try returns the best pose with the given place and stretch. Its gain is not negative.
func (c *curve) try(s *template, place, stretch float64) pose {
	p := pose{place: place, stretch: stretch}
	var n, x, y, xx, xy, yy float64
	for i := range c.values {
		a, b := s.at(p.phase(c.positions[i]))-s.values[0], c.values[i]-c.values[0]
		n, x, y, xx, xy, yy = n+1, x+a, y+b, xx+a*a, xy+a*b, yy+b*b
	}
	if variance := xx - x*x/n; variance > 1e-9*xx {
		p.gain = max(xy-x*y/n, 0) / variance
	}
	p.level, p.misfit = c.values[0]+y/n-p.gain*(s.values[0]+x/n), yy-y*y/n-p.gain*(xy-x*y/n)
	return p
}

// Stretches are sought within this factor of 1, and refined within its square.
const widestStretch = 2.5

// search takes the best pose on a grid. It looks past the curve's ends too, or a
// damped wave would match the template as well from its second crest as from its first.
func (c *curve) search(s *template) {
	const places, stretches, values, past = 96, 8, 144, 0.25
	longer := curve{positions: floats.Span(make([]float64, values), -past, 1+past)}
	for _, t := range longer.positions {
		longer.values = append(longer.values, c.spline.Predict(t))
	}
	c.pose = pose{stretch: 1, misfit: math.Inf(1)}
	for k := -stretches; k <= stretches; k++ {
		stretch := math.Pow(widestStretch, float64(k)/stretches)
		for place := range places + 1 {
			if p := longer.try(s, float64(place)/places, stretch); p.misfit < c.misfit {
				c.pose = p
			}
		}
	}
}

// refine takes Gauss-Newton steps in the place and the log of the stretch.
func (c *curve) refine(s *template) {
	const steps, halvings, settled = 12, 6, 1e-6
	c.pose = c.try(s, c.place, c.stretch)
	features, values := mat.NewDense(len(c.values), 4, nil), mat.NewVecDense(len(c.values), c.values)
	unit := c.gain * (floats.Max(s.values) - floats.Min(s.values))
	for step, moved := 0, 1.0; step < steps && moved > settled && unit > 0; step++ {
		for i, t := range c.positions {
			phase := c.phase(t)
			slope := c.gain * (s.at(phase+s.step/2) - s.at(phase-s.step/2)) / (s.step * unit)
			features.SetRow(i, []float64{-slope * c.stretch, slope * phase, (s.at(phase) - s.values[0]) / unit, 1})
		}
		var normal mat.Dense
		var right, solution mat.VecDense
		normal.Mul(features.T(), features)
		if right.MulVec(features.T(), values); solution.SolveVec(&normal, &right) != nil {
			return
		}
		moved = 0
		for half := 0; half < halvings && moved == 0; half++ {
			shift, growth := math.Ldexp(solution.AtVec(0)/unit, -half), math.Ldexp(solution.AtVec(1)/unit, -half)
			place, stretch := c.place+shift, c.stretch*math.Exp(growth)
			if !(math.Abs(math.Log(stretch)) < 2*math.Log(widestStretch) && math.Abs(place-0.5) < 1) {
				continue
			}
			if p := c.try(s, place, stretch); p.misfit < c.misfit {
				c.pose, moved = p, math.Abs(shift)+math.Abs(growth)
			}
		}
	}
}

// aligned returns the curve's value at a phase. Past its ends, it goes on as the template does.
func (c *curve) aligned(s *template, phase float64) float64 {
	t := min(max(c.position(phase), 0), 1)
	return c.spline.Predict(t) + c.gain*(s.at(phase)-s.at(c.phase(t)))
}
