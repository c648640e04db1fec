// Command suggest measures how well points are chosen.
//
//	doubling     the error after suggested points, against that after as many random ones
//	target       the runs that a Campaign takes to meet a target, and whether the bound at which it stops holds
//	probability  the runs that it takes to find a probability, and whether the stated error holds
//	crash        the share of its runs that land where the simulator fails
//
// A Campaign here is the planner's own fit and advice, with each batch run in this process.
package main

import (
	"flag"
	"log"
	"regexp"
	"slices"
)

var (
	release = flag.String("release", "",
		"for target: the `program` of release 0.1.0, to run in batches of ten beside it")
	target  = flag.Float64("target", 0.01, "the relative error to reach")
	slots   = flag.Int("parallelism", 10, "a Campaign's parallelism")
	maxRuns = flag.Int("max-runs", 300, "a Campaign's budget")
	verbose = flag.Bool("v", false, "show each plan")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	draws, first := flag.Int("draws", 8, "draws of each problem"), flag.Uint64("seed", 1, "the first draw's seed")
	tuning := flag.Bool("development", false, "take the problems that were tuned on, in place of the others")
	only := flag.String("only", "", "take the problems whose names match this `expression`")
	flag.Parse()
	var seeds []uint64
	for seed := range uint64(*draws) {
		seeds = append(seeds, *first+seed)
	}
	skipped := func(name string) bool { return !must(regexp.MatchString(*only, name)) }
	problems := unseen()
	if *tuning || flag.Arg(0) == "doubling" {
		problems = development()
	}
	problems = slices.DeleteFunc(problems, func(p problem) bool { return skipped(p.name) })
	switch flag.Arg(0) {
	case "doubling":
		doubling(problems, seeds)
	case "target":
		targets(problems, seeds)
	case "crash":
		crashes(problems, seeds)
	case "probability":
		probabilities(slices.DeleteFunc(events(), func(e event) bool {
			return skipped(e.name) || e.development != *tuning
		}), seeds)
	default:
		log.Fatal("usage: suggest [flags] doubling|target|probability|crash")
	}
}
