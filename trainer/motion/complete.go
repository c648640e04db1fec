package motion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/trainer/method"
)

// Once aligned, the curves end at different phases. Any fixed rule for going on past an end leaves a kink that moves
// with the inputs, and takes many modes. So those values count as missing, and the rest get a fit of low rank.

// partial is a table with a row for each curve and a column for each knot. A row is 0 outside its known span.
type partial struct {
	values *mat.Dense
	spans  []span
}

type span struct{ from, to int }

func (s span) has(knot int) bool { return s.from <= knot && knot < s.to }

// align returns the curves at the template's knots, from -1 on, and at two more.
func align(curves []curve, s *template) partial {
	knots := len(s.values) + 3
	p := partial{mat.NewDense(len(curves), knots, nil), make([]span, len(curves))}
	for i := range curves {
		c := &curves[i]
		column := func(t float64) int { return min(max(int(math.Ceil((c.phase(t)-s.first)/s.step))+1, 0), knots) }
		p.spans[i] = span{column(0), column(1)}
		for knot := p.spans[i].from; knot < p.spans[i].to; knot++ {
			p.values.Set(i, knot, c.spline.Predict(c.position(s.phase(knot-1))))
		}
	}
	return p
}

// complete returns the whole rows of a mean and at most so many shapes that fit the known values, by alternating least
// squares. It adds a shape at a time, for as long as that pays. The misfit is a root mean square.
func (p partial) complete(mostShapes int) (rows [][]float64, misfit float64) {
	const sweeps, leastGain, negligible = 3, 0.95, 1e-4
	n, knots := p.values.Dims()
	// The weights have a row for each shape. The first shape is the mean.
	weights := mat.NewDense(1, n, nil)
	floats.AddConst(1, weights.RawRowView(0))
	shapes := p.shapes(weights)
	residuals, size := p.residuals(weights, shapes)
	for first, before := size, math.Inf(1); weights.RawMatrix().Rows <= min(mostShapes, n/2) &&
		size > negligible*first && size < leastGain*before; {
		var more mat.Dense
		more.Stack(weights, leading(residuals))
		weights, before = orthonormal(&more), size
		for range sweeps {
			weights = orthonormal(p.weights(p.shapes(weights), size*size))
		}
		shapes = p.shapes(weights)
		residuals, size = p.residuals(weights, shapes)
	}
	whole, rows := mat.NewDense(n, knots, nil), make([][]float64, n)
	kernel.Mul(whole, 0, blas.Trans, weights, blas.Trans, shapes)
	for i := range rows {
		rows[i] = whole.RawRowView(i)
	}
	return rows, size
}

// residuals returns those of the known values, and their root mean square.
func (p partial) residuals(weights, shapes *mat.Dense) (*mat.Dense, float64) {
	var r mat.Dense
	r.Scale(-1, p.values)
	kernel.Mul(&r, 1, blas.Trans, weights, blas.Trans, shapes)
	known := 0
	for i, s := range p.spans {
		clear(r.RawRowView(i)[:s.from])
		clear(r.RawRowView(i)[s.to:])
		known += s.to - s.from
	}
	return &r, mat.Norm(&r, 2) / math.Sqrt(float64(known))
}

