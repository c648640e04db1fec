package onnx

import (
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/network"
)

// Up to the last layer, tensors have a row for each function and a column for each point.

// each returns a function's results for the items.
func each[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func sequence(first, n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(first + i)
	}
	return s
}

// replace returns x, which has n rows, with a function applied to the given ones.
func (g *graph) replace(x string, n int, rows []int32, f func(string) string) string {
	if len(rows) == 0 {
		return x
	}
	order := sequence(0, n)
	for i, row := range rows {
		order[row] = int32(n + i)
	}
	return g.rows(g.stack(x, f(g.rows(x, rows))), order)
}

// where returns the indices of the items that pass a test.
func where[T any](items []T, test func(T) bool) []int32 {
	var indices []int32
	for i, item := range items {
		if test(item) {
			indices = append(indices, int32(i))
		}
	}
	return indices
}

// affine applies a sparse layer. ONNX has no sparse product, so the rows are
// padded to one length, and their first entries are gathered, then their second,
// and so on. A small layer takes several places at once, to save nodes.
func (g *graph) affine(x string, l *network.Layer) string {
	const gathered = 2048
	rows, length := l.Rows(), 1
	for i := range rows {
		length = max(length, int(l.Starts[i+1]-l.Starts[i]))
	}
	var sum string
	for from, step := 0, max(1, gathered/rows); from < length; from += step {
		places := min(step, length-from)
		columns, weights := make([]int32, places*rows), make([]float64, places*rows)
		for i := range rows {
			c, w := l.Row(i)
			for j := from; j < min(from+places, len(c)); j++ {
				columns[(j-from)*rows+i], weights[(j-from)*rows+i] = c[j], w[j]
			}
		}
		var part string
		if places == 1 {
			part = g.mul(g.rows(x, columns), g.column(weights...))
		} else {
			part = g.node(g.newName(), "Gather", alongRows, x, constant(g, elementInt32, columns, places, rows))
			part = g.mul(part, constant(g, elementDouble, weights, places, rows, 1))
			part = g.node(g.newName(), "ReduceSum", dropAxes, part, constant(g, elementInt64, []int64{0}, 1))
		}
		if from > 0 {
			part = g.add(sum, part)
		}
		sum = part
	}
	if slices.ContainsFunc(l.Biases, func(b float64) bool { return b != 0 }) {
		sum = g.add(sum, g.column(l.Biases...))
	}
	return sum
}

// positions returns a row for each of n weighted sums of the coordinates.
func (g *graph) positions(coordinates string, n int, sum func(k int) (inputs []int, weights []float64)) string {
	layer := network.Layer{Starts: []int32{0}}
	for k := range n {
		inputs, weights := sum(k)
		layer.Columns = append(layer.Columns, each(inputs, func(i int) int32 { return int32(i) })...)
		layer.Weights = append(layer.Weights, weights...)
		layer.EndRow(0)
	}
	return g.affine(coordinates, &layer)
}

// layers runs a network on its variables' values.
func (g *graph) layers(x string, n *network.Network) string {
	last := len(n.Layers) - 1
	for k := range last {
		x = g.affine(x, &n.Layers[k])
		switch n.Activation {
		case recipe.Tanh, recipe.Sigmoid:
			x = g.op(string(n.Activation), x)
		case recipe.ReLU:
			x = g.op("Relu", x)
		case recipe.RePU:
			x = g.op("Relu", x)
			x = g.mul(x, x)
		}
	}
	return g.affine(x, &n.Layers[last])
}
