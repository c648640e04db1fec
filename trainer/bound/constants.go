package bound

// Calibrated is what `go run ./bench/coverage -calibrate` prints, with the real tables that docs/benchmarks.md names.
var Calibrated = Constants{Posterior: 3.1, Jackknife: 4.5, Edge: 1.9}
