package adaptive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

func warpUnit(v *basis.Variable) float64 { return 1 / max(math.Abs(v.Min), math.Abs(v.Max)) }

// warped returns an input with a warp, and with polynomials that are still orthonormal under its distribution.
func (l *learner) warped(k int, warp float64, degree int) basis.Variable {
	axis := &l.axes[k]
	v := axis.Variable
	v.Bend = warp
	nodes := slices.Clone(axis.Measure.Nodes)
	v.Apply(nodes)
	v.Family = basis.Measure{Nodes: nodes, Weights: axis.Measure.Weights}.Family(min(degree, v.Family.Degree()))
	return v
}

// ridge returns the variable along a direction. Its polynomials are Legendre's
// on all but the farthest reaches of the inputs' ranges, because one that fits the
// samples' range closely would grow wildly just past it, where no sample could tell.
func (l *learner) ridge(direction []float64) basis.Variable {
	v := basis.Variable{Inputs: make([]int, len(direction)), Weights: direction}
	floats.Scale(1/floats.Norm(direction, 2), direction)
	for k, w := range direction {
		input := &l.axes[k].Variable
		v.Inputs[k], v.Min, v.Max = k, v.Min+min(w*input.Min, w*input.Max), v.Max+max(w*input.Min, w*input.Max)
	}
	positions := v.Positions(l.points)
	mean, deviation := stat.MeanStdDev(positions, nil)
	const reach = 5
	v.Min = min(max(v.Min, mean-reach*deviation), floats.Min(positions))
	v.Max = max(min(v.Max, mean+reach*deviation), floats.Max(positions))
	return withLegendre(v)
}

// asUniform returns an axis whose distribution has a tail, as if the distribution were uniform on the
// samples' range. The distribution's own polynomials are huge where its samples are
// sparse, so a prior on them would expect the output to be wildest just there.
func asUniform(axis method.Axis, values []float64) method.Axis {
	const nodes = 64
	axis.Variable = withLegendre(axis.Variable)
	// An input that was set to a few levels has no degree that they cannot determine.
	if levels := len(slices.Compact(slices.Sorted(slices.Values(values)))); 2*levels <= len(values) {
		axis.Variable.Family = axis.Variable.Family.Truncate(max(levels-1, 1))
	}
	axis.Measure = basis.Measure{Nodes: make([]float64, nodes), Weights: make([]float64, nodes)}
	quad.Legendre{}.FixedLocations(axis.Measure.Nodes, axis.Measure.Weights, axis.Variable.Min, axis.Variable.Max)
	floats.Scale(1/floats.Sum(axis.Measure.Weights), axis.Measure.Weights)
	return axis
}

// withLegendre gives a variable the Legendre polynomials of its range.
func withLegendre(v basis.Variable) basis.Variable {
	v.Family, v.Boxed = basis.Legendre(maxShapedDegree), true
	floats.AddConst((v.Min+v.Max)/2, v.Family.A)
	floats.Scale((v.Max-v.Min)/2, v.Family.B)
	return v
}

// addRidge adds a variable along the direction in which the fit varies most,
// apart from the ridges that it has. It reports whether there is one.
func (l *learner) addRidge() bool {
	l.tabulate()
	gradients := mat.NewDense(len(l.axes), l.width(), nil)
	for k, cofactors := range l.cofactors() {
		if v := &l.variables[k]; cofactors != nil {
			slope := l.slope(k, cofactors)
			for i, input := range v.Inputs {
				kernel.Axpy(v.Weights[i], slope, gradients.RawRowView(input))
			}
		}
	}
	// The power method on the mean outer product of the gradients.
	direction := mat.NewDense(len(l.axes), 1, mat.Col(nil, l.width()/2, gradients))
	for range 30 {
		direction = product(blas.NoTrans, gradients, product(blas.Trans, gradients, direction))
		w := elements(direction)
		for _, other := range l.variables[len(l.axes):] {
			kernel.Axpy(-kernel.Dot(w, other.Weights), other.Weights, w)
		}
		norm := floats.Norm(w, 2)
		if !(norm > 1e-100) {
			return false
		}
		floats.Scale(1/norm, w)
	}
	k := len(l.variables)
	l.variables = append(slices.Clip(l.variables), l.ridge(elements(direction)))
	l.prior.addRidge()
	for degree := 1; degree <= 6; degree++ {
		l.pool = append(l.pool, candidate{term: basis.Term{{Variable: k, Degree: degree}}, key: keyOf(k, degree)})
	}
	l.scratch.covariates.reset(l.prior, l.pool)
	l.predictVariances()
	for j := range l.pool {
		l.pool[j].excess = 0
	}
	return true
}
