package law

import (
	"math"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/manifest"
)

// The laws in this file have no closed-form recurrence. Each gives a rule that
// integrates polynomials against its density, and its family is that of the rule.

// extend adds to m a rule on [-1, 1], moved to [low, high] and weighted by a density.
func extend(m *basis.Measure, rule basis.Measure, low, high float64, density func(t float64) float64) {
	for i, z := range rule.Nodes {
		t := low + (z+1)/2*(high-low)
		m.Nodes = append(m.Nodes, t)
		m.Weights = append(m.Weights, rule.Weights[i]*(high-low)*density(t))
	}
}

// triangular is the triangular law on [-1, 1].
type triangular struct{ mode float64 }

func (d triangular) family(degree int) basis.Family { return d.measure().Family(degree) }

func (d triangular) quantile(p float64) float64 {
	if 2*p < 1+d.mode {
		return math.Sqrt(2*p*(1+d.mode)) - 1
	}
	return 1 - math.Sqrt(2*(1-p)*(1-d.mode))
}

func (d triangular) cdf(t float64) float64 {
	switch {
	case t <= -1:
		return 0
	case t >= 1:
		return 1
	case t < d.mode:
		return (1 + t) * (1 + t) / (2 * (1 + d.mode))
	default:
		return 1 - (1-t)*(1-t)/(2*(1-d.mode))
	}
}

func (d triangular) measure() basis.Measure {
	var m basis.Measure
	for _, end := range []float64{-1, 1} {
		if end != d.mode {
			extend(&m, gaussLegendre(), min(end, d.mode), max(end, d.mode), func(t float64) float64 {
				return (t - end) / (d.mode - end)
			})
		}
	}
	return normalized(m)
}

// truncatedNormal is the law of (z - center) / scale for a standard normal z between low and high.
type truncatedNormal struct{ low, high, center, scale float64 }

// newTruncatedNormal maps to [-1, 1] the part of the interval that holds the
// probability, so that a far limit does not squeeze the samples together.
func newTruncatedNormal(l recipe.TruncatedNormal) (manifest.Input, standard) {
	d := truncatedNormal{low: (l.Min - l.Mean) / l.StdDev, high: (l.Max - l.Mean) / l.StdDev}
	unit := onto(d.within(8))
	d.center, d.scale = unit.Center, unit.Scale
	return manifest.Input{Center: l.Mean + d.center*l.StdDev, Scale: d.scale * l.StdDev}, d
}

func (d truncatedNormal) mode() float64 { return min(max(0, d.low), d.high) }

// within returns the interval of z in which the log density is at most drop below its peak.
func (d truncatedNormal) within(drop float64) (low, high float64) {
	reach := math.Sqrt(d.mode()*d.mode() + 2*drop)
	return max(d.low, -reach), min(d.high, reach)
}

// mirrored returns the law of the negative. Only the lower tail of the normal CDF keeps its digits.
func (d truncatedNormal) mirrored() truncatedNormal {
	return truncatedNormal{-d.high, -d.low, -d.center, d.scale}
}

func (d truncatedNormal) family(degree int) basis.Family { return d.measure().Family(degree) }

func (d truncatedNormal) quantile(p float64) float64 {
	if d.low > 0 {
		return -d.mirrored().quantile(1 - p)
	}
	z := normal{}.quantile(min((1-p)*normal{}.cdf(d.low)+p*normal{}.cdf(d.high), 1))
	return (min(max(z, d.low), d.high) - d.center) / d.scale
}

func (d truncatedNormal) cdf(t float64) float64 {
	if d.low > 0 {
		return 1 - d.mirrored().cdf(-t)
	}
	below := normal{}.cdf(d.low)
	return min(max((normal{}.cdf(d.center+t*d.scale)-below)/(normal{}.cdf(d.high)-below), 0), 1)
}

func (d truncatedNormal) measure() basis.Measure {
	low, high := d.within(150)
	var m basis.Measure
	extend(&m, gauss(basis.Legendre(3*gaussNodes)), (low-d.center)/d.scale, (high-d.center)/d.scale,
		func(t float64) float64 {
			z := d.center + t*d.scale
			return math.Exp((d.mode() - z) * (d.mode() + z) / 2)
		})
	return normalized(m)
}

// logExponential returns a rule for f(v), where v is the logarithm of a standard
// exponential variable. It is the trapezoidal rule after the substitution
// v = s - exp(-s), which makes both tails decay double-exponentially.
func logExponential(f func(v float64) float64) basis.Measure {
	const nodes, reach = 256, 5.3
	m := basis.Measure{Nodes: make([]float64, nodes), Weights: make([]float64, nodes)}
	for i := range nodes {
		s := reach * (2*float64(i)/(nodes-1) - 1)
		v := s - math.Exp(-s)
		m.Nodes[i], m.Weights[i] = f(v), math.Exp(v-math.Exp(v))*(1+math.Exp(-s))
	}
	return normalized(m)
}

// weibull is the Weibull law with mean 0 and variance 1. Its fields are those of the law with scale 1.
type weibull struct{ shape, mean, stdDev float64 }

func newWeibull(shape float64) weibull {
	mean := math.Gamma(1 + 1/shape)
	return weibull{shape, mean, math.Sqrt(math.Gamma(1+2/shape) - mean*mean)}
}

func (d weibull) family(degree int) basis.Family { return d.measure().Family(degree) }

func (d weibull) quantile(p float64) float64 {
	return (math.Pow(-math.Log1p(-p), 1/d.shape) - d.mean) / d.stdDev
}

func (d weibull) cdf(t float64) float64 {
	return -math.Expm1(-math.Pow(max(d.mean+t*d.stdDev, 0), d.shape))
}

func (d weibull) measure() basis.Measure {
	return logExponential(func(v float64) float64 { return (math.Exp(v/d.shape) - d.mean) / d.stdDev })
}

// The moments of the Gumbel law with location 0 and scale 1: Euler's constant, and pi / sqrt(6).
const gumbelMean, gumbelStdDev = 0.57721566490153286, 1.2825498301618641

// gumbel is the Gumbel law of maxima with mean 0 and variance 1.
type gumbel struct{}

func (d gumbel) family(degree int) basis.Family { return d.measure().Family(degree) }
func (gumbel) quantile(p float64) float64 {
	return (-math.Log(-math.Log(p)) - gumbelMean) / gumbelStdDev
}
func (gumbel) cdf(t float64) float64 { return math.Exp(-math.Exp(-gumbelMean - t*gumbelStdDev)) }

func (gumbel) measure() basis.Measure {
	return logExponential(func(v float64) float64 { return (-v - gumbelMean) / gumbelStdDev })
}
