package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an x86 vector extension. Every routine is written once for both.
type isa struct {
	name  string
	lanes int // float64 values in a vector
	rows  int // rows of a tile
}

// text starts a routine.
func (s isa) text(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func (s isa) vector() reg.VecVirtual {
	if s.lanes == 8 {
		return ZMM()
	}
	return YMM()
}

func (s isa) zeros(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		v := s.vector()
		VXORPD(v, v, v)
		vectors[i] = v
	}
	return vectors
}

// at returns the i-th vector from an address.
func (s isa) at(base reg.Register, i int) Mem { return Mem{Base: base, Disp: 8 * s.lanes * i} }

// fill returns the number at an address in every lane.
func (s isa) fill(from Mem) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSD(from, v)
	return v
}

// broadcast returns a parameter in every lane.
func (s isa) broadcast(name string) reg.VecVirtual { return s.fill(address(name)) }

// constant returns a number in every lane.
func (s isa) constant(x float64) reg.VecVirtual { return s.bits(math.Float64bits(x)) }

// bits returns a pattern in every lane.
func (s isa) bits(x uint64) reg.VecVirtual {
	if _, ok := constants[x]; !ok {
		constants[x] = ConstData(label("constant"), U64(x))
	}
	return s.fill(constants[x])
}

var constants = map[uint64]Mem{}

var laneMasks *Mem

// mask returns the mask of the first n lanes, for n from 0 to s.lanes.
func (s isa) mask(n reg.Register) reg.Register {
	bits := GP64()
	if s.lanes == 8 {
		k := K()
		MOVQ(I32(-1), bits)
		BZHIQ(n, bits, bits)
		KMOVW(bits.As32(), k)
		return k
	}
	if laneMasks == nil {
		table := GLOBL("laneMasks", RODATA|NOPTR)
		for i := range 8 {
			DATA(8*i, I64(i/4-1))
		}
		laneMasks = &table
	}
	table, v := GP64(), YMM()
	LEAQ(*laneMasks, table)
	MOVQ(n, bits)
	NEGQ(bits)
	VMOVUPD(Mem{Base: table, Index: bits, Scale: 8, Disp: 32}, v)
	return v
}

// load reads the lanes of the mask, or all of them if it is nil. The others are zero.
func (s isa) load(from Mem, mask reg.Register) reg.VecVirtual {
	v := s.vector()
	switch {
	case mask == nil:
		VMOVUPD(from, v)
	case s.lanes == 8:
		VMOVUPD_Z(from, mask, v)
	default:
		VMASKMOVPD(from, mask, v)
	}
	return v
}

// operand is load for a value that one instruction reads, which can take a whole vector from memory.
func (s isa) operand(from Mem, mask reg.Register) Op {
	if mask == nil {
		return from
	}
	return s.load(from, mask)
}

// keep clears the lanes outside the mask, unless that is nil.
func (s isa) keep(v, mask reg.Register) {
	switch {
	case mask == nil:
	case s.lanes == 8:
		VMOVUPD_Z(v, mask, v)
	default:
		VANDPD(mask, v, v)
	}
}

// store writes the lanes of the mask, or all of them if it is nil.
func (s isa) store(v reg.Register, to Mem, mask reg.Register) {
	switch {
	case mask == nil:
		VMOVUPD(v, to)
	case s.lanes == 8:
		VMOVUPD(v, mask, to)
	default:
		VMASKMOVPD(v, mask, to)
	}
}

// sweep covers n values: by steps of the given number of vectors, then of half as many and so on down to
// one, and then by a masked one. The pointers advance after each step.
func (s isa) sweep(n reg.Register, vectors int, pointers []reg.Register, step func(vectors int, mask reg.Register)) {
	for count := vectors; count > 0; count /= 2 {
		s.steps(n, count, pointers, func() { step(count, nil) })
	}
	done := label("done")
	TESTQ(n, n)
	JZ(LabelRef(done))
	step(1, s.mask(n))
	Label(done)
}

// steps takes a step and advances, for as long as the n values that are left fill so many vectors.
func (s isa) steps(n reg.Register, vectors int, pointers []reg.Register, step func()) {
	loop, next := label("sweep"), label("swept")
	Label(loop)
	CMPQ(n, U8(vectors*s.lanes))
	JL(LabelRef(next))
	step()
	s.advance(n, vectors, pointers)
	JMP(LabelRef(loop))
	Label(next)
}

// advance moves the pointers on by some vectors, and takes their values from n.
func (s isa) advance(n reg.Register, vectors int, pointers []reg.Register) {
	for _, p := range pointers {
		ADDQ(U32(8*vectors*s.lanes), p)
	}
	SUBQ(U8(vectors*s.lanes), n)
}

// repeat runs the body n times, for n > 0, and leaves n at zero.
func repeat(n reg.Register, body func()) {
	loop := label("loop")
	Label(loop)
	body()
	DECQ(n)
	JNZ(LabelRef(loop))
}

func leave() {
	VZEROUPPER()
	RET()
}

var labels int

func label(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// stride returns a parameter that counts values, in bytes.
func stride(name string) reg.Register {
	r := param(name)
	SHLQ(U8(3), r)
	return r
}

func address(name string) Mem {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}
