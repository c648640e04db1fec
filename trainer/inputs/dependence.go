package inputs

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// dependence lists how the inputs depend on each other, strongest first. It works
// on ranks, so it holds for any laws, and allows for the number of tests it makes.
func dependence(inputs []manifest.Input, columns []column) []string {
	d := len(columns)
	if d < 2 {
		return nil
	}
	// Squared ranks find what correlation misses, such as points in a disc, at four times the cost.
	orders := 1
	if d <= 100 {
		orders = 2
	}
	scores := rankScores(columns, orders)
	_, n := scores.Dims()
	var correlation mat.SymDense
	correlation.SymOuterK(1/float64(n), scores)
	if findings := pairs(inputs, columns, scores, &correlation); len(findings) > 0 {
		return findings
	}
	return constraint(inputs, columns)
}

// rankScores returns a row for each input with its standardised ranks, and then,
// for two orders, a row with their standardised squares. Many points are thinned.
func rankScores(columns []column, orders int) *mat.Dense {
	d, n := len(columns), len(columns[0].values)
	points := thin(n, min(4000, max(300, 200_000_000/(d*d))))
	scores := mat.NewDense(orders*d, len(points), nil)
	for k, c := range columns {
		ends := floats.CumSum(make([]float64, len(c.counts)), c.counts)
		row := scores.RawRowView(k)
		for i, point := range points {
			level := sort.Search(len(c.levels), func(j int) bool { return c.levels[j] > c.values[point] }) - 1
			row[i] = ends[level] - c.counts[level]/2
		}
		standardize(row)
		if orders == 2 {
			standardize(floats.MulTo(scores.RawRowView(d+k), row, row))
		}
	}
	return scores
}

func standardize(values []float64) {
	mean, deviation := stat.PopMeanStdDev(values, nil)
	floats.AddConst(-mean, values)
	if deviation > 1e-6 {
		floats.Scale(1/deviation, values)
	} else {
		clear(values)
	}
}

// pairs lists the pairs of inputs whose scores are correlated both beyond chance and enough to matter.
func pairs(inputs []manifest.Input, columns []column, scores *mat.Dense, correlation *mat.SymDense) []string {
	const material, rankKurtosis = 0.1, 1.8
	// A design that fills the space leaves patterns in its pairs, though it stands for independent inputs: a maximin
	// Latin hypercube moves away from the centre in all inputs at once. Such a pattern counts only if it explains
	// half of a score's variance. A monotone one always counts, since Latin hypercubes are also correlated on purpose.
	const materialByDesign = math.Sqrt2 / 2
	d := len(inputs)
	designed := make([]func() bool, d)
	for k := range designed {
		designed[k] = sync.OnceValue(func() bool { return stratified(&inputs[k], columns[k]) })
	}
	rows, n := scores.Dims()
	critical := -mathext.NormalQuantile(falseAlarm/float64(rows*(rows-1))) / math.Sqrt(float64(n-1))
	// A score that is ruled by a few points, as for a rare level, makes large correlations by chance.
	spread := make([]float64, rows)
	for a := range rows {
		spread[a] = math.Pow(max(1, stat.Moment(4, scores.RawRowView(a), nil)/rankKurtosis), 0.25)
	}
	strength := map[[2]int]float64{}
	for a := range rows {
		for b := a + 1; b < rows; b++ {
			r := math.Abs(correlation.At(a, b))
			related := a%d != b%d && r > material && r > critical*spread[a]*spread[b]
			if monotone := b < d; related && (monotone || r > materialByDesign || !designed[a%d]() || !designed[b%d]()) {
				pair := [2]int{min(a%d, b%d), max(a%d, b%d)}
				strength[pair] = max(strength[pair], r)
			}
		}
	}
	found := make([][2]int, 0, len(strength))
	for pair := range strength {
		found = append(found, pair)
	}
	slices.SortFunc(found, func(p, q [2]int) int {
		return cmp.Or(cmp.Compare(strength[q], strength[p]), slices.Compare(p[:], q[:]))
	})
	findings := make([]string, len(found))
	for i, pair := range found {
		how := "not monotonically"
		if r := correlation.At(pair[0], pair[1]); math.Abs(r) > strength[pair]/2 {
			how = fmt.Sprintf("rank correlation %.2f", r)
		}
		findings[i] = fmt.Sprintf("%s and %s (%s)", inputs[pair[0]].Name, inputs[pair[1]].Name, how)
	}
	return findings
}

// stratified reports whether an input follows a named law far more evenly than random draws do, as in a Latin hypercube
// or a low-discrepancy sequence. A constraint that cuts points out of such a design spoils that.
func stratified(in *manifest.Input, c column) bool {
	// Kolmogorov's distance times the root of the count is about 0.8 for random draws, and hardly ever below this.
	const even = 0.25
	return in.Empirical == nil && c.distance(law.Of(in))*math.Sqrt(c.size()) < even
}

// constraint finds an input that is a linear function of the others, as one of many
// fractions that sum to 1 is, although no pair is much correlated.
func constraint(inputs []manifest.Input, columns []column) []string {
	const maxInputs, maxPoints, ridge, explained = 300, 2000, 1e-8, 0.995
	var continuous []int // Rare levels coincide by chance.
	for k, c := range columns {
		if !c.fewLevels() {
			continuous = append(continuous, k)
		}
	}
	d, all := len(continuous), len(columns[0].values)
	if d < 3 || d > maxInputs || all < 2*d+10 {
		return nil
	}
	points := thin(all, maxPoints)
	values := mat.NewDense(d, len(points), nil)
	for a, k := range continuous {
		c, row := columns[k], values.RawRowView(a)
		for i, point := range points {
			row[i] = (c.values[point] - c.min()) / (c.max() - c.min())
		}
		standardize(row)
	}
	var correlation, inverse mat.SymDense
	correlation.SymOuterK(1/float64(len(points)), values)
	for a := range d {
		correlation.SetSym(a, a, 1+ridge)
	}
	var factor mat.Cholesky
	if !factor.Factorize(&correlation) || factor.InverseTo(&inverse) != nil {
		return nil
	}
	for a := d - 1; a >= 0; a-- {
		if 1-1/inverse.At(a, a) > explained {
			return []string{inputs[continuous[a]].Name + " follows from the others"}
		}
	}
	return nil
}

// thin returns at most so many of n points, the same ones every time.
func thin(n, most int) []int { return rand.New(rand.NewPCG(1, 2)).Perm(n)[:min(n, most)] }
