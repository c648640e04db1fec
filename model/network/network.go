// Package network holds the hidden layers of a practical DNN and runs them.
package network

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/manifest"
)

// Network maps the values of an expansion's variables to one feature per term.
// Every layer but the last is followed by the activation.
type Network struct {
	Activation recipe.Activation
	Layers     []Layer
}

// Layer is a sparse affine map, stored by rows: row i has the weights
// Weights[Starts[i]:Starts[i+1]], on the Columns at the same places.
//
// The weights of a row nearly cancel. Its terms are summed in order and its bias
// is added last, so that rows of opposite sign round alike.
type Layer struct {
	Starts  []int32
	Columns []int32
	Weights []float64
	Biases  []float64
}

// Rows returns the number of values that the layer gives.
func (l *Layer) Rows() int { return len(l.Biases) }

// Row returns the columns and the weights of a row.
func (l *Layer) Row(i int) ([]int32, []float64) {
	from, to := l.Starts[i], l.Starts[i+1]
	return l.Columns[from:to], l.Weights[from:to]
}

// EndRow makes a row of the columns and weights that were appended since the last one.
func (l *Layer) EndRow(bias float64) {
	l.Starts, l.Biases = append(l.Starts, int32(len(l.Weights))), append(l.Biases, bias)
}

// Size counts the hidden layers, the neurons of the widest, and the weights of all layers.
func (n *Network) Size() manifest.NetworkSize {
	size := manifest.NetworkSize{Depth: len(n.Layers) - 1}
	for k := range n.Layers {
		size.Weights += len(n.Layers[k].Weights)
		if k < size.Depth {
			size.Width = max(size.Width, n.Layers[k].Rows())
		}
	}
	return size
}

// Keep returns the network of the given features, in that order, without the neurons that only the others use.
func (n *Network) Keep(features []int) *Network {
	kept := &Network{Activation: n.Activation}
	rows := features
	for k := len(n.Layers) - 1; k >= 0 && len(rows) > 0; k-- {
		layer := Layer{Starts: []int32{0}}
		for _, i := range rows {
			columns, weights := n.Layers[k].Row(i)
			layer.Columns, layer.Weights = append(layer.Columns, columns...), append(layer.Weights, weights...)
			layer.EndRow(n.Layers[k].Biases[i])
		}
		if k > 0 {
			rows = renumber(layer.Columns, n.Layers[k-1].Rows())
		}
		kept.Layers = append(kept.Layers, layer)
	}
	slices.Reverse(kept.Layers)
	return kept
}

// renumber returns the distinct columns in ascending order, and replaces each by its index among them.
func renumber(columns []int32, width int) []int {
	indices := make([]int32, width)
	for _, c := range columns {
		indices[c] = 1
	}
	var used []int
	for c, seen := range indices {
		if seen != 0 {
			indices[c], used = int32(len(used)), append(used, c)
		}
	}
	for i, c := range columns {
		columns[i] = indices[c]
	}
	return used
}

// Validate returns an error unless the network maps that many variables to that
// many terms. A network that passes cannot panic when it is run.
func (n *Network) Validate(variables, terms int) error {
	if !slices.Contains([]recipe.Activation{recipe.Tanh, recipe.Sigmoid, recipe.ReLU, recipe.RePU}, n.Activation) {
		return fmt.Errorf("the network has the unknown activation %q", n.Activation)
	}
	if len(n.Layers) == 0 {
		return errors.New("the network has no layers")
	}
	width := variables
	for k := range n.Layers {
		if err := n.Layers[k].validate(width); err != nil {
			return fmt.Errorf("layer %d of the network %w", k, err)
		}
		width = n.Layers[k].Rows()
	}
	if width != terms {
		return fmt.Errorf("the network gives %d features for %d terms", width, terms)
	}
	return nil
}

func (l *Layer) validate(width int) error {
	notFinite := func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
	switch {
	case l.Rows() == 0:
		return errors.New("has no rows")
	case len(l.Starts) != l.Rows()+1 || len(l.Columns) != len(l.Weights):
		return errors.New("has arrays whose lengths disagree")
	case l.Starts[0] != 0 || int(l.Starts[l.Rows()]) != len(l.Weights) || !slices.IsSorted(l.Starts):
		return errors.New("has rows that do not divide up its weights")
	case slices.ContainsFunc(l.Columns, func(c int32) bool { return c < 0 || int(c) >= width }):
		return fmt.Errorf("reads outside its %d inputs", width)
	case slices.ContainsFunc(l.Weights, notFinite) || slices.ContainsFunc(l.Biases, notFinite):
		return errors.New("holds a number that is not finite")
	}
	return nil
}
