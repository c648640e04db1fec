package table

import (
	"maps"
	"slices"
)

// label is a cell that calls its row a statistic of the others. The row may be a run all the same.
type label struct {
	row, column int
	statistic
}

// noteLabel records the row that is about to be added, if a cell of it starts with the name of a statistic.
func (t *part) noteLabel(column int, cell string) bool {
	s := statisticOf(cell)
	if s != unnamed {
		t.labels = append(t.labels, label{len(t.Rows), column, s})
	}
	return s != unnamed
}

// dropSummaries removes the totals and averages at the foot of the table, and refuses one among the runs.
func (t *part) dropSummaries(o *Options) error {
	// More labels than this are the names of cases, and their rows count among the runs.
	const most = 12
	runs, labels := t.Rows, t.labels[max(len(t.labels)-most, 0):]
	if len(t.labels) > 0 && len(t.labels) <= most {
		runs = slices.Clone(runs)
		for _, l := range labels {
			runs[l.row] = nil
		}
	}
	foot := len(t.Rows)
	for _, l := range slices.Backward(labels) {
		if l.row == foot-1 {
			foot--
		}
	}
	for _, l := range labels {
		switch {
		case o.EveryRow && (l.statistic == mean || l.statistic == extreme): // These are points that may well be asked about.
		case l.row < foot && l.statistic != extreme && l.describes(t.Rows[l.row], runs):
			return invalid("%s holds a total or a statistic of the other rows, and is no run; remove it, or move it below them", t.Place(l.row))
		case l.row >= foot && (t.isOutOfPlace(l, foot) || l.describes(t.Rows[l.row], runs[:l.row])):
			t.cut(l.row)
			return nil
		case l.row >= foot && (l.statistic == total || l.statistic == mean) && len(t.labels) <= most:
			t.Kept = append(t.Kept, t.Lines[l.row])
		}
	}
	return nil
}

// dropUnlabelled removes a last row that is the sum or the mean of the others, whatever it is called.
func (t *part) dropUnlabelled() {
	const fewest = 5
	if last := len(t.Rows) - 1; last >= fewest && unnamed.describes(t.Rows[last], t.Rows[:last]) {
		t.cut(last)
	}
}

// isOutOfPlace reports whether a label starts its row, where the runs above the foot have a number.
func (t *part) isOutOfPlace(l label, foot int) bool {
	return l.statistic != extreme && foot > 0 && t.Rows[foot-1] != nil && isNumber(t.Rows[foot-1][l.column]) &&
		(t.Rows[l.row] == nil || !slices.ContainsFunc(t.Rows[l.row][:l.column], isNumber))
}

// cut passes over the rows from the given one on.
func (t *part) cut(rows int) {
	t.Skipped = append(t.Skipped, t.Lines[rows:]...)
	slices.Sort(t.Skipped)
	t.Rows, t.Lines, t.Keys = t.Rows[:rows], t.Lines[:rows], t.Keys[:min(rows, len(t.Keys))]
	t.Blanks = slices.DeleteFunc(t.Blanks, func(b Blank) bool { return int(b.Above) > rows })
	maps.DeleteFunc(t.Text, func(_ int, cell Cell) bool { return cell.Row >= rows })
}
