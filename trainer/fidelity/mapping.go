package fidelity

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/trainer/method"
)

// A cheap simulator often gives the dear one's answer for slightly other inputs (space mapping). The two then differ
// by the cheap one's slopes times the shift. Many cheap runs tell those slopes well, so a few dear ones can tell the
// shift, where they could not tell a free function of the inputs.

// These were chosen on the development problems of bench/accuracy/richer.py.
const (
	// A mapping takes the inputs that matter most, and learns from some of the dear runs.
	mostInputs, mostRuns = 16, 256
	// step is that of the differences, along an axis.
	step = 0.02
	// Each of the covariances starts with this variance, and the noise with a small part of it.
	firstVariance, firstNoise = 0.1, 1e-4
	// The likelihood is raised so many times. Stopping early keeps a few runs from ruling out any covariance.
	iterations = 20
	// The constant is all but free, and the nugget keeps the covariance above its rounding errors.
	constant, nugget = 10, 1e-9
	// length is that of each Gaussian covariance, in features whose mean squared norm is 1.
	length = 2.25
)

// features describe a cheap scalar about one point.
type features struct {
	value, inputs, gradient []float64
	// slopes are the gradient less its mean, and evened are those with the minor inputs' enlarged.
	slopes, evened []float64
	// stretches are the slopes times the inputs, and curvatures the second derivatives along each.
	stretches, curvatures []float64
}

// covariances returns that of the difference between two points, under each of the ways in which it may arise.
func covariances(a, b *features) [10]float64 {
	gaussian := func(a, b []float64) float64 {
		return math.Exp((2*kernel.Dot(a, b) - kernel.Dot(a, a) - kernel.Dot(b, b)) / (2 * length * length))
	}
	near := gaussian(a.inputs, b.inputs)
	return [...]float64{
		kernel.Dot(a.value, b.value), gaussian(a.value, b.value), // The output is scaled, or bent.
		kernel.Dot(a.inputs, b.inputs), near, // Something is added to it.
		kernel.Dot(a.slopes, b.slopes), kernel.Dot(a.evened, b.evened), // The inputs are shifted,
		kernel.Dot(a.stretches, b.stretches), near * kernel.Dot(a.gradient, b.gradient), // stretched, or bent.
		kernel.Dot(a.curvatures, b.curvatures), // The output is blurred,
		gaussian(a.slopes, b.slopes),           // or wrong where it is steep.
	}
}

// mapping has the features at each place.
type mapping map[int]*features

// newMapping describes a cheap scalar, given its model, at the dear and the cheap runs of both, which has its values.
func newMapping(model *method.Predictor, both *Level) mapping {
	sample := both.at(method.Some(both.Len(), mostRuns))
	axes := method.All(both.Points.RawMatrix().Rows)
	slopes, _ := differences(model, sample.Points, axes)
	sizes := method.RowNorms(slopes)
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	axes = axes[:min(len(axes), mostInputs)]

	gradient, curvatures := differences(model, both.Points, axes)
	inputs, stretches := centred(method.Rows(both.Points, axes)), new(mat.Dense)
	stretches.MulElem(inputs, gradient)
	slopes = centred(gradient)
	value := unit(centred(mat.DenseCopyOf(both.Values.T())))
	evened := unit(resized(slopes, slopes))
	inputs, stretches, curvatures = unit(resized(inputs, gradient)), unit(centred(stretches)), unit(centred(curvatures))
	slopes, gradient = unit(slopes), unit(gradient)
	m := mapping{}
	for i, place := range both.Places {
		m[place] = &features{
			value: value.RawRowView(i), inputs: inputs.RawRowView(i), gradient: gradient.RawRowView(i),
			slopes: slopes.RawRowView(i), evened: evened.RawRowView(i),
			stretches: stretches.RawRowView(i), curvatures: curvatures.RawRowView(i),
		}
	}
	return m
}

