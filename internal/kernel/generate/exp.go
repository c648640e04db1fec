package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// chains returns the number of vectors whose exponentials are taken side by side, to hide their latency.
func (s isa) chains() int { return s.lanes/4 + 2 }

// exponential splits each x into k log 2 + r, and returns 2^k and the Taylor sum of expm1(r). It overwrites x.
func (s isa) exponential(x []reg.VecVirtual) (power, expm1 []reg.VecVirtual) {
	const (
		terms = 13
		// Adding this rounds to an integer k, and leaves the exponent of 2^k in the low bits.
		rounder = 1<<52 + 1<<51 + 1023
		ln2High = 0x1.62e42feep-1
	)
	power, expm1 = make([]reg.VecVirtual, len(x)), make([]reg.VecVirtual, len(x))
	term := func(n int) reg.VecVirtual { return s.constant(1 / math.Gamma(float64(n+1))) }
	for j, r := range x {
		power[j] = s.constant(rounder)
		VFMADD231PD(s.constant(math.Log2E), r, power[j])
		k := s.vector()
		VSUBPD(s.constant(rounder), power[j], k)
		VFNMADD231PD(s.constant(ln2High), k, r)
		VFNMADD231PD(s.constant(math.Ln2-ln2High), k, r)
		VPSLLQ(U8(52), power[j], power[j])
		expm1[j] = term(terms)
	}
	for n := terms - 1; n >= 2; n-- {
		c := term(n)
		for j, sum := range expm1 {
			VFMADD213PD(c, x[j], sum)
		}
	}
	for j, e := range expm1 {
		t := s.vector()
		VMULPD(x[j], x[j], t)
		VFMADD213PD(x[j], t, e)
	}
	return power, expm1
}

// exp writes kernel.Exp.
func (s isa) exp() {
	const largest = 708 // kernel.maxExponent
	s.text("exp", "func(n int, x *float64)")
	x := param("x")
	s.sweep(param("n"), 3, []reg.Register{x}, func(vectors int, mask reg.Register) {
		r := make([]reg.VecVirtual, vectors)
		for j := range r {
			r[j] = s.load(s.at(x, j), mask)
			VMINPD(r[j], s.constant(largest), r[j])
			VMAXPD(r[j], s.constant(-largest), r[j])
		}
		power, expm1 := s.exponential(r)
		for j, e := range expm1 {
			VFMADD213PD(power[j], power[j], e)
			s.store(e, s.at(x, j), mask)
		}
	})
	leave()
}

// logarithm returns that of m, which it overwrites. It splits m into 2^k m, with m within a factor of √2 of 1,
// and sums the series of log m = 2 atanh r, for r = (m - 1) / (m + 1).
func (s isa) logarithm(m reg.VecVirtual) reg.VecVirtual {
	const terms, mantissa = 11, 1<<52 - 1
	least := math.Float64bits(math.Sqrt2 / 2)
	k, square, sum := s.vector(), s.vector(), s.constant(2.0/(2*terms-1))
	VPADDQ(s.bits(math.Float64bits(1)-least), m, m)
	VPSRLQ(U8(52), m, k)
	VORPD(s.constant(1<<52), k, k)
	VSUBPD(s.constant(1<<52+1023), k, k)
	VANDPD(s.bits(mantissa), m, m)
	VPADDQ(s.bits(least), m, m)
	VADDPD(s.constant(1), m, square)
	VSUBPD(s.constant(1), m, m)
	VDIVPD(square, m, m)
	VMULPD(m, m, square)
	for n := terms - 1; n > 0; n-- {
		VFMADD213PD(s.constant(2/float64(2*n-1)), square, sum)
	}
	VMULPD(m, sum, sum)
	VFMADD231PD(s.constant(math.Ln2), k, sum)
	return sum
}

// log writes kernel.Log.
func (s isa) log() {
	s.text("log", "func(n int, x *float64)")
	x := param("x")
	s.sweep(param("n"), 2, []reg.Register{x}, func(vectors int, mask reg.Register) {
		for j := range vectors {
			s.store(s.logarithm(s.load(s.at(x, j), mask)), s.at(x, j), mask)
		}
	})
	leave()
}

// warp writes kernel.Warp.
func (s isa) warp() {
	s.text("warp", "func(n int, x *float64, bend, low, high float64)")
	x, bend, one, inverse := param("x"), s.broadcast("bend"), s.constant(1), s.vector()
	low, high := s.broadcast("low"), s.broadcast("high")
	VDIVPD(bend, one, inverse)
	s.sweep(param("n"), 2, []reg.Register{x}, func(vectors int, mask reg.Register) {
		for j := range vectors {
			position, u, rise := s.load(s.at(x, j), mask), s.vector(), s.vector()
			VMINPD(position, high, u)
			VMAXPD(u, low, u)
			VFMADD213PD(one, bend, u)
			VSUBPD(u, one, rise)
			VFMADD231PD(position, bend, rise)
			VDIVPD(u, rise, rise)
			VADDPD(s.logarithm(u), rise, rise)
			VMULPD(inverse, rise, rise)
			s.store(rise, s.at(x, j), mask)
		}
	})
	leave()
}

// tanh writes x = shift + scale tanh(scale x), through tanh y = e / (e + 2) for e = expm1(2 y).
func (s isa) tanh() {
	const saturation = 40
	s.text("tanh", "func(n int, x *float64, scale, shift float64)")
	x, scale, shift := param("x"), s.broadcast("scale"), s.broadcast("shift")
	s.sweep(param("n"), 2, []reg.Register{x}, func(vectors int, mask reg.Register) {
		r := make([]reg.VecVirtual, vectors)
		for j := range r {
			r[j] = s.load(s.at(x, j), mask)
			VMULPD(scale, r[j], r[j])
			VADDPD(r[j], r[j], r[j])
			VMINPD(r[j], s.constant(saturation), r[j])
			VMAXPD(r[j], s.constant(-saturation), r[j])
		}
		power, expm1 := s.exponential(r)
		for j, e := range expm1 {
			t := s.vector()
			VSUBPD(s.constant(1), power[j], t)
			VFMADD213PD(t, power[j], e)
			VADDPD(s.constant(2), e, t)
			VDIVPD(t, e, e)
			VFMADD213PD(shift, scale, e)
			s.store(e, s.at(x, j), mask)
		}
	})
	leave()
}
