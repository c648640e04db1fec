package model_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
	"example.com/surrogate-operator/model/onnx"
)

// storable returns a small model with a scalar, a field, a network and a constant of each shape.
func storable() *model.Model {
	rng := rand.New(rand.NewPCG(1, 2))
	inputs := modeltest.Mixed()
	variables := append(modeltest.Variables(inputs[:2]), modeltest.Ridge(4))
	variables[1].Clamp, variables[2].Clamp = &[2]float64{-0.5, 0.5}, &[2]float64{-2, 2}
	scalar, field, net := modeltest.Scalar(rng, variables, 6), modeltest.Field(rng, variables, 4, 2, 3),
		modeltest.Scalar(rng, variables, 3)
	scalar.Transform = model.Transform{Kind: recipe.TransformLog, Sign: -1, Shift: 2, Min: -3, Max: 3}
	scalar.HeldOut = model.HeldOut{Points: []int{2, 0}, Actual: []float64{1, 2}, Predicted: []float64{3, 4},
		Distances: []float64{2, 2}}
	net.Network = randomNetwork(rng, recipe.Tanh, 3, 2, 3)
	constant := model.Expansion{Terms: []basis.Term{{}}, Coefficients: mat.NewDense(1, 1, []float64{7})}
	flat := model.Expansion{Terms: []basis.Term{{}}, Columns: []string{"a", "b"}, Offset: []float64{1, 2}}
	limited := modeltest.Blended(rng, field, 4)
	limited.Limits = &recipe.Limits{Min: new(0.1)}
	limited.HeldOut = scalar.HeldOut
	limited.HeldOut.Curves, limited.HeldOut.ActualCurves, limited.HeldOut.PredictedCurves = []int{1},
		mat.NewDense(1, 3, nil), mat.NewDense(1, 3, nil)
	m := modeltest.New(inputs, scalar, field, net, constant, flat, modeltest.Blended(rng, scalar, 4), limited)
	// A view, whose rows have gaps between them.
	m.Points = modeltest.Draw(rng, append(modeltest.Mixed(), inputs[0]), 3).Slice(0, 3, 0, 4).(*mat.Dense)
	m.Expansions[0].Observed, m.Failures = []float64{1, 2, 3}, &modeltest.Blended(rng, scalar, 4).Blend.Kernels[0]
	return m
}

// seal returns a folder whose checksums are right, whatever the payloads hold.
func seal(t testing.TB, m manifest.Manifest, payloads map[string][]byte) fstest.MapFS {
	files := fstest.MapFS{}
	m.Files = map[string]manifest.File{}
	for name, data := range payloads {
		m.Files[name], files[name] = manifest.Describe(name, data), &fstest.MapFile{Data: data}
	}
	data, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	files[manifest.Name] = &fstest.MapFile{Data: data}
	return files
}

func save(t testing.TB, m *model.Model) fstest.MapFS {
	payloads, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return seal(t, m.Manifest, payloads)
}

func TestEverythingRoundTrips(t *testing.T) {
	want, dir := storable(), t.TempDir()
	if err := os.CopyFS(dir, save(t, want)); err != nil {
		t.Fatal(err)
	}
	got, err := model.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	matrices := cmp.Comparer(func(a, b *mat.Dense) bool { return a == b || (a != nil && b != nil && mat.Equal(a, b)) })
	if diff := cmp.Diff(want, got, matrices, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(model.Model{}),
		cmpopts.IgnoreFields(manifest.Manifest{}, "Files")); diff != "" {
		t.Error(diff)
	}
	// The comparison proves nothing about a field that the example leaves empty.
	for field := range reflect.TypeFor[model.Expansion]().Fields() {
		if !slices.ContainsFunc(want.Expansions, func(e model.Expansion) bool {
			return !reflect.ValueOf(e).FieldByIndex(field.Index).IsZero()
		}) {
			t.Errorf("storable sets no Expansion.%s", field.Name)
		}
	}
	if again := save(t, got); !bytes.Equal(again[manifest.Name].Data, save(t, want)[manifest.Name].Data) {
		t.Error("the same model has other checksums")
	}
}

