// Package inputs describes the inputs of a sample set: their distributions,
// their dependence, and the polynomials that a fit may use in each.
//
// Everything is taken from the values that were chosen, each counted once for a group of runs
// that share it. So repeated rows, a longer sweep or a change of units does not alter it.
package inputs

import (
	"fmt"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/method"
)

// Description holds the inputs that vary. Inputs, Columns and Marginals run in parallel.
type Description struct {
	Inputs []manifest.Input
	// Columns are the inputs' columns in the set's points.
	Columns   []int
	Marginals []Marginal
	// Coordinates maps the inputs to what the learners see, and Axes has an entry for each.
	Coordinates law.Coordinates
	Axes        []method.Axis
	// Constants are the other inputs.
	Constants []manifest.Constant
	// Dependent says that the samples' inputs do not vary independently.
	Dependent bool
	// Dependence has the groups of dependent inputs, as they are declared or as the samples show them.
	Dependence []manifest.Group
	// OffLaw says that the samples do not follow a declared distribution, or cover only part of it.
	OffLaw bool
	Notes  []manifest.Note
}

// Marginal is how the values of one input were chosen.
type Marginal struct {
	// Choices says how often each of its levels was, suggested points aside.
	Choices []float64
	// Stepped says that most values were chosen more than once, as on a grid.
	Stepped bool
	// Gaps are the stretches of its range that the samples certainly avoid.
	Gaps []recipe.Interval
	// TailChance is the probability that an input which was taken to be uniform has tails after all.
	TailChance float64
}

// Describe chooses a distribution for each input that has none, and checks the samples against those that are declared.
// Each grouping gives the same number to points that were not drawn independently.
func Describe(runs *Runs, groupings ...[]int) (Description, error) {
	var (
		d                         Description
		columns                   []column
		contests                  []*contest
		degrees                   []int
		constant, corner, unusual []string
	)
	drawn := runs.drawn()
	for k := range runs.Values {
		v := &runs.Values[k]
		if len(v.Levels) == 1 {
			c := newConstant(v, k)
			constant, d.Constants = append(constant, fmt.Sprintf("%s (%s)", c.Name, c.Format())), append(d.Constants, c)
			continue
		}
		c := newColumn(v, drawn, groupings)
		var named *contest
		if v.Law == (recipe.Law{}) && !c.fewLevels() {
			named = newContest(c)
		}
		d.Columns, columns, contests = append(d.Columns, k), append(columns, c), append(contests, named)
	}
	if len(columns) == 0 {
		return Description{}, fault.Errorf(fault.TooFewSamples,
			"no input varies: all the rows are at one point; add runs at other values of the inputs")
	}
	for n, chance := range normalChances(contests) {
		v, c := &runs.Values[d.Columns[n]], columns[n]
		marginal := Marginal{Choices: c.choices, Stepped: c.stepped(), Gaps: c.gaps()}
		all := c
		if len(drawn) < len(runs.Rows) {
			all = newColumn(v, method.All(len(runs.Rows)), groupings)
		}
		var in manifest.Input
		var found coverage
		var err error
		switch {
		case v.Law.Categorical != nil:
			in, err = categories(v, c)
		case v.Law == recipe.Law{}:
			if c.discrete && all.fewLevels() {
				c = all // Every level that was run needs a weight.
			}
			in = choose(v.Name, c, contests[n], chance)
			in.Whole = whole(v.Levels)
			if in.Law.Uniform != nil || in.Law.LogUniform != nil {
				marginal.TailChance = chance
			}
		default:
			in = law.Declare(v.Name, v.Law)
			found, err = cover(&in, c, len(runs.Values)), checkSupport(&in, all)
			found.mismatch = found.mismatch || marginal.Gaps != nil
		}
		switch {
		case err != nil:
			return Description{}, err
		case found.corner:
			corner = append(corner, fmt.Sprintf("%s from %.6g to %.6g (%.2g%% of its distribution)", in.Name, c.min(),
				c.max(), 100*found.share))
		case found.mismatch:
			unusual = append(unusual, fmt.Sprintf("%s (%s, off by %.0f%% in probability)",
				in.Name, in.Law.Name(), 100*found.distance))
		}
		if v.Law.Categorical == nil {
			in.Range = trainedRange(&in, all)
		}
		d.Inputs, d.Marginals = append(d.Inputs, in), append(d.Marginals, marginal)
		degrees = append(degrees, highestDegree(&in, all, found))
	}
	d.Coordinates = law.CoordinatesOf(d.Inputs)
	d.Axes = newAxes(d.Coordinates, degrees)
	// An input that never varied is no part of the model, and nor are its correlations.
	correlations := slices.DeleteFunc(slices.Clone(runs.Correlations), func(c recipe.Correlation) bool {
		correlated := func(k manifest.Constant) bool { return slices.Contains(c.Inputs, k.Name) }
		return slices.ContainsFunc(d.Constants, correlated)
	})
	groups, related, err := dependence(d.Inputs, columns, correlations)
	if err != nil {
		return Description{}, err
	}
	d.Dependence, d.Dependent, d.OffLaw = groups, len(related) > 0, len(corner)+len(unusual) > 0
	d.note("ConstantInput", "Left out because they do not vary: %s.", constant)
	d.note("PartialCoverage", "The samples cover only part of the declared distribution, "+
		"and the bound holds only there: %s.", corner)
	d.note("LawMismatch", "The samples do not follow the declared distribution: %s. "+
		"The bound holds for inputs drawn as the samples were.", unusual)
	d.note("DependentInputs", "The inputs do not vary independently: %s. "+
		"The bound holds for points that are related in the same way, "+
		"and Sobol indices are given for each group of dependent inputs.", related)
	return d, nil
}

func newConstant(v *Values, place int) manifest.Constant {
	if c := v.Law.Categorical; c != nil {
		return manifest.Constant{Name: v.Name, Level: string(c.Levels[int(v.Levels[0])]), Place: place}
	}
	return manifest.Constant{Name: v.Name, Value: v.Levels[0], Place: place}
}

// note adds a note that lists the items, if there are any.
func (d *Description) note(reason, format string, items []string) {
	if len(items) > 0 {
		d.Notes = append(d.Notes, manifest.Note{Reason: reason, Message: fmt.Sprintf(format, samples.List(items))})
	}
}
