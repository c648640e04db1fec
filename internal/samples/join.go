package samples

import (
	"path"
	"slices"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples/table"
)

// join gives each file's runs their rows in the set, and returns the number of rows.
func join(set *Set, sel *selection, r recipe.Samples) (int, error) {
	j := &joiner{selection: sel, guessed: r.Join == ""}
	err := j.settleFirstRows()
	switch {
	case err != nil:
	case r.Key != "":
		err = j.byKey(r.Key)
	case r.Join == recipe.JoinAppend:
		err = j.appendAll()
	case r.Join == recipe.JoinFolder:
		err = j.sideBySide(j.groupBy(j.runFolder()))
	case r.Join == recipe.JoinRow:
		err = j.sideBySide([][]*source{sel.sources})
	default:
		err = j.guess()
	}
	if err != nil {
		return 0, err
	}
	set.note("Layout", "Matched to the runs: %s.", j.notes)
	return j.rows, table.CheckRows(j.rows)
}

type joiner struct {
	*selection
	guessed bool
	rows    int
	notes   []string
}

// guess takes the one join that suits the files.
func (j *joiner) guess() error {
	if len(j.inputs[0].pieces) == 1 {
		return j.sideBySide([][]*source{j.sources})
	}
	if !slices.ContainsFunc(j.sources, func(src *source) bool { return j.lacking(src) != nil }) {
		return j.appendAll()
	}
	// There are many files of inputs, and others that must be paired with them.
	for _, label := range []func(string) string{j.runFolder(), numbersIn} {
		groups := j.groupBy(label)
		paired := slices.ContainsFunc(groups, func(g []*source) bool { return len(g) > 1 && j.leaders(g) == 1 })
		if paired && !slices.ContainsFunc(groups, func(g []*source) bool { return j.leaders(g) > 1 }) {
			return j.sideBySide(groups)
		}
	}
	// An output file that repeats the inputs leads too, but none of the files has the same columns as another.
	if kinds := byKind(j.sources); len(kinds) == len(j.sources) && !slices.ContainsFunc(j.sources, func(src *source) bool { return len(src.Rows) != len(j.sources[0].Rows) }) {
		if j.sideBySide([][]*source{j.sources}) == nil && j.agree(j.inputs[0]) {
			return nil
		}
	}
	return j.appendAll()
}

// agree reports whether the files that hold a scalar have the same values of it, row for row.
func (j *joiner) agree(v *variable) bool {
	first := v.pieces[0]
	for _, p := range v.pieces[1:] {
		for i := range p.source.Rows {
			if differ(p.source.value(i, p.column), first.source.value(i, first.column)) {
				return false
			}
		}
	}
	return true
}

// leads reports whether a file holds the first input. Such files say how many runs there are.
func (j *joiner) leads(src *source) bool { return src.serves[0] == j.inputs[0] }

func (j *joiner) leaders(group []*source) int {
	n := 0
	for _, src := range group {
		if j.leads(src) {
			n++
		}
	}
	return n
}

// lacking returns a variable that the file does not hold, or nil.
func (j *joiner) lacking(src *source) *variable {
	if len(src.serves) == len(j.inputs)+len(j.outputs) {
		return nil
	}
	for i, v := range slices.Concat(j.inputs, j.outputs) {
		if i == len(src.serves) || src.serves[i] != v {
			return v
		}
	}
	return nil
}

func (j *joiner) appendAll() error {
	for _, src := range j.sources {
		if v := j.lacking(src); v != nil {
			return invalid("%s has no column %q, which %s has. If each file adds rows, add the column or leave the file out; "+
				"if the files hold different columns of the same runs, set join to Row, Folder or Key%s", src.name, v.name, v.pieces[0].source.name, src.hint())
		}
		j.rows = place(src, j.rows, len(src.Rows))
	}
	return nil
}

// place gives a file's runs the rows from the given one on, and returns the row after them.
func place(src *source, row, runs int) int {
	src.runs = make([]int, runs)
	for i := range src.runs {
		src.runs[i] = row + i
	}
	return row + runs
}

func (j *joiner) byKey(key string) error {
	rows := map[string]int{}
	for _, src := range j.sources {
		if src.Keys == nil {
			return invalid("%s has no column %q to match its rows by; it has %s", src.name, key, src.describe())
		}
		src.runs = make([]int, len(src.Rows))
		for i, label := range src.Keys {
			if label == "" {
				return invalid("%s, %s: the key %q is empty; give the run its key, or remove the row", src.name, src.Place(i), key)
			}
			if _, ok := rows[label]; !ok {
				rows[label] = len(rows)
			}
			src.runs[i] = rows[label]
		}
	}
	j.rows = len(rows)
	return nil
}

// runFolder returns the function that finds the run of a file: the nearest folder above it that holds inputs.
func (j *joiner) runFolder() func(string) string {
	runs := map[string]bool{}
	for _, p := range j.inputs[0].pieces {
		runs[path.Dir(p.source.name)] = true
	}
	return func(name string) string {
		for folder := path.Dir(name); ; folder = path.Dir(folder) {
			if runs[folder] {
				return folder
			}
			if folder == path.Dir(folder) {
				return path.Dir(name)
			}
		}
	}
}

func (j *joiner) groupBy(label func(name string) string) [][]*source {
	return group(j.sources, func(src *source) string { return label(src.name) })
}

// byKind groups the files that hold the same variables.
func byKind(sources []*source) [][]*source {
	return group(sources, func(src *source) string {
		var kind strings.Builder
		for _, v := range src.serves {
			kind.WriteString(v.name + "\n")
		}
		return kind.String()
	})
}

func group(sources []*source, label func(*source) string) [][]*source {
	var groups [][]*source
	places := map[string]int{}
	for _, src := range sources {
		key := label(src)
		if _, ok := places[key]; !ok {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], src)
	}
	return groups
}
