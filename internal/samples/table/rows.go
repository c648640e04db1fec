package table

import (
	"math"
	"runtime"
	"slices"
	"strings"
)

// part is a stretch of a text file's table.
type part struct {
	Table
	labels []label
	// widest is the most cells that a row had.
	widest int
}

// rowParser reads the lines below a header. It is safe for concurrent use.
type rowParser struct {
	*layout
	options *Options
	// key is the column whose cells are kept as text, or -1.
	key int
}

func (p *rowParser) newTable() *part {
	t := &part{Table: Table{Blocks: make([]Block, len(p.names))}}
	for i, name := range p.names {
		t.Blocks[i] = Block{name, 1}
	}
	if p.names == nil {
		t.Blocks, t.Headerless, t.InDoubt, t.Hint = []Block{{Width: p.width}}, true, p.inDoubt, p.hint
	}
	if p.key >= 0 {
		t.Key = p.names[p.key]
	}
	return t
}

// parseAll adds the given lines and all that follow them. It parses batches concurrently, and adds them in order.
func (p *rowParser) parseAll(t *part, lines []line, reader *lineReader) error {
	if err := p.parse(t, lines); err != nil {
		return err
	}
	type batch struct {
		part
		lines  []line
		buffer []byte
		done   chan error
	}
	var queue []*batch
	var err error
	for len(queue) > 0 || !reader.done && err == nil {
		b := &batch{done: make(chan error, 1)}
		if len(queue) > min(runtime.GOMAXPROCS(0), 8) || reader.done || err != nil {
			// The oldest batch is not the newest, so its buffer does not hold the reader's rest.
			b, queue = queue[0], queue[1:]
			if failure := <-b.done; failure != nil {
				return failure
			}
			if t.add(&b.part); err == nil {
				err = CheckRows(len(t.Rows))
			}
			b.part = part{Table: Table{Rows: b.Rows[:0], Lines: b.Lines[:0]}}
		}
		if !reader.done && err == nil {
			b.lines, b.buffer, err = reader.next(b.lines, b.buffer)
			queue = append(queue, b)
			go func() { b.done <- p.parse(&b.part, b.lines) }()
		}
	}
	return err
}

func (t *part) add(next *part) {
	above := len(t.Rows)
	if cap(t.Rows)-above < len(next.Rows) { // On its own, append grows a long slice by only a quarter.
		t.Rows, t.Lines = slices.Grow(t.Rows, above), slices.Grow(t.Lines, above)
	}
	t.Rows, t.Lines = append(t.Rows, next.Rows...), append(t.Lines, next.Lines...)
	t.Keys, t.Skipped = append(t.Keys, next.Keys...), append(t.Skipped, next.Skipped...)
	for _, blank := range next.Blanks {
		t.Blanks = append(t.Blanks, Blank{int32(above) + blank.Above, blank.Bare})
	}
	for _, l := range next.labels {
		t.labels = append(t.labels, label{above + l.row, l.column, l.statistic})
	}
	t.widest = max(t.widest, next.widest)
	for column, cell := range next.Text {
		t.noteText(column, above+cell.Row, cell.Text)
	}
}

func (p *rowParser) parse(t *part, lines []line) error {
	// A row of n cells has n - 1 separators, so short lines cannot make the table much larger than the file.
	full, shortest := 0, max(p.needed-1, 1)
	for _, l := range lines {
		if len(l.text) >= shortest {
			full++
		}
	}
	if err := p.options.reserve(0, full*p.width); err != nil {
		return err
	}
	values, before := make([]float64, full*p.width), len(t.Rows)
	for _, l := range lines {
		switch {
		case p.isBlank(l.text):
			t.Blanks = append(t.Blanks, Blank{int32(len(t.Rows)), isBare(l.text)})
		case l.text == p.again:
			t.Skipped = append(t.Skipped, l.number)
		case isComment(l.text):
			if p.reordersHeader(l.text) {
				return invalid("line %d names the columns in another order than the header does; put the rows below it in a file of their own", l.number)
			}
			t.Skipped = append(t.Skipped, l.number)
		default:
			var row []float64
			if len(l.text) >= shortest {
				row, values = values[:p.width:p.width], values[p.width:]
			}
			if err := p.parseRow(t, row, l); err != nil {
				return err
			}
		}
	}
	return p.options.reserve(len(t.Rows)-before, 0)
}

