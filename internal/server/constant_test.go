package server

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/model/modeltest"
)

func TestInputThatNeverVaried(t *testing.T) {
	length := modeltest.Mixed()[:1]
	m := modeltest.New(length, modeltest.Scalar(rand.New(rand.NewPCG(1, 1)), modeltest.Variables(length), 3))
	m.Manifest.Constants = []manifest.Constant{{Name: "j", Value: 1}, {Name: "k", Value: 5, Place: 2}}
	s, value := New(m, Options{}), m.Predict(nil, []float64{1200})[0]
	for body, want := range map[string][]bool{
		inputs(tensor("k", "[2]", "[5,99]"), tensor("length", "[2]", "[1200,1200]")): {false, true},
		inputs(tensor("length", "[1]", "[1200]"), tensor("k", "[1]", "[99]")):        {true},
		inputs(tensor("length", "[1]", "[1200]"), tensor("k", "[1]", "[5]")):         {false},
		inputs(tensor("length", "[1]", "[1200]")):                                    {false},
		inputs(tensor("inputs", "[1]", "[1200]")):                                    {false},
	} {
		w := send(s, inferPath, body)
		r := parse[inferenceResponse](t, w.Body.Bytes())
		if w.Code != 200 || !slices.Equal(parse[[]bool](t, r.Outputs[1].Data), want) || (w.Header().Get(ExtrapolatedHeader) != "") != slices.Contains(want, true) ||
			!floats.EqualApprox(parse[[]float64](t, r.Outputs[0].Data), slices.Repeat([]float64{value}, len(want)), 1e-12) {
			t.Errorf("%s: %d %s", body, w.Code, w.Body)
		}
	}
	if w := send(s, inferPath, inputs(tensor("k", "[1]", "[5]"))); w.Code != 400 || !strings.Contains(w.Body.String(), "is missing") {
		t.Errorf("a constant alone: %d %s", w.Code, w.Body)
	}
}
