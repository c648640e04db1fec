package bound

// Calibrated is what `go run ./bench/coverage -calibrate` prints, with the real tables that docs/benchmarks.md names.
var Calibrated = Constants{Posterior: 3.2, Jackknife: 4.4, Edge: 4.4}
