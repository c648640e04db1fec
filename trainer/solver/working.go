package solver

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"
)

// workingSet is the terms that a Newton step may change.
type workingSet struct {
	terms []int
	cones []*cone
	// has marks the members among all terms.
	has []bool
	// rows holds the terms' features.
	rows *mat.Dense
	// gram holds the lower triangle of the inner products of the first known rows.
	gram  *mat.Dense
	known int
}

// retain keeps, in order, the wanted terms.
func (w *workingSet) retain(wanted []bool) {
	var indices []int
	known := 0
	for index, j := range w.terms {
		if w.has[j] = wanted[j]; wanted[j] {
			indices = append(indices, index)
			if index < w.known {
				known++
			}
		}
	}
	for i, index := range indices {
		w.terms[i], w.cones[i] = w.terms[index], w.cones[index]
		if i == index {
			continue
		}
		w.rows.SetRow(i, w.rows.RawRowView(index))
		if i < known {
			to, from := w.gram.RawRowView(i), w.gram.RawRowView(index)
			for c, source := range indices[:i+1] {
				to[c] = from[source]
			}
		}
	}
	w.terms, w.cones, w.known = w.terms[:len(indices)], w.cones[:len(indices)], known
}

// admit adds terms with their cones.
func (w *workingSet) admit(features *mat.Dense, terms []int, cones []*cone) {
	w.terms, w.cones = append(w.terms, terms...), append(w.cones, cones...)
	_, m := features.Dims()
	old, from := w.rows, len(w.terms)-len(terms)
	w.rows = reshape(old, len(w.terms), m)
	if from > 0 && &entries(old)[0] != &entries(w.rows)[0] {
		copy(entries(w.rows), entries(old)[:from*m])
	}
	for i, j := range terms {
		w.has[j] = true
		w.rows.SetRow(from+i, features.RawRowView(j))
	}
}

// products returns a matrix whose lower triangle starts with the rows' inner
// products. It computes only those of the terms that are new since the last call.
func (w *workingSet) products() *mat.Dense {
	n, m := w.rows.Dims()
	if w.known == n {
		return w.gram
	}
	if w.gram == nil || w.gram.RawMatrix().Rows < n {
		old := w.gram
		w.gram = mat.NewDense(n+n/4, n+n/4, nil)
		for i := range w.known {
			copy(w.gram.RawRowView(i), old.RawRowView(i)[:i+1])
		}
	}
	fresh := w.rows.Slice(w.known, n, 0, m).(*mat.Dense)
	if w.known > 0 {
		w.gram.Slice(w.known, n, 0, w.known).(*mat.Dense).Mul(fresh, w.rows.Slice(0, w.known, 0, m).T())
	}
	square(w.gram.Slice(w.known, n, w.known, n).(*mat.Dense), 0, blas.NoTrans, fresh)
	w.known = n
	return w.gram
}
