package server

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

type inputTensor struct {
	Name       string `json:"name"`
	Shape      []int  `json:"shape"`
	Datatype   string `json:"datatype"`
	Parameters struct {
		BinaryDataSize *int `json:"binary_data_size"`
	} `json:"parameters"`
	Data tensorData `json:"data"`
}

// tensorData is flat, or nested in rows.
type tensorData struct {
	values
	// width is the length of the first row, and 0 for flat data.
	width int
}

func (d *tensorData) UnmarshalJSON(text []byte) error {
	// A level may hold brackets and commas, so the rows are not measured where there is one.
	for rest, levels := text[1:], bytes.Contains(text, []byte{'"'}); ; {
		var row []byte
		_, rest, _ = bytes.Cut(rest, []byte{'['})
		if row, rest, _ = bytes.Cut(rest, []byte{']'}); row == nil || levels {
			return d.values.UnmarshalJSON(text)
		}
		width := bytes.Count(row, []byte{','}) + 1
		if d.width = cmp.Or(d.width, width); width != d.width {
			return fmt.Errorf("its rows have %d and %d values, and must be equally long", d.width, width)
		}
	}
}

// datatype is what an input tensor may hold: a kind of number with its little-endian form, or text.
type datatype struct {
	size int
	read func([]byte) float64
}

var datatypes = map[string]datatype{
	"FP64":   {8, func(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }},
	"FP32":   {4, func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }},
	"INT64":  {8, func(b []byte) float64 { return float64(int64(binary.LittleEndian.Uint64(b))) }},
	"INT32":  {4, func(b []byte) float64 { return float64(int32(binary.LittleEndian.Uint32(b))) }},
	"INT16":  {2, func(b []byte) float64 { return float64(int16(binary.LittleEndian.Uint16(b))) }},
	"INT8":   {1, func(b []byte) float64 { return float64(int8(b[0])) }},
	"UINT64": {8, func(b []byte) float64 { return float64(binary.LittleEndian.Uint64(b)) }},
	"UINT32": {4, func(b []byte) float64 { return float64(binary.LittleEndian.Uint32(b)) }},
	"UINT16": {2, func(b []byte) float64 { return float64(binary.LittleEndian.Uint16(b)) }},
	"UINT8":  {1, func(b []byte) float64 { return float64(b[0]) }},
	"BYTES":  {size: 1},
}

func (d *tensorData) readBinary(kind datatype, raw []byte) error {
	if d.values = (values{}); kind.read == nil {
		return d.readLevels(raw)
	}
	d.numbers = make(numbers, len(raw)/kind.size)
	for i := range d.numbers {
		d.numbers[i] = kind.read(raw[i*kind.size:])
	}
	return nil
}

// read takes the tensor's data from the front of the bytes if it is binary,
// checks it against the shape, and returns the bytes that remain.
func (t *inputTensor) read(raw []byte) ([]byte, error) {
	kind, ok := datatypes[t.Datatype]
	if !ok {
		return nil, fmt.Errorf("its datatype is %.20q, and must be FP64, FP32, an integer type or BYTES", t.Datatype)
	}
	if size := t.Parameters.BinaryDataSize; size != nil {
		if *size < 0 || *size > len(raw) || *size%kind.size != 0 {
			return nil, fmt.Errorf("its binary_data_size is %d, with %d bytes left for values of %d bytes each",
				*size, len(raw), kind.size)
		}
		if err := t.Data.readBinary(kind, raw[:*size]); err != nil {
			return nil, err
		}
		raw = raw[*size:]
	}
	if len(t.Shape) > 2 {
		return nil, fmt.Errorf("its shape has %d dimensions, and may have two at most", len(t.Shape))
	}
	count := 1.0 // A float cannot wrap around.
	for _, size := range t.Shape {
		count *= float64(max(size, 0))
	}
	if count != float64(len(t.Data.numbers)) {
		return nil, fmt.Errorf("its shape is %v, but it has %d values", t.Shape, len(t.Data.numbers))
	}
	if t.Data.width != 0 && len(t.Shape) == 2 && t.Data.width != t.Shape[1] && t.Data.width != len(t.Data.numbers) {
		return nil, fmt.Errorf("its shape is %v, but its rows have %d values", t.Shape, t.Data.width)
	}
	if count == 0 {
		return nil, errors.New("it has no values")
	}
	return raw, nil
}

