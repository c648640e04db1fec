package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/trainer/method"
)

// predictor conditions the process on all of the problem's samples.
func (l *learner) predictor(h *hypothesis, p *method.Problem) *method.Predictor {
	if h.transformed {
		p = l.transform.problem(h, p)
	}
	points := mat.DenseCopyOf(p.Points.T())
	n, rank := p.Values.Dims()
	k := model.Kernel{Weight: 1, Process: model.Process{Prior: h.prior(), Centres: points}}
	if n <= mostExact {
		l.condition(&k, h.nugget(), p.Values)
	} else {
		k.Centres = method.Rows(points, method.Some(n, sparseCentres))
		k.Nugget, k.Mean = h.nugget(), make([]float64, rank)
		k.Coefficients = nystrom(k.Covariance(), h.nugget(), points, p.Values)
	}
	k.Coefficients.Scale(p.Scaling.Scale, k.Coefficients)
	k.Mean = floats.AddScaledTo(k.Mean, p.Scaling.Center, p.Scaling.Scale, k.Mean)
	reach := l.reach(h)
	k.Transform = method.Widen(p.Scaling.Transform, reach)
	if rank == 1 {
		s := p.Scaling
		s.Transform = k.Transform
		low, high := s.Output(mat.Min(p.Values), 0), s.Output(mat.Max(p.Values), 0)
		margin := (reach - 1) * math.Abs(high-low)
		k.Clamp = &[2]float64{min(low, high) - margin, max(low, high) + margin}
	}

	predictor := method.Constant(make([]float64, rank))
	predictor.Expansion.Blend = &model.Blend{Constant: make([]float64, rank), Kernels: []model.Kernel{k}}
	predictor.Fit.LastStep, predictor.Fit.Transform, predictor.Start = "GaussianProcess", k.Transform.Kind, h
	return predictor
}

// reach returns the multiple of the samples' range that a scalar's predictions may span on either side.
// It is more only under a transform, which says that the output has a heavy tail. Between two steps that no
// sample lies between, a process can take any value, however well it fits.
func (l *learner) reach(h *hypothesis) float64 {
	if !h.transformed || h.hasSteps() {
		return leastReach
	}
	return method.Reach(math.Sqrt(l.heldOutError(h)/float64(l.size)), leastReach)
}

// condition sets a kernel's nugget, mean and coefficients, for the values at its centres. Samples that never
// met in a block can contradict each other, as on either side of a jump, so it raises the nugget for as long as
// that makes them all more likely.
func (l *learner) condition(k *model.Kernel, nugget float64, values *mat.Dense) {
	const growth = 8
	c := k.Covariance()
	n, rank := values.Dims()
	factor := kernel.NewMatrix(n, n)
	for lowest := math.Inf(1); ; nugget *= growth {
		nugget = c.Factor(kernel.Cholesky, factor, nugget)
		// The last row is of ones.
		whitened := mat.NewDense(rank+1, n, nil)
		whitened.Copy(values.T())
		fill(whitened.RawRowView(rank), 1)
		blas64.Trsm(blas.Right, blas.Trans, 1, kernel.Triangle(factor), whitened.RawMatrix())
		residuals := rowsOf(whitened, 0, rank)
		mean, misfit := centre(residuals, whitened.RawRowView(rank))
		cost := float64(n) * math.Log(misfit) / 2
		for i := range n {
			cost += math.Log(factor.At(i, i))
		}
		if k.Mean != nil && !(cost < lowest) {
			return
		}
		blas64.Trsm(blas.Right, blas.NoTrans, 1, kernel.Triangle(factor), residuals.RawMatrix())
		k.Nugget, k.Mean, k.Coefficients, lowest = nugget, mean, mat.DenseCopyOf(residuals), cost
		if n == l.blocks[0].size() || nugget >= 1 {
			return
		}
	}
}

// nystrom returns the coefficients of the centres that best fit all the samples (rows), which it takes a part at a
// time. What the centres cannot represent counts as noise.
func nystrom(c *gp.Covariance, nugget float64, points, values *mat.Dense) *mat.Dense {
	const part = 1024
	centres, size := gp.NewPosterior(c, leastNugget), c.Size()
	n, rank := values.Dims()
	gram, coefficients := mat.NewDense(size, size, nil), mat.NewDense(rank, size, nil)
	for rows := range slices.Chunk(method.All(n), part) {
		features := centres.Whiten(method.Rows(points, rows))
		blas64.Syrk(blas.Trans, 1, features.RawMatrix(), 1, kernel.Symmetric(gram))
		kernel.Mul(coefficients, 1, blas.Trans, method.Rows(values, rows), blas.NoTrans, features)
	}
	factor := mat.NewDense(size, size, nil)
	kernel.RidgeCholesky(factor, nugget+max(1-mat.Trace(gram)/float64(n), 0), func() { factor.Copy(gram) })
	blas64.Trsm(blas.Right, blas.Trans, 1, kernel.Triangle(factor), coefficients.RawMatrix())
	blas64.Trsm(blas.Right, blas.NoTrans, 1, kernel.Triangle(factor), coefficients.RawMatrix())
	kernel.MulLower(coefficients, blas.NoTrans, centres.Inverse)
	return coefficients
}
