// Command python times the Python package beside the command and Go, on one model of the borehole. Run it from the
// top of the checkout, with a python that has NumPy on PATH.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"example.com/surrogate-operator/bench/internal/measure"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/modeltest"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "python")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// The package finds its program beside it.
	pkg, fitted := filepath.Join(dir, "surrogate_operator"), filepath.Join(dir, "model")
	if err := os.CopyFS(pkg, os.DirFS("python/src/surrogate_operator")); err != nil {
		return err
	}
	if err := measure.Build(pkg, "cmd/surrogate"); err != nil {
		return err
	}
	python := exec.Command("python", "bench/python/times.py", fitted)
	python.Env, python.Stdout, python.Stderr = append(os.Environ(), "PYTHONPATH="+dir), os.Stdout, os.Stderr
	if err := python.Run(); err != nil {
		return err
	}
	m, err := model.Load(fitted)
	if err != nil {
		return err
	}
	points := modeltest.Draw(rand.New(rand.NewPCG(1, 1)), m.Manifest.Inputs, 1_000_000)
	least := measure.Clock(measure.Wall).Least(15, func() { m.PredictBatch(points) })
	fmt.Printf("a million points in Go: %.1f ms\n", 1e3*least)
	return nil
}
