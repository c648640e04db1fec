package samples

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/surrogate-operator/internal/samples/format"
)

// variable is one input, one scalar output or one field, and where the files hold it.
type variable struct {
	name     string
	selector *selector
	pieces   []piece
}

// piece is the columns of one file that hold a variable: column for a scalar, and spans for a field.
type piece struct {
	source *source
	column int
	spans  []span
}

// selection is the variables that a recipe selects, and the files that hold any.
type selection struct {
	inputs, outputs []*variable
	sources         []*source
}

// selectColumns matches the selectors to the files' columns, and notes in the set what it leaves out.
func selectColumns(set *Set, all []*source, selectors []*selector, key string) (*selection, error) {
	sources, err := withRows(all)
	if err != nil {
		return nil, err
	}
	nameHeaderless(sources, selectors)
	for _, s := range selectors {
		s.resolve(sources)
		s.prepare(sources)
	}
	b := binder{key: key, ranked: slices.Clone(selectors), passedOver: map[string]bool{}}
	slices.SortStableFunc(b.ranked, func(s, t *selector) int { return slices.Compare(s.rank(), t.rank()) })
	for _, src := range sources {
		if err := b.bind(src); err != nil {
			return nil, err
		}
	}
	selected := &selection{}
	for _, s := range selectors {
		s.variables = slices.DeleteFunc(s.variables, b.isNotNumeric)
		if len(s.variables) == 0 {
			return nil, errors.Join(notFound(s, sources), firstUnreadable(all))
		}
		if s.input != nil {
			selected.inputs = append(selected.inputs, s.variables...)
		} else {
			selected.outputs = append(selected.outputs, s.variables...)
		}
	}
	set.note("IgnoredColumns", "Not taken for a pattern, because they label the runs or hold no numbers: %s. To use one, name it.", b.ignored)
	return selected, cmp.Or(selected.keepServing(set, all), selected.nameApart())
}

// prepare records the names that the selector's pattern matches without ignoring case.
func (s *selector) prepare(sources []*source) {
	s.exact, s.byName, s.byFold = map[string]bool{}, map[string]*variable{}, map[string]*variable{}
	seen := map[*header]bool{}
	for _, src := range sources {
		if len(sources) > 1 && isPattern(s.pattern) && s.pattern != "*" && !src.Headerless && !seen[src.header] && s.applies(src) {
			seen[src.header] = true
			for column := range columns(src.find(s.pattern, false)) {
				s.exact[fold(src.columnName(column))] = true
			}
		}
	}
}

func notFound(s *selector, sources []*source) error {
	var files, headers []string
	seen := map[*header]bool{}
	for _, src := range sources {
		if files = append(files, src.name); !s.applies(src) || seen[src.header] {
			continue
		}
		if seen[src.header] = true; src.find(s.pattern, true) != nil {
			return invalid("%s: the columns of %s that match it are taken by other inputs or outputs, label the runs, or hold no numbers", s, src.name)
		}
		if len(headers) < 3 {
			headers = append(headers, fmt.Sprintf("%s has %s", src.name, src.describe()))
		}
	}
	if headers == nil {
		return invalid("%s: no file matches %q; the files are %s", s, s.file, List(files))
	}
	return invalid("%s: no column matches %q; %s", s, s.pattern, strings.Join(headers, "; "))
}

// nameApart puts the file's stem before the names that several variables have.
func (sel *selection) nameApart() error {
	if len(sel.inputs) > maxInputs || len(sel.outputs) > maxOutputs {
		return errTooMany()
	}
	all, uses := slices.Concat(sel.inputs, sel.outputs), map[string]int{}
	for _, v := range all {
		uses[v.name]++
	}
	seen := map[string]bool{}
	for _, v := range all {
		if uses[v.name] > 1 {
			v.name = format.Stem(v.pieces[0].source.name) + ":" + v.name
		}
		if seen[v.name] {
			return invalid("two inputs or outputs are both called %q; give an output its own name, and select it by column", v.name)
		}
		seen[v.name] = true
	}
	return nil
}
