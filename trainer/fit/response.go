package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/field"
	"example.com/surrogate-operator/trainer/method"
)

// MinSamples is the fewest distinct points that a model is fitted to.
const MinSamples = 6

// largestSize and its reciprocal limit what is fitted, since errors are summed as squares, down to rounding level.
const largestSize = 1e140

// response is one output at the distinct points where it has a value. Its
// samples are numbered by their indices in points.
type response struct {
	*samples.Output
	// points are the design's points that have a value.
	points []int
	// designed says of each sample that a model suggested it.
	designed []bool
	// values has a row for each sample: the mean of its runs, as a scalar or as scores on a field's modes.
	values *mat.Dense
	// runs holds the same for each run of each sample.
	runs [][]run
	// reduction is a field's; it is nil for a scalar.
	reduction *field.Reduction
	// first holds the values of each sample's first run.
	first   [][]float64
	leftOut int
	// limits are declared or found, and low and high a scalar's.
	limits    *recipe.Limits
	low, high float64
	// spread is the root-mean-square distance from the mean, and 0 for a constant output.
	spread float64

	// derivatives are those that the fits use, and disagreeing names the inputs whose derivatives they do not.
	derivatives []method.Derivative
	disagreeing []string
	// others are further runs that the modes must span.
	others []run
	// lifted is nil unless cheaper runs help.
	lifted []lifted
	// sweeps has each sample's group, if learners are to thin them. There are then no lifted runs, which have no group.
	sweeps []int
}

// run is one row of the sample set.
type run struct {
	values []float64
	// outside is the squared norm of the part of a field that lies outside its modes.
	outside float64
}

func newResponse(d *design.Design, output *samples.Output, others ...[]float64) (*response, error) {
	r := &response{Output: output}
	var rows [][]float64
	var counts []int
	for p, at := range d.Rows {
		present := slices.DeleteFunc(method.Pick(output.Values, at), func(v []float64) bool { return v == nil })
		r.leftOut += len(at) - len(present)
		if len(present) > 0 {
			present = withoutCopies(present)
			r.first = append(r.first, present[0])
			r.points, rows, counts = append(r.points, p), append(rows, present...), append(counts, len(present))
		}
	}
	if len(r.points) < MinSamples {
		return nil, fault.Errorf(fault.TooFewSamples,
			"too few samples: there are %d distinct points; a model needs %d, and an error bound %d",
			len(r.points), MinSamples, bound.MinGroups)
	}
	r.designed = method.Pick(d.Designed, r.points)
	r.limits = findLimits(r.Limits, rows)
	if r.low, r.high = r.limits.Range(); r.Columns != nil {
		r.low, r.high = math.Inf(-1), math.Inf(1)
	}
	runs, err := r.reduce(slices.Concat(rows, others))
	if err != nil {
		return nil, err
	}
	if r.others = runs[len(rows):]; r.reduction != nil {
		r.reduction.Remainders = r.reduction.Remainders[:len(rows)]
	}
	r.values = mat.NewDense(len(r.points), len(runs[0].values), nil)
	for i, count := range counts {
		r.runs, runs = append(r.runs, runs[:count]), runs[count:]
		for _, one := range r.runs[i] {
			floats.AddScaled(r.values.RawRowView(i), 1/float64(count), one.values)
		}
	}
	if !onlyRounding(rows) {
		r.spread = r.measureSpread()
		if r.spread > largestSize || r.spread != 0 && r.spread < 1/largestSize || math.IsNaN(r.spread) {
			return nil, fault.Errorf(fault.LimitExceeded,
				"its values vary by less than 1e-140 or more than 1e140; give them in other units")
		}
	}
	return r, nil
}

// withoutCopies returns the fewest runs that have each result in the same share
// as the given ones. Copies of a file say nothing new, and would pass for
// measurements with no noise. But true repeats of a count or of a pass or fail are
// often equal too, and their mean depends on how often.
func withoutCopies(runs [][]float64) [][]float64 {
	slices.SortFunc(runs, slices.Compare)
	copies := len(runs)
	for i := 1; i < len(runs); i++ {
		if !slices.Equal(runs[i-1], runs[i]) {
			for rest := i; rest > 0; {
				copies, rest = rest, copies%rest
			}
		}
	}
	return method.Pick(runs, method.Spaced(len(runs), len(runs)/copies))
}

