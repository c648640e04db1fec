package inputs

import (
	"math"

	"example.com/surrogate-operator/api/recipe"
)

// gaps returns the stretches of an input's range that are too wide to be empty by chance, beside the spacing
// of the samples at their ends. Each starts and ends one such spacing from the samples.
func (c column) gaps() []recipe.Interval {
	const neighbours, certain, material = 8, 1e-6, 0.05
	if c.discrete || c.fewLevels() || c.stepped() {
		return nil
	}
	// The spacings of random draws are exponential, so a ratio to the mean of k of them is
	// passed with the chance (1 + r/k)^-k.
	ratio := 2 * neighbours * (math.Pow(certain/c.size(), -1.0/(2*neighbours)) - 1)
	var gaps []recipe.Interval
	for i, x := neighbours, c.levels; i+1+neighbours < len(x); i++ {
		below, above := (x[i]-x[i-neighbours])/neighbours, (x[i+1+neighbours]-x[i+1])/neighbours
		if width := x[i+1] - x[i]; width > ratio*max(below, above) && width > material*(c.max()-c.min()) {
			gaps = append(gaps, recipe.Interval{Min: x[i] + below, Max: x[i+1] - above})
		}
	}
	return gaps
}
