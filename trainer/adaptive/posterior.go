package adaptive

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// posterior is the ridge regression of values Y on a system,
//
//	minimise |U|^2 + |F' U - Y|^2 / noise,
//
// which is the posterior mean when the rows of U are standard normal a priori.
// It is solved among the samples, with F' F + noise I, or among the features,
// with F F' + noise I, whichever costs less.
type posterior struct {
	system
	noise        float64
	amongSamples bool
	// inverse is that of the Cholesky factor.
	inverse        *mat.Dense
	logDeterminant float64
	// determined is, for each feature, 0 where the prior decides its coefficient and 1 where the samples do.
	determined []float64
	// slack is, for each sample, one minus its leverage. Among the features it is their mean.
	slack []float64
	// freedom is the sum of slack: the samples less the effective number of coefficients.
	freedom float64
}

// newPosterior factors the system, raising the noise where rounding calls for it.
// The posterior lasts until the scratch space is next used.
func newPosterior(s system, noise float64, room *scratch) *posterior {
	p := &posterior{system: s, noise: noise}
	// With more features than samples, only the noise makes their matrix regular, and it must be well above rounding.
	p.amongSamples = s.samples <= blockSize &&
		(4*s.features > 5*s.samples || s.features > s.samples && noise < 1e-12*float64(s.samples))
	// A small system is quicker to hold than to make again for each product.
	const small = 1 << 20
	if !p.amongSamples || s.features*s.samples <= small {
		p.system = s.tall()
	}
	size, transpose := s.features, blas.NoTrans
	if p.amongSamples {
		size, transpose = s.samples, blas.Trans
	}
	p.inverse = room.inverse.Matrix(size, size)
	kernel.Jitter(kernel.InvertCholesky, p.inverse, 1, func(rounding float64) {
		p.each(func(f *mat.Dense, features, samples span) {
			beta := indicator(features.from+samples.from > 0)
			blas64.Syrk(transpose, 1, f.RawMatrix(), beta, kernel.Symmetric(p.inverse))
		})
		if p.amongSamples {
			p.noise = max(p.noise, rounding*mat.Trace(p.inverse))
		}
		kernel.Enlarge(p.inverse, 4*rounding, p.noise)
	})
	p.logDeterminant = float64(s.samples-size) * math.Log(p.noise)
	for i := range size {
		p.logDeterminant -= 2 * math.Log(p.inverse.At(i, i))
	}
	p.apportion()
	return p
}

// apportion shares the degrees of freedom among the features and the samples.
func (p *posterior) apportion() {
	size, _ := p.inverse.Dims()
	diagonal := make([]float64, size)
	kernel.AddSquares(diagonal, p.inverse)
	floats.Scale(p.noise, diagonal)
	p.determined = make([]float64, p.features)
	if !p.amongSamples {
		for j, x := range diagonal {
			p.determined[j] = max(1-x, 1e-13)
		}
		p.freedom = max(float64(p.samples)-floats.Sum(p.determined), 1e-3)
		p.slack = make([]float64, p.samples)
		floats.AddConst(p.freedom/float64(p.samples), p.slack)
		return
	}
	p.slack, p.freedom = diagonal, floats.Sum(diagonal)
}

// determine completes determined, which among the samples costs as much as the factor.
func (p *posterior) determine(room *scratch) {
	if !p.amongSamples {
		return
	}
	for from := 0; from < p.features; from += partSize {
		part := span{from, min(from+partSize, p.features)}
		whitened := room.spare.Matrix(part.size(), p.samples)
		whitened.Copy(p.tile(part, span{0, p.samples}))
		kernel.MulLower(whitened, blas.Trans, p.inverse)
		for j := range whitened.RawMatrix().Rows {
			row := whitened.RawRowView(j)
			p.determined[from+j] = min(max(kernel.Dot(row, row), 1e-200), 1)
		}
	}
}

// solve returns the coefficients U and the residuals Y - F' U.
func (p *posterior) solve(values *mat.Dense) (coefficients, residuals *mat.Dense) {
	if p.amongSamples {
		residuals = p.divide(values)
		coefficients = p.scores(1, residuals)
		floats.Scale(p.noise, elements(residuals))
		return coefficients, residuals
	}
	coefficients, residuals = p.divide(p.scores(1, values)), mat.DenseCopyOf(values)
	p.addValues(residuals, -1, coefficients)
	if p.noise < 1e-9 { // Refinement recovers the digits that the normal equations lose.
		slope := p.scores(1, residuals)
		kernel.Axpy(-p.noise, elements(coefficients), elements(slope))
		step := p.divide(slope)
		coefficients.Add(coefficients, step)
		p.addValues(residuals, -1, step)
	}
	return coefficients, residuals
}

// misfits returns the minimum of the ridge objective for each column of the values.
func (p *posterior) misfits(values *mat.Dense) []float64 {
	misfits := make([]float64, values.RawMatrix().Cols)
	if p.amongSamples {
		kernel.AddSquares(misfits, product(blas.NoTrans, p.inverse, values))
		return misfits
	}
	coefficients, residuals := p.solve(values)
	kernel.AddSquares(misfits, residuals)
	floats.Scale(1/p.noise, misfits)
	kernel.AddSquares(misfits, coefficients)
	return misfits
}

// simulate returns values (columns) of the model for the given coefficients, or else for ones
// that are drawn from the prior.
func (p *posterior) simulate(random *rand.Rand, draws int, coefficients *mat.Dense) *mat.Dense {
	if coefficients == nil {
		coefficients = normal(random, p.features, draws, 1)
	}
	values := normal(random, p.samples, draws, math.Sqrt(p.noise))
	p.addValues(values, 1, coefficients)
	return values
}

func normal(random *rand.Rand, rows, columns int, deviation float64) *mat.Dense {
	entries := make([]float64, rows*columns)
	for i := range entries {
		entries[i] = deviation * random.NormFloat64()
	}
	return mat.NewDense(rows, columns, entries)
}

// covariance returns that of the coefficients.
func (p *posterior) covariance() *mat.Dense {
	var root, covariance mat.Dense
	if !p.amongSamples {
		covariance.Scale(p.noise, product(blas.Trans, p.inverse, p.inverse))
		return &covariance
	}
	root.Mul(p.tile(span{0, p.features}, span{0, p.samples}), p.inverse.T())
	covariance.Mul(&root, root.T())
	covariance.Apply(func(i, j int, explained float64) float64 { return indicator(i == j) - explained }, &covariance)
	return &covariance
}

// divide multiplies by the inverse of the factored matrix.
func (p *posterior) divide(b *mat.Dense) *mat.Dense {
	return product(blas.Trans, p.inverse, product(blas.NoTrans, p.inverse, b))
}
