package onnx_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
	"example.com/surrogate-operator/model/onnx"
	"example.com/surrogate-operator/model/onnx/onnxtest"
	"example.com/surrogate-operator/trainer/emulate"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// everyKind returns an expansion of each kind, on inputs of several laws.
func everyKind(rng *rand.Rand, inputs []manifest.Input) []model.Expansion {
	plain := modeltest.Variables(inputs)
	ridged := append(slices.Clone(plain), modeltest.Ridge(len(inputs)))
	ridged[0].Bend, ridged[0].Clamp = 1e-13, &[2]float64{-0.5, 0.7}
	ridged[1].Family = plain[3].Family
	logarithm, reciprocal := modeltest.Scalar(rng, ridged, 30), modeltest.Scalar(rng, plain, 20)
	logarithm.Coefficients.Set(0, 0, 0)
	logarithm.Transform = model.Transform{Kind: recipe.TransformLog, Sign: -1, Shift: 3, Min: -0.2, Max: 0.3}
	reciprocal.Coefficients.Set(0, 0, 2)
	reciprocal.Transform = model.Transform{Kind: recipe.TransformReciprocal, Sign: 1, Shift: -1, Min: 1.8, Max: 2.1}
	level := modeltest.Field(rng, plain, 1, 1, 3)
	level.Modes = nil
	return []model.Expansion{
		modeltest.Scalar(rng, plain, 2), modeltest.Scalar(rng, ridged, 300), logarithm, reciprocal,
		modeltest.Field(rng, ridged, 40, 5, 17), modeltest.Field(rng, plain, 10, 1, 1), modeltest.Scalar(rng, nil, 1), level,
	}
}

