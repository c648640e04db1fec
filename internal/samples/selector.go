package samples

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/samples/table"
	"example.com/surrogate-operator/model/manifest"
)

// selector is one entry of a recipe that selects columns.
type selector struct {
	role manifest.Role
	// input is set for an input, and output for an output or its gradient.
	input  *recipe.Input
	output *recipe.Output
	// name is the entry's own, and pattern is what it looks for in the files that match file.
	name, pattern, file string
	// loosest is how it matches where no column is spelt exactly so.
	loosest match
	// orEverything says that a file with no such column gives all its columns.
	orEverything bool
	variables    []*variable
	// byName finds a variable by its name, and byFold by its folded name.
	byName, byFold map[string]*variable
}

func newSelectors(r recipe.Samples) (selectors []*selector) {
	add := func(role manifest.Role, name, pattern, file string) *selector {
		s := &selector{role: role, name: name, pattern: cmp.Or(pattern, name), file: file, loosest: anyCase}
		s.byName, s.byFold, selectors = map[string]*variable{}, map[string]*variable{}, append(selectors, s)
		return s
	}
	for i, in := range r.Inputs {
		add(manifest.RoleInput, in.Name, "", in.File).input = &r.Inputs[i]
	}
	for i, out := range r.Outputs {
		s := add(manifest.RoleOutput, out.Name, out.Column, out.File)
		if s.output = &r.Outputs[i]; out.Field != nil {
			s.pattern, s.orEverything = cmp.Or(out.Field.Columns, out.Name), out.Field.Columns == ""
		}
		if out.Gradient != "" {
			add(manifest.RoleGradient, out.Gradient, "", "").output = &r.Outputs[i]
		}
	}
	if r.Group != "" {
		add(manifest.RoleGroup, r.Group, "", "")
	}
	if r.Fidelity != nil {
		add(manifest.RoleFidelity, r.Fidelity.Column, "", "")
	}
	for _, s := range selectors {
		if !isPattern(s.pattern) {
			s.pattern = table.CleanName(s.pattern) // as the names in a header are
		}
	}
	return selectors
}

func (s *selector) isField() bool   { return s.role == manifest.RoleOutput && s.output.Field != nil }
func (s *selector) isReduced() bool { return s.role == manifest.RoleOutput && s.output.Reduce != "" }
func (s *selector) isHistory() bool { return s.isReduced() || s.along() != "" }
func (s *selector) isLabel() bool   { return s.input == nil && s.output == nil }
func (s *selector) takesRest() bool { return s.pattern == "*" && s.file == "" }
func (s *selector) String() string {
	return fmt.Sprintf("%s %q", strings.ToLower(string(s.role)), s.name)
}

// along returns the coordinate that the entry names for a history, if any.
func (s *selector) along() string {
	if s.isField() {
		return s.output.Field.Along
	} else if s.isReduced() {
		return s.output.Along
	}
	return ""
}

// applies reports whether the entry may take columns from a file.
// In a campaign's run, the point alone says what was run.
func (s *selector) applies(src *source) bool {
	if src.point || src.folder != "" && s.output == nil {
		return src.point && s.output == nil
	}
	return matchesFile(s.file, src.Name)
}

// resolve settles how an entry is matched, over all files. A pattern keeps to its letter case if any file does.
// An entry that matches no column may be a name before a unit, FILE:COLUMN, or a whole file.
func (s *selector) resolve(sources []*source) {
	inFile := func(test func(src *source) bool) bool { return slices.ContainsFunc(sources, test) }
	matches := []match{anyCase, withoutUnits}
	if isPattern(s.pattern) {
		matches = []match{exactly, anyCase}
	}
	for _, s.loosest = range matches {
		if inFile(func(src *source) bool { return s.applies(src) && src.find(s.pattern, s.loosest) != nil }) {
			return
		}
	}
	ownName, at := s.name != s.pattern || s.isField(), strings.LastIndex(s.pattern, ":")
	isFile := func(src *source) bool { return matchesFile(s.pattern, src.Name) }
	isStem := func(src *source) bool { return format.Stem(src.Name) == s.pattern }
	isColumn := func(src *source) bool { return s.applies(src) && src.Naming == table.Headerless && src.size() == 1 }
	switch s.loosest = anyCase; {
	case at > 0 && s.file == "":
		if s.file, s.pattern = s.pattern[:at], s.pattern[at+1:]; !ownName {
			s.name = s.pattern
		}
		s.resolve(sources)
		return
	case s.isLabel() || s.role == manifest.RoleGradient:
	case s.file == "" && format.Known(s.pattern) && inFile(isFile):
		s.file, s.pattern = s.pattern, "*"
	case s.file == "" && !strings.ContainsAny(s.pattern, `*?[{\`) && inFile(isStem):
		s.file, s.pattern = s.pattern+".*", "*"
	case s.orEverything && inFile(s.applies):
		s.pattern = "*"
	case s.file != "" && !isPattern(s.name) && inFile(isColumn):
		s.pattern, ownName = "*", true
	}
	if !ownName {
		s.name = s.pattern
	}
}

// rank orders the selectors' claims on a column: a name comes before a pattern, a gradient before other patterns,
// a longer pattern before a shorter one, and an output before an input. So "*" takes what the others leave.
func (s *selector) rank() []int {
	rank := []int{0, 0, -min(len(s.file), 1), 0}
	if isPattern(s.pattern) && s.role == manifest.RoleGradient {
		rank[0], rank[1] = 1, -len(s.pattern)
	} else if isPattern(s.pattern) {
		rank[0], rank[1] = 2, strings.Count(s.pattern, "*")-len(s.pattern)
	}
	if s.input != nil {
		rank[3] = 1
	}
	return rank
}
