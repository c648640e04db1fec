package model

import (
	"runtime"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/model/internal/circuit"
	"example.com/surrogate-operator/model/law"
)

// blockScratch is the space in which one goroutine evaluates a block of points.
type blockScratch struct {
	standardized, values, features, scores mat.Dense
	correlations, lent                     kernel.Buffer
	point, members, signs                  mat.Dense
	table                                  circuit.Table
	points                                 gp.Covariance
}

// correlate sets dst to the correlations of a block's points, which become rows, with the centres (columns).
func (s *blockScratch) correlate(dst *mat.Dense, c *gp.Covariance, standardized *mat.Dense) {
	s.points.Reset(c.Prior, standardized)
	c.With(dst, &s.points)
}

// reshape gives a scratch matrix other dimensions, and keeps its storage if that is large enough.
func reshape(a *mat.Dense, rows, columns int) *mat.Dense {
	if r, c := a.Dims(); r != rows || c != columns {
		a.Reset()
		a.ReuseAs(max(rows, 1), columns)
	}
	return a
}

// Standardize returns the coordinates (rows) of the points, which become the columns. See law.Coordinates.
func (m *Model) Standardize(points *mat.Dense) *mat.Dense {
	mustHaveLength("a point", points.RawRowView(0), len(m.Manifest.Inputs))
	return law.CoordinatesOf(m.Manifest.Inputs).Standardize(points)
}

// PredictBatch returns the predictions (rows) at the points (rows). A large batch is shared among the processors.
func (m *Model) PredictBatch(points *mat.Dense) *mat.Dense {
	return m.predictOutputs(0, len(m.Expansions), points)
}

// PredictOutput is PredictBatch for one output.
func (m *Model) PredictOutput(output int, points *mat.Dense) *mat.Dense {
	return m.predictOutputs(output, output+1, points)
}

func (m *Model) predictOutputs(first, end int, points *mat.Dense) *mat.Dense {
	c := m.compile()
	dst := mat.NewDense(points.RawMatrix().Rows, c.starts[end]-c.starts[first], nil)
	m.eachBlock(points, func(from, to int, s *blockScratch) {
		for k := first; k < end; k++ {
			block := dst.Slice(from, to, c.starts[k]-c.starts[first], c.starts[k+1]-c.starts[first])
			c.programs[k].expand(block.(*mat.Dense), c.programs[k].scores(&s.standardized, nil, s))
		}
	})
	return dst
}

// eachBlock calls work on each block of the points (rows), with their coordinates in s.standardized.
func (m *Model) eachBlock(points *mat.Dense, work func(from, to int, s *blockScratch)) {
	mustHaveLength("a point", points.RawRowView(0), len(m.Manifest.Inputs))
	c := m.compile()
	inBlocks(points.RawMatrix().Rows, func(from, to int, s *blockScratch) {
		c.coordinates.Block(reshape(&s.standardized, len(c.coordinates), to-from), points, from)
		work(from, to, s)
	})
}

var blockScratches = sync.Pool{New: func() any { return new(blockScratch) }}

// inBlocks shares the blocks of n points among the processors. No result depends on their number.
func inBlocks(n int, work func(from, to int, s *blockScratch)) {
	var taken atomic.Int64
	next := func() int { return int(taken.Add(1)-1) * circuit.BlockSize }
	worker := func() {
		s := blockScratches.Get().(*blockScratch)
		defer blockScratches.Put(s)
		for from := next(); from < n; from = next() {
			work(from, min(from+circuit.BlockSize, n), s)
		}
	}
	// Fewer points do not repay waking another processor.
	const leastEach = 2 * circuit.BlockSize
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n/leastEach) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
}

// Evaluate returns the output's values (columns) at points (rows) that are given
// as Standardize returns them. It compiles the expansion anew on each call.
func (e *Expansion) Evaluate(standardized *mat.Dense) *mat.Dense {
	p := newProgram(e)
	return p.evaluate(standardized, e.Width(), func(dst, block *mat.Dense, s *blockScratch) {
		p.expand(dst, p.scores(block, nil, s))
	})
}

