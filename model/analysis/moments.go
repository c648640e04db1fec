package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
)

// moments are those of an output's scores, with the errors of sampling them.
type moments struct {
	mean                     []float64
	covariance               *mat.SymDense
	meanError, varianceError float64
}

// momentsOf returns the moments of the scores (columns) at a cloud's points (rows), and spoils the scores.
// The scatter of several replicates gives the errors.
func momentsOf(scores *mat.Dense, parts int) moments {
	n, width := scores.Dims()
	mo := moments{mean: make([]float64, width), covariance: mat.NewSymDense(width, nil)}
	errorOfMean := func(values []float64) float64 {
		if parts == 1 {
			return 0
		}
		var means []float64
		for part := range slices.Chunk(values, n/parts) {
			means = append(means, stat.Mean(part, nil))
		}
		return scatter(means)
	}
	column := make([]float64, n)
	for mode := range width {
		mat.Col(column, mode, scores)
		// The second pass finds what the first lost to rounding, which matters under a large mean.
		for range 2 {
			mean := stat.Mean(column, nil)
			mo.mean[mode] += mean
			floats.AddConst(-mean, column)
		}
		scores.SetCol(mode, column)
		mo.meanError = math.Hypot(mo.meanError, errorOfMean(column))
	}
	mo.covariance.SymOuterK(1/float64(n), scores.T())
	mo.varianceError = errorOfMean(squaredDistances(scores, make([]float64, width)))
	return mo
}

// squaredDistances returns that of each row from a centre.
func squaredDistances(scores *mat.Dense, centre []float64) []float64 {
	distances := make([]float64, scores.RawMatrix().Rows)
	for j := range distances {
		for mode, score := range scores.RawRowView(j) {
			distances[j] += square(score - centre[mode])
		}
	}
	return distances
}

// relativeDistances returns the squared distance of each row from the mean, over the variance. So its square cannot
// overflow.
func (mo moments) relativeDistances(scores *mat.Dense) []float64 {
	distances := squaredDistances(scores, mo.mean)
	if variance := mo.covariance.Trace(); variance > 0 {
		for j := range distances {
			distances[j] /= variance
		}
	}
	return distances
}

func square(x float64) float64 { return x * x }

// A field is worked on so many values at a time, since its modes can take gigabytes.
const strip = 1024

func (s *Summary) setMoments(e *model.Expansion, mo moments) {
	if s.Variance = mo.covariance.Trace(); !e.IsField() {
		s.Mean = &mo.mean[0]
		return
	}
	s.MeanField, s.VarianceField = slices.Clone(e.Offset), make([]float64, e.Width())
	covariance := mat.DenseCopyOf(mo.covariance) // Only a dense product is vectorised.
	var spread mat.Dense
	for from := 0; from < e.Width() && e.Rank() > 0; from += strip {
		to := min(from+strip, e.Width())
		modes := e.Modes.Slice(0, e.Rank(), from, to).(*mat.Dense)
		spread.Reset()
		spread.Mul(covariance, modes)
		spread.MulElem(&spread, modes)
		for mode, score := range mo.mean {
			floats.AddScaled(s.MeanField[from:to], score, modes.RawRowView(mode))
			floats.Add(s.VarianceField[from:to], spread.RawRowView(mode))
		}
	}
	for i, v := range s.VarianceField {
		s.VarianceField[i] = max(v, 0)
	}
}

// holdToLimits corrects the moments of a field's values, which came from its scores, for what its limits cut off at
// some points.
func (s *Summary) holdToLimits(of *subject, scores *mat.Dense) {
	for i := 0; of.Limits != nil && i < len(s.MeanField); i++ {
		free := of.values(i, scores)
		freeMean, freeVariance := stat.PopMeanVariance(free, nil)
		mean, variance := stat.PopMeanVariance(of.held(free), nil)
		s.MeanField[i] = of.hold(s.MeanField[i] + mean - freeMean)
		if freeVariance > 0 {
			s.VarianceField[i] *= variance / freeVariance
		}
	}
}
