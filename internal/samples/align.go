package samples

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"example.com/surrogate-operator/internal/samples/table"
)

// sideBySide matches the runs of some files by position, and appends them. lost returns the files like one of them that
// were set aside or are empty. Among several groups, one that does not match is the fault of its files; alone, maybe of
// the settings.
func (r *reader) sideBySide(group []*source, lost func(*source) []*file, alone bool) error {
	kinds := groupBy(group, (*source).kind)
	lead := kinds[max(0, slices.IndexFunc(kinds, func(kind []*source) bool { return r.leads(kind[0]) }))]
	runs := totalRuns(lead)
	if !r.leads(lead[0]) && lead[0].onlyFields() {
		runs = len(lead) // The inputs are missing, so the run will be left out.
	}
	for _, kind := range kinds {
		var holes []*file
		if len(kinds) > 1 && (len(kind) > 1 || kind[0] != lead[0]) {
			if holes = lost(kind[0]); len(kind)+len(holes) != runs { // An empty file is a run only if that adds up.
				holes = where(holes, func(f *file) bool { return f.bad != nil })
			}
		}
		if odd := where(kind, func(src *source) bool { return src.count() > 1 }); len(kind)+len(holes) == runs &&
			len(odd) > 0 && 2*len(odd) < len(kind) && !kind[0].onlyFields() {
			for _, src := range odd {
				r.blame(src.file, 0, "it has %d rows, where the files like it have one for their run", src.count())
			}
			continue
		}
		if fits := r.align(kind, lead, runs, holes); !fits && alone {
			return unequal(kind, lead)
		} else if !fits {
			r.blameFor(kind[0].file, unequal(kind, lead))
		}
	}
	if r.rows += runs; r.Join != "" || len(kinds) < 2 || lead[0].folder != "" || r.blamed {
		return nil
	}
	return checkLabels(kinds, r.rows-runs, runs)
}

func totalRuns(sources []*source) (runs int) {
	for _, src := range sources {
		runs += src.count()
	}
	return runs
}

func (s *source) onlyFields() bool {
	return !s.serves(func(s *selector) bool { return !s.isField() || s.isHistory() })
}

// align lays files that hold the same variables beside the leading ones, which have so many runs, and reports whether
// they fit. Those of the kind that were set aside keep their places, or later runs would get the wrong results.
func (r *reader) align(kind, lead []*source, runs int, lost []*file) bool {
	first, sameCount := kind[0], func(a, b *source) bool { return a.count() == b.count() }
	switch {
	case len(kind)+len(lost) == runs && (first != lead[0] || lost == nil) &&
		(totalRuns(kind) == len(kind) || first.onlyFields()):
		for i, src := range kind { // Each file is a run.
			if src.count() > 1 {
				src.members = [][]int{series(0, len(src.Rows))}
			}
			before := sort.Search(len(lost), func(k int) bool { return naturalOrder(lost[k].Name, src.Name) > 0 })
			src.runs = []int{r.rows + i + before}
		}
	case len(lost) > 0 && (len(kind) > 1 || len(lead) > 1):
		return false
	case totalRuns(kind) == runs && (len(kind) != len(lead) || slices.EqualFunc(kind, lead, sameCount)):
		row := r.rows
		for _, src := range kind { // The files are stacked.
			src.runs, row = series(row, src.count()), row+src.count()
		}
	case len(kind) > 1 && !slices.ContainsFunc(kind, func(src *source) bool { return src.count() != runs }):
		for _, src := range kind { // Each claims all the runs. Values that differ are found later.
			src.runs = series(r.rows, runs)
		}
		return true
	case len(kind) == 1 && first.Naming == table.Headerless && first.size() == runs && first.onlyFields():
		r.transpose(first)
		first.runs, r.matched = series(r.rows, runs), append(r.matched, first.Name+" by its columns")
	default:
		return len(kind) == 1 && first.members == nil && first.placeAroundGaps(r.rows, runs)
	}
	if len(kind) > 1 && first != lead[0] {
		r.matched = append(r.matched, fmt.Sprintf("%s to %s in the order of their names",
			first.Name, kind[len(kind)-1].Name))
	}
	return true
}

