package manifest

import (
	"math"
	"slices"
	"strconv"

	"example.com/surrogate-operator/api/recipe"
)

// Unseen stands in a point for a level that a categorical input does not list.
const Unseen = -1

// Input is one parameter of the model. In a point, a categorical input is the index of its level.
type Input struct {
	Name string `json:"name"`
	// Law is the declared distribution, or the one chosen from the samples.
	Law recipe.Law `json:"law,omitzero"`
	// Empirical is the distribution where no named law fits the samples. For a categorical
	// input it holds the indices of the levels that the samples had, with their weights.
	Empirical *Empirical `json:"empirical,omitempty"`
	// Declared says that the user gave the law.
	Declared bool `json:"declared,omitempty"`
	// Whole says that the input is declared an integer, or was a whole number in every run.
	Whole bool `json:"whole,omitempty"`
	// The standardised input is (x - Center) / Scale, or (log x - Center) / Scale if Log is set.
	Log    bool    `json:"log,omitempty"`
	Center float64 `json:"center"`
	Scale  float64 `json:"scale"`
	// Range is where the model is trained to answer. A point outside it is an extrapolation.
	Range recipe.Interval `json:"range"`
}

// Levels returns those of a categorical input, and nil for a numeric one.
func (in *Input) Levels() []recipe.Level {
	if in.Law.Categorical == nil {
		return nil
	}
	return in.Law.Categorical.Levels
}

// SeenLevels returns the levels of a categorical input that the samples had.
func (in *Input) SeenLevels() []string {
	var levels []string
	for _, index := range in.Empirical.Values {
		levels = append(levels, in.Format(index))
	}
	return levels
}

// Level returns the value that stands in a point for a level of a categorical input: its index, or Unseen.
func (in *Input) Level(text string) float64 { return float64(in.Law.Categorical.Index(text)) }

// IsLevel reports whether x is the index of one of the input's levels.
func (in *Input) IsLevel(x float64) bool {
	return x >= 0 && x < float64(len(in.Levels())) && x == math.Trunc(x)
}

// Format returns a value of the input as the user writes it: a level, or a number with all its digits.
func (in *Input) Format(x float64) string {
	if in.IsLevel(x) {
		return string(in.Levels()[int(x)])
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Covers reports whether the model was trained to answer at x: within Range but in no
// gap of the samples, and at a level if the input is discrete.
func (in *Input) Covers(x float64) bool {
	if e := in.Empirical; e != nil && len(e.Weights) > 0 {
		// A value may have come through single precision.
		isNear := func(level float64) bool { return math.Abs(x-level) <= 0x1p-23*math.Abs(level) }
		return slices.ContainsFunc(e.Values, isNear)
	}
	inStep := func(i int) bool { return x > in.Empirical.Values[i] && x < in.Empirical.Values[i+1] }
	if in.Empirical != nil && slices.ContainsFunc(in.Empirical.Empty, inStep) {
		return false
	}
	return x >= in.Range.Min && x <= in.Range.Max && (in.Law.Integer == nil || x == math.Trunc(x))
}

// Empirical is a distribution taken from samples. With Weights, it is discrete
// on Values. Without, Values are its quantiles at equal steps from 0 to 1.
type Empirical struct {
	Values  []float64 `json:"values"`
	Weights []float64 `json:"weights,omitempty"`
	// Empty lists the steps, in order, that have no probability: each by the index of its lower value.
	Empty []int `json:"empty,omitempty"`
	// OpenBelow and OpenAbove make the first or last step an exponential tail, whose mean is the outermost value.
	OpenBelow bool `json:"openBelow,omitempty"`
	OpenAbove bool `json:"openAbove,omitempty"`
}
