package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"example.com/surrogate-operator/bench/internal/measure"
)

const fieldSamples, fieldWidth, fieldInputs = 1000, 100_000, 4

// memory fits a smooth field, which has a low rank, and the same with noise, which has as many modes as samples.
func memory(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "field")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := measure.Build(dir, "cmd/surrogate"); err != nil {
		return err
	}
	const size = 8 * fieldSamples * fieldWidth
	fmt.Printf("A field of %d x %d values, %d MB\n", fieldSamples, fieldWidth, size/1_000_000)
	for _, noise := range []float64{0, 1e-3} {
		if err := writeField(dir, noise); err != nil {
			return err
		}
		fit := exec.CommandContext(ctx, filepath.Join(dir, "surrogate"),
			"fit", "y.npy", "u.npy", "--inputs", "y", "--field", "u", "--out", fmt.Sprint("model-", noise))
		fit.Dir = dir
		if output, err := fit.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		peak := fit.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		if runtime.GOOS != "darwin" {
			peak *= 1024
		}
		cpu := fit.ProcessState.UserTime() + fit.ProcessState.SystemTime()
		fmt.Printf("  noise %-6g peak %4d MB, %.2fx its size; %.0f s of processor time\n",
			noise, peak/1_000_000, float64(peak)/size, cpu.Seconds())
	}
	return nil
}

// writeField writes the inputs and the values of a bump whose place, width and height they set.
func writeField(dir string, noise float64) error {
	random := rand.New(rand.NewPCG(1, 0))
	_, points := function(func(y []float64) []float64 { return y }).draw(random, fieldInputs, fieldSamples)
	bump := func(i, k int) float64 {
		y, x := points.RawRowView(i), float64(k)/fieldWidth
		distance := (x - 0.5 - 0.1*y[0]) / (0.2 + 0.05*y[1])
		return (2+y[2])*math.Exp(-distance*distance) + y[3]*x + noise*random.NormFloat64()
	}
	return errors.Join(
		writeArray(filepath.Join(dir, "y.npy"), fieldInputs, points.At),
		writeArray(filepath.Join(dir, "u.npy"), fieldWidth, bump),
	)
}

// writeArray writes a .npy file a row at a time. A child's peak memory counts its parent's, which must so stay small.
func writeArray(path string, width int, at func(i, k int) float64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, row := bufio.NewWriter(file), make([]float64, width)
	header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }", fieldSamples, width)
	_, err = fmt.Fprintf(w, "\x93NUMPY\x01\x00\x76\x00%-117s\n", header)
	for i := 0; i < fieldSamples && err == nil; i++ {
		for k := range row {
			row[k] = at(i, k)
		}
		err = binary.Write(w, binary.LittleEndian, row)
	}
	return errors.Join(err, w.Flush(), file.Close())
}