// Scores is Evaluate for a field's scores on its modes, which it need not have yet. It applies no limits.
func (e *Expansion) Scores(standardized *mat.Dense) *mat.Dense {
	p := newProgram(e)
	return p.evaluate(standardized, e.Rank(), func(dst, block *mat.Dense, s *blockScratch) {
		dst.Copy(p.scores(block, nil, s).T())
	})
}

func (p *program) evaluate(
	standardized *mat.Dense, width int, fill func(dst, block *mat.Dense, s *blockScratch),
) *mat.Dense {
	d, n := standardized.Dims()
	dst := mat.NewDense(n, width, nil)
	inBlocks(n, func(from, to int, s *blockScratch) {
		fill(dst.Slice(from, to, 0, width).(*mat.Dense), standardized.Slice(0, d, from, to).(*mat.Dense), s)
	})
	return dst
}

// expand sets dst to the output's values (columns) at a block of points (rows) that have the given scores.
func (p *program) expand(dst, scores *mat.Dense) {
	if !p.IsField() {
		dst.SetCol(0, scores.RawRowView(0))
	} else {
		for j := range dst.RawMatrix().Rows {
			dst.SetRow(j, p.Offset)
		}
		if p.rank > 0 {
			kernel.Mul(dst, 1, blas.Trans, scores, blas.NoTrans, p.Modes)
		}
	}
	for j := 0; p.Limits != nil && j < dst.RawMatrix().Rows; j++ {
		p.limitAll(dst.RawRowView(j))
	}
}

// scores returns a row for each mode, or a scalar's values, with a column for each point. If the deviation wants
// evidence, it gives the disagreements, and the correlations that a kernel lends.
func (p *program) scores(standardized *mat.Dense, evidence *Evidence, s *blockScratch) *mat.Dense {
	if p.rank == 0 {
		return nil
	}
	_, n := standardized.Dims()
	scores := reshape(&s.scores, p.rank, n)
	if p.Blend == nil {
		p.polynomial(scores, standardized, s)
		return scores
	}
	members, count := reshape(&s.members, (len(p.kernels)+1)*p.rank, n), 0
	member := func(k int) *mat.Dense { return members.Slice(k*p.rank, (k+1)*p.rank, 0, n).(*mat.Dense) }
	scores.Apply(func(mode, _ int, _ float64) float64 { return p.Blend.Constant[mode] }, scores)
	add := func(weight float64) {
		floats.AddScaled(scores.RawMatrix().Data, weight, member(count).RawMatrix().Data)
		count++
	}
	if p.Blend.Polynomial != 0 {
		p.polynomial(member(count), standardized, s)
		add(p.Blend.Polynomial)
	}
	for _, k := range p.kernels {
		switch {
		case k.Weight == 0:
			continue
		case k.Motion != nil:
			k.movedBlock(member(count), standardized, s)
		case evidence != nil && k == p.deviation.lender:
			k.block(member(count), evidence.Correlations, standardized, s)
		default:
			k.block(member(count), s.correlations.Aligned(n, k.covariance.Size()), standardized, s)
		}
		add(k.Weight)
	}
	for row := 0; evidence != nil && row < count*p.rank; row++ {
		blended := scores.RawRowView(row % p.rank)
		for j, score := range members.RawRowView(row) {
			evidence.Disagreements[j] += (score - blended[j]) * (score - blended[j]) / float64(count)
		}
	}
	return scores
}

// polynomial sets dst to the polynomial's own scores.
func (p *program) polynomial(dst, standardized *mat.Dense, s *blockScratch) {
	_, n := standardized.Dims()
	values := reshape(&s.values, len(p.Variables), n)
	for k := range p.Variables {
		p.Variables[k].PositionsTo(values.RawRowView(k), standardized)
		p.Variables[k].Apply(values.RawRowView(k))
	}
	if p.Network != nil {
		p.Network.FeaturesTo(reshape(&s.features, len(p.Terms), n), values)
		kernel.Mul(dst, 0, blas.Trans, p.Coefficients, blas.NoTrans, &s.features)
	} else {
		p.circuit.Block(dst, values, &s.table)
	}
	p.Transform.UndoAll(dst.RawRowView(0))
}
