package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"example.com/surrogate-operator/bench/internal/measure"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/classic"
	"example.com/surrogate-operator/trainer/field"
	"example.com/surrogate-operator/trainer/method"
	"example.com/surrogate-operator/trainer/solver"
)

//go:embed peers.py
var peers string

// result is a solver's time and the objective that it reached.
type result struct {
	Name               string
	Seconds, Objective float64
}

func speed(ctx context.Context, cores int) error {
	runtime.GOMAXPROCS(cores)
	for _, c := range []struct {
		f                 function
		d, order, samples int
	}{{exponential, 8, 23, 500}, {exponential, 16, 16, 1000}, {synthetic.Rod(30, 256, 1.5).Function, 30, 7, 400}} {
		points, values := c.f.draw(rand.New(rand.NewPCG(2, 0)), c.d, c.samples)
		method.Standardize(values)
		variables := (&method.Problem{Axes: legendre(c.d, c.order)}).Variables()
		terms, err := classic.HyperbolicCross(slices.Repeat([]int{c.order}, c.d), c.order)
		if err != nil {
			return err
		}
		p := solver.Problem{
			Features: basis.Features(variables, terms, points), Values: values,
			Weights: classic.Weights(variables, terms), Lambda: solver.DefaultLambda(c.samples),
		}
		if err := compare(ctx, p, cores); err != nil {
			return err
		}
	}
	return nil
}

func compare(ctx context.Context, p solver.Problem, cores int) error {
	now := measure.Wall
	if cores == 1 {
		now = measure.CPU
	}
	var seconds []float64
	var solution *solver.Solution
	for range 3 {
		began := now()
		var err error
		if solution, err = solve(ctx, p); err != nil {
			return err
		}
		seconds = append(seconds, now()-began)
	}
	slices.Sort(seconds)
	ours := result{"ours", seconds[1], solution.Objective}
	others, err := runPeers(ctx, p, solution, cores)
	if err != nil {
		return err
	}
	m, k := p.Values.Dims()
	fmt.Printf("%d x %d x %d on %d cores, to the gap %.1e\n",
		m, len(p.Weights), k, cores, solution.Gap/solution.Objective)
	fastest := math.Inf(1)
	for _, r := range append(others, ours) {
		fmt.Printf("  %-44s %7.3f s   objective %+.1e from ours\n", r.Name, r.Seconds, r.Objective/ours.Objective-1)
		if r != ours {
			fastest = min(fastest, r.Seconds)
		}
	}
	fmt.Printf("  %.1fx the fastest peer\n", fastest/ours.Seconds)
	return nil
}

// solve starts from the same values as the peers, so a field's time includes its reduction.
func solve(ctx context.Context, p solver.Problem) (*solver.Solution, error) {
	if m, k := p.Values.Dims(); k > 1 {
		rows := make([][]float64, m)
		for i := range rows {
			rows[i] = p.Values.RawRowView(i)
		}
		reduction, err := field.Reduce(rows, nil)
		if err != nil {
			return nil, err
		}
		p.Values = reduction.Scores
	}
	return solver.Solve(ctx, p, solver.Options{})
}

func runPeers(ctx context.Context, p solver.Problem, s *solver.Solution, cores int) ([]result, error) {
	m, k := p.Values.Dims()
	var input bytes.Buffer
	header := []float64{float64(len(p.Weights)), float64(m), float64(k), p.Lambda, s.Objective, s.Residual}
	for _, data := range [][]float64{header, p.Weights, p.Features.RawMatrix().Data, p.Values.RawMatrix().Data} {
		if err := binary.Write(&input, binary.NativeEndian, data); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, "python", "-c", peers)
	cmd.Env, cmd.Stdin, cmd.Stderr = measure.OpenBLAS(cores), &input, os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running the peers: %w", err)
	}
	var results []result
	err = json.Unmarshal(output, &results)
	return results, err
}
