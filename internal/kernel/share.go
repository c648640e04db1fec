package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// minShare is the number of multiplications that repays waking another core.
const minShare = 1 << 21

// job is an operation cut into a grid of parts that do not depend on each other.
//
// Its caller offers it to the helpers, and then takes parts itself until none is
// left. It never waits for a helper to start, so an offer costs next to nothing
// when the other cores turn out to have work of their own.
type job struct {
	product  product
	triangle triangle // the operation, if it has a shape
	// The result has rows by cols entries, and a part has height by width.
	rows, cols, height, width int

	parts      int
	next       atomic.Int64
	unfinished sync.WaitGroup
	holders    atomic.Int32
}

var (
	jobs = sync.Pool{New: func() any { return new(job) }}
	// working counts the goroutines that are inside a large operation.
	working atomic.Int32
	// offers starts the helpers on first use.
	offers = sync.OnceValue(func() chan<- *job {
		c := make(chan *job, runtime.NumCPU())
		for range cap(c) {
			go func() {
				for j := range c {
					working.Add(1)
					j.work()
					working.Add(-1)
					j.release()
				}
			}()
		}
		return c
	})
)

// share runs the product, with the help of any spare cores.
func (p product) share() {
	j := jobs.Get().(*job)
	j.product, j.rows, j.cols = p, p.c.rows, p.c.cols
	j.run(p.c.rows*p.c.cols*p.a.cols, true)
}

// shareVector is timesVector, with the help of any spare cores.
func shareVector(y []float64, beta, alpha float64, a view, x []float64) {
	// Waiting for memory, each multiplication takes as long as several in a tile.
	cost := 8 * len(y) * len(x)
	if cost < 2*minShare {
		timesVector(y, beta, alpha, a, x)
		return
	}
	j := jobs.Get().(*job)
	j.product = product{a: rowMajor(x, 1, len(x), len(x)), b: a.t(), c: rowMajor(y, 1, len(y), len(y)), alpha: alpha,
		beta: beta, vector: true}
	j.rows, j.cols = 1, len(y)
	j.run(cost, false)
}

// share runs the operation, with the help of any spare cores.
func (op triangle) share() {
	j := jobs.Get().(*job)
	j.triangle, j.rows, j.cols = op, op.b.rows, op.b.cols
	j.run(op.b.rows*op.b.rows*op.b.cols/2, false)
}

func (j *job) run(multiplications int, splitRows bool) {
	j.height, j.width = j.rows, j.cols
	helpers := 0
	if multiplications >= 2*minShare {
		helpers = min(runtime.GOMAXPROCS(0)-int(working.Add(1)), multiplications/minShare-1)
		defer working.Add(-1)
	}
	if helpers > 0 {
		// A few parts for each thread even out triangles and late starts.
		parts := 2 * (helpers + 1)
		if splitRows && j.rows > 2*j.cols {
			j.height = roundUp(ceilDiv(j.rows, parts), grain)
		} else {
			j.width = roundUp(ceilDiv(j.cols, parts), grain)
		}
	}
	j.parts = ceilDiv(j.rows, j.height) * ceilDiv(j.cols, j.width)
	j.next.Store(0)
	j.unfinished.Add(j.parts)
	j.holders.Store(1)
	for range min(helpers, j.parts-1) {
		j.holders.Add(1)
		select {
		case offers() <- j:
		default:
			j.holders.Add(-1)
		}
	}
	j.work()
	j.unfinished.Wait()
	j.release()
}

// work computes parts until none is left to start.
func (j *job) work() {
	across := ceilDiv(j.cols, j.width)
	for n := int(j.next.Add(1)) - 1; n < j.parts; n = int(j.next.Add(1)) - 1 {
		w := workspaces.Get().(*workspace)
		row, col := n/across*j.height, n%across*j.width
		rows, cols := min(j.height, j.rows-row), min(j.width, j.cols-col)
		if op := j.triangle; op.shape != full {
			op.b = op.b.block(row, col, rows, cols)
			op.run(w)
		} else {
			part := j.product.part(row, col, rows, cols)
			part.run(w)
		}
		workspaces.Put(w)
		j.unfinished.Done()
	}
}

// release recycles the job once the last helper has seen it.
func (j *job) release() {
	if j.holders.Add(-1) == 0 {
		j.product, j.triangle = product{}, triangle{}
		jobs.Put(j)
	}
}
