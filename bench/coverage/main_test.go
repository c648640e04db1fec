package main

import (
	"testing"

	"example.com/surrogate-operator/api/recipe"
)

// The short form of the study. Its thresholds allow for the scatter of so few fits.
func TestTheBoundCoversTheError(t *testing.T) {
	for _, method := range []recipe.Method{recipe.Adaptive, recipe.WeightedLasso} {
		s := study{recipe: recipe.Recipe{Fit: recipe.Fit{Method: method}}, fits: 4, seed: 1}
		var all []float64
		for f := range families {
			ratios, err := s.ratios(f)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, ratios...)
		}
		covered, _ := summarize(all)
		// With tails, an accurate fit's error varies so widely that a true bound is usually loose.
		if _, median := summarize(all[:uniformFamilies*s.fits]); covered < 0.9 || median > 3 {
			t.Errorf("%s: %.0f%% of %d fits covered, with a median ratio of %.2f for uniform inputs", method, 100*covered, len(all), median)
		}
	}
}
