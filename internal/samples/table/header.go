package table

import (
	"fmt"
	"slices"
	"strings"
)

// findHeader chooses, among the lines above the first clean row, the one that has the most names that the caller asks for.
// Among equals, a line beats a comment, and then more names beat fewer.
func (l *layout) findHeader(lines []line, shapes []shape, o *Options) error {
	var best []int
	var misfit error
	for i, candidate := range lines {
		comment := isComment(candidate.text)
		if !comment && shapes[i] == nil {
			continue
		}
		names, fits := l.namesOf(candidate.text, comment, o)
		// With comments="", NumPy writes its header as it would a comment, but without the sign.
		if !fits && !comment {
			if other, _ := l.namesOf(candidate.text, true, o); len(other) == l.width && slices.ContainsFunc(other, o.Named) {
				names, fits, comment = other, true, true
			}
		}
		asked, distinct := 0, map[string]bool{}
		for _, name := range names {
			if name != "" && o.Named(name) {
				asked++
			}
			if name != "" && len(distinct) < 1000 {
				distinct[name] = true
			}
		}
		if !fits {
			if asked > 0 && !comment {
				misfit = errMisfit(candidate.number, len(names), l.width)
			} else if asked > 0 {
				l.hint = fmt.Sprintf("line %d is not its header, since it has %d names for %d columns", candidate.number, len(names), l.width)
			}
			continue
		}
		// A lone name over many columns is a title, and so is one that has only empty cells beside it.
		if len(distinct) == 0 || len(distinct) == 1 && l.width > 2 && asked == 0 || comment && asked == 0 && (o.Positional || len(names) != l.width) {
			continue
		}
		score := []int{asked, 1, len(distinct), -i}
		if comment {
			score = []int{asked, 0, len(distinct), i}
		}
		if slices.Compare(score, best) > 0 {
			best, l.header, l.names = score, i, names
		}
	}
	if best == nil || best[0] == 0 {
		return misfit
	}
	return nil
}

func errMisfit(line int32, names, values int) error {
	return invalid("line %d has %d names, but the rows have %d values; give each column one name, quote the names that hold the separator, "+
		"and separate numbers that have decimal commas by semicolons", line, names, values)
}

// namesOf returns the names that a line would give the columns, and whether their number suits the rows.
func (l *layout) namesOf(s string, comment bool, o *Options) ([]string, bool) {
	// Between tabs, # may be the name of the column that counts the rows.
	if comment && (l.separator != '\t' || !strings.HasPrefix(s, "#\t") || len(l.split(s)) != l.width) {
		s = strings.TrimLeft(s, " \t#%!/")
	}
	names := l.split(s)
	if l.separator == ' ' && len(names) > l.width {
		names = joinWords(s, names, l.width)
	}
	// In a printed data frame the index has no name, and a name with a space must not make up for that.
	if l.separator == ' ' && l.indexed && len(names) == l.width && strings.HasPrefix(s, "  ") && !comment {
		if aligned := alignedNames(s); len(aligned) == l.width-1 && aligned[0] == names[0] && o.Named(names[0]) {
			names = aligned
		}
	}
	// NumPy writes a header as it is given, whatever the separator of the rows.
	for _, separator := range []byte(", ") {
		if other := (dialect{separator: separator}); comment && len(names) < l.needed {
			names = other.split(s)
		}
	}
	listed := l.separator == ' ' && strings.Count(s, ", ") == len(names)-1
	for i, name := range names {
		if listed {
			name = strings.TrimSuffix(name, ",")
		}
		names[i] = strings.Clone(cleanName(name))
	}
	switch n := len(names); {
	case l.grid:
		return append(names, make([]string, max(l.width-n, 0))...), true
	case n == l.width-1 && l.needed == l.width && n > 0 && !comment && l.indexed && (o.Identifier == nil || !o.Identifier(names[0])):
		return append([]string{""}, names...), true // R and pandas do not name the index.
	case l.separator == ' ':
		return names, n == l.width
	default:
		return names, n >= l.needed && n <= MaxColumns
	}
}

// alignedNames cuts a header at tabs and at two spaces or more.
func alignedNames(s string) []string {
	var names []string
	for part := range strings.SplitSeq(strings.ReplaceAll(s, "\t", "  "), "  ") {
		if part = strings.TrimSpace(part); part != "" {
			names = append(names, part)
		}
	}
	return names
}

// joinWords mends a header of aligned columns whose names hold spaces, as in "Temp [K]" or "inlet speed".
func joinWords(s string, words []string, width int) []string {
	if aligned := alignedNames(s); len(aligned) == width {
		return aligned
	}
	var names []string
	for i, word := range words {
		if i > 0 && len(word) > 1 && strings.Contains("[]()", word[:1]+word[len(word)-1:]) && len(names[len(names)-1]) < maxName {
			names[len(names)-1] += " " + word
		} else {
			names = append(names, word)
		}
	}
	return names
}