// shapes returns the best for the weights, with a row for each knot. It works outwards from the middle,
// and where too few curves reach a knot to tell the shapes there, they go on as they were going and level off.
func (p partial) shapes(weights *mat.Dense) *mat.Dense {
	// What is expected at a knot counts as this part of a curve, and has this part of the last slope.
	const inertia, momentum = 0.03, 0.9
	count, knots := weights.RawMatrix().Rows, p.values.RawMatrix().Cols
	shapes, byCurve := mat.NewDense(knots, count, nil), mat.DenseCopyOf(weights.T())
	kernel.Mul(shapes, 0, blas.Trans, p.values, blas.NoTrans, byCurve)
	middle := 0
	for _, s := range p.spans {
		middle += s.from + s.to
	}
	middle /= 2 * len(p.spans)
	gram, factor := mat.NewDense(count, count, nil), mat.NewDense(count, count, nil)
	counted := make([]bool, len(p.spans))
	solveAt := func(knot int, expected []float64, ridge float64) {
		for i, s := range p.spans {
			if s.has(knot) != counted[i] {
				sign := -1.0
				if counted[i] = !counted[i]; counted[i] {
					sign = 1
				}
				gram.RankOne(gram, sign, byCurve.RowView(i), byCurve.RowView(i))
			}
		}
		floats.AddScaled(shapes.RawRowView(knot)[:len(expected)], ridge, expected)
		solve(factor, gram, ridge, shapes.RawRowView(knot))
	}
	solveAt(middle, nil, 1e-6)
	for _, way := range []int{1, -1} {
		expected, slope := slices.Clone(shapes.RawRowView(middle)), make([]float64, count)
		for knot := middle + way; knot >= 0 && knot < knots; knot += way {
			solveAt(knot, expected, inertia)
			floats.SubTo(slope, shapes.RawRowView(knot), shapes.RawRowView(knot-way))
			floats.AddScaledTo(expected, shapes.RawRowView(knot), momentum, slope)
		}
	}
	return shapes
}

// weights returns the likeliest for the shapes, if each is standard normal and the noise has the given variance.
func (p partial) weights(shapes *mat.Dense, noise float64) *mat.Dense {
	count := shapes.RawMatrix().Cols
	byCurve := mat.NewDense(len(p.spans), count, nil)
	kernel.Mul(byCurve, 0, blas.NoTrans, p.values, blas.NoTrans, shapes)
	gram, factor := mat.NewDense(count, count, nil), mat.NewDense(count-1, count-1, nil)
	for i, s := range p.spans {
		row := byCurve.RawRowView(i)
		if s.from < s.to {
			known := shapes.Slice(s.from, s.to, 0, count).(*mat.Dense)
			kernel.Mul(gram, 0, blas.Trans, known, blas.NoTrans, known)
			floats.Sub(row, gram.RawRowView(0))
			solve(factor, gram.Slice(1, count, 1, count), noise, row[1:])
		}
		row[0] = 1
	}
	return mat.DenseCopyOf(byCurve.T())
}

// solve replaces the right-hand side by the solution of a ridge regression's normal equations. The factor is scratch.
func solve(factor *mat.Dense, gram mat.Matrix, ridge float64, right []float64) {
	kernel.RidgeCholesky(factor, ridge, func() { factor.Copy(gram) })
	x := blas64.Vector{N: len(right), Inc: 1, Data: right}
	blas64.Trsv(blas.NoTrans, kernel.Triangle(factor), x)
	blas64.Trsv(blas.Trans, kernel.Triangle(factor), x)
}

// leading returns about the first left singular vector of a matrix that is not 0, as a row.
func leading(a *mat.Dense) mat.Matrix {
	const steps = 4
	var left mat.VecDense
	right := mat.VecDenseCopyOf(a.RowView(floats.MaxIdx(method.RowNorms(a))))
	for range steps {
		right.ScaleVec(1/right.Norm(2), right)
		left.MulVec(a, right)
		left.ScaleVec(1/left.Norm(2), &left)
		right.MulVec(a.T(), &left)
	}
	return left.T()
}

// orthonormal makes each row orthogonal to those before it, with a mean square of 1 unless it is 0.
func orthonormal(a *mat.Dense) *mat.Dense {
	rows, n := a.Dims()
	for k := range rows {
		row := a.RawRowView(k)
		for before := range k {
			kernel.Axpy(-kernel.Dot(row, a.RawRowView(before))/float64(n), a.RawRowView(before), row)
		}
		if norm := floats.Norm(row, 2); norm > 0 {
			floats.Scale(math.Sqrt(float64(n))/norm, row)
		}
	}
	return a
}
