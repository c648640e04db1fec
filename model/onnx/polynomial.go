package onnx

import (
	"fmt"
	"slices"

	"example.com/surrogate-operator/model/basis"
)

// table holds the variables of all outputs, each once, and their polynomials.
type table struct {
	variables []*variable
	known     map[string][]*variable
}

type variable struct {
	basis.Variable
	// row is the variable's place among the values.
	row int32
	// degree is the highest that any term has, and polynomials[n-1] the row of degree n.
	degree      int
	polynomials []int32
}

// find returns the table's variable that equals v up to the given degree, and adds it if there is none.
func (t *table) find(v basis.Variable, degree int) *variable {
	key := fmt.Sprint(v.Inputs, v.Weights, v.Min, v.Max, v.Bend, v.Clamp)
	for _, known := range t.known[key] {
		n := min(degree, known.degree)
		if slices.Equal(known.Family.A[:n], v.Family.A[:n]) && slices.Equal(known.Family.B[:n], v.Family.B[:n]) {
			if degree > known.degree {
				known.Family, known.degree = v.Family, degree
			}
			return known
		}
	}
	added := &variable{Variable: v, row: int32(len(t.variables)), degree: degree}
	t.variables, t.known[key] = append(t.variables, added), append(t.known[key], added)
	return added
}

// values returns the variables' values, from the standardised inputs.
func (g *graph) values(standardized string, variables []*variable) string {
	positions := g.positions(standardized, len(variables), func(k int) ([]int, []float64) {
		return variables[k].Inputs, variables[k].Weights
	})
	clamped := where(variables, func(v *variable) bool { return v.Clamp != nil })
	held := g.replace(positions, len(variables), clamped, func(s string) string {
		end := func(i int) []float64 { return each(clamped, func(k int32) float64 { return variables[k].Clamp[i] }) }
		return g.clip(s, end(0), end(1))
	})
	bent := where(variables, func(v *variable) bool { return v.Bend != 0 })
	return g.replace(held, len(variables), bent, func(s string) string {
		of := func(f func(*variable) float64) string {
			return g.column(each(bent, func(k int32) float64 { return f(variables[k]) })...)
		}
		inside := g.op("Min", g.op("Max", s, of(func(v *variable) float64 { return v.Min })),
			of(func(v *variable) float64 { return v.Max }))
		bend := of(func(v *variable) float64 { return v.Bend })
		// The tangent starts where u, as rounded, was really taken. That makes up for ONNX's lack of log1p.
		u := g.add(g.mul(inside, bend), g.column(1))
		beyond := g.op("Sub", s, g.op("Div", g.add(u, g.column(-1)), bend))
		return g.add(g.op("Div", g.op("Log", u), bend), g.op("Div", beyond, u))
	})
}

// polynomials returns a row of ones and then the variables' polynomials, and notes
// their rows. Each step of the recurrence takes all the variables that need it.
func (g *graph) polynomials(ones, z string, variables []*variable) string {
	parts, rows := []string{ones}, int32(1)
	var current, below string
	for n := 0; ; n++ {
		going := where(variables, func(v *variable) bool { return v.degree > n })
		if len(going) == 0 {
			return g.stack(parts...)
		}
		if len(going) < len(variables) {
			variables = each(going, func(k int32) *variable { return variables[k] })
			for _, x := range []*string{&z, &current, &below}[:min(n+1, 3)] {
				*x = g.rows(*x, going)
			}
		}
		next := g.add(z, g.column(each(variables, func(v *variable) float64 { return -v.Family.A[n] })...))
		if n > 0 {
			back := g.column(each(variables, func(v *variable) float64 { return -v.Family.B[n-1] })...)
			if n > 1 {
				back = g.mul(below, back)
			}
			next = g.add(g.mul(next, current), back)
		}
		scale := g.column(each(variables, func(v *variable) float64 { return v.Family.B[n] })...)
		below, current = current, g.op("Div", next, scale)
		parts = append(parts, current)
		for _, v := range variables {
			v.polynomials, rows = append(v.polynomials, rows), rows+1
		}
	}
}

// expansion is the terms of one output, in the table's variables.
type expansion struct {
	output    int
	variables []*variable
	terms     []basis.Term
}

// terms sets each expansion's features. Small expansions are multiplied out together,
// since the time that ONNX Runtime takes to load a graph grows faster than its nodes.
func (g *graph) terms(features []string, polynomials string, expansions []expansion) {
	const together = 2048
	for len(expansions) > 0 {
		var factors [][]int32
		n := 0
		for ; n < len(expansions) && len(factors) < together; n++ {
			e := expansions[n]
			for _, term := range e.terms {
				factors = append(factors, each(term, func(f basis.Factor) int32 {
					return e.variables[f.Variable].polynomials[f.Degree-1]
				}))
			}
		}
		products, first := g.products(polynomials, factors), 0
		for _, e := range expansions[:n] {
			features[e.output] = products
			if n > 1 {
				features[e.output] = g.rows(products, sequence(first, len(e.terms)))
			}
			first += len(e.terms)
		}
		expansions = expansions[n:]
	}
}

// products multiplies lists of rows: all first ones by all second ones, and so on. Row 0, of ones, pads the lists.
func (g *graph) products(x string, lists [][]int32) string {
	at := func(place int) string {
		return g.rows(x, each(lists, func(list []int32) int32 {
			if place < len(list) {
				return list[place]
			}
			return 0
		}))
	}
	product, longest := at(0), slices.Max(each(lists, func(list []int32) int { return len(list) }))
	for place := 1; place < longest; place++ {
		product = g.mul(product, at(place))
	}
	return product
}
