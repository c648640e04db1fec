package recipe

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Validate reports the first setting that is wrong whatever the files hold.
func (s Samples) Validate() error {
	isBadHeader := func(h Header) bool { return h.Line < 0 || h.Line > 10_000 || h.Line == 0 && len(h.Columns) == 0 }
	switch {
	case !slices.Contains([]Join{"", JoinAppend, JoinRow, JoinFolder, JoinKey}, s.Join):
		return fmt.Errorf("join is %q; it must be Append, Row, Folder or Key", s.Join)
	case s.Join == JoinKey && s.Key == "":
		return errors.New("join is Key, so key must name the column that matches rows")
	case s.Key != "" && s.Join != "" && s.Join != JoinKey:
		return fmt.Errorf("key is set, but join is %s; set join to Key, or remove key", s.Join)
	case !slices.Contains([]Decimal{"", DecimalPoint, DecimalComma}, s.Decimal):
		return fmt.Errorf("decimal is %q; it must be Point or Comma", s.Decimal)
	case !slices.Contains([]OnBadFile{"", OnBadFileSkip, OnBadFileFail}, s.OnBadFile):
		return fmt.Errorf("onBadFile is %q; it must be Skip or Fail", s.OnBadFile)
	case s.Fidelity != nil && (s.Fidelity.Column == "" || s.Fidelity.Target == ""):
		return errors.New("fidelity needs a column, and as its target that column's value in the runs to predict")
	case slices.ContainsFunc(s.Headers, isBadHeader):
		return errors.New("each of headers needs a line from 1 to 10000, or the names of the columns")
	case len(s.Inputs) == 0:
		return errors.New(
			`inputs is empty; name the simulator's parameters, or give "*" for every column that is no output`)
	case len(s.Outputs) == 0:
		return errors.New("outputs is empty; name the results to model")
	}
	if err := between("maxFailedShare", s.MaxFailedShareOrDefault(), 0, 1); err != nil {
		return err
	}
	seen := map[[2]string]bool{}
	selector := func(file, name string) error {
		switch {
		case strings.TrimSpace(name) == "":
			return errors.New("name is empty")
		case seen[[2]string{file, name}]:
			return errors.New("it is listed twice among the inputs and outputs")
		}
		seen[[2]string{file, name}] = true
		return nil
	}
	for i, in := range s.Inputs {
		if err := errors.Join(selector(in.File, in.Name), in.Validate()); err != nil {
			return fmt.Errorf("inputs[%d] (%q): %w", i, in.Name, err)
		}
	}
	for i, out := range s.Outputs {
		if err := errors.Join(selector(out.File, out.Name), out.validate()); err != nil {
			return fmt.Errorf("outputs[%d] (%q): %w", i, out.Name, err)
		}
	}
	if s.Fidelity != nil && seen[[2]string{"", s.Fidelity.Column}] {
		return fmt.Errorf("%q is the column of fidelity, and cannot be an input or an output too", s.Fidelity.Column)
	}
	return ValidateCorrelations(s.Correlations)
}

func (o Output) validate() error {
	switch low, high := o.Limits.Range(); {
	case !(low < high):
		return fmt.Errorf("its limits are %g and %g; min must be below max", low, high)
	case o.Limits != nil && (o.Limits.Min != nil && math.IsInf(low, 0) || o.Limits.Max != nil && math.IsInf(high, 0)):
		return errors.New("limits must be finite; leave out one that there is not")
	case !slices.Contains([]Reduce{"", ReduceLast, ReduceMax, ReduceMin, ReduceMean}, o.Reduce):
		return fmt.Errorf("reduce is %q; it must be Last, Max, Min or Mean", o.Reduce)
	case o.Field != nil && o.Reduce != "":
		return errors.New("reduce and field are both set; reduce makes one value of a history, and field.along a curve")
	case o.Along != "" && o.Reduce == "":
		return errors.New("along is set without reduce; the coordinate of a curve goes in field.along")
	case o.Field != nil && o.Field.Along != "" && o.Field.Gram != "":
		return errors.New("field.along and field.gram are both set, but a Gram matrix needs the same mesh in every run")
	case o.Gradient != "" && strings.Count(o.Gradient, "*") != 1:
		return fmt.Errorf(`gradient is %q; it needs one * for an input's name, as in "ddrag_*"`, o.Gradient)
	case o.Gradient != "" && (o.Field != nil || o.Reduce != "" || o.Column == "" && strings.ContainsAny(o.Name, "*?")):
		return errors.New("gradient goes with one scalar output, and not with a pattern, a field or reduce")
	case o.Field != nil && o.Column != "":
		return errors.New("column and field are both set; a field's columns go in field.columns")
	case slices.ContainsFunc(o.Missing, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }):
		return errors.New("missing must list finite numbers; NaN and infinity always stand for a failed run")
	default:
		return errors.Join(between("noise", o.Noise, 0, largest),
			between("discretizationError", o.DiscretizationError, 0, largest))
	}
}
