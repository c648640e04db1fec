package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/inputs"
	"example.com/surrogate-operator/trainer/method"
)

// Scored is a model's error in one output, on a set of samples.
type Scored struct {
	Name string
	// Rows is the number of rows that were scored, and Seen how many of them are at points that the model was trained on.
	Rows, Seen int
	// Error is relative to the model's own spread, as its bound is.
	Error manifest.Error
	// Refuted says that the rows contradict the model's bound.
	Refuted bool
}

// Score measures a model's error in each of its outputs that the set has.
func Score(m *model.Model, set *samples.Set) ([]Scored, error) {
	points, err := pointsFor(m, set)
	if err != nil {
		return nil, err
	}
	seen, at := trainedOn(m, points), pointNumbers(points)
	var scores []Scored
	for o, output := range m.Manifest.Outputs {
		data := outputFor(output, set)
		if data == nil {
			continue
		}
		rows := slices.DeleteFunc(method.All(len(seen)), func(row int) bool { return data.Values[row] == nil })
		if len(rows) == 0 {
			continue
		}
		s := judge(output, byDraw(squaredErrors(m, o, points, data, rows), method.Pick(at, rows)))
		s.Rows = len(rows)
		for _, row := range rows {
			if seen[row] {
				s.Seen++
			}
		}
		scores = append(scores, s)
	}
	if scores == nil {
		return nil, fault.Errorf(fault.InvalidSamples, "the samples have no value for any of the model's outputs, such as %q", m.Manifest.Outputs[0].Name)
	}
	return scores, nil
}

// judge sets the squared errors of independent draws against an output's bound.
func judge(output manifest.Output, squares []float64) Scored {
	claimed := output.Error
	s := Scored{Name: output.Name, Error: relative(squares, claimed.Spread, claimed.Confidence)}
	s.Refuted = claimed.Bound != nil && bound.Refutes(squares, *claimed.Bound*claimed.Spread)
	return s
}

// pointsFor returns the set's points, with a column for each of the model's inputs.
func pointsFor(m *model.Model, set *samples.Set) (*mat.Dense, error) {
	columns := make([]int, len(m.Manifest.Inputs))
	for k, input := range m.Manifest.Inputs {
		if columns[k] = slices.IndexFunc(set.Inputs, func(in samples.Input) bool { return in.Name == input.Name }); columns[k] < 0 {
			return nil, fault.Errorf(fault.InvalidSamples, "the samples have no column for the model's input %q", input.Name)
		}
	}
	return method.Columns(set.Points, columns), nil
}

// outputFor returns the set's values for an output, or nil.
func outputFor(output manifest.Output, set *samples.Set) *samples.Output {
	for i := range set.Outputs {
		if data := &set.Outputs[i]; data.Name == output.Name && len(data.Columns) == output.Width {
			return data
		}
	}
	return nil
}

// trainedOn reports which of the points (rows) are among the model's samples.
func trainedOn(m *model.Model, points *mat.Dense) []bool {
	count, _ := points.Dims()
	seen := make([]bool, count)
	var both mat.Dense
	both.Stack(points, m.Points)
	for _, rows := range inputs.EqualRows(&both) {
		for _, row := range rows {
			if row < count {
				seen[row] = rows[len(rows)-1] >= count
			}
		}
	}
	return seen
}

// pointNumbers gives equal rows the same number.
func pointNumbers(points *mat.Dense) []int {
	count, _ := points.Dims()
	numbers := make([]int, count)
	for number, rows := range inputs.EqualRows(points) {
		for _, row := range rows {
			numbers[row] = number
		}
	}
	return numbers
}

// squaredErrors returns the squared distance of the model's predictions from the data, in the given rows.
func squaredErrors(m *model.Model, output int, points *mat.Dense, data *samples.Output, rows []int) []float64 {
	const valuesAtOnce = 1 << 20
	width := max(len(data.Columns), 1)
	squares, weighted := make([]float64, 0, len(rows)), make([]float64, width)
	for chunk := range slices.Chunk(rows, max(valuesAtOnce/width, 1)) {
		predicted := m.PredictOutput(output, method.Rows(points, chunk))
		for i, row := range chunk {
			residual := predicted.RawRowView(i)
			for k, actual := range data.Values[row] {
				if residual[k] -= actual; math.Abs(residual[k]) <= rounding*math.Abs(actual) {
					residual[k] = 0
				}
			}
			if copy(weighted, residual); data.Gram != nil {
				data.Gram.Apply(weighted, residual)
			}
			// A point that the model cannot take, such as 0 for a logarithm, counts as a gross error.
			square := math.Abs(floats.Dot(weighted, residual))
			if !(square < 1e300) {
				square = 1e300
			}
			squares = append(squares, square)
		}
	}
	return squares
}
