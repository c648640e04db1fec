package table

import (
	"bufio"
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// readText reads JSON, a Tecplot file, names and values, or delimited tables.
func readText(s *Stream, o Options) ([]*Table, error) {
	const sniffed = 512
	text := bufio.NewReaderSize(s.Text(), s.Size())
	start, _ := text.Peek(min(sniffed, text.Size()))
	switch lines := newLineReader(text); {
	case bytes.Count(start, []byte{0}) > len(start)/16:
		return nil, Invalid("it is not in a known format; if it is text in UTF-16, save it with a byte-order mark")
	case o.Prose:
		return only(readProse(lines, o))
	case jsonStart().Match(start):
		return readJSON(text, o)
	case o.Header.Line == 0 && o.Header.Columns == nil && isTecplot(lines):
		return only(readTecplot(lines, o))
	default:
		return readLines(lines, Dialect{}, o)
	}
}

// readLines reads tables in the given dialect, or in the one that the first lines show. They may be pairs too.
func readLines(lines *lineReader, d Dialect, o Options) ([]*Table, error) {
	var pairs *Table
	if o.Header.Line == 0 && o.Header.Columns == nil {
		var assigned bool
		if pairs, assigned = readPairs(lines, o); assigned {
			return only(pairs, lines.err())
		}
	}
	for l := range lines.all { // Whatever lies above a header that the user gave has no say.
		if l.number >= int(o.Header.Line) {
			break
		}
	}
	if d.Separator == "" {
		d = findDialect(sample(lines.peek), o.Decimal)
	}
	p := &parser{lineReader: lines, Dialect: d, options: o, mark: marks[d.Decimal]}
	p.words, p.kept = newWords(""), newWords("")
	tables := p.readTables()
	p.limit = cmp.Or(p.limit, o.reserve(0, -p.borrowed))
	if pairs != nil {
		pairs.Part, tables = tables[len(tables)-1].Part, append(tables, pairs)
	}
	return tables, cmp.Or(lines.err(), p.limit)
}

// sample returns enough of the next lines to show their layout. Once rows have begun it ends at their totals, and at
// words or a comment, where another table may start. A title with a number has spaces, and is unlike the line above.
func sample(peek func(i int) (line, bool)) (lines []line) {
	const enoughRows, fewRows, manyBytes, mostBytes = 50, 3, 32 << 10, 16 << 20
	var rows, rowBytes, allBytes int
	var above line
	for begun := false; rows < enoughRows && (rows < fewRows || rowBytes <= manyBytes) && len(lines) < maxHead; {
		l, ok := peek(len(lines))
		ends := l.numbers == 0 && (l.words > 0 || l.comment) || statisticOf(strings.TrimSpace(l.text)) != unnamed
		if !ok || begun && ends || rows > 0 && allBytes > mostBytes {
			break
		}
		if !l.comment && looksLikeRow(l.text) {
			rows, rowBytes = rows+1, rowBytes+len(l.text)
			headed := !strings.Contains(l.text, " ") && (above.comment || above.words == len(l.cells))
			again := l.numbers == above.numbers && l.words == above.words && l.text != above.text
			begun = begun || l.numbers > l.words || l.numbers > 0 && (headed || again)
		}
		lines, allBytes, above = append(lines, l), allBytes+len(l.text), l
	}
	return lines
}

// looksLikeRow reports whether digits make up much of a line that is not a setting.
func looksLikeRow(s string) bool {
	s = s[:min(len(s), 4<<10)]
	digits, letters := 0, 0
	for _, c := range []byte(s) {
		if c-'0' < 10 {
			digits++
		} else if c|0x20-'a' < 26 {
			letters++
		}
	}
	return digits > 0 && 8*digits > letters && !isSetting(s)
}

// isSetting reports whether a line gives one number a name, as in "steps = 100", and has no other.
func isSetting(s string) bool {
	if !strings.Contains(s, ": ") && !strings.Contains(s, " = ") {
		return false
	}
	at := strings.LastIndexAny(s, ":=")
	name := strings.FieldsFunc(s[:at], func(r rune) bool { return strings.ContainsRune(" \t;,|", r) })
	return kindOf(s[at+1:]) == Number && !slices.ContainsFunc(name,
		func(word string) bool { return kindOf(word) == Number })
}

// parser reads delimited text as a series of sections, each of which is some rows and the lines above them.
type parser struct {
	*lineReader
	Dialect
	options Options
	mark    byte
	// words are those of all lines, and kept those of the rows, so that no file holds its header twice.
	words, kept *Words
	// parsed counts the lines with cells, and limit is the one that ended them, if any.
	parsed int
	limit  error
	// borrowed counts the values that are reserved for lines other than rows, until the file has been read.
	borrowed int
	// fields and room are used again from line to line.
	fields []string
	room   []float64
}

// at is peek for a line with its cells. Among aligned columns, a setting is as good as a comment.
func (p *parser) at(i int) (line, bool) {
	l, ok := p.peek(i)
	l.comment = l.comment || l.cells == nil && p.Separator == " " && isSetting(l.text)
	if !ok || l.cells != nil || l.comment || strings.TrimLeft(l.text, p.Separator+" \t\"\x1a") == "" {
		return l, ok
	}
	p.fields = split(p.fields[:0], l.text, p.Separator)
	n := len(p.fields)
	cost := rowCost + n + p.words.cost()
	p.borrowed += cost
	if p.limit = cmp.Or(p.limit, checkWidth(n), p.options.reserve(0, cost)); p.limit != nil {
		return l, false
	}
	if p.parsed++; len(p.room) <= n { // Rows are allocated together, more at a time as there are more.
		p.room = make([]float64, max(min(p.parsed/2*n, 1<<15), n+1))
	}
	l.cells, p.room = p.room[:n:n], p.room[n:]
	for k, cell := range p.fields {
		x, kind := parseCell(cell, p.mark)
		if l.cells[k] = p.words.value(cell, x, kind); kind == Number || p.kind(l.cells[k]) == Number {
			l.numbers++
		} else if kind == Text {
			l.words++
		}
	}
	p.ahead[i] = l
	return l, true
}

// kind returns what a cell holds. A number with the wrong decimal mark counts as one, so that its row gets the error.
func (p *parser) kind(x float64) Kind {
	if word := p.words.Word(x); word.Kind != Text || !strings.ContainsAny(word.Text, ".,") {
		return word.Kind
	}
	return kindOf(p.words.Word(x).Text)
}

// readTables returns the readings of each table. A section whose header has most of the names of the one before it
// adds to that table. Any other starts a new one, as only a report in aligned columns may.
func (p *parser) readTables() (all []*Table) {
	const most = 1_000
	s, parts := p.findSection(p.options.Header.Line > 0), 0
	if s == nil || !s.hasNumbers() {
		// The file is most likely no table, but its lines may be categories, or runs that failed.
		if all = []*Table{{}}; len(p.ahead) >= maxHead {
			all[0].Err = Invalid("its first %d lines hold no numbers; exclude it, or give the line of its header",
				maxHead)
			return all
		}
	}
	var extents []Skipped
	for ; s != nil && (parts == 0 || p.options.Header.Line == 0); parts++ {
		if parts == most {
			return []*Table{{Err: Invalid("it has more than %d tables; give the line of one's header", most)}}
		}
		next := s.readRows()
		readings := s.readings()
		for t := readings[0]; next != nil && s.goesOnIn(next) && t.Err == nil; readings = readings[:1] {
			s, next = next, next.readRows()
			width, more := len(t.Blocks), s.readings()[0]
			if t.Err = t.extend(more, p.options.Budget); len(t.Blocks) > width {
				p.limit = cmp.Or(p.limit, t.countAddition(more.HeaderLine))
			}
		}
		for _, t := range readings {
			if t.Part = parts; next != nil && !s.closed && (p.Separator != " " || next.width == s.width) {
				l := next.lines[next.header.at]
				t.Err = cmp.Or(t.Err, InvalidAt(l.number, "%q is not a number for each column, and seems to start "+
					"another table; correct it, or keep one table in a file", Excerpt(l.text)))
			}
		}
		extent := readings[0].Skipped
		if lines := readings[0].Lines; len(lines) > 0 {
			extent.merge(Skipped{len(lines), lines[0], lines[len(lines)-1]})
		}
		all, extents, s = append(all, readings...), append(extents, extent), next
	}
	if s != nil {
		extents = append(extents, Skipped{len(s.lines), s.lines[0].number, s.lines[len(s.lines)-1].number})
	}
	for _, t := range all { // Each table tells of the others as lines that were passed over.
		for part, other := range extents {
			if part != t.Part {
				t.Skipped.merge(other)
			}
		}
	}
	return all
}

// extend adds the rows of a later section, whose columns are matched to the table's by name.
func (t *Table) extend(more *Table, budget *Budget) error {
	byName := map[string][]int{}
	for column, b := range t.Blocks {
		byName[b.Name] = append(byName[b.Name], column)
	}
	columns, width := make([]int, len(more.Blocks)), len(t.Blocks)
	for i, b := range more.Blocks {
		if len(byName[b.Name]) == 0 {
			byName[b.Name], t.Blocks = []int{len(t.Blocks)}, append(t.Blocks, b)
		}
		columns[i], byName[b.Name] = byName[b.Name][0], byName[b.Name][1:]
		own := &t.Blocks[columns[i]]
		if own.Unit = cmp.Or(own.Unit, b.Unit); UnitsDiffer(own.Unit, b.Unit) {
			return InvalidAt(more.UnitsLine, "it gives %q in %s, but the rows above have it in %s; "+
				"convert them to one unit", b.Name, b.Unit, own.Unit)
		}
	}
	err := cmp.Or(more.Err, budget.reserve(0, len(more.Rows)*len(t.Blocks)))
	if err == nil && len(t.Blocks) > width {
		err = t.widen(budget, empty)
	}
	for i := 0; i < len(more.Rows) && err == nil; i++ {
		var row []float64
		for k := 0; k < len(columns) && more.Rows[i] != nil; k++ {
			row = padded(row, len(t.Blocks), empty)
			row[columns[k]] = more.Rows[i][k]
		}
		err = t.addRow(row, more.Lines[i])
	}
	t.Gaps, t.Unended = append(t.Gaps, more.Gaps...), more.Unended
	t.Skipped.add(more.HeaderLine)
	t.Skipped.merge(more.Skipped)
	return err
}

// UnitsDiffer reports whether two units are both given, and are not the same. One may come with a description.
func UnitsDiffer(a, b string) bool {
	return a != "" && b != "" && !strings.HasSuffix(" "+a, " "+b) && !strings.HasSuffix(" "+b, " "+a)
}
