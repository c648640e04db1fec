package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// section is some rows and the lines above them, as its first lines show them. The rows are the lines of the commonest
// length, and any line above them that can be cut into a name for each column may be the header.
type section struct {
	*parser
	lines []line
	// numeric says which columns mostly hold numbers.
	numeric []bool
	// width is the number of cells in a row, and a row with fewer than needed is cut short.
	width, needed int
	// anchor is the place among the lines of one that is surely a row, and first that of the first row.
	anchor, first int
	// headings are the ways to name the columns, and header is the likeliest. It has no blocks if that is none.
	headings []heading
	header   heading
	table    Table
	// widest is the most cells that a row had, and fullest the most up to one that is not empty.
	widest, fullest int
	// closed says that the rows have ended in a report's totals.
	closed bool
}

// heading is one way to name the columns: the line at some place, in one of its cuts. err says why it does not fit.
type heading struct {
	at, cut int
	blocks  []Block
	err     error
}

// findSection looks ahead for the next section, if there is one. Its first line may be known to be the header.
func (p *parser) findSection(headed bool) *section {
	s := &section{parser: p, lines: sample(p.at), table: Table{Words: p.kept, Dialect: p.Dialect}}
	if headed && len(s.lines) > 0 {
		s.lines[0].cells, s.lines[0].numbers = nil, 0
	}
	if s.findColumns(); s.width == 0 {
		return nil
	}
	if headed {
		s.headings = append(s.headingsAt(0), s.misfit(0))[:1]
		s.header = s.headings[0]
	} else {
		s.findHeader()
	}
	// The rows go up from the anchor over those that failed or have a typing error, as far as the header and its units.
	s.first = s.anchor
	for i := s.anchor - 1; i >= 0 && (s.header.blocks == nil || i > s.header.at); i-- {
		if s.isRow(i) && (s.header.blocks != nil || len(s.lines[i].cells) >= s.needed) {
			s.first = i
		} else if s.header.blocks == nil && s.lines[i].cells != nil {
			break
		}
	}
	if names := p.options.Header.Columns; names != nil {
		s.header = heading{at: max(s.first-1, 0), blocks: blocksOf(names)}
		if len(names) < s.needed || len(names) > s.width {
			s.header.err = InvalidAt(s.lines[s.first].number,
				"it has %d values, but the setting columns has %d names; give each column one", s.width, len(names))
		}
		s.headings = nil
	}
	return s
}

// findColumns takes the length of the lines that hold the most numbers, or else that of the last line.
// The anchor is the first such line with as many numbers as any, since a setting such as "Re,1000,," has gaps.
func (s *section) findColumns() {
	votes := map[int]float64{}
	for _, l := range s.lines {
		if n := len(l.cells); n > 0 { // A number among words, as in a title, counts for less.
			if votes[n] += float64(l.numbers) * float64(l.numbers) / float64(n); votes[n] >= votes[s.width] {
				s.width = n
			}
		}
	}
	numbers, words, anyNumbers := make([]int, s.width), make([]int, s.width), s.hasNumbers()
	for _, l := range s.lines {
		failed := !anyNumbers && l.words == 0 // Where every run failed, its marks stand for numbers.
		for i := 0; i < s.width && len(l.cells) == s.width && (l.numbers > 0 || failed); i++ {
			if k := s.kind(l.cells[i]); k == Number || failed {
				numbers[i]++
			} else if k == Text {
				words[i]++
			}
		}
	}
	s.numeric, s.needed = make([]bool, s.width), s.width
	for i := range s.numeric {
		if s.numeric[i] = numbers[i] >= max(words[i], 1); s.numeric[i] && s.Separator != " " {
			s.needed = i + 1
		}
	}
	most := 0
	for i, l := range s.lines {
		if n := s.count(l, Number); len(l.cells) == s.width && (n > most || most == 0) {
			s.anchor, most = i, n
		}
	}
}

func (s *section) hasNumbers() bool {
	return slices.ContainsFunc(s.lines, func(l line) bool { return l.numbers > 0 })
}

// count counts a line's cells of a kind in the columns of numbers.
func (s *section) count(l line, kind Kind) (n int) {
	for i, x := range l.cells[:min(len(l.cells), s.width)] {
		if s.numeric[i] && s.kind(x) == kind {
			n++
		}
	}
	return n
}

