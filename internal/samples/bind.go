package samples

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/samples/table"
)

// binder shares out each file's columns among the selectors.
type binder struct {
	ranked     []*selector
	key        string
	ignored    []string
	passedOver map[string]bool
	// owners holds the selector that has claimed each column of the current file.
	owners []*selector
}

func (b *binder) bind(src *source) error {
	b.owners = append(b.owners[:0], make([]*selector, src.size())...)
	// A name claims its own spelling first, so that t and T can both be used.
	patterns := slices.IndexFunc(b.ranked, func(s *selector) bool { return isPattern(s.pattern) })
	if patterns < 0 {
		patterns = len(b.ranked)
	}
	var later []*selector
	for _, s := range b.ranked[:patterns] {
		if !s.applies(src) {
			continue
		}
		if src.find(s.pattern, false) == nil {
			later = append(later, s)
		} else if err := b.claim(s, src); err != nil {
			return err
		}
	}
	for _, s := range append(later, b.ranked[patterns:]...) {
		if !s.applies(src) {
			continue
		}
		if err := b.claim(s, src); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) claim(s *selector, src *source) error {
	found := src.find(s.pattern, false)
	loose := found == nil
	if loose {
		found = src.find(s.pattern, true)
	}
	var spans []span
	for column := range columns(found) {
		// A field may share columns with other outputs, unless it only takes what is left.
		owner := b.owners[column]
		taken := owner != nil && (!s.isField() || s.pattern == "*" || owner.input != nil)
		if !taken && (!loose || len(s.exact) == 0 || s.exact[fold(src.columnName(column))]) && (s.pattern != "*" || !b.passOver(s, src, column)) {
			b.owners[column], spans = s, extend(spans, column, column+1)
		}
	}
	if err := src.checkNames(spans); err != nil {
		return err
	}
	if s.isField() {
		if spans != nil {
			s.add(s.name, piece{source: src, spans: spans})
		}
		return nil
	}
	for column := range columns(spans) {
		name := src.columnName(column)
		if _, numbered := table.ParseNumber(name); numbered && s.pattern == "*" && s.file != "" {
			name = format.Stem(src.name) + "_" + name
		}
		switch {
		case s.name != s.pattern && width(spans) > 1:
			return invalid("%s: %s matches %d columns; name one, or make the output a field", src.name, s, width(spans))
		case s.name != s.pattern || !isPattern(s.name) && strings.EqualFold(name, s.name):
			name = s.name
		}
		if !s.add(name, piece{source: src, column: column}) {
			return invalid("%s: two columns are named %q; rename one", src.name, name)
		}
		if s.input != nil && len(s.variables) > maxInputs || len(s.variables) > maxOutputs {
			return errTooMany()
		}
	}
	return nil
}

// checkNames refuses columns of numbers whose names are garbled, since a model would keep them so.
func (s *source) checkNames(spans []span) error {
	if !s.garbled {
		return nil
	}
	for column := range columns(spans) {
		if isGarbled(s.columnName(column)) && s.hasNumber(column) {
			return invalid("%s: the name of column %d reads as %q, because %s", s.name, column+1, s.columnName(column), notUTF8)
		}
	}
	return nil
}

func errTooMany() error {
	return fault.Errorf(fault.LimitExceeded, "the limits are %d inputs and %d outputs; select fewer columns, or make the outputs a field", maxInputs, maxOutputs)
}

// passOver reports whether "*" leaves a column alone.
func (b *binder) passOver(s *selector, src *source, column int) bool {
	name := src.columnName(column)
	if src.Headerless {
		// An array has no index, and a text file may have one without a header.
		index := column == 0 && src.Lines != nil && !s.isField() && counts(src)
		if index {
			b.ignore(name)
		}
		return index
	}
	_, text := src.Text[column]
	// A column called Id or index may also be a current or a refractive index, but then it has fractions.
	labels := name == "" || strings.EqualFold(name, b.key) || isBookkeeping(name) && !hasFraction(src, column) || column == 0 && counts(src)
	if words := s.isField() && text && !src.hasNumber(column); !labels && !words {
		return false
	}
	if name != "" || src.hasNumber(column) {
		b.ignore(name)
	}
	return true
}

func hasFraction(src *source, column int) bool {
	return slices.ContainsFunc(src.Rows, func(row []float64) bool { return row != nil && row[column] > math.Floor(row[column]) })
}

// counts reports whether a file's first column is 0, 1, 2 or 1, 2, 3 and so on, for too long to be a parameter's levels.
func counts(src *source) bool {
	first := src.value(0, 0)
	for i := range src.Rows {
		if src.value(i, 0) != first+float64(i) {
			return false
		}
	}
	return len(src.Rows) >= 10 && src.size() > 2 && (first == 0 || first == 1)
}

func (b *binder) ignore(name string) {
	if !b.passedOver[name] {
		b.passedOver[name], b.ignored = true, append(b.ignored, fmt.Sprintf("%q", name))
	}
}

// isNotNumeric reports whether a pattern has caught a column of labels, or an empty one.
func (b *binder) isNotNumeric(v *variable) bool {
	s := v.selector
	if s.isField() || !isPattern(s.name) || slices.ContainsFunc(v.pieces, func(p piece) bool { return p.source.hasNumber(p.column) }) {
		return false
	}
	b.ignore(v.name)
	return true
}

// add gives a piece to the selector's variable of that name. It fails if the file has already given it one.
func (s *selector) add(name string, p piece) bool {
	has := func(v *variable) bool { return len(v.pieces) > 0 && v.pieces[len(v.pieces)-1].source == p.source }
	v := s.byName[name]
	if v == nil {
		if v = s.byFold[fold(name)]; v == nil || has(v) {
			v = &variable{name: name, selector: s}
			s.variables, s.byName[name], s.byFold[fold(name)] = append(s.variables, v), v, v
		}
	}
	if has(v) {
		return false
	}
	v.pieces = append(v.pieces, p)
	return true
}
