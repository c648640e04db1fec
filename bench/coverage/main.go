// Coverage measures how often the error bound is at or above the true error,
// over problems drawn at random.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"text/tabwriter"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/synthetic"
	"example.com/surrogate-operator/trainer/fit"
)

// study is one run of the benchmark.
type study struct {
	recipe recipe.Recipe
	fits   int
	seed   uint64
	// growing stops each sample set the moment that its bound first meets a target, which favours lucky bounds.
	growing bool
}

const freshPoints = 20000

func main() {
	var s study
	flag.IntVar(&s.fits, "fits", 60, "problems in each family")
	flag.Uint64Var(&s.seed, "seed", 1, "which problems to draw")
	flag.BoolVar(&s.growing, "growing", false, "add samples until the bound first meets a target")
	flag.StringVar((*string)(&s.recipe.Fit.Method), "method", string(recipe.Adaptive), "the fit method")
	flag.Parse()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	row := func(name string, ratios []float64) {
		covered, median := summarize(ratios)
		_, _ = fmt.Fprintf(table, "%s\t%d fits\t%.1f%% covered\tmedian %.2f\tleast %.2f\n", name, len(ratios), 100*covered, median, slices.Min(ratios))
	}
	var all []float64
	for f := range families {
		ratios, err := s.ratios(f)
		if err != nil {
			log.Fatal(err)
		}
		row(families[f].name, ratios)
		if all = append(all, ratios...); f+1 == uniformFamilies {
			row("all with declared uniform inputs", all)
		}
	}
	row("all", all)
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

// ratios returns the bound over the true error, for each fit of a family.
func (s study) ratios(family int) ([]float64, error) {
	var ratios []float64
	for i := range uint64(s.fits) {
		random := rand.New(rand.NewPCG(s.seed<<32|i, uint64(family)))
		problem, count := families[family].draw(random)
		ratio, err := s.ratio(problem, count, random.Uint64())
		if err != nil {
			return nil, fmt.Errorf("%s, problem %d: %w", families[family].name, i, err)
		}
		ratios = append(ratios, ratio)
	}
	return ratios, nil
}

func (s study) ratio(p synthetic.Problem, count int, seed uint64) (float64, error) {
	target, sizes := math.Inf(1), []int{count}
	if s.growing {
		// The target is the bound that other samples of this size give, so it is met at about this size.
		m, err := fit.Train(context.Background(), p.Sample(count, seed+1), s.recipe, fit.Options{})
		if err != nil {
			return 0, err
		}
		target, sizes = *m.Manifest.Error.Bound, nil
		for size := max(count/2, 20); size <= 2*count; size += max(size/10, 3) {
			sizes = append(sizes, size)
		}
	}
	for i, size := range sizes {
		m, err := fit.Train(context.Background(), p.Sample(size, seed), s.recipe, fit.Options{})
		if err != nil {
			return 0, err
		}
		if e := m.Manifest.Error; e.Bound == nil {
			return 0, fmt.Errorf("no bound: %s", e.Withheld)
		} else if *e.Bound <= target || i == len(sizes)-1 {
			return *e.Bound / p.Error(m, freshPoints), nil
		}
	}
	return 0, nil
}

func summarize(ratios []float64) (covered, median float64) {
	sorted := slices.Sorted(slices.Values(ratios))
	missed, _ := slices.BinarySearch(sorted, 1)
	return 1 - float64(missed)/float64(len(sorted)), sorted[len(sorted)/2]
}
