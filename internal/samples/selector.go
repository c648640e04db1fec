package samples

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/samples/table"
)

// selector is one entry of a recipe's inputs or outputs. Exactly one of input and output is set.
type selector struct {
	input  *recipe.Input
	output *recipe.Output
	// name is the entry's own, and pattern is what it looks for in the files that match file.
	name, pattern, file string
	// orEverything says that a file with no such column gives all its columns.
	orEverything bool
	// exact holds the folded names that the pattern matches letter for letter in some file.
	exact     map[string]bool
	variables []*variable
	// byName finds a variable by its name, and by its folded name.
	byName, byFold map[string]*variable
}

func newSelectors(r recipe.Samples) []*selector {
	var selectors []*selector
	for i, in := range r.Inputs {
		selectors = append(selectors, &selector{input: &r.Inputs[i], name: in.Name, pattern: in.Name, file: in.File})
	}
	for i, out := range r.Outputs {
		s := &selector{output: &r.Outputs[i], name: out.Name, pattern: cmp.Or(out.Column, out.Name), file: out.File}
		if out.Field != nil {
			s.pattern, s.orEverything = cmp.Or(out.Field.Columns, out.Name), out.Field.Columns == ""
		}
		selectors = append(selectors, s)
	}
	return selectors
}

func (s *selector) isField() bool { return s.output != nil && s.output.Field != nil }

func (s *selector) isPositional() bool { return strings.HasPrefix(s.pattern, positionalName+"_") }

func (s *selector) String() string {
	if s.input != nil {
		return fmt.Sprintf("input %q", s.name)
	}
	return fmt.Sprintf("output %q", s.name)
}

func (s *selector) applies(src *source) bool { return s.file == "" || matchesFile(s.file, src.name) }

func (s *selector) findsAny(sources []*source) bool {
	return slices.ContainsFunc(sources, func(src *source) bool { return s.applies(src) && src.find(s.pattern, true) != nil })
}

// resolve gives a selector that matches no column its other meanings: FILE:COLUMN, or a whole file.
func (s *selector) resolve(sources []*source) {
	if s.findsAny(sources) {
		return
	}
	ownName := s.name != s.pattern || s.isField()
	if at := strings.LastIndex(s.pattern, ":"); at > 0 && s.file == "" {
		if s.file, s.pattern = s.pattern[:at], s.pattern[at+1:]; !ownName {
			s.name = s.pattern
		}
		return
	}
	for _, src := range sources {
		switch {
		case s.file == "" && matchesFile(s.pattern, src.name) && format.Known(s.pattern):
			s.file, s.pattern = s.pattern, "*"
		case s.file == "" && !isPattern(s.pattern) && format.Stem(src.name) == s.pattern && !strings.ContainsAny(s.pattern, "[{\\"):
			s.file, s.pattern = s.pattern+".*", "*"
		case s.orEverything && s.applies(src):
			s.pattern = "*"
		case s.file != "" && s.applies(src) && src.Headerless && src.size() == 1 && !isPattern(s.name):
			s.pattern, ownName = "*", true
		default:
			continue
		}
		if !ownName {
			s.name = s.pattern
		}
		return
	}
}

// rank orders the selectors' claims on a column: a name comes before a pattern, a longer pattern
// before a shorter one, and an output before an input. So "*" takes what the others leave.
func (s *selector) rank() []int {
	rank := []int{0, 0, 0, 0}
	if isPattern(s.pattern) {
		rank[0], rank[1] = 1, strings.Count(s.pattern, "*")-len(s.pattern)
	}
	if s.file == "" {
		rank[2] = 1
	}
	if s.input != nil {
		rank[3] = 1
	}
	return rank
}

// nameHeaderless names the columns of files that have no header after the file, and decides whether
// each array with one axis is a column of many runs or the row of one.
func nameHeaderless(sources []*source, selectors []*selector) {
	asked, positional := map[string]bool{}, slices.ContainsFunc(selectors, (*selector).isPositional)
	for _, s := range selectors {
		asked[s.pattern], asked[strings.TrimRight(s.pattern, "0123456789_*?")] = true, true
	}
	members, lengths := map[string]int{}, map[int]map[string]bool{}
	for _, src := range sources {
		length := len(src.Rows)
		if src.Vector {
			length = src.size()
		}
		if lengths[length] == nil {
			lengths[length] = map[string]bool{}
		}
		members[family(src.name)]++
		lengths[length][family(src.name)] = true
	}
	var known headers
	for _, src := range sources {
		if !src.Headerless {
			continue
		}
		name, kin := format.Stem(src.name), family(src.name)
		switch {
		case positional:
			name = positionalName
		case members[kin] > 1 && asked[kin] && !asked[name]:
			name = kin
		}
		src.header = known.share([]table.Block{{Name: name, Width: src.size()}})
		field := func(s *selector) bool {
			return s.isField() && s.applies(src) && (s.file != "" || src.find(s.pattern, true) != nil || matchesFile(s.pattern, src.name))
		}
		if src.Vector && (members[kin] == 1 || len(lengths[src.size()]) > 1 && !slices.ContainsFunc(selectors, field)) {
			src.Stand()
			src.header = known.share([]table.Block{{Name: name, Width: 1}})
		}
	}
}
