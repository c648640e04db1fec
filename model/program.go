package model

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/internal/circuit"
	"example.com/surrogate-operator/model/law"
)

// compiled is what a model derives from its expansions on first use.
type compiled struct {
	coordinates law.Coordinates
	programs    []*program
	// The output k has the values from starts[k] up to starts[k+1].
	starts []int
	// points holds the scratch space of Predict.
	points sync.Pool
}

func (m *Model) compile() *compiled {
	m.compileOnce.Do(func() {
		c := &compiled{coordinates: law.CoordinatesOf(m.Manifest.Inputs), starts: []int{0}}
		size := 0
		for k := range m.Expansions {
			p := newProgram(&m.Expansions[k])
			c.programs = append(c.programs, p)
			c.starts = append(c.starts, c.starts[k]+p.Width())
			size = max(size, p.pointScratch())
		}
		c.points.New = func() any { return new(make([]float64, len(c.coordinates)+size)) }
		m.compiled = c
	})
	return m.compiled
}

// program is an expansion that is ready to be evaluated.
type program struct {
	*Expansion
	rank int
	// coefficients holds the rows of Coefficients, with no gaps.
	coefficients []float64
	// circuit is nil for a network, and for a constant field.
	circuit   *circuit.Circuit
	kernels   []*kernelProgram
	deviation *deviationProgram
	// low and high are the limits, or infinite.
	low, high float64
}

func newProgram(e *Expansion) *program {
	p := &program{Expansion: e, rank: e.Rank()}
	p.low, p.high = e.Limits.Range()
	if p.rank == 0 {
		return p
	}
	p.coefficients = mat.DenseCopyOf(e.Coefficients).RawMatrix().Data
	if e.Network == nil {
		p.circuit = circuit.New(e.Variables, e.Terms, e.Coefficients)
	}
	for k := 0; e.Blend != nil && k < len(e.Blend.Kernels); k++ {
		p.kernels = append(p.kernels, &kernelProgram{&e.Blend.Kernels[k], e.Blend.Kernels[k].Covariance()})
	}
	p.deviation = newDeviationProgram(e.Deviation, p.kernels)
	return p
}

func (p *program) limit(value float64) float64 { return min(max(value, p.low), p.high) }

func (p *program) limitAll(values []float64) {
	for i, value := range values {
		values[i] = p.limit(value)
	}
}
