package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// readRows reads the lines from the first row on, strictly against the layout, until the next section or the end.
func (s *section) readRows() (next *section) {
	t, above := &s.table, map[string]bool{} // The lines above the rows recur where files were concatenated.
	for i, l := range s.lines[:s.first] {
		above[strings.TrimSpace(l.text)] = true
		if s.header.blocks != nil && i > s.header.at && l.cells == nil && !l.comment && (s.width == 1 || !isBare(l)) {
			t.Gaps = append(t.Gaps, l.number)
		}
	}
	recurs := func(l line) bool { // The comment below a comment may give other units.
		if known := above[strings.Trim(l.text, " \t\ufeff")]; !known || !l.comment {
			return known
		}
		below, _ := s.peek(1)
		return !below.comment || above[strings.TrimSpace(below.text)]
	}
	if s.header.err == nil {
		s.width = max(s.width, Width(s.header.blocks))
		s.numeric = append(s.numeric, make([]bool, s.width-len(s.numeric))...)
	}
	// No section starts before the line called checked. apart says that the line before is no row.
	checked, gaps, apart := s.lines[s.anchor].number, len(t.Gaps), false
	s.drop(s.first)
	for l, ok := s.at(0); ok; l, ok = s.at(0) {
		blank, plain, rows := l.cells == nil && !l.comment, l.numbers > 0 && l.words == 0, len(t.Rows)
		switch {
		case blank:
			t.Gaps = append(t.Gaps, l.number)
		case !plain && !s.closed && (l.words > 0 || apart || l.cells == nil) && recurs(l),
			s.closed && l.numbers > 0 && l.words > 1 && s.kind(l.cells[0]) == Text && s.kind(l.cells[1]) == Text &&
				s.words.statisticOf(l.cells[0]) == unnamed:
			t.Skipped.add(l.number) // The second is as Abaqus says at which node the minimum is.
		case plain || l.cells != nil && s.holdsValues(l):
			s.addRow(l)
		default:
			if l.number > checked {
				if next, checked = s.lookAhead(l); next != nil {
					t.Gaps = t.Gaps[:gaps]
					return next
				}
			}
			if len(l.cells) >= s.needed && len(l.cells) <= s.width && (s.Separator != " " || !apart) {
				s.addRow(l)
			} else {
				t.Skipped.add(l.number)
			}
		}
		if apart = len(t.Rows) == rows; !apart || blank && !isBare(l) {
			gaps = len(t.Gaps) // Bare lines at the end stand for no runs.
		}
		s.drop(1)
	}
	t.Gaps, t.Unended = t.Gaps[:gaps], s.unended && len(t.Lines) > 0 && t.Lines[len(t.Lines)-1] == s.parser.count
	return nil
}

func isBare(l line) bool { return strings.Trim(l.text, " ") == "" }

// holdsValues reports whether a line with words, or with no numbers, is a row whatever follows it.
func (s *section) holdsValues(l line) bool {
	if l.numbers == 0 {
		return len(l.cells) >= s.needed && len(l.cells) <= s.width && s.count(l, Text) == 0
	}
	return s.Separator != " " || len(l.cells) == s.width || l.numbers > l.words || s.count(l, Text) == 0 ||
		s.words.statisticOf(l.cells[0]) != unnamed
}

// lookAhead returns the section that starts at a comment or a line of words, if the rows below it have
// a header or a width of their own. Otherwise it returns the last line that needs no further look.
func (s *section) lookAhead(l line) (next *section, checked int) {
	names := s.header.blocks[:min(len(s.header.blocks), 8)]
	isNamed := func(b Block) bool { return strings.Contains(l.text, beforeUnit(b.Name)) }
	if l.cells == nil && (names != nil || len(s.table.Rows) > 1) && !slices.ContainsFunc(names, isNamed) {
		return nil, l.number // A comment is a header only if it is like the last, or if there has hardly been a table.
	}
	next = s.findSection(false)
	if next == nil || !next.hasNumbers() {
		return nil, s.ahead[len(s.ahead)-1].number
	}
	headed, misfit := next.header.blocks != nil && next.headings != nil, next.needed > s.width || next.width < s.needed
	titled := s.header.blocks == nil && len(s.table.Rows) == 1 && s.lines[s.first].words > 0
	if l.cells == nil && headed && (misfit || titled || s.shared(next, beforeUnit) > 0) ||
		l.cells != nil && (headed || misfit) {
		return next, 0
	}
	return nil, next.lines[next.anchor].number
}

func (s *section) addRow(l line) {
	t, row, filled := &s.table, l.cells, len(l.cells)
	for filled > 0 && IsEmpty(row[filled-1]) {
		filled--
	}
	isTotal := func(x float64) bool { return s.words.statisticOf(x) != unnamed }
	s.widest, s.fullest = max(s.widest, len(row)), max(s.fullest, filled)
	s.closed = s.Separator == " " && s.numeric[0] && isTotal(row[0])
	switch {
	case filled > s.width:
		t.Err = cmp.Or(t.Err, InvalidAt(l.number, "it has more values than the table's %d columns; "+
			"look for a stray separator, or exclude the file if it holds no samples", s.width))
	case len(row) < s.needed && slices.ContainsFunc(row, isTotal):
		t.Skipped.add(l.number)
	case len(row) < s.needed:
		s.limit = cmp.Or(s.limit, t.addRow(nil, l.number))
	default:
		for i, x := range row {
			if !isNumber(x) {
				row[i] = t.value(s.words.Word(x).Text, s.words.Number(x), s.words.Word(x).Kind)
			}
		}
		s.borrowed -= rowCost + len(row)
		if s.limit = cmp.Or(s.limit, s.options.reserve(0, max(s.width-len(row), 0)+t.cost())); s.limit == nil {
			s.limit = t.addRow(padded(row, s.width, empty)[:s.width], l.number)
		}
	}
}

