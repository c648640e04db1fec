package model_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/modeltest"
)

// The manual's NumPy is the format's specification, so it is held to every kind of output without a network.
func TestTheManualsNumPyAgrees(t *testing.T) {
	example, err := os.ReadFile("../examples/numpy/evaluate.py")
	if err != nil {
		t.Fatal(err)
	}
	script := string(example) + `
import sys
x = np.array(json.loads(sys.argv[2]))
print(json.dumps(np.hstack([evaluate(sys.argv[1], x, k) for k in range(7)]).ravel().tolist()))`

	m, dir := storable(), t.TempDir()
	m.Manifest.Inputs[1], m.Failures = modeltest.Categories()[1], nil
	for k := 5; k < 7; k++ {
		m.Expansions[k] = modeltest.Blended(rand.New(rand.NewPCG(5, 6)), m.Expansions[k],
			len(law.CoordinatesOf(m.Manifest.Inputs)))
	}
	m.Expansions[6].Blend.Kernels[1].Centres = m.Expansions[5].Blend.Kernels[0].Centres // stored under an alias
	m.Expansions[2].Network = nil
	m.Expansions[2].Transform = m.Expansions[0].Transform
	m.Expansions[2].Transform.Kind, m.Expansions[2].Transform.Min = recipe.TransformReciprocal, 0.1
	m.Expansions[2].Terms[1][0].Variable = 2 // the bent ridge
	m.Expansions[2].Coefficients.Set(0, 0, 0.5)
	if err := os.CopyFS(dir, save(t, m)); err != nil {
		t.Fatal(err)
	}
	points := modeltest.Draw(rand.New(rand.NewPCG(3, 4)), m.Manifest.Inputs, 20)
	points.Set(0, 0, 3000) // far outside the ridge's range
	points.Set(1, 1, m.Manifest.Inputs[1].Level("gold"))
	rows, _ := json.Marshal(slices.Collect(slices.Chunk(points.RawMatrix().Data, len(m.Manifest.Inputs))))

	command := exec.CommandContext(t.Context(), "python", "-c", script, dir, string(rows))
	command.Stderr = os.Stderr
	printed, err := command.Output()
	var got []float64
	if err != nil || json.Unmarshal(printed, &got) != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	if want := m.PredictBatch(points).RawMatrix().Data; !floats.EqualApprox(got, want, 1e-11) {
		t.Errorf("NumPy gives\n%v\nand Go\n%v", got, want)
	}
}
