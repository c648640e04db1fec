// Package law gives the distribution of a model's input: its quantiles, its
// standardising map, its orthonormal polynomials and a quadrature rule.
package law

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
)

// standard is the distribution of a standardised input.
type standard interface {
	quantile(p float64) float64
	cdf(t float64) float64
	family(degree int) basis.Family
	measure() basis.Measure
}

// Law is the distribution of one input. It is safe for concurrent use.
type Law struct {
	input    *manifest.Input
	standard standard
}

// Of returns the law of an input that passes Check.
func Of(in *manifest.Input) Law {
	if in.Empirical != nil {
		return Law{in, empirical(in)}
	}
	_, s := named(in.Law)
	return Law{in, s}
}

// Quantile returns the value, in the user's units, below which the input lies with probability p.
// At 0 and 1 it returns the ends of the support, which may be infinite.
func (l Law) Quantile(p float64) float64 {
	if d, ok := l.standard.(discrete); ok {
		return l.input.Empirical.Values[d.level(p)]
	}
	x := Restore(l.input, l.standard.quantile(min(max(p, 0), 1)))
	if l.input.Law.Integer != nil {
		return math.Round(x)
	}
	return x
}

// Support returns the ends of the law, in the user's units and as they were declared. They may be infinite.
func (l Law) Support() (low, high float64) {
	if support := l.input.Law.Support(); support != nil {
		return support.Min, support.Max
	}
	return l.Quantile(0), l.Quantile(1)
}

// CDF returns the probability that the input is at most x, in the user's units.
func (l Law) CDF(x float64) float64 {
	if l.input.Log && x <= 0 {
		return 0
	}
	return l.standard.cdf(Standardize(l.input, x))
}

// Family returns the polynomials in the standardised input that are orthonormal
// under the law. It stops short of the degree where the law has too few values.
func (l Law) Family(degree int) basis.Family { return l.standard.family(degree) }

// Measure returns a quadrature rule in the standardised input, under which
// Family is orthonormal up to degree 63. The caller must not change it.
func (l Law) Measure() basis.Measure { return l.standard.measure() }

// Standardize maps a value in the user's units to the standardised input. It leaves the index of a
// level as it is: Coordinates gives what a predictor sees.
// For a logarithmic input and a value that is not positive, the result is not finite.
func Standardize(in *manifest.Input, x float64) float64 {
	if in.Log {
		x = math.Log(x)
	}
	return (x - in.Center) / in.Scale
}

// Restore is the inverse of Standardize.
func Restore(in *manifest.Input, t float64) float64 {
	x := in.Center + t*in.Scale
	if in.Log {
		return math.Exp(x)
	}
	return x
}

// Declare returns the input that has the given valid law. Its range is the law's
// support, with an unbounded tail cut where it has a probability of 1 in 10,000.
// A categorical law must list its levels, which get equal weights.
func Declare(name string, l recipe.Law) manifest.Input {
	if c := l.Categorical; c != nil {
		in := Categories(name, c, slices.Repeat([]float64{1 / float64(len(c.Levels))}, len(c.Levels)))
		in.Declared = true
		return in
	}
	in, s := named(l)
	in.Name, in.Law, in.Declared, in.Whole = name, l, true, l.Integer != nil
	if support := l.Support(); support != nil {
		in.Range = *support
		return in
	}
	const tail = 1e-4
	low := s.quantile(0)
	if math.IsInf(low, 0) {
		low = s.quantile(tail)
	}
	in.Range = recipe.Interval{Min: Restore(&in, low), Max: Restore(&in, s.quantile(1-tail))}
	return in
}

// Reach returns the interval outside which a declared law rules a sample out.
func Reach(in *manifest.Input) (low, high float64) {
	// A sample may pass an end by this much of the standardised input, as one does that was rounded when it was saved.
	const rounding = 2e-3
	// An unbounded law ends, for this purpose, where no number of runs would reach.
	const never = 1e-14
	l := Of(in)
	low, high = l.Support()
	if math.IsInf(Standardize(in, low), 0) {
		low = l.Quantile(never)
	}
	if math.IsInf(high, 0) {
		high = l.Quantile(1 - never)
	}
	return Restore(in, Standardize(in, low)-rounding), Restore(in, Standardize(in, high)+rounding)
}

