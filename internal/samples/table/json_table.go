package table

import "slices"

// jsonArray is the outer axis of an array, whose elements may be the runs.
type jsonArray struct {
	// length counts the elements, and width the values in the first.
	length, width int
	ragged        bool
	// textAt is the element that holds the first text.
	textAt int
	// keys are the elements, if the array is the key.
	keys []string
}

// endElement counts an element, at whose end the array has so many values.
func (a *jsonArray) endElement(values int) {
	if a.length++; a.length == 1 {
		a.width = values
	}
	a.ragged = a.ragged || values != a.length*a.width
}

// finish makes a table of the records.
func (j *jsonReader) finish() (*Table, error) {
	t := &j.table
	// A name that never had a value is a column all the same.
	var empty []string
	for name, at := range j.places {
		if at.block < 0 {
			empty = append(empty, cleanName(name))
		}
	}
	slices.Sort(empty)
	for _, name := range empty {
		t.Blocks = append(t.Blocks, Block{name, 1})
	}
	width, lacking := t.Width(), 0
	for _, row := range t.Rows {
		lacking += width - len(row)
	}
	if err := j.options.reserve(0, lacking); err != nil {
		return nil, err
	}
	for i, row := range t.Rows {
		t.Rows[i] = padded(row, width)
	}
	t.Headerless = len(t.Blocks) == 1 && t.Blocks[0].Name == ""
	if len(t.Rows) > 1 && t.Lines[0] == t.Lines[1] {
		t.Lines = nil
	}
	if len(t.Rows) != 1 || len(t.Blocks) == 0 {
		return t, nil
	}
	if runs, ok := j.isFrame(); ok {
		return j.byFrame(runs)
	}
	if !t.Headerless && len(j.members)+len(j.arrays) > 0 {
		t.Hint = `its one JSON object is read as one run; from pandas, save a table with orient="records"`
	}
	first := j.arrays[t.Blocks[0].Name]
	if first == nil || first.length < 2 {
		return t, nil
	}
	if j.bare && t.Text == nil {
		t.Vector, t.Lines = true, nil
	}
	if len(t.Blocks) > 1 && !slices.ContainsFunc(t.Blocks, func(b Block) bool { return j.arrays[b.Name] == nil || j.arrays[b.Name].length != first.length }) {
		return j.byColumns(first.length)
	}
	return t, nil
}

// byColumns reads one object whose members are all arrays with an element for each run.
func (j *jsonReader) byColumns(runs int) (*Table, error) {
	t := &Table{}
	for _, b := range j.table.Blocks {
		a := j.arrays[b.Name]
		if a.ragged || a.width*runs != b.Width {
			return nil, errRagged(b.Name)
		}
		if t.Blocks = append(t.Blocks, Block{b.Name, a.width}); t.Keys == nil && len(a.keys) == runs {
			t.Key, t.Keys = b.Name, a.keys
		}
	}
	var err error
	if t.Rows, err = j.options.allocate(runs, t.Width()); err != nil {
		return nil, err
	}
	column := 0
	for _, b := range t.Blocks {
		if cell, ok := j.table.Text[column*runs]; ok {
			t.noteText(column, j.arrays[b.Name].textAt, cell.Text)
		}
		for i, row := range t.Rows {
			copy(row[column:column+b.Width], j.table.Rows[0][column*runs+i*b.Width:])
		}
		column += b.Width
	}
	return t, nil
}

func errRagged(name string) error {
	return invalid("the lists in %q differ in length; give every run as many values, with NaN where it failed", excerpt(name))
}
