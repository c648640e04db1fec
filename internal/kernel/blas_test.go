package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"
)

// onEachProcessor runs a test with every micro-kernel that this machine supports.
// A short run, as under emulation, takes only the fastest.
func onEachProcessor(t *testing.T, test func(*testing.T, source)) {
	defer func(was *processor) { cpu = was }(cpu)
	for _, cpu = range supported() {
		if testing.Short() && cpu != supported()[0] {
			break
		}
		t.Run(cpu.name, func(t *testing.T) { test(t, source{rand.New(rand.NewPCG(1, 2)), t}) })
	}
}

type source struct {
	*rand.Rand
	t *testing.T
}

func pick[T any](s source, options ...T) T { return options[s.IntN(len(options))] }

// size is mostly small, and sometimes past every block size.
func (s source) size() int {
	return pick(s, s.IntN(3), 1+s.IntN(30), 1+s.IntN(30), 1+s.IntN(30), 1+s.IntN(100), leaf+s.IntN(100))
}

func (s source) scalar() float64 { return pick(s, 0, 1, 1, -1, 0.7, -2.5) }

func (s source) transpose() blas.Transpose { return pick(s, blas.NoTrans, blas.Trans) }

// matrix returns the storage of op(A), with NaN in the gaps between its rows.
func (s source) matrix(t blas.Transpose, rows, cols int) ([]float64, int) {
	if t == blas.Trans {
		rows, cols = cols, rows
	}
	stride := max(1, cols+pick(s, 0, 0, 3))
	data := guarded(s.t, max(0, (rows-1)*stride+cols))
	for i := range data {
		data[i] = math.NaN()
		if i%stride < cols {
			data[i] = s.NormFloat64()
		}
	}
	return data, stride
}

func (s source) vector(n int) []float64 {
	data, _ := s.matrix(blas.NoTrans, 1, n)
	return data
}

func agree(t *testing.T, name string, got, want []float64) {
	t.Helper()
	for i := range want {
		if math.IsNaN(got[i]) != math.IsNaN(want[i]) || math.Abs(got[i]-want[i]) > 1e-11*(1+math.Abs(want[i])) {
			t.Fatalf("%s: entry %d is %v, want %v", name, i, got[i], want[i])
		}
	}
}

// likeGonum checks that a call changes out as it does with gonum's BLAS.
func likeGonum(t *testing.T, name string, out []float64, call func(blas.Float64, []float64)) {
	t.Helper()
	want := slices.Clone(out)
	call(gonum.Implementation{}, want)
	call(implementation{}, out)
	agree(t, name, out, want)
}

func TestProducts(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for range 200 {
			m, n, k, tA, tB, alpha, beta := s.size(), s.size(), s.size(), s.transpose(), s.transpose(), s.scalar(), s.scalar()
			name, uplo := fmt.Sprint(m, n, k, tA, tB, alpha, beta), pick(s, blas.Lower, blas.Upper)
			a, lda := s.matrix(tA, m, k)
			b, ldb := s.matrix(tB, k, n)
			c, ldc := s.matrix(blas.NoTrans, m, n)
			if beta == 0 && len(c) > 0 {
				c[0] = math.NaN()
			}
			likeGonum(t, "Dgemm "+name, c, func(impl blas.Float64, c []float64) {
				impl.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
			})
			c, ldc = s.matrix(blas.NoTrans, m, m)
			likeGonum(t, "Dsyrk "+name, c, func(impl blas.Float64, c []float64) {
				impl.Dsyrk(uplo, tA, m, k, alpha, a, lda, beta, c, ldc)
			})
		}
	})
}

func TestTriangles(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for range 300 {
			m, n, tA, alpha := s.size(), s.size(), s.transpose(), s.scalar()
			side, uplo, diag := pick(s, blas.Left, blas.Right), pick(s, blas.Lower, blas.Upper), pick(s, blas.Unit, blas.NonUnit)
			k := m
			if side == blas.Right {
				k = n
			}
			a, lda := s.matrix(blas.NoTrans, k, k)
			for i := range k {
				for j := range k {
					switch {
					case i == j && diag == blas.NonUnit:
						a[i*lda+j] = 1 + s.Float64()
					case i != j && (j < i) == (uplo == blas.Lower):
						a[i*lda+j] /= float64(k)
					default:
						a[i*lda+j] = math.NaN()
					}
				}
			}
			name := fmt.Sprintf("%c %c %c %c %d %d %v", side, uplo, tA, diag, m, n, alpha)
			b, ldb := s.matrix(blas.NoTrans, m, n)
			likeGonum(t, "Dtrmm "+name, b, func(impl blas.Float64, b []float64) {
				impl.Dtrmm(side, uplo, tA, diag, m, n, alpha, a, lda, b, ldb)
			})
			likeGonum(t, "Dtrsm "+name, b, func(impl blas.Float64, b []float64) {
				impl.Dtrsm(side, uplo, tA, diag, m, n, alpha, a, lda, b, ldb)
			})
		}
	})
}

