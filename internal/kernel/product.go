package kernel

import (
	"sync"
	"unsafe"
)

// The blocking. A panel of a (a tile's rows by depth) stays in the first-level
// cache while a block of b (depth by breadth) streams from the second.
const (
	depth   = 256
	breadth = 240
	// grain is a multiple of every tile's rows and columns.
	grain = 24
	// leaf is the largest triangle that is not split. A product takes it in one block.
	leaf = 192
	// near is the largest stride at which a factor is read where it lies.
	near = 128
)

// workspace is one goroutine's scratch memory.
type workspace struct {
	packed, square, strip, edge []float64
}

var workspaces = sync.Pool{New: func() any {
	return &workspace{
		packed: aligned(depth * breadth),
		square: aligned(leaf * (leaf + 8)),
		strip:  aligned(depth * grain),
		edge:   aligned(grain * grain),
	}
}}

// aligned returns n values that start on a cache line.
func aligned(n int) []float64 {
	data := make([]float64, n+7)
	return data[-uintptr(unsafe.Pointer(&data[0]))%64/8:][:n]
}

// scratch returns a matrix of at most leaf by leaf in w.square.
func (w *workspace) scratch(rows, cols int) view {
	return rowMajor(w.square, rows, cols, spread(cols))
}

// product is c = alpha a b + beta c, where c has contiguous rows.
//
// Each entry is summed in the same order wherever it falls in a tile, so the
// result does not depend on how c is divided between threads.
type product struct {
	a, b, c     view
	alpha, beta float64
	// If c has a shape, it is a block of the symmetric a aᵀ, and only the entries that
	// have the shape are computed. The diagonal meets c's first row at the column diagonal.
	cShape   shape
	diagonal int
	// A factor with a shape holds zeros in its other triangle, which are skipped.
	// It is at most leaf wide, and c may then be the other factor.
	aShape, bShape shape
	// vector says that a and c are single contiguous rows, so that b is read only once.
	vector bool
}

// panel is the part of b that a column of tiles reads.
type panel struct {
	first *float64
	down  int
}

func (p *product) run(w *workspace) {
	if p.vector {
		timesVector(p.c.row(0), p.beta, p.alpha, p.b.t(), p.a.row(0))
		return
	}
	inner := p.a.cols
	size, width := evenly(inner, depth), roundUp(evenly(p.c.cols, breadth), grain)
	for k := 0; k < inner; k += size {
		for j := 0; j < p.c.cols; j += width {
			block := p.part(0, j, p.c.rows, min(width, p.c.cols-j))
			n := min(size, inner-k)
			block.a, block.b = block.a.block(0, k, block.a.rows, n), block.b.block(k, 0, n, block.b.cols)
			if k > 0 {
				block.beta = 1
			}
			block.runBlock(w)
		}
	}
}

// evenly returns the size of the fewest equal blocks that cover n, none above the limit.
func evenly(n, limit int) int { return ceilDiv(n, ceilDiv(n, limit)) }

// part returns the product that computes a block of c.
func (p *product) part(i, j, rows, cols int) product {
	q := *p
	q.a, q.b, q.c = p.a.block(i, 0, rows, p.a.cols), p.b.block(0, j, p.b.rows, cols), p.c.block(i, j, rows, cols)
	q.diagonal += i - j
	return q
}

// pack returns b by panels of a tile's width. It copies those that the
// micro-kernel cannot read where they are, or would read too slowly.
func (p *product) pack(panels []panel, w *workspace) []panel {
	b, width := &p.b, cpu.cols
	inPlace := b.across == 1 && p.aShape == full && (p.c.rows <= 2*cpu.rows || p.c.rows <= 128 && b.down <= near)
	for j := 0; j < b.cols; j += width {
		if inPlace && b.index(b.rows-1, j)+width <= len(b.data) {
			panels = append(panels, panel{b.at(0, j), b.down})
			continue
		}
		packed := rowMajor(w.packed[j*b.rows:], b.rows, min(width, b.cols-j), width)
		packed.set(b.block(0, j, b.rows, packed.cols))
		panels = append(panels, panel{&packed.data[0], width})
	}
	return panels
}

// strip returns as many rows of a as a panel is wide, from row i. Unless its rows
// are contiguous, a is best read packed: from a panel of b, if one has the same values.
func (p *product) strip(i int, panels []panel, w *workspace) view {
	width := cpu.cols
	a := p.a.block(i, 0, min(width, p.a.rows-i), p.a.cols)
	packed := func(data []float64) view { return rowMajor(data, a.cols, a.rows, width).t() }
	j := i + p.diagonal
	if a.across != 1 && p.cShape != full && j >= 0 && j < p.b.cols && panels[j/width].down == width {
		return packed(unsafe.Slice(panels[j/width].first, a.cols*width))
	}
	if a.across <= near || p.c.cols <= width {
		return a
	}
	packed(w.strip).set(a)
	return packed(w.strip)
}

// runBlock computes a product whose b is at most depth by breadth.
func (p *product) runBlock(w *workspace) {
	var room [breadth / 12]panel
	panels := p.pack(room[:0], w)
	height, width := cpu.rows, cpu.cols
	var strip view
	var stripStart, stripEnd int
	for i := 0; i < p.c.rows; i += height {
		rows := min(height, p.c.rows-i)
		left, commonRight := p.cShape.span(i, p.diagonal, p.c.cols)
		commonLeft, right := p.cShape.span(i+rows-1, p.diagonal, p.c.cols)
		if left >= right {
			continue
		}
		if i >= stripEnd {
			stripStart, stripEnd, strip = i, i+width, p.strip(i, panels, w)
		}
		a := strip.block(i-stripStart, 0, rows, p.a.cols)
		for n := range panels {
			if p.bShape == upper {
				n = len(panels) - 1 - n // so that c may be a
			}
			j := n * width
			cols := min(width, right-j)
			if cols <= 0 || j+cols <= left {
				continue
			}
			from, to := p.terms(i, j, rows, cols)
			b := step(panels[n].first, from*panels[n].down)
			ahead := (height + n%height) * a.down // each tile fetches one of the next rows of a
			if j >= commonLeft && j+cols <= commonRight {
				tile(to-from, a.at(0, from), a.down, a.across, ahead, b, panels[n].down,
					p.c.at(i, j), p.c.down, rows, cols, p.alpha, p.beta)
				continue
			}
			// The diagonal crosses this tile, so it is computed aside.
			c, edge := p.c.block(i, j, rows, cols), rowMajor(w.edge, rows, cols, grain)
			edge.setShape(&c, p.cShape, p.diagonal+i-j)
			tile(to-from, a.at(0, from), a.down, a.across, ahead, b, panels[n].down, &w.edge[0], grain, rows, cols,
				p.alpha, p.beta)
			c.setShape(&edge, p.cShape, p.diagonal+i-j)
		}
	}
}

// terms returns the range of the inner index outside which a tile's terms are zero.
func (p *product) terms(i, j, rows, cols int) (from, to int) {
	switch {
	case p.aShape == lower:
		return 0, i + rows
	case p.aShape == upper:
		return i, p.a.cols
	case p.bShape == lower:
		return j, p.a.cols
	case p.bShape == upper:
		return 0, j + cols
	default:
		return 0, p.a.cols
	}
}

// setShape copies the entries of src that have the shape. Both have contiguous rows.
func (v *view) setShape(src *view, s shape, diagonal int) {
	for i := range v.rows {
		from, to := s.span(i, diagonal, v.cols)
		copy(v.row(i)[from:to], src.row(i)[from:to])
	}
}
