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

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// The tests look at no more points than this.
const mostPoints = 4000

// link is evidence that some inputs depend on each other.
type link struct {
	inputs []int
	// rank is a pair's rank correlation, or 0 if that is not what relates them.
	rank float64
	// exact says that the first input is a linear function of the others.
	exact bool
}

// dependence returns the groups of dependent inputs, and lists how the samples depend on each other, strongest first.
func dependence(
	inputs []manifest.Input, columns []column, declared []recipe.Correlation,
) ([]manifest.Group, []string, error) {
	links := slices.Concat(pairs(inputs, columns), constraints(columns))
	findings := make([]string, len(links))
	for k, l := range links {
		switch a, b := inputs[l.inputs[0]].Name, inputs[l.inputs[1]].Name; {
		case l.exact:
			findings[k] = a + " follows from the others"
		case l.rank == 0:
			findings[k] = fmt.Sprintf("%s and %s (not monotonically)", a, b)
		default:
			findings[k] = fmt.Sprintf("%s and %s (rank correlation %.2f)", a, b, l.rank)
		}
	}
	found, err := groups(inputs, columns, links, declared)
	return found, findings, err
}

// ranks sets dst to the number of values below that of each point, with half of those that equal it.
func (c column) ranks(dst []float64, points []int) {
	ends := floats.CumSum(make([]float64, len(c.counts)), c.counts)
	for i, point := range points {
		level := sort.Search(len(c.levels), func(j int) bool { return c.levels[j] > c.values[point] }) - 1
		dst[i] = ends[level] - c.counts[level]/2
	}
}

// rankScores returns a row for each input with its standardised ranks, and then, unless the inputs are many, a row
// with their standardised squares. Those find what correlation misses, such as points in a disc.
func rankScores(columns []column) *mat.Dense {
	d, n, orders := len(columns), len(columns[0].values), 1
	if d <= 100 {
		orders = 2
	}
	points := thin(n, min(mostPoints, max(300, 200_000_000/(d*d))))
	scores := mat.NewDense(orders*d, len(points), nil)
	for k, c := range columns {
		row := scores.RawRowView(k)
		c.ranks(row, points)
		standardize(row)
		if orders == 2 {
			standardize(floats.MulTo(scores.RawRowView(d+k), row, row))
		}
	}
	return scores
}

// correlationOf returns the correlations of standardised rows.
func correlationOf(scores *mat.Dense) *mat.SymDense {
	var correlation mat.SymDense
	correlation.SymOuterK(1/float64(scores.RawMatrix().Cols), scores)
	return &correlation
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

// pairs links the inputs whose ranks are related both beyond chance and enough to matter, strongest first.
// It holds for any distributions, and allows for the number of tests that it makes.
func pairs(inputs []manifest.Input, columns []column) []link {
	const material, rankKurtosis = 0.1, 1.8
	// A design that fills the space leaves patterns in its pairs, though it stands for independent inputs: a maximin
	// Latin hypercube moves away from the centre in all inputs at once. Such a pattern counts only if it explains
	// half of a score's variance. A monotone one always counts, since Latin hypercubes are also correlated on purpose.
	const materialByDesign = math.Sqrt2 / 2
	// To miss a correlation spoils every figure, and to see a false one only joins two inputs' indices.
	// But a user who declares two distributions and no correlation has said that there is none.
	const falseCorrelation = 10 * falseAlarm
	d := len(columns)
	if d < 2 {
		return nil
	}
	designed := make([]func() bool, d)
	for k := range designed {
		designed[k] = sync.OnceValue(func() bool { return stratified(&inputs[k], columns[k]) })
	}
	scores := rankScores(columns)
	correlation := correlationOf(scores)
	rows, n := scores.Dims()
	critical := func(chance float64, scores int) float64 {
		return -mathext.NormalQuantile(chance / float64(scores*(scores-1)))
	}
	lenient, strict := critical(falseCorrelation, d), critical(falseAlarm, rows)
	// A score that is ruled by a few points, as for a rare level, makes large correlations by chance.
	spread := make([]float64, rows)
	for a := range rows {
		spread[a] = math.Pow(max(1, stat.Moment(4, scores.RawRowView(a), nil)/rankKurtosis), 0.25)
	}
	strength := map[[2]int]float64{}
	for a := range rows {
		for b := a + 1; b < rows; b++ {
			// Two inputs that are both set once for a group have only the groups to show how they are related.
			choices := min(float64(n), max(columns[a%d].size(), columns[b%d].size()))
			r, chance := math.Abs(correlation.At(a, b)), spread[a]*spread[b]/math.Sqrt(choices-1)
			related := r > strict*chance
			if b >= d {
				related = related && (r > materialByDesign || !designed[a%d]() || !designed[b%d]())
			} else if !inputs[a].Declared || !inputs[b].Declared {
				related = r > lenient*chance
			}
			if related && r > material && a%d != b%d {
				pair := [2]int{min(a%d, b%d), max(a%d, b%d)}
				strength[pair] = max(strength[pair], r)
			}
		}
	}
	var links []link
	for pair := range strength {
		l := link{inputs: pair[:]}
		if r := correlation.At(pair[0], pair[1]); math.Abs(r) > strength[pair]/2 {
			l.rank = r
		}
		links = append(links, l)
	}
	slices.SortFunc(links, func(p, q link) int {
		byStrength := cmp.Compare(strength[[2]int(q.inputs)], strength[[2]int(p.inputs)])
		return cmp.Or(byStrength, slices.Compare(p.inputs, q.inputs))
	})
	return links
}

// stratified reports whether an input follows a named distribution far more evenly than random draws do, as in a Latin
// hypercube or a low-discrepancy sequence. A constraint that cuts points out of such a design spoils that.
func stratified(in *manifest.Input, c column) bool {
	return in.Empirical == nil && c.distance(law.Of(in))*math.Sqrt(c.size()) < joint.Stratified
}

// constraints finds the inputs that are linear functions of others, as one of many
// fractions that sum to 1 is, although no pair is much correlated.
func constraints(columns []column) []link {
	const maxInputs, maxPoints, ridge, explained, leastCoefficient = 300, 2000, 1e-8, 0.995, 0.05
	var continuous []int // Rare levels coincide by chance.
	for k, c := range columns {
		if !c.fewLevels() && len(c.sorted) >= 2*len(columns)+10 {
			continuous = append(continuous, k)
		}
	}
	d, all := len(continuous), len(columns[0].values)
	if d < 3 || d > maxInputs {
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
	correlation := correlationOf(values)
	for a := range d {
		correlation.SetSym(a, a, 1+ridge)
	}
	var factor mat.Cholesky
	var inverse mat.SymDense
	if !factor.Factorize(correlation) || factor.InverseTo(&inverse) != nil {
		return nil
	}
	var links []link
	linked := make([]bool, d)
	for a := d - 1; a >= 0; a-- {
		if linked[a] || 1-1/inverse.At(a, a) <= explained {
			continue
		}
		l := link{inputs: []int{continuous[a]}, exact: true}
		for b := range d {
			if b != a && math.Abs(inverse.At(a, b)) > leastCoefficient*inverse.At(a, a) {
				l.inputs, linked[b] = append(l.inputs, continuous[b]), true
			}
		}
		if len(l.inputs) > 1 {
			links = append(links, l)
		}
	}
	return links
}

// thin returns at most so many of n points, the same ones every time.
func thin(n, most int) []int { return rand.New(rand.NewPCG(1, 2)).Perm(n)[:min(n, most)] }
