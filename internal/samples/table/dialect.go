package table

import (
	"math"
	"slices"
	"strings"

	"example.com/surrogate-operator/api/recipe"
)

// dialect is how a text file writes its cells.
type dialect struct {
	// separator is a space for any run of spaces and tabs.
	separator byte
	mark      byte
	// grid says that the cells are a sheet's, whose places are certain: no row is too short or too long.
	grid bool
}

// skipSpace returns the place of the first byte from i on that is no padding.
func (d dialect) skipSpace(s string, i int) int {
	for i < len(s) && (s[i] == ' ' || s[i] == '\t' && d.separator != '\t') {
		i++
	}
	return i
}

// cell returns the cell that starts at i, and where the next starts: past the end of s if there is none.
func (d dialect) cell(s string, i int) (string, int) {
	i = d.skipSpace(s, i)
	if i < len(s) && s[i] == '"' {
		if length := closingQuote(s[i+1:]); length >= 0 {
			if next, ok := d.after(s, i+length+2); ok {
				return strings.ReplaceAll(s[i+1:i+1+length], `""`, `"`), next
			}
		}
	}
	if d.separator == ' ' {
		if length := fullField(s[i:]); length > 0 {
			return s[i : i+length], i + length
		}
	}
	end := i
	for end < len(s) && s[end] != d.separator && (s[end] != '\t' || d.separator != ' ') {
		end++
	}
	next, _ := d.after(s, end)
	return strings.TrimSpace(s[i:end]), next
}

// fullField returns the length of the number at the start of s if a negative one follows it without a space,
// as in Fortran's fields of fixed width, and otherwise 0. A range such as 0.5-1.0 is too short to be taken for that.
func fullField(s string) int {
	const shortest = 6
	_, first := scanNumber(s, '.')
	if first < shortest || !strings.HasPrefix(s[first:], "-") {
		return 0
	}
	if _, second := scanNumber(s[first:], '.'); !strings.Contains(s[:first], ".") || !strings.Contains(s[first:first+second], ".") {
		return 0
	}
	return first
}

// after returns where the next cell starts, if a cell can end at i.
func (d dialect) after(s string, i int) (int, bool) {
	next := d.skipSpace(s, i)
	switch {
	case next == len(s):
		return next + 1, true
	case d.separator == ' ':
		return next, next > i
	default:
		return next + 1, s[next] == d.separator
	}
}

// split returns the cells of a line, up to a trailing comment, and at most one more than the limit.
func (d dialect) split(s string) []string {
	var cells []string
	for i := 0; i <= len(s) && len(cells) <= MaxColumns; {
		var cell string
		if cell, i = d.cell(s, i); cell == "#" && d.separator == ' ' && len(cells) > 0 {
			break
		}
		cells = append(cells, cell)
	}
	return cells
}

// findDialect returns the dialect under which the most of the lines' bytes are numbers.
// Among equals it takes the one that gives the most lines the same number of cells.
func findDialect(lines []line, decimal recipe.Decimal) dialect {
	best, bestScore, glued := dialect{separator: ','}, []int{-1}, false
	for _, separator := range []byte(",\t;| ") {
		if separator != ' ' && !slices.ContainsFunc(lines, func(l line) bool { return strings.IndexByte(l.text, separator) >= 0 }) {
			continue
		}
		d := dialect{separator: separator}
		seen := d.survey(lines)
		switch {
		case decimal == recipe.DecimalPoint:
			d.mark = '.'
		case decimal == recipe.DecimalComma, seen.commas > seen.points, seen.points == 0 && seen.doubtful > 0 && separator == ';':
			d.mark = ','
		case seen.points > 0:
			d.mark = '.'
		}
		if seen.widest == 1 && seen.commaInText {
			continue // Under the header a,b the row 1,2 is not one number.
		}
		if separator == ' ' && best.separator != ',' && 2*bestScore[0] >= seen.numeric && !glued {
			continue // Between tabs, the label "run 1" is one cell.
		}
		if score := []int{seen.numeric, seen.agreement}; slices.Compare(score, bestScore) > 0 {
			best, bestScore, glued = d, score, seen.glued
		}
	}
	return best
}

// evidence is what some lines look like when they are cut at one separator.
type evidence struct {
	// numeric counts the bytes of numbers, agreement the lines of the commonest length, and widest the cells of the longest.
	numeric, agreement, widest int
	// points and commas count the numbers that prove that decimal mark, and doubtful those like 1,234.
	points, commas, doubtful int
	// glued says that a cell of text is numbers with spaces between them.
	commaInText, glued bool
}

func (d dialect) survey(lines []line) evidence {
	// So much of a line shows its dialect as well as all of it does.
	const sampled = 4 << 10
	var seen evidence
	lengths := map[int]int{}
	for _, l := range lines {
		if isComment(l.text) {
			continue
		}
		cells := d.split(l.text[:min(len(l.text), sampled)])
		lengths[len(cells)]++
		seen.agreement, seen.widest = max(seen.agreement, lengths[len(cells)]), max(seen.widest, len(cells))
		for _, cell := range cells {
			mark := markOf(cell)
			if _, k := parseCell(cell, orPoint(mark)); k != number {
				seen.commaInText = seen.commaInText || strings.Contains(cell, ",")
				seen.glued = seen.glued || strings.Contains(cell, " ") && dialect{separator: ' '}.shapeOf(cell).count(number) == len(strings.Fields(cell))
				continue
			}
			seen.numeric += len(cell) + 1 - strings.Count(cell, " ")
			switch {
			case mark == '.':
				seen.points++
			case mark == ',':
				seen.commas++
			case strings.Contains(cell, ","):
				seen.doubtful++
			}
		}
	}
	return seen
}

func orPoint(mark byte) byte {
	if mark == unknownMark {
		return '.'
	}
	return mark
}

// strayNumbers reads the numbers that one file stores as text among typed values, where no first rows show a decimal mark.
type strayNumbers struct {
	decimal recipe.Decimal
	// comma says that a number has proved a decimal comma, and point that one was read with a decimal point.
	comma, point bool
}

// parse reads a cell. One that disagrees with those before it is text, so that 1.234 is never misread beside 0,5.
func (n *strayNumbers) parse(cell string) (float64, kind) {
	switch n.decimal {
	case recipe.DecimalPoint:
		return parseCell(cell, '.')
	case recipe.DecimalComma:
		return parseCell(cell, ',')
	}
	mark := markOf(cell)
	if mark == unknownMark && n.comma && strings.Contains(cell, ",") {
		mark = ','
	}
	x, k := parseCell(cell, mark)
	comma, point := mark == ',', mark != ',' && strings.ContainsAny(cell, ".,")
	if k != number {
		return x, k
	}
	if comma && n.point || point && n.comma {
		return math.NaN(), text
	}
	n.comma, n.point = n.comma || comma, n.point || point
	return x, k
}
