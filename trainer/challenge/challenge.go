// Package challenge tests a model on runs: on a set that it is given, and against the model that would replace it.
// It needs only the models' predictions and cross-validated errors, and knows no learner.
//
// A new run that surprises the earlier model is either a mistake or a discovery, and its size does not say which.
// So a surprise counts as a conflict only on further evidence: it has the marks of a slip (slips.go),
// or many such runs lie among earlier ones that say otherwise (contradiction.go). Runs that
// surprise no one conflict too, if together they lie to one side of the earlier ones (shift.go).
package challenge

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// The most files, and lines of each, that a manifest names.
const maxFiles, maxLines = 20, 5

// negligible is a relative error that no one minds.
const negligible = 1e-6

// Compare sets a later model, which was trained on the set, against an earlier
// one of the same recipe. It returns nil where there is nothing to compare.
func Compare(earlier, later *model.Model, set *samples.Set) *manifest.Challenge {
	before, err := newView(earlier, set)
	if err != nil {
		return nil
	}
	after, err := newView(later, set)
	if err != nil {
		return nil
	}
	result := &manifest.Challenge{Revision: earlier.Manifest.Revision}
	groups, conflicts := design.RowGroups(set), map[string]finding{}
	for o := range earlier.Manifest.Outputs {
		c := newContest(before, after, set, groups, o)
		if c == nil {
			continue
		}
		slips := c.slips()
		for _, f := range slices.Concat(slips, c.contradictions(), c.shifts()) {
			if _, named := conflicts[f.file]; !named {
				conflicts[f.file] = f
			}
		}
		if v, ok := c.verdict(slips); ok {
			result.Outputs = append(result.Outputs, v)
		}
	}
	result.ConflictCount = len(conflicts)
	for _, file := range slices.Sorted(maps.Keys(conflicts))[:min(len(conflicts), maxFiles)] {
		result.Conflicts = append(result.Conflicts, conflicts[file].conflict())
	}
	if result.Outputs == nil && result.Conflicts == nil {
		return nil
	}
	return result
}

// run is one row of the set, as two models see one of its outputs.
type run struct {
	manifest.Origin
	row, group int
	// seen says that the earlier model was trained at this point.
	seen bool
	// before and after are the two models' errors, from fits that did not see the run where there are any.
	before, after float64
	// residualBefore and residualAfter are the same with their signs. A field's are along that model's first mode.
	residualBefore, residualAfter float64
	// random says that the later model held the run out, as it does unless a run was placed on purpose.
	random bool
}

type runs []run

func (rs runs) where(keep func(run) bool) runs {
	return slices.DeleteFunc(slices.Clone(rs), func(r run) bool { return !keep(r) })
}

// tested returns those that the later model held out.
func (rs runs) tested() runs { return rs.where(func(r run) bool { return r.random }) }

func each[T any](rs runs, value func(run) T) []T {
	values := make([]T, len(rs))
	for i, r := range rs {
		values[i] = value(r)
	}
	return values
}

func (rs runs) rows() []int { return each(rs, func(r run) int { return r.row }) }

// squares returns the two models' mean squared errors in each group.
func (rs runs) squares() (before, after []float64) {
	groups := each(rs, func(r run) int { return r.group })
	return meanSquares(each(rs, func(r run) float64 { return r.before }), groups),
		meanSquares(each(rs, func(r run) float64 { return r.after }), groups)
}

// byFile keeps the order of the files, and of the runs within each.
func (rs runs) byFile() (files []runs) {
	places := map[string]int{}
	for _, r := range rs {
		if _, known := places[r.File]; !known {
			places[r.File], files = len(files), append(files, nil)
		}
		files[places[r.File]] = append(files[places[r.File]], r)
	}
	return files
}

// finding is the runs of one file that conflict with the rest.
type finding struct {
	file  string
	runs  runs
	cause string
}

func (f finding) conflict() manifest.Conflict {
	lines := slices.DeleteFunc(each(f.runs, func(r run) int { return r.Line }),
		func(line int) bool { return line == 0 })
	return manifest.Conflict{File: f.file, Lines: lines[:min(len(lines), maxLines)], Runs: len(f.runs), Cause: f.cause}
}

// contest is two models of one output.
type contest struct {
	view
	set  *samples.Set
	data *samples.Output
	// output is the place of earlier among its model's outputs.
	output         int
	earlier, later manifest.Output
	// obsolete says that the earlier model is of a release whose cross-validation was misled by sweeps and grids.
	obsolete bool
	// old are the runs that tested the earlier model, and still have the values that it saw.
	// Fresh are those that it never saw, or that have changed.
	old, fresh runs
	// usual is a distance that few of the earlier model's errors exceed: twice their ninth decile.
	usual float64
}