// differences estimates a model's first and second derivatives along some axes (rows) at points (columns).
func differences(model *method.Predictor, points *mat.Dense, axes []int) (first, second *mat.Dense) {
	middle, moved := mat.Col(nil, 0, model.Predict(points)), mat.DenseCopyOf(points)
	first, second = mat.NewDense(len(axes), len(middle), nil), mat.NewDense(len(axes), len(middle), nil)
	for row, k := range axes {
		for _, sign := range []float64{1, -1} {
			floats.AddConst(sign*step, moved.RawRowView(k))
			change := mat.Col(nil, 0, model.Predict(moved))
			floats.Sub(change, middle)
			floats.AddScaled(first.RawRowView(row), sign/(2*step), change)
			floats.AddScaled(second.RawRowView(row), 1/(step*step), change)
			copy(moved.RawRowView(k), points.RawRowView(k))
		}
	}
	return first, second
}

// centred returns a matrix less the mean of each row.
func centred(a *mat.Dense) *mat.Dense {
	a = mat.DenseCopyOf(a)
	for k := range a.RawMatrix().Rows {
		floats.AddConst(-stat.Mean(a.RawRowView(k), nil), a.RawRowView(k))
	}
	return a
}

// resized returns a matrix whose rows' norms are the square roots of another's. That is halfway between trusting
// the cheap simulator on which inputs matter, and treating them all alike.
func resized(a, like *mat.Dense) *mat.Dense {
	a = mat.DenseCopyOf(a)
	wanted := method.RowNorms(like)
	for k, norm := range method.RowNorms(a) {
		if norm > 0 {
			floats.Scale(math.Sqrt(wanted[k])/norm, a.RawRowView(k))
		}
	}
	return a
}

// unit returns the transpose of a matrix, scaled so that its rows have a mean squared norm of 1, unless they are 0.
func unit(a *mat.Dense) *mat.Dense {
	a = mat.DenseCopyOf(a.T())
	if norm := mat.Norm(a, 2); norm > 0 {
		a.Scale(math.Sqrt(float64(a.RawMatrix().Rows))/norm, a)
	}
	return a
}

// predict returns a Gaussian process's means (rows) at some places, given its values (rows) at others.
func (m mapping) predict(known []int, values *mat.Dense, at []int) *mat.Dense {
	some := method.Some(len(known), mostRuns)
	known, values = method.Pick(known, some), method.Rows(values, some)
	scaling, n := method.Standardize(values), len(known)
	parts := mat.NewDense(len(covariances(m[known[0]], m[known[0]]))+1, n*n, nil)
	for i, a := range known {
		for j, b := range known {
			for k, c := range covariances(m[a], m[b]) {
				parts.Set(k, i*n+j, c)
			}
		}
		parts.Set(parts.RawMatrix().Rows-1, i*n+i, firstNoise/firstVariance)
	}
	variances, weights := varianceComponents(parts, values.RawMatrix().Data)
	predicted := mat.NewDense(len(at), 1, nil)
	for i, a := range at {
		var sum float64
		for j, b := range known {
			each := covariances(m[a], m[b])
			sum += weights[j] * (constant + floats.Dot(each[:], variances[:len(each)]))
		}
		predicted.Set(i, 0, scaling.Center[0]+scaling.Scale*sum)
	}
	return predicted
}

// varianceComponents returns likely variances for values whose covariance is a sum of parts, each a flattened matrix
// (rows), and the inverse of that covariance times the values. Each step is a minorise-maximise one.
func varianceComponents(parts *mat.Dense, values []float64) (variances, weights []float64) {
	n := len(values)
	variances = slices.Repeat([]float64{firstVariance}, parts.RawMatrix().Rows)
	factor, w := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	var inverse, outer mat.Dense
	for iteration := 0; ; iteration++ {
		kernel.RidgeCholesky(factor, nugget, func() {
			factor.Apply(func(int, int, float64) float64 { return constant }, factor)
			for k, variance := range variances {
				kernel.Axpy(variance, parts.RawRowView(k), factor.RawMatrix().Data)
			}
		})
		kernel.InvertLower(factor)
		kernel.LowerGram(factor)
		inverse.Apply(func(i, j int, _ float64) float64 { return factor.At(max(i, j), min(i, j)) }, factor)
		if w.MulVec(&inverse, mat.NewVecDense(n, values)); iteration == iterations {
			return variances, w.RawVector().Data
		}
		outer.Outer(1, w, w)
		for k := range variances {
			part := parts.RawRowView(k)
			if expected := kernel.Dot(part, inverse.RawMatrix().Data); expected > 0 {
				variances[k] *= math.Sqrt(max(kernel.Dot(part, outer.RawMatrix().Data), 0) / expected)
			}
		}
	}
}
