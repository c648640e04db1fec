package campaign

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
)

// EncodePoint returns a run's inputs as one JSON object. A categorical input, which the point has as the index of its
// level, is that level. The run is a group of its own, and is of the target fidelity.
func EncodePoint(s recipe.Samples, point []float64, group string) (json.RawMessage, error) {
	members := map[string]any{}
	if s.Group != "" {
		members[s.Group] = group
	}
	if s.Fidelity != nil {
		members[s.Fidelity.Column] = levelValue(s.Fidelity.Target)
	}
	for i, in := range s.Inputs {
		members[in.Name] = point[i]
		if in.Categorical != nil {
			members[in.Name] = levelValue(in.Categorical.Levels[int(point[i])])
		}
	}
	return json.Marshal(members)
}

// levelValue keeps a level that is a number a number.
func levelValue(level recipe.Level) any {
	x, err := strconv.ParseFloat(string(level), 64)
	if err == nil && recipe.NumberLevel(x) == level && json.Valid([]byte(level)) {
		return x
	}
	return level
}

// Values returns the text of each member of the task's point.
func (t Task) Values() (map[string]string, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(t.Point, &members); err != nil {
		return nil, fmt.Errorf("the point of run %d: %w", t.Run, err)
	}
	values := make(map[string]string, len(members))
	for name, member := range members {
		text := string(member)
		_ = json.Unmarshal(member, &text) // A number stays as it is spelt.
		values[name] = text
	}
	return values, nil
}

// DecodePoint undoes EncodePoint. It returns nil if the point was chosen for other inputs.
func DecodePoint(s recipe.Samples, t Task) []float64 {
	values, _ := t.Values()
	point := make([]float64, len(s.Inputs))
	for i, in := range s.Inputs {
		var err error
		if text := values[in.Name]; in.Categorical == nil {
			point[i], err = strconv.ParseFloat(text, 64)
		} else {
			point[i] = float64(in.Categorical.Index(text))
		}
		if err != nil || in.Categorical != nil && point[i] < 0 {
			return nil
		}
	}
	return point
}

var notInVariable = regexp.MustCompile(`[^A-Za-z0-9_]`)

// Variable returns the name of the environment variable that holds an input, as a shell can spell it.
func Variable(input string) string {
	name := notInVariable.ReplaceAllString(input, "_")
	if name == "" || name[0] <= '9' || name == "PATH" || strings.HasPrefix(name, "SURROGATE_") {
		return "_" + name
	}
	return name
}

func checkVariables(inputs []recipe.Input) error {
	taken := map[string]string{}
	for _, in := range inputs {
		name := Variable(in.Name)
		if other, ok := taken[name]; ok {
			return fault.Errorf(fault.InvalidSpec,
				"the inputs %q and %q would both reach the simulator as $%s; rename one", other, in.Name, name)
		}
		taken[name] = in.Name
	}
	return nil
}
