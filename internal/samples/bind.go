package samples

import (
	"slices"
	"strings"

	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/samples/table"
)

// variable is one column of the schema, or one field, and where the files hold it.
type variable struct {
	name     string
	selector *selector
	pieces   []*piece
	// levels numbers the values of a category, a group or a fidelity. It is nil for numbers.
	levels map[string]int
	unit   string
	// sentinels are the values of an output that were found to stand for a failed run.
	sentinels []float64
	// along names the coordinate of a history, and at holds the places of a curve's values.
	along string
	at    []float64
}

// piece is the columns of one file that hold a variable. shared says that another field has some of them too.
type piece struct {
	*source
	of     *variable
	spans  []span
	shared bool
}

func (p *piece) first() int { return p.spans[0].from }
func (p *piece) last() int  { return p.spans[len(p.spans)-1].to - 1 }

var errTooMany = table.OverLimit("the limits are %d inputs and %d outputs; select fewer columns, "+
	"or make the outputs a field", maxInputs, maxOutputs)

// bind shares out each file's columns among the selectors, by their names alone.
func (r *reader) bind() error {
	var reserved []string // No pattern takes these.
	for _, s := range r.selectors {
		if s.resolve(r.sources); s.isLabel() {
			reserved = append(reserved, s.pattern)
		}
		reserved = append(reserved, s.along())
	}
	reserved = slices.Compact(reserved)
	ranked := slices.Clone(r.selectors)
	slices.SortStableFunc(ranked, func(s, t *selector) int { return slices.Compare(s.rank(), t.rank()) })
	// Logs come last, since "*" takes their columns only if no other file has any for it.
	isLog := func(src *source) bool { return len(src.named) == 0 && isLog(src.Name) }
	others := except(r.sources, isLog)
	var owners []*selector
	for i, src := range append(others, where(r.sources, isLog)...) {
		if i == len(others) {
			ranked = except(ranked, func(s *selector) bool { return s.takesRest() && len(s.variables) > 0 })
		}
		owners = append(owners[:0], make([]*selector, src.size())...)
		applying := where(ranked, func(s *selector) bool { return s.applies(src) })
		// A name claims its own spelling first, so that t and T can both be used.
		spelt := func(s *selector) bool { return !isPattern(s.pattern) && src.find(s.pattern, exactly) != nil }
		blocks := mapped(reserved, func(name string) int { return src.blockOf(src.column(name)) })
		for _, s := range append(where(applying, spelt), slices.DeleteFunc(applying, spelt)...) {
			if err := r.claim(s, r.take(s, src, owners, blocks)); err != nil {
				return err
			}
		}
	}
	return nil
}

// take returns the columns that a selector matches and may have, and makes it their owner.
func (r *reader) take(s *selector, src *source, owners []*selector, reserved []int) *piece {
	p, found, key := &piece{source: src}, src.find(s.pattern, exactly), src.column(r.Key)
	if found == nil {
		found = src.find(s.pattern, s.loosest)
	}
	// A field or a history may share columns with other outputs, unless it only takes what is left.
	pattern, shares := isPattern(s.pattern), (s.isField() || s.isReduced() && !isPattern(s.pattern)) && s.pattern != "*"
	for column := range columns(found) {
		switch owner := owners[column]; {
		case s.isLabel():
			p.spans = extend(p.spans, column, column+1)
		case s.pattern == "*" && src.Partial: // It must not take some of the columns for all of them.
		case owner != nil && (!shares || owner.input != nil):
		case pattern && slices.Contains(reserved, src.blockOf(column)):
		case s.pattern == "*" && (column == key || s.isField() && !src.isFieldValue(column)):
			r.ignore(src.columnName(column))
		default:
			p.shared = p.shared || owner != nil && (owner.isField() || owner.isReduced())
			owners[column], p.spans = s, extend(p.spans, column, column+1)
		}
	}
	return p
}

// claim makes a field of some columns, or a scalar of each. The history that a scalar reduces may be a whole list.
func (r *reader) claim(s *selector, all *piece) error {
	if s.isField() && all.spans != nil {
		s.add(s.name, all)
		return nil
	}
	next := 0
	for column := range columns(all.spans) {
		part, name, i := span{column, column + 1}, all.columnName(column), all.blockOf(column)
		if column < next {
			continue
		} else if s.isReduced() && all.starts[i] == column && all.blocks[i].Width <= width(all.spans) {
			part.to, name, next = all.starts[i+1], all.blocks[i].Name, all.starts[i+1]
		}
		if _, numbered := table.ParseNumber(name); numbered && s.pattern == "*" && s.file != "" {
			name = format.Stem(all.Name) + "_" + name
		}
		if own := s.name != s.pattern; own && part.to-part.from < width(all.spans) {
			return table.Invalid("%s: %s matches %d columns; name one, or make it a field",
				all.Name, s, width(all.spans))
		} else if own || !isPattern(s.name) && (strings.EqualFold(name, s.name) || s.loosest == withoutUnits) {
			name = s.name
		}
		if !s.add(name, &piece{source: all.source, spans: []span{part}}) &&
			(s.pattern != "*" || !isBookkeeping(name) && name != "") {
			r.blame(all.file, all.HeaderLine, "two columns are named %q; rename one", name)
		}
		if len(s.variables) > 2*maxOutputs || s.input != nil && len(s.variables) > 2*maxInputs {
			return errTooMany
		}
	}
	return nil
}

// add gives a piece to the selector's variable of that name. It fails if the file has already given it one.
func (s *selector) add(name string, p *piece) bool {
	has := func(v *variable) bool { return v.pieces[len(v.pieces)-1].source == p.source }
	if p.of = s.byName[name]; p.of != nil && has(p.of) {
		return false
	} else if p.of == nil {
		p.of = s.byFold[fold(name)]
	}
	if p.of == nil || has(p.of) {
		p.of = &variable{name: name, selector: s}
		s.variables, s.byName[name], s.byFold[fold(name)] = append(s.variables, p.of), p.of, p.of
	}
	p.of.pieces = append(p.of.pieces, p)
	return true
}