// readings returns the rows under each heading, the likeliest first. The first row may be a heading too, since names
// can look like values, and pandas heads a frame without names with the numbers of its columns.
func (s *section) readings() []*Table {
	tables := []*Table{s.reading(s.header)}
	for _, h := range s.headings {
		if (h.at < s.first || h.at == s.first && len(s.table.Rows) > 1) &&
			(h.at != s.header.at || !slices.Equal(h.blocks, s.header.blocks)) {
			tables = append(tables, s.reading(h))
		}
	}
	first, below := s.lines[s.first], s.lines[s.first+1:]
	if len(s.table.Rows) < 2 || s.table.Rows[0] == nil || first.words > 0 || s.options.Header.Columns != nil {
		return tables
	}
	names := split(nil, first.text, s.Separator)
	fractions := slices.ContainsFunc(below, func(l line) bool {
		return l.cells != nil && strings.IndexByte(l.text, orPoint(s.mark)) >= 0
	})
	// Column numbers count from 0, or rise over a row that has no whole number.
	next := slices.IndexFunc(below, func(l line) bool { return l.cells != nil })
	counts, rises := columnNumbers(names)
	if !counts && (!rises || next < 0 || slices.ContainsFunc(split(nil, below[next].text, s.Separator), isWhole)) {
		return tables
	}
	t, unnamed := s.reading(heading{at: s.first, blocks: blocksOf(names)}), tables[0].Naming != Header
	if fractions { // They recur where frames were appended, and among fractions no run is spelt like them.
		same := func(x, y float64) bool { return x == y || IsEmpty(x) && IsEmpty(y) }
		t.Drop(func(i int) bool { return slices.EqualFunc(t.Rows[i], s.table.Rows[0], same) })
	}
	if unnamed && counts && (names[0] == "" || len(names) > 2 && fractions) {
		tables[0] = t
		return tables
	}
	tables[0].InDoubt = unnamed
	return append(tables, t)
}

// columnNumbers reports whether cells count from 0, after the empty name of an index if there is one, and whether they
// are whole numbers that rise or start again at 0, as the columns of frames do that were cut or joined.
func columnNumbers(cells []string) (counts, rises bool) {
	if len(cells) > 1 && cells[0] == "" {
		cells = cells[1:]
	}
	last, steps, counts := -1, 0, true
	for i, cell := range cells {
		n, err := strconv.Atoi(cell)
		if err != nil || n <= last && n != 0 {
			return false, false
		} else if i > 0 && n > last {
			steps++
		}
		last, counts = n, counts && cell == strconv.Itoa(i)
	}
	return counts, steps >= 2
}

// reading returns the rows under a heading, which has no blocks for none.
func (s *section) reading(h heading) *Table {
	t := s.table
	for i, l := range s.lines[:s.first] {
		if l.cells != nil && (i != h.at || h.blocks == nil) {
			t.Skipped.add(l.number)
		}
	}
	if h.blocks == nil {
		t.Blocks, t.Naming = []Block{{Width: s.width}}, Headerless
		if s.fullest < s.width && s.widest == s.width && len(t.Rows) > 1 {
			t.Blocks[0].Width-- // Every row ends in a separator.
		}
		if l := s.lines[max(s.first-1, 0)]; l.numbers == len(l.cells) && l.numbers > 0 && s.first > 0 {
			t.CutAbove = l.number
		}
		return &t
	}
	t.Blocks, t.HeaderLine, t.Hint, t.Err = slices.Clone(h.blocks), s.lines[h.at].number, "", cmp.Or(h.err, t.Err)
	if s.lines[h.at].comment {
		t.Naming = Comment
	} else if h.at == s.first && s.options.Header.Columns == nil {
		t.Drop(func(row int) bool { return t.Lines[row] == t.HeaderLine })
	}
	// Nothing shows which name of a header that is longer than every row has no column. A single row is cut short.
	names, named := Width(t.Blocks), Width(t.Blocks)
	for i := len(t.Blocks) - 1; i >= 0 && t.Blocks[i].Name == ""; i-- {
		named--
	}
	if named > s.widest && len(t.Rows) == 1 && named <= s.width {
		t.Rows = [][]float64{nil}
	} else if named > min(s.widest, s.width) || s.fullest > names {
		t.Err = cmp.Or(t.Err, errMisfit(t.HeaderLine, named, s.widest))
	}
	if t.Err == nil {
		t.Blocks = t.Blocks[:len(t.Blocks)-max(names-s.width, 0)]
		s.readUnits(&t, h.at)
	}
	return &t
}

// readUnits gives a table the units on the two lines below its header, or in one comment below a comment.
func (s *section) readUnits(t *Table, header int) {
	isValue := func(cell string) bool { return cell != "1" && kindOf(cell) == Number }
	for i := header + 1; i < s.first && i <= header+2; i++ {
		l := s.lines[i]
		if l.comment && (t.Naming != Comment || i > header+1) {
			break
		}
		cells, n := split(nil, uncommented(l.text), s.Separator), len(t.Blocks)
		if len(cells) > n || len(cells) < n && (s.Separator == " " || l.cells == nil || 2*len(cells) <= n) ||
			slices.ContainsFunc(cells, isValue) {
			continue
		}
		for k, cell := range cells {
			// A dash is no unit, and Fluent gives the names twice.
			unit, b := CleanName(strings.Trim(cell, `[]()"`)), &t.Blocks[k]
			if strings.Trim(unit, "-+=|:1") != "" && unit != b.Name {
				b.Unit, t.UnitsLine = strings.TrimSpace(b.Unit+" "+unit), cmp.Or(t.UnitsLine, l.number)
			}
		}
	}
}
