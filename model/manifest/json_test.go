package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestUnmarshalRefusesWhatWouldSwell(t *testing.T) {
	var files strings.Builder
	for i := range 2 * maxMembers {
		fmt.Fprintf(&files, `"%d":{},`, i)
	}
	for name, document := range map[string]string{
		"a list": `{"outputs":[` + strings.Repeat("0,", 2*maxListed) + `0]}`,
		"a map":  `{"files":{` + files.String() + `"a":{}}}`,
	} {
		var m Manifest
		if err := Unmarshal([]byte(document), &m); !errors.Is(err, errTooManyEntries) || m.Outputs != nil || m.Files != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestUnmarshalTakesTheLargestModel(t *testing.T) {
	output := Output{Error: Error{Estimate: new(1.0), Bound: new(1.0)},
		Learning: Learning{Curve: make([]CurvePoint, 3)}, Network: &Network{}}
	large := Manifest{
		Inputs: slices.Repeat([]Input{{Empirical: &Empirical{Values: make([]float64, 65),
			Weights: make([]float64, 65)}}}, 2000),
		Outputs:   slices.Repeat([]Output{output}, 10_000),
		Challenge: &Challenge{Outputs: make([]Verdict, 10_000)},
	}
	data, err := json.Marshal(large)
	if err != nil {
		t.Fatal(err)
	}
	var m Manifest
	if err := Unmarshal(data, &m); err != nil || len(m.Outputs) != 10_000 {
		t.Errorf("%d outputs: %v", len(m.Outputs), err)
	}
}
