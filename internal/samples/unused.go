package samples

import (
	"fmt"
	"path"
	"slices"

	"example.com/surrogate-operator/internal/fault"
)

// withRows returns the files that hold rows. There must be one.
func withRows(all []*source) ([]*source, error) {
	sources := slices.DeleteFunc(slices.Clone(all), func(src *source) bool { return len(src.Rows) == 0 })
	if len(sources) > 0 {
		return sources, nil
	}
	if len(all) == 0 {
		return nil, fault.Errorf(fault.TooFewSamples, "there are no sample files")
	}
	if err := firstUnreadable(all); err != nil {
		return nil, err
	}
	var names []string
	for _, src := range all {
		names = append(names, src.name)
	}
	return nil, fault.Errorf(fault.TooFewSamples, "there are no rows of numbers in %s", List(names))
}

func firstUnreadable(sources []*source) error {
	for _, src := range sources {
		if src.unreadable != nil {
			return src.unreadable
		}
	}
	return nil
}

// keepServing keeps the files that hold a selected variable, and notes the others.
// It refuses one that looks like the sample files, since its runs would be lost.
func (sel *selection) keepServing(set *Set, all []*source) error {
	for _, v := range slices.Concat(sel.inputs, sel.outputs) {
		for _, p := range v.pieces {
			p.source.serves = append(p.source.serves, v)
		}
	}
	kin := func(src *source) string { return family(src.name) + path.Ext(src.name) }
	families, widths := map[string]bool{}, map[int]*source{}
	var empty, unused, skipped, kept []string
	for _, src := range all {
		if src.serves == nil {
			continue
		}
		sel.sources, families[kin(src)] = append(sel.sources, src), true
		if len(src.serves) == len(sel.inputs)+len(sel.outputs) {
			widths[src.size()] = src
		}
		for _, line := range src.Kept {
			kept = append(kept, fmt.Sprintf("%s line %d", src.name, line))
		}
		if n := len(src.Skipped); n == 1 {
			skipped = append(skipped, fmt.Sprintf("%s line %d", src.name, src.Skipped[0]))
		} else if n > 1 {
			skipped = append(skipped, fmt.Sprintf("%s (%d lines between %d and %d)", src.name, n, src.Skipped[0], src.Skipped[n-1]))
		}
	}
	for _, src := range all {
		switch {
		case src.serves != nil:
		case src.unreadable != nil && families[kin(src)]:
			return src.unreadable
		case src.unreadable == nil && len(src.Rows) == 0:
			empty = append(empty, src.name)
		case src.Headerless && widths[src.size()] != nil && path.Ext(src.name) == path.Ext(widths[src.size()].name):
			return invalid("%s has as many columns as %s, but no header; add one, or leave the file out", src.name, widths[src.size()].name)
		default:
			unused = append(unused, src.name)
		}
	}
	set.Data.Files = len(sel.sources)
	set.note("EmptyFiles", "Left out because they hold no rows of numbers: %s.", empty)
	set.note("UnusedFiles", "Left out because they hold no selected column: %s.", unused)
	set.note("SkippedLines", "Passed over as titles, units, comments or totals: %s.", skipped)
	set.note("LabelledRuns", "Kept as runs, since their numbers are not the total or mean that their label suggests: %s. Remove any that is no run.", kept)
	return nil
}
