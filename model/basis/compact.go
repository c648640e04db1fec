package basis

// Compact returns the same terms over only the variables that they use, each
// with its family cut to the degree that they need.
func Compact(variables []Variable, terms []Term) ([]Variable, []Term) {
	var kept []Variable
	indices := make([]int, len(variables))
	for k, degree := range Degrees(terms, len(variables)) {
		if degree > 0 {
			v := variables[k]
			v.Family = v.Family.Truncate(degree)
			indices[k], kept = len(kept), append(kept, v)
		}
	}
	renumbered := make([]Term, len(terms))
	for j, term := range terms {
		renumbered[j] = make(Term, len(term))
		for i, f := range term {
			renumbered[j][i] = Factor{Variable: indices[f.Variable], Degree: f.Degree}
		}
	}
	return kept, renumbered
}
