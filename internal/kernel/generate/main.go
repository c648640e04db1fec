// Generate writes the assembly of package kernel. It is a module of its own, so
// that avo is no dependency of the product.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	for _, s := range []isa{{name: "AVX2", lanes: 4, rows: 4}, {name: "AVX512", lanes: 8, rows: 8}} {
		s.tile()
		s.combine()
		s.dots("dot", 1, 4)
		s.dots("dot4", 4, 2)
		s.axpy()
		s.mul()
		s.copyRows()
		s.sparse()
		s.exp()
		s.log()
		s.warp()
		s.tanh()
		s.hinge()
		s.distances()
		s.matern()
		s.gaussian()
		s.tabulate()
		s.factors()
		s.factorSlopes()
		s.shepard()
	}
	transpose()
	build.Generate()
	if err := os.WriteFile("../simd_arm64.s", neonTile(), 0o644); err != nil {
		log.Fatal(err)
	}
}