// Check reports whether an input from an untrusted source has a usable law and map.
func Check(in *manifest.Input) error {
	if err := check(in); err != nil {
		return fmt.Errorf("input %q: %w", in.Name, err)
	}
	return nil
}

func check(in *manifest.Input) error {
	switch {
	case !(in.Scale > 0) || math.IsInf(in.Scale, 0) || math.IsNaN(in.Center) || math.IsInf(in.Center, 0):
		return errors.New("its center and scale must be finite, and its scale positive")
	case in.Law.Categorical != nil:
		return checkCategories(in)
	case (in.Empirical != nil) == (in.Law != recipe.Law{}):
		return errors.New("it must have either a named distribution or an empirical one")
	case in.Empirical != nil:
		return checkEmpirical(in)
	}
	if err := in.Law.Validate(); err != nil {
		return err
	}
	want, _ := named(in.Law)
	const tolerance = 1e-9 // Platforms round differently.
	if in.Log != want.Log || !(math.Abs(in.Scale-want.Scale) <= tolerance*want.Scale) ||
		!(math.Abs(in.Center-want.Center) <= tolerance*(want.Scale+math.Abs(want.Center))) {
		return errors.New("its center and scale are not those of its distribution")
	}
	return nil
}

// named returns the standardising map of a named law, and the law of the standardised input.
// Bounded laws map to [-1, 1], and the others to mean 0 and variance 1.
func named(l recipe.Law) (manifest.Input, standard) {
	switch {
	case l.Uniform != nil:
		return onto(l.Uniform.Min, l.Uniform.Max), uniform{}
	case l.LogUniform != nil:
		in := onto(math.Log(l.LogUniform.Min), math.Log(l.LogUniform.Max))
		in.Log = true
		return in, uniform{}
	case l.Integer != nil:
		low, high := float64(l.Integer.Min), float64(l.Integer.Max)
		return onto(low, high), integer{high - low + 1}
	case l.Arcsine != nil:
		return onto(l.Arcsine.Min, l.Arcsine.Max), beta{0.5, 0.5}
	case l.Beta != nil:
		return onto(l.Beta.Min, l.Beta.Max), beta{l.Beta.Alpha, l.Beta.Beta}
	case l.Triangular != nil:
		in := onto(l.Triangular.Min, l.Triangular.Max)
		return in, triangular{min(max(Standardize(&in, l.Triangular.Mode), -1), 1)}
	case l.TruncatedNormal != nil:
		return newTruncatedNormal(*l.TruncatedNormal)
	case l.Normal != nil:
		return manifest.Input{Center: l.Normal.Mean, Scale: l.Normal.StdDev}, normal{}
	case l.LogNormal != nil:
		return manifest.Input{Log: true, Center: l.LogNormal.Mu, Scale: l.LogNormal.Sigma}, normal{}
	case l.Gamma != nil:
		g := l.Gamma
		return manifest.Input{Center: g.Location + g.Shape*g.Scale, Scale: math.Sqrt(g.Shape) * g.Scale}, gamma{g.Shape}
	case l.Weibull != nil:
		w := newWeibull(l.Weibull.Shape)
		return manifest.Input{Center: l.Weibull.Location + w.mean*l.Weibull.Scale, Scale: w.stdDev * l.Weibull.Scale}, w
	case l.Gumbel != nil:
		return manifest.Input{Center: l.Gumbel.Location + gumbelMean*l.Gumbel.Scale,
			Scale: gumbelStdDev * l.Gumbel.Scale}, gumbel{}
	default:
		return onto(-1, 1), uniform{}
	}
}

// onto returns the map that takes an interval to [-1, 1].
func onto(low, high float64) manifest.Input {
	return manifest.Input{Center: low/2 + high/2, Scale: high/2 - low/2}
}
