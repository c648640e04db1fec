package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/manifest"
)

// runsOfRelease returns the runs that an earlier release takes to meet the target, with its suggest in batches of ten.
func (s *study) runsOfRelease(seed uint64) int {
	const first, batch = 20, 10
	dir := must(os.MkdirTemp("", "release"))
	defer os.RemoveAll(dir)
	command := func(stdin []byte, args ...string) []byte {
		cmd := exec.Command(must(filepath.Abs(*release)), args...)
		cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
		return must(cmd.Output())
	}
	spec := s.settings().Samples
	spec.Outputs = []recipe.Output{{Name: "y"}}
	object := map[string]any{"apiVersion": "surrogate.dev/v1alpha1", "kind": "SampleSet",
		"metadata": map[string]string{"name": "s"}, "spec": spec}
	must(0, os.WriteFile(filepath.Join(dir, "set.json"), must(json.Marshal(object)), 0o600))

	var runs []byte
	points := command(nil, "suggest", "-f", "set.json", fmt.Sprint("--count=", first), fmt.Sprint("--seed=", seed))
	for count := first; ; count += batch {
		rows := must(csv.NewReader(bytes.NewReader(points)).ReadAll())
		if runs == nil {
			runs = fmt.Appendln(nil, strings.Join(rows[0], ",")+",y")
		}
		for _, row := range rows[1:] {
			x := make([]float64, len(row))
			for i, cell := range row {
				x[i] = must(strconv.ParseFloat(cell, 64))
			}
			runs = fmt.Appendf(runs, "%s,%v\n", strings.Join(row, ","), s.run(x)[0])
		}
		command(runs, "fit", "-f", "set.json", "-", "--out", "model")
		m := must(manifest.Decode(must(os.ReadFile(filepath.Join(dir, "model", manifest.Name)))))
		if bound := m.Error.Bound; bound != nil && *bound <= *target || count >= *maxRuns {
			return count
		}
		points = command(nil, "suggest", "model", fmt.Sprint("--count=", batch), fmt.Sprint("--seed=", seed))
	}
}
