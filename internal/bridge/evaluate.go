package bridge

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
)

// evaluate answers for the points in the window. Each has the model's inputs and then its constants.
// The attachments have a row for each point.
func (s *session) evaluate(c *call, r *reply) error {
	m, held := s.models[c.Model]
	if !held {
		return fmt.Errorf("%q is no operation on a model that is held", c.Op)
	}
	inputs := len(m.Manifest.Inputs)
	width := inputs + len(m.Manifest.Constants)
	given := mat.NewDense(c.Rows, width, s.window[:c.Rows*width])
	for column, levels := range c.Levels {
		indices := make([]float64, len(levels))
		for i, level := range levels {
			indices[i] = samples.LevelIndex(&m.Manifest, column, level)
		}
		for j := range c.Rows {
			given.Set(j, column, indices[int(given.At(j, column))])
		}
	}
	points, outside := given.Slice(0, c.Rows, 0, inputs).(*mat.Dense), flagOutside(m, given)
	// Only a point outside the trained range can be one that has no answer.
	for j, flag := range outside {
		if flag == 0 {
			continue
		}
		if err := m.CheckPoint(points.RawRowView(j)); err != nil {
			r.Row = new(j)
			return fault.Errorf(fault.InvalidSamples, "%w", err)
		}
	}
	switch c.Op {
	case "extrapolates":
		r.attach("outside", outside)
		return nil
	case "predict":
		r.attachMatrix("mean", m.PredictBatch(points))
	case "uncertain":
		u := m.PredictUncertain(points)
		r.attachMatrix("mean", u.Mean)
		r.attachMatrix("deviation", u.Deviation)
		r.attachMatrix("low", u.Low)
		r.attachMatrix("high", u.High)
	case "gradient":
		r.attachMatrix("jacobians", jacobians(m, points))
	default:
		return fmt.Errorf("%q is no operation", c.Op)
	}
	// The text is the same for every point, so that Python shows it once in an optimiser's loop.
	if slices.Contains(outside, 1) {
		r.Warnings = []string{
			"extrapolating, where the error bound does not hold; extrapolates(X) says at which points",
		}
	}
	return nil
}

// flagOutside returns 1 for each point (row) at which the model extrapolates, and 0 for the others.
func flagOutside(m *model.Model, points *mat.Dense) []byte {
	const leastShare = 4096
	flags := make([]byte, points.RawMatrix().Rows)
	flag := func(from, to int) {
		for j := from; j < min(to, len(flags)); j++ {
			if m.Extrapolates(points.RawRowView(j)) {
				flags[j] = 1
			}
		}
	}
	share := max(leastShare, len(flags)/runtime.GOMAXPROCS(0)+1)
	var others sync.WaitGroup
	for from := share; from < len(flags); from += share {
		others.Go(func() { flag(from, from+share) })
	}
	flag(0, share)
	others.Wait()
	return flags
}

// jacobians returns the derivatives of every value (rows) in the inputs (columns), for one point after another.
func jacobians(m *model.Model, points *mat.Dense) *mat.Dense {
	n, d := points.Dims()
	all := mat.NewDense(n*m.Width(), d, nil)
	for j := range n {
		for k := range m.Manifest.Outputs {
			from, to := m.Span(k)
			all.Slice(j*m.Width()+from, j*m.Width()+to, 0, d).(*mat.Dense).Copy(m.Jacobian(k, points.RawRowView(j)))
		}
	}
	return all
}

// attachMatrix attaches a matrix with no gaps between its rows, in the machine's own byte order.
func (m *message) attachMatrix(name string, a *mat.Dense) {
	values := a.RawMatrix().Data
	m.attach(name, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 8*len(values)))
}
