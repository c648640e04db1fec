package adaptive

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/trainer/method"
)

// target is the output as it is fitted. A transformed one is scaled so that
// the map from the problem's values has a Jacobian of 1, which makes the
// evidence for different transforms comparable. Where that would leave the
// values far smaller than the prior expects, they are magnified, and the evidence allows for it.
type target struct {
	values *mat.Dense
	// scaling is nil for no transform.
	// The values are then the problem's; otherwise, gain times those under the scaling.
	scaling *method.Scaling
	gain    float64
	// logSlopes is the log of the derivative of the problem's values in these, at each sample, less its mean.
	logSlopes []float64
	// meanLogSlope is that mean. It is 0 unless the values were magnified.
	meanLogSlope float64
}

// transforms searches the logarithms and reciprocals of a shifted output. A
// shift is given by its curvature: the output's deviation over the distance
// from the shift to its mean. Curvature 0 is no transform.
type transforms struct {
	raw             []float64
	stencil         *method.Stencil
	mean, deviation float64
	// The curvatures between lowest and highest keep the singularity clear of the values.
	lowest, highest float64
	// oneSign says that the plain logarithm and reciprocal exist.
	oneSign  bool
	searches [2]search
}

// search follows the best curvature of one kind of transform.
type search struct {
	kind            recipe.Transform
	curvature, step float64
}

func newTransforms(raw []float64) *transforms {
	t := &transforms{raw: raw}
	t.mean, t.deviation = stat.PopMeanStdDev(raw, nil)
	low, high := floats.Min(raw), floats.Max(raw)
	margin := 0.05 * (high - low)
	t.lowest, t.highest = -t.deviation/(high+margin-t.mean), t.deviation/(t.mean+margin-low)
	// Far from zero, the plain transforms are as good as linear and would only lose digits.
	t.oneSign = (low > 0 || high < 0) && t.deviation > minCurvature*math.Abs(t.mean)
	step := min(-t.lowest, t.highest) / 2
	t.searches = [2]search{{recipe.TransformLog, 0, step}, {recipe.TransformReciprocal, 0, step}}
	return t
}

const minCurvature = 1e-4

// The log evidence by which a transform must beat none.
const plainPenalty, shiftedPenalty = 3, 10

// target returns the output under a transform. It has no values if one is past the singularity.
func (t *transforms) target(kind recipe.Transform, shift float64) target {
	values, scaling := method.Transformed(t.raw, kind, shift)
	if values == nil || scaling.Scale == 0 {
		return target{}
	}
	logSlopes := make([]float64, len(t.raw))
	for i, y := range t.raw {
		logSlopes[i] = math.Abs(y - shift)
	}
	// The slope is the scale times the distance from the shift, or times its square.
	if kernel.Log(logSlopes); kind == recipe.TransformReciprocal {
		floats.Scale(2, logSlopes)
	}
	floats.AddConst(math.Log(scaling.Scale)-math.Log(t.deviation), logSlopes)
	values, logSlopes = t.stencil.Values(values, scaling), t.stencil.Spread(logSlopes)
	mean := stat.Mean(logSlopes, nil)
	floats.AddConst(-mean, logSlopes)
	// An output that spans many decades is nearly always tiny beside its own deviation.
	const leastLogGain = -5
	logGain := max(mean, leastLogGain)
	floats.Scale(math.Exp(logGain), elements(values))
	return target{values, &scaling, math.Exp(logGain), logSlopes, mean - logGain}
}

// trial is a transform that is tried. It has no values if it does not exist.
type trial struct {
	target
	// cost is the negative log evidence, up to a constant.
	cost, penalty float64
}

// chooseTransform returns the transform that the last fit's prior explains
// best, if it is clearly better than none, and also predicts better in the
// output's own units: the likelihood alone would reward a transform for
// squeezing a plateau of the output.
func (l *learner) chooseTransform(p *posterior, offsets []float64) target {
	t, trials := l.transforms, []trial{{target: l.plain}}
	try := func(kind recipe.Transform, curvature float64) {
		candidate := l.plain
		if math.Abs(curvature) >= minCurvature {
			candidate = t.target(kind, t.mean-t.deviation/curvature)
		}
		trials = append(trials, trial{target: candidate, penalty: shiftedPenalty})
	}
	// Each search takes one step of successive parabolic interpolation.
	for i := range t.searches {
		s := &t.searches[i]
		s.curvature = min(max(s.curvature, t.lowest+s.step), t.highest-s.step)
		for _, side := range []float64{-1, 0, 1} {
			try(s.kind, s.curvature+side*s.step)
		}
	}
	for i := 0; t.oneSign && i < len(t.searches); i++ {
		trials = append(trials, trial{target: t.target(t.searches[i].kind, 0), penalty: plainPenalty})
	}
	l.setCosts(trials, p, offsets)
	for i := range t.searches {
		s, around := &t.searches[i], trials[1+3*i:]
		s.move(around[0].cost, around[1].cost, around[2].cost, t.lowest, t.highest)
		try(s.kind, s.curvature)
	}
	l.setCosts(trials[len(trials)-len(t.searches):], p, offsets)

	byTotal := func(a, b trial) int { return cmp.Compare(a.cost+a.penalty, b.cost+b.penalty) }
	best := slices.MinFunc(trials, byTotal).target
	guarded := best.scaling != nil && l.rounds >= guardFrom
	if guarded && l.heldOutError(p, best, offsets) > l.heldOutError(p, l.plain, offsets) {
		return l.plain
	}
	return best
}

