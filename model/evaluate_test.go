package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/model/modeltest"
	"example.com/surrogate-operator/model/network"
)

// randomNetwork has nothing to do with any polynomial, so only running its layers gives its features.
func randomNetwork(rng *rand.Rand, activation recipe.Activation, widths ...int) *network.Network {
	n := &network.Network{Activation: activation}
	for l, width := range widths[1:] {
		layer := network.Layer{Starts: []int32{0}}
		for range width {
			for column := range widths[l] {
				layer.Columns, layer.Weights = append(layer.Columns, int32(column)), append(layer.Weights, rng.NormFloat64()/2)
			}
			layer.EndRow(rng.Float64())
		}
		n.Layers = append(n.Layers, layer)
	}
	return n
}

// everyKind has an output of each kind that a fit can give.
func everyKind() *model.Model {
	rng, inputs := rand.New(rand.NewPCG(1, 1)), modeltest.Mixed()
	variables := append(modeltest.Variables(inputs), modeltest.Ridge(len(inputs)))
	variables[0].Bend, variables[0].Clamp = -0.4, &[2]float64{-0.9, 1.05}
	scalar := func(t model.Transform) model.Expansion {
		e := modeltest.Scalar(rng, variables, 60)
		e.Coefficients.Set(0, 0, 8)
		e.Transform = t
		return e
	}
	expansions := []model.Expansion{
		scalar(model.Transform{}),
		scalar(model.Transform{Kind: recipe.TransformLog, Sign: -1, Shift: 3, Min: -20, Max: 20}),
		scalar(model.Transform{Kind: recipe.TransformReciprocal, Sign: 1, Min: 1, Max: 100}),
		scalar(model.Transform{Kind: recipe.TransformLog, Sign: 1, Min: -9, Max: -8}), // always clamped
		modeltest.Field(rng, variables, 150, 3, 9),
		modeltest.Field(rng, variables, 5, 1, 1),
		{Terms: []basis.Term{{}}, Coefficients: mat.NewDense(1, 1, []float64{7})},
		{Offset: []float64{1, 2}, Columns: []string{"a", "b"}},
	}
	for _, activation := range []recipe.Activation{recipe.Tanh, recipe.Sigmoid, recipe.ReLU, recipe.RePU} {
		e := modeltest.Field(rng, variables, 6, 2, 4)
		e.Network = randomNetwork(rng, activation, len(variables), 7, 5, 6)
		expansions = append(expansions, e)
	}
	limited := modeltest.Blended(rng, modeltest.Field(rng, variables, 20, 3, 9), len(inputs))
	limited.Limits = &recipe.Limits{Min: new(0.2), Max: new(0.9)}
	expansions = append(expansions, limited, modeltest.Blended(rng, scalar(expansions[2].Transform), len(inputs)))
	return modeltest.New(inputs, expansions...)
}

// byDefinition evaluates an expansion as its documentation says.
func byDefinition(e *model.Expansion, standardized *mat.Dense) *mat.Dense {
	_, n := standardized.Dims()
	values := mat.NewDense(n, e.Width(), nil)
	scores := *mat.NewDense(n, max(e.Rank(), 1), nil)
	if e.Network != nil {
		scores.Mul(e.Network.Features(basis.Values(e.Variables, standardized)).T(), e.Coefficients)
	} else if e.Rank() > 0 {
		scores.Mul(basis.Features(e.Variables, e.Terms, standardized).T(), e.Coefficients)
	}
	scores.Apply(func(j, mode int, v float64) float64 {
		if v = e.Transform.Undo(v); e.Blend == nil {
			return v
		}
		v = e.Blend.Constant[mode] + e.Blend.Polynomial*v
		for _, k := range e.Blend.Kernels {
			sum := k.Mean[mode]
			for i, c := range k.Coefficients.RawRowView(mode) {
				sum += c * correlation(k.Prior, mat.Col(nil, j, standardized), k.Centres.RawRowView(i))
			}
			if sum = k.Transform.Undo(sum); k.Clamp != nil {
				sum = min(max(sum, k.Clamp[0]), k.Clamp[1])
			}
			v += k.Weight * sum
		}
		return v
	}, &scores)
	if e.Modes != nil {
		values.Mul(&scores, e.Modes)
	} else if !e.IsField() {
		values.Copy(&scores)
	}
	low, high := e.Limits.Range()
	values.Apply(func(_, i int, v float64) float64 {
		if e.IsField() {
			v += e.Offset[i]
		}
		return min(max(v, low), high)
	}, values)
	return values
}

