package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// batch is kernel.Batch, as a power of two.
const batch, batchBits = 1 << 5, 5

// sparse writes the product of a sparse matrix with rows of one batch, for rows > 0.
// It returns false at an index that is out of range.
func (s isa) sparse() {
	s.text("sparse", "func(dst, src *float64, srcRows int, starts, columns *int32, "+
		"weights *float64, count int, biases *float64, rows int, floor float64) bool")
	dst, src, starts, columns := param("dst"), param("src"), param("starts"), param("columns")
	weights, biases := param("weights"), param("biases")
	floor, at, end, row := s.broadcast("floor"), GP64(), GP64(), GP64()
	ok, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	MOVB(U8(0), ok.Addr)
	done := label("done")
	repeat(param("rows"), func() {
		MOVL(Mem{Base: starts}, at.As32())
		MOVL(Mem{Base: starts, Disp: 4}, end.As32())
		CMPQ(end, address("count"))
		JHI(LabelRef(done))
		sums, x, entry, summed := s.zeros(batch/s.lanes), s.vector(), label("entry"), label("summed")
		CMPQ(at, end)
		JCC(LabelRef(summed))
		Label(entry)
		MOVL(Mem{Base: columns, Index: at, Scale: 4}, row.As32())
		CMPQ(row, address("srcRows"))
		JCC(LabelRef(done))
		SHLQ(U8(batchBits+3), row)
		ADDQ(src, row)
		VBROADCASTSD(Mem{Base: weights, Index: at, Scale: 8}, x)
		for j, sum := range sums {
			VFMADD231PD(s.at(row, j), x, sum)
		}
		INCQ(at)
		CMPQ(at, end)
		JCS(LabelRef(entry))
		Label(summed)
		VBROADCASTSD(Mem{Base: biases}, x)
		for j, sum := range sums {
			VADDPD(x, sum, sum)
			VMAXPD(sum, floor, sum) // in this order, a NaN passes
			s.store(sum, s.at(dst, j), nil)
		}
		ADDQ(U32(8*batch), dst)
		ADDQ(U8(4), starts)
		ADDQ(U8(8), biases)
	})
	MOVB(U8(1), ok.Addr)
	Label(done)
	leave()
}