// points returns the points (rows) of a request, which has either one tensor of
// whole points or a tensor for each input, under the input's name.
// The second form may name constants, which then follow the inputs as Extrapolates takes them.
func (c *call) points(tensors []inputTensor, raw []byte) (*mat.Dense, error) {
	for i := range tensors {
		var err error
		if raw, err = tensors[i].read(raw); err != nil {
			return nil, fmt.Errorf("tensor %.100q: %w", tensors[i].Name, err)
		}
	}
	if len(raw) > 0 {
		return nil, fmt.Errorf("the body ends with %d bytes that belong to no tensor", len(raw))
	}
	d := len(c.model.Manifest.Inputs)
	if len(tensors) == 1 && !c.tensors.isColumn(&tensors[0]) {
		t := &tensors[0]
		if onePoint := len(t.Shape) == 1 && len(t.Data.numbers) == d; !onePoint && t.width() != d {
			return nil, fmt.Errorf("tensor %.100q has the shape %v, but the model has %d inputs: "+
				"it must be [points, %d]", t.Name, t.Shape, d, d)
		}
		if err := c.tensors.categories.resolve(&t.Data.values, 0, d); err != nil {
			return nil, fmt.Errorf("tensor %.100q: %w", t.Name, err)
		}
		return mat.NewDense(len(t.Data.numbers)/d, d, t.Data.numbers), nil
	}
	return c.joinColumns(tensors)
}

// width returns the number of values that the tensor has for each point, if its first dimension counts points.
func (t *inputTensor) width() int {
	if len(t.Shape) < 2 {
		return 1
	}
	return t.Shape[1]
}

func (x *tensorIndex) isColumn(t *inputTensor) bool {
	_, named := x.inputs[t.Name]
	return named && t.width() == 1
}

func (c *call) joinColumns(tensors []inputTensor) (*mat.Dense, error) {
	inputs := c.model.Manifest.Inputs
	columns := make([][]float64, len(inputs)+len(c.model.Manifest.Constants))
	for _, t := range tensors {
		switch i, named := c.tensors.inputs[t.Name]; {
		case !named:
			return nil, fmt.Errorf("the model has no input %.100q: GET /manifest lists its inputs", t.Name)
		case columns[i] != nil:
			return nil, fmt.Errorf("input %q is given twice", t.Name)
		case t.width() != 1 || len(t.Data.numbers) != len(tensors[0].Data.numbers):
			return nil, fmt.Errorf("tensor %q has the shape %v, and must have one value for each of %d points",
				t.Name, t.Shape, len(tensors[0].Data.numbers))
		default:
			if err := c.tensors.categories.resolve(&t.Data.values, i, 1); err != nil {
				return nil, fmt.Errorf("tensor %q: %w", t.Name, err)
			}
			columns[i] = t.Data.numbers
		}
	}
	if i := slices.IndexFunc(columns[:len(inputs)], func(column []float64) bool { return column == nil }); i >= 0 {
		return nil, fmt.Errorf("input %q is missing: send a tensor for each input, or one of the shape [points, %d]",
			inputs[i].Name, len(inputs))
	}
	if len(tensors) == len(inputs) {
		columns = columns[:len(inputs)]
	}
	n := len(columns[0])
	points := mat.NewDense(n, len(columns), nil)
	for i, column := range columns {
		if column == nil {
			column = slices.Repeat([]float64{math.NaN()}, n)
		}
		points.SetCol(i, column)
	}
	return points, nil
}
