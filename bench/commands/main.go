// Command commands times the surrogate program as a whole process, beside what a
// script pays for the same plumbing: starting Python with NumPy, and reading and
// writing the same CSV with no model at all. It needs a python with NumPy on PATH.
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"strings"
	"time"

	"example.com/surrogate-operator/bench/internal/measure"
)

const (
	importNumPy = "import numpy"
	// copyCSV reads the points, and writes as many numbers as predict does.
	copyCSV = `import numpy as np, os
x = np.loadtxt(%q, delimiter=",", skiprows=1, usecols=range(8))
np.savetxt(os.devnull, np.resize(x, (len(x), %d)), "%%.17g", ",")`
)

func main() {
	dir, err := os.MkdirTemp("", "commands")
	if err != nil {
		log.Fatal(err)
	}
	err = compare(dir)
	_ = os.RemoveAll(dir)
	if err != nil {
		log.Fatal(err)
	}
}

func compare(dir string) error {
	if err := measure.Build(dir, "cmd/surrogate", "examples/simulate"); err != nil {
		return err
	}
	for _, line := range []string{
		"./simulate borehole --count 80 --seed 1 --out runs",
		"./simulate borehole --count 500000 --seed 2 --out many",
		"./simulate diffusion --count 100 --seed 1 --out plate",
		"./simulate diffusion --count 5000 --seed 2 --out plates",
		"./surrogate fit runs --inputs * --outputs flow --out scalar",
		"./surrogate fit plate --inputs y* --field u_* --out field",
	} {
		if _, err := least(dir, 1, strings.Fields(line)); err != nil {
			return err
		}
	}
	fmt.Printf("%-52s %9s %9s %7s %8s %10s\n", "", "ms", "NumPy, ms", "ratio", "CPU, ms", "CPU ratio")
	for _, c := range []struct {
		name, line, peer string
		repeats          int
	}{
		{"start-up", "version", importNumPy, 10},
		{"fixed cost of a fit: linear, with report and ONNX",
			"fit runs --inputs * --outputs flow --method least-squares --order 2 --out linear", importNumPy, 10},
		{"predict a scalar at 80 points", "predict scalar runs", importNumPy, 10},
		{"predict a scalar at 500,000 points", "predict scalar many",
			fmt.Sprintf(copyCSV, "many/borehole-2.csv", 1), 3},
		{"predict a field of 225 values at 5,000 points", "predict field plates",
			fmt.Sprintf(copyCSV, "plates/diffusion-2.csv", 225), 3},
	} {
		ours, err := least(dir, c.repeats, strings.Fields("./surrogate "+c.line))
		if err != nil {
			return err
		}
		peer, err := least(dir, c.repeats, []string{"python", "-c", c.peer})
		if err != nil {
			return err
		}
		fmt.Printf("%-52s %9.1f %9.1f %6.1fx %8.1f %9.1fx\n",
			c.name, ours.wall, peer.wall, peer.wall/ours.wall, ours.cpu, peer.cpu/ours.cpu)
	}
	return nil
}

// cost is in milliseconds.
type cost struct{ wall, cpu float64 }

func least(dir string, repeats int, args []string) (cost, error) {
	best := cost{math.Inf(1), math.Inf(1)}
	for range repeats {
		var stderr strings.Builder
		command := exec.Command(args[0], args[1:]...)
		command.Dir, command.Stderr = dir, &stderr
		started := time.Now()
		if err := command.Run(); err != nil {
			return best, fmt.Errorf("%s: %w: %s", args, err, &stderr)
		}
		wall, cpu := time.Since(started), command.ProcessState.UserTime()+command.ProcessState.SystemTime()
		best = cost{min(best.wall, 1000*wall.Seconds()), min(best.cpu, 1000*cpu.Seconds())}
	}
	return best, nil
}