// isRow tells a row with a typing error or with no results from a title, a rule of dashes, and a line of units,
// in which the only number is 1.
func (s *section) isRow(i int) bool {
	l, misfits, dashes := s.lines[i], s.count(s.lines[i], Text), 0
	if l.cells == nil || len(l.cells) != s.width && l.words >= l.numbers && (misfits > 0 || len(l.cells) < s.needed) {
		return false
	}
	for k, x := range l.cells[:min(len(l.cells), s.width)] {
		switch word := s.words.Word(x); {
		case !s.numeric[k] || x == 1 || IsEmpty(x):
		case word.Kind == Number, l.numbers > 0 && mistyped().MatchString(word.Text):
			return true
		case strings.Trim(word.Text, "-+") == "" && (s.width > 1 || len(word.Text) > 2):
			dashes++
		}
	}
	return misfits < l.numbers || misfits+dashes == 0
}

var mistyped = Pattern(`^\d[^/^*% ]*$`)

// findHeader lists the headings above the anchor, and takes for the header the one with the most distinct words.
// Among equals, the likelier cut wins, and then a line over a comment: the first line, since units follow it, but the
// last comment.
func (s *section) findHeader() {
	var best []int
	for i, l := range slices.Backward(s.lines[:s.anchor+1]) {
		if s.header.blocks != nil && s.lines[s.header.at].numbers == 0 && l.numbers > 0 && s.isRow(i) {
			break // It is a title with a number, and what is above it heads no rows.
		} else if l.comment && isSetting(l.text) || !l.comment && (l.cells == nil || l.words == 0 && l.numbers > 0) {
			continue
		}
		found := s.headingsAt(i)
		if s.headings = append(s.headings, found...); found == nil && !l.comment {
			s.headings = append(s.headings, s.misfit(i))
		} else if found == nil && s.table.Hint == "" {
			s.table.Hint = fmt.Sprintf("line %d is not its header, since it has %d names for %d columns",
				l.number, len(s.misfit(i).blocks), s.width)
		}
		isData := l.words == 0 || l.numbers > 0 && len(l.cells) == s.width && s.count(l, Text) == 0
		// A title may have as many words as there are columns, but hardly with their separator between them.
		isTitle := s.Separator != " " && s.width > 1 && !strings.Contains(l.text, s.Separator)
		if found == nil || i == s.anchor || l.comment && Width(found[0].blocks) != s.width ||
			!l.comment && (isData || isTitle) {
			continue
		}
		words, names := found[0].distinct()
		score := []int{words, -found[0].cut, 1, names, -i}
		if l.comment && isTitle {
			score = []int{1, -found[0].cut, 0, names, i} // NumPy may write such a header, but any other is likelier.
		} else if l.comment {
			score = []int{words, -found[0].cut, 0, names, i}
		}
		if (words > 0 || l.numbers == 0 && !l.comment) && (names > 1 || s.width <= 2) &&
			slices.Compare(score, best) > 0 {
			best, s.header = score, found[0]
		}
	}
}

// distinct counts the different names that are words with no digit first, and all the different names.
func (h heading) distinct() (words, names int) {
	seen := map[string]bool{"": true}
	for _, b := range h.blocks[:min(len(h.blocks), 1000)] {
		if !seen[b.Name] && kindOf(b.Name) == Text && b.Name[0]-'0' >= 10 {
			words += b.Width
		}
		seen[b.Name] = true
	}
	return words, len(seen) - 1
}

// headingsAt returns the cuts of a line that suit the rows, the likeliest first.
func (s *section) headingsAt(i int) (found []heading) {
	for k, blocks := range s.cuts(s.lines[i].text) {
		n := Width(blocks)
		if n > 0 && n == s.width-1 && s.needed == s.width && k <= 1 && s.lines[i].cells != nil && s.isIndexed() &&
			!IsIdentifier(blocks[0].Name) {
			blocks, n = append([]Block{{Width: 1}}, blocks...), n+1 // R and pandas do not name the index.
		}
		if (n == s.width || k == 0 && s.Separator != " " && n >= s.needed) &&
			!slices.ContainsFunc(found, func(h heading) bool { return slices.Equal(h.blocks, blocks) }) {
			found = append(found, heading{at: i, cut: k, blocks: blocks})
		}
	}
	return found
}

func (s *section) misfit(i int) heading {
	blocks := blocksOf(split(nil, uncommented(s.lines[i].text), s.Separator))
	return heading{at: i, blocks: blocks, err: errMisfit(s.lines[i].number, len(blocks), s.width)}
}

func errMisfit(line, names, values int) error {
	return InvalidAt(line, "it has %d names, but the rows have %d values; give each column one name, quote the names "+
		"that hold the separator, put semicolons between numbers with decimal commas, or use the setting headers",
		names, values)
}

