// Figures measures how often the stated errors of a model's figures reach the
// simulator's own, and how they shrink as runs are added.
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
	"strings"
	"text/tabwriter"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/fit"
)

var (
	sizes   = []int{50, 100, 200}
	figures = []string{"mean", "variance", "total indices", "probability", "quantile 0.999", "median"}
)

// outcome compares one figure's stated error with its actual one.
type outcome struct {
	stated, actual float64
}

// trial is one fit, with an outcome for each of the figures.
type trial struct {
	// labels name the rows of the table that it counts in.
	labels   []string
	output   manifest.Output
	outcomes []outcome
}

func main() {
	repeats := flag.Int("repeats", 1, "problems of each simulator in each setting")
	seed := flag.Uint64("seed", 1, "which problems to draw")
	flag.Parse()
	var series [][]trial
	for repeat := range *repeats {
		for _, in := range settings {
			for _, s := range simulators {
				random := rand.New(rand.NewPCG(*seed, uint64(len(series))))
				trials, err := run(newProblem(s, in, random), random.Uint64(), 1<<21)
				if err != nil {
					log.Fatalf("%s, %s, repeat %d: %v", s.name, in.name, repeat, err)
				}
				series = append(series, trials)
			}
		}
	}
	if err := report(series); err != nil {
		log.Fatal(err)
	}
}

// run fits a problem at each of the sizes.
func run(p problem, seed uint64, truthPoints int) ([]trial, error) {
	var trials []trial
	t := p.truth(truthPoints)
	for _, size := range sizes {
		m, err := fit.Train(context.Background(), p.sample(size, seed), recipe.Recipe{}, fit.Options{})
		if err != nil {
			return nil, err
		}
		labels := []string{p.setting.name, p.simulator.name, fmt.Sprint(size, " runs"), "all"}
		trials = append(trials, trial{labels, m.Manifest.Outputs[0], compare(m, t)})
	}
	return trials, nil
}

// compare counts a figure that is withheld as one whose error does not hold.
func compare(m *model.Model, t truth) []outcome {
	s := analysis.New(m).Summarize(0, analysis.Options{Quantiles: []float64{1 - rare, 0.5},
		Thresholds: []float64{t.threshold}})
	quantile := func(q analysis.Quantile, want float64) outcome {
		if q.Value == nil {
			return outcome{0, 1}
		}
		return outcome{q.Error, math.Abs(*q.Value - want)}
	}
	return []outcome{
		{s.MeanError, math.Abs(*s.Mean - t.mean)},
		{s.VarianceError, math.Abs(s.Variance - t.variance)},
		worstIndex(s.Sobol, t.totals),
		{s.Exceedances[0].Error, math.Abs(s.Exceedances[0].Probability - rare)},
		quantile(s.Quantiles[0], t.threshold),
		quantile(s.Quantiles[1], t.median),
	}
}

// worstIndex returns the outcome of the index whose error is nearest to failing, so a fit holds only if all of them do.
// It leaves out a group that the fit did not find as it is. With none to compare, the fit does not hold.
func worstIndex(s *analysis.Sobol, totals map[string]float64) outcome {
	worst, compared := outcome{0, 1}, false
	if s == nil {
		return worst
	}
	for name, want := range totals {
		got, ok := s.Total[name]
		this := outcome{s.TotalError[name], math.Abs(got - want)}
		if ok && (!compared || this.actual*worst.stated > worst.actual*this.stated) {
			worst, compared = this, true
		}
	}
	return worst
}

func report(series [][]trial) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	row := func(name string, cell func(figure int) string) {
		cells := []string{name}
		for figure := range figures {
			cells = append(cells, cell(figure))
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("held (median of stated over actual)", func(figure int) string { return figures[figure] })
	all := slices.Concat(series...)
	for kind := range all[0].labels {
		var labels []string
		for _, t := range all {
			if !slices.Contains(labels, t.labels[kind]) {
				labels = append(labels, t.labels[kind])
			}
		}
		for _, label := range labels {
			own := slices.DeleteFunc(slices.Clone(all), func(t trial) bool { return t.labels[kind] != label })
			row(fmt.Sprintf("%s, %d fits", label, len(own)), func(figure int) string {
				held, median := summarize(own, func(t trial) float64 {
					return t.outcomes[figure].stated / t.outcomes[figure].actual
				})
				return fmt.Sprintf("%.1f%% (%.1f)", 100*held, median)
			})
		}
	}
	growth := fmt.Sprintf("shrank from %d to %d runs (median factor)", sizes[0], sizes[len(sizes)-1])
	row(growth, func(figure int) string {
		shrank, median := summarize(series, func(s []trial) float64 {
			return s[0].outcomes[figure].stated / s[len(s)-1].outcomes[figure].stated
		})
		return fmt.Sprintf("%.1f%% (%.1f)", 100*shrank, median)
	})
	if err := table.Flush(); err != nil {
		return err
	}
	asked, given, held := forecasts(series)
	_, err := fmt.Printf(
		"\nOf %d forecasts of the runs that reach a later bound, %d were given, and %d of those held.\n",
		asked, given, held)
	return err
}

// summarize returns the share of some ratios that are at least 1, and their median.
func summarize[T any](items []T, ratio func(T) float64) (share, median float64) {
	var ratios []float64
	for _, item := range items {
		ratios = append(ratios, ratio(item))
	}
	slices.Sort(ratios)
	below, _ := slices.BinarySearch(ratios, 1)
	return 1 - float64(below)/float64(len(ratios)), ratios[len(ratios)/2]
}

// forecasts asks each fit how many runs it would take to reach the lower bound of each larger one.
func forecasts(series [][]trial) (asked, given, held int) {
	for _, trials := range series {
		for k, early := range trials {
			for _, late := range trials[k+1:] {
				now, target := early.output.Error.Bound, late.output.Error.Bound
				if now == nil || target == nil || *target >= *now {
					continue
				}
				f := early.output.Forecast(*target)
				if asked++; f.Samples > 0 {
					given++
				}
				if f.Fewest <= late.output.Samples && late.output.Samples <= f.Samples {
					held++
				}
			}
		}
	}
	return asked, given, held
}
