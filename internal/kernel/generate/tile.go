package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileVectors is the width of a full tile. With its rows, that fills the registers.
const tileVectors = 3

// tile writes the micro-kernel, with a loop for each number of vectors in a row.
func (s isa) tile() {
	s.text("tile", "func(k int, a *float64, aRow, aCol, ahead int, b *float64, bRow int, "+
		"c *float64, cRow, rows, cols int, alpha, beta float64)")
	for vectors := tileVectors; vectors > 1; vectors-- {
		narrower := label("narrower")
		CMPQ(address("cols"), U8((vectors-1)*s.lanes))
		JLE(LabelRef(narrower))
		s.update(s.accumulate(vectors))
		Label(narrower)
	}
	s.update(s.accumulate(1))
}

// accumulate returns a times b, by row and vector.
func (s isa) accumulate(vectors int) [][]reg.VecVirtual {
	c, cRow := param("c"), stride("cRow")
	for range s.rows {
		for j := range vectors {
			PREFETCHT0(s.at(c, j))
		}
		PREFETCHT0(s.at(c, vectors).Offset(-8))
		ADDQ(cRow, c)
	}

	// The rows that a short tile lacks repeat its first one, so as to stay inside a.
	a, aRow := param("a"), stride("aRow")
	entries, offset := []Mem{{Base: a}}, clone(aRow)
	for i := 1; i < s.rows; i++ {
		r := GP64()
		XORQ(r, r)
		CMPQ(address("rows"), U8(i))
		CMOVQGT(offset, r)
		ADDQ(aRow, offset)
		entries = append(entries, Mem{Base: a, Index: r, Scale: 1})
	}

	sums := make([][]reg.VecVirtual, s.rows)
	for i := range sums {
		sums[i] = s.zeros(vectors)
	}
	aCol, b, bRow := stride("aCol"), param("b"), stride("bRow")
	ahead := stride("ahead")
	repeat(param("k"), func() {
		row := make([]reg.VecVirtual, vectors)
		for j := range row {
			row[j] = s.load(s.at(b, j), nil)
		}
		for i, entry := range entries {
			x := s.vector()
			VBROADCASTSD(entry, x)
			for j := range row {
				VFMADD231PD(row[j], x, sums[i][j])
			}
			if i < vectors && 8*s.lanes*i%64 == 0 {
				PREFETCHT0(s.at(b, i).Idx(bRow, 8))
			}
		}
		PREFETCHT0(Mem{Base: a, Index: aCol, Scale: 8})
		PREFETCHT1(Mem{Base: a, Index: ahead, Scale: 1})
		ADDQ(aCol, a)
		ADDQ(bRow, b)
	})
	return sums
}

// update sets c to alpha sums + beta c, and returns. It does not read c if beta is zero.
func (s isa) update(sums [][]reg.VecVirtual) {
	last := len(sums[0]) - 1
	c, cRow, rows, cols := param("c"), stride("cRow"), param("rows"), param("cols")
	SUBQ(U8(last*s.lanes), cols)
	masks := make([]reg.Register, last+1)
	masks[last] = s.mask(cols)
	alpha, beta := s.broadcast("alpha"), s.broadcast("beta")
	overwrite, done := label("overwrite"), label("done")
	write := func(add bool) {
		for _, row := range sums {
			for j, sum := range row {
				VMULPD(alpha, sum, sum)
				if add {
					VFMADD231PD(s.load(s.at(c, j), masks[j]), beta, sum)
				}
				s.store(sum, s.at(c, j), masks[j])
			}
			ADDQ(cRow, c)
			DECQ(rows)
			JZ(LabelRef(done))
		}
	}
	bits := GP64()
	MOVQ(address("beta"), bits)
	SHLQ(U8(1), bits)
	JZ(LabelRef(overwrite))
	write(true)
	JMP(LabelRef(done))
	Label(overwrite)
	write(false)
	Label(done)
	leave()
}

// transpose writes the routine that transposes by blocks of four by four.
func transpose() {
	TEXT("transposeAVX2", NOSPLIT, "func(dst *float64, dstRow int, src *float64, srcRow, down, across int)")
	Pragma("noescape")
	dst, dstRow, src, srcRow := param("dst"), stride("dstRow"), param("src"), stride("srcRow")
	four := func(base, step reg.Register) [4]Mem {
		third := GP64()
		LEAQ(Mem{Base: base, Index: step, Scale: 2}, third)
		return [4]Mem{
			{Base: base}, {Base: base, Index: step, Scale: 1},
			{Base: third}, {Base: third, Index: step, Scale: 1},
		}
	}
	repeat(param("down"), func() {
		from, to := clone(src), clone(dst)
		repeat(param("across"), func() {
			in, out := four(from, srcRow), four(to, dstRow)
			for half := range 2 {
				even, odd, v := YMM(), YMM(), YMM()
				for i, pair := range []reg.VecVirtual{even, odd} {
					VMOVUPD(in[i].Offset(16*half), pair.AsX())
					VINSERTF128(U8(1), in[i+2].Offset(16*half), pair, pair)
				}
				VUNPCKLPD(odd, even, v)
				VMOVUPD(v, out[2*half])
				VUNPCKHPD(odd, even, v)
				VMOVUPD(v, out[2*half+1])
			}
			ADDQ(U8(32), from)
			LEAQ(Mem{Base: to, Index: dstRow, Scale: 4}, to)
		})
		LEAQ(Mem{Base: src, Index: srcRow, Scale: 4}, src)
		ADDQ(U8(32), dst)
	})
	leave()
}