// setCosts fits all the trials together, since a large system is slow to pass through.
func (l *learner) setCosts(trials []trial, p *posterior, offsets []float64) {
	values := mat.NewDense(l.samples(), len(trials), nil)
	for i, t := range trials {
		if t.values != nil {
			values.SetCol(i, elements(l.weighted(t.values, offsets)))
		}
	}
	for i, misfit := range p.misfits(values) {
		t := &trials[i]
		if t.cost = math.Inf(1); t.values != nil && !math.IsNaN(misfit) {
			t.cost = float64(l.samples()) * (math.Log(misfit)/2 + t.meanLogSlope)
		}
	}
}

// move goes towards the bottom of the parabola through the costs at the curvature and a step to either side.
func (s *search) move(below, at, above, lowest, highest float64) {
	steps := math.Copysign(3, below-above)
	if bowl := below - 2*at + above; bowl > 0 && !math.IsInf(bowl, 0) {
		steps = within((below-above)/(2*bowl), 3)
	}
	s.curvature = min(max(s.curvature+steps*s.step, lowest), highest)
	s.step = min(max(math.Abs(steps), 0.25)*s.step, (highest-lowest)/8)
}

// heldOutError returns the sum of squared leave-one-out residuals, in the problem's units, to first order.
func (l *learner) heldOutError(p *posterior, t target, offsets []float64) (sum float64) {
	_, residuals := p.solve(l.weighted(t.values, offsets))
	for i := range p.samples {
		row, scale := residuals.RawRowView(i), 1/p.slack[i]
		if l.weights != nil {
			scale /= l.weights[i]
		}
		if t.scaling != nil {
			scale *= math.Exp(t.logSlopes[i] + t.meanLogSlope)
		}
		sum += floats.Dot(row, row) * scale * scale
	}
	return sum
}

// learnHeteroscedasticity takes a Newton step on the heteroscedasticity. Measurement error is even in the
// user's units, which is a heteroscedasticity of 1; the terms left out are even in the
// transformed ones, which is 0.
func (l *learner) learnHeteroscedasticity(p *posterior, residuals []float64) {
	if l.weights == nil || l.target.scaling == nil {
		return
	}
	slope, curvature := 0.5-l.heteroscedasticity, 1.0
	for i, x := range l.target.logSlopes {
		seen := square(residuals[i]) / p.noise
		slope, curvature = slope-(seen-p.slack[i])*x, curvature+(seen+p.slack[i])*x*x
	}
	l.heteroscedasticity = min(max(l.heteroscedasticity+slope/curvature, 0), 1)
}

// setTarget fits the target from now on, with each sample weighted by its slope to the power of the heteroscedasticity.
func (l *learner) setTarget(t target) {
	l.target, l.weights = t, nil
	defer l.weighKinds()
	if t.scaling == nil {
		return
	}
	const widest = 5
	l.weights = make([]float64, len(t.logSlopes))
	for i, x := range t.logSlopes {
		l.weights[i] = within(l.heteroscedasticity*x, widest)
	}
	mean := stat.Mean(l.weights, nil)
	floats.AddConst(-mean, l.weights)
	kernel.Exp(l.weights)
}

// weighted returns a scalar output's values, plus any offsets, times the samples' weights.
func (l *learner) weighted(values *mat.Dense, offsets []float64) *mat.Dense {
	if l.weights == nil && offsets == nil {
		return values
	}
	column := slices.Clone(elements(values))
	if offsets != nil {
		floats.Add(column, offsets)
	}
	if l.weights != nil {
		floats.Mul(column, l.weights)
	}
	return mat.NewDense(len(column), 1, column)
}
