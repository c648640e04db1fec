package main

import (
	"regexp"
	"testing"

	"example.com/surrogate-operator/api/recipe"
)

// The short form of the study. Its thresholds allow for the scatter of so few fits.
func TestTheBoundCoversTheError(t *testing.T) {
	for _, method := range []recipe.Method{recipe.Adaptive, recipe.WeightedLasso} {
		s := study{recipe: recipe.Recipe{Fit: recipe.Fit{Method: method}}, fits: 3, seed: 1}
		results, err := s.run(families, nil, regexp.MustCompile(""), "")
		if err != nil {
			t.Fatal(err)
		}
		all, ordinary := summarize(results, func(result) bool { return true }), summarize(results, result.ordinary)
		if all.withheld > 0 || all.held < 0.9 || ordinary.median > 3 {
			t.Errorf("%s: %+v, and of random designs %+v", method, all, ordinary)
		}
	}
}
