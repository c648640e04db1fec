package adaptive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/basis"
)

const (
	maxRidges = 3
	// maxShapedDegree is the highest degree in a variable with Legendre polynomials of its own range.
	maxShapedDegree = 30
	// Warps are in units of the largest that keeps the logarithm's singularity outside the input's range.
	maxWarp, maxWarpStep, warpDeviation = 0.9, 0.3, 0.3
	// An input with fewer levels than this gains nothing from a warp.
	minWarpDegree = 8
	// nudge is the step of the finite differences.
	nudge = 1e-6
)

// tangent is the derivative of the fit in one parameter of a variable. It is
// fitted as one more feature, so that its coefficient is the Gauss-Newton step
// and the evidence pays for the freedom.
type tangent struct {
	variable int
	// input is the ridge weight that it moves, or warping.
	input int
	// The step is normal a priori, with mean -offset and this deviation.
	offset, deviation float64
	values            []float64
}

const warping = -1

// tangents returns those of the ridge weights, and of the warps that the samples could tell.
func (l *learner) tangents(warps bool) []tangent {
	if !warps && l.prior.ridges == 0 {
		return nil
	}
	var tangents []tangent
	for k, cofactors := range l.cofactors() {
		v := &l.variables[k]
		switch {
		case cofactors == nil:
		case k >= len(l.axes):
			slope, positions := l.slope(k, cofactors), v.Positions(l.points)
			for input, w := range v.Weights {
				// A trust region, which is wider for the weights that matter.
				deviation := math.Sqrt(0.01/float64(len(v.Weights)) + 0.1*w*w)
				// A step only turns the direction. To stretch it would do the polynomials' work.
				values := floats.AddScaledTo(make([]float64, len(slope)), l.points.RawRowView(input), -w, positions)
				floats.Mul(values, slope)
				tangents = append(tangents, tangent{k, input, 0, deviation, l.stencil.Observe(values, 0)})
			}
		case warps && l.axes[k].Variable.Family.Degree() >= minWarpDegree:
			unit := warpUnit(v)
			deviation := warpDeviation * unit
			change := l.change(k, cofactors, l.warped(k, v.Bend+nudge*unit, len(cofactors)), 0, nudge*unit)
			t := tangent{k, warping, v.Bend, deviation, l.stencil.Observe(change, 0)}
			if kernel.Dot(t.values, t.values)*square(t.deviation) > l.noise {
				tangents = append(tangents, t)
			}
		}
	}
	return tangents
}

// move applies the fitted steps.
func (l *learner) move(tangents []tangent, steps []float64) {
	if tangents == nil {
		return
	}
	before := l.variables
	l.variables = slices.Clone(before)
	for k := len(l.axes); k < len(l.variables); k++ {
		l.variables[k].Weights = slices.Clone(l.variables[k].Weights)
	}
	degrees := l.degrees(0)
	for i, t := range tangents {
		v, step := &l.variables[t.variable], steps[i]*t.deviation-t.offset
		if t.input != warping {
			direction := before[t.variable].Weights
			v.Weights[t.input] += step
			floats.AddScaled(v.Weights, -step*direction[t.input], direction)
			continue
		}
		unit := warpUnit(v)
		warp := within(v.Bend+within(step, maxWarpStep*unit), maxWarp*unit)
		if math.Abs(warp) < 1e-3*unit {
			*v = l.axes[t.variable].Variable
		} else {
			// The pool rises by at most two degrees a round.
			*v = l.warped(t.variable, warp, degrees[t.variable]+6)
		}
	}
	for k := len(l.axes); k < len(l.variables); k++ {
		l.variables[k] = l.ridge(l.variables[k].Weights)
	}
}

func within(x, limit float64) float64 { return min(max(x, -limit), limit) }

// degrees returns the highest in each variable, of the terms that are at least so well determined.
func (l *learner) degrees(determined float64) []int {
	degrees := make([]int, len(l.variables))
	for j := range l.pool {
		for _, f := range l.pool[j].term {
			if l.pool[j].determined >= determined {
				degrees[f.Variable] = max(degrees[f.Variable], f.Degree)
			}
		}
	}
	return degrees
}

// cofactors returns, by variable and then by degree less one, what multiplies each polynomial in the fit.
// They last until the next call.
func (l *learner) cofactors() [][][]float64 {
	const leastDetermined = 0.02
	degrees, total := l.degrees(leastDetermined), 0
	for _, degree := range degrees {
		total += degree
	}
	room := l.scratch.cofactors.Matrix(total+1, l.width())
	room.Zero()
	cofactors, values := make([][][]float64, len(l.variables)), room.RawRowView(total)
	for k, degree := range degrees {
		for range degree {
			total--
			cofactors[k] = append(cofactors[k], room.RawRowView(total))
		}
	}
	var rest basis.Term
	for j := range l.pool {
		c := &l.pool[j]
		if c.determined < leastDetermined {
			continue
		}
		for i, f := range c.term {
			rest = append(append(rest[:0], c.term[:i]...), c.term[i+1:]...)
			l.scratch.table.Term(values, rest, 1)
			kernel.Axpy(c.coefficient, values, cofactors[f.Variable][f.Degree-1])
		}
	}
	return cofactors
}

// slope returns the fit's derivative in a variable's position.
func (l *learner) slope(k int, cofactors [][]float64) []float64 {
	return l.change(k, cofactors, l.variables[k], nudge, nudge)
}

// change returns how the fit would change, over the given step, if variable k
// were replaced by another and shifted.
func (l *learner) change(k int, cofactors [][]float64, other basis.Variable, shift, step float64) []float64 {
	positions := mat.NewDense(1, l.width(), other.Positions(l.points))
	floats.AddConst(shift, elements(positions))
	other.Inputs, other.Weights = []int{0}, []float64{1}
	table := l.scratch.otherTable.Reset([]basis.Variable{other}, positions)
	change, difference := make([]float64, l.width()), l.scratch.term.Vector(l.width())
	for n, cofactor := range cofactors[:min(len(cofactors), other.Family.Degree())] {
		present := l.scratch.table.Factor(basis.Factor{Variable: k, Degree: n + 1})
		floats.SubTo(difference, table.Factor(basis.Factor{Degree: n + 1}), present)
		if n == 0 { // A fresh page that is read before it is written costs a second fault.
			kernel.MulScaled(change, difference, cofactor, 1/step)
			continue
		}
		kernel.MulTo(difference, difference, cofactor)
		kernel.Axpy(1/step, difference, change)
	}
	return change
}
