package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// FailureChance returns the chance that the simulator gives no result at x. It is 0 if the
// samples had no failed runs, or if where they failed had nothing to do with the inputs.
func (m *Model) FailureChance(x []float64) float64 {
	if m.Failures == nil {
		return 0
	}
	k, coordinates := m.failures(), m.compile().coordinates
	space := make([]float64, 1+len(coordinates)+k.scratch())
	chance, t, scratch := space[:1], space[1:][:len(coordinates)], space[1+len(coordinates):]
	coordinates.Point(t, x)
	k.addPoint(chance, t, scratch)
	return min(max(chance[0], 0), 1)
}

// LikelyFailure is the chance above which a point counts as one where the simulator fails.
const LikelyFailure = 0.5

// Fails reports whether the simulator is more likely to fail at x than not. No sample speaks for a prediction there.
func (m *Model) Fails(x []float64) bool { return m.FailureChance(x) > LikelyFailure }

func (m *Model) failures() *kernelProgram {
	m.failuresOnce.Do(func() { m.failuresProgram = &kernelProgram{m.Failures, m.Failures.Covariance()} })
	return m.failuresProgram
}

// checkRuns checks what the model records of its runs' results.
func (m *Model) checkRuns(coordinates int) error {
	points, _ := dimensions(m.Points)
	for k := range m.Expansions {
		observed, infinite := m.Expansions[k].Observed, func(v float64) bool { return math.IsInf(v, 0) }
		if len(observed) != 0 && len(observed) != points || slices.ContainsFunc(observed, infinite) {
			name := m.Manifest.Outputs[k].Name
			return fmt.Errorf("output %q: its observed values do not match the sample points", name)
		}
	}
	if k := m.Failures; k != nil {
		if err := errors.Join(k.check(coordinates), k.Transform.check(false)); err != nil {
			return fmt.Errorf("where the simulator fails: %w", err)
		}
		if !hasShape(k.Coefficients, 1, k.Centres.RawMatrix().Rows) || len(k.Mean) != 1 ||
			!finite(k.Mean[0], k.Weight) || k.Motion != nil {
			return errors.New(
				"where the simulator fails: it does not have a finite mean, and a coefficient for each centre")
		}
	}
	return nil
}
