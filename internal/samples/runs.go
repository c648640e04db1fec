package samples

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples/table"
	"example.com/surrogate-operator/model/manifest"
)

// readValues reads the inputs, the labels and the outputs of every row of the joined files.
func (r *reader) readValues() (err error) {
	// An output's row takes a slice header beside its value.
	if r.rows*(len(r.variables)+3*len(r.outputs)) > table.MaxValues {
		return table.OverLimit("%d rows of %d inputs and %d outputs are over the limit of %d values; select fewer",
			r.rows, len(r.inputs), len(r.outputs), table.MaxValues)
	}
	r.set.Data.Rows, r.set.Outputs = r.rows, make([]Output, len(r.outputs))
	r.known, err = r.scalars(slices.Concat(r.inputs, r.labels)...)
	names := map[string]bool{}
	for k := 0; k < len(r.outputs) && err == nil; k++ {
		v, out := r.outputs[k], &r.set.Outputs[k]
		declared := v.selector.output
		*out = Output{Name: v.name, Noise: declared.Noise, DiscretizationError: declared.DiscretizationError,
			Limits: declared.Limits}
		switch {
		case v.selector.isHistory():
			err = r.readHistory(v, out)
		case v.selector.isField():
			err = r.readField(v, out, names)
		default:
			out.Values, err = r.scalars(v)
		}
	}
	if err == nil {
		r.checkLongTables()
	}
	return err
}

// origins returns the place of each row of the set: in a file that holds the variable, or else in any.
func (r *reader) origins(v *variable) []manifest.Origin {
	origins := make([]manifest.Origin, r.rows)
	for _, src := range append(mapped(v.pieces, func(p *piece) *source { return p.source }), r.sources...) {
		for run, row := range src.runs {
			if origins[row].File == "" {
				origins[row] = src.origin(run)
			}
		}
	}
	return origins
}

// scalar returns the value in one of the file's rows: a number, the number of a level, or NaN.
func (p *piece) scalar(row int) float64 {
	levels := p.of.levels
	if levels == nil {
		return p.value(row, p.first())
	}
	level := p.label(row, p.first())
	if level == "" {
		return math.NaN()
	} else if _, ok := levels[level]; !ok {
		levels[level] = len(levels)
	}
	return float64(levels[level])
}

// scalars returns the variables' values in each row of the set, with NaN where there is none.
func (r *reader) scalars(variables ...*variable) ([][]float64, error) {
	values := slices.Repeat([]float64{math.NaN()}, r.rows*len(variables))
	for k, v := range variables {
		for _, p := range v.pieces {
			for run, at := range p.runs {
				for i, row := range p.rowsOf(run) {
					if x, old := p.scalar(row), &values[at*len(variables)+k]; math.IsNaN(*old) {
						*old = x
					} else if !agree(x, *old) && i > 0 {
						r.blame(p.file, p.Line(row),
							"%q changes within the run; if it is a result, set reduce or along for it too", v.name)
					} else if !agree(x, *old) {
						return nil, p.conflict(run)
					}
				}
			}
		}
	}
	return slices.AppendSeq(make([][]float64, 0, r.rows), slices.Chunk(values, len(variables))), nil
}

// agree reports whether two files give the same number, or one gives none, or just the other's as a float32.
func agree(x, y float64) bool {
	return !(math.Abs(x-y) > 0) || float64(float32(x)) == y || float64(float32(y)) == x
}

// conflict is the error for a run of the piece that gives its variable a second value.
func (p *piece) conflict(run int) error {
	v := p.of
	other := v.pieces[slices.IndexFunc(v.pieces, func(q *piece) bool { return slices.Contains(q.runs, p.runs[run]) })]
	at := other.origin(slices.Index(other.runs, p.runs[run]))
	if other == p {
		return table.Invalid("%s has the key of line %d, but another value of %q; give each run its own key, "+
			"or set reduce or along if the rows are a history", p.origin(run), at.Line, v.name)
	}
	return table.Invalid("%q has different values for one run in %s and in %s; choose the file with the setting file, "+
		"or write FILE:%s. If each file adds rows, set join to Append", v.name, at, p.origin(run), v.selector.pattern)
}

// fillInputs gives the set its inputs, groups and fidelities.
func (r *reader) fillInputs() error {
	set := r.set
	set.Points, set.Origins = mat.NewDense(len(r.kept), len(r.inputs), nil), pick(r.origins(r.outputs[0]), r.kept)
	for i, row := range r.kept {
		copy(set.Points.RawRowView(i), r.known[row])
	}
	for k, v := range slices.Concat(r.inputs, r.labels) {
		if v.levels == nil {
			set.Inputs = append(set.Inputs, Input{Name: v.name, Law: v.selector.input.Law})
			continue
		}
		switch levels, indices := r.number(v, k); {
		case v.selector.role == manifest.RoleGroup:
			set.Groups = indices
		case v.selector.role == manifest.RoleFidelity && !slices.Contains(indices, 0):
			return table.Invalid("fidelity: no run has %q in the column %q, whose values are %.200q",
				levels[0], v.name, levels[1:])
		case v.selector.role == manifest.RoleFidelity:
			set.Fidelities = indices
		case len(levels) > maxLevels:
			return table.OverLimit("input %q has %d levels, and the limit is %d; if it labels the runs, leave it out",
				v.name, len(levels), maxLevels)
		default:
			set.Inputs = append(set.Inputs, Input{Name: v.name,
				Law: recipe.Law{Categorical: &recipe.Categorical{Levels: levels}}})
			set.Points.SetCol(k, mapped(indices, func(i int) float64 { return float64(i) }))
		}
	}
	for _, c := range r.Correlations {
		for _, name := range c.Inputs {
			if !slices.ContainsFunc(set.Inputs, func(in Input) bool { return in.Name == name }) {
				return fault.Errorf(fault.InvalidSpec, "correlations names %q, which is no input", name)
			}
		}
	}
	return nil
}

