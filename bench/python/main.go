// Command python times the Python package beside the command and Go, on one model of the borehole. Run it from the
// top of the checkout, after `make test-python`, with the python of hack/tools/python.txt on PATH.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"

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
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	python := exec.Command("python", "bench/python/times.py", dir)
	python.Env, python.Stdout, python.Stderr = append(os.Environ(), "PYTHONPATH=python/src"), os.Stdout, os.Stderr
	if err := python.Run(); err != nil {
		return err
	}
	m, err := model.Load(dir)
	if err != nil {
		return err
	}
	points := modeltest.Draw(rand.New(rand.NewPCG(1, 1)), m.Manifest.Inputs, 1_000_000)
	least := measure.Clock(measure.Wall).Least(15, func() { m.PredictBatch(points) })
	fmt.Printf("a million points in Go: %.1f ms\n", 1e3*least)
	return nil
}
