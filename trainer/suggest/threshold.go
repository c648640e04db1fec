package suggest

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

// threshold aims at the probability of an event, by running where it is most in doubt whether the event holds.
//
// A model's members are weighted, and its deviation is measured, at drawn points, of which a rare event has none.
// So the runs are fitted again by one Gaussian process, whose own deviation narrows wherever a run is added.
type threshold struct {
	*space
	kernel    model.Kernel
	posterior *gp.Posterior
	// The margin is sign times the process's distance from level. scale is the process's variance,
	// and noise is the part of it that is in the runs and not in the simulator.
	sign, level, scale, noise float64
	// found says that the event holds at some run.
	found bool
	population
}

func newThreshold(
	ctx context.Context, s *space, output int, event analysis.Event, tolerance float64,
) (*threshold, error) {
	points, observed := s.observations(output)
	values := mat.NewDense(len(observed), 1, slices.Clone(observed))
	problem := &method.Problem{
		Points: mat.DenseCopyOf(s.standardize(points).T()), Values: values, Scaling: method.Standardize(values),
	}
	if problem.Scaling.Scale == 0 {
		return nil, fault.Errorf(fault.TooFewSamples,
			"%s has the same value in every run, so nothing says where it passes a threshold: "+
				"add runs, or model a quantity that varies, such as a margin", s.model.Manifest.Outputs[output].Name)
	}
	predictor, err := kriging.Learners()[0].Learn(ctx, problem)
	if err != nil {
		return nil, err
	}
	t := &threshold{space: s, kernel: predictor.Expansion.Blend.Kernels[0], sign: 1, level: event.Threshold}
	t.posterior = gp.NewPosterior(t.kernel.Covariance(), t.kernel.Nugget)
	if event.Below {
		t.sign = -1
	}
	t.found = slices.ContainsFunc(observed, func(y float64) bool { return t.sign*(y-t.level) > 0 })
	if s.model.Manifest.Outputs[output].Budget.Measurement > 0 {
		t.noise = t.posterior.Nugget
	}
	t.scale = t.variance()
	t.population = t.sample(tolerance)
	return t, ctx.Err()
}

// observations returns the points at which an output has a value, and those values.
func (s *space) observations(output int) (points [][]float64, values []float64) {
	observed := s.model.Expansions[output].Observed
	if len(observed) == 0 { // An artifact of format 1 has only its predictions of them.
		observed = s.model.PredictOutput(output, s.model.Points).RawMatrix().Data
	}
	for j, y := range observed {
		if !math.IsNaN(y) {
			points, values = append(points, s.model.Points.RawRowView(j)), append(values, y)
		}
	}
	return points, values
}

// variance returns the process's: the likeliest, or if it is larger, that which the errors at
// left-out centres call for.
func (t *threshold) variance() float64 {
	coefficients := t.kernel.Coefficients.RawRowView(0)
	var leftOut, likeliest float64
	for j, precision := range t.posterior.Precisions() {
		leftOut += coefficients[j] * coefficients[j] / precision
	}
	covariances := t.posterior.Rows(t.kernel.Centres)
	for j, c := range coefficients {
		likeliest += c * (kernel.Dot(covariances.RawRowView(j), coefficients) + t.posterior.Nugget*c)
	}
	return max(leftOut, likeliest) / float64(len(coefficients))
}

// margins returns by how much the event holds at each point, and the deviation of that.
func (t *threshold) margins(points [][]float64) (margins, deviations []float64) {
	for part := range slices.Chunk(points, 512) {
		rows := t.posterior.Rows(t.standardize(part))
		for j := range part {
			mean := t.kernel.Mean[0] + kernel.Dot(rows.RawRowView(j), t.kernel.Coefficients.RawRowView(0))
			margins = append(margins, t.sign*(mean-t.level))
		}
		kernel.MulLower(rows, blas.Trans, t.posterior.Inverse)
		for j := range part {
			unknown := max(variance(t.posterior, rows.RawRowView(j))-t.noise, 1e-300)
			deviations = append(deviations, math.Sqrt(t.scale*unknown))
		}
	}
	return margins, deviations
}

// Estimate is the probability of an event.
type Estimate struct {
	analysis.Probability
	// Unknowable is the part of the error that lies where the simulator fails, so that no run can remove it.
	Unknowable float64
	// Found says that the event holds at some run.
	Found bool
	// Checks is the number of runs that are still needed, whatever the error, to look for other regions of the event
	// and to test the process at the threshold. Until it is 0, the error speaks only of what the runs have hinted at.
	Checks int
}

// String gives the figures, and what they leave out.
func (e Estimate) String() string {
	text := fmt.Sprintf("%v ± %v at 95%% confidence", manifest.Round(e.Value, 3), manifest.RoundUp(e.Error, 2))
	if e.Checks > 0 {
		text += fmt.Sprintf(", if no region has been missed, which %d more runs will check", e.Checks)
	}
	return text
}