// listed returns the levels that come first: those that are declared, or the target among fidelities.
func (r *reader) listed(v *variable) []recipe.Level {
	if in := v.selector.input; in != nil && in.Categorical != nil {
		return in.Categorical.Levels
	} else if v.selector.role == manifest.RoleFidelity {
		return []recipe.Level{r.Fidelity.Target}
	}
	return nil
}

// labelOf returns the label of a cell that holds a level.
func labelOf(level recipe.Level) string {
	if x, ok := table.ParseNumber(string(level)); ok && math.Abs(x) < table.MaxWhole {
		return string(recipe.NumberLevel(x))
	}
	return strings.TrimSpace(string(level))
}

// number returns the levels of the k-th input or label, and the index of each run's. After those that are listed,
// they are in natural order.
func (r *reader) number(v *variable, k int) (levels []recipe.Level, indices []int) {
	ids := mapped(r.kept, func(row int) int { return int(r.known[row][k]) })
	used, index := make([]bool, len(v.levels)), make([]int, len(v.levels))
	for _, id := range ids {
		used[id] = true
	}
	levels = slices.Clone(r.listed(v))
	for i, level := range levels {
		if id, ok := v.levels[labelOf(level)]; ok {
			index[id], used[id] = i, false
		}
	}
	for _, label := range slices.SortedFunc(maps.Keys(v.levels), naturalOrder) {
		if id := v.levels[label]; used[id] {
			index[id], levels = len(levels), append(levels, recipe.Level(label))
		}
	}
	return levels, pick(index, ids)
}

// fillOutputs keeps the outputs' values in the usable rows, and sets those of failed runs to nil.
func (r *reader) fillOutputs() error {
	var failures []string
	r.findSentinels()
	for k, v := range r.outputs {
		out, all := &r.set.Outputs[k], len(r.kept)
		failed := where(r.kept, func(row int) bool { return v.hasFailed(out.Values[row]) })
		for _, row := range failed {
			out.Values[row] = nil
		}
		if out.Values = pick(out.Values, r.kept); r.tooMany(len(failed), all) {
			return table.Invalid("output %q has no value in %d of %d runs, the first at %s; a model of the rest could "+
				"mislead, so mend the runs, or raise maxFailedShare (now %g)",
				v.name, len(failed), all, r.origins(v)[failed[0]], r.MaxFailedShareOrDefault())
		} else if len(failed) > 0 {
			failures = append(failures, fmt.Sprintf("%s (%d of %d)", v.name, len(failed), all))
		}
	}
	r.set.note("FailedRuns", "Runs without a value are left out for that output only, "+
		"and the bound does not cover where they failed: %s.", failures...)
	return nil
}

// fails reports whether a value of an output stands for a failed run, also as a float32 file holds it.
func (v *variable) fails(x float64) bool {
	is := func(sentinel float64) bool { return x == sentinel || x == float64(float32(sentinel)) }
	return math.IsNaN(x) || slices.ContainsFunc(v.selector.output.Missing, is) || slices.ContainsFunc(v.sentinels, is)
}

func (v *variable) hasFailed(run []float64) bool {
	return run == nil || slices.ContainsFunc(run, v.fails)
}

func (r *reader) fillGradients() error {
	for k, v := range r.outputs {
		pattern, out := v.selector.output.Gradient, &r.set.Outputs[k]
		if pattern == "" || r.model != nil {
			continue
		}
		// A column that is spelt exactly as one derivative is not a loose match for another.
		names := mapped(r.inputs, func(in *variable) string {
			return table.CleanName(strings.Replace(pattern, "*", in.name, 1))
		})
		none := &variable{}
		derivatives := slices.Repeat([]*variable{none}, len(names))
		for _, g := range r.gradients {
			i := slices.Index(names, g.name)
			if i < 0 {
				i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, g.name) })
			}
			if i >= 0 && r.inputs[i].levels == nil && derivatives[i].name != names[i] {
				derivatives[i] = g
			}
		}
		if !slices.ContainsFunc(derivatives, func(g *variable) bool { return g != none }) {
			return table.Invalid("output %q: gradient %q matches no column with an input's name in place of *, "+
				"such as %q", v.name, pattern, names[0])
		}
		values, err := r.scalars(derivatives...)
		if err != nil {
			return err
		}
		out.Gradients = pick(values, r.kept)
		for i, row := range out.Gradients {
			if out.Gradients[i] = mapped(row, v.orNaN); out.Values[i] == nil || len(where(row, v.fails)) == len(row) {
				out.Gradients[i] = nil
			}
		}
	}
	return nil
}

// orNaN returns a value of an output, or NaN if it stands for a failed run.
func (v *variable) orNaN(x float64) float64 {
	if v.fails(x) {
		return math.NaN()
	}
	return x
}
