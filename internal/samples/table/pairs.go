package table

import (
	"cmp"
	"slices"
	"strings"
)

// leader matches a name and a value with a row of dots between them, of which a long name leaves one.
var leader = Pattern(`^(?:(.*?[^. ])[. ]*\.\.[. ]*|(.*\pL)\. +) ([-+]?\.?\w\S*)$`)

// cutPair cuts a line such as "x1 = 0.5", "x1: 0.5", "x1.... 0.5", "x1,0.5", or "0.5 x1" as Dakota writes. The name is
// empty for any other. assigned says that a sign joins the two; without one, the line may be a row with a label.
func cutPair(s string) (name, value string, assigned bool) {
	if len(s) > maxName {
		return "", "", false
	}
	s, _, _ = strings.Cut(strings.TrimSpace(s), " #")
	s, _, _ = strings.Cut(s, " !")
	if name, value, assigned = strings.Cut(s, "="); !assigned {
		name, value, assigned = strings.Cut(s, ": ")
	}
	if !assigned && (strings.Contains(s, "..") || strings.Contains(s, ".  ")) {
		if match := leader().FindStringSubmatch(s); match != nil {
			name, value, assigned = match[1]+match[2], match[3], true
		}
	}
	if !assigned {
		var cells []string
		for _, separator := range []string{";", "\t", ",", " "} {
			if cells = split(nil, s, separator); len(cells) > 1 {
				break
			}
		}
		if len(cells) != 2 {
			return "", "", false
		}
		if name, value = cells[0], cells[1]; kindOf(name) != Text && !strings.ContainsAny(s, ",;") {
			name, value = value, name
		}
	}
	if kindOf(name) != Text || strings.ContainsAny(strings.TrimSpace(name), ";\t") ||
		assigned && strings.Contains(name, ",") {
		return "", "", false
	}
	return CleanName(name), strings.Trim(value, " \t;,\"'"), assigned
}

// readPairs looks ahead for a file that has a pair on each line, and describes one run. It returns nil for
// any other file, and says whether all pairs are assignments, so that the file is no delimited table.
func readPairs(lines *lineReader, o Options) (t *Table, allAssigned bool) {
	t, allAssigned = &Table{Words: newWords(o.Decimal), Naming: Pairs}, true
	var row []float64
	var numbers []int
	for i, words := 0, 0; ; i++ {
		l, more := lines.peek(i)
		s := strings.TrimSpace(l.text)
		name, value, assigned := cutPair(s)
		switch isWord := !assigned && kindOf(value) == Text; {
		case !more && len(row) > 0 && (allAssigned || 2*words <= len(row)):
			t.Rows, t.valueLines, t.Err = [][]float64{row}, [][]int{numbers}, o.reserve(1, 2*len(row)+t.cost())
			// Names that all come round again are a history.
			if n := 1 + slices.Index(t.Blocks[1:], t.Blocks[0]); n > 0 && len(row)%n == 0 &&
				slices.Equal(t.Blocks[n:], t.Blocks[:len(row)-n]) {
				t.Blocks, t.Rows = t.Blocks[:n], slices.Collect(slices.Chunk(row, n))
				t.valueLines = slices.Collect(slices.Chunk(numbers, n))
				for _, own := range t.valueLines {
					t.Lines = append(t.Lines, own[0])
				}
			}
			return t, allAssigned
		case !more || i == maxHead:
			return nil, false
		case s == "" || isComment(s) || s[0] == '[' && s[len(s)-1] == ']':
		case len(row) == 0 && !assigned && strings.EqualFold(value, "value"):
		case name == "", len(row) == 0 && isWord: // A first line of two words is a header.
			return nil, false
		default:
			if isWord {
				words++
			}
			t.Blocks, row = append(t.Blocks, Block{Name: name, Width: 1}), append(row, t.Cell(value))
			numbers, allAssigned = append(numbers, l.number), allAssigned && assigned
		}
	}
}

// readProse reads the numbers that are assigned among any other lines. A name that comes again starts a row,
// which counts if it has a wanted name. Its line is its first, or else that of a value which is no number.
func readProse(lines *lineReader, o Options) (*Table, error) {
	r, start, wanted := newRecords(newWords(o.Decimal), o), 0, false
	endRow := func() {
		if wanted {
			r.endRow(start)
		}
		r.row, wanted = r.row[:0], false
	}
	for l := range lines.all {
		text, _, _ := strings.Cut(l.text, " | ") // SU2 follows a total with its parts.
		name, value, assigned := cutPair(text)
		if _, known := r.byName[name]; !assigned || value == "" || kindOf(value) == Text && !known {
			continue
		}
		if r.has(name) {
			endRow()
		}
		if wanted = wanted || o.wants(name); len(r.row) == 0 || kindOf(value) == Text {
			start = l.number
		}
		if r.put(name, r.Cell(value)); r.err != nil || len(r.Blocks) > maxHead {
			return &Table{}, r.err
		}
	}
	endRow()
	r.Naming = Prose
	return r.finish(), cmp.Or(lines.err(), r.err)
}