func withNetwork(t testing.TB, e model.Expansion, a recipe.Activation) model.Expansion {
	var err error
	if e.Network, _, err = emulate.Build(e.Variables, e.Terms, recipe.Network{Activation: a}); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestPolynomials(t *testing.T) {
	rng, inputs := seeded(), modeltest.Mixed()
	points := modeltest.Draw(rng, inputs, 200)
	points.SetRow(7, []float64{900, 30, 350, 1.2}) // outside the box
	onnxtest.Check(t, modeltest.New(inputs, everyKind(rng, inputs)...), points, 1e-11)
}

func TestNetworks(t *testing.T) {
	for _, a := range []recipe.Activation{recipe.Tanh, recipe.Sigmoid, recipe.ReLU, recipe.RePU} {
		t.Run(string(a), func(t *testing.T) {
			rng, inputs := seeded(), modeltest.Mixed()
			expansions := everyKind(rng, inputs)
			for k := 1; k < len(expansions); k++ {
				expansions[k] = withNetwork(t, expansions[k], a)
			}
			// The highest degree magnifies any difference in rounding the most.
			steep := modeltest.Scalar(rng,
				[]basis.Variable{{Inputs: []int{0}, Weights: []float64{1}, Min: -1, Max: 1, Family: basis.Legendre(40)}}, 2)
			steep.Terms[1][0].Degree = 40
			// A layer that is not what the terms say shows that the layers themselves are run.
			expansions[1].Network.Layers[0].Biases[0] += 1e-4
			onnxtest.Check(t, modeltest.New(inputs, append(expansions, withNetwork(t, steep, a))...),
				modeltest.Draw(rng, inputs, 200), 1e-6)
		})
	}
}

func TestConstantModel(t *testing.T) {
	rng, inputs := seeded(), modeltest.Uniform(2)
	onnxtest.Check(t, modeltest.New(inputs, modeltest.Scalar(rng, modeltest.Variables(inputs), 1)),
		modeltest.Draw(rng, inputs, 3), 1e-11)
}

func TestUnitsBeyondFloat32(t *testing.T) {
	rng, inputs := seeded(), []manifest.Input{law.Declare("x",
		recipe.Law{Uniform: &recipe.Interval{Min: 1e-60, Max: 3e-60}})}
	e := modeltest.Scalar(rng, modeltest.Variables(inputs), 4)
	e.Coefficients.Set(0, 0, -140)
	e.Transform = model.Transform{Kind: recipe.TransformLog, Sign: 1, Shift: 1e-60, Min: -150, Max: -130}
	onnxtest.Check(t, modeltest.New(inputs, e), modeltest.Draw(rng, inputs, 50), 1e-11)
}

func TestThousandOutputs(t *testing.T) {
	rng, inputs := seeded(), modeltest.Uniform(6)
	variables, expansions := modeltest.Variables(inputs), make([]model.Expansion, 1000)
	for k := range expansions {
		expansions[k] = modeltest.Scalar(rng, variables, 30)
	}
	onnxtest.Check(t, modeltest.New(inputs, expansions...), modeltest.Draw(rng, inputs, 20), 1e-11)
}

func TestNamesAndBound(t *testing.T) {
	rng, inputs := seeded(), modeltest.Uniform(2)
	inputs[0].Name = `Ca,"ampl" [µm]`
	names := []string{"inputs", "t1", "t7", "σ max/K", "a\x00b", "a_b", "caf\xe9"}
	var expansions []model.Expansion
	for range names {
		expansions = append(expansions, modeltest.Field(rng, modeltest.Variables(inputs), 5, 1, 2))
	}
	m := modeltest.New(inputs, expansions...)
	m.Manifest.Error.Bound = new(0.03)
	for k, name := range names {
		m.Manifest.Outputs[k].Name, m.Manifest.Outputs[k].Error.Bound = name, new(0.02)
	}
	s := onnxtest.Check(t, m, modeltest.Draw(rng, inputs, 10), 1e-11)
	if want := []string{"inputs", "t1", "t7", "σ max/K", "a_b", "a_b_", "caf_"}; s.Input != "inputs_" ||
		!slices.Equal(s.Outputs, want) {
		t.Errorf("the input is %q and the outputs are %q", s.Input, s.Outputs)
	}
	var in, out []struct {
		Name, Tensor string
		Columns      []string
		Error        manifest.Error
	}
	var worst manifest.Error
	for key, to := range map[string]any{"inputs": &in, "outputs": &out, "error": &worst} {
		if err := json.Unmarshal([]byte(s.Metadata[key]), to); err != nil {
			t.Fatal(key, err)
		}
	}
	if in[0].Name != inputs[0].Name || out[5].Name != "a_b" || out[5].Tensor != "a_b_" || out[5].Columns[1] != "u_1" ||
		*out[5].Error.Bound != 0.02 || *worst.Bound != 0.03 || s.Metadata["revision"] != m.Manifest.Revision {
		t.Errorf("metadata: %v", s.Metadata)
	}
}

func TestTanhNetworkOf500TermsIsUnder5MB(t *testing.T) {
	rng, inputs := seeded(), modeltest.Uniform(8)
	m := modeltest.New(inputs, withNetwork(t, modeltest.Scalar(rng, modeltest.Variables(inputs), 500), recipe.Tanh))
	var file bytes.Buffer
	if err := onnx.Export(&file, m); err != nil || file.Len() >= 5e6 {
		t.Fatalf("%d bytes, %v", file.Len(), err)
	}
	t.Logf("%d bytes", file.Len())
	onnxtest.Check(t, m, modeltest.Draw(rng, inputs, 100), 1e-6)
}

func TestLargeFields(t *testing.T) {
	const rank, width = 64, 1 << 16
	inputs := modeltest.Uniform(2)
	e := modeltest.Field(seeded(), modeltest.Variables(inputs), 5, rank, 1)
	e.Modes, e.Offset, e.Columns = mat.NewDense(rank, width, nil), make([]float64, width), nil
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	encoded, err := onnx.Encode(modeltest.New(inputs, e))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || used > uint64(len(encoded))*101/100 {
		t.Errorf("allocated %d bytes for a file of %d, %v", used, len(encoded), err)
	}
	var file bytes.Buffer
	if err := onnx.Export(&file, modeltest.New(inputs, slices.Repeat([]model.Expansion{e}, 64)...)); !errors.Is(err,
		onnx.ErrTooLarge) || file.Len() > 0 {
		t.Errorf("past 2 GiB: wrote %d bytes, %v", file.Len(), err)
	}
}

func TestWriteError(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	if err := onnx.Export(w, modeltest.New(modeltest.Uniform(1),
		modeltest.Scalar(seeded(), nil, 1))); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkEncode(b *testing.B) {
	inputs := modeltest.Uniform(8)
	e := modeltest.Scalar(seeded(), modeltest.Variables(inputs), 500)
	for _, e := range []model.Expansion{e, withNetwork(b, e, recipe.Tanh)} {
		b.Run(fmt.Sprintf("network=%t", e.Network != nil), func(b *testing.B) {
			m := modeltest.New(inputs, e)
			for b.Loop() {
				if _, err := onnx.Encode(m); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
