// Package emulate builds the fixed hidden layers of a practical DNN: a network
// whose outputs are a basis's terms, to a tolerance, on the variables' box.
//
// Each polynomial is a product of its variable less each root, and each term a
// product of polynomials. The products form binary trees, and every round of the
// trees is a layer, or for ReLU a few layers.
package emulate

import (
	"math"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/network"
)

// margin is how far the largest error on the box is taken to lie above the largest at the probe's points.
const margin = 2

// Build returns the smallest network that maps the variables' values to the terms
// within the tolerance, and its description, in which nothing is pruned yet.
//
// A tolerance that the recipe sets and that rounding puts out of reach is a
// *fault.Error. The default tolerance gives way instead to the best that can be
// had, which the description then states.
func Build(
	variables []basis.Variable, terms []basis.Term, r recipe.Network,
) (*network.Network, manifest.Network, error) {
	report := manifest.Network{
		Activation: r.ActivationOrDefault(), Tolerance: r.ToleranceOrDefault(), EmulationError: math.Inf(1),
	}
	f, p := newForest(variables, terms), newProbe(variables, terms)
	var best *network.Network
	var worst int
	for _, m := range f.multipliers(report.Activation, report.Tolerance) {
		n := f.layOut(report.Activation, m)
		if e, term := p.worst(n); e < report.EmulationError {
			best, worst, report.EmulationError = n, term, e
		}
		if margin*report.EmulationError <= report.Tolerance {
			break
		}
	}
	if best == nil {
		return nil, report, fault.Errorf(fault.LimitExceeded, "the basis overflows on the inputs' ranges, "+
			"so no network can emulate it: narrow the ranges, or lower the order")
	}
	if reached := margin * report.EmulationError; reached > report.Tolerance {
		if r.Tolerance != 0 {
			return nil, report, outOfReach(report, terms[worst])
		}
		report.Tolerance = roundUp(reached)
	}
	report.Unpruned, report.Pruned = best.Size(), best.Size()
	return best, report, nil
}

// multipliers returns the ways to try, from the cheapest to the most accurate.
func (f *forest) multipliers(a recipe.Activation, tolerance float64) []multiplier {
	switch a {
	case recipe.RePU:
		return []multiplier{exact{}}
	case recipe.ReLU:
		// A sawtooth's error peaks between any points that one could measure at, so its depth comes from the bound.
		sensitivity := 1.0
		for _, term := range f.terms {
			sensitivity = max(sensitivity, f.sensitivity(term))
		}
		return []multiplier{newSawtooth(tolerance / (margin * sensitivity))}
	default:
		orders := make([]multiplier, len(steps))
		for i := range orders {
			orders[i] = newDifferences(a == recipe.Sigmoid, i+1)
		}
		return orders
	}
}

func outOfReach(report manifest.Network, worst basis.Term) error {
	degree, remedy := 0, ", or use the RePU activation, which multiplies exactly"
	for _, factor := range worst {
		degree += factor.Degree
	}
	if report.Activation == recipe.RePU {
		remedy = ""
	}
	reachable := roundUp(margin * report.EmulationError)
	return fault.Errorf(fault.InvalidSpec,
		"network.tolerance %g is out of reach: rounding leaves a %s network with an error of %.2g "+
			"in a term of degree %d; raise the tolerance to %g or leave it unset%s",
		report.Tolerance, report.Activation, report.EmulationError, degree, reachable, remedy)
}

// roundUp returns the next power of ten.
func roundUp(x float64) float64 { return math.Pow10(int(math.Ceil(math.Log10(x)))) }
