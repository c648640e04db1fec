package recipe

import (
	"errors"
	"fmt"
	"math"
)

// Support returns the interval of a law that is bounded at both ends, and nil for any other.
func (l Law) Support() *Interval {
	switch {
	case l.Uniform != nil:
		return l.Uniform
	case l.LogUniform != nil:
		return l.LogUniform
	case l.Arcsine != nil:
		return l.Arcsine
	case l.Beta != nil:
		return &l.Beta.Interval
	case l.TruncatedNormal != nil:
		return &l.TruncatedNormal.Interval
	case l.Triangular != nil:
		return &l.Triangular.Interval
	case l.Integer != nil:
		return &Interval{Min: float64(l.Integer.Min), Max: float64(l.Integer.Max)}
	default:
		return nil
	}
}

// Name returns the name of the member that is set, as a manifest spells it, or "" if none is.
func (l Law) Name() string {
	if members := l.members(); len(members) > 0 {
		return members[0].name
	}
	return ""
}

// Validate reports whether the law is unset or a proper distribution.
func (l Law) Validate() error {
	members := l.members()
	switch {
	case len(members) > 1:
		return fmt.Errorf("%s and %s are both set; an input has one distribution", members[0].name, members[1].name)
	case len(members) == 1 && members[0].err != nil:
		return fmt.Errorf("%s: %w", members[0].name, members[0].err)
	default:
		return nil
	}
}

// member is a law that is set, with what is wrong with it.
type member struct {
	name string
	err  error
}

func (l Law) members() []member {
	var members []member
	add := func(name string, errs ...error) {
		m := member{name: name}
		for _, err := range errs {
			if m.err == nil {
				m.err = err
			}
		}
		members = append(members, m)
	}
	// Beyond these shapes, the moments or the quantiles leave the range or the precision of a float64.
	const minShape, minWeibullShape, maxShape, maxWeibullShape = 0.01, 0.2, 1e6, 1e3
	if d := l.Uniform; d != nil {
		add("uniform", d.validate())
	}
	if d := l.LogUniform; d != nil {
		add("logUniform", d.validate(), positive("min", d.Min))
	}
	if d := l.Arcsine; d != nil {
		add("arcsine", d.validate())
	}
	if d := l.Normal; d != nil {
		add("normal", d.validate())
	}
	if d := l.LogNormal; d != nil {
		add("logNormal", between("mu", d.Mu, -300, 300), positive("sigma", d.Sigma), between("sigma", d.Sigma, 0, 50))
	}
	if d := l.Beta; d != nil {
		add("beta", d.validate(), between("alpha", d.Alpha, minShape, maxShape),
			between("beta", d.Beta, minShape, maxShape))
	}
	if d := l.Gamma; d != nil {
		add("gamma", between("shape", d.Shape, minShape, maxShape), positive("scale", d.Scale),
			moderate("location", d.Location))
	}
	if d := l.Weibull; d != nil {
		add("weibull", between("shape", d.Shape, minWeibullShape, maxWeibullShape), positive("scale", d.Scale),
			moderate("location", d.Location))
	}
	if d := l.TruncatedNormal; d != nil {
		add("truncatedNormal", d.Normal.validate(), d.Interval.validate(), d.validateOverlap())
	}
	if d := l.Triangular; d != nil {
		add("triangular", d.validate(), between("mode", d.Mode, d.Min, d.Max))
	}
	if d := l.Gumbel; d != nil {
		add("gumbel", moderate("location", d.Location), positive("scale", d.Scale))
	}
	if d := l.Categorical; d != nil {
		add("categorical", d.validate())
	}
	if d := l.Integer; d != nil {
		add("integer", Interval{Min: float64(d.Min), Max: float64(d.Max)}.validate())
	}
	return members
}

func (i Interval) validate() error {
	switch {
	case i.Min > i.Max:
		return fmt.Errorf("min (%g) is above max (%g); swap them", i.Min, i.Max)
	case i.Min == i.Max:
		return fmt.Errorf("min and max are both %g; give a range, or declare none for a constant input", i.Min)
	default:
		return errors.Join(moderate("min", i.Min), moderate("max", i.Max))
	}
}

func (n Normal) validate() error {
	return errors.Join(moderate("mean", n.Mean), positive("stdDev", n.StdDev))
}

func (t TruncatedNormal) validateOverlap() error {
	const far = 30
	switch {
	case t.Min-t.Mean > far*t.StdDev || t.Mean-t.Max > far*t.StdDev:
		return fmt.Errorf("min and max lie more than %d standard deviations from the mean; check their units", far)
	case t.Max-t.Min < 1e-6*t.StdDev:
		return errors.New("the range is under a millionth of stdDev; declare the input uniform")
	default:
		return nil
	}
}

// largest leaves room for the products that a law's moments take.
const largest = 1e150

func moderate(field string, value float64) error { return between(field, value, -largest, largest) }

func positive(field string, value float64) error {
	if !(value > 0) {
		return fmt.Errorf("%s is %g; it must be positive", field, value)
	}
	return between(field, value, 1/largest, largest)
}

func between(field string, value, low, high float64) error {
	if math.IsNaN(value) || value < low || value > high {
		return fmt.Errorf("%s is %g; it must lie between %g and %g", field, value, low, high)
	}
	return nil
}