func correlation(p gp.Prior, a, b []float64) float64 {
	product, square := 1.0, 0.0
	for _, f := range p.Features {
		if r := math.Abs(f.Value(f.Position(a)) - f.Value(f.Position(b))); f.Radial() {
			square += r * r
		} else {
			product *= 1 - f.Share + f.Share*(1+r)*math.Exp(-r)
		}
	}
	if p.Gaussian {
		return product * math.Exp(-square/6)
	}
	return product * (1 + math.Sqrt(square) + square/3) * math.Exp(-math.Sqrt(square))
}

func TestEveryWayToPredictFollowsTheDefinition(t *testing.T) {
	m := everyKind()
	for _, n := range []int{1, 3, 256, 4200} {
		points := modeltest.Draw(rand.New(rand.NewPCG(2, uint64(n))), m.Manifest.Inputs, n)
		batch, standardized, single := m.PredictBatch(points), m.Standardize(points), mat.NewDense(n, len(m.Columns()), nil)
		uncertain := m.PredictUncertain(points)
		var wg sync.WaitGroup
		for first := range 4 {
			wg.Go(func() {
				for j := first; j < n; j += 4 {
					m.Predict(single.RawRowView(j), points.RawRowView(j))
				}
			})
		}
		wg.Wait()
		for k := range m.Expansions {
			from, to := m.Span(k)
			want := byDefinition(&m.Expansions[k], standardized)
			for way, got := range map[string]mat.Matrix{
				"Predict": single.Slice(0, n, from, to), "PredictBatch": batch.Slice(0, n, from, to),
				"PredictUncertain": uncertain.Mean.Slice(0, n, from, to), "PredictOutput": m.PredictOutput(k, points),
				"Evaluate": m.Expansions[k].Evaluate(standardized),
			} {
				if !mat.EqualApprox(got, want, 1e-11) {
					t.Errorf("%s is wrong for output %d at %d points", way, k, n)
				}
			}
		}
	}
}

func TestPredictAllocatesNothing(t *testing.T) {
	m := everyKind()
	dst, x := make([]float64, m.Width()), []float64{1200, 0.5, 290, 0.25}
	if n := testing.AllocsPerRun(100, func() { m.Predict(dst, x) }); n != 0 {
		t.Errorf("Predict made %v allocations", n)
	}
}

func TestDerivativesMatchDifferences(t *testing.T) {
	m, rng := everyKind(), rand.New(rand.NewPCG(3, 3))
	// The second point is past the ends of the bends, where they follow their tangents.
	for _, x := range [][]float64{{1200, 0.5, 290, 0.25}, {1700, 9, 305, 0.6}} {
		v := []float64{100, -0.2 * x[1], 5, 0.1}
		alongV := func(f func(x []float64) []float64) []float64 {
			const h = 1e-5
			difference := f(floats.AddScaledTo(make([]float64, 4), x, h, v))
			floats.Sub(difference, f(floats.AddScaledTo(make([]float64, 4), x, -h, v)))
			floats.Scale(1/(2*h), difference)
			return difference
		}
		for k := range m.Expansions {
			from, to := m.Span(k)
			weights := make([]float64, to-from)
			for i := range weights {
				weights[i] = rng.NormFloat64()
			}
			var product, gradient mat.VecDense
			product.MulVec(m.Jacobian(k, x), mat.NewVecDense(4, v))
			gradient.MulVec(m.Jacobian(k, x).T(), mat.NewVecDense(to-from, weights))
			slope := alongV(func(x []float64) []float64 { return m.Predict(nil, x)[from:to] })
			for name, pair := range map[string][2][]float64{
				"ApplyJacobian": {m.ApplyJacobian(k, x, v), slope},
				"Jacobian":      {product.RawVector().Data, slope},
				"Gradient":      {m.Gradient(k, x, weights), gradient.RawVector().Data},
				"ApplyHessian": {m.ApplyHessian(k, x, weights, v),
					alongV(func(x []float64) []float64 { return m.Gradient(k, x, weights) })},
			} {
				if !floats.EqualFunc(pair[0], pair[1], func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b)+1e-10 }) {
					t.Errorf("%s of output %d at %v = %v, want %v", name, k, x, pair[0], pair[1])
				}
			}
		}
	}
}

