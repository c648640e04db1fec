package table

import "slices"

// member is a value of an inner object in the first record. Its name is outer.inner.
type member struct {
	name, outer, inner string
	// key is the value as text, if the outer name is the key.
	key string
}

// noteMember records the current value, whose inner name starts at the given place.
func (j *jsonReader) noteMember(inner int) error {
	name := string(j.name)
	m := member{name: name, outer: name[:inner-1], inner: name[inner:]}
	if j.options.isKey(m.outer) {
		m.key = cleanKey(string(unquote(j.Bytes())))
	}
	j.members = append(j.members, m)
	return checkWidth(len(j.members))
}

// isFrame reports whether the one record is a table as pandas writes it by default:
// an object for each column, with the same labels of the rows in each. It returns their number.
func (j *jsonReader) isFrame() (runs int, ok bool) {
	all, o := j.members, j.options
	if len(all) == 0 || len(all) != len(j.places) {
		return 0, false
	}
	if runs = slices.IndexFunc(all, func(m member) bool { return m.outer != all[0].outer }); runs < 0 {
		runs = len(all)
	}
	asked, numbered, nameless := false, true, true
	for i, m := range all {
		if _, plain := j.places[m.name]; !plain || m.outer != all[i-i%runs].outer || m.inner != all[i%runs].inner {
			return 0, false
		}
		if i%runs == 0 {
			whole, part := o.Named(cleanName(m.outer)), o.Named(cleanName(m.name))
			if part && !whole {
				return 0, false // It is one run, with names such as inputs.x1.
			}
			asked, nameless = asked || whole && !part, nameless && isWhole(m.outer)
		}
		numbered = numbered && isWhole(m.inner)
	}
	// With numbers on both axes, it could also have an object for each row. The runs are then taken to outnumber the columns.
	return runs, len(all)%runs == 0 && (asked || numbered) && (!nameless || numbered && runs > len(all)/runs)
}

// byFrame reads such a table. A cell may be a list.
func (j *jsonReader) byFrame(runs int) (*Table, error) {
	t := &Table{}
	for cells := range slices.Chunk(j.members, runs) {
		b := Block{cleanName(cells[0].outer), 1}
		for _, m := range cells {
			b.Width = max(b.Width, j.widthOf(m))
		}
		t.Blocks = append(t.Blocks, b)
	}
	var err error
	if t.Rows, err = j.options.allocate(runs, t.Width()); err != nil {
		return nil, err
	}
	column := 0
	for k, b := range t.Blocks {
		key := t.Keys == nil && j.options.isKey(b.Name)
		for i, m := range j.members[k*runs:][:runs] {
			values, from := t.Rows[i][column:][:b.Width], j.places[m.name].column
			cell, text := j.table.Text[from]
			switch j.widthOf(m) {
			case 0:
				fillMissing(values)
				text = false
			case b.Width:
				copy(values, j.table.Rows[0][from:])
			default:
				return nil, errRagged(b.Name)
			}
			if text {
				t.noteText(column, i, cell.Text)
			}
			if key {
				t.Key, t.Keys = b.Name, append(t.Keys, m.key)
			}
		}
		column += b.Width
	}
	return t, nil
}

// widthOf returns the number of values in a member, which is 0 for null.
func (j *jsonReader) widthOf(m member) int {
	if block := j.places[m.name].block; block >= 0 {
		return j.table.Blocks[block].Width
	}
	return 0
}
