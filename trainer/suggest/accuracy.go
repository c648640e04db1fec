package suggest

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

// accuracy aims at the mean squared error of some outputs, over the inputs' distribution.
type accuracy struct {
	*space
	outputs   []int
	processes []*model.Process
}

func newAccuracy(ctx context.Context, s *space, outputs []int) *accuracy {
	a := &accuracy{space: s, outputs: outputs}
	for _, k := range outputs {
		if d := s.model.Expansions[k].Deviation; d != nil {
			a.processes = append(a.processes, &d.Process)
			continue
		}
		// An artifact of format 1 has no process. Its own predictions show how quickly it varies along each input.
		points := matrix(method.Pick(rowsOf(s.model.Points), method.Some(s.model.Points.RawMatrix().Rows, mostKnown)))
		standardized := s.model.Standardize(points)
		scores := s.model.Expansions[k].Scores(standardized)
		process := kriging.Plain(ctx, &method.Problem{
			Points: standardized, Values: scores, Scaling: method.Standardize(scores),
		})
		a.processes = append(a.processes, &process)
	}
	return a
}

// candidates leans half of them to the edges, where a fit is least certain.
func (a *accuracy) candidates() [][]float64 {
	points := make([][]float64, candidateCount)
	for j := range points {
		points[j] = a.at(a.scores(1 + 0.6*float64(j%2)))
	}
	return points
}

func (a *accuracy) stakes() ([][]float64, []stake) {
	references := a.draw(referenceCount)
	all := a.model.PredictUncertain(matrix(references)).Deviation
	var stakes []stake
	for n, k := range a.outputs {
		from, to := a.model.Span(k)
		losses := make([]float64, len(references))
		for r := range losses {
			// Where nothing is known of the error, it is taken to be the same everywhere.
			if losses[r] = math.Pow(floats.Norm(all.RawRowView(r)[from:to], 2), 2); !(losses[r] > 0) {
				losses[r] = 1e-300
			}
		}
		// Outputs compete by the part of their measured errors that more runs can remove.
		const leastExcess = 0.05
		o := &a.model.Manifest.Outputs[k]
		squared, noise := math.Pow(estimate(o), 2), o.Budget.Measurement*o.Budget.Measurement
		floats.Scale(max(squared-noise, leastExcess*squared)/floats.Sum(losses), losses)
		stakes = append(stakes, stake{a.processes[n], losses})
	}
	return references, stakes
}
