package samples

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples/table"
	"example.com/surrogate-operator/model/manifest"
)

// Points are those of a file, as rows.
type Points struct {
	*mat.Dense
	// PassedOver is a line below the header that gave no point, or 0.
	PassedOver int
}

// ReadPoints returns the points (rows) in a file, with a column for each of a model's inputs, and then one for each of
// its constants, which is NaN where the file gives none. A category is the index of its level, or manifest.Unseen.
// Other columns are ignored, and a file without a header must have just the inputs, in order. Every row must have every
// input, so that the answers line up with the rows.
func ReadPoints(ctx context.Context, f File, m *manifest.Manifest) (*Points, error) {
	inputs, constants := m.InputNames()
	names := slices.Concat(inputs, constants)
	spellings := mapped(names, table.CleanName)
	asInput := func(name string) recipe.Input { return recipe.Input{Name: name} }
	r := newReader(recipe.Samples{Inputs: mapped(names, asInput)}, m)
	if err := r.decodeAll(ctx, []File{f}); err != nil {
		return nil, err
	}
	src, err := r.pointSource(inputs)
	if err != nil {
		return nil, inFile(f.Name, err)
	}
	// A column that is spelt exactly as one name is not a loose match for another.
	byName, own := map[search][]int{}, map[string]bool{}
	for _, name := range spellings {
		own[name] = true
	}
	for column := range src.size() {
		name := src.columnName(column)
		for m := exactly; m == exactly || m <= withoutUnits && !own[name]; m++ {
			byName[search{m.spelling(name), m}] = append(byName[search{m.spelling(name), m}], column)
		}
	}
	points := mat.NewDense(len(src.Rows), len(names), nil)
	for k, name := range spellings {
		var found []int
		for m := exactly; m <= withoutUnits && found == nil; m++ {
			found = byName[search{min(m, anyCase).spelling(name), m}]
		}
		if bare := withoutUnits.spelling(name); found == nil { // The model has "T [K]", and the file "T".
			found = byName[search{bare, withoutUnits}]
		}
		if found == nil && k >= len(inputs) {
			points.SetCol(k, slices.Repeat([]float64{math.NaN()}, len(src.Rows)))
		} else if err := r.readInput(src, found, points, k, names[k]); err != nil {
			return nil, inFile(f.Name, err)
		}
	}
	passedOver := src.Skipped.Last
	if len(src.Gaps) > 0 {
		passedOver = src.Gaps[0]
	} else if passedOver <= max(src.HeaderLine, src.UnitsLine) {
		passedOver = 0
	}
	return &Points{points, passedOver}, nil
}

// pointSource returns the one file as a source, with the names of the inputs if it has none of its own.
func (r *reader) pointSource(inputs []string) (*source, error) {
	f := r.files[0]
	src := &source{file: f, Table: *f.table, header: f.header}
	if src.Vector && len(inputs) == 1 {
		src.Stand()
	}
	switch size := table.Width(src.Blocks); {
	case f.bad != nil || src.Err != nil:
		return nil, cmp.Or(f.bad, src.Err)
	case len(src.Rows) == 0:
		return nil, table.Invalid("it has no rows of numbers; give a row for each point, under a header with %s",
			List(inputs))
	case src.Naming != table.Headerless && (src.Naming != table.Comment || len(f.named) > 0):
		return src, nil
	case src.InDoubt:
		return nil, errInDoubt(src.Line(0))
	case src.CutAbove > 0:
		return nil, table.InvalidAt(src.CutAbove, "the row is cut short; fill it in, or remove it")
	case size != len(inputs):
		return nil, table.Invalid("it has %d columns and no header, but the model has %d inputs; add a header with %s",
			size, len(inputs), List(inputs))
	}
	src.header = r.share(mapped(inputs, func(name string) table.Block { return table.Block{Name: name, Width: 1} }))
	return src, nil
}

// readInput fills the k-th column of the points from the one column that was found for its name.
func (r *reader) readInput(src *source, found []int, points *mat.Dense, k int, name string) error {
	_, unit := cutUnit(name)
	switch unit = cmp.Or(r.settled[name].Unit, unit); {
	case found == nil:
		return table.Invalid("it has no column for the input %q; it has %s", name, src.describe())
	case len(found) > 1:
		return table.Invalid("two columns are named %q; rename one", name)
	case table.UnitsDiffer(src.unit(found[0]), unit):
		return table.Invalid("it gives %q in %s, but the model has it in %s; convert it",
			name, src.unit(found[0]), unit)
	}
	column, categorical, indices := found[0], levelsOf(r.model, k) != nil, map[string]float64{"": math.NaN()}
	for row := range src.Rows {
		x := src.value(row, column)
		if categorical {
			label := src.label(row, column)
			if _, known := indices[label]; !known {
				indices[label] = LevelIndex(r.model, k, recipe.Level(label))
			}
			x = indices[label]
		} else if src.Word(src.cell(row, column)).Kind == table.Text {
			return table.InvalidAt(src.LineOf(row, column), "%s", src.misfit(row, column, false))
		}
		if points.Set(row, k, x); math.IsNaN(x) && k < len(r.model.Inputs) {
			return table.InvalidAt(src.LineOf(row, column),
				"the row is cut short, or its %q is missing or not finite; fill it in, or remove the row", name)
		}
	}
	return nil
}

// levelsOf returns those of a model's k-th input, counting on through its constants. It is nil for a number.
func levelsOf(m *manifest.Manifest, k int) []recipe.Level {
	if k < len(m.Inputs) {
		return m.Inputs[k].Levels()
	} else if level := m.Constants[k-len(m.Inputs)].Level; level != "" {
		return []recipe.Level{recipe.Level(level)}
	}
	return nil
}

// LevelIndex returns what stands in a point for a level of a model's k-th input or constant: its index, or
// manifest.Unseen.
func LevelIndex(m *manifest.Manifest, k int, level recipe.Level) float64 {
	label := labelOf(level)
	isIt := func(l recipe.Level) bool { return l == level || labelOf(l) == label }
	if i := slices.IndexFunc(levelsOf(m, k), isIt); i >= 0 {
		return float64(i)
	}
	return manifest.Unseen
}
