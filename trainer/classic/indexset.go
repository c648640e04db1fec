package classic

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

const (
	// MaxTerms is the most terms that an index set may have.
	MaxTerms = 200_000
	// MaxEntries is the largest product of terms and samples that a fit may have: 4 GB of features.
	MaxEntries = 500_000_000
)

// shape is a kind of lower set, in which each factor of a term uses up part of
// an allowance. It returns what a factor of the given degree leaves, or a
// negative number if the allowance is too small for it.
type shape func(allowance, degree int) int

// cross has prod(degree + 1) <= allowance + 1.
func cross(allowance, degree int) int { return (allowance+1)/(degree+1) - 1 }

// simplex has sum(degree) <= allowance.
func simplex(allowance, degree int) int { return allowance - degree }

// walk visits each term that extends prefix by later variables, prefix first,
// until visit returns false. It reports whether it visited all.
func (s shape) walk(degrees []int, allowance int, prefix basis.Term, visit func(basis.Term) bool) bool {
	if !visit(prefix) {
		return false
	}
	first := 0
	if len(prefix) > 0 {
		first = prefix[len(prefix)-1].Variable + 1
	}
	for v := first; v < len(degrees) && allowance > 0; v++ {
		for n := 1; n <= degrees[v] && s(allowance, n) >= 0; n++ {
			if !s.walk(degrees, s(allowance, n), append(prefix, basis.Factor{Variable: v, Degree: n}), visit) {
				return false
			}
		}
	}
	return true
}

// count returns the size of the set, or limit + 1 if it is larger than limit.
func (s shape) count(degrees []int, allowance, limit int) int {
	count := 0
	s.walk(degrees, allowance, make(basis.Term, 0, len(degrees)), func(basis.Term) bool {
		count++
		return count <= limit
	})
	return count
}

// terms returns the set, or nil if it is larger than MaxTerms.
func (s shape) terms(degrees []int, allowance int) []basis.Term {
	count := s.count(degrees, allowance, MaxTerms)
	if count > MaxTerms {
		return nil
	}
	terms := make([]basis.Term, 0, count)
	s.walk(degrees, allowance, nil, func(term basis.Term) bool {
		terms = append(terms, slices.Clone(term))
		return true
	})
	return terms
}

// HyperbolicCross returns the terms with prod(degree + 1) <= order, the constant
// first. Degrees holds the highest degree allowed in each variable.
func HyperbolicCross(degrees []int, order int) ([]basis.Term, error) {
	terms := shape(cross).terms(degrees, order-1)
	if terms == nil {
		return nil, fault.Errorf(fault.LimitExceeded, "the hyperbolic cross of order %d in %d inputs "+
			"has more than %d terms, which is the limit: use order %d or less",
			order, len(degrees), MaxTerms, OrderWithin(degrees, MaxTerms))
	}
	return terms, nil
}

// TotalDegree returns the terms with sum(degree) <= total, the constant first.
// Degrees holds the highest degree allowed in each variable.
func TotalDegree(degrees []int, total int) ([]basis.Term, error) {
	terms := shape(simplex).terms(degrees, total)
	if terms == nil {
		return nil, fault.Errorf(fault.LimitExceeded,
			"the set of total degree %d in %d inputs has more than %d terms, which is the limit: lower the degree",
			total, len(degrees), MaxTerms)
	}
	return terms, nil
}

// OrderWithin returns the order of the largest hyperbolic cross that has at most
// budget terms. It is at least 2, so that every input has a linear term.
func OrderWithin(degrees []int, budget int) int {
	count := func(order int) int { return shape(cross).count(degrees, order-1, budget) }
	// A term with prod(degree + 1) = n brings n terms with it, so no higher order can add to a cross within the budget.
	highest := 2 + sort.Search(max(budget-2, 0), func(i int) bool { return count(i+3) > budget })
	size := count(highest)
	return 2 + sort.Search(highest-2, func(i int) bool { return count(i+2) == size })
}

// Weights returns each term's largest magnitude over the variables' ranges: the paper's u.
func Weights(variables []basis.Variable, terms []basis.Term) []float64 {
	sups := make([][]float64, len(variables))
	for k, degree := range basis.Degrees(terms, len(variables)) {
		v := variables[k]
		v.Family = v.Family.Truncate(degree)
		sups[k] = v.Sup()
	}
	weights := make([]float64, len(terms))
	for j, term := range terms {
		weights[j] = 1
		for _, f := range term {
			weights[j] *= sups[f.Variable][f.Degree]
		}
	}
	return weights
}

// highestDegrees returns the degree at which each axis's family ends.
func highestDegrees(axes []method.Axis) []int {
	degrees := make([]int, len(axes))
	for k, axis := range axes {
		degrees[k] = axis.Variable.Family.Degree()
	}
	return degrees
}

// indexSet returns the terms of a set, the constant first.
func indexSet(set recipe.IndexSet, axes []method.Axis) ([]basis.Term, error) {
	switch {
	case set.Order > 0:
		return HyperbolicCross(highestDegrees(axes), int(set.Order))
	case set.TotalDegree > 0:
		return TotalDegree(highestDegrees(axes), int(set.TotalDegree))
	default:
		return listed(set.Terms, axes)
	}
}

// listed returns the constant and the listed terms, each once.
func listed(list []recipe.Degrees, axes []method.Axis) ([]basis.Term, error) {
	indices := make(map[string]int, len(axes))
	for k, axis := range axes {
		indices[axis.Name] = k
	}
	terms := []basis.Term{nil}
	for i, degrees := range list {
		var term basis.Term
		for _, name := range slices.Sorted(maps.Keys(degrees)) {
			k, known := indices[name]
			switch degree := int(degrees[name]); {
			case degree == 0:
			case !known:
				return nil, fault.Errorf(fault.InvalidSpec, "fit.indexSet.terms[%d] names %q, "+
					"which is not an input that varies in the samples: correct the name or remove the term", i, name)
			case degree > axes[k].Variable.Family.Degree():
				return nil, fault.Errorf(fault.InvalidSpec, "fit.indexSet.terms[%d] has degree %d in %q, "+
					"but that input supports degree %d at most: lower the degree",
					i, degree, name, axes[k].Variable.Family.Degree())
			default:
				term = append(term, basis.Factor{Variable: k, Degree: degree})
			}
		}
		slices.SortFunc(term, compareFactors)
		terms = append(terms, term)
	}
	slices.SortFunc(terms, func(a, b basis.Term) int { return slices.CompareFunc(a, b, compareFactors) })
	return slices.CompactFunc(terms, slices.Equal), nil
}

func compareFactors(a, b basis.Factor) int {
	return cmp.Or(cmp.Compare(a.Variable, b.Variable), cmp.Compare(a.Degree, b.Degree))
}
