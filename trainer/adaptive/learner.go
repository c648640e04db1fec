package adaptive

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

// learner is the state of the search: the variables, the index set, and what is believed of the coefficients.
type learner struct {
	axes []method.Axis
	// points are the stencil's. Its observations are the samples of the linear system.
	points  *mat.Dense
	stencil *method.Stencil
	// variables are the inputs, perhaps warped, and then the ridges.
	variables []basis.Variable
	pool      []candidate
	prior     *prior
	// noise is the variance of all that the pool does not explain, and leastNoise its floor.
	noise, leastNoise float64
	// precisions has that of each kind of observation, times noise. It is nil with no derivatives.
	precisions []float64

	plain, target target
	// transforms is nil if the output is fitted as it is.
	transforms         *transforms
	heteroscedasticity float64
	// weights has the root of each observation's relative precision, or is nil where they are all 1.
	weights []float64

	rounds int
	// together is about the most terms that a round fits together.
	together int
	// cost is the negative log evidence of the last fit.
	cost float64
	// freedom is the number of samples that it had to spare.
	freedom float64
	// screening holds a scalar's last residuals, weighted, to screen new terms against.
	screening []float64
	scratch   *scratch
}

// scratch is memory that learners which come from one another share, so they must take turns.
type scratch struct {
	features, inverse, spare, cofactors kernel.Buffer
	pool                                []candidate
	covariates                          covariates
	known                               keys
	order                               []int64
	term                                kernel.Buffer
	// table has the variables at the points, from tabulate until they change. otherTable is for short uses.
	table, otherTable basis.Table
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newLearner(p *method.Problem, room *scratch) *learner {
	l := &learner{
		axes: slices.Clone(p.Axes), prior: newPrior(len(p.Axes)), heteroscedasticity: 0.5,
		// A declared error is a rough figure, so the samples may halve its variance.
		noise: max(1e-3, square(p.Noise)), leastNoise: max(square(p.Noise)/2, 1e-28),
		scratch: room, together: firstTogether,
	}
	for k := range l.axes {
		if axis := &l.axes[k]; axis.OpenBelow() || axis.OpenAbove() {
			*axis = asUniform(*axis, p.Points.RawRowView(k))
		}
		l.variables = append(l.variables, l.axes[k].Variable)
	}
	if p.Raw != nil {
		l.transforms = newTransforms(p.Raw)
	}
	if len(p.Derivatives) > 0 {
		l.precisions = firstPrecisions(len(p.Axes))
	}
	const fewestRuns = 8
	runs := p.Points.RawMatrix().Cols
	l.see(p, method.Some(runs, max(blockSize*runs/(runs+len(p.Derivatives)), fewestRuns)))
	return l
}

// see makes the learner work on the problem's samples at the given indices, or on all if there are none.
func (l *learner) see(p *method.Problem, indices []int) {
	runs := method.Runs{Points: p.Points, Values: p.Values, Derivatives: p.Derivatives}
	if indices != nil {
		runs = runs.At(indices)
	}
	l.stencil = method.NewStencil(runs.Points, runs.Derivatives)
	l.points, l.screening = l.stencil.Points, nil
	l.plain = target{values: l.stencil.Values(runs.Values, p.Scaling), gain: 1}
	if l.transforms != nil {
		if l.transforms.raw, l.transforms.stencil = p.Raw, l.stencil; indices != nil {
			l.transforms.raw = method.Pick(p.Raw, indices)
		}
	}
	l.keepTransform()
}

// keepTransform applies the last transform to new samples, unless one of them is past its singularity.
func (l *learner) keepTransform() {
	next := l.plain
	if s := l.target.scaling; s != nil {
		if transformed := l.transforms.target(s.Transform.Kind, s.Transform.Shift); transformed.values != nil {
			next = transformed
		}
	}
	l.setTarget(next)
}

func (l *learner) tabulate() { l.scratch.table.Reset(l.variables, l.points) }

func (l *learner) samples() int { return l.plain.values.RawMatrix().Rows }

// width returns the number of points, which is more than that of the samples where some are derivatives.
func (l *learner) width() int { return l.points.RawMatrix().Cols }

func (l *learner) scalar() bool { return l.plain.values.RawMatrix().Cols == 1 }

// exact reports whether the fit is too near rounding for finite differences to improve it.
func (l *learner) exact() bool { return l.noise < 1e-16 }

func (l *learner) clone() *learner {
	c := *l
	c.pool, c.prior = slices.Clone(l.pool), l.prior.clone()
	if l.transforms != nil {
		c.transforms = new(*l.transforms)
	}
	return &c
}

// deviations returns the prior standard deviation of the constant and of each candidate.
func (l *learner) deviations() []float64 {
	deviations := append(make([]float64, 0, 1+len(l.pool)), 0)
	for j := range l.pool {
		deviations = append(deviations, plausible(l.pool[j].logVariance())/2)
	}
	kernel.Exp(deviations)
	return deviations
}

// round renews the index set, fits it, and learns from the fit.
// Shaping lets it also change the variables and the transform.
func (l *learner) round(shaping bool) {
	l.tabulate()
	l.grow(l.budget())
	shaping = shaping && l.scalar() && !l.exact()
	var tangents []tangent
	if shaping {
		tangents = l.tangents(l.rounds >= warpsFrom)
	}
	deviations, head := l.deviations(), l.head()
	p := newPosterior(l.system(l.pool, deviations[:1+head], tangents), l.noise, l.scratch)
	p.determine(l.scratch)
	// The tangents' priors are centred on no warp at all, which shifts the values.
	var offsets []float64
	if tangents != nil {
		offsets = make([]float64, l.samples())
		for _, t := range tangents {
			kernel.Axpy(t.offset, t.values, offsets)
		}
	}
	// The transform is chosen first, so that the tangents' steps suit it.
	transforming := shaping && l.transforms != nil && l.rounds >= transformsFrom
	if transforming {
		l.target = l.chooseTransform(p, offsets)
	}
	coefficients, residuals := p.solve(l.weighted(l.target.values, offsets))
	l.freedom = p.freedom
	misfit := sumOfSquares(coefficients) + sumOfSquares(residuals)/p.noise
	l.cost = (p.logDeterminant+misfit)/2 + l.prior.negativeLogDensity() + float64(l.samples())*l.target.meanLogSlope
	l.cost += l.costOfKinds()

	l.learnNoise(p, residuals)
	if l.prior.ridges > 0 {
		// A ridge's polynomials are nearly dependent at the samples.
		// With less noise, rounding would decide their tails.
		l.noise = max(l.noise, 1e-15*float64(l.samples()))
	}
	all := make([]statistics, head, len(l.pool))
	for j := range all {
		all[j] = l.pool[j].note(deviations[j+1], coefficients.RawRowView(j+1), p.determined[j+1])
	}
	if head < len(l.pool) {
		all = append(all, l.fitTail(l.pool[head:], deviations[head:], p, residuals)...)
	}
	l.learnVariances(all)
	if l.scalar() {
		l.screening = elements(l.weighted(residuals, nil))
	}
	if transforming {
		l.learnHeteroscedasticity(p, elements(residuals))
	}
	if transforming || l.precisions != nil {
		l.setTarget(l.target)
	}
	l.move(tangents, elements(coefficients)[1+head:])
	l.rounds++
}

// learnVariances regresses what the samples say of the coefficients on the
// covariates, and then lets each term depart from what its covariates predict.
func (l *learner) learnVariances(all []statistics) {
	var diagonal []float64
	l.scratch.covariates.reset(l.prior, l.pool)
	for range 2 {
		diagonal = l.prior.regress(&l.scratch.covariates, weigh(l.pool, all, &l.scratch.spare))
		l.predictVariances()
	}
	l.prior.loosen(diagonal)
	const temper = 0.7
	multiples := weigh(l.pool, all, &l.scratch.spare).multiples
	kernel.Log(multiples)
	for j, logarithm := range multiples {
		// All terms move at once, each as if the others stood still, so each goes only part of the way.
		l.pool[j].excess = temper * logarithm
	}
}

// predictVariances applies the effects to the covariates, which must be the pool's.
func (l *learner) predictVariances() {
	x, predicted := &l.scratch.covariates, l.scratch.spare.Vector(len(l.pool))
	x.predict(predicted, l.prior.effects, x.links)
	for j := range l.pool {
		l.pool[j].predicted = predicted[j]
	}
}