// widening multiplies the process's deviation, since its lengths are estimated too. `bench/suggest -development
// probability` calibrates it. reach is then the number of deviations that make a 95% limit.
const widening, reach = 1.5, 2 * widening

// estimate adds the error of the process and that of sampling. Until a run is in the event, and where the simulator
// fails, nothing tests the process, so it is moved to its limits everywhere at once.
func (t *threshold) estimate() Estimate {
	var p, square, gain, loss, hiddenGain, hiddenLoss float64
	for j, weight := range t.weights {
		holds := t.margin[j] > 0
		if holds {
			p, square = p+weight, square+weight*weight
		}
		if math.Abs(t.margin[j]) > reach*t.deviation[j] {
			continue
		}
		hidden := 0.0
		if t.model.Fails(t.points[j]) {
			hidden = weight
		}
		if holds {
			loss, hiddenLoss = loss+weight, hiddenLoss+hidden
		} else {
			gain, hiddenGain = gain+weight, hiddenGain+hidden
		}
	}
	sampling := reach * math.Sqrt(max(square-p*p/float64(len(t.weights)), 0))
	e := Estimate{Found: t.found, Unknowable: max(hiddenGain, hiddenLoss)}
	doubt := max(gain, loss)
	if t.found {
		doubt = max(t.shift(), e.Unknowable)
	}
	e.Value, e.Error = min(p, 1), min(math.Hypot(doubt, sampling), 1)
	return e
}

// shift returns the most by which the probability changes in 95% of draws of the process.
// Its errors at points that are far apart partly cancel, the more so the more inputs there are.
func (t *threshold) shift() float64 {
	const size, draws = 384, 400
	chances := make([]float64, len(t.weights))
	for j, weight := range t.weights {
		chances[j] = weight * math.Sqrt(distuv.UnitNormal.Survival(math.Abs(t.margin[j])/(widening*t.deviation[j])))
	}
	total := floats.Sum(chances)
	if !(total > 0) {
		return 0
	}
	some := resample(t.rng, chances, size)
	errors, shifts := t.errors(method.Pick(t.points, some), draws), make([]float64, draws)
	for draw := range shifts {
		for n, j := range some {
			if before, after := t.margin[j], t.margin[j]+widening*errors.At(draw, n); (before > 0) != (after > 0) {
				shifts[draw] += math.Copysign(t.weights[j]*total/(size*chances[j]), after)
			}
		}
		shifts[draw] = math.Abs(shifts[draw])
	}
	slices.Sort(shifts)
	return shifts[draws*95/100]
}

// errors returns draws (rows) of the process's error at the points.
func (t *threshold) errors(points [][]float64, draws int) *mat.Dense {
	coordinates := t.standardize(points)
	whitened, prior := t.posterior.Whiten(coordinates), gp.NewCovariance(t.kernel.Prior, coordinates).Rows(coordinates)
	explained, factor := mat.NewDense(len(points), len(points), nil), mat.NewDense(len(points), len(points), nil)
	kernel.Mul(explained, 0, blas.NoTrans, whitened, blas.Trans, whitened)
	// Rounding is relative to the prior's variance, which the posterior's may be far below.
	const rounding = 1e-12
	kernel.RidgeCholesky(factor, max(t.posterior.Nugget-t.noise, rounding), func() { factor.Sub(prior, explained) })
	errors := mat.NewDense(draws, len(points), nil)
	errors.Apply(func(int, int, float64) float64 { return math.Sqrt(t.scale) * t.rng.NormFloat64() }, errors)
	kernel.MulLower(errors, blas.Trans, factor)
	return errors
}

// doubtful draws points in proportion to the chance that the process has them on the wrong side.
func (t *threshold) doubtful(count int) [][]float64 {
	doubts := make([]float64, len(t.weights))
	for j, weight := range t.weights {
		// Far from any threshold, the tail of a normal distribution would leave no point a chance.
		u := math.Abs(t.margin[j]) / t.deviation[j] / widening
		doubts[j] = weight * (distuv.UnitNormal.Survival(u) + 1e-6/(1+u*u*u*u))
		if doubts[j] > 0 && t.model.Failures != nil {
			doubts[j] *= t.worth(t.points[j])
		}
	}
	return method.Pick(t.points, resample(t.rng, doubts, count))
}

// candidates has some from all over the distribution too, in case the doubt is all at points that have been run.
func (t *threshold) candidates() [][]float64 {
	return append(t.doubtful(candidateCount/2), t.draw(candidateCount/16)...)
}

func (t *threshold) stakes() ([][]float64, []stake) {
	return t.doubtful(referenceCount / 2), []stake{{&t.kernel.Process, slices.Repeat([]float64{1}, referenceCount/2)}}
}
