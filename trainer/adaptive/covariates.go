package adaptive

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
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

// of returns the index of a variable's covariate among the effects.
func of(variable, covariate int) int {
	return shapeCovariates + variableCovariates*variable + covariate
}

const degreeLimit = 256

var logFactorials = func() (table [degreeLimit]float64) {
	for n := 2; n < len(table); n++ {
		table[n] = table[n-1] + math.Log(float64(n))
	}
	return table
}()

// factorKinds has a variable's covariates for each kind of factor.
var factorKinds = func() (table [2 * degreeLimit][variableCovariates]float64) {
	for degree := 1; degree < degreeLimit; degree++ {
		past := float64(degree - 1)
		for _, inMixed := range []bool{false, true} {
			table[kindOf(degree, inMixed)] = [...]float64{
				importance: 1 + past/4, decay: past, nonlinear: min(past, 1), interacts: indicator(inMixed),
				even: float64(1 - degree%2),
			}
		}
	}
	return table
}()

func kindOf(degree int, inMixed bool) int {
	if inMixed {
		return 2*degree + 1
	}
	return 2 * degree
}

// factorEffect returns the sum of the effects of a variable's covariates, in a factor of some kind.
func factorEffect(effects []float64, variable, kind int) float64 {
	x, e := &factorKinds[kind], effects[of(variable, 0):][:variableCovariates]
	return x[0]*e[0] + x[1]*e[1] + (x[2]*e[2] + x[3]*e[3]) + x[4]*e[4]
}

// shape sums a term's factors.
type shape struct {
	factors, ridges, degree int
	logFactorials           float64
}

// times returns the shape with one more factor.
func (p *prior) times(s shape, f basis.Factor) shape {
	if f.Variable >= p.inputs {
		s.ridges++
	}
	return shape{s.factors + 1, s.ridges, s.degree + f.Degree, s.logFactorials + logFactorials[f.Degree]}
}

// describe sets a shape's covariates.
func (p *prior) describe(x *[shapeCovariates]float64, s shape) {
	x[level], x[interactions], x[curvature] = 1, float64(s.factors-1), float64(s.degree-s.factors)
	x[multinomial], x[factorials] = logFactorials[min(s.degree, degreeLimit-1)]-s.logFactorials, s.logFactorials
	x[mixed], x[onRidge] = indicator(s.factors > 1), indicator(0 < s.ridges && s.ridges < s.factors)
	x[offRidge] = indicator(p.ridges > 0 && s.ridges == 0 && s.degree > 1)
}

// covariates is the matrix of a pool's covariates, with a row for each term and a column for each effect.
//
// Many terms have the same factor, so it is held as a product. Besides its shape, a term has parts: its factors, and
// its pairs of variables. The first parts are the effects themselves. The distinct factors count back from the last.
type covariates struct {
	// shapes has a row for each of the shape's covariates, and a column for each term.
	shapes *mat.Dense
	// links has those of all the terms. active is the memory of among.
	links, active []link
	factors       []factorPart
	// parts has a value for each, during a product.
	parts []float64

	memory kernel.Buffer
	// numbers has the index in factors, plus 1, by variable and kind.
	numbers [][]int32
}

// link says that a term has a part.
type link struct{ term, part int32 }

type factorPart struct{ variable, kind int }

// reset makes the matrix that of a pool, and has the prior adopt any new pairs.
func (x *covariates) reset(p *prior, pool []candidate) {
	for _, f := range x.factors {
		x.numbers[f.variable][f.kind] = 0
	}
	for len(x.numbers) < len(p.pairs) {
		x.numbers = append(x.numbers, nil)
	}
	x.shapes, x.links, x.factors = x.memory.Matrix(shapeCovariates, max(len(pool), 1)), x.links[:0], x.factors[:0]
	shapes := x.shapes.RawMatrix()
	var described [shapeCovariates]float64
	for j := range pool {
		term, s := pool[j].term, shape{}
		for i, f := range term {
			s = p.times(s, f)
			x.links = append(x.links, link{int32(j), -x.number(f.Variable, kindOf(f.Degree, len(term) > 1))})
			for _, g := range term[:i] {
				x.links = append(x.links, link{int32(j), p.adopt(g.Variable, f.Variable)})
			}
		}
		p.describe(&described, s)
		for c, value := range &described {
			shapes.Data[c*shapes.Stride+j] = value
		}
	}
	count := len(p.effects) + len(x.factors)
	for i, l := range x.links {
		if l.part < 0 {
			l.part += int32(count)
		}
		x.links[i] = l
	}
	x.parts = append(x.parts[:0], make([]float64, count)...)
}

func (x *covariates) number(variable, kind int) int32 {
	row := &x.numbers[variable]
	for len(*row) <= kind {
		*row = append(*row, 0)
	}
	if (*row)[kind] == 0 {
		x.factors = append(x.factors, factorPart{variable, kind})
		(*row)[kind] = int32(len(x.factors))
	}
	return (*row)[kind]
}

// among returns the links of the terms that have a weight. They last until the next call.
func (x *covariates) among(weights []float64) []link {
	x.active = x.active[:0]
	for _, l := range x.links {
		if weights[l.term] != 0 {
			x.active = append(x.active, l)
		}
	}
	return x.active
}

// predict sets dst to the matrix times some effects, for the terms whose links are given.
func (x *covariates) predict(dst, effects []float64, links []link) {
	parts := x.parts
	copy(parts, effects)
	for i, f := range x.factors {
		parts[len(parts)-1-i] = factorEffect(effects, f.variable, f.kind)
	}
	clear(dst)
	for c := range shapeCovariates {
		kernel.Axpy(effects[c], x.shapes.RawRowView(c)[:len(dst)], dst)
	}
	for _, l := range links {
		dst[l.term] += parts[l.part]
	}
}

// sum sets dst to the terms' weighted sum of each covariate. The links are those of all terms with a weight.
func (x *covariates) sum(dst, weights []float64, links []link) {
	x.sumParts(dst, weights, links)
	for c := range shapeCovariates {
		dst[c] = kernel.Dot(x.shapes.RawRowView(c)[:len(weights)], weights)
	}
	for i, f := range x.factors {
		own, values := dst[of(f.variable, 0):][:variableCovariates], &factorKinds[f.kind]
		weight := x.parts[len(x.parts)-1-i]
		own[0], own[1], own[2] = own[0]+weight*values[0], own[1]+weight*values[1], own[2]+weight*values[2]
		own[3], own[4] = own[3]+weight*values[3], own[4]+weight*values[4]
	}
}

// sumSquares is sum for their squares.
func (x *covariates) sumSquares(dst, weights []float64, links []link) {
	x.sumParts(dst, weights, links)
	for c := range shapeCovariates {
		var sum float64
		for j, value := range x.shapes.RawRowView(c)[:len(weights)] {
			sum += weights[j] * value * value
		}
		dst[c] = sum
	}
	for i, f := range x.factors {
		for c, value := range &factorKinds[f.kind] {
			dst[of(f.variable, c)] += x.parts[len(x.parts)-1-i] * value * value
		}
	}
}

// sumParts gives each part the sum of its terms' weights, and copies those of the effects to dst.
func (x *covariates) sumParts(dst, weights []float64, links []link) {
	parts := x.parts
	clear(parts)
	for _, l := range links {
		parts[l.part] += weights[l.term]
	}
	copy(dst, parts)
}