// transpose makes a run of each column, as reduced-order codes save their snapshots.
func (r *reader) transpose(src *source) {
	rows := series(0, len(src.Rows))
	src.Rows, src.Lines = mapped(series(0, src.size()), func(column int) []float64 {
		return mapped(rows, func(row int) float64 { return src.cell(row, column) })
	}), nil
	src.header = r.share([]table.Block{{Name: src.blocks[0].Name, Width: len(rows)}})
	for i, p := range src.pieces {
		p.spans, p.shared = []span{{0, len(rows)}}, i > 0
	}
}

// placeAroundGaps takes a file's empty lines for failed runs, if that gives it exactly the right number.
func (s *source) placeAroundGaps(first, runs int) bool {
	above := func(row int) int { return sort.SearchInts(s.Gaps, s.Line(row)) }
	s.runs = mapped(series(0, len(s.Rows)), func(row int) int { return first + row + above(row) })
	return runs-len(s.Rows) == above(len(s.Rows)-1) || runs-len(s.Rows) == len(s.Gaps)
}

func unequal(kind, lead []*source) error {
	describe := func(sources []*source) string {
		if len(sources) == 1 {
			return fmt.Sprintf("%s has %d", sources[0].Name, sources[0].count())
		}
		return fmt.Sprintf("the %d files from %s to %s have %d",
			len(sources), sources[0].Name, sources[len(sources)-1].Name, totalRuns(sources))
	}
	remedy := "Give every run a row in each, with NA where it failed, " +
		"or set key to a column that labels the runs in both"
	if len(kind) == totalRuns(lead) {
		remedy = "If the rows are a run's history, set reduce to take one value of it, or along for a curve"
	}
	for i := 0; len(kind) == len(lead) && i < len(kind); i++ {
		if kind[i].count() != lead[i].count() {
			kind, lead = kind[i:i+1], lead[i:i+1]
		}
	}
	return table.Invalid("the rows cannot be matched by position: %s, but %s. %s",
		describe(lead), describe(kind), remedy)
}

// checkLabels refuses to guess that rows match by position when columns of one name label them differently, or when any
// give the same labels in another order.
// A file of one run and no such column is labelled by the last number in its name.
func checkLabels(kinds [][]*source, first, runs int) error {
	type label struct{ file, name, text string }
	orders, labels := make([][]string, len(kinds)), make([]label, runs)
	for k, kind := range kinds {
		orders[k] = make([]string, runs)
		for _, src := range kind {
			column := src.identifier()
			for run, at := range src.runs {
				if row := src.rowsOf(run)[0]; column != absent && src.Rows[row] != nil && len(src.members) != 1 {
					l, other := label{src.Name, src.columnName(column), src.label(row, column)}, labels[at-first]
					if other.text != l.text && other.file != "" && table.Plain(other.name) == table.Plain(l.name) {
						return table.Invalid("%s has %s %.60q, but the same row of %s has %.60q; "+
							"set key to %q to match the rows by it, or join to Row",
							src.origin(run), l.name, l.text, other.file, other.text, l.name)
					}
					orders[k][at-first], labels[at-first] = cmp.Or(lastNumber(l.text), l.text), cmp.Or(other, l)
				} else if len(src.runs) == 1 {
					orders[k][at-first] = lastNumber(src.Name)
				}
			}
		}
		sorted := slices.Sorted(slices.Values(orders[k]))
		for other, order := range orders[:k] {
			if sorted[0] != "" && !slices.Equal(order, orders[k]) &&
				slices.Equal(slices.Sorted(slices.Values(order)), sorted) {
				return table.Invalid("%s and %s have the same run labels in different orders; put them in one order, "+
					"set key to a column that both have, or set join to Row to match them by position",
					kinds[other][0].Name, kind[0].Name)
			}
		}
	}
	return nil
}
