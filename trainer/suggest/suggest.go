// Package suggest says where to simulate next.
//
// A share of the points is drawn from the inputs' law, like any other sample.
// The others are designed: each is placed where it most lowers the fit's
// posterior variance, averaged over the law. They would bias an estimate of the
// error, so they carry a mark (see package mark) that keeps them out of it.
package suggest

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

const (
	// DefaultShare is the share of the points that is drawn from the law, unless another is asked for.
	DefaultShare = 0.25
	// MaxCount is the most points that one call gives.
	MaxCount = 10_000
	// The design serves at most this many outputs: those with the largest errors.
	mostOutputs = 4
)

// Options says what to suggest.
type Options struct {
	Count int
	// Share is the share of the points to draw from the law, from 0 to 1.
	Share float64
	// Outputs names the outputs to improve. None means all.
	Outputs []string
	// The same seed and model give the same points.
	Seed uint64
}

// Suggestion is a list of points to simulate.
type Suggestion struct {
	// Names are the inputs, constant ones too, and Points has a column for each.
	// The drawn points are spread evenly among its rows.
	Names  []string
	Points *mat.Dense
	// Drawn is the number of points that come from the law.
	Drawn int
	// Note says why that is not the share that was asked for.
	Note string
}

func checkCount(count int) error {
	if count < 1 || count > MaxCount {
		return fault.Errorf(fault.InvalidSpec, "the count is %d, and must be from 1 to %d", count, MaxCount)
	}
	return nil
}

func names(inputs []manifest.Input) []string {
	list := make([]string, len(inputs))
	for i := range inputs {
		list[i] = inputs[i].Name
	}
	return list
}

// First returns a design for when there is no model yet: a Latin hypercube, each of whose points follows the declared laws.
func First(declared []recipe.Input, count int, seed uint64) (*Suggestion, error) {
	if err := checkCount(count); err != nil {
		return nil, err
	}
	if len(declared) == 0 {
		return nil, fault.Errorf(fault.InvalidSpec, "a first design needs inputs: list them with their laws")
	}
	rng, inputs := rand.New(rand.NewPCG(seed, uint64(count))), make([]manifest.Input, len(declared))
	points := mat.NewDense(count, len(inputs), nil)
	for i, in := range declared {
		switch {
		case strings.ContainsAny(in.Name, "*?"):
			return nil, fault.Errorf(fault.InvalidSpec, "input %q is a pattern, and with no samples it names no column: list each input", in.Name)
		case in.Law == recipe.Law{}:
			return nil, fault.Errorf(fault.InvalidSpec, "input %q has no law, and there are no samples to take one from: declare it, as in uniform: {min: 0, max: 1}", in.Name)
		}
		inputs[i] = law.Declare(in.Name, in.Law)
		l := law.Of(&inputs[i])
		for j, stratum := range rng.Perm(count) {
			points.Set(j, i, l.Quantile(inside((float64(stratum)+rng.Float64())/float64(count))))
		}
	}
	return &Suggestion{Names: names(inputs), Points: points, Drawn: count}, nil
}

// Next returns the points that would most improve a model.
func Next(ctx context.Context, m *model.Model, o Options) (*Suggestion, error) {
	if err := checkCount(o.Count); err != nil {
		return nil, err
	}
	if !(o.Share >= 0 && o.Share <= 1) {
		return nil, fault.Errorf(fault.InvalidSpec, "the random share is %g, and must be from 0 to 1", o.Share)
	}
	outputs, err := worstOutputs(m, o.Outputs)
	if err != nil {
		return nil, err
	}
	// The sample count is part of the seed, so that a later revision does not draw the same points again.
	space := newSpace(m, rand.New(rand.NewPCG(o.Seed, uint64(m.Manifest.Samples)<<32|uint64(o.Count))))
	s := &Suggestion{Names: names(m.Manifest.Inputs), Drawn: int(math.Ceil(o.Share * float64(o.Count)))}
	switch {
	case m.Manifest.Data.Dependent && !space.markable():
		return nil, fault.Errorf(fault.InvalidSamples, "the inputs depend on each other and have only a few levels each, so their law is unknown: add runs as you chose the others")
	case m.Manifest.Data.Dependent:
		s.Drawn, s.Note = 0, "The inputs depend on each other, so their law is unknown and no point can be drawn from it."
	case !space.markable():
		s.Drawn, s.Note = o.Count, "No input varies finely enough to carry the mark of a designed point."
	case slices.ContainsFunc(outputs, func(k int) bool { return m.Manifest.Outputs[k].Error.Bound == nil }):
		s.Drawn, s.Note = o.Count, "The model has no error bound yet, and only drawn points count towards one."
	case len(outputs) == 0:
		s.Drawn, s.Note = o.Count, "No output varies, so the model says nothing of where to look."
	}
	drawn := space.draw(s.Drawn)
	designed, err := design(ctx, space, outputs, drawn, o.Count-s.Drawn)
	if err != nil {
		return nil, err
	}
	for _, c := range m.Manifest.Constants {
		s.Names = slices.Insert(s.Names, c.Place, c.Name)
	}
	s.Points = mat.NewDense(o.Count, len(s.Names), nil)
	for j, taken := 0, 0; j < o.Count; j++ {
		if taken*o.Count < (j+1)*s.Drawn {
			s.Points.SetRow(j, withConstants(m, drawn[taken]))
			taken++
		} else {
			s.Points.SetRow(j, withConstants(m, designed[j-taken]))
		}
	}
	return s, nil
}

// withConstants puts the inputs that never varied back in their places, since the simulator needs them too.
func withConstants(m *model.Model, point []float64) []float64 {
	point = slices.Clip(point)
	for _, c := range m.Manifest.Constants {
		point = slices.Insert(point, c.Place, c.Value)
	}
	return point
}

// worstOutputs returns the places of the outputs to improve, of those that are named.
func worstOutputs(m *model.Model, named []string) ([]int, error) {
	all := m.Manifest.Outputs
	for _, name := range named {
		if !slices.ContainsFunc(all, func(o manifest.Output) bool { return o.Name == name }) {
			return nil, fault.Errorf(fault.InvalidSpec, "the model has no output %q: `surrogate inspect` lists its outputs", name)
		}
	}
	var outputs []int
	for k := range all {
		if !all[k].Constant && m.Expansions[k].Rank() > 0 && (len(named) == 0 || slices.Contains(named, all[k].Name)) {
			outputs = append(outputs, k)
		}
	}
	slices.SortStableFunc(outputs, func(a, b int) int { return cmp.Compare(estimate(&all[b]), estimate(&all[a])) })
	return outputs[:min(mostOutputs, len(outputs))], nil
}

// estimate returns an output's relative error, which is 1 where it is unknown.
func estimate(o *manifest.Output) float64 {
	if o.Error.Estimate == nil {
		return 1
	}
	return min(max(*o.Error.Estimate, 1e-15), 1)
}
