package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/classic"
	"example.com/surrogate-operator/trainer/method"
)

// entry is a result of Adcock, Brugiapaglia and Webster, "Sparse Polynomial
// Approximation of High-Dimensional Functions": the geometric mean, over 50
// draws, of the error relative to the norm of the function.
type entry struct {
	name              string
	f                 function
	d, order, samples int
	published         float64
}

var entries = []entry{
	{"exponential", exponential, 4, 44, 50, 1.5e-3},
	{"exponential", exponential, 4, 44, 125, 7.5e-5},
	{"exponential", exponential, 4, 44, 250, 9.6e-6},
	{"exponential", exponential, 8, 23, 100, 3.1e-3},
	{"exponential", exponential, 8, 23, 250, 4.1e-4},
	{"exponential", exponential, 8, 23, 500, 4.3e-5},
	{"peak", peak, 8, 23, 100, 5.5e-2},
	{"peak", peak, 8, 23, 250, 2.9e-2},
	{"peak", peak, 8, 23, 500, 9.4e-3},
}

// measure returns our geometric mean for the entry, against fresh points.
func (e entry) measure(ctx context.Context, draws, fresh int) (float64, error) {
	random := rand.New(rand.NewPCG(uint64(e.d), uint64(e.samples)))
	lasso := classic.WeightedLasso(recipe.Fit{IndexSet: &recipe.IndexSet{Order: int32(e.order)}})
	tests, truth := e.f.draw(random, e.d, fresh)
	errors := make([]float64, draws)
	for i := range errors {
		points, values := e.f.draw(random, e.d, e.samples)
		scaling := method.Standardize(values)
		fit, err := lasso(ctx, &method.Problem{Axes: legendre(e.d, e.order), Points: points, Values: values})
		if err != nil {
			return 0, err
		}
		var misses mat.Dense
		misses.Mul(basis.Features(fit.Variables, fit.Terms, tests).T(), fit.Coefficients)
		misses.Apply(func(row, _ int, value float64) float64 {
			return scaling.Center[0] + scaling.Scale*value - truth.At(row, 0)
		}, &misses)
		errors[i] = mat.Norm(&misses, 2) / mat.Norm(truth, 2)
	}
	return stat.GeometricMean(errors, nil), nil
}

func table(ctx context.Context, draws int) error {
	fmt.Printf("%-12s %6s %6s %8s %10s %10s %6s\n",
		"function", "inputs", "order", "samples", "published", "ours", "ratio")
	worst := 0.0
	for _, e := range entries {
		ours, err := e.measure(ctx, draws, 10_000)
		if err != nil {
			return err
		}
		worst = max(worst, ours/e.published)
		fmt.Printf("%-12s %6d %6d %8d %10.1e %10.1e %6.2f\n",
			e.name, e.d, e.order, e.samples, e.published, ours, ours/e.published)
	}
	fmt.Printf("The largest ratio is %.2f, over %d draws each.\n", worst, draws)
	return nil
}
