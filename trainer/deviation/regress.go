package deviation

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/method"
)

// prior returns the mean and the deviation of the k-th coefficient, of so many. They were chosen on the development
// suites of bench/accuracy.
func prior(k, count int) (mean, deviation float64) {
	switch k {
	case model.SignConstant:
		return 0, 1e3
	case model.SignVariance:
		return 0.4, 0.08
	case model.SignResiduals:
		return 0.5, 0.25
	case model.SignDisagreement:
		return 0.1, 0.1
	case model.SignLevel:
		return 0, 0.1
	case model.SignLevelSquared:
		return 0, 0.05
	default:
		return 0, 0.35 / math.Sqrt(float64(count-model.Signs))
	}
}

// regress sets the coefficients, and the ranges that the signs are held in.
func regress(d *model.Deviation, signs *mat.Dense, residuals []float64) {
	_, count := signs.Dims()
	d.Coefficients, d.Min, d.Max = make([]float64, count), make([]float64, count), make([]float64, count)
	for k := range count {
		column := mat.Col(nil, k, signs)
		d.Min[k], d.Max[k] = floats.Min(column), floats.Max(column)
	}
	// The variance falls further at the samples, and rises further away from them.
	d.Min[model.SignVariance], d.Max[model.SignVariance] = math.Log(d.Nugget), math.Log1p(d.Nugget)

	some := method.Spaced(len(residuals), mostTests)
	signs, residuals = method.Rows(signs, some), method.Pick(residuals, some)
	floats.AddConst(max(leastResidual*stat.Mean(residuals, nil), 1e-150), residuals)
	centred, centre := mat.DenseCopyOf(signs), make([]float64, count)
	for k := 1; k < count; k++ {
		centre[k] = stat.Mean(mat.Col(nil, k, signs), nil)
		d.Coefficients[k], _ = prior(k, count)
	}
	for i := range residuals {
		floats.Sub(centred.RawRowView(i), centre)
	}
	d.Coefficients[model.SignConstant] = math.Log(stat.Mean(residuals, nil))

	// Fisher scoring. The information does not depend on the coefficients, so it is factored once.
	var information mat.SymDense
	information.SymOuterK(1, centred.T())
	for k := range count {
		_, deviation := prior(k, count)
		information.SetSym(k, k, information.At(k, k)+1/(deviation*deviation))
	}
	var factor mat.Cholesky
	const steps, longest = 30, 1
	for ok, n := factor.Factorize(&information), 0; ok && n < steps; n++ {
		slope := make([]float64, count)
		for k := 1; k < count; k++ {
			mean, deviation := prior(k, count)
			// The prior is Student's t with 2 degrees of freedom, so that a strong effect is not shrunk.
			off := mean - d.Coefficients[k]
			slope[k] = off / (deviation*deviation + off*off/3)
		}
		for i, r := range residuals {
			row := centred.RawRowView(i)
			floats.AddScaled(slope, r*math.Exp(-floats.Dot(row, d.Coefficients))-1, row)
		}
		var step, change mat.VecDense
		_ = factor.SolveVecTo(&step, mat.NewVecDense(count, slope)) // It only warns of the condition.
		change.MulVec(centred, &step)
		floats.AddScaled(d.Coefficients, 0.7*min(1, longest/mat.Norm(&change, math.Inf(1))), step.RawVector().Data)
	}
	// A deviation must not fall as the samples get further away.
	d.Coefficients[model.SignVariance] = max(d.Coefficients[model.SignVariance], 0.05)
	d.Coefficients[model.SignConstant] -= floats.Dot(d.Coefficients, centre)
}