func TestEqualCentresAreStoredAndLoadedOnce(t *testing.T) {
	m := storable()
	before := len(save(t, m)[manifest.Arrays].Data)
	m.Expansions[6].Deviation.Centres = mat.DenseCopyOf(m.Expansions[5].Blend.Kernels[1].Centres)
	files := save(t, m)
	got, err := model.LoadFS(files)
	if err != nil {
		t.Fatal(err)
	}
	centres := got.Expansions[6].Deviation.Centres
	if centres != got.Expansions[5].Blend.Kernels[1].Centres || !mat.Equal(centres, m.Expansions[6].Deviation.Centres) {
		t.Error("the two processes do not share their centres")
	}
	if after := len(files[manifest.Arrays].Data); after >= before {
		t.Errorf("the arrays take %d bytes, and took %d", after, before)
	}
}

func TestDamagedFilesAreCorrupt(t *testing.T) {
	for _, name := range []string{manifest.Name, manifest.Structure, manifest.Arrays} {
		for damage, apply := range map[string]func([]byte) []byte{
			"truncated": func(data []byte) []byte { return data[:len(data)/2] },
			"extended":  func(data []byte) []byte { return append(data, '0') },
			"altered":   func(data []byte) []byte { data[len(data)-2] ^= 1; return data },
			"emptied":   func([]byte) []byte { return nil },
		} {
			files := save(t, storable())
			files[name].Data = apply(files[name].Data)
			if _, err := model.LoadFS(files); !errors.Is(err, manifest.ErrCorrupt) {
				t.Errorf("%s %s: %v", name, damage, err)
			}
		}
	}
	files := save(t, storable())
	delete(files, manifest.Arrays)
	if _, err := model.LoadFS(files); !errors.Is(err, manifest.ErrCorrupt) {
		t.Errorf("with no arrays: %v", err)
	}
}

func TestLaterFormatIsNotCalledCorrupt(t *testing.T) {
	_, err := model.LoadFS(fstest.MapFS{manifest.Name: {Data: []byte(`{"outputs": "of another type", "format": 3}`)}})
	if !errors.Is(err, manifest.ErrNewerFormat) || errors.Is(err, manifest.ErrCorrupt) {
		t.Error(err)
	}
}

func TestKeysStayInTheFolder(t *testing.T) {
	files := save(t, storable())
	files["other/model.npz"] = files[manifest.Arrays]
	files[manifest.Name].Data = bytes.Replace(files[manifest.Name].Data, []byte(`"key": "model.npz"`),
		[]byte(`"key": "other/model.npz"`), 1)
	if _, err := model.LoadFS(files); !errors.Is(err, manifest.ErrCorrupt) {
		t.Error(err)
	}
}

func TestPartsThatDoNotFitAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*model.Model){
		"an output too many":   func(m *model.Model) { m.Expansions = m.Expansions[1:] },
		"no scale":             func(m *model.Model) { m.Manifest.Inputs[0].Scale = 0 },
		"misplaced constant":   func(m *model.Model) { m.Manifest.Constants = []manifest.Constant{{Name: "k", Place: 99}} },
		"unknown input":        func(m *model.Model) { m.Expansions[0].Variables[0].Inputs[0] = 4 },
		"bend with a pole":     func(m *model.Model) { m.Expansions[0].Variables[2].Bend = 2 },
		"degree past a family": func(m *model.Model) { m.Expansions[0].Terms[1][0].Degree = 99 },
		"no constant":          func(m *model.Model) { m.Expansions[0].Terms[0] = m.Expansions[0].Terms[1] },
		"a term too few": func(m *model.Model) {
			m.Expansions[0].Terms, m.Expansions[0].Priors = m.Expansions[0].Terms[:5], nil
		},
		"NaN coefficient":      func(m *model.Model) { m.Expansions[0].Coefficients.Set(1, 0, math.NaN()) },
		"clamp over the pole":  func(m *model.Model) { m.Expansions[0].Transform.Kind = recipe.TransformReciprocal },
		"unknown held-out row": func(m *model.Model) { m.Expansions[0].HeldOut.Points[0] = 3 },
		"narrow modes":         func(m *model.Model) { m.Expansions[1].Modes = mat.NewDense(2, 2, nil) },
		"unknown neuron":       func(m *model.Model) { m.Expansions[2].Network.Layers[1].Columns[0] = 2 },
	} {
		m := storable()
		spoil(m)
		if _, err := m.Encode(); err == nil {
			t.Errorf("%s: stored", name)
		}
	}
}

