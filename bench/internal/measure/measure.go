// Package measure holds what the benchmarks share: their clocks, and the ways to start what they time.
package measure

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Clock returns seconds from some fixed moment.
type Clock func() float64

var epoch = time.Now()

// Wall is the Clock of elapsed time.
func Wall() float64 { return time.Since(epoch).Seconds() }

// CPU is the Clock of this process's CPU time, which other programs disturb less.
func CPU() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on a bad argument.
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

// Least returns the seconds of the quickest of so many runs.
func (now Clock) Least(runs int, work func()) float64 {
	seconds := math.Inf(1)
	for range runs {
		start := now()
		work()
		seconds = min(seconds, now()-start)
	}
	return seconds
}

// OpenBLAS returns the environment of a peer that may use so many threads. It has none of the
// user's settings for that library, which then picks its fastest kernel.
func OpenBLAS(threads int) []string {
	isSetting := func(variable string) bool { return strings.HasPrefix(variable, "OPENBLAS_") }
	return append(slices.DeleteFunc(os.Environ(), isSetting), fmt.Sprint("OPENBLAS_NUM_THREADS=", threads))
}

// Build builds some of this module's programs, such as cmd/surrogate, into an existing folder.
func Build(dir string, programs ...string) error {
	args := []string{"build", "-o", dir}
	for _, program := range programs {
		args = append(args, "example.com/surrogate-operator/"+program)
	}
	if output, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