func TestPointsAreCheckedAndFlagged(t *testing.T) {
	m := everyKind()
	for want, x := range map[string][]float64{
		"has 4 inputs": {1, 2}, `"inlet" is NaN`: {1200, 1, math.NaN(), 0.5}, "must be positive": {1200, 0, 290, 0.5},
	} {
		if err := m.CheckPoint(x); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("CheckPoint(%v) = %v, want %q", x, err, want)
		}
	}
	edge, beyond := []float64{1680, 0.01, 290, 0}, []float64{1681, 0.01, 290, 0}
	if m.CheckPoint(beyond) != nil || m.Extrapolates(edge) || !m.Extrapolates(beyond) ||
		slices.ContainsFunc(m.Predict(nil, beyond), math.IsNaN) {
		t.Error("a point beyond the range must be answered and flagged, and one on its edge not flagged")
	}
}

func BenchmarkPredict200Terms(b *testing.B) {
	rng, inputs := rand.New(rand.NewPCG(4, 4)), modeltest.Uniform(8)
	m, points := modeltest.New(inputs, modeltest.Scalar(rng, modeltest.Variables(inputs), 200)),
		modeltest.Draw(rng, inputs, 100_000)
	b.Run("point", func(b *testing.B) {
		dst := make([]float64, 1)
		b.ReportAllocs()
		for j := 0; b.Loop(); j++ {
			m.Predict(dst, points.RawRowView(j%1024))
		}
	})
	b.Run("gradient", func(b *testing.B) {
		for b.Loop() {
			m.Gradient(0, points.RawRowView(0), []float64{1})
		}
	})
	b.Run("100000 points", func(b *testing.B) {
		for b.Loop() {
			m.PredictBatch(points)
		}
	})
}

func TestADeviationIsTheSameWhetherOrNotAKernelLendsItsCorrelations(t *testing.T) {
	deviations := func(lent int, unequal bool) *mat.Dense {
		m := everyKind()
		for k := range m.Expansions {
			if e := &m.Expansions[k]; e.Deviation != nil {
				e.Deviation.Process = e.Blend.Kernels[lent].Process
				// A hinge of no height changes no correlation, but makes the priors unequal.
				e.Deviation.Features = slices.Clone(e.Deviation.Features)
				if f := &e.Deviation.Features[0]; unequal {
					f.Hinges = append(slices.Clone(f.Hinges), gp.Knot{Width: 1})
				}
			}
		}
		return m.PredictUncertain(modeltest.Draw(rand.New(rand.NewPCG(2, 2)), m.Manifest.Inputs, 300)).Deviation
	}
	for lent := range 3 {
		if got, want := deviations(lent, false), deviations(lent, true); !floats.Same(got.RawMatrix().Data, want.RawMatrix().Data) {
			t.Errorf("the deviations differ when kernel %d lends", lent)
		}
	}
}

func TestNoBatchSeesWhatAnotherLeftInTheScratchSpace(t *testing.T) {
	m, inputs := everyKind(), modeltest.Uniform(9)
	rng := rand.New(rand.NewPCG(3, 3))
	other := modeltest.New(inputs, modeltest.Blended(rng, modeltest.Scalar(rng, modeltest.Variables(inputs), 5), 9))
	for _, n := range []int{1, 7, 300} {
		points := modeltest.Draw(rng, m.Manifest.Inputs, n)
		want := m.PredictUncertain(points)
		// Only a model of the same shape gets the scratch matrices uncleared.
		for k, before := range []*model.Model{other, m} {
			d := len(before.Manifest.Inputs)
			before.PredictUncertain(mat.NewDense(n, d, slices.Repeat([]float64{math.NaN()}, n*d)))
			if got := m.PredictUncertain(points); !mat.Equal(got.Mean, want.Mean) ||
				!floats.Same(got.Deviation.RawMatrix().Data, want.Deviation.RawMatrix().Data) {
				t.Errorf("%d points are predicted otherwise after model %d's", n, k)
			}
		}
	}
}
