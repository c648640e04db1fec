// Package blend combines predictors by convex weights, which it finds from their held-out residuals.
package blend

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/trainer/method"
)

// Products holds, for one independent test, the inner products of the members' residuals with one another.
type Products = *mat.SymDense

// Weights returns those of sum 1 with the least held-out error.
// Squared errors are heavy-tailed, so it averages the weights over a Bayesian bootstrap of the tests.
// A member that adds next to nothing gets none. The first has it all if it is as good alone, or if there is no test.
func Weights(tests []Products, members int) []float64 {
	// A member is dropped if its weight is minor, and the squared error rises by a negligible share without it.
	const minor, negligible = 0.1, 0.02
	alone := append([]float64{1}, make([]float64, members-1)...)
	if len(tests) == 0 || members == 1 {
		return alone
	}
	total := mat.NewSymDense(members, nil)
	for _, test := range tests {
		total.AddSym(total, test)
	}
	resamples := resample(tests, simplex(total, method.All(members)), total)
	average := func(allowed []int) []float64 {
		weights := make([]float64, members)
		for _, sum := range resamples {
			floats.Add(weights, simplex(sum, allowed))
		}
		floats.Div(weights, slices.Repeat([]float64{floats.Sum(weights)}, members))
		return weights
	}
	allowed := method.All(members)
	weights := average(allowed)
	least := loss(total, weights)
	// This is Akaike's price of one weight.
	if loss(total, alone) <= least*(1+min(2/float64(len(tests)), negligible)) {
		return alone
	}
	for k := members - 1; k >= 0; k-- {
		if weights[k] <= minor {
			fewer := slices.DeleteFunc(slices.Clone(allowed), func(member int) bool { return member == k })
			if without := average(fewer); loss(total, without) <= least*(1+negligible) {
				allowed, weights = fewer, without
			}
		}
	}
	return weights
}

func loss(products Products, weights []float64) float64 {
	w := mat.NewVecDense(len(weights), weights)
	return max(mat.Inner(w, products, w), 0)
}

// resample returns sums of the tests with random weights. A test that the given blend finds far worse than most counts
// for less, or a few would decide. Each sum also has some imagined tests, in which the members' errors are independent.
func resample(tests []Products, blend []float64, total Products) []Products {
	const resamples, imagined = 40, 15
	n := float64(len(tests))
	random, sums := rand.New(rand.NewPCG(uint64(len(tests)), 7)), make([]Products, resamples)
	typical, damping := max(loss(total, blend)/n, 1e-300), make([]float64, len(tests))
	for i, test := range tests {
		damping[i] = math.Pow(1+loss(test, blend)/typical, -0.75)
	}
	for b := range sums {
		sums[b] = mat.NewSymDense(len(blend), nil)
		for i, test := range tests {
			floats.AddScaled(sums[b].RawSymmetric().Data, damping[i]*random.ExpFloat64(), test.RawSymmetric().Data)
		}
		for k := range blend {
			sums[b].SetSym(k, k, sums[b].At(k, k)*(1+imagined/n))
		}
	}
	return sums
}

// simplex minimises w' A w over weights of sum 1 that are not negative, on the allowed members.
// They are few, so it moves weight between pairs of them until none gains.
func simplex(a *mat.SymDense, allowed []int) []float64 {
	weights := make([]float64, a.SymmetricDim())
	weights[slices.MinFunc(allowed, func(i, j int) int { return cmp.Compare(a.At(i, i), a.At(j, j)) })] = 1
	const sweeps, settled = 50, 1e-4
	for sweep, moved := 0, 1.0; sweep < sweeps && moved > settled; sweep++ {
		moved = 0
		for n, i := range allowed {
			for _, j := range allowed[:n] {
				var slope float64
				for _, k := range allowed {
					slope += (a.At(i, k) - a.At(j, k)) * weights[k]
				}
				if curvature := a.At(i, i) - 2*a.At(i, j) + a.At(j, j); curvature > 0 {
					step := min(max(-slope/curvature, -weights[i]), weights[j])
					weights[i], weights[j], moved = weights[i]+step, weights[j]-step, moved+math.Abs(step)
				}
			}
		}
	}
	return weights
}

// Combine returns the weighted sum of predictors, of which at most one has terms.
// A predictor with no weight may be nil. It reports the fit of the one with terms, or else of the heaviest.
func Combine(members []*method.Predictor, weights []float64) *method.Predictor {
	heaviest := members[floats.MaxIdx(weights)]
	if floats.Max(weights) == 1 && floats.Sum(weights) == 1 {
		return heaviest
	}
	rank := heaviest.Expansion.Rank()
	sum, b := *method.Constant(make([]float64, rank)), &model.Blend{Constant: make([]float64, rank)}
	sum.Fit = heaviest.Fit
	for k, member := range members {
		weight := weights[k]
		if weight == 0 {
			continue
		}
		own := cmp.Or(member.Expansion.Blend, &model.Blend{Polynomial: 1, Constant: make([]float64, rank)})
		floats.AddScaled(b.Constant, weight, own.Constant)
		for _, kernel := range own.Kernels {
			kernel.Weight *= weight
			b.Kernels = append(b.Kernels, kernel)
		}
		if member.IsConstant() {
			floats.AddScaled(b.Constant, weight, member.Predict(mat.NewDense(1, 1, nil)).RawRowView(0))
		} else if own.Polynomial > 0 {
			sum, b.Polynomial = *member, weight*own.Polynomial
			sum.Budget = member.Budget.Times(weight)
		}
	}
	sum.Expansion.Blend = b
	return &sum
}