// isIndexed reports whether the rows start with their count, or with a label in quotes before numbers that have none.
func (s *section) isIndexed() bool {
	rows := s.lines[s.anchor:]
	if strings.HasPrefix(rows[0].text, `"`) && !strings.HasSuffix(rows[0].text, `"`) {
		return true
	}
	start := rows[0].cells[0]
	for i, l := range rows[:min(len(rows), 3)] {
		if len(l.cells) == 0 || l.cells[0] != start+float64(i) {
			return false
		}
	}
	return len(rows) > 1 && (start == 0 || start == 1)
}

var (
	quotedName = Pattern(`"[^"]*"`)
	// alignedName matches words with single spaces between them.
	alignedName = Pattern(`\S+(?: \S+)*`)
	// nameAndUnit matches a word with those in brackets after it, as in "Temp [K]" or COMSOL's "T (K) @ t=0, a=1".
	nameAndUnit     = Pattern(`\S+(?: (?:\[[^\]]*\]|\([^)]*\))\S*)*(?: @ \S+(?: \S+=\S+)*)?`)
	namesInBrackets = Pattern(`([^\s()]*)\(([^()]*)\)|[^\s()]+`)
	vectorOrNumber  = Pattern(`\([^()]*\)|[^\s()]+`)
)

// cuts returns the ways to cut a line into names, the likeliest first.
func (s *section) cuts(text string) [][]Block {
	// Between tabs, # may be the name of the column that counts the rows.
	if s.Separator != "\t" || !strings.HasPrefix(text, "#\t") || strings.Count(text, "\t") != s.width-1 {
		text = uncommented(text)
	}
	at := func(separator string) []Block { return blocksOf(split(nil, text, separator)) }
	like := func(pattern func() *regexp.Regexp) []Block {
		return unquotedBlocks(pattern().FindAllString(text, maxHead))
	}
	switch own := at(s.Separator); {
	case len(own) == s.width && (s.Separator != " " || s.width > maxHead):
		return [][]Block{own}
	case strings.HasPrefix(text, "(") && strings.Contains(text, `"`): // Fluent writes a list.
		return [][]Block{like(quotedName)}
	case s.Separator != " ": // NumPy writes a header as it is given, whatever the separator of the rows.
		return [][]Block{own, at(","), at(" ")}
	case strings.Count(text, ",") == len(own)-1:
		return [][]Block{at(",")}
	case strings.Contains(s.lines[s.anchor].text, "("):
		return [][]Block{s.vectorBlocks(text), own, like(alignedName)}
	case strings.HasPrefix(text, "  ") && s.isIndexed(): // A name with a space must not make up for a frame's index.
		return [][]Block{like(alignedName), own}
	default:
		return [][]Block{own, like(alignedName), like(nameAndUnit), at(",")}
	}
}

func unquotedBlocks(names []string) []Block {
	for i := range names {
		names[i] = strings.Trim(names[i], `"'`)
	}
	return blocksOf(names)
}

// vectorBlocks names the columns as OpenFOAM heads them: by "(x y z)", or by "forces(pressure viscous)" over
// "((1 2 3) (4 5 6))".
func (s *section) vectorBlocks(text string) []Block {
	var names []string
	for _, match := range namesInBrackets().FindAllStringSubmatch(text, maxHead) {
		for inner := range strings.FieldsSeq(strings.ReplaceAll(cmp.Or(match[2], match[0]), ",", " ")) {
			names = append(names, strings.TrimPrefix(match[1]+"_"+inner, "_"))
		}
	}
	blocks, vectors := blocksOf(names), vectorOrNumber().FindAllString(s.lines[s.anchor].text, maxHead)
	for i := 0; i < len(vectors) && len(vectors) == len(blocks); i++ {
		blocks[i].Width = len(strings.Fields(vectors[i]))
	}
	return blocks
}

// shared counts the names in a later section's header that this one's has too, as a function spells them.
func (s *section) shared(next *section, spelling func(string) string) (count int) {
	names := map[string]bool{}
	for _, b := range s.header.blocks {
		names[spelling(b.Name)] = b.Name != ""
	}
	for _, b := range next.header.blocks {
		if names[spelling(b.Name)] {
			count++
		}
	}
	return count
}

// beforeUnit returns a name up to its first bracket.
func beforeUnit(name string) string { return name[:strings.IndexAny(name+"[", "[(")] }

// goesOnIn reports whether a later section has a header with most of the names of this one's.
func (s *section) goesOnIn(next *section) bool {
	own, other := s.header.blocks, next.header.blocks
	return !s.closed && 2*s.shared(next, CleanName) > min(len(own), len(other)) &&
		Width(own) == len(own) && Width(other) == len(other)
}
