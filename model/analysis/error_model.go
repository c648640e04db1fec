package analysis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model"
)

// survey is a small cloud, on which errors are worked out.
type survey struct {
	points *mat.Dense
	// cells has the nearest sample of each point. The points outside the trained range have one cell between them.
	cells []int
	// levels is the fewest values that the samples have of any continuous input.
	levels float64
}

func (a *Analyzer) newSurvey() *survey {
	const size, mostCells = 512, 1024
	c := a.cloud(size, 1)
	s := &survey{points: c.at(spaced(c.size, size)), levels: math.Inf(1)}
	s.cells = make([]int, s.points.RawMatrix().Rows)
	if a.drawn == nil {
		return s
	}
	for i := range a.model.Manifest.Inputs {
		if continuous(&a.model.Manifest.Inputs[i]) {
			s.levels = min(s.levels, float64(len(slices.Compact(sortedColumn(a.drawn, i)))))
		}
	}
	centres := listOf(a.drawn).at(spaced(a.drawn.RawMatrix().Rows, mostCells))
	standardized := mat.DenseCopyOf(a.model.Standardize(centres).T())
	var products mat.Dense
	products.Mul(a.model.Standardize(s.points).T(), standardized.T())
	lengths := squaredDistances(standardized, make([]float64, standardized.RawMatrix().Cols))
	for j := range s.cells {
		floats.AddScaled(products.RawRowView(j), -0.5, lengths)
		if s.cells[j] = floats.MaxIdx(products.RawRowView(j)); a.model.Extrapolates(s.points.RawRowView(j)) {
			s.cells[j] = mostCells
		}
	}
	return s
}

// modelError describes the simulator less the model, as a random field. Its deviation at each point is the model's
// own, scaled to the error bound. The fit has tied it down at each sample, so it is taken to have one sign
// throughout the cell of points that are nearest to a sample, and to be independent between cells.
type modelError struct {
	// The deviation at a point is scale times the model's, which counts up to most, plus even.
	scale, most, even float64
	// scores and deviations are those at the survey's points, and meanSquare is that of the deviations.
	scores     *mat.Dense
	deviations []float64
	meanSquare float64
	// coherence is the share of that mean square that does not average out over the distribution.
	coherence float64
	assumed   string
}

func (a *Analyzer) modelError(s *subject) *modelError {
	survey, o := a.survey(), s.output
	e := &modelError{scores: s.scores(survey.points), deviations: s.deviations(survey.points)}
	bound := *cmp.Or(o.Error.Bound, new(max(*cmp.Or(o.Error.Estimate, new(0.0)), 1))) * o.Error.Spread
	if o.Error.Bound == nil && bound > 0 {
		e.assumed = "There is no error bound, so the model is taken to be no nearer to the simulator than the mean is."
	}
	// Where the model knows nothing, the simulator is still taken to be within a few spreads of it.
	const spreads = 4
	e.scale, e.most = 1, spreads*max(o.Error.Spread, bound)
	e.calibrate(e.deviations)
	n := float64(len(e.deviations))
	if typical := floats.Norm(e.deviations, 2) / math.Sqrt(n); typical > 0 {
		// Under a distribution that reaches further than the samples, the error may well be larger than the bound.
		e.scale = max(bound/typical, 1)
	} else {
		e.even = bound
	}
	e.calibrate(e.deviations)
	e.meanSquare = floats.Dot(e.deviations, e.deviations) / n
	if e.meanSquare == 0 {
		return e
	}
	sums := make([]float64, slices.Max(survey.cells)+1)
	for j, cell := range survey.cells {
		sums[cell] += e.deviations[j] / n
	}
	// Rows that share a value of a continuous input are one test of it. Cells of random size have twice the
	// coherence of equal ones.
	tests := min(survey.levels, float64(max(cmp.Or(o.HeldOut, o.Samples), 1)))
	e.coherence = min(max(floats.Dot(sums, sums)/e.meanSquare, 2/tests)+systematic(s.HeldOut)/square(normalLimit), 1)
	return e
}

// calibrate turns the model's deviations into those of its error.
func (e *modelError) calibrate(deviations []float64) {
	for j, deviation := range deviations {
		deviations[j] = e.scale*min(deviation, e.most) + e.even
	}
}

// systematic returns the share of the held-out residuals that is a shift or a stretch of the prediction, as shrinkage
// leaves.
func systematic(h model.HeldOut) float64 {
	residuals := floats.SubTo(make([]float64, len(h.Actual)), h.Actual, h.Predicted)
	meanSquare := floats.Dot(residuals, residuals) / float64(len(residuals))
	share := square(stat.Mean(residuals, nil)) / meanSquare
	if !(share >= 0) {
		return 0
	}
	if stretch := square(stat.Correlation(residuals, h.Predicted, nil)); stretch > 0 {
		share += (1 - share) * stretch
	}
	return share
}

func (e *modelError) ofMean() float64 { return normalLimit * math.Sqrt(e.coherence*e.meanSquare) }

// ofVariance returns the error from the covariance of the model with its error, which is largest where both are large
// together.
func (e *modelError) ofVariance(mo moments) float64 {
	var together float64
	for j, distance := range mo.relativeDistances(e.scores) {
		together += distance * square(e.deviations[j]) / float64(len(e.deviations))
	}
	return 2 * normalLimit * math.Sqrt(e.coherence*max(together, e.meanSquare)) * math.Sqrt(mo.covariance.Trace())
}

// negligible returns a relative error of sampling that is lost beside the model's.
func (e *modelError) negligible() float64 {
	variance := momentsOf(mat.DenseCopyOf(e.scores), 1).covariance.Trace()
	if variance == 0 {
		return 0
	}
	return min(e.ofMean()/math.Sqrt(variance)/4, 0.005)
}

// averaged returns the share of an error that is left where it acts on a region of some probability, and not all one
// way.
func (e *modelError) averaged(probability float64) float64 {
	if probability <= 4*e.coherence {
		return 1
	}
	return 2 * math.Sqrt(e.coherence/probability)
}
