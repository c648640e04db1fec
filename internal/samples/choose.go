package samples

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/samples/table"
)

// asking is the names and patterns that are looked for, folded. They choose among the readings of a file.
type asking struct {
	// arrays holds the names before a column's number, as x in x_2.
	names, arrays map[string]bool
	patterns      []string
	selectors     []*selector
	// everything says that "*" is among them, and positional that a column is asked for by its number.
	everything, positional bool
}

func newAsking(r recipe.Samples) asking {
	a, entries := asking{names: map[string]bool{}, arrays: map[string]bool{}}, []string{r.Key}
	a.selectors = newSelectors(r)
	for _, s := range a.selectors {
		entries = append(entries, s.pattern, s.pattern[strings.LastIndex(s.pattern, ":")+1:], s.along())
		a.everything = a.everything || s.orEverything && s.file != ""
	}
	for _, entry := range mapped(entries, fold) {
		if entry == "*" {
			a.everything = true
		} else if isPattern(entry) && !slices.Contains(a.patterns, entry) {
			a.patterns = append(a.patterns, entry)
		} else if entry != "" && !isPattern(entry) {
			a.names[entry] = true
		}
		if array, ok := strings.CutSuffix(strings.TrimRight(entry, "0123456789*?"), "_"); ok {
			a.arrays[array], a.positional = true, a.positional || array == positionalName
		}
	}
	return a
}

func (a asking) isName(entry string) bool { return a.names[entry] }

// entries returns those that select a block, or its first column.
func (a asking) entries(b table.Block) []string {
	name := fold(b.Name)
	bare, _ := cutUnit(name)
	spellings := []string{name, bare}
	if b.Width > 1 {
		spellings = append(spellings, name+"_1")
	}
	fits := func(pattern string) bool {
		return name != "" && (matches(pattern, name) || b.Width > 1 && matches(pattern, name+"_1"))
	}
	return append(where(spellings, a.isName), where(a.patterns, fits)...)
}

// wants reports whether a column or an array of some name may be selected.
func (a asking) wants(name string) bool {
	return a.everything || a.arrays[fold(name)] || len(a.entries(table.Block{Name: name, Width: 2})) > 0
}

// isContext reports whether a column may label the runs or order a history, and so counts without being selected.
func isContext(name string) bool { return isBookkeeping(name) || isAmong(name, timeNames) }

// takesWhole reports whether an entry may stand for all the columns of a file, since it has none of that name.
// The arrays of an archive need not form a table, so they are all taken only where an entry names their file.
func (a asking) takesWhole(f *file) bool {
	return slices.ContainsFunc(a.selectors, func(s *selector) bool {
		names := s.pattern == format.Stem(f.Name) || format.Known(s.pattern) && matchesFile(s.pattern, f.Name)
		return (names || s.orEverything && !f.table.Arrays) && !slices.Contains(f.named, fold(s.pattern))
	})
}

// reading is a table with the entries that it has a column for.
// It may have an error of its own, which matters only if the file turns out to hold samples.
type reading struct {
	table *table.Table
	named []string
}

// read returns the reading of a file that has a column for the most entries. Of equals it takes the likeliest.
func (a asking) read(ctx context.Context, f File, o table.Options) (reading, error) {
	var tables []*table.Table
	err := f.unpack(ctx, func(s *table.Stream) (err error) {
		tables, err = s.Decode(o)
		return err
	})
	if err != nil {
		return reading{}, err
	}
	partOf := func(t *table.Table) string { return t.Sheet + ":" + strconv.Itoa(t.Part) }
	parts := mapped(groupBy(tables, partOf), a.choose)
	best := slices.MaxFunc(parts, func(p, q reading) int {
		return slices.Compare([]int{len(p.named), len(p.table.Rows)}, []int{len(q.named), len(q.table.Rows)})
	})
	// Sheets are rivals however many of the names each has. Where no table has any, one row is just some settings.
	var sheets, lines []string
	for _, p := range parts {
		switch t, named := p.table, len(p.named) > 0; {
		case len(t.Rows) == 0 || named != (len(best.named) > 0):
		case t.Sheet != best.table.Sheet:
			sheets = append(sheets, t.Sheet)
		case len(p.named) == len(best.named) && (named || len(t.Rows) > 1):
			lines = append(lines, strconv.Itoa(cmp.Or(t.HeaderLine, t.Line(0))))
		}
	}
	if sheets != nil {
		sheets = slices.Compact(slices.Insert(sheets, 0, best.table.Sheet))
		return best, table.Invalid("several of its sheets may hold the samples; set sheet to one of %.200q", sheets)
	} else if len(lines) > 1 && best.table.Err == nil {
		best.table.Err = table.Invalid("several of its tables may hold the samples; with the setting headers, "+
			"give one of the lines %s", List(lines))
	}
	if best.table.Err != nil {
		best.table.Rows = nil
	}
	return best, nil
}

// choose returns the best of the readings of one table.
func (a asking) choose(tables []*table.Table) (best reading) {
	var most []int
	for _, t := range tables {
		var named []string
		for _, b := range t.Blocks {
			named = append(named, a.entries(b)...)
		}
		slices.Sort(named)
		named = slices.Clone(slices.Compact(named))
		score := []int{0, min(len(named), 1), 0}
		if t.Err == nil {
			score[0] = len(named)
		}
		// Where no name decides, labelled numbers are one run's if all columns are wanted, and otherwise rows.
		if t.Naming == table.Pairs && !t.HasText && (a.everything && !a.positional || len(named) > 0) {
			score[2] = 1
		}
		if slices.Compare(score, most) > 0 {
			best, most = reading{t, named}, score
		}
	}
	return best
}
