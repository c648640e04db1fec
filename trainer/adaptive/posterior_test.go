package adaptive

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

func gaussian(random *rand.Rand, rows, columns int) *mat.Dense {
	a := mat.NewDense(rows, columns, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, a)
	return a
}

// The oracle is the textbook formula, through gonum's LU inverse.
func TestPosteriorMatchesTheFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, size := range map[string][3]int{"among samples": {50, 20, 1}, "among features": {15, 40, 3}, "in blocks": {6, 2*blockSize + 5, 2}} {
		n, m, noise := size[0], size[1], 0.3
		f, y := gaussian(random, n, m), gaussian(random, m, size[2])
		var h, inverse, want, residual mat.Dense
		h.Mul(f, f.T())
		for j := range n {
			h.Set(j, j, h.At(j, j)+noise)
		}
		if err := inverse.Inverse(&h); err != nil {
			t.Fatal(err)
		}
		want.Product(&inverse, f, y)
		residual.Mul(f.T(), &want)
		residual.Sub(y, &residual)
		logDeterminant, _ := mat.LogDet(&h)

		p := newPosterior(wholeSystem(f), noise, new(scratch))
		p.determine(new(scratch))
		coefficients, residuals := p.solve(y)
		if !mat.EqualApprox(coefficients, &want, 1e-10) || !mat.EqualApprox(residuals, &residual, 1e-10) {
			t.Errorf("%s: wrong solution", name)
		}
		for what, pair := range map[string][2]float64{
			"determinant": {p.logDeterminant, logDeterminant + float64(m-n)*math.Log(noise)},
			"determined":  {p.determined[2], 1 - noise*inverse.At(2, 2)},
			"covariance":  {p.covariance().At(4, 1), noise * inverse.At(4, 1)},
			"freedom":     {p.freedom, float64(m-n) + noise*mat.Trace(&inverse)},
			"misfit":      {floats.Sum(p.misfits(y)), sumOfSquares(&want) + sumOfSquares(&residual)/noise},
		} {
			if math.Abs(pair[0]-pair[1]) > 1e-9*math.Abs(pair[1]) {
				t.Errorf("%s: %s is %g, want %g", name, what, pair[0], pair[1])
			}
		}
	}
}

func TestALargeSystemIsSolvedAlikeInParts(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	whole, y := wholeSystem(gaussian(random, 6*partSize+7, 400)), gaussian(random, 400, 2)
	parts := whole
	parts.height = partSize
	want, got := newPosterior(whole, 0.3, new(scratch)), newPosterior(parts, 0.3, new(scratch))
	wanted, _ := want.solve(y)
	if solved, _ := got.solve(y); got.height != partSize || !mat.EqualApprox(solved, wanted, 1e-12) {
		t.Errorf("parts of %d features give another solution", got.height)
	}
}

func TestWeighGivesTheSlopeOfTheEvidence(t *testing.T) {
	// One observation of a coefficient, with an error of variance 0.5, fitted under a prior variance of 2.
	const observed, wrong, fitted = 1.7, 0.5, 2
	determined := fitted / (fitted + wrong)
	s := statistics{variance: fitted, square: square(determined*observed) / fitted, determined: determined}
	evidence := func(predicted float64) (sum float64) {
		for _, c := range mixture {
			total := predicted*c.multiple + wrong
			sum += c.probability * math.Exp(-observed*observed/(2*total)) / math.Sqrt(total)
		}
		return math.Log(sum)
	}
	for _, predicted := range []float64{0.01, 1, 2.5} {
		slope := weigh([]candidate{{predicted: math.Log(predicted)}}, []statistics{s}, new(kernel.Buffer)).slopes[0]
		if want := (evidence(predicted*math.Exp(1e-5)) - evidence(predicted*math.Exp(-1e-5))) / 2e-5; math.Abs(slope-want) > 1e-8 {
			t.Errorf("at %g: slope %g, want %g", predicted, slope, want)
		}
	}
}