func TestVectors(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for n := range 80 {
			m, alpha, beta := s.size(), s.scalar(), s.scalar()
			a, lda := s.matrix(blas.NoTrans, m, n)
			x, y, name := s.vector(n), s.vector(m), fmt.Sprint(m, n, alpha, beta)
			likeGonum(t, "Dgemv "+name, y, func(impl blas.Float64, y []float64) {
				impl.Dgemv(blas.NoTrans, m, n, alpha, a, lda, x, 1, beta, y, 1)
			})
			likeGonum(t, "Dgemv T "+name, s.vector(n+9), func(impl blas.Float64, x []float64) {
				impl.Dgemv(blas.Trans, m, n, alpha, a, lda, y, 1, beta, x[:n], 1)
			})
			gappy := s.vector(2 * m)
			likeGonum(t, "Dgemv with gaps "+name, gappy, func(impl blas.Float64, y []float64) {
				impl.Dgemv(blas.NoTrans, m, n, alpha, a, lda, x, 1, beta, y, 2)
			})
			likeGonum(t, "Dger with gaps "+name, a, func(impl blas.Float64, a []float64) {
				impl.Dger(m, n, alpha, gappy, 2, x, 1, a, lda)
			})
			likeGonum(t, "Dgemv over NaN "+name, slices.Repeat([]float64{math.NaN()}, m), func(impl blas.Float64, y []float64) {
				impl.Dgemv(blas.NoTrans, m, n, alpha, a, lda, x, 1, 0, y, 1)
			})
			likeGonum(t, "Dger "+name, a, func(impl blas.Float64, a []float64) { impl.Dger(m, n, alpha, y, 1, x, 1, a, lda) })
			z := s.vector(n + 9)
			likeGonum(t, "Daxpy "+name, z, func(impl blas.Float64, z []float64) { impl.Daxpy(n, alpha, x, 1, z, 1) })
			likeGonum(t, "Ddot "+name, []float64{0}, func(impl blas.Float64, out []float64) {
				out[0] = impl.Ddot(n, x, 1, z, 1)
			})
			want := slices.Clone(z)
			for i, v := range x {
				want[i] *= v
			}
			MulTo(z[:n], z[:n], x)
			agree(t, "MulTo "+name, z, want)
		}
	})
}

func TestTranspose(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for range 50 {
			m, n := 1+s.size(), 1+s.size()
			src, dst := mat.NewDense(m, n, s.vector(m*n)), mat.NewDense(n, m, nil)
			if Transpose(dst, src); !mat.Equal(dst, src.T()) {
				t.Fatalf("wrong transpose of %d by %d", m, n)
			}
		}
	})
}

func mustPanic(t *testing.T, call func()) {
	t.Helper()
	defer func() {
		if recover() == nil {
			t.Error("an access out of range was let through")
		}
	}()
	call()
}

func TestShortSliceIsRefused(t *testing.T) {
	a := make([]float64, 100)
	mustPanic(t, func() {
		implementation{}.Dgemm(blas.NoTrans, blas.NoTrans, 10, 10, 10, 1, a, 10, a, 10, 0, make([]float64, 99), 10)
	})
}

func init() { blas64.Use(BLAS) }

// fitStep is the hot loop of a fit. It overwrites f and k.
func fitStep(f, k *mat.Dense) {
	blas64.Syrk(blas.Trans, 1, f.RawMatrix(), 0, Symmetric(k))
	Cholesky(k)
	InvertLower(k)
	blas64.Trmm(blas.Right, blas.Trans, 1, Triangle(k), f.RawMatrix())
}

func TestThreadsDoNotChangeResults(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	n, m := 701, 523
	if testing.Short() {
		n, m = 301, 223
	}
	f := mat.NewDense(n, m, source{rand.New(rand.NewPCG(3, 4)), t}.vector(n*m))
	result := func() *mat.Dense {
		g, out := mat.DenseCopyOf(f), new(mat.Dense)
		fitStep(g, mat.NewDense(m, m, nil))
		out.Mul(g, f.Slice(0, 50, 0, m).T())
		tall, y := mat.NewDense(n, 2*m, slices.Repeat(g.RawMatrix().Data, 2)), out.RawMatrix().Data
		implementation{}.Dgemv(blas.Trans, n, 2*m, 1, tall.RawMatrix().Data, 2*m, y[:n], 1, 1, y[n:], 1)
		implementation{}.Dgemv(blas.NoTrans, n, 2*m, 1, tall.RawMatrix().Data, 2*m, y[n:], 1, 1, y[:n], 1)
		return out
	}
	want := result()
	for _, c := range []struct{ threads, callers int }{{2, 1}, {7, 1}, {4, 3}} {
		runtime.GOMAXPROCS(c.threads)
		var group sync.WaitGroup
		for range c.callers {
			group.Go(func() {
				if !mat.Equal(result(), want) {
					t.Errorf("%+v changed the result", c)
				}
			})
		}
		group.Wait()
	}
}

func TestNoAllocation(t *testing.T) {
	const n, m = 220, 200
	f, k := mat.NewDense(n, m, source{rand.New(rand.NewPCG(5, 6)), t}.vector(n*m)), mat.NewDense(m, m, nil)
	if count := testing.AllocsPerRun(2, func() { fitStep(f, k) }); count > 0 && cpu != portable {
		t.Errorf("%v allocations a step", count)
	}
}
