package joint

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/manifest"
)

// Pearson returns the correlation of the normal scores that have a rank correlation.
func Pearson(rank float64) float64 { return 2 * math.Sin(math.Pi/6*rank) }

// Spearman is the inverse of Pearson.
func Spearman(correlation float64) float64 { return 6 / math.Pi * math.Asin(correlation/2) }

// Declare returns the groups that declared correlations make of the inputs, or says why there are none such.
func Declare(inputs []manifest.Input, correlations []recipe.Correlation) ([]manifest.Group, error) {
	if err := recipe.ValidateCorrelations(correlations); err != nil {
		return nil, err
	}
	indices := indexByName(inputs)
	var links [][]int
	for k, c := range correlations {
		for _, name := range c.Inputs {
			if i, ok := indices[name]; !ok {
				return nil, fmt.Errorf("correlations[%d] names %q, which is no input; check its spelling", k, name)
			} else if inputs[i].Law.Categorical != nil {
				return nil, fmt.Errorf(
					"correlations[%d] names %q, whose levels have no order to correlate; remove it", k, name)
			}
		}
		if c.Rank != 0 {
			links = append(links, []int{indices[c.Inputs[0]], indices[c.Inputs[1]]})
		}
	}
	var groups []manifest.Group
	for _, members := range Components(links) {
		g := manifest.Group{Declared: true}
		for _, i := range members {
			g.Inputs = append(g.Inputs, inputs[i].Name)
		}
		g.Correlations = slices.DeleteFunc(slices.Clone(correlations), func(c recipe.Correlation) bool {
			return !slices.Contains(g.Inputs, c.Inputs[0]) || !slices.Contains(g.Inputs, c.Inputs[1])
		})
		// Rounded ranks of a valid matrix, and their change to Pearson's, can leave an eigenvalue a little below 0.
		const slack = 0.02
		if _, least := squareRoot(g.Inputs, g.Correlations); least < -slack {
			return nil, fmt.Errorf("the correlations of %s contradict each other; a pair that is not listed "+
				"counts as 0, so list those that follow from the others, or weaken them", g.Name())
		}
		groups = append(groups, g)
	}
	return groups, nil
}

// Components merges the sets of indices that overlap. Each result is ascending, and so are their first members.
func Components(sets [][]int) [][]int {
	links := simple.NewUndirectedGraph()
	for _, set := range sets {
		for k := 1; k < len(set); k++ {
			links.SetEdge(simple.Edge{F: simple.Node(set[0]), T: simple.Node(set[k])})
		}
	}
	var components [][]int
	for _, nodes := range topo.ConnectedComponents(links) {
		members := make([]int, len(nodes))
		for k, node := range nodes {
			members[k] = int(node.ID())
		}
		slices.Sort(members)
		components = append(components, members)
	}
	slices.SortFunc(components, slices.Compare)
	return components
}

// Check reports whether the groups of a manifest from an untrusted source can be drawn from.
func Check(m *manifest.Manifest, hasPoints bool) error {
	if m.Data.Dependent && !hasPoints {
		return errors.New("its inputs depend on each other, but it has no sample points")
	}
	free := indexByName(m.Inputs)
	for _, g := range m.Dependence {
		valid := len(g.Inputs) > 1 && (hasPoints || len(g.Correlations) > 0) &&
			recipe.ValidateCorrelations(g.Correlations) == nil
		members := make(map[string]bool, len(g.Inputs))
		for _, name := range g.Inputs {
			_, ok := free[name]
			valid, members[name] = valid && ok, true
			delete(free, name)
		}
		stray := func(c recipe.Correlation) bool { return !members[c.Inputs[0]] || !members[c.Inputs[1]] }
		if !valid || slices.ContainsFunc(g.Correlations, stray) {
			return errors.New("its groups of dependent inputs overlap, or do not match its inputs")
		}
	}
	return nil
}

func newGroup(g manifest.Group, indices map[string]int) Group {
	group := Group{Resampled: len(g.Correlations) == 0, Estimated: !g.Declared}
	names := slices.SortedFunc(slices.Values(g.Inputs), func(a, b string) int { return indices[a] - indices[b] })
	for _, name := range names {
		group.Inputs = append(group.Inputs, indices[name])
	}
	if !group.Resampled {
		group.root, _ = squareRoot(names, g.Correlations)
	}
	return group
}

// squareRoot returns the symmetric square root of a copula's correlation matrix, and that matrix's least eigenvalue.
// Eigenvalues below 0 are taken as 0, and the rows are scaled so that each score keeps a variance of 1.
func squareRoot(names []string, correlations []recipe.Correlation) (root *mat.Dense, least float64) {
	n := len(names)
	matrix := mat.NewSymDense(n, nil)
	for i := range n {
		matrix.SetSym(i, i, 1)
	}
	for _, c := range correlations {
		matrix.SetSym(slices.Index(names, c.Inputs[0]), slices.Index(names, c.Inputs[1]), Pearson(c.Rank))
	}
	var eigen mat.EigenSym
	eigen.Factorize(matrix, true) // It fails only on entries that are not finite.
	values, vectors, scaled := eigen.Values(nil), new(mat.Dense), new(mat.Dense)
	eigen.VectorsTo(vectors)
	scaled.Apply(func(_, k int, v float64) float64 { return v * math.Sqrt(max(values[k], 0)) }, vectors)
	root = new(mat.Dense)
	root.Mul(scaled, vectors.T())
	for i := range n {
		floats.Scale(1/floats.Norm(root.RawRowView(i), 2), root.RawRowView(i))
	}
	return root, values[0]
}
