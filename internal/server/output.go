package server

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/surrogate-operator/model"
)

// flagsOutput stands for the tensor that says which points are extrapolations.
const flagsOutput = -1

// tensorIndex holds what the tensors of every request have in common.
type tensorIndex struct {
	// inputs numbers the model's inputs, and then its constants.
	inputs     map[string]int
	categories categories
	// outputs are sent unless a request names others. Deviations and intervals are optional.
	outputs, optional []*outputTensor
	byName            map[string]*outputTensor
	// opening starts the JSON of a response.
	opening []byte
}

type outputTensor struct {
	output         int
	statistic      statistic
	name, datatype string
	width          int
	// opening starts the tensor's JSON. interval is its parameter of that name, if it has one.
	opening, interval []byte
}

// selectedTensor is an output tensor of one response.
type selectedTensor struct {
	*outputTensor
	binary bool
	values []float64
}

func appendQuoted(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // The error only says that invalid UTF-8 was replaced.
	return dst
}

func newTensorIndex(name string, m *model.Model) tensorIndex {
	x := tensorIndex{
		inputs: map[string]int{}, byName: map[string]*outputTensor{}, categories: newCategories(&m.Manifest),
		opening: fmt.Appendf(nil, `{"model_name":%s,"model_version":%s,"id":`, appendQuoted(nil, name),
			appendQuoted(nil, m.Manifest.Revision)),
	}
	for i, name := range slices.Concat(m.Manifest.InputNames()) {
		x.inputs[name] = i
	}
	add := func(list *[]*outputTensor, t *outputTensor) {
		for x.byName[t.name] != nil {
			t.name += "_"
		}
		t.opening = fmt.Appendf(nil, `{"name":%s,"datatype":%q,"shape":[`, appendQuoted(nil, t.name), t.datatype)
		*list, x.byName[t.name] = append(*list, t), t
	}
	for k, o := range m.Manifest.Outputs {
		t := &outputTensor{output: k, name: o.Name, datatype: "FP64", width: m.Expansions[k].Width()}
		if o.Interval != nil {
			t.interval = fmt.Appendf(nil, `"interval":%g`, *o.Interval)
		}
		add(&x.outputs, t)
	}
	add(&x.outputs, &outputTensor{output: flagsOutput, name: "extrapolated", datatype: "BOOL", width: 1})
	for k, o := range m.Manifest.Outputs {
		for s := deviation; s <= upper && o.Interval != nil; s++ {
			add(&x.optional, &outputTensor{
				output: k, statistic: s, name: o.Name + suffixes[s], datatype: "FP64", width: x.outputs[k].width,
			})
		}
	}
	return x
}

// selected returns the tensors that a request asks for, which are the usual ones if it names none.
func (x *tensorIndex) selected(r *inferenceRequest) ([]selectedTensor, error) {
	if len(r.Outputs) > len(x.byName) {
		return nil, fmt.Errorf("the request asks for %d outputs, but the model has %d", len(r.Outputs), len(x.byName))
	}
	selected := make([]selectedTensor, 0, len(x.outputs))
	for _, o := range r.Outputs {
		t := selectedTensor{outputTensor: x.byName[o.Name], binary: r.Parameters.BinaryDataOutput}
		if t.outputTensor == nil {
			return nil, fmt.Errorf("the model has no output %.100q: its metadata lists its outputs", o.Name)
		}
		if o.Parameters.BinaryData != nil {
			t.binary = *o.Parameters.BinaryData
		}
		selected = append(selected, t)
	}
	if len(selected) == 0 {
		for _, t := range x.outputs {
			selected = append(selected, selectedTensor{outputTensor: t, binary: r.Parameters.BinaryDataOutput})
		}
	}
	return selected, nil
}

// sendTensors writes the response to an inference request.
func (c *call) sendTensors(id string, p prediction) {
	c.w.Header()["Content-Type"] = jsonType
	// The JSON that binary tensors follow is held back until its length is known.
	c.holding = slices.ContainsFunc(p.tensors, func(t selectedTensor) bool { return t.binary })
	c.out = append(appendQuoted(append(c.out, c.tensors.opening...), id), `,"outputs":[`...)
	for i := range p.tensors {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		c.putTensor(&p.tensors[i], p.extrapolated)
	}
	c.out = append(c.out, "]}\n"...)
	if c.holding {
		c.holding = false
		c.sendBinary(p)
	}
	c.flush()
}

func (t *selectedTensor) bytes(points int) int {
	if t.output == flagsOutput {
		return points
	}
	return 8 * len(t.values)
}

func (c *call) putTensor(t *selectedTensor, extrapolated []bool) {
	c.out = strconv.AppendInt(append(c.out, t.opening...), int64(len(extrapolated)), 10)
	c.out = append(strconv.AppendInt(append(c.out, ','), int64(t.width), 10), ']')
	if t.binary {
		c.out = fmt.Appendf(c.out, `,"parameters":{"binary_data_size":%d`, t.bytes(len(extrapolated)))
		if t.interval != nil {
			c.out = append(append(c.out, ','), t.interval...)
		}
		c.out = append(c.out, "}}"...)
		return
	}
	if t.interval != nil {
		c.out = append(append(append(c.out, `,"parameters":{`...), t.interval...), '}')
	}
	c.out = append(c.out, `,"data":[`...)
	c.putNumbers(t.values)
	if t.output == flagsOutput {
		for _, flag := range extrapolated {
			c.out = append(strconv.AppendBool(c.out, flag), ',')
		}
		c.out = c.out[:len(c.out)-1]
	}
	c.out = append(c.out, "]}"...)
}

func (c *call) sendBinary(p prediction) {
	length := len(c.out)
	c.w.Header().Set(headerLength, strconv.Itoa(length))
	for _, t := range p.tensors {
		if t.binary {
			length += t.bytes(len(p.extrapolated))
		}
	}
	c.w.Header().Set("Content-Length", strconv.Itoa(length))
	c.w.Header().Set("Content-Type", "application/octet-stream")
	for _, t := range p.tensors {
		if !t.binary {
			continue
		}
		for _, value := range t.values {
			c.out = binary.LittleEndian.AppendUint64(c.out, math.Float64bits(value))
			c.spill()
		}
		if t.output == flagsOutput {
			// Booleans have a fixed size, so this cannot fail.
			c.out, _ = binary.Append(c.out, binary.LittleEndian, p.extrapolated)
		}
	}
}
