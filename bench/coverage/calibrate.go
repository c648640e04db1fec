package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/optimize"

	"example.com/surrogate-operator/trainer/bound"
)

// calibrationFamilies are those that the constants are fitted to. The others only check them.
var calibrationFamilies = []string{
	"smooth", "20 to 50 samples", "noisy", "with a jump", "heavy-tailed", "normal inputs", "correlated inputs",
	"declared distributions with tails", "switches and counts", "a kink that 1% to 10% of inputs pass",
	"tenfold noise in 1% to 10% of runs", "nested sweeps", "factorials", "a step or steep ramp, 20 to 60 samples",
	"smooth waves", "a faint singularity, at or near an end", "singularities",
	suggestedFamily, aimedFamily, batchFamily,
}

// calibrate prints the constants that a quantile regression of the log error gives. The misses gather in the few
// families whose samples can miss the cause of the error, so it aims at fewer than the bound allows.
func calibrate(results []result) error {
	// A fit that is further out than these, in the log of error over bound, says nothing of the constants.
	const quantile, loosest, worst = 0.975, -3, 1
	constants := func(x []float64) bound.Constants {
		return bound.Constants{Posterior: math.Exp(x[0]), Jackknife: math.Exp(x[1]), Edge: math.Exp(x[2])}
	}
	loss := func(x []float64) (sum float64) {
		for _, r := range results {
			if r.Evidence != nil {
				excess := min(max(math.Log(r.Error/r.bound(constants(x))), loosest), worst)
				sum += max(quantile*excess, (quantile-1)*excess)
			}
		}
		return sum
	}
	found, err := optimize.Minimize(optimize.Problem{Func: loss}, []float64{1, 1, 1}, nil,
		&optimize.NelderMead{SimplexSize: 0.5})
	if err == nil {
		c := constants(found.X)
		fmt.Printf("Constants{Posterior: %.1f, Jackknife: %.1f, Edge: %.1f} from %d fits\n",
			c.Posterior, c.Jackknife, c.Edge, len(results))
	}
	return err
}