// newContest returns nil if the later model or the set lacks the output.
func newContest(before, after view, set *samples.Set, groups []int, output int) *contest {
	c := &contest{view: before, set: set, output: output, earlier: before.Manifest.Outputs[output], usual: math.Inf(1)}
	successor := slices.IndexFunc(after.Manifest.Outputs, func(o manifest.Output) bool {
		return o.Name == c.earlier.Name
	})
	data, rows := valuesFor(c.earlier, set)
	if successor < 0 || len(rows) == 0 {
		return nil
	}
	c.data, c.later = data, after.Manifest.Outputs[successor]
	c.obsolete = before.Manifest.Format < after.Manifest.Format
	if distances := slices.Sorted(slices.Values(before.Expansions[output].HeldOut.Distances)); len(distances) > 0 {
		c.usual = max(2*stat.Quantile(0.9, stat.Empirical, distances, nil), negligible*c.earlier.Error.Spread)
	}
	values, tested, testing := method.Pick(data.Values, rows), before.heldOut(output), after.heldOut(successor)
	missed, residuals := before.misses(output, method.Rows(before.points, rows), data.Gram, values)
	missing := after.distances(successor, method.Rows(after.points, rows), data.Gram, values)
	for i, row := range rows {
		r := run{row: row, group: groups[row], seen: before.sample[row] != unseen, before: missed[i], after: missing[i]}
		if set.Origins != nil {
			r.Origin = set.Origins[row]
		}
		r.random, r.residualBefore = !math.IsNaN(testing[row].distance), residuals[i]
		if r.random {
			r.after, r.residualAfter = testing[row].distance, testing[row].residual
		}
		switch changed := c.surprising(r) && r.before > 2*tested[row].distance; {
		case !r.seen || changed:
			c.fresh = append(c.fresh, r)
		case !math.IsNaN(tested[row].distance):
			r.before, r.residualBefore = tested[row].distance, tested[row].residual
			c.old = append(c.old, r)
		}
	}
	return c
}

func (c *contest) surprising(r run) bool { return r.before > c.usual }

// anchored reports whether enough of the earlier runs are left for fresh ones to conflict with.
func (c *contest) anchored() bool {
	before, _ := c.old.squares()
	return len(before) >= minGroups && !c.earlier.Constant
}

// errorRatio is the later model's cross-validated error over the earlier one's, or 0 if either has none.
func (c *contest) errorRatio() float64 {
	was, is := c.earlier.Error, c.later.Error
	if was.Estimate == nil || is.Estimate == nil {
		return 0
	}
	return *is.Estimate * is.Spread / (max(*was.Estimate, negligible) * was.Spread)
}

// harmed reports whether the fresh runs have made the model worse. If not, they may as well be mending it.
func (c *contest) harmed() bool { return c.anchored() && c.errorRatio() > 1.5 }

// verdict judges both models. A file with a slip in it says nothing of the earlier one's bound.
func (c *contest) verdict(slips []finding) (manifest.Verdict, bool) {
	spoilt := map[string]bool{}
	for _, f := range slips {
		spoilt[f.file] = true
	}
	sound := c.fresh.where(func(r run) bool { return !r.seen && !spoilt[r.File] })
	v := manifest.Verdict{Name: c.earlier.Name}
	tests := sound.tested()
	if len(tests) > 0 {
		before, after := tests.squares()
		scored := judge(c.earlier, before)
		v.Rows, v.Earlier, v.Refuted, v.HeldOut = len(tests), scored.Error, scored.Refuted, bound.Estimate(after)
	}
	if c.obsolete && !v.Refuted && len(slips) == 0 && c.discredited() {
		v.Earlier, v.Refuted = c.later.Error, true
		return v, true
	}
	if len(sound) == 0 {
		return v, false
	}
	// A model that the fresh runs have just proved wrong is no standard to hold its successor to.
	v.Regressed = !v.Refuted && c.regressed(sound)
	furthest := slices.MaxFunc(sound, func(a, b run) int { return cmp.Compare(a.before, b.before) })
	if c.surprising(furthest) && furthest.File != "" {
		v.Furthest = &furthest.Origin
	}
	return v, true
}

// discredited reports whether the later model's cross-validation contradicts the earlier one's bound on the same runs.
func (c *contest) discredited() bool {
	claimed := c.earlier.Error
	if claimed.Bound == nil || c.later.Error.Bound == nil {
		return claimed.Bound != nil
	}
	_, after := c.old.tested().squares()
	return len(after) > 0 && refutes(after, max(*claimed.Bound, negligible)*claimed.Spread)
}

// regressed reports whether the later model is clearly the worse one, on old and fresh runs together.
// A new regime costs the later model accuracy at the old runs, but costs the earlier one more at the fresh ones.
func (c *contest) regressed(fresh runs) bool {
	const clearly, kept = 3, 0.9
	if float64(len(c.old)) < kept*float64(c.earlier.HeldOut) {
		return false // the user has taken runs away, and may expect a worse model
	}
	tests := fresh
	if !c.obsolete {
		tests = slices.Concat(c.old, fresh)
	}
	before, after := tests.squares()
	// The folds may have had fewer samples than the earlier model, which is no fault of the later one.
	share := 0.8 * float64(c.later.Samples) / float64(c.earlier.Samples)
	handicap := max(math.Pow(share, min(c.later.Learning.Rate, -1)), 1)
	return bound.Estimate(after) > negligible*c.later.Error.Spread && worse(after, before, clearly*handicap)
}
