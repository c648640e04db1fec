package fit

import (
	"context"
	"fmt"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/blend"
	"example.com/surrogate-operator/trainer/kriging"
	"example.com/surrogate-operator/trainer/method"
)

// study is all the fits of one output, and what they show.
type study struct {
	*job
	*response
	// learners are those that are tried, and entrants those that the cross-validation left in.
	learners []method.Learner
	entrants []*entrant
	// wholes counts the fits to all samples that began during the cross-validation.
	wholes *sync.WaitGroup
	// abort stops all the fits, because one has failed.
	abort context.CancelCauseFunc
	// folds is nil where no fits to part of the samples could be made.
	folds []*fold
	// units numbers the independent unit of each sample.
	units []int
	// scattered is what the design says of the tests.
	scattered bool
	// censored, if present, marks the samples that are fitted as inequalities.
	censored []bool
	// members are the learners' fits to all samples.
	members []*method.Predictor
	weights []float64

	expansion model.Expansion
	output    manifest.Output
}

// study fits a response: first in folds, which give the blend's weights, and then whole.
// The whole fits may go on from the folds', but nothing goes the other way, so the folds never see their tests.
func (j *job) study(parent context.Context, r *response) (_ *study, err error) {
	dealt := j.design.Deal(r.points)
	s := &study{job: j, response: r, learners: j.learners, units: dealt.Units, scattered: dealt.Scattered()}
	ctx, abort := context.WithCancelCause(parent)
	s.wholes, s.abort = new(sync.WaitGroup), abort
	defer func() {
		if abort(err); err != nil && parent.Err() == nil {
			err = context.Cause(ctx) // The others' errors only say that they were stopped.
		}
		s.wholes.Wait()
	}()
	s.output = manifest.Output{
		Name: r.Name, Width: len(r.Columns), Samples: len(r.points), LeftOut: r.leftOut,
		Constant: r.spread == 0, Limits: r.limits,
		Error: manifest.Error{Confidence: j.recipe.ConfidenceOrDefault(), Spread: r.spread},
	}
	if r.spread == 0 {
		s.learners = []method.Learner{mean}
	}
	if err := s.takeGradients(ctx, dealt.Folds); err != nil {
		return nil, err
	}
	if err := s.lift(ctx, dealt); err != nil {
		return nil, err
	}
	if err := s.align(); err != nil {
		return nil, err
	}
	s.thin()
	switch err := s.choose(ctx, dealt.Folds); {
	case tooFew(err):
		s.folds, s.output.Error.Withheld = nil, fmt.Sprintf("an error bound needs fits to part of the samples: %v", err)
	case err != nil:
		return nil, err
	}
	if dealt.Obstacle != nil {
		s.output.Error.Withheld = dealt.Obstacle.String()
	}
	j.advance()

	group, fitting := errgroup.WithContext(ctx)
	posteriors := s.fitWhole(group)
	curve := s.fitCurve(fitting, group, dealt.Curve)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	s.weigh(posteriors)
	if err := s.conclude(ctx, posteriors, curve); err != nil {
		return nil, err
	}
	j.advance()
	return s, ctx.Err()
}

// release frees all that a concluded study has for each sample, but its expansion.
// Processes that are centred on all of the design's points share the given copy of them.
func (s *study) release(centres *mat.Dense) {
	s.entrants, s.folds, s.members, s.units, s.censored, s.sweeps = nil, nil, nil, nil, nil, nil
	s.points, s.designed, s.values, s.runs, s.first, s.others, s.derivatives = nil, nil, nil, nil, nil, nil, nil
	share := func(p *model.Process) {
		if mat.Equal(p.Centres, centres) {
			p.Centres = centres
		}
	}
	for k := 0; s.expansion.Blend != nil && k < len(s.expansion.Blend.Kernels); k++ {
		share(&s.expansion.Blend.Kernels[k].Process)
	}
	if s.expansion.Deviation != nil {
		share(&s.expansion.Deviation.Process)
	}
}

// fitWhole has the group set each entrant's fit to all samples, and its posterior deviation over the probes.
// That stays 0 for a fit that has none.
func (s *study) fitWhole(group *errgroup.Group) (posteriors []float64) {
	s.members, posteriors = make([]*method.Predictor, len(s.entrants)), make([]float64, len(s.entrants))
	for k, e := range s.entrants {
		group.Go(func() (err error) {
			if s.members[k], err = e.whole(); err == nil && s.members[k].Posterior != nil {
				posteriors[k] = s.rootMeanSquare(s.members[k].Posterior(s.probePoints(probeCount(s.rank()))))
			}
			return err
		})
	}
	return posteriors
}

// conclude turns the fits into the output's expansion and its part of the manifest.
func (s *study) conclude(ctx context.Context, posteriors []float64, curve []manifest.CurvePoint) error {
	whole := blend.Combine(s.members, s.weights)
	s.expansion, s.output.Fit, s.output.Network = whole.Expansion, whole.Fit, whole.Network
	s.output.Terms, s.output.Fit.Method = len(whole.Expansion.Terms), s.recipe.Method()
	for k := 0; len(s.job.learners) > 1 && s.folds != nil && k < len(s.entrants); k++ {
		s.output.Fit.Members = append(s.output.Fit.Members, manifest.Member{
			Name: s.entrants[k].Name, Weight: s.weights[k], Error: *over(s.memberError(k, s.folds), s.spread),
		})
	}
	budget := whole.Budget
	if s.reduction != nil {
		budget.Discretization = s.dropModes()
	}
	budget.Discretization += s.DiscretizationError + s.ResamplingError
	budget.Measurement = max(s.Noise, s.scatter())
	if s.folds != nil && s.spread > 0 {
		process, err := s.process(ctx)
		if err != nil {
			return err
		}
		s.learnDeviation(process)
	}
	if s.output.Error.Withheld == "" {
		estimate := s.assess(whole, posteriors, curve)
		if s.Noise == 0 {
			budget.Measurement = min(budget.Measurement, estimate)
		}
		budget.Approximation = math.Sqrt(max(estimate*estimate-budget.Measurement*budget.Measurement, 0))
	}
	if s.spread > 0 {
		s.output.Budget = budget.Times(1 / s.spread)
		s.output.Learning.Rate = rate(s.output.Learning.Curve, s.output.Budget.Measurement)
	}
	if s.reduction != nil {
		s.attachModes()
	}
	s.expansion.Limits = s.limits
	return nil
}

// process returns the covariance in which the deviation measures distance: the heaviest kernel's, or else a plain one.
func (s *study) process(ctx context.Context) (model.Process, error) {
	var heaviest model.Kernel
	for k := 0; s.expansion.Blend != nil && k < len(s.expansion.Blend.Kernels); k++ {
		if kernel := s.expansion.Blend.Kernels[k]; kernel.Weight > heaviest.Weight {
			heaviest = kernel
		}
	}
	if heaviest.Weight > 0 {
		return heaviest.Process, nil
	}
	p, err := s.problem(s.response, method.Some(len(s.points), model.MaxDeviationCentres/2))
	if err != nil {
		return model.Process{}, err
	}
	return kriging.Plain(ctx, p), nil
}

// over returns an error relative to a spread, as a number that JSON can hold.
func over(absolute, spread float64) *float64 {
	const huge = 1e100
	switch ratio := absolute / spread; {
	case absolute == 0:
		return new(0.0)
	case ratio < huge:
		return &ratio
	default:
		return new(huge)
	}
}
