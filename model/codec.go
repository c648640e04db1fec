package model

import (
	"encoding/json"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/internal/npz"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/network"
)

// structure is the content of model.json. The arrays of output k are those of model.npz that start with "k/".
type structure struct {
	Outputs  []outline `json:"outputs"`
	Failures *Kernel   `json:"failures,omitempty"`
	// Aliases gives, for each array of centres that is left out, the name of an equal one that is stored.
	Aliases map[string]string `json:"aliases,omitempty"`
}

// outline is what an Expansion holds beside its arrays.
type outline struct {
	Variables  []basis.Variable  `json:"variables"`
	Transform  Transform         `json:"transform"`
	Columns    []string          `json:"columns,omitempty"`
	Activation recipe.Activation `json:"activation,omitempty"`
	Layers     int               `json:"layers,omitempty"`
	Blend      *Blend            `json:"blend,omitempty"`
	Limits     *recipe.Limits    `json:"limits,omitempty"`
	Deviation  *Deviation        `json:"deviation,omitempty"`
}

// Encode returns the payloads that Decode needs, by their plain names. It refuses a model that would not load again.
func (m *Model) Encode() (map[string][]byte, error) {
	if err := m.Check(); err != nil {
		return nil, fmt.Errorf("the model cannot be stored: %w", err)
	}
	var s structure
	arrays := new(npz.Writer)
	addMatrix(arrays, "points", m.Points)
	if s.Failures = m.Failures; m.Failures != nil {
		addMatrix(arrays, "failures/coefficients", m.Failures.Coefficients)
	}
	for k := range m.Expansions {
		s.Outputs = append(s.Outputs, m.Expansions[k].encode(arrays, outputPrefix(k)))
	}
	s.Aliases = m.addCentres(arrays)
	text, err := json.Marshal(s)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", manifest.Structure, err)
	}
	archive, err := arrays.Bytes()
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", manifest.Arrays, err)
	}
	return map[string][]byte{manifest.Structure: text, manifest.Arrays: archive}, nil
}

func (e *Expansion) encode(w *npz.Writer, prefix string) outline {
	var factors []int32
	for j, term := range e.Terms {
		for _, f := range term {
			factors = append(factors, int32(j), int32(f.Variable), int32(f.Degree))
		}
	}
	npz.Add(w, prefix+"factors", factors, len(factors)/3, 3)
	addMatrix(w, prefix+"coefficients", e.Coefficients)
	npz.Add(w, prefix+"offset", e.Offset)
	addMatrix(w, prefix+"modes", e.Modes)
	npz.Add(w, prefix+"priors", e.Priors)
	npz.Add(w, prefix+"observed", e.Observed)
	npz.Add(w, prefix+"heldout/points", convert[int32](e.HeldOut.Points))
	npz.Add(w, prefix+"heldout/actual", e.HeldOut.Actual)
	npz.Add(w, prefix+"heldout/predicted", e.HeldOut.Predicted)
	npz.Add(w, prefix+"heldout/distances", e.HeldOut.Distances)
	npz.Add(w, prefix+"heldout/curves", convert[int32](e.HeldOut.Curves))
	addMatrix(w, prefix+"heldout/actualCurves", e.HeldOut.ActualCurves)
	addMatrix(w, prefix+"heldout/predictedCurves", e.HeldOut.PredictedCurves)
	for i := 0; e.Blend != nil && i < len(e.Blend.Kernels); i++ {
		addMatrix(w, kernelPrefix(prefix, i)+"coefficients", e.Blend.Kernels[i].Coefficients)
		if m := e.Blend.Kernels[i].Motion; m != nil {
			addMatrix(w, kernelPrefix(prefix, i)+"shapes", m.Shapes)
			addMatrix(w, kernelPrefix(prefix, i)+"projection", m.Projection)
		}
	}
	if d := e.Deviation; d != nil {
		npz.Add(w, prefix+"deviation/residuals", d.Residuals)
		npz.Add(w, prefix+"deviation/profile", d.Profile)
	}
	o := outline{
		Variables: append([]basis.Variable{}, e.Variables...), Transform: e.Transform, Columns: e.Columns,
		Blend: e.Blend, Limits: e.Limits, Deviation: e.Deviation,
	}
	if e.Network != nil {
		o.Activation, o.Layers = e.Network.Activation, len(e.Network.Layers)
		for i, layer := range e.Network.Layers {
			prefix := layerPrefix(prefix, i)
			npz.Add(w, prefix+"starts", layer.Starts)
			npz.Add(w, prefix+"columns", layer.Columns)
			npz.Add(w, prefix+"weights", layer.Weights)
			npz.Add(w, prefix+"biases", layer.Biases)
		}
	}
	return o
}

func outputPrefix(k int) string { return fmt.Sprintf("%d/", k) }

func layerPrefix(prefix string, i int) string { return fmt.Sprintf("%slayers/%d/", prefix, i) }

func kernelPrefix(prefix string, i int) string { return fmt.Sprintf("%skernels/%d/", prefix, i) }

