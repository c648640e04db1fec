package kriging

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/trainer/method"
)

// Each of these returns a copy of a hypothesis with one more structure, not yet optimised,
// or nil if there is none to try.

func (l *learner) withTransform(h *hypothesis) *hypothesis {
	if l.transform.width == 0 || h.transformed {
		return nil
	}
	rival := h.clone()
	rival.transformed = true
	return rival
}

func (l *learner) withGaussian(h *hypothesis) *hypothesis {
	if !l.radial || h.gaussian {
		return nil
	}
	// With a Matérn process's least noise, a smoother one starts far from its optimum.
	rival := h.clone()
	rival.gaussian, rival.noise = true, max(h.noise, -12)
	return rival
}

func (l *learner) withWarps(h *hypothesis) *hypothesis {
	rival := h.clone()
	for k := range rival.shapes {
		if s := &rival.shapes[k]; s.knots == nil {
			s.allowWarp(l.points)
		}
	}
	if len(rival.parameters()) == len(h.parameters()) {
		return nil
	}
	return rival
}

// withRidge adds a feature along the direction in which the posterior mean varies most,
// apart from the ridges that it has.
func (l *learner) withRidge(h *hypothesis) *hypothesis {
	ridge := shape{radial: l.radial, rate: math.Inf(-1)}
	rival := h.clone()
	var others [][]float64
	for k := range rival.shapes {
		s := &rival.shapes[k]
		// The ridge starts as the shortest length, and takes over part of the inputs' work.
		switch ridge.rate = max(ridge.rate, s.rate); {
		case s.direction != nil:
			others = append(others, s.weights())
		case l.radial:
			ridge.inputs, s.rate = append(ridge.inputs, s.inputs[0]), s.rate-1
		default:
			ridge.inputs, s.share = append(ridge.inputs, s.inputs[0]), s.share-2
		}
	}
	if len(ridge.inputs) < 2 || len(others) == mostRidges || !l.recall(h) {
		return nil
	}
	gradients := l.gradients(h, ridge.inputs)
	for _, other := range others {
		var along mat.VecDense
		along.MulVec(gradients.T(), mat.NewVecDense(len(other), other))
		gradients.RankOne(gradients, -1, mat.NewVecDense(len(other), other), &along)
	}
	var products mat.SymDense
	var eigen mat.EigenSym
	var directions mat.Dense
	if products.SymOuterK(1, gradients); !(products.Trace() < math.Inf(1)) || !eigen.Factorize(&products, true) {
		return nil
	}
	eigen.VectorsTo(&directions)
	// At this length, a step of the direction is about as bold as one of the other parameters.
	const length = 5
	ridge.direction = mat.Col(nil, len(ridge.inputs)-1, &directions)
	floats.Scale(length, ridge.direction)
	ridge.spread = max(stat.PopStdDev(ridge.positions(l.points), nil), 0.1)
	rival.shapes = append(rival.shapes, ridge)
	return rival
}

// gradients returns the slopes of the first mode's posterior mean along the inputs (rows), at the samples (columns).
func (l *learner) gradients(h *hypothesis, inputs []int) *mat.Dense {
	gradients, from := mat.NewDense(len(inputs), l.size, nil), 0
	for _, b := range l.blocks {
		still := motions{b.jacobian.Matrix(1, b.size()), make([]int, len(h.shapes)+1)}
		_, byValue, _ := b.sensitivities(still, b.weights.RawRowView(0))
		scratch := b.operands.Matrix(5, b.size())
		for k := range b.covariance.Features {
			f := &b.covariance.Features[k]
			f.Positions(scratch.RawRowView(0), b.points)
			slopes := steepness(f, scratch)
			kernel.MulTo(slopes, slopes, byValue.RawRowView(k))
			for i, input := range f.Inputs {
				kernel.Axpy(f.Weights[i], slopes, gradients.RawRowView(slices.Index(inputs, input))[from:][:b.size()])
			}
		}
		from += b.size()
	}
	return gradients
}

// withStep adds a step where that lowers the cost fastest. A step moves every sample on one side of it
// away from the others, so its slope is the sum over that side of the cost's derivatives in the feature.
func (l *learner) withStep(h *hypothesis) *hypothesis {
	// A step starts with this height and width, in deviations of its input.
	const height, width, tries = 0.2, 0.05, 3
	if !l.recall(h) {
		return nil
	}
	pulls, scale := make([][]float64, len(h.shapes)), l.scale()
	for _, b := range l.blocks {
		byValue, _, _ := b.differentiate(scale)
		for k := range pulls {
			pulls[k] = append(pulls[k], byValue.RawRowView(k)...)
		}
	}
	l.evaluated = nil
	steps, gains := make([]step, len(h.shapes)), make([]float64, len(h.shapes))
	scratch := mat.NewDense(5, l.size, nil)
	for k := range h.shapes {
		s := &h.shapes[k]
		positions, order := s.positions(l.points), make([]int, l.size)
		floats.Argsort(positions, order)
		scratch.SetRow(0, positions)
		slopes, below := steepness(new(s.feature()), scratch), 0.0
		for i := range l.size - 1 {
			below += pulls[k][order[i]]
			rise := height * s.spread * math.Abs(slopes[i])
			if below*rise > gains[k] && positions[i+1] > positions[i] {
				midway := (positions[i] + positions[i+1]) / 2
				gains[k], steps[k] = below*rise, step{origin: midway, unit: width * s.spread, height: math.Log(rise)}
			}
		}
	}
	order := slices.DeleteFunc(method.All(len(gains)), func(k int) bool { return gains[k] == 0 })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(gains[b], gains[a]) })
	if len(order) == 0 {
		return nil
	}
	var rivals []*hypothesis
	for _, k := range order[:min(len(order), tries)] {
		rival := h.clone()
		rival.shapes[k].steps = append(rival.shapes[k].steps, steps[k])
		rivals = append(rivals, rival)
	}
	if rival := l.likeliest(rivals); rival.cost < h.cost-1 {
		return rival
	}
	return nil
}
