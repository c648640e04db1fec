// Package field reduces the samples of a vector-valued output to coordinates in
// an orthonormal basis of their span. A fit to those is a fit to the field in
// its own norm, at a cost that does not depend on the field's size.
package field

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/internal/samples"
)

const epsilon = 0x1p-52

// Reduction writes each sample of a field as Offset + its scores times Modes, up to its remainder.
type Reduction struct {
	// Offset is the mean of the samples.
	Offset []float64
	// Modes has a row for each mode, by falling energy. The rows are orthonormal
	// in the field's norm. It is nil for a constant field, and so is Scores.
	Modes *mat.Dense
	// Scores has a row for each sample and a column for each mode.
	Scores *mat.Dense
	// Remainders holds each sample's norm outside the modes, which is at the level of rounding.
	Remainders []float64
	// Unseen is the part of the samples' spread, from 0 to 1, that lies in the null space of the Gram
	// matrix. No error measures it, and a fit follows it only as far as it goes with the rest.
	// Values that the matrix ignores altogether, as under a weight of 0, hardly count.
	Unseen float64
}

// Reduce returns the reduction of the rows, which must be finite and of one
// length, to their numerical rank. A nil Gram matrix is the identity. One with a
// negative direction, or too near zero in those of the rows, is a fault.InvalidGram.
//
// It leaves the rows unchanged. For m rows of K values and rank r, it takes time
// in proportion to m K r, and the memory of the modes and a few blocks of rows.
func Reduce(rows [][]float64, gram samples.Gram) (*Reduction, error) {
	offset, spans := centre(rows)
	r := &Reduction{Offset: offset, Remainders: make([]float64, len(rows))}
	if floats.Max(spans) == 0 {
		return r, nil
	}
	// The span is found under a diagonal stand-in for the Gram matrix. Under the matrix itself, what
	// lies in its null space would never be projected out, and would grow to swamp the modes.
	var n *norm
	var err error
	weights := slices.Repeat([]float64{1}, len(offset))
	if gram != nil {
		if n, err = newNorm(gram, len(offset)); err != nil {
			return nil, err
		}
		if weights, err = n.weights(offset, spans); err != nil {
			return nil, err
		}
	}
	floats.Mul(spans, weights)
	if !(floats.Sum(spans) <= math.MaxFloat64) {
		return nil, fault.Errorf(fault.LimitExceeded,
			"its values vary too widely for their norm to be computed; give them in other units")
	}
	// Squares of the centred rows must neither overflow nor vanish, and a power of two scales exactly.
	unit := math.Ldexp(1, max(math.Ilogb(floats.Max(spans)), -1000))
	s := newSpan(len(offset), roundingLevel(offset, spans, weights, unit), func(dst []float64, i int) {
		kernel.MulTo(dst, floats.SubTo(dst, rows[i], offset), weights)
		floats.Scale(1/unit, dst)
	}, r.Remainders)
	if s.rank > 0 {
		var mix *mat.Dense
		if n != nil {
			if mix, r.Unseen, err = n.measure(s, weights); err != nil {
				return nil, err
			}
		}
		r.Modes, r.Scores = s.principalAxes(mix, r.Remainders)
	}
	if r.Scores != nil {
		r.Scores.Scale(unit, r.Scores)
	}
	floats.Scale(unit, r.Remainders)
	return r, nil
}

// centre returns the mean of the rows, which is exact where a column is
// constant, and each column's largest distance from its first value.
func centre(rows [][]float64) (mean, spans []float64) {
	first, share := rows[0], 1/float64(len(rows))
	mean, spans = make([]float64, len(first)), make([]float64, len(first))
	for _, row := range rows[1:] {
		for k, value := range row {
			difference := value - first[k]
			mean[k] += share * difference
			if size := math.Abs(difference); size > spans[k] {
				spans[k] = size
			}
		}
	}
	floats.Add(mean, first)
	return mean, spans
}

// roundingLevel returns the norm, in the given unit, of the rounding errors in a centred
// and weighted row: those of its values as stored, and those of projecting it. The spans are weighted.
func roundingLevel(offset, spans, weights []float64, unit float64) float64 {
	errors := make([]float64, len(offset))
	for k, span := range spans {
		if span > 0 {
			errors[k] = epsilon * (4*(weights[k]*math.Abs(offset[k])/unit) + 16*(span/unit))
		}
	}
	return floats.Norm(errors, 2)
}
