package samples

import (
	"math"
	"slices"

	"example.com/surrogate-operator/internal/samples/table"
)

// readField gives an output a field's column names, and its values in each row of the set, which are matched by
// position. The mesh is that of most runs. names holds the column names that other fields have.
func (r *reader) readField(v *variable, out *Output, names map[string]bool) error {
	longestFirst := slices.Clone(v.pieces)
	slices.SortStableFunc(longestFirst, func(p, q *piece) int { return q.length() - p.length() })
	usual := commonest(longestFirst, func(p *piece) (int, int) { return p.length(), len(p.runs) })
	if err := checkPlaces(usual); err != nil {
		return err
	}
	var early []string
	out.Values, out.Columns = make([][]float64, r.rows), usual.columnNames(names)
	for _, p := range v.pieces {
		if p.length() < usual.length() && usual.members != nil && width(p.spans) == width(usual.spans) &&
			p.count() == 1 {
			early = append(early, p.Name)
			continue
		} else if p.length() != usual.length() {
			r.blame(p.file, 0, "field %q has %d values in it, but %d in %s; every run must give it on the same mesh, "+
				"or along must name its coordinate", v.name, p.length(), usual.length(), usual.Name)
		} else if p.header != usual.header && p.Naming != table.Headerless && usual.Naming != table.Headerless {
			r.reorder(p, usual)
		}
		for run := 0; run < len(p.runs) && p.bad == nil; run++ {
			values, known := p.values(run), &out.Values[p.runs[run]]
			if *known == nil {
				*known = values
			} else if values != nil && !slices.EqualFunc(values, *known, agree) {
				return p.conflict(run)
			}
		}
	}
	r.noteEarly(v, early)
	return nil
}

// length returns the number of values that the piece gives a run.
func (p *piece) length() int { return len(p.rowsOf(0)) * width(p.spans) }

// checkPlaces refuses to match the rows of each run's file by position when they lie at different times or places.
func checkPlaces(usual *piece) error {
	const rounding = 1e-4
	if usual.members == nil || usual.Naming == table.Headerless {
		return nil
	}
	column := usual.coordinate(nil)
	if column == absent || slices.Contains(slices.Collect(columns(usual.spans)), column) {
		return nil
	}
	name, extent := usual.columnName(column), math.Abs(usual.value(len(usual.Rows)-1, column)-usual.value(0, column))
	for _, p := range usual.of.pieces {
		other := p.column(name)
		for row := 0; other != absent && p.members != nil && row < min(len(p.Rows), len(usual.Rows)); row++ {
			if x, y := p.value(row, other), usual.value(row, column); math.Abs(x-y) > rounding*extent {
				return table.Invalid("field %q: %s line %d is at %s %g, but the same row of %s is at %g; "+
					"set along to %q to resample the runs, or to %q to match their rows by position",
					p.of.name, p.Name, p.Line(row), name, x, usual.Name, y, name, byPosition)
			}
		}
	}
	return nil
}

// reorder puts a piece's columns in the order that the usual one has their names in.
func (r *reader) reorder(p, usual *piece) {
	byName := map[string][]int{}
	for column := range columns(p.spans) {
		name := fold(p.columnName(column))
		byName[name] = append(byName[name], column)
	}
	var spans []span
	for column := range columns(usual.spans) {
		name := fold(usual.columnName(column))
		if len(byName[name]) == 0 {
			r.blame(p.file, 0, "field %q has the column %q in %s, but not here; "+
				"every run must give it on the same mesh", p.of.name, usual.columnName(column), usual.Name)
			return
		}
		spans, byName[name] = extend(spans, byName[name][0], byName[name][0]+1), byName[name][1:]
	}
	p.spans = spans
}

// values returns the field in one of the file's runs, or nil if a row was cut short.
// It uses the table's memory where it can, so that a large field is never held twice.
func (p *piece) values(run int) []float64 {
	rows := p.rowsOf(run)
	if slices.ContainsFunc(rows, func(row int) bool { return p.Rows[row] == nil }) {
		return nil
	} else if len(rows) == 1 && len(p.spans) == 1 && !p.shared {
		if own := slices.Clip(p.Rows[rows[0]][p.first() : p.last()+1]); !slices.ContainsFunc(own, math.IsNaN) {
			return own
		}
	}
	values := make([]float64, 0, p.length())
	for _, row := range rows {
		for column := range columns(p.spans) {
			values = append(values, p.value(row, column))
		}
	}
	return values
}

// columnNames returns the names that the file gives a field's values, if it names each and they are not taken.
// Otherwise it numbers them after the field.
func (p *piece) columnNames(taken map[string]bool) (names []string) {
	for column := range columns(p.spans) {
		name := p.columnName(column)
		if p.members != nil || p.Naming == table.Headerless || taken[name] || name == "" {
			return mapped(series(0, p.length()), table.Block{Name: p.of.name, Width: p.length()}.ColumnName)
		}
		taken[name], names = true, append(names, name)
	}
	return names
}
