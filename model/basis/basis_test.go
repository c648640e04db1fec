package basis

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
)

func uniform(nodes int) Measure {
	m := Measure{make([]float64, nodes), make([]float64, nodes)}
	quad.Legendre{}.FixedLocations(m.Nodes, m.Weights, -1, 1)
	floats.Scale(0.5, m.Weights)
	return m
}

func input(k int) Variable {
	return Variable{Inputs: []int{k}, Weights: []float64{1}, Min: -1, Max: 1, Family: Legendre(40)}
}

func TestLanczosFindsLegendre(t *testing.T) {
	got, want := uniform(64).Family(40), Legendre(40)
	if !floats.EqualApprox(got.A, want.A, 1e-13) || !floats.EqualApprox(got.B, want.B, 1e-13) {
		t.Errorf("got %v, want %v", got, want)
	}
	if degree := uniform(3).Family(10).Degree(); degree != 2 {
		t.Errorf("three nodes gave degree %d", degree)
	}
}

func TestSupOfLegendre(t *testing.T) {
	v := input(0)
	for n, sup := range v.Sup() {
		if want := math.Sqrt(float64(2*n + 1)); math.Abs(sup-want) > 1e-11 {
			t.Errorf("degree %d: %g, want %g", n, sup, want)
		}
	}
}

func TestFeaturesAreProducts(t *testing.T) {
	variables := []Variable{input(0), input(1), input(2)}
	terms := []Term{{}, {{2, 1}}, {{0, 2}, {2, 1}}}
	points := mat.NewDense(3, 1, []float64{0.5, 9, -0.2})
	want := []float64{1, -0.2 * math.Sqrt(3), math.Sqrt(5) * (3*0.25 - 1) / 2 * -0.2 * math.Sqrt(3)}
	compact, renumbered := Compact(variables, terms)
	if len(compact) != 2 || compact[0].Family.Degree() != 2 {
		t.Errorf("compacted to %v", compact)
	}
	for _, got := range []*mat.Dense{Features(variables, terms, points), Features(compact, renumbered, points)} {
		if !floats.EqualApprox(got.RawMatrix().Data, want, 1e-15) {
			t.Errorf("got %v, want %v", got.RawMatrix().Data, want)
		}
	}
}

func TestValueBendsAndClamps(t *testing.T) {
	v := input(0)
	v.Bend, v.Clamp = 0.5, &[2]float64{-3, 3}
	got := []float64{0.5, -3, -100}
	v.Apply(got)
	// The logarithm's pole at -2 is passed along the tangent at -1, whose slope is 2.
	beyond := 2*math.Log(0.5) - 4
	if want := []float64{2 * math.Log(1.25), beyond, beyond}; !floats.EqualApprox(got, want, 1e-14) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSeparable(t *testing.T) {
	ridge, boxed := Variable{Inputs: []int{0, 1}}, input(1)
	boxed.Boxed = true
	if !Separable([]Variable{input(0), input(1)}) || Separable([]Variable{ridge}) ||
		Separable([]Variable{input(0), input(0)}) || Separable([]Variable{boxed}) {
		t.Error("only distinct inputs with their own polynomials are separable")
	}
}