// eachOutput returns the three files of a model of each of storable's outputs.
func eachOutput(t testing.TB) (models [][3][]byte) {
	whole := storable()
	for k := range whole.Expansions {
		m := modeltest.New(whole.Manifest.Inputs, whole.Expansions[k])
		m.Points = whole.Points
		files := save(t, m)
		models = append(models, [3][]byte{files[manifest.Name].Data, files[manifest.Structure].Data,
			files[manifest.Arrays].Data})
	}
	return models
}

// loadAndUse gets past the checksums, and uses whatever loads.
func loadAndUse(t *testing.T, description, structure, arrays []byte) {
	decoded, err := manifest.Decode(description)
	if err != nil {
		return
	}
	m, err := model.LoadFS(seal(t, *decoded, map[string][]byte{manifest.Structure: structure, manifest.Arrays: arrays}))
	if err != nil {
		if !errors.Is(err, manifest.ErrCorrupt) {
			t.Fatal(err)
		}
		return
	}
	points := modeltest.Draw(rand.New(rand.NewPCG(1, 2)), m.Manifest.Inputs, 2)
	m.PredictUncertain(points)
	m.Predict(nil, points.RawRowView(0))
	_ = onnx.ExportUncertain(io.Discard, m)
	analyzer := analysis.New(m)
	for k := range m.Expansions {
		m.Jacobian(k, points.RawRowView(0))
		analyzer.Summarize(k, analysis.Options{Rough: true, Quantiles: []float64{0.5}})
	}
}

func FuzzLoad(f *testing.F) {
	for _, files := range eachOutput(f) {
		f.Add(files[0], files[1], files[2])
	}
	f.Fuzz(loadAndUse)
}

// Most of a fuzzer's changes only break the syntax. These keep it, and put an extreme value in one place.
func TestNoExtremeValueCausesAPanic(t *testing.T) {
	const trials = 150
	rng, number := rand.New(rand.NewPCG(5, 6)), regexp.MustCompile(`-?\b\d[\d.e+-]*`)
	for _, files := range eachOutput(t) {
		for range trials {
			changed, which := files, rng.IntN(3)
			value := []float64{-1, 0, 2, 1e-308, math.MaxInt32, 1e308, -1e308}[rng.IntN(7)]
			if which < 2 {
				places := number.FindAllIndex(files[which], -1)
				if places == nil {
					continue
				}
				at := places[rng.IntN(len(places))]
				text, _ := json.Marshal(value)
				changed[which] = slices.Concat(files[which][:at[0]], text, files[which][at[1]:])
			} else {
				// Each array's values follow the newline that ends its header.
				starts := regexp.MustCompile(`} *\n`).FindAllIndex(files[2], -1)
				at := starts[rng.IntN(len(starts))][1] + 4*rng.IntN(9)
				changed[2] = slices.Clone(files[2])
				if rng.IntN(2) == 0 {
					binary.LittleEndian.PutUint64(changed[2][at:], math.Float64bits(value))
				} else {
					binary.LittleEndian.PutUint32(changed[2][at:], uint32(int32(min(max(value, -1), math.MaxInt32))))
				}
			}
			loadAndUse(t, changed[0], changed[1], changed[2])
		}
	}
}

func BenchmarkLoad1000Outputs(b *testing.B) {
	rng, inputs := rand.New(rand.NewPCG(1, 2)), modeltest.Uniform(8)
	expansions := slices.Repeat([]model.Expansion{modeltest.Scalar(rng, modeltest.Variables(inputs), 100)}, 1000)
	files := save(b, modeltest.New(inputs, expansions...))
	for b.Loop() {
		if _, err := model.LoadFS(files); err != nil {
			b.Fatal(err)
		}
	}
}
