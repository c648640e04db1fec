package trainer

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/fit"
)

func TestSamplesThatCannotFitInMemoryAreRefused(t *testing.T) {
	set := synthetic.Ishigami.Sample(1000, 1)
	set.Outputs = slices.Repeat(set.Outputs, 1000)
	for _, limit := range []int64{0, 120 << 20} {
		if err := checkMemory(set, nil, limit); err != nil {
			t.Errorf("with a limit of %d: %v", limit, err)
		}
	}
	current := &model.Model{}
	current.Manifest.Files = map[string]manifest.File{manifest.Arrays: {Size: 50 << 20}}
	bad, ok := errors.AsType[*fault.Error](checkMemory(set, current, 120<<20))
	const want = "need over 153 MiB of memory, and the limit is 120 MiB"
	if !ok || bad.Reason != fault.LimitExceeded || !strings.Contains(bad.Error(), want) {
		t.Errorf("beside a current model: %v", bad)
	}
}

func TestTheEstimateHoldsTheArtifactsSize(t *testing.T) {
	plane := recipe.Fit{Method: recipe.LeastSquares, IndexSet: &recipe.IndexSet{TotalDegree: 1}}
	for name, c := range map[string]struct {
		synthetic.Problem
		runs int
		fit  recipe.Fit
		// lean says that the model has no kernel and few modes, and so must be near the least.
		lean bool
	}{
		"a polynomial":       {synthetic.Ishigami, 2000, plane, true},
		"a blend":            {synthetic.Ishigami, 100, recipe.Fit{}, false},
		"a field":            {synthetic.Rod(2, 2000, 1), 40, plane, true},
		"a field of 30 axes": {synthetic.Rod(30, 2000, 1), 80, plane, false},
	} {
		set := c.Sample(c.runs, 1)
		m, err := fit.Train(t.Context(), set, recipe.Recipe{Fit: c.fit}, fit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		payloads, err := m.Encode()
		if err != nil {
			t.Fatal(err)
		}
		shared := perValue * c.Inputs * (c.runs + min(c.runs, model.MaxDeviationCentres))
		got, want := int64(len(payloads[manifest.Arrays])-shared), storedBytes(set.Outputs[0])
		if got < want.least*9/10 || got > want.most || c.lean && got > want.least*5/4 {
			t.Errorf("%s takes %d bytes, and the estimate is %+v", name, got, want)
		}
	}
}
