package adaptive

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/basis"
)

// A system is made for at most blockSize samples at a time, and for partSize features where it need not have all.
const blockSize, partSize = 4096, 480

// span is the indices from one up to another.
type span struct{ from, to int }

func (s span) size() int { return s.to - s.from }

// of returns those rows of a matrix.
func (s span) of(a *mat.Dense) *mat.Dense {
	return a.Slice(s.from, s.to, 0, a.RawMatrix().Cols).(*mat.Dense)
}

// system is a matrix F of features (rows) at samples (columns), given a tile at a time.
type system struct {
	features, samples int
	// height is the most features that a tile has.
	height int
	// tile ends the life of the previous one.
	tile func(features, samples span) *mat.Dense
}

func wholeSystem(f *mat.Dense) system {
	n, m := f.Dims()
	return system{features: n, samples: m, height: n, tile: func(features, samples span) *mat.Dense {
		return f.Slice(features.from, features.to, samples.from, samples.to).(*mat.Dense)
	}}
}

// tall returns the system in tiles that have every feature. If one holds it all, that is made only once.
func (s system) tall() system {
	if s.samples <= blockSize {
		return wholeSystem(s.tile(span{0, s.features}, span{0, s.samples}))
	}
	s.height = s.features
	return s
}

func (s system) each(visit func(f *mat.Dense, features, samples span)) {
	for i := 0; i < s.samples; i += blockSize {
		for j := 0; j < s.features; j += s.height {
			features, samples := span{j, min(j+s.height, s.features)}, span{i, min(i+blockSize, s.samples)}
			visit(s.tile(features, samples), features, samples)
		}
	}
}

// scores returns alpha F values, which has a row for each feature.
func (s system) scores(alpha float64, values *mat.Dense) *mat.Dense {
	dst := mat.NewDense(s.features, values.RawMatrix().Cols, nil)
	s.each(func(f *mat.Dense, features, samples span) {
		beta := indicator(samples.from > 0)
		multiply(features.of(dst), beta, alpha, blas.NoTrans, f, samples.of(values))
	})
	return dst
}

// addValues adds alpha F' coefficients to dst, which has a row for each sample.
func (s system) addValues(dst *mat.Dense, alpha float64, coefficients *mat.Dense) {
	s.each(func(f *mat.Dense, features, samples span) {
		multiply(samples.of(dst), 1, alpha, blas.Trans, f, features.of(coefficients))
	})
}

// system returns the constant, the terms and the tangents, each times its prior deviation and the samples' weights.
func (l *learner) system(terms []candidate, deviations []float64, tangents []tangent) system {
	tile := func(features, samples span) *mat.Dense {
		table := &l.scratch.table
		if samples.size() < l.samples() {
			points := l.points.Slice(0, len(l.axes), l.stencil.Start(samples.from), l.stencil.Start(samples.to))
			table = l.scratch.otherTable.Reset(l.variables, points.(*mat.Dense))
		}
		f := l.scratch.features.Matrix(features.size(), samples.size())
		for j := features.from; j < features.to; j++ {
			row := f.RawRowView(j - features.from)
			switch i := j - len(deviations); {
			case j == 0:
				l.observe(row, table, nil, deviations[0], samples.from)
			case i < 0:
				l.observe(row, table, terms[j-1].term, deviations[j], samples.from)
			default:
				floats.ScaleTo(row, tangents[i].deviation, tangents[i].values[samples.from:samples.to])
			}
			if l.weights != nil {
				kernel.MulTo(row, row, l.weights[samples.from:samples.to])
			}
		}
		return f
	}
	return system{features: len(deviations) + len(tangents), samples: l.samples(), height: partSize, tile: tile}
}

// observe sets dst to scale times a term's observations from the given one on, whose points the table has.
func (l *learner) observe(dst []float64, table *basis.Table, term basis.Term, scale float64, from int) {
	width := l.stencil.Start(from+len(dst)) - l.stencil.Start(from)
	if width == len(dst) {
		table.Term(dst, term, scale)
		return
	}
	values := l.scratch.term.Vector(width)
	table.Term(values, term, scale)
	copy(dst, l.stencil.Observe(values, from))
}
