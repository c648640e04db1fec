package adaptive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/basis"
)

// How far each effect is expected to lie from its guess, in log variance.
var (
	shapeDeviations    = [shapeCovariates]float64{5, 3, 3, 1.5, 1, 2, 3, 3}
	variableDeviations = [variableCovariates]float64{2.5, 1.5, 1.5, 1.5, 1.5}
)

const pairDeviation = 1

// prior models the log variance of a term's coefficient as the sum of the
// effects of its covariates. After the covariates of shape and of each variable come
// those of each pair of variables that some term has joined.
type prior struct {
	inputs, ridges int
	// Each effect is normal a priori, with mean guess and precision precisions.
	effects, guess, precisions []float64
	// pairs[b][a] is the effect of the variables a < b together, or 0. A row is nil until it has one.
	pairs [][]int32
}

// newPrior expects the inputs to matter alike, and higher terms to be small.
func newPrior(inputs int) *prior {
	p := &prior{inputs: inputs, pairs: make([][]int32, inputs+maxRidges)}
	for _, deviation := range shapeDeviations {
		p.add(deviation)
	}
	for range inputs + maxRidges {
		for _, deviation := range variableDeviations {
			p.add(deviation)
		}
	}
	share := -math.Log(float64(inputs))
	p.expect(level, share)
	p.expect(interactions, share-2.5)
	p.expect(curvature, -3)
	p.expect(onRidge, -2)
	return p
}

func (p *prior) add(deviation float64) int32 {
	p.effects, p.guess = append(p.effects, 0), append(p.guess, 0)
	p.precisions = append(p.precisions, 1/square(deviation))
	return int32(len(p.effects) - 1)
}

func (p *prior) expect(effect int, value float64) { p.effects[effect], p.guess[effect] = value, value }

func (p *prior) clone() *prior {
	c := new(*p)
	c.effects, c.guess, c.precisions = slices.Clone(p.effects), slices.Clone(p.guess), slices.Clone(p.precisions)
	c.pairs = slices.Clone(p.pairs)
	for b, row := range c.pairs {
		c.pairs[b] = slices.Clone(row)
	}
	return c
}

// addRidge expects a new ridge variable to matter more than any input, and to be less smooth.
func (p *prior) addRidge() {
	ridge, top := p.inputs+p.ridges, 0.0
	for k := range p.inputs {
		top = max(top, p.effects[of(k, importance)])
	}
	p.effects[of(ridge, importance)] = top + 1
	p.expect(of(ridge, decay), 1)
	p.ridges++
}

// adopt returns the effect of the variables a < b together, which it makes if they have none.
func (p *prior) adopt(a, b int) int32 {
	if p.pairs[b] == nil {
		p.pairs[b] = make([]int32, b)
	}
	if p.pairs[b][a] == 0 {
		p.pairs[b][a] = p.add(pairDeviation)
	}
	return p.pairs[b][a]
}

// pairEffects returns the sum of those of a variable with each of a term's, which are others.
func (p *prior) pairEffects(term basis.Term, k int) (sum float64) {
	for _, f := range term {
		if row, a := p.pairs[max(f.Variable, k)], min(f.Variable, k); row != nil && row[a] != 0 {
			sum += p.effects[row[a]]
		}
	}
	return sum
}

// stem is a term that is about to get one more factor, with the sum of its own factors' and pairs' effects in that one.
type stem struct {
	term   basis.Term
	shape  shape
	effect float64
}

func (p *prior) stem(term basis.Term) stem {
	s := stem{term: term}
	for i, f := range term {
		s.shape = p.times(s.shape, f)
		s.effect += factorEffect(p.effects, f.Variable, kindOf(f.Degree, true)) + p.pairEffects(term[:i], f.Variable)
	}
	return s
}

// The log variance of a stem times a factor is the sum of three parts, which many candidates share: stemEffect,
// pairEffects and factorEffect.

// stemEffect depends on the factor's variable only by whether that is a ridge.
func (p *prior) stemEffect(s *stem, f basis.Factor) float64 {
	var x [shapeCovariates]float64
	p.describe(&x, p.times(s.shape, f))
	e := p.effects[:shapeCovariates]
	sum := x[0]*e[0] + x[1]*e[1] + (x[2]*e[2] + x[3]*e[3]) + (x[4]*e[4] + x[5]*e[5] + (x[6]*e[6] + x[7]*e[7]))
	return s.effect + sum
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// negativeLogDensity returns the negative log density of the effects, up to a constant.
func (p *prior) negativeLogDensity() (sum float64) {
	for i, effect := range p.effects {
		sum += square(effect-p.guess[i]) * p.precisions[i] / 2
	}
	return sum
}

// regress takes a damped Newton step on the effects, given the slope and the
// curvature of the log evidence in each term's log variance, which it spoils. It returns
// the diagonal of the Hessian.
func (p *prior) regress(x *covariates, e evidence) []float64 {
	n := len(p.effects)
	residual, diagonal := make([]float64, n), make([]float64, n)
	x.sum(residual, e.slopes, x.links)
	for i := range residual {
		residual[i] -= p.precisions[i] * (p.effects[i] - p.guess[i])
	}
	// Terms that the samples barely see would only lengthen the iteration.
	for j, curvature := range e.curvatures {
		if !(curvature > 1e-2) {
			e.curvatures[j] = 0
		}
	}
	seen, changes := x.among(e.curvatures), e.slopes
	x.sumSquares(diagonal, e.curvatures, seen)
	floats.Add(diagonal, p.precisions)
	// Conjugate gradients, with the diagonal as preconditioner.
	const mostIterations = 6
	step, image := make([]float64, n), make([]float64, n)
	scaled := floats.DivTo(make([]float64, n), residual, diagonal)
	direction, size := slices.Clone(scaled), floats.Dot(residual, scaled)
	for i, enough := 0, max(1e-4, size*1e-3); i < mostIterations && size > enough; i++ {
		x.predict(changes, direction, seen)
		kernel.MulTo(changes, changes, e.curvatures)
		x.sum(image, changes, seen)
		floats.Add(image, floats.MulTo(scaled, direction, p.precisions))
		length, previous := size/floats.Dot(direction, image), size
		floats.AddScaled(step, length, direction)
		floats.AddScaled(residual, -length, image)
		size = floats.Dot(residual, floats.DivTo(scaled, residual, diagonal))
		floats.AddScaledTo(direction, scaled, size/previous, direction)
	}
	const longestStep = 2
	floats.AddScaled(p.effects, 1/max(1, floats.Norm(step, math.Inf(1))/longestStep), step)
	return diagonal
}

// loosen learns how much the inputs differ in each covariate, so that inputs that
// behave alike share what the samples say of them.
func (p *prior) loosen(diagonal []float64) {
	const pseudoInputs = 2
	for covariate, deviation := range variableDeviations {
		sum, count := pseudoInputs*square(deviation), float64(pseudoInputs)
		for k := range p.inputs {
			i := of(k, covariate)
			sum, count = sum+square(p.effects[i]), count+1-p.precisions[i]/diagonal[i]
		}
		for k := range p.inputs {
			p.precisions[of(k, covariate)] = count / sum
		}
	}
}