func decode(m *manifest.Manifest, text, archive []byte) (*Model, error) {
	var s structure
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("%s: %w", manifest.Structure, err)
	}
	arrays, err := npz.NewReader(archive)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifest.Arrays, err)
	}
	model := &Model{Manifest: *m, Points: takeMatrix(arrays, "points"), Expansions: make([]Expansion, len(s.Outputs))}
	if model.Failures = s.Failures; s.Failures != nil {
		s.Failures.Coefficients = takeMatrix(arrays, "failures/coefficients")
	}
	for k, o := range s.Outputs {
		if err := errors.Join(model.Expansions[k].decode(o, arrays, outputPrefix(k)), arrays.Err()); err != nil {
			return nil, fmt.Errorf("%s: output %d: %w", manifest.Arrays, k, err)
		}
	}
	if model.takeCentres(arrays, s.Aliases); arrays.Err() != nil {
		return nil, fmt.Errorf("%s: %w", manifest.Arrays, arrays.Err())
	}
	return model, model.Check()
}

func (e *Expansion) decode(o outline, r *npz.Reader, prefix string) error {
	*e = Expansion{
		Variables:    o.Variables,
		Terms:        []basis.Term{nil},
		Transform:    o.Transform,
		Columns:      o.Columns,
		Blend:        o.Blend,
		Limits:       o.Limits,
		Deviation:    o.Deviation,
		Coefficients: takeMatrix(r, prefix+"coefficients"),
		Offset:       npz.Vector[float64](r, prefix+"offset"),
		Modes:        takeMatrix(r, prefix+"modes"),
		Priors:       npz.Vector[float64](r, prefix+"priors"),
		Observed:     npz.Vector[float64](r, prefix+"observed"),
		HeldOut: HeldOut{
			Points:    convert[int](npz.Vector[int32](r, prefix+"heldout/points")),
			Actual:    npz.Vector[float64](r, prefix+"heldout/actual"),
			Predicted: npz.Vector[float64](r, prefix+"heldout/predicted"),
			Distances: npz.Vector[float64](r, prefix+"heldout/distances"),
			Curves:    convert[int](npz.Vector[int32](r, prefix+"heldout/curves")),

			ActualCurves:    takeMatrix(r, prefix+"heldout/actualCurves"),
			PredictedCurves: takeMatrix(r, prefix+"heldout/predictedCurves"),
		},
	}
	for i := 0; e.Blend != nil && i < len(e.Blend.Kernels); i++ {
		k := &e.Blend.Kernels[i]
		k.Coefficients = takeMatrix(r, kernelPrefix(prefix, i)+"coefficients")
		if m := k.Motion; m != nil {
			m.Shapes = takeMatrix(r, kernelPrefix(prefix, i)+"shapes")
			m.Projection = takeMatrix(r, kernelPrefix(prefix, i)+"projection")
		}
	}
	if d := e.Deviation; d != nil {
		d.Residuals = npz.Vector[float64](r, prefix+"deviation/residuals")
		d.Profile = npz.Vector[float64](r, prefix+"deviation/profile")
	}
	factors, rows, columns := npz.Matrix[int32](r, prefix+"factors")
	for i := range rows {
		row := factors[i*columns : (i+1)*columns]
		if int(row[0]) == len(e.Terms) {
			e.Terms = append(e.Terms, nil)
		}
		if columns != 3 || int(row[0]) != len(e.Terms)-1 {
			return errors.New("the factors are not rows of term, variable and degree, in the order of terms")
		}
		e.Terms[row[0]] = append(e.Terms[row[0]], basis.Factor{Variable: int(row[1]), Degree: int(row[2])})
	}
	if o.Activation == "" {
		return nil
	}
	e.Network = &network.Network{Activation: o.Activation}
	for i := range o.Layers {
		prefix := layerPrefix(prefix, i)
		layer := network.Layer{
			Starts:  npz.Vector[int32](r, prefix+"starts"),
			Columns: npz.Vector[int32](r, prefix+"columns"),
			Weights: npz.Vector[float64](r, prefix+"weights"),
			Biases:  npz.Vector[float64](r, prefix+"biases"),
		}
		if layer.Starts == nil {
			return fmt.Errorf("layer %d is missing", i)
		}
		e.Network.Layers = append(e.Network.Layers, layer)
	}
	return nil
}

func addMatrix(w *npz.Writer, name string, m *mat.Dense) {
	if m == nil {
		return
	}
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		raw = mat.DenseCopyOf(m).RawMatrix()
	}
	npz.Add(w, name, raw.Data[:raw.Rows*raw.Cols], raw.Rows, raw.Cols)
}

func takeMatrix(r *npz.Reader, name string) *mat.Dense {
	values, rows, columns := npz.Matrix[float64](r, name)
	if values == nil {
		return nil
	}
	return mat.NewDense(rows, columns, values)
}

func convert[To, From int | int32](values []From) []To {
	var converted []To
	for _, v := range values {
		converted = append(converted, To(v))
	}
	return converted
}
