package kernel

// triangle is the operation b = alpha t b, or b = alpha inverse(t) b, for a
// triangular t. An operation from the right is this one on the transposes.
type triangle struct {
	t, b    view
	shape   shape
	unit    bool
	inverse bool
	alpha   float64
}

// run splits t until it fits the cache. The blocks off the diagonal, which are
// most of the work, are plain products.
func (op triangle) run(w *workspace) {
	if op.t.rows <= leaf {
		if op.inverse {
			op.solve(w)
		} else {
			op.multiply(w)
		}
		return
	}
	// The rows of source depend on no others. Those of target also depend on source, through link.
	source, target := op, op
	var above, link view
	source.t, above, link, target.t = op.t.quarters()
	source.b = op.b.block(0, 0, source.t.rows, op.b.cols)
	target.b = op.b.block(source.t.rows, 0, target.t.rows, op.b.cols)
	if op.shape == upper {
		source, target, link = target, source, above
	}
	if op.inverse {
		source.run(w)
		update(w, target.b, op.alpha, -1, link, source.b)
		target.alpha = 1
		target.run(w)
	} else {
		target.run(w)
		update(w, target.b, 1, op.alpha, link, source.b)
		source.run(w)
	}
}

// update sets c to beta c + alpha a b, where c has contiguous rows or columns.
func update(w *workspace, c view, beta, alpha float64, a, b view) {
	if c.across != 1 {
		c, a, b = c.t(), b.t(), a.t()
	}
	p := product{a: a, b: b, c: c, alpha: alpha, beta: beta}
	p.run(w)
}

// multiply is a product with a copy of t whose other triangle is zero.
func (op triangle) multiply(w *workspace) {
	t := w.scratch(op.t.rows, op.t.rows)
	p := product{a: t, aShape: op.shape, b: op.b, c: op.b, alpha: op.alpha}
	if op.b.across != 1 {
		op.t, op.shape = op.t.t(), -op.shape
		p = product{a: op.b.t(), b: t, bShape: op.shape, c: op.b.t(), alpha: op.alpha}
	}
	t.set(op.t)
	t.keep(op.shape)
	if op.unit {
		for i := range t.rows {
			*t.at(i, i) = 1
		}
	}
	p.run(w)
}

// solve substitutes, in strips of b that it copies to where their rows are contiguous.
func (op triangle) solve(w *workspace) {
	const strip = 4 * grain
	for j := 0; j < op.b.cols; j += strip {
		b := op.b.block(0, j, op.b.rows, min(strip, op.b.cols-j))
		t, x := op.t, w.scratch(b.rows, b.cols)
		x.set(b)
		x.scale(full, op.alpha)
		ordered := x
		if op.shape == upper {
			t, ordered = t.upsideDown().t().upsideDown().t(), x.upsideDown()
		}
		for i := 0; i < t.rows; i += cpu.rows {
			end := min(i+cpu.rows, t.rows)
			eliminate(&t, &ordered, 0, i, end, 0, x.cols)
			for r := i; r < end; r++ {
				pivot := 1.0
				if !op.unit {
					pivot = *t.at(r, r)
				}
				substitute(&t, &ordered, i, r, 0, x.cols, pivot)
			}
		}
		b.set(x)
	}
}

// eliminate subtracts t[i:end, first:i] x[first:i] from x[i:end], which is at most
// a tile high, between the columns left and right. x is in a workspace.
func eliminate(t, x *view, first, i, end, left, right int) {
	for j := left; j < right && first < i; j += cpu.cols {
		tile(i-first, t.at(i, first), t.down, t.across, 0, x.at(first, j), x.down, x.at(i, j), x.down, end-i,
			min(cpu.cols, right-j), -1, 1)
	}
}

// substitute sets row r of x to (x[r] - t[r, i:r] x[i:r]) / pivot, between the columns left and right.
func substitute(t, x *view, i, r, left, right int, pivot float64) {
	row := x.row(r)[left:right]
	if r == i {
		scale(row, 1/pivot)
		return
	}
	combine(row, x, i, left, t.at(r, i), t.across, r-i, -1/pivot, 1/pivot)
}
