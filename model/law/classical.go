package law

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mathext"

	"example.com/surrogate-operator/model/basis"
)

// The laws in this file have families with closed-form recurrences, and Gauss rules of this size.
const gaussNodes = 64

// gauss returns the Gauss rule with as many nodes as the family has degrees. The
// weights come from the Christoffel function, which keeps the tiny ones accurate.
func gauss(f basis.Family) basis.Measure {
	n := f.Degree()
	m := basis.Measure{Nodes: slices.Clone(f.A), Weights: make([]float64, n)}
	gonum.Implementation{}.Dsterf(n, m.Nodes, slices.Clone(f.B))
	values := make([]float64, n)
	for i, z := range m.Nodes {
		f.Values(values, z)
		m.Weights[i] = 1 / floats.Dot(values, values)
	}
	return normalized(m)
}

func normalized(m basis.Measure) basis.Measure {
	floats.Scale(1/floats.Sum(m.Weights), m.Weights)
	return m
}

// recurrence returns the family whose n-th coefficients the function gives.
func recurrence(degree int, coefficients func(n float64) (a, b float64)) basis.Family {
	f := basis.Family{A: make([]float64, degree), B: make([]float64, degree)}
	for n := range degree {
		f.A[n], f.B[n] = coefficients(float64(n))
	}
	return f
}

var (
	gaussLegendre = sync.OnceValue(func() basis.Measure { return gauss(basis.Legendre(gaussNodes)) })
	gaussHermite  = sync.OnceValue(func() basis.Measure { return gauss(normal{}.family(gaussNodes)) })
)

// uniform is the uniform law on [-1, 1], with Legendre polynomials.
type uniform struct{}

func (uniform) quantile(p float64) float64     { return 2*p - 1 }
func (uniform) cdf(t float64) float64          { return min(max((t+1)/2, 0), 1) }
func (uniform) family(degree int) basis.Family { return basis.Legendre(degree) }
func (uniform) measure() basis.Measure         { return gaussLegendre() }

// normal is the standard normal law, with Hermite polynomials.
type normal struct{}

func (normal) quantile(p float64) float64 { return mathext.NormalQuantile(p) }
func (normal) cdf(t float64) float64      { return math.Erfc(-t/math.Sqrt2) / 2 }
func (normal) measure() basis.Measure     { return gaussHermite() }

func (normal) family(degree int) basis.Family {
	return recurrence(degree, func(n float64) (a, b float64) { return 0, math.Sqrt(n + 1) })
}

// beta is the beta law on [-1, 1], with Jacobi polynomials: Chebyshev's when both shapes are 1/2.
type beta struct{ alpha, beta float64 }

// quantile bisects, since gonum's inverse jumps to the end of the support in the far tail of a skewed law.
func (d beta) quantile(p float64) float64 {
	if p == 0 || p == 1 {
		return 2*p - 1
	}
	t := 0.0
	for step := 0.5; step > 0x1p-54; step /= 2 {
		if d.cdf(t) < p {
			t += step
		} else {
			t -= step
		}
	}
	return t
}

func (d beta) cdf(t float64) float64  { return mathext.RegIncBeta(d.alpha, d.beta, uniform{}.cdf(t)) }
func (d beta) measure() basis.Measure { return gauss(d.family(gaussNodes)) }

func (d beta) family(degree int) basis.Family {
	p, q, sum := d.alpha, d.beta, d.alpha+d.beta
	return recurrence(degree, func(n float64) (a, b float64) {
		s := 2*n + sum
		if n == 0 { // The general form is 0/0 where the shapes sum to 1 or 2.
			return (p - q) / s, 2 / s * math.Sqrt(p*q/(s+1))
		}
		return (p - q) * (sum - 2) / (s * (s - 2)), 2 / s * math.Sqrt((n+1)*(n+p)*(n+q)*(n+sum-1)/(s*s-1))
	})
}

// gamma is the gamma law with mean 0 and variance 1, with Laguerre polynomials.
type gamma struct{ shape float64 }

func (d gamma) measure() basis.Measure { return gauss(d.family(gaussNodes)) }

func (d gamma) quantile(p float64) float64 {
	return (mathext.GammaIncRegInv(d.shape, p) - d.shape) / math.Sqrt(d.shape)
}

func (d gamma) cdf(t float64) float64 {
	return mathext.GammaIncReg(d.shape, min(max(d.shape+t*math.Sqrt(d.shape), 0), math.MaxFloat32))
}

func (d gamma) family(degree int) basis.Family {
	return recurrence(degree, func(n float64) (a, b float64) {
		return 2 * n / math.Sqrt(d.shape), math.Sqrt((n + 1) * (n + d.shape) / d.shape)
	})
}
