package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/method"
)

// A run that sits on a limit may say only that a smooth latent value is past it.
// So may an exact 0 among values of one sign, as after an underflow.

// censorable returns which samples of a scalar are such runs, or nil if none is or too few others are left.
func (r *response) censorable() []bool {
	if r.Columns != nil {
		return nil
	}
	values := mat.Col(nil, 0, r.values)
	oneSign := slices.Min(values) == 0 || slices.Max(values) == 0
	censored, count := make([]bool, len(values)), 0
	for i, y := range values {
		if censored[i] = y == r.low || y == r.high || oneSign && y == 0; censored[i] {
			count++
		}
	}
	if count == 0 || len(values)-count < 2*MinSamples {
		return nil
	}
	return censored
}

// learn fits a learner to some samples. Those that are censored are inequalities: they are
// left out, until the fit puts one short of its limit by more than its own error, and than the nearest other run is.
func (s *study) learn(
	ctx context.Context, l method.Learner, samples []int, starts func() []any,
) (*method.Predictor, error) {
	const rounds = 3
	var active, spare []int
	for _, i := range samples {
		if s.censored != nil && s.censored[i] {
			spare = append(spare, i)
		} else {
			active = append(active, i)
		}
	}
	if len(active) < MinSamples {
		active, spare = samples, nil
	}
	free := mat.Col(nil, 0, method.Rows(s.values, active))
	low, high := slices.Min(free), slices.Max(free)
	for round := 1; ; round++ {
		predictor, err := s.job.learn(ctx, l, s.response, active, starts)
		if err != nil && !tooFew(err) && ctx.Err() == nil {
			s.abort(err)
		}
		if err != nil || len(spare) == 0 || round == rounds {
			return predictor, err
		}
		predicted, before := predictor.Predict(s.coordinates(spare)), len(active)
		var met []int
		for row, i := range spare {
			limit := s.values.At(i, 0)
			if math.Abs(s.limited(predicted.At(row, 0))-limit) > max(predictor.LeaveOneOut, low-limit, limit-high) {
				active = append(active, i)
			} else {
				met = append(met, i)
			}
		}
		if spare = met; len(active) == before {
			return predictor, nil
		}
		slices.Sort(active)
	}
}
