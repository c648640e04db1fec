package onnx

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/blas/blas64"
)

// graph is an ONNX graph under construction. Its methods add nodes and constants, and return their names.
type graph struct {
	// The encoded graph is chunks, then body.
	chunks []chunk
	body   message
	// reserved holds the names of the input and the outputs.
	reserved map[string]bool
	count    int
}

// reserve returns the wanted name, or if that is taken, the name with underscores after it.
func (g *graph) reserve(name string) string {
	for name == "" || g.reserved[name] {
		name += "_"
	}
	g.reserved[name] = true
	return name
}

func (g *graph) newName() string {
	for {
		g.count++
		if name := "t" + strconv.Itoa(g.count); !g.reserved[name] {
			return name
		}
	}
}

// declare adds an input or an output with a row for each point.
func declare(name string, columns int) message {
	rows, width := message{}.text(dimName, "n"), message{}.number(dimValue, columns)
	shape := message{}.nested(shapeDim, rows).nested(shapeDim, width)
	tensor := message{}.number(tensorElement, elementDouble).nested(tensorShape, shape)
	return message{}.text(valueName, name).nested(valueType, message{}.nested(typeTensor, tensor))
}

func attribute(name string, value int) message {
	a := message{}.text(attributeName, name).number(attributeInt, value).number(attributeType, integerAttribute)
	return message{}.nested(nodeAttribute, a)
}

var (
	alongRows      = attribute("axis", 0)
	transposeFirst = attribute("transA", 1)
	dropAxes       = attribute("keepdims", 0)
)

func (g *graph) node(output, operator string, attributes message, inputs ...string) string {
	n := append(make(message, 0, 128), attributes...).text(nodeOperator, operator).text(nodeOutput, output)
	for _, input := range inputs {
		n = n.text(nodeInput, input)
	}
	g.body = g.body.nested(graphNode, n)
	return output
}

func (g *graph) op(operator string, inputs ...string) string {
	return g.node(g.newName(), operator, nil, inputs...)
}

// add is Sum, not Add: ONNX Runtime's optimiser drops an Add of a number that is zero in float32.
func (g *graph) add(x, y string) string { return g.op("Sum", x, y) }

func (g *graph) mul(x, y string) string { return g.op("Mul", x, y) }

// rows returns the given rows of x.
func (g *graph) rows(x string, rows []int32) string {
	return g.node(g.newName(), "Gather", alongRows, x, constant(g, elementInt32, rows, len(rows)))
}

// stack returns the rows of all the parts.
func (g *graph) stack(parts ...string) string {
	return g.node(g.newName(), "Concat", alongRows, parts...)
}

// column returns a constant with one value for each row.
func (g *graph) column(values ...float64) string {
	return constant(g, elementDouble, values, len(values), 1)
}

// startTensor adds a constant, all but its data, which must come next.
func (g *graph) startTensor(element, bytes int, dims ...int) string {
	name := g.newName()
	t := make(message, 0, 64).text(tensorName, name).number(tensorType, element)
	for _, d := range dims {
		t = t.number(tensorDims, d)
	}
	t = t.head(tensorRawData, bytes)
	g.body = append(g.body.head(graphInitializer, len(t)+bytes), t...)
	return name
}

func constant[T int32 | int64 | float64](g *graph, element int, values []T, dims ...int) string {
	size := 8
	if element == elementInt32 {
		size = 4
	}
	name := g.startTensor(element, size*len(values), dims...)
	g.body = appendRaw(g.body, values)
	return name
}

// matrix returns a constant that refers to m until the graph is written.
func (g *graph) matrix(m blas64.General) string {
	name := g.startTensor(elementDouble, 8*m.Rows*m.Cols, m.Rows, m.Cols)
	g.chunks, g.body = append(g.chunks, chunk{slices.Clip(g.body), m}), g.body[len(g.body):]
	return name
}

func (g *graph) row(values []float64) string {
	return g.matrix(blas64.General{Rows: 1, Cols: len(values), Stride: len(values), Data: values})
}
