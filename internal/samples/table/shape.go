package table

import "slices"

// shape is the kinds of a line's cells. It is empty for a comment and for an empty line.
type shape []kind

func (s shape) count(k kind) int {
	n := 0
	for _, cell := range s {
		if cell == k {
			n++
		}
	}
	return n
}

func (d dialect) shapeOf(s string) shape {
	if isComment(s) || d.isBlank(s) {
		return nil
	}
	cells := d.split(s)
	kinds := make(shape, len(cells))
	for i, cell := range cells {
		// A number whose mark is in doubt is still a number here, so that its row gets the error.
		if _, kinds[i] = parseCell(cell, orPoint(d.mark)); kinds[i] == text {
			_, kinds[i] = parseCell(cell, orPoint(markOf(cell)))
		}
	}
	return kinds
}

// shapesOf returns the lines' shapes. A sheet stores no empty cells, so they are added at the ends of its rows.
func (d dialect) shapesOf(lines []line) []shape {
	shapes, width := make([]shape, len(lines)), 0
	for i, l := range lines {
		shapes[i] = d.shapeOf(l.text)
		width = max(width, len(shapes[i]))
	}
	for i, s := range shapes {
		if d.grid && s != nil {
			shapes[i] = append(s, slices.Repeat(shape{missing}, width-len(s))...)
		}
	}
	return shapes
}

// isBlank reports whether a line holds nothing but separators and empty quotes.
func (d dialect) isBlank(s string) bool {
	for i := range len(s) {
		if c := s[i]; c != d.separator && c != ' ' && c != '\t' && c != '"' && c != '\x1a' {
			return false
		}
	}
	return true
}

// numericColumns says which columns mostly hold numbers, in the lines of the commonest length that hold any.
func numericColumns(shapes []shape) []bool {
	votes, width := map[int]int{}, 0
	for _, s := range shapes {
		if n := s.count(number); n > 0 {
			if votes[len(s)] += n; votes[len(s)] >= votes[width] {
				width = len(s)
			}
		}
	}
	if width == 0 {
		return nil
	}
	// The last line counts a little more, so that one row outweighs a header that has numbers among its names.
	balance, seen := make([]int, width), make([]bool, width)
	var last shape
	for _, s := range shapes {
		if len(s) == width && s.count(number) > 0 {
			last = s
			for i, k := range s {
				balance[i] += [...]int{number: 2, missing: 0, text: -2}[k]
				seen[i] = seen[i] || k == number
			}
		}
	}
	numeric := make([]bool, width)
	for i := range numeric {
		numeric[i] = balance[i] > 0 || balance[i] == 0 && seen[i] && last[i] == number
	}
	if !slices.Contains(numeric, true) {
		return seen
	}
	return numeric
}
