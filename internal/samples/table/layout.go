package table

import (
	"slices"
	"strings"
)

// layout is what the first lines of a text file show of its table.
type layout struct {
	dialect
	// names is nil for a file with no header.
	names []string
	// numeric says which columns mostly hold numbers.
	numeric []bool
	// width is the number of cells in a row, and a row with fewer than needed is cut short.
	width, needed int
	// header is the header's place among the lines, or -1, and first is that of the first row.
	header, first int
	// indexed says that the first column counts the rows, or labels them as R does.
	indexed bool
	// inDoubt says that the first row may be a header.
	inDoubt bool
	// again is a header of numbers, unless a row could be spelled like it. It recurs where frames were appended.
	again string
	// hint says why a comment with a name that is asked for is not the header.
	hint string
}

// findLayout finds the header and the first row among a file's first lines. It returns nil if they hold no table.
func findLayout(lines []line, d dialect, o *Options) (*layout, error) {
	shapes := d.shapesOf(lines)
	numeric := numericColumns(shapes)
	if numeric == nil {
		return nil, nil
	}
	if err := checkWidth(len(numeric)); err != nil {
		return nil, err
	}
	l := &layout{dialect: d, numeric: numeric, width: len(numeric), needed: len(numeric), header: -1}
	for d.separator != ' ' && !numeric[l.needed-1] {
		l.needed--
	}
	l.first = l.cleanRow(lines, shapes, o)
	l.indexed = !d.grid && isIndexed(d, lines[l.first:])
	// The first runs may have failed. Only a name that is asked for makes a header of a word such as "error".
	for ; l.first > 0; l.first-- {
		s, above := shapes[l.first-1], lines[l.first-1].text
		failed, cut := s.count(missing) == l.width && l.isRow(above, s, o), o.EveryRow && s.count(number) == len(s)
		typo := o.Positional && len(s) == l.width && l.misfits(s) > 0 && l.misfits(s) < s.count(number)
		if s == nil || !failed && !cut && !typo || l.asks(above, o) || len(s) > 1 && isRange(d.split(above)) {
			break
		}
	}
	if err := l.findHeader(lines[:l.first], shapes, o); err != nil {
		return nil, err
	}
	// What was found may be only a title.
	if l.header < 0 || !slices.ContainsFunc(l.names, o.Named) && (isComment(lines[l.header].text) || l.asks(lines[l.first].text, o)) {
		l.findNumbered(lines, o)
	}
	if l.header >= 0 {
		l.startBelowHeader(lines, shapes, o)
		l.width = len(l.names)
	} else if l.trailsSeparator(lines[l.first:]) && (!o.Positional || o.EveryRow) { // A last column that is asked for may have failed.
		l.width--
	}
	if d.grid {
		l.needed = 1
	}
	return l, nil
}

// trailsSeparator reports whether there are several rows, and each ends in a separator.
func (l *layout) trailsSeparator(rows []line) bool {
	return l.needed < l.width && len(rows) > 1 && !slices.ContainsFunc(rows, func(row line) bool {
		s := strings.TrimRight(row.text, " ")
		return s != "" && !isComment(s) && s[len(s)-1] != l.separator
	})
}

// misfits counts the cells of text in columns of numbers.
func (l *layout) misfits(s shape) (n int) {
	for i, k := range s[:min(len(s), len(l.numeric))] {
		if l.numeric[i] && k == text {
			n++
		}
	}
	return n
}

// asks reports whether a line has a name that the caller asks for.
func (l *layout) asks(s string, o *Options) bool {
	return slices.ContainsFunc(l.split(s), func(cell string) bool { return cell != "" && o.Named(cleanName(cell)) })
}

// cleanRow returns the place of the first row that has numbers, and no text where they belong.
func (l *layout) cleanRow(lines []line, shapes []shape, o *Options) int {
	from := func(start int) int {
		if i := slices.IndexFunc(shapes[start:], func(s shape) bool { return len(s) >= l.needed && s.count(number) > 0 && l.misfits(s) == 0 }); i >= 0 {
			return start + i
		}
		return len(lines) - 1
	}
	clean := from(0)
	// Above the header, a setting such as "Re,1000,," looks like a row with gaps.
	full := 0
	for _, numeric := range l.numeric {
		if numeric {
			full++
		}
	}
	for i, s := range shapes {
		if l.misfits(s) > 0 && l.asks(lines[i].text, o) {
			clean = max(clean, from(i))
			break
		}
		if i >= clean && s.count(number) >= full {
			break
		}
	}
	return clean
}

// startBelowHeader moves the first row up to the header, or to the lines of units or descriptions that follow it.
func (l *layout) startBelowHeader(lines []line, shapes []shape, o *Options) {
	for i := l.header + 1; i < l.first; i++ {
		if shapes[i] != nil && l.isRow(lines[i].text, shapes[i], o) {
			l.first = i
		}
	}
	// Empty cells may stand for a failed run, here as between the rows.
	for l.isBlank(lines[l.first-1].text) && (l.width == 1 || !isBare(lines[l.first-1].text)) {
		l.first--
	}
}

// isRow tells a row with a typing error or with no results from a line of units, in which the only number is 1.
func (l *layout) isRow(s string, kinds shape, o *Options) bool {
	var values strings.Builder
	for i, cell := range l.split(s) {
		if i < len(l.numeric) && l.numeric[i] {
			if values.WriteString(cell); kinds[i] == number && cell != "1" {
				return true
			}
		}
	}
	if misfits := l.misfits(kinds); misfits > 0 {
		return misfits < kinds.count(number) || o.EveryRow && misfits == kinds.count(number)
	}
	return l.width == 1 || values.Len() == 0 || !isRule(values.String())
}

func isBare(s string) bool { return strings.Trim(s, " ") == "" }

// isRule reports whether a line has only dashes, which underline a header or stand for no units.
func isRule(s string) bool { return strings.Trim(s, "-+|:,; \t\"") == "" }

// isIndexed reports whether the rows start with their count, or with a label in quotes before numbers that have none.
func isIndexed(d dialect, lines []line) bool {
	const shown = 3
	if s := lines[0].text; strings.HasPrefix(s, `"`) && !strings.HasSuffix(s, `"`) {
		return true
	}
	var cells string
	for _, l := range lines[:min(len(lines), shown)] {
		cell, _ := d.cell(l.text, 0)
		cells += cell + " "
	}
	return cells == "0 1 2 " || cells == "1 2 3 "
}
