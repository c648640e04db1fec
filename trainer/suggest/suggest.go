// Package suggest says where to simulate next.
//
// A share of the points is drawn from the inputs' distribution, like any other sample. The others are designed: each
// is placed where it most lowers the error of the model, or that of a probability. They would bias an estimate of
// the error, so they carry a mark (see package mark) that keeps them out of it.
package suggest

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/joint"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/design"
)

const (
	// DefaultShare is the share of the points that is drawn from the distribution, unless another is asked for.
	DefaultShare = 0.25
	// MaxCount is the most points that one call gives.
	MaxCount = 10_000
	// The design serves at most this many outputs: those with the largest errors.
	mostOutputs = 4
)

// Options says what the points are for.
type Options struct {
	// Outputs names the outputs to improve. None means all.
	Outputs []string
	// Event, if present, aims at its probability in place of the error. Outputs must then leave one scalar.
	Event *analysis.Event
	// Tolerance is the relative error that is wanted of that probability. The default is a goal's.
	Tolerance float64
	// Pending are points that have been given out and have no results yet, with a value for each of the model's inputs.
	Pending [][]float64
	// Distribution, if present, takes the place of the one that the model found in its samples.
	Distribution *joint.Distribution
	// The same seed and model give the same points.
	Seed uint64
}

// Suggestion is a list of points to simulate.
type Suggestion struct {
	// Inputs include the constant ones, and Points has a column for each.
	// The drawn points are spread evenly among its rows.
	Inputs []manifest.Input
	Points *mat.Dense
	// Drawn is the number of points that come from the distribution.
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

// Declared returns the inputs of a recipe, each of which must have a name and a distribution, and their joint one.
func Declared(r recipe.Samples) ([]manifest.Input, *joint.Distribution, error) {
	if len(r.Inputs) == 0 {
		return nil, nil, fault.Errorf(fault.InvalidSpec,
			"a first design needs inputs: list them with their distributions")
	}
	inputs := make([]manifest.Input, len(r.Inputs))
	for i, in := range r.Inputs {
		if err := in.CheckDrawable(); err != nil {
			return nil, nil, fault.Errorf(fault.InvalidSpec, "input %q %w", in.Name, err)
		}
		inputs[i] = law.Declare(in.Name, in.Law)
	}
	groups, err := joint.Declare(inputs, r.Correlations)
	if err != nil {
		return nil, nil, &fault.Error{Reason: fault.InvalidSpec, Err: err}
	}
	return inputs, joint.Of(inputs, groups, nil), nil
}

// First returns a design for when there is no model yet: a Latin hypercube of the declared distribution.
func First(r recipe.Samples, count int, seed uint64) (*Suggestion, error) {
	inputs, distribution, err := Declared(r)
	if err = cmp.Or(checkCount(count), err); err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(seed, uint64(count)))
	points, strata := mat.NewDense(count, len(inputs), nil), mat.NewDense(count, len(inputs), nil)
	for i := range inputs {
		for j, stratum := range rng.Perm(count) {
			strata.Set(j, i, (float64(stratum)+rng.Float64())/float64(count))
		}
	}
	for j := range count {
		distribution.Point(points.RawRowView(j), strata.RawRowView(j))
	}
	return &Suggestion{Inputs: inputs, Points: points, Drawn: count}, nil
}

// Advisor chooses points for one model and one purpose.
type Advisor struct {
	// Estimate is present for an event.
	Estimate *Estimate

	*space
	outputs   []int
	pending   [][]float64
	threshold *threshold
	// scouting is the probability of the smallest region of the event that must not be missed.
	scouting float64
}

// New studies a model.
func New(ctx context.Context, m *model.Model, o Options) (*Advisor, error) {
	outputs, err := worstOutputs(m, o.Outputs)
	if err != nil {
		return nil, err
	}
	if o.Distribution == nil {
		o.Distribution = distributionOf(m)
	}
	// The counts are part of the seed, so that neither a later revision nor a later call draws the same points again.
	rng := rand.New(rand.NewPCG(o.Seed, uint64(m.Manifest.Samples)<<32|uint64(len(o.Pending))))
	a := &Advisor{space: newSpace(m, o.Distribution, rng), outputs: outputs, pending: o.Pending}
	if o.Event == nil {
		return a, nil
	}
	output, err := onlyScalar(m, o.Outputs)
	if err != nil {
		return nil, err
	}
	tolerance := recipe.ProbabilityGoal{Tolerance: o.Tolerance}.ToleranceOrDefault()
	if a.threshold, err = newThreshold(ctx, a.space, output, *o.Event, tolerance); err != nil {
		return nil, err
	}
	a.Estimate = new(a.threshold.estimate())
	// A region matters if it holds as much as the tolerance. Until a run is in the event, the estimate is a poor guide.
	if a.scouting = tolerance * a.Estimate.Value; !a.Estimate.Found {
		a.scouting = min(tolerance*(a.Estimate.Value+a.Estimate.Error), 1e-4)
	}
	a.Estimate.Checks = max(len(a.scouts(a.scouting, nil)), a.leastRuns()-m.Manifest.Samples)
	return a, nil
}

