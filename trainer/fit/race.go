package fit

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"example.com/surrogate-operator/trainer/bound"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// entrant is a learner and its fits. Each is made once, when it is first asked for. To ask ahead of the need keeps the
// cores busy, and changes no result.
type entrant struct {
	method.Learner
	folds []func() (member, error)
	whole func() (*method.Predictor, error)
	// withdraw stops its fits.
	withdraw context.CancelFunc
}

func (s *study) enter(ctx context.Context, l method.Learner, splits []design.Split) *entrant {
	e := &entrant{Learner: l}
	ctx, e.withdraw = context.WithCancel(ctx)
	for _, split := range splits {
		e.folds = append(e.folds, sync.OnceValues(func() (member, error) { return s.test(ctx, l, split) }))
	}
	e.whole = sync.OnceValues(func() (*method.Predictor, error) {
		return s.learn(ctx, l, method.All(len(s.points)), e.starts)
	})
	return e
}

// starts waits for the folds, and returns what they found, or nothing if one failed.
func (e *entrant) starts() []any {
	var starts []any
	for _, fit := range e.folds {
		m, err := fit()
		if err != nil {
			return nil
		}
		starts = append(starts, m.Start)
	}
	return starts
}

// begin asks for some fits, and does not wait for them. Whoever needs one gets its error.
func begin[T any](group *sync.WaitGroup, fits ...func() (T, error)) {
	for _, fit := range fits {
		group.Go(func() { _, _ = fit() })
	}
}

// race is a cross-validation that is under way.
type race struct {
	*study
	splits []design.Split
	// decisive says that the fits to all samples will be those of the entrants that stay in.
	decisive bool
	pending  sync.WaitGroup
	// err is the first failure of a fit that was needed.
	err error
}

// errorOf returns an entrant's held-out error in so many of the first folds.
func (r *race) errorOf(e *entrant, folds int) float64 {
	var squares []float64
	for n, fit := range e.folds[:folds] {
		m, err := fit()
		if err != nil {
			r.err = cmp.Or(r.err, err)
			return math.NaN()
		}
		squares = append(squares, r.squares(r.splits[n].Test, m.predicted)...)
	}
	return bound.Estimate(squares)
}

// stay asks for all that is needed of an entrant that stays in.
func (r *race) stay(e *entrant) {
	if begin(&r.pending, e.folds...); r.decisive {
		begin(r.wholes, e.whole)
	}
}

// run drops the entrants whose first fold is far behind all the folds of one that sets the pace, and all others
// if the first entrant is near exact. That one sets the pace, unless a fold has tests enough to tell the best.
func (r *race) run(entrants []*entrant) (kept []*entrant) {
	// A learner with so many times another's error gets about 1% of a blend.
	const farBehind = 3
	// A process's least nugget keeps it from a near exact fit.
	const nearExact, manyTests = 3e-7, 200
	if len(r.splits) == 0 {
		return entrants
	}
	tryAll := func() {
		for _, e := range entrants {
			begin(&r.pending, e.folds[0])
		}
	}
	pace, exact := entrants[0], nearExact*r.spread
	if r.scattered && len(r.splits[0].Test) >= manyTests {
		if tryAll(); r.errorOf(pace, 1) >= exact {
			byFirstFold := func(a, b *entrant) int { return cmp.Compare(r.errorOf(a, 1), r.errorOf(b, 1)) }
			pace = slices.MinFunc(entrants, byFirstFold)
		}
	}
	if r.stay(pace); r.errorOf(pace, 1) >= exact {
		tryAll()
	}
	// One fold's tests can all miss a rare feature.
	paced := max(r.errorOf(pace, len(r.splits)), r.errorOf(pace, 1))
	if pace == entrants[0] && paced < exact {
		return entrants[:1]
	}
	tryAll()
	for _, e := range entrants {
		if !(r.errorOf(e, 1) > farBehind*paced) && r.err == nil {
			r.stay(e)
			kept = append(kept, e)
		}
	}
	return kept
}

// withoutRivals keeps the better of two entrants that have the same name, in the place of the first.
func (r *race) withoutRivals(entrants []*entrant) (kept []*entrant) {
	for _, e := range entrants {
		k := slices.IndexFunc(kept, func(rival *entrant) bool { return rival.Name == e.Name })
		if k < 0 {
			kept = append(kept, e)
		} else if r.errorOf(e, len(r.splits)) < r.errorOf(kept[k], len(r.splits)) {
			kept[k] = e
		}
	}
	return kept
}
