package inputs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

// A copula is fitted to no more inputs than this, since the manifest lists every pair.
const largestCopula = 32

// groups returns the sets of dependent inputs, from the declared correlations and the links that the samples show.
// What is declared stands, whatever the samples do: a design may well fill the whole box.
func groups(
	inputs []manifest.Input, columns []column, links []link, correlations []recipe.Correlation,
) ([]manifest.Group, error) {
	declared, err := joint.Declare(inputs, correlations)
	if err != nil {
		return nil, fault.Errorf(fault.InvalidSpec, "%w", err)
	}
	var sets [][]int
	for _, g := range declared {
		var members []int
		for _, name := range g.Inputs {
			members = append(members, slices.IndexFunc(inputs, func(in manifest.Input) bool { return in.Name == name }))
		}
		sets = append(sets, members)
	}
	for _, l := range links {
		sets = append(sets, l.inputs)
	}
	var all []manifest.Group
	for _, members := range joint.Components(sets) {
		var g manifest.Group
		for _, i := range members {
			g.Inputs = append(g.Inputs, inputs[i].Name)
		}
		same := func(d manifest.Group) bool { return slices.Equal(d.Inputs, g.Inputs) }
		if k := slices.IndexFunc(declared, same); k >= 0 {
			all = append(all, declared[k])
			continue
		}
		given := slices.DeleteFunc(slices.Clone(correlations), func(c recipe.Correlation) bool {
			return !slices.Contains(g.Inputs, c.Inputs[0]) || !slices.Contains(g.Inputs, c.Inputs[1])
		})
		g.Correlations = given
		if len(members) <= largestCopula {
			scores := normalScores(columns, members)
			if len(given) > 0 || gaussian(inputs, columns, members, links, scores) {
				g.Correlations = complete(given, g.Inputs, scores)
			}
		}
		all = append(all, g)
	}
	return all, nil
}

// normalScores returns a row for each of some inputs, with the standardised normal quantiles of its ranks.
func normalScores(columns []column, members []int) *mat.Dense {
	points := thin(len(columns[0].values), mostPoints)
	scores := mat.NewDense(len(members), len(points), nil)
	for at, k := range members {
		row := scores.RawRowView(at)
		columns[k].ranks(row, points)
		for i, rank := range row {
			row[i] = mathext.NormalQuantile((rank + 0.5) / (columns[k].size() + 1))
		}
		standardize(row)
	}
	return scores
}

// gaussian reports whether a Gaussian copula fits some inputs: whether they are continuous and under no
// constraint, and their normal scores show no dependence once their correlation is taken out.
func gaussian(inputs []manifest.Input, columns []column, members []int, links []link, scores *mat.Dense) bool {
	stepped := func(k int) bool { return columns[k].fewLevels() || inputs[k].Law.Categorical != nil }
	constrains := func(l link) bool { return l.exact && slices.Contains(members, l.inputs[0]) }
	if slices.ContainsFunc(members, stepped) || slices.ContainsFunc(links, constrains) {
		return false
	}
	var factor mat.Cholesky
	var lower mat.TriDense
	var whitened mat.Dense
	if !factor.Factorize(correlationOf(scores)) {
		return false
	}
	factor.LTo(&lower)
	if lower.SolveTo(&whitened, false, scores) != nil {
		return false
	}
	residuals := make([]column, len(members))
	for at := range residuals {
		v := newValues(samples.Input{}, whitened.RawRowView(at))
		residuals[at] = newColumn(&v, method.All(len(v.Codes)), nil)
	}
	unnamed := manifest.Input{Empirical: &manifest.Empirical{}}
	return len(pairs(slices.Repeat([]manifest.Input{unnamed}, len(members)), residuals)) == 0
}

// complete adds the samples' rank correlation for each pair that has none.
func complete(given []recipe.Correlation, names []string, scores *mat.Dense) []recipe.Correlation {
	correlation := correlationOf(scores)
	for a := range names {
		for b := a + 1; b < len(names); b++ {
			listed := func(c recipe.Correlation) bool {
				return slices.Contains(c.Inputs, names[a]) && slices.Contains(c.Inputs, names[b])
			}
			if !slices.ContainsFunc(given, listed) {
				rank := math.Round(1e6*joint.Spearman(correlation.At(a, b))) / 1e6
				given = append(given, recipe.Correlation{Inputs: []string{names[a], names[b]}, Rank: rank})
			}
		}
	}
	return given
}
