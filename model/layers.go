package model

import (
	"gonum.org/v1/gonum/num/dual"

	"example.com/surrogate-operator/model/network"
)

// traceLayers returns a network's features, and a function that takes weights for
// them back to the gradient of their weighted sum in the variables.
func traceLayers(
	n *network.Network, values []dual.Number,
) (features []dual.Number, back func([]dual.Number) []dual.Number) {
	// slopes[l] holds the derivative of the activation that gave each input of the layer l.
	slopes := make([][]dual.Number, len(n.Layers))
	for l, layer := range n.Layers {
		slopes[l] = make([]dual.Number, len(values))
		next := make([]dual.Number, len(layer.Biases))
		for i, z := range values {
			slopes[l][i].Real = 1
			if l > 0 {
				value, first, second := network.Derivatives(n.Activation, z.Real)
				values[i] = dual.Number{Real: value, Emag: first * z.Emag}
				slopes[l][i] = dual.Number{Real: first, Emag: second * z.Emag}
			}
		}
		for i, bias := range layer.Biases {
			columns, weights := layer.Row(i)
			for at, column := range columns {
				next[i] = dual.Add(next[i], dual.Scale(weights[at], values[column]))
			}
			next[i].Real += bias
		}
		values = next
	}

	return values, func(adjoints []dual.Number) []dual.Number {
		for l := len(n.Layers) - 1; l >= 0; l-- {
			layer, below := n.Layers[l], make([]dual.Number, len(slopes[l]))
			for i, adjoint := range adjoints {
				columns, weights := layer.Row(i)
				for at, column := range columns {
					below[column] = dual.Add(below[column], dual.Scale(weights[at], adjoint))
				}
			}
			for i, slope := range slopes[l] {
				below[i] = dual.Mul(below[i], slope)
			}
			adjoints = below
		}
		return adjoints
	}
}
