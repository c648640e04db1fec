package law_test

import (
	"math"
	"testing"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/law"
)

func TestIntegers(t *testing.T) {
	for _, last := range []int64{3, 8, 40, 1e6} {
		in := law.Declare("fins", recipe.Law{Integer: &recipe.Integer{Min: 2, Max: last}})
		l, count := law.Of(&in), float64(last-1)
		if err := law.Check(&in); err != nil || l.Quantile(0) != 2 || l.Quantile(1) != float64(last) ||
			l.Quantile(1.5/count) != 3 {
			t.Errorf("up to %d: %v, and the quantiles %g, %g and %g", last, err, l.Quantile(0), l.Quantile(1.5/count),
				l.Quantile(1))
		}
		if l.CDF(1.9) != 0 || l.CDF(2) != 1/count || l.CDF(3.5) != 2/count {
			t.Errorf("up to %d: the CDF is %g, %g and %g", last, l.CDF(1.9), l.CDF(2), l.CDF(3.5))
		}
		family, measure := l.Family(12), l.Measure()
		values, overlap, norm := make([]float64, family.Degree()+1), 0.0, 0.0
		for i, node := range measure.Nodes {
			family.Values(values, node)
			top := values[family.Degree()]
			overlap, norm = overlap+measure.Weights[i]*top, norm+measure.Weights[i]*top*top
		}
		if family.Degree() != int(min(12, count-1)) || math.Abs(overlap)+math.Abs(norm-1) > 1e-10 {
			t.Errorf("up to %d: degree %d has the mean %g and the square %g", last, family.Degree(), overlap, norm)
		}
	}
}
