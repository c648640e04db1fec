package main

import (
	"math"
	"testing"
)

func TestTheTruthMatchesAClosedForm(t *testing.T) {
	sum := simulator{inputs: 3, f: func(x, _ []float64) float64 { return 1 + x[0] + x[1] + x[2] }}
	got := problem{simulator: sum, setting: setting{quantile: normal, correlation: 0.5}}.truth(1 << 18)
	for name, pair := range map[string][2]float64{
		"mean": {got.mean, 1}, "variance": {got.variance, 0.64}, "median": {got.median, 1},
		"threshold": {got.threshold, 1 + 0.8*3.0902},
		"group":     {got.totals["x1+x2"], 0.75}, "other": {got.totals["x3"], 0.25},
	} {
		if !(math.Abs(pair[0]/pair[1]-1) < 0.005) {
			t.Errorf("%s is %g, want %g", name, pair[0], pair[1])
		}
	}
}
