package table

import (
	"slices"
	"strconv"
	"strings"
)

// findNumbered deals with a first row that may be a header of column numbers, as pandas writes for a frame without names.
// It makes the row the header if that is certain, and otherwise marks the doubt.
func (l *layout) findNumbered(lines []line, o *Options) {
	first := lines[l.first].text
	cells := l.split(first)
	if !isRange(cells) && !ascends(cells) {
		return
	}
	below := slices.DeleteFunc(slices.Clone(lines[l.first+1:]), func(next line) bool { return l.isBlank(next.text) || isComment(next.text) })
	if len(below) == 0 {
		return
	}
	fractions := slices.ContainsFunc(below, l.hasMark)
	switch counts := isRange(cells); {
	case !counts && slices.ContainsFunc(l.split(below[0].text), isWhole): // The runs have whole numbers too.
	case l.asks(first, o), counts && (cells[0] == "" || len(cells) > 2 && fractions):
		l.header, l.first = l.first, l.first+1
		if l.names, _ = l.namesOf(first, false, o); fractions {
			l.again = first
		}
	default:
		l.inDoubt = true
	}
}

func (d dialect) hasMark(l line) bool { return strings.IndexByte(l.text, orPoint(d.mark)) >= 0 }

func isWhole(cell string) bool { return cell != "" && strings.Trim(cell, "0123456789") == "" }

// isRange reports whether cells are 0, 1, 2 and so on, after the empty name of an index if there is one.
func isRange(cells []string) bool {
	if len(cells) > 1 && cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// ascends reports whether cells are whole numbers that rise or start again at 0, as the columns of frames do that were cut or joined.
func ascends(cells []string) bool {
	last, rises := -1, 0
	for _, cell := range cells {
		n, err := strconv.Atoi(cell)
		if err != nil || n <= last && n != 0 {
			return false
		}
		if last >= 0 && n > last {
			rises++
		}
		last = n
	}
	return rises >= 2
}

// DropFirstRow takes a first row that was in doubt for a header.
func (t *Table) DropFirstRow() {
	t.Rows, t.Lines, t.InDoubt = t.Rows[1:], t.Lines[1:], false
	for i := range t.Blanks {
		t.Blanks[i].Above--
	}
	for column, cell := range t.Text {
		t.Text[column] = Cell{cell.Row - 1, cell.Text}
	}
}
