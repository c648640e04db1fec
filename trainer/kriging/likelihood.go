package kriging

import (
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/gp"
)

// block is some of the samples, with the memory for their marginal likelihood.
// The likelihood of all is the product of the blocks'.
type block struct {
	// points and values have a column for each sample.
	points, values *mat.Dense

	covariance gp.Covariance
	// inverse is that of the covariance's Cholesky factor.
	inverse *mat.Dense
	// The lower triangle of slopes holds what the correlations' derivatives are made from: those in the squared
	// distance for a radial covariance, and the correlations themselves for a product.
	slopes *mat.Dense
	// The residuals from the mean have a row for each of the values'. Whitened is the inverse factor times them, and
	// weights the inverse covariance times them.
	whitened, weights *mat.Dense
	// misfit is the residuals' squared Mahalanobis norm.
	misfit, logDeterminant float64

	*scratch
}

// scratch is a block's working memory, which passes from one fit to the next.
type scratch struct{ jacobian, operands, images, change kernel.Buffer }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newBlock(points, values *mat.Dense) *block {
	rank, n := values.Dims()
	return &block{
		points: points, values: values, inverse: kernel.NewMatrix(n, n), slopes: kernel.NewMatrix(n, n),
		whitened: mat.NewDense(rank, n, nil), weights: mat.NewDense(rank, n, nil), scratch: scratches.Get().(*scratch),
	}
}

func (b *block) size() int { return b.points.RawMatrix().Cols }

func (b *block) radial() bool { return b.covariance.Radial != nil }

// factor factors the covariance, and reports whether it is positive definite.
func (b *block) factor(prior gp.Prior, nugget float64) bool {
	if b.covariance.Reset(prior, b.points); b.radial() {
		b.covariance.Among(b.inverse, b.slopes)
	} else {
		b.covariance.Among(b.slopes, nil)
		for i := range b.size() {
			copy(b.inverse.RawRowView(i), b.slopes.RawRowView(i)[:i+1])
		}
	}
	if kernel.Enlarge(b.inverse, 0, nugget); !kernel.InvertCholesky(b.inverse) {
		return false
	}
	logs := b.change.Vector(b.size())
	for i := range logs {
		logs[i] = b.inverse.At(i, i)
	}
	kernel.Log(logs)
	b.logDeterminant = -2 * floats.Sum(logs)
	return true
}

// solve takes the values about their generalised least-squares means.
func (b *block) solve(values *mat.Dense) {
	scratch := b.change.Matrix(2, b.size())
	ones, whitenedOnes := scratch.RawRowView(0), scratch.RawRowView(1)
	for i := range ones {
		ones[i] = 1
	}
	kernel.Mul(rowsOf(scratch, 1, 2), 0, blas.NoTrans, rowsOf(scratch, 0, 1), blas.Trans, b.inverse)
	kernel.Mul(b.whitened, 0, blas.NoTrans, values, blas.Trans, b.inverse)
	_, b.misfit = centre(b.whitened, whitenedOnes)
	kernel.Mul(b.weights, 0, blas.NoTrans, b.whitened, blas.NoTrans, b.inverse)
}

// centre takes from each row of whitened values its least-squares multiple of the whitened ones.
// It returns those multiples, and the sum of the squares that are left.
func centre(whitened *mat.Dense, ones []float64) (means []float64, misfit float64) {
	means = make([]float64, whitened.RawMatrix().Rows)
	for k := range means {
		row := whitened.RawRowView(k)
		means[k] = kernel.Dot(ones, row) / kernel.Dot(ones, ones)
		kernel.Axpy(-means[k], ones, row)
		misfit += kernel.Dot(row, row)
	}
	return means, misfit
}

// precisions returns the diagonal of the covariance's inverse. A weight over it is a leave-one-out residual.
func (b *block) precisions() []float64 {
	return (&gp.Posterior{Covariance: &b.covariance, Inverse: b.inverse}).Precisions()
}

// differentiate returns the derivatives of (logDeterminant + misfit / scale) / 2 in each feature's value (rows) at
// each sample, in each feature's share, and in the nugget. It spoils the inverse factor.
func (b *block) differentiate(scale float64) (byValue *mat.Dense, byShare []float64, byNugget float64) {
	// That in the covariance of two samples is the entry of this matrix. It is half that on the diagonal.
	pulls, c, n := b.inverse, &b.covariance, b.size()
	kernel.LowerGram(pulls)
	for i := range n {
		row := pulls.RawRowView(i)[:i+1]
		for mode := range b.weights.RawMatrix().Rows {
			weights := b.weights.RawRowView(mode)
			kernel.Axpy(-weights[i]/scale, weights[:i+1], row)
		}
		byNugget, row[i] = byNugget+row[i]/2, 0
		kernel.MulTo(row[:i], row[:i], b.slopes.RawRowView(i)[:i])
	}
	features := len(c.Features)
	byValue, byShare = b.change.Matrix(features, n), make([]float64, features)
	if b.radial() {
		operands, images := b.operands.Matrix(features+1, n), b.images.Matrix(features+1, n)
		operands.Copy(c.Radial)
		fill(operands.RawRowView(features), 1)
		kernel.Mirror(pulls)
		kernel.Mul(images, 0, blas.NoTrans, operands, blas.NoTrans, pulls)
		for k := range features {
			differences(byValue.RawRowView(k), c.Values(k), images.RawRowView(features), images.RawRowView(k))
		}
		return byValue, byShare, byNugget
	}
	byValue.Zero()
	scratch := make([]float64, c.Scratch())
	for i := range n {
		point, row := c.Centre(i, scratch), pulls.RawRowView(i)[:i]
		for k := range features {
			by := byValue.RawRowView(k)
			own, share := c.Factors.Slopes(k, by, row, point)
			by[i], byShare[k] = by[i]+own, byShare[k]+share
		}
	}
	return byValue, byShare, byNugget
}

