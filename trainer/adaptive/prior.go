package adaptive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/model/basis"
)

// The covariates of a term's shape.
const (
	level        = iota // 1
	interactions        // factors past the first
	curvature           // degrees past the first, over all factors
	multinomial         // log of the multinomial coefficient of the degrees
	factorials          // log of the product of their factorials
	mixed               // 1 for more than one factor
	onRidge             // 1 for a ridge variable times an input
	offRidge            // 1 for a nonlinear term of inputs alone, once there is a ridge variable
	shapeCovariates
)

// The covariates of each variable in a term.
const (
	importance = iota // 1, and a little more for each further degree
	decay             // degrees past the first
	nonlinear         // 1 past the first degree
	interacts         // 1 in a mixed term
	even              // 1 for an even degree
	variableCovariates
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

// covariate is one nonzero covariate of a term.
type covariate struct {
	effect int
	value  float64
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

// of returns the index of a variable's covariate among the effects.
func of(variable, covariate int) int {
	return shapeCovariates + variableCovariates*variable + covariate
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

var logFactorials = func() (table [256]float64) {
	for n := 2; n < len(table); n++ {
		table[n] = table[n-1] + math.Log(float64(n))
	}
	return table
}()

// covariates appends a term's covariates to dst. It gives effects to new pairs only if told to adopt them.
func (p *prior) covariates(dst []covariate, term basis.Term, adopt bool) []covariate {
	put := func(effect int, value float64) {
		if value != 0 {
			dst = append(dst, covariate{effect, value})
		}
	}
	degree, ridges, logProduct, isMixed := 0, 0, 0.0, indicator(len(term) > 1)
	for i, f := range term {
		degree, logProduct = degree+f.Degree, logProduct+logFactorials[f.Degree]
		if f.Variable >= p.inputs {
			ridges++
		}
		past := float64(f.Degree - 1)
		put(of(f.Variable, importance), 1+past/4)
		put(of(f.Variable, decay), past)
		put(of(f.Variable, nonlinear), min(past, 1))
		put(of(f.Variable, interacts), isMixed)
		put(of(f.Variable, even), float64(1-f.Degree%2))
		for _, g := range term[:i] {
			if adopt {
				p.adopt(g.Variable, f.Variable)
			}
			if row := p.pairs[f.Variable]; row != nil && row[g.Variable] != 0 {
				put(int(row[g.Variable]), 1)
			}
		}
	}
	put(level, 1)
	put(interactions, float64(len(term)-1))
	put(curvature, float64(degree-len(term)))
	put(multinomial, logFactorials[min(degree, len(logFactorials)-1)]-logProduct)
	put(factorials, logProduct)
	put(mixed, isMixed)
	put(onRidge, indicator(0 < ridges && ridges < len(term)))
	put(offRidge, indicator(p.ridges > 0 && ridges == 0 && degree > 1))
	return dst
}

// adopt gives the variables a < b an effect of their own, if they have none.
func (p *prior) adopt(a, b int) {
	if p.pairs[b] == nil {
		p.pairs[b] = make([]int32, b)
	}
	if p.pairs[b][a] == 0 {
		p.pairs[b][a] = p.add(pairDeviation)
	}
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func combine(covariates []covariate, effects []float64) (sum float64) {
	for _, t := range covariates {
		sum += t.value * effects[t.effect]
	}
	return sum
}

func spread(dst []float64, covariates []covariate, scale float64) {
	for _, t := range covariates {
		dst[t.effect] += scale * t.value
	}
}

// negativeLogDensity returns the negative log density of the effects, up to a constant.
func (p *prior) negativeLogDensity() (sum float64) {
	for i, effect := range p.effects {
		sum += square(effect-p.guess[i]) * p.precisions[i] / 2
	}
	return sum
}

// regress takes a damped Newton step on the effects, given the slope and the
// curvature of the log evidence in each candidate's log variance. It returns
// the diagonal of the Hessian.
func (p *prior) regress(pool []candidate, e evidence) []float64 {
	slopes, curvatures := e.slopes, e.curvatures
	n := len(p.effects)
	residual, diagonal := make([]float64, n), slices.Clone(p.precisions)
	for i := range residual {
		residual[i] = -p.precisions[i] * (p.effects[i] - p.guess[i])
	}
	rows := make([]int32, 0, len(pool))
	for j := range pool {
		covariates := pool[j].covariates
		spread(residual, covariates, slopes[j])
		// Terms that the samples barely see would only lengthen the iteration.
		if curvatures[j] > 1e-2 {
			rows = append(rows, int32(j))
			for _, t := range covariates {
				diagonal[t.effect] += curvatures[j] * t.value * t.value
			}
		}
	}
	// Conjugate gradients, with the diagonal as preconditioner.
	const mostIterations = 6
	step, image := make([]float64, n), make([]float64, n)
	scaled := floats.DivTo(make([]float64, n), residual, diagonal)
	direction, size := slices.Clone(scaled), floats.Dot(residual, scaled)
	for i, enough := 0, max(1e-4, size*1e-3); i < mostIterations && size > enough; i++ {
		floats.MulTo(image, direction, p.precisions)
		for _, j := range rows {
			spread(image, pool[j].covariates, curvatures[j]*combine(pool[j].covariates, direction))
		}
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
