package law

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/manifest"
)

// Coordinate is one of the numbers that a predictor sees: a standardised numeric input, or the
// indicator of a level of a categorical one. An indicator is 1 at its level and -1 at the others.
// At a level that no sample had, it takes its mean.
type Coordinate struct {
	// Input is the index of the input that it is computed from.
	Input int
	// Marginal describes the coordinate as a numeric input: the input itself, or 0 and 1 for an indicator.
	Marginal *manifest.Input
	// ByLevel holds an indicator's value at each level, and last at an unseen one. It is nil for a numeric input.
	ByLevel []float64
}

// Coordinates is the map from a point, in the user's units, to what a predictor sees.
// The indicators of one input are adjacent, and are not independent of each other.
type Coordinates []Coordinate

// CoordinatesOf returns the coordinates of inputs that pass Check: one for each numeric input, and one for
// each level that the samples had of a categorical input. Of two levels, only the second needs one.
func CoordinatesOf(inputs []manifest.Input) Coordinates {
	var all Coordinates
	for i := range inputs {
		in := &inputs[i]
		if in.Law.Categorical == nil {
			all = append(all, Coordinate{Input: i, Marginal: in})
			continue
		}
		for k := range in.Empirical.Values {
			if k > 0 || len(in.Empirical.Values) > 2 {
				all = append(all, indicator(i, in, k))
			}
		}
	}
	return all
}

// indicator returns the coordinate of the k-th level that the samples had.
func indicator(input int, in *manifest.Input, k int) Coordinate {
	seen, share := in.Empirical.Values, in.Empirical.Weights[k]/floats.Sum(in.Empirical.Weights)
	byLevel := slices.Repeat([]float64{2*share - 1}, len(in.Law.Categorical.Levels)+1)
	for _, level := range seen {
		byLevel[int(level)] = -1
	}
	byLevel[int(seen[k])] = 1
	return Coordinate{Input: input, ByLevel: byLevel, Marginal: &manifest.Input{
		Name: in.Name + "=" + in.Format(seen[k]), Center: 0.5, Scale: 0.5, Range: recipe.Interval{Max: 1}, Whole: true,
		Empirical: &manifest.Empirical{Values: []float64{0, 1}, Weights: []float64{1 - share, share}},
	}}
}

// Value returns the coordinate where its input is x.
func (c *Coordinate) Value(x float64) float64 {
	if c.ByLevel == nil {
		return Standardize(c.Marginal, x)
	}
	if unseen := float64(len(c.ByLevel) - 1); !(x >= 0 && x < unseen) {
		x = unseen
	}
	return c.ByLevel[int(x)]
}

// Slopes returns the first and second derivatives of Value at x. An indicator's are 0.
func (c *Coordinate) Slopes(x float64) (first, second float64) {
	switch {
	case c.ByLevel != nil:
		return 0, 0
	case c.Marginal.Log:
		first = 1 / (x * c.Marginal.Scale)
		return first, -first / x
	default:
		return 1 / c.Marginal.Scale, 0
	}
}

// Point sets dst to the coordinates of the point x.
func (cs Coordinates) Point(dst, x []float64) {
	for k := range cs {
		dst[k] = cs[k].Value(x[cs[k].Input])
	}
}

// Block fills dst, which has a row for each coordinate, with a column for each of the points (rows) from one on.
func (cs Coordinates) Block(dst, points *mat.Dense, from int) {
	raw := points.RawMatrix()
	for k := range cs {
		c, row := &cs[k], dst.RawRowView(k)
		column := raw.Data[from*raw.Stride+c.Input:]
		if in := c.Marginal; c.ByLevel == nil && !in.Log { // The usual case needs no call for each value.
			center, scale := in.Center, in.Scale
			for j := range row {
				row[j] = (column[j*raw.Stride] - center) / scale
			}
			continue
		}
		for j := range row {
			row[j] = c.Value(column[j*raw.Stride])
		}
	}
}

// Standardize returns the coordinates (rows) of the points, which are rows and become the columns.
func (cs Coordinates) Standardize(points *mat.Dense) *mat.Dense {
	const cached = 256 // So many points stay in the cache while their inputs are read in turn.
	n, _ := points.Dims()
	dst := mat.NewDense(len(cs), n, nil)
	for from := 0; from < n; from += cached {
		cs.Block(dst.Slice(0, len(cs), from, min(from+cached, n)).(*mat.Dense), points, from)
	}
	return dst
}
