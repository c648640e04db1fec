package analysis

import (
	"cmp"
	"math"
	"slices"

	"example.com/surrogate-operator/model/manifest"
)

// Sobol holds shares of an output's variance, by the name of an input or of a group of dependent inputs.
type Sobol struct {
	// First is the share of each alone, and Total includes all of its interactions.
	First map[string]float64 `json:"first"`
	Total map[string]float64 `json:"total"`
	// FirstError and TotalError hold the error of each index, and Error is the largest of any.
	FirstError map[string]float64 `json:"firstError"`
	TotalError map[string]float64 `json:"totalError"`
	Error      float64            `json:"error"`
	// Groups lists the inputs of each name that stands for several.
	Groups map[string][]string `json:"groups,omitempty"`
	// Pairs are the largest interactions of two, in descending order.
	Pairs []Pair `json:"pairs,omitempty"`
	// Ranked has the names by descending total index.
	Ranked []string `json:"-"`
}

// Pair is the share that two inputs have together, beyond the shares that each has alone.
type Pair struct {
	Inputs [2]string `json:"inputs"`
	Index  float64   `json:"index"`
	Error  float64   `json:"error"`
}

// A summary lists at most mostPairs pairs, and none with an index below leastPair.
const (
	mostPairs = 10
	leastPair = 1e-4
)

// estimate is a figure with the error of sampling it.
type estimate struct {
	value, err float64
}

// indices are Sobol indices in the order of the distribution's groups.
type indices struct {
	first, total []estimate
	pairs        []pairIndex
}

type pairIndex struct {
	groups [2]int
	estimate
}

func newIndices(groups int) *indices {
	return &indices{first: make([]estimate, groups), total: make([]estimate, groups)}
}

// largest sorts the pairs in descending order, and returns the first n at most.
func largest(pairs []pairIndex, n int) []pairIndex {
	slices.SortFunc(pairs, func(a, b pairIndex) int {
		return cmp.Or(cmp.Compare(b.value, a.value), slices.Compare(a.groups[:], b.groups[:]))
	})
	return pairs[:min(n, len(pairs))]
}

// indexError returns the function that gives an index its whole error, from the parts of the variance's.
//
// An index S is the share |Pf|²/|f|² for a projection P. A change e in f moves it by 2<Pf - Sf, e>/|f|², where
// |Pf - Sf|² is S(1 - S)|f|², and moves the variance by 2<f, e>. So the index's error is the variance's relative one
// times the root of S(1 - S). On top of that, the variance of e itself may lie wholly within P or wholly outside it.
func indexError(variance Parts, meanSquare, total float64) func(estimate) float64 {
	relative := math.Hypot(variance.Model, variance.Distribution) / total
	own := meanSquare/(total+meanSquare) + square(variance.Distribution/total)/4
	return func(index estimate) float64 {
		room := max(index.value, 1-index.value)
		return min(math.Hypot(relative*math.Sqrt(index.value*(1-index.value)), index.err)+room*own, room)
	}
}

// groupNames returns the names of the inputs in each of the distribution's groups.
func (a *Analyzer) groupNames() []manifest.Group {
	named := make([]manifest.Group, len(a.joint.Groups))
	for g, group := range a.joint.Groups {
		for _, i := range group.Inputs {
			named[g].Inputs = append(named[g].Inputs, a.model.Manifest.Inputs[i].Name)
		}
	}
	return named
}

func (x *indices) named(groups []manifest.Group, errorOf func(estimate) float64) *Sobol {
	s := &Sobol{
		First: map[string]float64{}, Total: map[string]float64{}, Groups: map[string][]string{},
		FirstError: map[string]float64{}, TotalError: map[string]float64{},
	}
	stated := func(index estimate) (value, err float64) {
		index.value = min(max(index.value, 0), 1)
		err = errorOf(index)
		s.Error = max(s.Error, err)
		return index.value, err
	}
	names := make([]string, len(groups))
	for g, group := range groups {
		name := group.Name()
		if len(group.Inputs) > 1 {
			// An input may itself be called a+b.
			hasName := func(other manifest.Group) bool { return other.Inputs[0] == name }
			for s.Groups[name] != nil || slices.ContainsFunc(groups, hasName) {
				name += "+"
			}
			s.Groups[name] = group.Inputs
		}
		names[g] = name
		s.First[name], s.FirstError[name] = stated(x.first[g])
		s.Total[name], s.TotalError[name] = stated(x.total[g])
	}
	for _, p := range largest(x.pairs, mostPairs) {
		if p.value >= leastPair {
			pair := Pair{Inputs: [2]string{names[p.groups[0]], names[p.groups[1]]}}
			pair.Index, pair.Error = stated(p.estimate)
			s.Pairs = append(s.Pairs, pair)
		}
	}
	s.Ranked = slices.SortedStableFunc(slices.Values(names), func(a, b string) int {
		return cmp.Compare(s.Total[b], s.Total[a])
	})
	return s
}