// parseRow adds a line to the table, with its values in the given row, which is nil for a line too short to fill it.
func (p *rowParser) parseRow(t *part, row []float64, l line) error {
	s, mark := l.text, orPoint(p.mark)
	type textCell struct {
		column int
		text   string
	}
	texts, key := make([]textCell, 0, 8), ""
	column, numbers := 0, 0
	for i := 0; i <= len(s); column++ {
		i = p.skipSpace(s, i)
		if x, length := scanNumber(s[i:], mark); length > 0 && column < len(row) && column != p.key && p.separator != mark {
			if next, ok := p.after(s, i+length); ok {
				row[column], i, numbers = x, next, numbers+1
				continue
			}
		}
		var cell string
		if cell, i = p.cell(s, i); column >= p.needed && strings.HasPrefix(cell, "#") && (column >= p.width || cell == "#") {
			break
		}
		x, k := parseCell(cell, p.mark)
		if k == number {
			numbers++
		}
		switch {
		case column < len(row):
			if row[column] = x; k == text {
				texts = append(texts, textCell{column, cell})
			}
		case column >= p.width && cell != "" && numbers > 0 && (!p.grid || p.names == nil):
			return invalid("line %d has more values than the table's %d columns; look for a stray separator, or leave the file out if it holds no samples", l.number, p.width)
		}
		if column == p.key {
			key = strings.Clone(cleanKey(cell))
		}
	}
	switch {
	case numbers == 0 && (column < p.needed || column > p.width), len(texts) > 0 && p.repeatsHeader(s):
		t.Skipped = append(t.Skipped, l.number)
		return nil
	case column < p.needed:
		row = nil
	default:
		fillMissing(row[min(column, len(row)):])
		for _, cell := range texts {
			t.noteText(cell.column, len(t.Rows), cell.text)
		}
	}
	for _, cell := range texts {
		if t.noteLabel(cell.column, cell.text) {
			break
		}
	}
	t.Rows, t.Lines, t.widest = append(t.Rows, row), append(t.Lines, l.number), max(t.widest, column)
	if p.key >= 0 {
		t.Keys = append(t.Keys, key)
	}
	return nil
}

func isNumber(x float64) bool { return !math.IsNaN(x) }

// repeatsHeader reports whether a line is the header again, as it is in files that were concatenated.
func (p *rowParser) repeatsHeader(s string) bool {
	i := 0
	for _, name := range p.names {
		if i > len(s) {
			return false
		}
		var cell string
		if cell, i = p.cell(s, i); cleanName(strings.Trim(cell, "\ufeff\"")) != name {
			return false
		}
	}
	return p.names != nil
}

// reordersHeader reports whether a comment has the header's names in another order.
func (p *rowParser) reordersHeader(comment string) bool {
	if p.names == nil || !strings.Contains(comment, p.names[len(p.names)-1]) {
		return false
	}
	names, _ := p.namesOf(comment, true, p.options)
	return !slices.Equal(names, p.names) && slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(p.names)))
}

// checkNames refuses a header that is longer than every row, since nothing shows which name has no column.
// A single row is taken to be cut short.
func (p *rowParser) checkNames(t *part, header int32) error {
	named := len(p.names)
	for named > 0 && p.names[named-1] == "" {
		named--
	}
	switch {
	case p.grid || t.widest >= named || len(t.Rows) == 0:
		return nil
	case len(t.Rows) == 1:
		t.Rows[0] = nil
		return nil
	default:
		return errMisfit(header, named, t.widest)
	}
}
