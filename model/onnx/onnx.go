// Package onnx writes a model as an ONNX graph of standard operators, in float64.
//
// The graph has one input [n, inputs] in the user's units, and for each of the
// model's outputs a tensor [n, 1], or [n, values] for a field.
// ExportUncertain adds three more for each: NAME_sd, NAME_lower and NAME_upper.
package onnx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
)

// These are old enough for any server, and have every operator that is needed in float64.
const irVersion, opset = 7, 13

// ErrTooLarge says that a model does not fit in a protobuf message.
var ErrTooLarge = errors.New("an ONNX file cannot exceed 2 GiB")

// Export writes the model, with no copy of its matrices. If the error is ErrTooLarge, nothing was written.
func Export(w io.Writer, m *model.Model) error { return export(w, m, false) }

// ExportUncertain is Export with the deviations and intervals of model.PredictUncertain.
// They are apart because a runtime may compute every output of a graph, and they cost many times what the predictions
// do.
func ExportUncertain(w io.Writer, m *model.Model) error { return export(w, m, true) }

func export(w io.Writer, m *model.Model, uncertain bool) error {
	chunks, size, err := file(m, uncertain)
	if err != nil {
		return err
	}
	if buffer, ok := w.(*bytes.Buffer); ok {
		buffer.Grow(size) // or it would copy itself as it fills
	}
	return write(w, chunks)
}

// Encode returns what Export writes.
func Encode(m *model.Model) ([]byte, error) {
	var buffer bytes.Buffer
	err := Export(&buffer, m)
	return buffer.Bytes(), err
}

// file returns the parts of the file, and its size.
func file(m *model.Model, uncertain bool) ([]chunk, int, error) {
	g := &graph{reserved: map[string]bool{}}
	// A name must be UTF-8, and passes through C strings in ONNX Runtime.
	outputs := each(m.Manifest.Outputs, func(o manifest.Output) string {
		return g.reserve(strings.ToValidUTF8(strings.ReplaceAll(o.Name, "\x00", "_"), "_"))
	})
	g.model(m, g.reserve("inputs"), outputs, uncertain)
	chunks, size := append(g.chunks, chunk{head: g.body}), 0
	for _, c := range chunks {
		size += c.size()
	}

	head := message{}.number(modelIRVersion, irVersion).text(modelProducer, "surrogate")
	head = head.nested(modelOpset, message{}.number(opsetVersion, opset))
	head, err := appendMetadata(head, m, outputs)
	if err != nil {
		return nil, 0, err
	}
	head = head.head(modelGraph, size)
	if size += len(head); size > math.MaxInt32 {
		return nil, 0, fmt.Errorf("%w, and this model needs %.1f GiB: "+
			"split its largest field, or use the model through `surrogate serve`", ErrTooLarge, float64(size)/(1<<30))
	}
	return append([]chunk{{head: head}}, chunks...), size, nil
}

// model adds the whole computation, from the input to the outputs.
func (g *graph) model(m *model.Model, input string, outputs []string, uncertain bool) {
	g.body = g.body.text(graphName, "surrogate").nested(graphInput, declare(input, len(m.Manifest.Inputs)))
	t := table{known: map[string][]*variable{}}
	var networks, polynomials []expansion
	for k, e := range m.Expansions {
		if e.Rank() == 0 || len(e.Terms) == 1 {
			continue
		}
		own := expansion{k, make([]*variable, len(e.Variables)), e.Terms}
		for i, degree := range basis.Degrees(e.Terms, len(e.Variables)) {
			if e.Network != nil {
				own.variables[i] = t.find(e.Variables[i], 0)
			} else if degree > 0 {
				own.variables[i] = t.find(e.Variables[i], degree)
			}
		}
		if e.Network != nil {
			networks = append(networks, own)
		} else {
			polynomials = append(polynomials, own)
		}
	}

	x, features := g.op("Transpose", input), make([]string, len(m.Expansions))
	// These are added on first use, so that the graph has no idle nodes.
	ones := sync.OnceValue(func() string { return g.op("Expand", g.column(1), g.op("Shape", g.rows(x, []int32{0}))) })
	coordinates := sync.OnceValue(func() string { return g.standardize(x, m.Manifest.Inputs) })
	values := sync.OnceValue(func() string { return g.values(coordinates(), t.variables) })
	for _, e := range networks {
		features[e.output] = g.layers(g.rows(values(), each(e.variables, func(v *variable) int32 { return v.row })),
			m.Expansions[e.output].Network)
	}
	if len(polynomials) > 0 {
		g.terms(features, g.polynomials(ones(), values(), t.variables), polynomials)
	}
	for k := range m.Expansions {
		if features[k] == "" {
			features[k] = ones()
		}
		e := &m.Expansions[k]
		var s scored
		if e.Rank() > 0 {
			s = g.scores(features[k], coordinates, e)
		}
		g.output(outputs[k], g.expand(s.scores, ones, e), e.Width(), e.Limits)
		if uncertain {
			g.uncertainty(outputs[k], s, ones, coordinates, e, &m.Manifest.Outputs[k])
		}
	}
}

// expand returns an output's values, with a row for each point.
// Products are Gemm: ONNX Runtime folds a scale beside a MatMul into a float32 attribute.
func (g *graph) expand(scores string, ones func() string, e *model.Expansion) string {
	switch {
	case e.Rank() == 0:
		return g.node(g.newName(), "Gemm", transposeFirst, ones(), g.row(e.Offset))
	case e.IsField():
		return g.node(g.newName(), "Gemm", transposeFirst, scores, g.matrix(e.Modes.RawMatrix()), g.row(e.Offset))
	default:
		return g.op("Transpose", scores)
	}
}

// output makes the values, held within any limits, an output of the graph.
func (g *graph) output(name, values string, width int, limits *recipe.Limits) {
	g.body = g.body.nested(graphOutput, declare(name, width))
	if limits != nil {
		low, high := limits.Range()
		values = g.clip(values, []float64{low}, []float64{high})
	}
	g.node(name, "Identity", nil, values)
}

// appendMetadata adds the names and the error bounds. Each value but the revision is JSON.
func appendMetadata(head message, m *model.Model, tensors []string) (message, error) {
	type input struct {
		Name   string          `json:"name"`
		Range  recipe.Interval `json:"range"`
		Levels []recipe.Level  `json:"levels,omitempty"`
	}
	type output struct {
		Name    string         `json:"name"`
		Tensor  string         `json:"tensor"`
		Columns []string       `json:"columns,omitempty"`
		Error   manifest.Error `json:"error"`
	}
	inputs := each(m.Manifest.Inputs, func(in manifest.Input) input { return input{in.Name, in.Range, in.Levels()} })
	outputs := make([]output, len(tensors))
	for k, o := range m.Manifest.Outputs {
		outputs[k] = output{o.Name, tensors[k], m.Expansions[k].Columns, o.Error}
	}
	head = head.nested(modelMetadata, message{}.text(entryKey, "revision").text(entryValue, m.Manifest.Revision))
	for _, entry := range []struct {
		key   string
		value any
	}{
		{"inputs", inputs},
		{"outputs", outputs},
		{"error", m.Manifest.Error},
	} {
		value, err := json.Marshal(entry.value)
		if err != nil {
			return nil, err
		}
		head = head.nested(modelMetadata, message{}.text(entryKey, entry.key).nested(entryValue, value))
	}
	return head, nil
}
