package table

import (
	"cmp"
	"slices"
)

// records builds a table of rows that name their own values, so that any row may bring a new name or a longer list.
// It stops growing at the first limit, which err then holds.
type records struct {
	Table
	options Options
	err     error
	// slots holds, for each block, the places of its values in a row while the table is built. There are size of them.
	slots  [][]int32
	size   int
	byName map[string]int
	row    []float64
	// named counts the blocks that the rows before the current one have.
	named int
}

func newRecords(w *Words, o Options) *records {
	return &records{Table: Table{Words: w}, options: o, byName: map[string]int{}}
}

// has reports whether the current row has a value under a name.
func (r *records) has(name string) bool {
	i, known := r.byName[name]
	return known && int(r.slots[i][0]) < len(r.row) && !IsPadding(r.row[r.slots[i][0]])
}

// put gives the current row a value or a list under a name.
func (r *records) put(name string, values ...float64) {
	if r.err = cmp.Or(r.err, checkWidth(r.size)); r.err != nil {
		return
	}
	i, known := r.byName[name]
	if !known {
		i, r.byName[name] = len(r.Blocks), len(r.Blocks)
		r.Blocks, r.slots = append(r.Blocks, Block{Name: CleanName(name)}), append(r.slots, nil)
	}
	for b := &r.Blocks[i]; b.Width < max(len(values), 1); b.Width++ {
		r.slots[i], r.size = append(r.slots[i], int32(r.size)), r.size+1
	}
	r.row = padded(r.row, r.size, padding)
	for k, x := range values {
		r.row[r.slots[i][k]] = x
	}
}

func (r *records) endRow(line int) {
	if len(r.Blocks) > r.named {
		r.err, r.named = cmp.Or(r.err, r.countAddition(line)), len(r.Blocks)
	}
	if r.err = cmp.Or(r.err, r.options.reserve(1, len(r.row)+r.cost())); r.err == nil {
		r.err = r.addRow(append([]float64{}, r.row...), line)
	}
	r.row = r.row[:0]
}

// finish puts the values of each block side by side.
func (r *records) finish() *Table {
	if r.err = cmp.Or(r.err, r.widen(r.options.Budget, padding)); r.err != nil {
		return nil
	}
	for _, row := range r.Rows {
		r.row = append(r.row[:0], row...)
		for _, slots := range r.slots {
			for k, slot := range slots {
				row[k] = r.row[slot]
			}
			if length := slices.IndexFunc(row[:len(slots)], IsPadding); length >= 0 {
				r.endList(row[:len(slots)], length)
			}
			row = row[len(slots):]
		}
	}
	if len(r.Blocks) == 1 && r.Blocks[0].Name == "" {
		r.Naming = Headerless
	}
	return &r.Table
}

// endList fills a block beyond a list of the given length. One mark of no value stands for a whole list.
func (w *Words) endList(block []float64, length int) {
	if length == 0 || length == 1 && w.Word(block[0]).Kind == Missing {
		padded(block[:length], len(block), empty)
	} else if length < len(block) {
		w.HasText = true
		padded(block[:length], len(block), padding)
	}
}
