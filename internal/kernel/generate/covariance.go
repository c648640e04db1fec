package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// distances writes the squared distance of x from each column of a, for rows > 0.
func (s isa) distances() {
	s.text("distances", "func(n int, dst, a *float64, aRow int, x *float64, rows int)")
	dst, a, aRow := param("dst"), param("a"), stride("aRow")
	s.sweep(param("n"), 8, []reg.Register{dst, a}, func(vectors int, mask reg.Register) {
		sums, row, x := s.zeros(vectors), clone(a), param("x")
		repeat(param("rows"), func() {
			at := s.vector()
			VBROADCASTSD(Mem{Base: x}, at)
			for j, sum := range sums {
				d := s.vector()
				VSUBPD(s.operand(s.at(row, j), mask), at, d)
				VFMADD231PD(d, d, sum)
			}
			ADDQ(aRow, row)
			ADDQ(U8(8), x)
		})
		for j, sum := range sums {
			s.store(sum, s.at(dst, j), mask)
		}
	})
	leave()
}

// farthest is kernel.farthest.
const farthest = 100

// matern writes kernel.Matern. A square root is slow but has a unit of its own, so each step leaves the roots
// of the next in x, while it takes its own exponentials.
func (s isa) matern() {
	s.text("matern", "func(n int, x, slopes *float64)")
	x, slopes, n, vectors := param("x"), param("slopes"), param("n"), s.chains()
	ahead, unrooted := clone(x), clone(n)
	root := func(vectors int, mask reg.Register) {
		for j := range vectors {
			r := s.vector()
			VSQRTPD(s.operand(s.at(ahead, j), mask), r)
			s.store(r, s.at(ahead, j), mask)
		}
	}
	finish := func(vectors int, mask reg.Register) {
		r, negated := make([]reg.VecVirtual, vectors), s.zeros(vectors)
		for j := range r {
			r[j] = s.vector()
			VMINPD(s.operand(s.at(x, j), mask), s.constant(farthest), r[j])
			VSUBPD(r[j], negated[j], negated[j])
		}
		power, expm1 := s.exponential(negated)
		for j, e := range expm1 {
			VFMADD213PD(power[j], power[j], e)
			linear, slope := s.vector(), s.vector()
			VMOVAPD(e, linear)
			VFMADD231PD(r[j], e, linear)
			VMULPD(s.constant(-1.0/6), linear, slope)
			s.store(slope, s.at(slopes, j), mask)
			VMULPD(r[j], r[j], r[j])
			VMULPD(s.constant(1.0/3), e, e)
			VFMADD231PD(r[j], e, linear)
			s.store(linear, s.at(x, j), mask)
		}
	}
	s.steps(unrooted, vectors, []reg.Register{ahead}, func() {
		root(vectors, nil)
		first := label("first")
		CMPQ(ahead, x)
		JEQ(LabelRef(first))
		finish(vectors, nil)
		s.advance(n, vectors, []reg.Register{x, slopes})
		Label(first)
	})
	s.sweep(unrooted, 1, []reg.Register{ahead}, root)
	s.sweep(n, vectors, []reg.Register{x, slopes}, finish)
	leave()
}

// gaussian writes kernel.Gaussian.
func (s isa) gaussian() {
	s.text("gaussian", "func(n int, x, slopes *float64)")
	x, slopes := param("x"), param("slopes")
	s.sweep(param("n"), s.chains(), []reg.Register{x, slopes}, func(vectors int, mask reg.Register) {
		exponents := make([]reg.VecVirtual, vectors)
		for j := range exponents {
			exponents[j] = s.load(s.at(x, j), mask)
			VMULPD(s.constant(-1.0/6), exponents[j], exponents[j])
			VMAXPD(exponents[j], s.constant(-farthest), exponents[j])
		}
		power, expm1 := s.exponential(exponents)
		for j, e := range expm1 {
			VFMADD213PD(power[j], power[j], e)
			s.store(e, s.at(x, j), mask)
			VMULPD(s.constant(-1.0/6), e, e)
			s.store(e, s.at(slopes, j), mask)
		}
	})
	leave()
}

// tabulate writes kernel.Tabulate.
func (s isa) tabulate() {
	const largest = 350 // kernel.MaxPosition
	s.text("tabulate", "func(n int, positions, grown, decayed *float64)")
	positions, grown, decayed := param("positions"), param("grown"), param("decayed")
	s.sweep(param("n"), 3, []reg.Register{positions, grown, decayed}, func(vectors int, mask reg.Register) {
		u := make([]reg.VecVirtual, vectors)
		for j := range u {
			u[j] = s.load(s.at(positions, j), mask)
			VMINPD(u[j], s.constant(largest), u[j])
			VMAXPD(u[j], s.constant(-largest), u[j])
			s.store(u[j], s.at(positions, j), mask)
		}
		power, expm1 := s.exponential(u)
		for j, e := range expm1 {
			VFMADD213PD(power[j], power[j], e)
			s.store(e, s.at(grown, j), mask)
			VDIVPD(e, s.constant(1), e)
			s.store(e, s.at(decayed, j), mask)
		}
	})
	leave()
}

