package gp

import (
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
)

// Prior is the correlation function of a process.
type Prior struct {
	// Features has the radial ones first.
	Features []Feature `json:"features"`
	// Gaussian makes the radial factor exp(-r²/6), for an output that is smooth to every order.
	Gaussian bool `json:"gaussian,omitempty"`
}

// Covariance gives the correlations of points with a set of centres.
type Covariance struct {
	Prior
	// Radial has a row for each radial feature, and a column for each centre. It is nil if there is none.
	Radial *mat.Dense
	// Factors has the other features.
	Factors kernel.Factors
	// table holds the rows of Radial, those of Factors, and two of scratch space.
	table *mat.Dense
	// columns and spare are scratch space for With and Among.
	columns, spare kernel.Buffer
}

// NewCovariance returns the covariance with the given centres (rows), which are standardised points.
func NewCovariance(prior Prior, centres *mat.Dense) *Covariance {
	n, d := centres.Dims()
	c, columns := new(Covariance), mat.NewDense(d, n, nil)
	kernel.Transpose(columns, centres)
	c.Reset(prior, columns)
	return c
}

// Reset gives the covariance another prior and other centres (columns). It keeps its memory if that is tall enough.
func (c *Covariance) Reset(prior Prior, centres *mat.Dense) {
	c.Prior, c.Radial, c.Factors = prior, nil, kernel.Factors{Shares: c.Factors.Shares[:0]}
	for k := range c.Features {
		if f := &c.Features[k]; !f.Radial() {
			c.Factors.Shares = append(c.Factors.Shares, f.Share)
		}
	}
	radial, height, n := c.radial(), c.height(), centres.RawMatrix().Cols
	if c.table == nil || c.table.RawMatrix().Rows < height+2 || c.Size() != n {
		c.table = kernel.NewMatrix(height+2, n)
	}
	if radial > 0 {
		c.Radial = c.table.Slice(0, radial, 0, n).(*mat.Dense)
	}
	if radial < height {
		c.Factors.Table = c.table.Slice(radial, height, 0, n).(*mat.Dense)
	}
	positions, scratch := c.table.RawRowView(height), c.table.RawRowView(height+1)
	for k := range c.Features {
		c.Features[k].Positions(positions, centres)
		c.Features[k].Values(c.Values(k), positions, scratch)
	}
	for row := radial; row < height; row += 3 {
		kernel.Tabulate(c.table.RawRowView(row), c.table.RawRowView(row+1), c.table.RawRowView(row+2))
	}
}

func (c *Covariance) radial() int { return len(c.Features) - len(c.Factors.Shares) }

func (c *Covariance) height() int { return len(c.Features) + 2*len(c.Factors.Shares) }

// Values returns those of the k-th feature at the centres.
func (c *Covariance) Values(k int) []float64 { return c.table.RawRowView(k + 2*max(k-c.radial(), 0)) }

// Size returns the number of centres.
func (c *Covariance) Size() int { return c.table.RawMatrix().Cols }

// Scratch returns the length of the scratch space that Row and Centre need.
func (c *Covariance) Scratch() int { return c.Size() + 2*c.height() }

// Centre returns the i-th centre's column of Radial and then of the table of Factors, in the scratch space.
func (c *Covariance) Centre(i int, scratch []float64) []float64 {
	column, table := scratch[:c.height()], c.table.RawMatrix()
	for k := range column {
		column[k] = table.Data[k*table.Stride+i]
	}
	return column
}

// Row sets dst to the correlation of the standardised point t with each centre.
func (c *Covariance) Row(dst, t, scratch []float64) {
	column, scratch := scratch[:c.height()], scratch[c.height():]
	for k := range c.Features {
		column[k] = c.Features[k].Value(c.Features[k].Position(t))
	}
	radial, m := c.radial(), len(c.Factors.Shares)
	copy(scratch, column[radial:][:m])
	kernel.Tabulate(scratch[:m], scratch[m:2*m], scratch[2*m:3*m])
	for k := range m {
		column[radial+3*k], column[radial+3*k+1], column[radial+3*k+2] = scratch[k], scratch[m+k], scratch[2*m+k]
	}
	if radial == 0 {
		c.Factors.Product(dst, column)
		return
	}
	kernel.Distances(dst, c.Radial, column[:radial])
	c.complete(dst, scratch, column[radial:])
}

// complete turns a point's squared radial distances from the first centres into its correlations, given its column
// of the table of Factors. If there are none, it leaves in spare the derivatives in the squared distance.
func (c *Covariance) complete(row, spare, factors []float64) {
	if c.Gaussian {
		kernel.Gaussian(row, spare)
	} else {
		kernel.Matern(row, spare)
	}
	if len(factors) > 0 {
		c.Factors.Product(spare[:len(row)], factors)
		kernel.MulTo(row, row, spare[:len(row)])
	}
}

// Rows returns the correlations of the standardised points (rows) with the centres (columns).
func (c *Covariance) Rows(points *mat.Dense) *mat.Dense {
	other := NewCovariance(c.Prior, points)
	rows := mat.NewDense(other.Size(), c.Size(), nil)
	c.With(rows, other)
	return rows
}

// With sets each row of dst to Row for a centre of another covariance, which has the same prior. That is quicker
// for many points. It uses the other's memory.
func (c *Covariance) With(dst *mat.Dense, other *Covariance) { c.fill(dst, nil, other, false) }

// Among sets the lower triangle of dst to the centres' correlations with one another. Where all features are
// radial, slopes may be present, and its lower triangle gets their derivatives in the squared distance.
// It uses the covariance's memory.
func (c *Covariance) Among(dst, slopes *mat.Dense) { c.fill(dst, slopes, c, true) }

func (c *Covariance) fill(dst, slopes *mat.Dense, other *Covariance, triangle bool) {
	n, radial := other.Size(), c.radial()
	points := other.columns.Matrix(n, c.height())
	kernel.Transpose(points, other.table.Slice(0, c.height(), 0, n).(*mat.Dense))
	if radial == 0 {
		c.Factors.Products(dst, points, triangle)
		return
	}
	kernel.AllDistances(dst, c.Radial, points.Slice(0, n, 0, radial).(*mat.Dense), triangle)
	spare := other.spare.Vector(c.Size())
	for i := range n {
		row := dst.RawRowView(i)
		if triangle {
			row = row[:i+1]
		}
		if slopes != nil {
			spare = slopes.RawRowView(i)
		}
		c.complete(row, spare, points.RawRowView(i)[radial:])
	}
}
