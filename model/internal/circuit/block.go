package circuit

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// BlockSize is a number of points for which a table stays in the processor's
// cache, while its rows are long enough to repay a call to a vector operation.
const BlockSize = 256

// A field's terms are multiplied by their coefficients this many at a time.
const panelSize = 64

// Table holds the slots of a block of points. The zero value is ready to use, and grows as needed.
type Table struct {
	data  []float64
	n     int
	panel []float64
}

func (t *Table) row(slot int) []float64 { return t.data[slot*t.n:][:t.n] }

func (t *Table) multiply(dst []float64, p pair) {
	kernel.MulTo(dst, t.row(int(p.left)), t.row(int(p.right)))
}

// grow makes room for n points, and keeps the slots if there were as many before.
func (t *Table) grow(slots, panel, n int) {
	if slots*n > len(t.data) {
		// The spare half usually holds the slots of any change to the circuit.
		grown := make([]float64, (slots+slots/2)*n)
		copy(grown, t.data)
		t.data = grown
	}
	if len(t.panel) < panel*n {
		t.panel = make([]float64, panel*n)
	}
	if t.n != n {
		t.n = n
		clear(t.row(0))
		floats.AddConst(1, t.row(0))
	}
}

// Block sets the scores (rows) at a block of points (columns), given the variables' values (rows) there.
func (c *Circuit) Block(scores, values *mat.Dense, t *Table) {
	_, n := scores.Dims()
	panel := 1
	if c.rank > 1 {
		panel = panelSize
	}
	t.grow(c.Slots, panel, n)
	for i, ch := range c.chains {
		t.runChain(ch, values.RawRowView(c.Variables[i])[:n])
	}
	for i, p := range c.products {
		t.multiply(t.row(c.firstProduct()+i), p)
	}
	scores.Zero()
	if c.rank == 1 {
		c.sumScalar(scores.RawRowView(0), t)
	} else {
		c.sumField(scores, t)
	}
}

func (t *Table) runChain(ch chain, z []float64) {
	value, below := t.row(0), t.row(0)
	for n, s := range ch.steps {
		next := t.row(ch.first + n)
		kernel.MulScaled(next, z, value, s.scale)
		if s.shift != 0 {
			kernel.Axpy(-s.shift*s.scale, value, next)
		}
		if n > 0 {
			kernel.Axpy(-s.back, below, next)
		}
		value, below = next, value
	}
}

func (c *Circuit) sumScalar(sum []float64, t *Table) {
	product := t.panel[:t.n]
	// The small terms tend to come last, and the constant first: adding them backwards rounds less.
	for j := len(c.terms) - 1; j >= 0; j-- {
		if p := c.terms[j]; p.left == 0 {
			kernel.Axpy(c.coefficients[j], t.row(int(p.right)), sum)
		} else {
			t.multiply(product, p)
			kernel.Axpy(c.coefficients[j], product, sum)
		}
	}
}

func (c *Circuit) sumField(scores *mat.Dense, t *Table) {
	for from := 0; from < len(c.terms); from += panelSize {
		terms := c.terms[from:min(from+panelSize, len(c.terms))]
		for j, p := range terms {
			t.multiply(t.panel[j*t.n:][:t.n], p)
		}
		to := scores.RawMatrix()
		kernel.BLAS.Dgemm(blas.Trans, blas.NoTrans, c.rank, t.n, len(terms), 1, c.coefficients[from*c.rank:], c.rank,
			t.panel, t.n, 1, to.Data, to.Stride)
	}
}
