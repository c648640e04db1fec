package model

import (
	"errors"
	"fmt"
	"slices"

	"example.com/surrogate-operator/model/gp"
)

// MaxDeviationCentres is the most centres of a Deviation. Its time at a point, and its memory, grow with their square.
const MaxDeviationCentres = 512

func (e *Expansion) checkBlend(coordinates int) error {
	if low, high := e.Limits.Range(); !(low <= high) {
		return errors.New("its limits are no interval")
	}
	b, rank := e.Blend, e.Rank()
	if b == nil {
		return nil
	}
	if rank == 0 || len(b.Constant) != rank || !finite(b.Constant...) || !finite(b.Polynomial) {
		return errors.New("its blend does not match its modes")
	}
	for i, k := range b.Kernels {
		err := errors.Join(k.check(coordinates), k.Transform.check(e.IsField()))
		values := rank
		if k.Motion != nil && err == nil {
			values, err = k.Motion.check(rank)
		}
		if centres, _ := dimensions(k.Centres); !hasShape(k.Coefficients, values, centres) || len(k.Mean) != values ||
			!finite(k.Mean...) || !finite(k.Weight) {
			err = errors.Join(err,
				errors.New("it does not have a finite mean for each mode, and a coefficient for each centre"))
		}
		if k.Clamp != nil && k.Clamp[0] > k.Clamp[1] {
			err = errors.New("its clamp is no interval")
		}
		if err != nil {
			return fmt.Errorf("kernel %d: %w", i, err)
		}
	}
	return nil
}

func (p *Process) check(coordinates int) error {
	if centres, _ := dimensions(p.Centres); !hasShape(p.Centres, centres, coordinates) || !(p.Nugget > 0) {
		return errors.New("its centres do not match the inputs, or its nugget is not positive")
	}
	return gp.Check(p.Features, coordinates)
}

func (e *Expansion) checkDeviation(coordinates int) error {
	d := e.Deviation
	if d == nil {
		return nil
	}
	if err := d.check(coordinates); err != nil {
		return fmt.Errorf("its deviation: %w", err)
	}
	centres, signs := d.Centres.RawMatrix().Rows, Signs+coordinates
	sizes := slices.Concat(d.Residuals, d.Profile, []float64{d.Scale, d.Spread, d.Most, d.Tested, d.Quantile})
	if centres > MaxDeviationCentres || len(d.Residuals) != centres || len(d.Profile) != len(e.Offset) ||
		len(d.Coefficients) != signs || len(d.Min) != signs || len(d.Max) != signs ||
		!finite(slices.Concat(sizes, d.Coefficients, d.Min, d.Max)...) || slices.Min(sizes) < 0 || !(d.Floor > 0) {
		return errors.New("its deviation is not finite, or does not match its centres and its inputs")
	}
	return nil
}