// meanOfRuns returns the mean of some runs' results.
// It is the same whatever their order, and however often all are copied.
func meanOfRuns(runs [][]float64) []float64 {
	runs = withoutCopies(runs)
	mean := make([]float64, len(runs[0]))
	for _, run := range runs {
		floats.AddScaled(mean, 1/float64(len(runs)), run)
	}
	return mean
}

// reduce gives a field's rows as scores on its modes.
func (r *response) reduce(rows [][]float64) ([]run, error) {
	runs := make([]run, len(rows))
	if r.Columns == nil {
		for i, row := range rows {
			runs[i].values = row
		}
		return runs, nil
	}
	var err error
	if r.reduction, err = field.Reduce(rows, r.Gram); err != nil {
		return nil, err
	}
	for i := range runs {
		runs[i].values = []float64{0}
		if r.reduction.Scores != nil {
			runs[i] = run{r.reduction.Scores.RawRowView(i), r.reduction.Remainders[i] * r.reduction.Remainders[i]}
		}
	}
	return runs, nil
}

// rounding is the relative error that a short computation leaves.
const rounding = 32 * 0x1p-52

// onlyRounding reports whether the rows differ by no more than that.
func onlyRounding(rows [][]float64) bool {
	for _, row := range rows {
		for k, v := range row {
			if math.Abs(v-rows[0][k]) > rounding*math.Abs(v) {
				return false
			}
		}
	}
	return true
}

// drawn returns the samples that may be held out.
func (r *response) drawn() []int {
	return slices.DeleteFunc(method.All(len(r.points)), func(i int) bool { return r.designed[i] })
}

// measureSpread takes the drawn samples alone, unless they are few or show none of what the others do.
func (r *response) measureSpread() float64 {
	indices := r.drawn()
	if len(indices) < bound.MinGroups || method.Standardize(method.Rows(r.values, indices)).Scale == 0 {
		indices = method.All(len(r.points))
	}
	mean := method.Standardize(method.Rows(r.values, indices)).Center
	distances := make([]float64, len(indices))
	for j, i := range indices {
		for _, one := range r.runs[i] {
			distances[j] = math.Hypot(distances[j], one.distance(mean))
		}
		distances[j] /= math.Sqrt(float64(len(r.runs[i])))
	}
	return floats.Norm(distances, 2) / math.Sqrt(float64(len(indices)))
}

func (r run) distance(predicted []float64) float64 {
	return math.Hypot(floats.Distance(r.values, predicted, 2), math.Sqrt(r.outside))
}

func (r *response) rank() int { return r.values.RawMatrix().Cols }

// limited holds a scalar within its limits. A field's scores pass as they are.
func (r *response) limited(score float64) float64 { return min(max(score, r.low), r.high) }

// runDistances returns the distance of each of a sample's runs from a prediction. It is 0 for a constant output.
func (r *response) runDistances(i int, predicted []float64) []float64 {
	if r.Columns == nil {
		predicted = []float64{r.limited(predicted[0])}
	}
	distances := make([]float64, len(r.runs[i]))
	for n := 0; r.spread > 0 && n < len(distances); n++ {
		distances[n] = r.runs[i][n].distance(predicted)
	}
	return distances
}

// square returns the mean of their squares.
func (r *response) square(i int, predicted []float64) float64 {
	distances := r.runDistances(i, predicted)
	return floats.Dot(distances, distances) / float64(len(distances))
}

// squares is square for each of the samples and its row of predictions.
func (r *response) squares(samples []int, predicted *mat.Dense) []float64 {
	squares := make([]float64, len(samples))
	for row, i := range samples {
		squares[row] = r.square(i, predicted.RawRowView(row))
	}
	return squares
}

// scatter returns the standard deviation of runs at the same point, or 0 if few points were run twice.
func (r *response) scatter() float64 {
	var sum, freedom float64
	for i, runs := range r.runs {
		if len(runs) > 1 {
			sum += r.square(i, r.values.RawRowView(i)) * float64(len(runs))
			freedom += float64(len(runs) - 1)
		}
	}
	if freedom < 5 {
		return 0
	}
	return math.Sqrt(sum / freedom)
}
