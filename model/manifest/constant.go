package manifest

import (
	"math"
	"strconv"
)

// Constant is an input that had one value in all the samples. The model does not
// depend on it, and says nothing of any other value.
type Constant struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Level is that of a categorical input. Value is then 0, and any other level is Unseen.
	Level string `json:"level,omitempty"`
	// Place is its position among all of the samples' inputs, from 0.
	Place int `json:"place"`
}

// Differs reports whether x is another value, by more than single precision rounds. NaN stands for no value, and does
// not differ.
func (c Constant) Differs(x float64) bool {
	return math.Abs(x-c.Value) > 0x1p-23*math.Abs(c.Value)
}

// Format returns its value as the user writes it.
func (c Constant) Format() string {
	if c.Level != "" {
		return c.Level
	}
	return strconv.FormatFloat(c.Value, 'g', -1, 64)
}

// InputNames returns the names of the inputs, and those of the constants.
func (m *Manifest) InputNames() (inputs, constants []string) {
	for i := range m.Inputs {
		inputs = append(inputs, m.Inputs[i].Name)
	}
	for _, c := range m.Constants {
		constants = append(constants, c.Name)
	}
	return inputs, constants
}