// distributionOf returns that of a model's inputs. Runs that change one input at a time seem to depend on each other,
// but only because of that design, and it is points away from its lines that the model lacks.
func distributionOf(m *model.Model) *joint.Distribution {
	oneAtATime := func(n manifest.Note) bool { return n.Reason == design.OneAtATimeNote }
	if !slices.ContainsFunc(m.Manifest.Data.Notes, oneAtATime) {
		return joint.New(&m.Manifest, m.Points)
	}
	declared := slices.DeleteFunc(slices.Clone(m.Manifest.Dependence), func(g manifest.Group) bool {
		return !g.Declared
	})
	return joint.Of(m.Manifest.Inputs, declared, nil)
}

// Next returns count points, of which a share from 0 to 1 is drawn from the distribution.
func (a *Advisor) Next(ctx context.Context, count int, share float64) (*Suggestion, error) {
	if err := checkCount(count); err != nil {
		return nil, err
	}
	if !(share >= 0 && share <= 1) {
		return nil, fault.Errorf(fault.InvalidSpec, "the random share is %g, and must be from 0 to 1", share)
	}
	// The share is kept over many calls for a few points each.
	m := a.model
	before := m.Manifest.Samples + len(a.pending)
	s := &Suggestion{Drawn: int(math.Ceil(share*float64(before+count)) - math.Ceil(share*float64(before)))}
	unbounded := func(k int) bool { return m.Manifest.Outputs[k].Error.Bound == nil }
	switch {
	case a.samples != nil && !a.markable():
		return nil, fault.Errorf(fault.InvalidSamples,
			"the inputs depend on each other and have only a few levels each, "+
				"so their distribution is unknown: add runs as you chose the others")
	case a.samples != nil:
		s.Drawn, s.Note = 0, "The inputs depend on each other in a way that no copula fits, so no point can be drawn."
	case !a.markable():
		s.Drawn, s.Note = count, "No input varies finely enough to carry the mark of a designed point."
	case a.threshold != nil:
	case slices.ContainsFunc(a.outputs, unbounded):
		s.Drawn, s.Note = count, "The model has no error bound yet, and only drawn points count towards one."
	case len(a.outputs) == 0:
		s.Drawn, s.Note = count, "No output varies, so the model says nothing of where to look."
	}
	drawn := a.draw(s.Drawn)
	designed, err := a.design(ctx, slices.Concat(a.pending, drawn), count-s.Drawn)
	if err != nil {
		return nil, err
	}
	s.Inputs = slices.Clone(m.Manifest.Inputs)
	for _, c := range m.Manifest.Constants {
		in := manifest.Input{Name: c.Name}
		if c.Level != "" {
			in.Law.Categorical = &recipe.Categorical{Levels: []recipe.Level{recipe.Level(c.Level)}}
		}
		s.Inputs = slices.Insert(s.Inputs, c.Place, in)
	}
	s.Points = mat.NewDense(count, len(s.Inputs), nil)
	for j, taken := 0, 0; j < count; j++ {
		if taken*count < (j+1)*s.Drawn {
			s.Points.SetRow(j, withConstants(m, drawn[taken]))
			taken++
		} else {
			s.Points.SetRow(j, withConstants(m, designed[j-taken]))
		}
	}
	return s, nil
}

func (a *Advisor) design(ctx context.Context, pending [][]float64, count int) ([][]float64, error) {
	switch {
	case count == 0:
		return nil, nil
	case a.threshold == nil:
		return place(ctx, a.space, newAccuracy(ctx, a.space, a.outputs), pending, count)
	}
	// The scouts go first, since what they find changes where the others belong.
	scouts := a.scouts(a.scouting, pending)
	scouts = scouts[:min(len(scouts), count)]
	others, err := place(ctx, a.space, a.threshold, slices.Concat(pending, scouts), count-len(scouts))
	return append(scouts, others...), err
}

// onlyScalar returns the one output that an event can be about.
func onlyScalar(m *model.Model, named []string) (int, error) {
	var found []int
	for k, o := range m.Manifest.Outputs {
		if o.Width == 0 && (len(named) == 0 || slices.Contains(named, o.Name)) {
			found = append(found, k)
		}
	}
	if len(found) != 1 {
		return 0, fault.Errorf(fault.InvalidSpec, "a threshold is for one scalar output, and there are %d: name one",
			len(found))
	}
	return found[0], nil
}

// withConstants puts the inputs that never varied back in their places, since the simulator needs them too.
func withConstants(m *model.Model, point []float64) []float64 {
	point = slices.Clip(point)
	for _, c := range m.Manifest.Constants {
		point = slices.Insert(point, c.Place, c.Value)
	}
	return point
}

// worstOutputs returns the indices of the outputs to improve, of those that are named.
func worstOutputs(m *model.Model, named []string) ([]int, error) {
	all := m.Manifest.Outputs
	for _, name := range named {
		if !slices.ContainsFunc(all, func(o manifest.Output) bool { return o.Name == name }) {
			return nil, fault.Errorf(fault.InvalidSpec,
				"the model has no output %q: `surrogate inspect` lists its outputs", name)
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