// differences sets dst[i] to the sum over j of 2 (u[i] - u[j]) A[i, j] w[j], which has the derivative
// of a squared distance in it. It is given the products of A with w and with u w.
func differences(dst, u, plain, weighted []float64) {
	kernel.MulTo(dst, u, plain)
	kernel.Axpy(-1, weighted, dst)
	floats.Scale(2, dst)
}

// motions holds how each feature's values at the samples move with some parameters.
type motions struct {
	// jacobian has a row for each parameter. Those of the k-th feature are from starts[k] up to starts[k+1].
	jacobian *mat.Dense
	starts   []int
}

// sensitivities takes the sum, at each sample, of its correlations with the others times their weights. It returns the
// derivatives of those sums in the parameters, and in each feature's value at the sample alone and in its share (rows).
func (b *block) sensitivities(m motions, weights []float64) (byParameter, byValue, byShare *mat.Dense) {
	c, n, count := &b.covariance, b.size(), m.jacobian.RawMatrix().Rows
	features := len(c.Features)
	all := b.change.Matrix(count+2*features, n)
	byParameter, byValue = rowsOf(all, 0, count), rowsOf(all, count, count+features)
	byShare = rowsOf(all, count+features, count+2*features)
	all.Zero()
	kernel.Mirror(b.slopes)
	// A parameter moves each sample, and it moves the others from it.
	if b.radial() {
		b.moveRadial(byParameter, byValue, m, weights)
	} else {
		b.moveProduct(byParameter, byValue, byShare, m, weights)
	}
	own := b.operands.Vector(n)
	for k := range features {
		for p := m.starts[k]; p < m.starts[k+1]; p++ {
			kernel.MulTo(own, m.jacobian.RawRowView(p), byValue.RawRowView(k))
			kernel.Axpy(1, own, byParameter.RawRowView(p))
		}
	}
	return byParameter, byValue, byShare
}

// moveRadial sets the derivatives in each sample's own values, and what the others' motion
// adds to those in the parameters.
func (b *block) moveRadial(byOthers, byValue *mat.Dense, m motions, weights []float64) {
	c, features := &b.covariance, len(b.covariance.Features)
	// The operands are the weights, their product with each feature, and then a pair like that for each parameter.
	pair := func(p int) int { return 1 + features + 2*(p-m.starts[0]) }
	rows := pair(m.starts[features])
	operands, images := b.operands.Matrix(rows, b.size()), b.images.Matrix(rows, b.size())
	operands.SetRow(0, weights)
	for k := range features {
		kernel.MulTo(operands.RawRowView(1+k), weights, c.Values(k))
		for p := m.starts[k]; p < m.starts[k+1]; p++ {
			kernel.MulTo(operands.RawRowView(pair(p)), m.jacobian.RawRowView(p), weights)
			kernel.MulTo(operands.RawRowView(pair(p)+1), m.jacobian.RawRowView(p), operands.RawRowView(1+k))
		}
	}
	kernel.Mul(images, 0, blas.NoTrans, operands, blas.NoTrans, b.slopes)
	for k := range features {
		differences(byValue.RawRowView(k), c.Values(k), images.RawRowView(0), images.RawRowView(1+k))
		for p := m.starts[k]; p < m.starts[k+1]; p++ {
			differences(byOthers.RawRowView(p), c.Values(k), images.RawRowView(pair(p)), images.RawRowView(pair(p)+1))
			floats.Scale(-1, byOthers.RawRowView(p))
		}
	}
}

// moveProduct is moveRadial for a product, which also has shares.
func (b *block) moveProduct(byOthers, byValue, byShare *mat.Dense, m motions, weights []float64) {
	c, n := &b.covariance, b.size()
	pulls, byCentres := b.operands.Vector(n), b.images.Vector(n)
	scratch, jacobian, others := make([]float64, c.Scratch()), m.jacobian.RawMatrix(), byOthers.RawMatrix()
	for i := range n {
		point := c.Centre(i, scratch)
		kernel.MulTo(pulls, b.slopes.RawRowView(i), weights)
		for k := range c.Features {
			clear(byCentres)
			byValue.RawRowView(k)[i], byShare.RawRowView(k)[i] = c.Factors.Slopes(k, byCentres, pulls, point)
			// The first parameter is the share.
			for p := m.starts[k] + 1; p < m.starts[k+1]; p++ {
				others.Data[p*others.Stride+i] = kernel.Dot(byCentres, jacobian.Data[p*jacobian.Stride:][:n])
			}
		}
	}
}

func rowsOf(a *mat.Dense, from, to int) *mat.Dense {
	return a.Slice(from, to, 0, a.RawMatrix().Cols).(*mat.Dense)
}

func fill(x []float64, value float64) {
	for i := range x {
		x[i] = value
	}
}
