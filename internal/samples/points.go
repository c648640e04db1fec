package samples

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/samples/table"
)

// ReadPoints returns the points (rows) in a file, with a column for each of the named inputs.
// Other columns are ignored, and a file without a header must have just those, in order.
// Every row must have every input, so that the answers line up with the rows. The file is opened once.
//
// A column follows for each optional name, with NaN where the file gives no value.
func ReadPoints(ctx context.Context, file File, names []string, optional ...string) (*mat.Dense, error) {
	o := asking(slices.Concat(names, optional), "")
	o.Positional, o.EveryRow = true, true
	t, err := readTable(ctx, file, o)
	if err != nil {
		return nil, err
	}
	if len(t.Rows) == 0 {
		return nil, invalid("%s has no rows of numbers; give a row for each point, under a header with %s", file.Name, List(names))
	}
	if t.Vector && len(names) == 1 {
		t.Stand()
	}
	src := &source{name: file.Name, Table: t, header: newHeader(t.Blocks)}
	if t.InDoubt {
		return nil, src.errInDoubt()
	}
	places, err := src.locate(names, optional)
	if err != nil {
		return nil, err
	}
	points := mat.NewDense(len(t.Rows), len(places), nil)
	for i := range t.Rows {
		point := points.RawRowView(i)
		for k, column := range places {
			if column == absent {
				point[k] = math.NaN()
			} else if point[k] = src.value(i, column); math.IsNaN(point[k]) && k < len(names) {
				return nil, invalid("%s, %s: the row is cut short, or its %q is missing or not finite; fill it in, or remove the row", file.Name, t.Place(i), names[k])
			}
		}
	}
	return points, nil
}

const absent = -1

// locate returns the column of each name, and then of each optional one, which may be absent.
func (s *source) locate(names, optional []string) ([]int, error) {
	if s.Headerless {
		if s.size() != len(names) {
			return nil, invalid("%s has %d columns and no header, but the model has %d inputs; add a header with %s", s.name, s.size(), len(names), List(names))
		}
		blocks := make([]table.Block, len(names))
		for k, name := range names {
			blocks[k] = table.Block{Name: name, Width: 1}
		}
		s.header = newHeader(blocks)
	}
	all := slices.Concat(names, optional)
	// A column that is spelled exactly as one input is not a loose match for another.
	exact, loose, wanted := map[string][]int{}, map[string][]int{}, map[string]bool{}
	for _, name := range all {
		wanted[name] = true
	}
	for column := range s.size() {
		if name := s.columnName(column); wanted[name] {
			exact[name] = append(exact[name], column)
		} else {
			loose[fold(name)] = append(loose[fold(name)], column)
		}
	}
	places := make([]int, len(all))
	for k, name := range all {
		found := exact[name]
		if found == nil {
			found = loose[fold(name)]
		}
		switch {
		case found == nil && k >= len(names):
			places[k] = absent
			continue
		case found == nil:
			return nil, invalid("%s has no column for the input %q; it has %s", s.name, name, s.describe())
		case len(found) > 1:
			return nil, invalid("%s: two columns are named %q; rename one", s.name, name)
		}
		if err := s.checkText(found[0]); err != nil {
			return nil, err
		}
		places[k] = found[0]
	}
	return places, nil
}
