package challenge

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// Scored is a model's error in one output, on a set of samples.
type Scored struct {
	Name string
	// Rows is the number of rows that were scored,
	// and Seen how many of them are at points that the model was trained on.
	Rows, Seen int
	// Error is relative to the model's own spread, as its bound is.
	Error manifest.Error
	// Refuted says that the rows contradict the model's bound.
	Refuted bool
}

// Score measures a model's error in each of its outputs that the set has.
func Score(m *model.Model, set *samples.Set) ([]Scored, error) {
	v, err := newView(m, set)
	if err != nil {
		return nil, err
	}
	groups := design.RowGroups(set)
	var scores []Scored
	for o, output := range m.Manifest.Outputs {
		data, rows := valuesFor(output, set)
		if len(rows) == 0 {
			continue
		}
		distances := v.distances(o, method.Rows(v.points, rows), data.Gram, method.Pick(data.Values, rows))
		s := judge(output, meanSquares(distances, method.Pick(groups, rows)))
		s.Rows = len(rows)
		for _, row := range rows {
			if v.sample[row] != unseen {
				s.Seen++
			}
		}
		scores = append(scores, s)
	}
	if scores == nil {
		return nil, fault.Errorf(fault.InvalidSamples,
			"the samples have no value for any of the model's outputs, such as %q", m.Manifest.Outputs[0].Name)
	}
	return scores, nil
}

// judge sets the squared errors of independent groups against an output's bound.
func judge(output manifest.Output, squares []float64) Scored {
	claimed := output.Error
	e := manifest.Error{Confidence: claimed.Confidence, Spread: claimed.Spread}
	e.Estimate = over(bound.Estimate(squares), e.Spread)
	if len(squares) < bound.MinGroups {
		e.Withheld = fmt.Sprintf("an error bound needs %d distinct samples, and there are %d",
			bound.MinGroups, len(squares))
	} else {
		e.Bound = over(bound.Upper(squares, e.Confidence), e.Spread)
	}
	refuted := claimed.Bound != nil && refutes(squares, *claimed.Bound*claimed.Spread)
	return Scored{Name: output.Name, Error: e, Refuted: refuted}
}

// over returns an error relative to a spread, as a number that JSON can hold.
func over(absolute, spread float64) *float64 {
	if absolute == 0 {
		return new(0.0)
	}
	return new(min(absolute/spread, 1e100))
}

// valuesFor returns the set's values for an output, and the rows of the modelled fidelity that have one.
func valuesFor(output manifest.Output, set *samples.Set) (*samples.Output, []int) {
	for i := range set.Outputs {
		if data := &set.Outputs[i]; data.Name == output.Name && len(data.Columns) == output.Width {
			return data, slices.DeleteFunc(method.All(len(data.Values)), func(row int) bool {
				return data.Values[row] == nil || set.Fidelities != nil && set.Fidelities[row] != 0
			})
		}
	}
	return nil, nil
}

// view is a sample set as one model sees it.
type view struct {
	*model.Model
	// points has a row for each run, and a column for each of the model's inputs.
	points *mat.Dense
	// sample gives each run's row in Model.Points, or unseen.
	sample []int
}

const unseen = -1

func newView(m *model.Model, set *samples.Set) (view, error) {
	columns := make([]int, len(m.Manifest.Inputs))
	for k, input := range m.Manifest.Inputs {
		columns[k] = slices.IndexFunc(set.Inputs, func(in samples.Input) bool { return in.Name == input.Name })
		if columns[k] < 0 {
			return view{}, fault.Errorf(fault.InvalidSamples, "the samples have no column for the model's input %q",
				input.Name)
		}
	}
	v := view{Model: m, points: method.Columns(set.Points, columns)}
	// A level's index is the set's own, and changes as levels are added.
	for k, input := range m.Manifest.Inputs {
		if listed := set.Inputs[columns[k]].Law.Categorical; listed != nil && input.Levels() != nil {
			for row := range v.points.RawMatrix().Rows {
				v.points.Set(row, k, input.Level(string(listed.Levels[int(v.points.At(row, k))])))
			}
		}
	}
	trained := map[string]int{}
	for i := range m.Points.RawMatrix().Rows {
		trained[key(m.Points.RawRowView(i))] = i
	}
	for row := range v.points.RawMatrix().Rows {
		i, seen := trained[key(v.points.RawRowView(row))]
		if !seen {
			i = unseen
		}
		v.sample = append(v.sample, i)
	}
	return v, nil
}

// key is equal for equal points.
func key(point []float64) string {
	var text []byte
	for _, x := range point {
		text = binary.LittleEndian.AppendUint64(text, math.Float64bits(x+0)) // -0 + 0 is 0
	}
	return string(text)
}

// rounding is the relative error that a short computation leaves.
const rounding = 32 * 0x1p-52

// distances returns how far one output's prediction at each point (row) is from its values.
func (v view) distances(output int, points *mat.Dense, gram samples.Gram, values [][]float64) []float64 {
	distances, _ := v.misses(output, points, gram, values)
	return distances
}

// misses also returns each value less its prediction: for a field, along the model's first mode.
func (v view) misses(
	output int, points *mat.Dense, gram samples.Gram, values [][]float64,
) (distances, signed []float64) {
	const valuesAtOnce, gross = 1 << 20, 1e140
	width := len(values[0])
	weighted, mode := make([]float64, width), slices.Repeat([]float64{1}, width)
	if modes := v.Expansions[output].Modes; modes != nil {
		mode = modes.RawRowView(0)
	}
	for chunk := range slices.Chunk(method.All(len(values)), max(valuesAtOnce/width, 1)) {
		predicted := v.PredictOutput(output, method.Rows(points, chunk))
		for i, row := range chunk {
			residual := predicted.RawRowView(i)
			for k, actual := range values[row] {
				if residual[k] -= actual; math.Abs(residual[k]) <= rounding*math.Abs(actual) {
					residual[k] = 0
				}
			}
			if copy(weighted, residual); gram != nil {
				gram.Apply(weighted, residual)
			}
			// A point that the model cannot take, such as 0 for a logarithm, counts as a gross error.
			distance := math.Sqrt(math.Abs(floats.Dot(weighted, residual)))
			along := -floats.Dot(weighted, mode)
			if !(distance < gross) {
				distance, along = gross, gross
			}
			distances, signed = append(distances, distance), append(signed, along)
		}
	}
	return distances, signed
}

// miss is a cross-validated error, without and with its sign.
type miss struct{ distance, residual float64 }

// heldOut returns an output's at each run. Its distance is NaN where there is none.
func (v view) heldOut(output int) []miss {
	tested, none := v.Expansions[output].HeldOut, []miss{{distance: math.NaN()}}
	bySample := slices.Repeat(none, v.Points.RawMatrix().Rows)
	for i, sample := range tested.Points {
		bySample[sample] = miss{tested.Distances[i], tested.Actual[i] - tested.Predicted[i]}
	}
	misses := slices.Repeat(none, len(v.sample))
	for row, sample := range v.sample {
		if sample != unseen {
			misses[row] = bySample[sample]
		}
	}
	return misses
}
