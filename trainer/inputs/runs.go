package inputs

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/mark"
	"example.com/surrogate-operator/trainer/method"
)

// Runs are the distinct points of a sample set. They are sorted, so that the order of files and rows changes nothing.
type Runs struct {
	// Rows lists the set's rows at each point.
	Rows [][]int
	// Designed says of each point that a model suggested it, so that it was not drawn from the inputs' distribution.
	Designed []bool
	// Values has an entry for each of the set's inputs.
	Values []Values
	// Correlations are as declared.
	Correlations []recipe.Correlation
}

// Values is one input at the distinct points.
type Values struct {
	samples.Input
	// Levels are its distinct values, ascending, and Codes gives the index there of each point's.
	Levels []float64
	Codes  []int
	// Discrete says that no value lies between the levels. The input is a category, a switch or a count
	// whose every value was run, or else is fixed by one of those.
	Discrete bool
	// Copy says that it repeats its values, and rises or falls level by level with another input that is no copy.
	Copy bool
}

// NewRuns finds the distinct points of a set, and the levels of its inputs.
func NewRuns(set *samples.Set) *Runs {
	r := &Runs{Rows: EqualRows(set.Points), Correlations: set.Correlations}
	first := make([]int, len(r.Rows))
	for p, equal := range r.Rows {
		first[p] = equal[0]
	}
	points := method.Rows(set.Points, first)
	if r.Designed = mark.Find(points); r.Designed == nil {
		r.Designed = make([]bool, len(first))
	}
	var repeating []*Values
	r.Values = make([]Values, len(set.Inputs))
	for k, input := range set.Inputs {
		v := &r.Values[k]
		*v = newValues(input, mat.Col(nil, k, points))
		if len(v.Levels) > 1 && len(v.Levels) < len(first) {
			repeating = append(repeating, v)
		}
	}
	for i, v := range repeating {
		v.Copy = slices.ContainsFunc(repeating[:i], v.copies)
		v.Discrete = v.Discrete || v.Law == (recipe.Law{}) && slices.ContainsFunc(repeating, v.fixedBy)
	}
	return r
}

func newValues(input samples.Input, values []float64) Values {
	v := Values{Input: input, Codes: make([]int, len(values))}
	order := method.All(len(values))
	slices.SortFunc(order, func(p, q int) int { return cmp.Compare(values[p], values[q]) })
	span := values[order[len(order)-1]] - values[order[0]]
	for _, p := range order {
		// 0.3 and 0.1 + 0.2 are one level, and so is 0.3 in single precision where the input varies by far more.
		x := values[p]
		rounding := max(0x1p-49*math.Abs(x), min(0x1p-23*math.Abs(x), 1e-6*span))
		if v.Levels == nil || x-v.Levels[len(v.Levels)-1] > rounding {
			v.Levels = append(v.Levels, x)
		}
		v.Codes[p] = len(v.Levels) - 1
	}
	v.gather()
	every := func(low, high float64) bool { return whole(v.Levels) && high-low+1 == float64(len(v.Levels)) }
	switch l := input.Law; {
	case l.Categorical != nil:
		v.Discrete = true
	case l.Integer != nil:
		v.Discrete = every(float64(l.Integer.Min), float64(l.Integer.Max))
	case l == recipe.Law{} && 2*len(v.Levels) <= len(values):
		v.Discrete = every(v.Levels[0], v.Levels[len(v.Levels)-1]) || slices.Equal(v.Levels, []float64{-1, 1})
	}
	return v
}

// gather makes one level of each tight cluster of values, as a solver leaves when it only
// approaches the values that it is set.
func (v *Values) gather() {
	// The clusters are so many times further apart than they are wide.
	const apart = 20
	n := len(v.Levels)
	if 2*n <= len(v.Codes) || n < 2 || v.Law.Categorical != nil {
		return
	}
	gaps := floats.SubTo(make([]float64, n-1), v.Levels[1:], v.Levels[:n-1])
	sorted := slices.Sorted(slices.Values(gaps))
	// At least half of the gaps lie within clusters.
	within := n / 2
	for within < n-1 && sorted[within] <= apart*sorted[within-1] {
		within++
	}
	if within >= n-1 {
		return
	}
	levels, codes, clusters := v.Levels[:1:1], make([]int, n), 0
	for i, gap := range gaps {
		switch x := v.Levels[i+1]; {
		case gap >= sorted[within]:
			levels = append(levels, x)
		case apart*(x-levels[len(levels)-1]) > sorted[within]:
			return
		case levels[len(levels)-1] == v.Levels[i]:
			clusters++
		}
		codes[i+1] = len(levels) - 1
	}
	// One cluster is only the bulk of a distribution that has outliers.
	if clusters >= 2 {
		levels[len(levels)-1] = v.Levels[n-1] // The range must hold every run.
		v.Levels, v.Codes = levels, method.Pick(codes, v.Codes)
	}
}

// whole reports whether the values are all whole numbers, and small enough for that to be no accident of precision.
func whole(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) || math.Abs(x) > 1<<40 })
}

// copies reports whether two inputs have the same levels in the same order, or in the opposite one.
func (v *Values) copies(other *Values) bool {
	opposite := func(a, b int) bool { return a+b == len(v.Levels)-1 }
	return len(other.Levels) == len(v.Levels) &&
		(slices.Equal(v.Codes, other.Codes) || slices.EqualFunc(v.Codes, other.Codes, opposite))
}

// FewCategories is the number of levels from which a column of labels names the runs of a study, and
// no longer the choices that its user has.
const FewCategories = 20

// fixedBy reports whether the input is a copy of a discrete one, or a property of a
// category, as a material's density is.
func (v *Values) fixedBy(other *Values) bool {
	if !other.Discrete || other.Law.Categorical == nil || len(other.Levels) >= FewCategories {
		return other.Discrete && v.copies(other)
	}
	fixed := slices.Repeat([]int{-1}, len(other.Levels))
	for p, level := range other.Codes {
		if fixed[level] >= 0 && fixed[level] != v.Codes[p] {
			return false
		}
		fixed[level] = v.Codes[p]
	}
	return true
}

// EqualRows lists the rows at each distinct point, in ascending order of point and of row.
func EqualRows(points *mat.Dense) [][]int {
	count, _ := points.Dims()
	compare := func(a, b int) int { return slices.Compare(points.RawRowView(a), points.RawRowView(b)) }
	order := method.All(count)
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compare(a, b), a-b) })
	var groups [][]int
	for from, i := 0, 1; i <= count; i++ {
		if i == count || compare(order[from], order[i]) != 0 {
			groups, from = append(groups, order[from:i]), i
		}
	}
	return groups
}

// drawn returns the points that were not suggested by a model. Suggested points crowd the edges, and
// say nothing of the distributions. If the others are too few to show each input, it returns all.
func (r *Runs) drawn() []int {
	const enough = 8
	all := method.All(len(r.Rows))
	drawn := slices.DeleteFunc(slices.Clone(all), func(p int) bool { return r.Designed[p] })
	hidden := func(v Values) bool {
		differs := func(p int) bool { return v.Codes[p] != v.Codes[drawn[0]] }
		return len(v.Levels) > 1 && !slices.ContainsFunc(drawn, differs)
	}
	if len(drawn) < enough || slices.ContainsFunc(r.Values, hidden) {
		return all
	}
	return drawn
}
