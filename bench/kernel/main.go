// Kernel times the fit's matrix operations beside OpenBLAS, on one core and on all:
//
//	go run ./bench/kernel
//
// It needs a python with SciPy and threadpoolctl on PATH.
package main

import (
	"bufio"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/bench/internal/measure"
	"example.com/surrogate-operator/internal/kernel"
	_ "example.com/surrogate-operator/internal/kernel/fastblas"
)

//go:embed openblas.py
var peerScript string

// sizes are the terms and the samples of typical fits.
var sizes = [][2]int{{300, 50}, {400, 100}, {800, 200}, {1200, 300}, {2000, 500}, {5000, 1000}}

// operation overwrites a copy of start.
type operation struct {
	name  string
	flops int
	start *mat.Dense
	run   func(result *mat.Dense)
}

func operations(n, m int) []operation {
	f, k, wide := mat.NewDense(n, m, nil), mat.NewDense(m, m, nil), mat.NewDense(m, n, nil)
	f.Apply(func(_, _ int, _ float64) float64 { return rand.NormFloat64() }, f)
	kernel.Transpose(wide, f)
	k.Mul(wide, f)
	l := mat.DenseCopyOf(k)
	kernel.Cholesky(l)
	factor := kernel.Triangle(l)
	vector := func(c *mat.Dense) blas64.Vector {
		return blas64.Vector{N: len(c.RawRowView(0)), Inc: 1, Data: c.RawRowView(0)}
	}
	return []operation{
		{"gemm", 2 * n * m * m, f, func(c *mat.Dense) { c.Mul(f, k) }},
		{"syrk", n * m * m, k, func(c *mat.Dense) {
			blas64.Syrk(blas.Trans, 1, f.RawMatrix(), 0, kernel.Symmetric(c))
		}},
		{"syrk-terms", n * m * m, k, func(c *mat.Dense) {
			blas64.Syrk(blas.NoTrans, 1, wide.RawMatrix(), 0, kernel.Symmetric(c))
		}},
		{"trmm", n * m * m, f, func(c *mat.Dense) { blas64.Trmm(blas.Right, blas.Trans, 1, factor, c.RawMatrix()) }},
		{"trsm", n * m * m, f, func(c *mat.Dense) { blas64.Trsm(blas.Right, blas.Trans, 1, factor, c.RawMatrix()) }},
		{"cholesky", m * m * m / 3, k, func(c *mat.Dense) { kernel.Cholesky(c) }},
		{"invert", m * m * m / 3, l, kernel.InvertLower},
		{"gemv", 2 * n * m, mat.NewDense(1, n, nil), func(c *mat.Dense) {
			blas64.Gemv(blas.NoTrans, 1, f.RawMatrix(), vector(k), 0, vector(c))
		}},
		{"gemv-trans", 2 * n * m, mat.NewDense(1, m, nil), func(c *mat.Dense) {
			blas64.Gemv(blas.Trans, 1, f.RawMatrix(), vector(wide), 0, vector(c))
		}},
	}
}

// shortest returns the time of the fastest run, in seconds.
func (op operation) shortest(runs int) float64 {
	result, best := mat.DenseCopyOf(op.start), math.Inf(1)
	for range runs {
		result.Copy(op.start)
		began := time.Now()
		op.run(result)
		best = min(best, time.Since(began).Seconds())
	}
	return best
}

func compare(threads int) error {
	runtime.GOMAXPROCS(threads)
	peer := exec.Command("python", "-c", peerScript)
	// Its idle threads must not spin into our turn.
	peer.Env = append(measure.OpenBLAS(threads), "OPENBLAS_THREAD_TIMEOUT=22")
	peer.Stderr = os.Stderr
	requests, err := peer.StdinPipe()
	if err != nil {
		return err
	}
	pipe, err := peer.StdoutPipe()
	if err != nil {
		return err
	}
	if err := peer.Start(); err != nil {
		return err
	}
	answers := bufio.NewReader(pipe)
	title, err := answers.ReadString('\n')
	if err != nil {
		return err
	}
	fmt.Printf("%sSpeed over OpenBLAS's, and GFLOP/s\n%-13s", title, "N x m")
	for _, op := range operations(1, 1) {
		fmt.Printf("%12s", op.name)
	}
	for _, size := range sizes {
		fmt.Printf("\n%4d x %-6d", size[0], size[1])
		for _, op := range operations(size[0], size[1]) {
			// The two take turns, so that a busy moment does not fall on one alone.
			runs, ours, theirs := min(max(int(5e8)/op.flops, 2), 50), math.Inf(1), math.Inf(1)
			for range 3 {
				var seconds float64
				if _, err := fmt.Fprintln(requests, op.name, size[0], size[1], runs); err != nil {
					return err
				}
				if _, err := fmt.Fscanln(answers, &seconds); err != nil {
					return err
				}
				time.Sleep(5 * time.Millisecond)
				ours, theirs = min(ours, op.shortest(runs)), min(theirs, seconds)
			}
			fmt.Printf("%7.2fx %3.0f", theirs/ours, float64(op.flops)/ours/1e9)
		}
	}
	fmt.Print("\n\n")
	if err := requests.Close(); err != nil {
		return err
	}
	return peer.Wait()
}

func main() {
	cores := flag.Int("cores", runtime.NumCPU(), "the most cores to use")
	flag.Parse()
	for _, threads := range slices.Compact([]int{1, *cores}) {
		if err := compare(threads); err != nil {
			log.Fatal(err)
		}
	}
}
