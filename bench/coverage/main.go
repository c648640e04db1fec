// Coverage measures how often the error bound is at or above the true error, over problems
// drawn at random and over random splits of real data. With -calibrate, it fits the bound's constants.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"text/tabwriter"

	"example.com/surrogate-operator/api/recipe"
)

func main() {
	var s study
	flag.IntVar(&s.fits, "fits", 40, "problems in each family")
	flag.Uint64Var(&s.seed, "seed", 1, "which problems to draw")
	flag.BoolVar(&s.growing, "growing", false, "add samples until the bound first meets a target")
	flag.StringVar((*string)(&s.recipe.Fit.Method), "method", string(recipe.Adaptive), "the fit method")
	only := flag.String("only", "", "a regular expression for the families' names")
	calibrating := flag.Bool("calibrate", false,
		"fit the constants, on the families that are for that and on other seeds")
	adding := flag.Bool("sweeps", false, "measure what adding rows to a sweep does to the error, and no bound")
	save := flag.String("save", "", "a `file` to add each fit's evidence and true error to")
	load := flag.String("load", "", "judge the fits in such a `file`, and make no new ones")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr,
			"coverage [flags] [TABLE.csv...]: each table is a family of real runs, whose output is the column y")
		flag.PrintDefaults()
	}
	flag.Parse()
	if *adding {
		if err := s.addRows(); err != nil {
			log.Fatal(err)
		}
		return
	}
	if *calibrating {
		s.seed += 1 << 20
	}
	chosen := slices.DeleteFunc(slices.Clone(families), func(f family) bool {
		return *calibrating && !slices.Contains(calibrationFamilies, f.name)
	})
	results, err := loadResults(*load)
	if *load == "" {
		results, err = s.run(chosen, flag.Args(), regexp.MustCompile(*only), *save)
	}
	if err == nil && *calibrating {
		err = calibrate(results)
	} else if err == nil {
		err = report(results)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// report prints the coverage of each family, and of some sets of them.
func report(results []result) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "FAMILY\tFITS\tWITHHELD\tHELD\tLEAST\tMEDIAN\tNINTH-DECILE\tMOST")
	row := func(name string, keep func(result) bool) {
		if s := summarize(results, keep); s.fits > 0 {
			_, _ = fmt.Fprintf(table, "%s\t%d\t%d\t%.1f%%\t%.2g\t%.2f\t%.3g\t%.3g\n", name, s.fits, s.withheld,
				100*s.held, s.least, s.median, s.ninth, s.most)
		}
	}
	for i, r := range results {
		if slices.IndexFunc(results, func(other result) bool { return other.Family == r.Family }) == i && !r.Real {
			row(r.Family, func(other result) bool { return other.Family == r.Family })
		}
	}
	row("all synthetic", func(r result) bool { return !r.Real })
	row("all synthetic that calibration never sees", func(r result) bool {
		return !r.Real && !slices.Contains(calibrationFamilies, r.Family)
	})
	row("random designs, errors over 1e-4", result.ordinary)
	row("real", func(r result) bool { return r.Real })
	return table.Flush()
}