// factors writes kernel.Factors.Product, for count > 0. For a point u and a centre c, it takes exp(-|c - u|) as
// exp(u) min(exp(c) exp(-2u), exp(-c)), which leaves the share and one multiplication to the point alone.
func (s isa) factors() {
	s.text("factors", "func(n int, dst, table *float64, row int, point, shares *float64, count int)")
	dst, table, row := param("dst"), param("table"), stride("row")
	one, magnitude := s.constant(1), s.bits(1<<63-1)
	s.sweep(param("n"), s.lanes, []reg.Register{dst, table}, func(vectors int, mask reg.Register) {
		products, rows, point, shares := make([]reg.VecVirtual, vectors), clone(table), param("point"), param("shares")
		for j := range products {
			products[j] = s.constant(1)
		}
		repeat(param("count"), func() {
			f := s.factor(rows, row, point, s.fill(Mem{Base: shares}), one)
			weight, square, rest := f.grown, f.decayed, f.share
			VMULPD(f.share, f.grown, weight)
			VMULPD(f.decayed, f.decayed, square)
			VSUBPD(f.share, one, rest)
			for j, product := range products {
				at := s.at(rows, j)
				value, e := s.vector(), s.vector()
				VSUBPD(s.operand(at, mask), f.position, value)
				VANDPD(magnitude, value, value)
				VFMADD213PD(weight, weight, value)
				VMULPD(s.operand(at.Idx(row, 1), mask), square, e)
				VMINPD(s.operand(at.Idx(row, 2), mask), e, e)
				VFMADD213PD(rest, e, value)
				VMULPD(value, product, product)
			}
			LEAQ(Mem{Base: rows, Index: row, Scale: 2}, rows)
			ADDQ(row, rows)
			ADDQ(U8(24), point)
			ADDQ(U8(8), shares)
		})
		for j, product := range products {
			s.store(product, s.at(dst, j), mask)
		}
	})
	leave()
}

// factor is one of kernel.Factors: its three rows of the table, and the point in every lane.
type factor struct {
	isa
	rows, row                            reg.Register
	position, grown, decayed, share, one reg.VecVirtual
}

func (s isa) factor(rows, row, point reg.Register, share, one reg.VecVirtual) factor {
	at := Mem{Base: point}
	return factor{s, rows, row, s.fill(at), s.fill(at.Offset(8)), s.fill(at.Offset(16)), share, one}
}

// parts returns the j-th vector of differences d, of exp(-|d|), and of the Matern function less 1.
func (f factor) parts(j int, mask reg.Register) (d, e, fall reg.VecVirtual) {
	at := f.at(f.rows, j)
	e, other := f.load(at.Idx(f.row, 1), mask), f.load(at.Idx(f.row, 2), mask)
	VMULPD(f.decayed, e, e)
	VMULPD(f.grown, other, other)
	VMINPD(other, e, e)
	d, fall = f.load(at, mask), f.vector()
	VSUBPD(d, f.position, fall)
	VSUBPD(f.position, d, d)
	VMAXPD(d, fall, fall)
	VFMADD213PD(e, e, fall)
	VSUBPD(f.one, fall, fall)
	return d, e, fall
}

// factorSlopes writes kernel.Factors.Slopes.
func (s isa) factorSlopes() {
	s.text("factorSlopes", "func(n int, byCentres, pulls, rows *float64, row int, "+
		"point *float64, share float64) (float64, float64)")
	byCentres, pulls, sums := param("byCentres"), param("pulls"), s.zeros(2)
	f := s.factor(param("rows"), stride("row"), param("point"), s.broadcast("share"), s.constant(1))
	s.sweep(param("n"), 2, []reg.Register{byCentres, pulls, f.rows}, func(vectors int, mask reg.Register) {
		for j := range vectors {
			d, e, fall := f.parts(j, mask)
			value, pull := s.vector(), s.load(s.at(pulls, j), mask)
			VMOVAPD(f.one, value)
			VFMADD231PD(f.share, fall, value)
			VDIVPD(value, pull, pull)
			VFMADD231PD(pull, fall, sums[1])
			VMULPD(f.share, pull, pull)
			VMULPD(d, e, e)
			VFMADD231PD(pull, e, sums[0])
			VFNMADD213PD(s.load(s.at(byCentres, j), mask), pull, e)
			s.store(e, s.at(byCentres, j), mask)
		}
	})
	for i, sum := range sums {
		s.result(i, sum)
	}
	leave()
}

// shepard writes the sums of kernel.Shepard: that of the weighted values, and that of the weights.
func (s isa) shepard() {
	s.text("shepard", "func(n int, correlations, values *float64, nugget float64) (float64, float64)")
	correlations, values, sums := param("correlations"), param("values"), s.zeros(2)
	one, nugget := s.constant(1), s.broadcast("nugget")
	s.sweep(param("n"), 2, []reg.Register{correlations, values}, func(vectors int, mask reg.Register) {
		for j := range vectors {
			weight := s.vector()
			VMINPD(s.operand(s.at(correlations, j), mask), one, weight)
			VSUBPD(weight, one, weight)
			VADDPD(nugget, weight, weight)
			VDIVPD(weight, one, weight)
			s.keep(weight, mask)
			VFMADD231PD(s.operand(s.at(values, j), mask), weight, sums[0])
			VADDPD(weight, sums[1], sums[1])
		}
	})
	for i, sum := range sums {
		s.result(i, sum)
	}
	leave()
}

// hinge writes kernel.AddHinge. It fuses no operations, so that it rounds as plain Go does.
func (s isa) hinge() {
	s.text("hinge", "func(n int, dst, x *float64, at, square, height float64)")
	dst, x := param("dst"), param("x")
	at, square, height := s.broadcast("at"), s.broadcast("square"), s.broadcast("height")
	s.sweep(param("n"), 2, []reg.Register{dst, x}, func(vectors int, mask reg.Register) {
		for j := range vectors {
			v := s.load(s.at(x, j), mask)
			VSUBPD(at, v, v)
			VMULPD(v, v, v)
			VADDPD(square, v, v)
			VSQRTPD(v, v)
			VMULPD(height, v, v)
			VADDPD(s.load(s.at(dst, j), mask), v, v)
			s.store(v, s.at(dst, j), mask)
		}
	})
	leave()
}
