// Command evaluate times the prediction of a batch and of one point: a polynomial's beside OpenTURNS, or with the
// argument "blend", a blend's beside scikit-learn's Gaussian process. It needs a python with those on PATH.
package main

import (
	"bytes"
	_ "embed" // for the peer's script
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/surrogate-operator/bench/internal/measure"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/modeltest"
)

//go:embed peer.py
var script string

// Each side's time is the least of this many.
const repeats = 5

type problem struct {
	Degrees      [][]int   `json:"degrees"`
	Coefficients []float64 `json:"coefficients"`
	Points       []float64 `json:"points"`
	Repeats      int       `json:"repeats"`
}

type result struct {
	Seconds float64   `json:"seconds"`
	Values  []float64 `json:"values"`
}

// peer gives a problem to a Python script, and returns its result.
func peer[R any](script string, p any) (r R, err error) {
	request, err := json.Marshal(p)
	if err != nil {
		return r, err
	}
	cmd := exec.Command("python", "-c", script)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), os.Stderr
	response, err := cmd.Output()
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(response, &r)
}

var byCPU = flag.Bool("cpu", false, "count a blend's and its peer's CPU time, as on a busy machine")

func least(work func()) float64 {
	if *byCPU && flag.Arg(0) == "blend" {
		return measure.Clock(measure.CPU).Least(repeats, work)
	}
	return measure.Clock(measure.Wall).Least(repeats, work)
}

func main() {
	if flag.Parse(); flag.Arg(0) == "blend" {
		blends()
	} else {
		polynomials()
	}
}

func polynomials() {
	fmt.Printf("%6s %6s %7s %12s %14s %6s %13s %12s\n", "inputs", "terms", "points", "ns a point", "OpenTURNS, ns",
		"ratio", "one point, ns", "allocations")
	for _, size := range []struct{ inputs, terms, points int }{{3, 30, 100_000}, {8, 200, 1000}, {8, 200, 50_000},
		{32, 1000, 5000}, {100, 400, 5000}} {
		rng, inputs := rand.New(rand.NewPCG(1, uint64(size.terms))), modeltest.Uniform(size.inputs)
		e := modeltest.Scalar(rng, modeltest.Variables(inputs), size.terms)
		m, points := modeltest.New(inputs, e), modeltest.Draw(rng, inputs, size.points)
		p := problem{Coefficients: e.Coefficients.RawMatrix().Data, Points: points.RawMatrix().Data, Repeats: repeats}
		for j := range e.Terms {
			p.Degrees = append(p.Degrees, basis.Degrees(e.Terms[j:j+1], size.inputs))
		}
		theirs, err := peer[result](script, p)
		if err != nil {
			log.Fatal(err)
		}
		if !floats.EqualApprox(m.PredictBatch(points).RawMatrix().Data, theirs.Values, 1e-10) {
			log.Fatal("the two sides do not evaluate the same polynomial")
		}
		dst := make([]float64, 1)
		oneByOne := func() {
			for j := range size.points {
				m.Predict(dst, points.RawRowView(j))
			}
		}
		batch, each := least(func() { m.PredictBatch(points) }), 1e9/float64(size.points)
		single, allocations := least(oneByOne), testing.AllocsPerRun(1, oneByOne)
		fmt.Printf("%6d %6d %7d %12.0f %14.0f %5.0fx %13.0f %12.0f\n", size.inputs, size.terms, size.points,
			batch*each, theirs.Seconds*each, theirs.Seconds/batch, single*each, allocations)
	}
}
