package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
)

// sampleFlags are the flags that say more of the files, and of the inputs and outputs that are chosen.
type sampleFlags struct {
	exclude, categorical       []string
	limits, gradients, reduces []string
	fidelity, along            string
	header                     recipe.Header
}

func (f *fitFlags) addSampleFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.categorical, "categorical", nil,
		"numeric inputs to treat as categories, by `names` or patterns; text always is")
	flags.StringArrayVar(&f.limits, "limits", nil,
		"an output's physical limits, as `OUTPUT=LO,HI`, where LO or HI may be empty; may be repeated")
	flags.StringArrayVar(&f.gradients, "gradient", nil,
		"an output's derivative columns, as `OUTPUT=PATTERN` with * for an input's name; may be repeated")
	flags.StringArrayVar(&f.reduces, "reduce", nil,
		"make one value of each run's history, as `[OUTPUT=]HOW` with last, max, min or mean; may be repeated")
	flags.StringVar(&f.along, "along", "", "the `column`, such as time, along which a run's rows are a curve")
	setting(f, flags, flags.StringVar, "group", "hold out together the rows that share a value of this `column`",
		func(m *manifests) *string { return &m.Recipe.Samples.Group })
	flags.StringVar(&f.fidelity, "fidelity", "", "the runs to predict, as `COLUMN=VALUE`, "+
		"where the others are of a cheaper simulator")
	flags.Func("exclude", "leave out the files that match this `pattern`; may be repeated", func(pattern string) error {
		// As in .gitignore, a name without a folder is looked for in every folder.
		if f.exclude = append(f.exclude, pattern); !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
			f.exclude = append(f.exclude, "**/"+pattern)
		}
		return nil
	})
	choice(f, cmd, "on-bad-file", "what becomes of a file that cannot be read, or does not fit the others",
		[]recipe.OnBadFile{recipe.OnBadFileFail, recipe.OnBadFileSkip},
		func(m *manifests) *recipe.OnBadFile { return &m.Recipe.Samples.OnBadFile })
	flags.Int32Var(&f.header.Line, "header-line", 0, "the `line` of the header, where it is not found")
	flags.StringSliceVar(&f.header.Columns, "columns", nil, "the `names` of all columns, in place of the header's")
	flags.StringVar(&f.header.File, "header-file", "",
		"a `pattern` for the files that --header-line and --columns apply to (default all)")
}

func (f *sampleFlags) apply(s *recipe.Samples) error {
	if f.header.Line != 0 || f.header.Columns != nil || f.header.File != "" {
		s.Headers = []recipe.Header{f.header}
	}
	if f.fidelity != "" {
		column, target, _ := strings.Cut(f.fidelity, "=")
		if column == "" || target == "" {
			return errors.New("--fidelity takes a column and its value in the runs to predict, " +
				"as in --fidelity mesh=fine")
		}
		s.Fidelity = &recipe.Fidelity{Column: column, Target: recipe.Level(target)}
	}
	for _, name := range trimmed(f.categorical) {
		i := slices.IndexFunc(s.Inputs, func(in recipe.Input) bool { return in.Name == name })
		if i < 0 {
			i, s.Inputs = len(s.Inputs), append(s.Inputs, recipe.Input{Name: name})
		}
		if s.Inputs[i].Categorical == nil {
			s.Inputs[i].Law = recipe.Law{Categorical: &recipe.Categorical{}}
		}
	}
	return cmp.Or(
		setOutputs(s, "reduce", f.reduces, setReduce),
		setOutputs(s, "limits", f.limits, setLimits),
		setOutputs(s, "gradient", f.gradients, setGradient),
		f.setAlong(s.Outputs),
	)
}

// setOutputs applies a flag's values, each OUTPUT=VALUE, or a VALUE alone for every scalar output.
// An output that so far only a pattern selects gets an entry of its own.
func setOutputs(s *recipe.Samples, flag string, values []string, set func(*recipe.Output, string) error) error {
	for _, text := range values {
		at := strings.LastIndex(text, "=")
		name, value := text[:max(at, 0)], text[at+1:]
		if at >= 0 && !slices.ContainsFunc(s.Outputs, func(o recipe.Output) bool { return o.Name == name }) {
			i := slices.IndexFunc(s.Outputs, func(o recipe.Output) bool { return samples.Matches(o.Name, name) })
			if i < 0 {
				return fmt.Errorf("--%s %s: %q is not among the outputs", flag, text, name)
			}
			if strings.ContainsAny(s.Outputs[i].Name, "*?") {
				s.Outputs = slices.Insert(s.Outputs, i, s.Outputs[i])
			}
			s.Outputs[i].Name = name
		}
		found := false
		for i, o := range s.Outputs {
			if o.Name == name || at < 0 && o.Field == nil {
				found = true
				if err := set(&s.Outputs[i], value); err != nil {
					return fmt.Errorf("--%s %s: %w", flag, text, err)
				}
			}
		}
		if !found {
			return fmt.Errorf("--%s %s: there is no scalar output; name one with --outputs", flag, text)
		}
	}
	return nil
}

func setGradient(o *recipe.Output, pattern string) error {
	o.Gradient = pattern
	return nil
}

func setReduce(o *recipe.Output, how string) error {
	for _, r := range []recipe.Reduce{recipe.ReduceLast, recipe.ReduceMax, recipe.ReduceMin, recipe.ReduceMean} {
		if strings.EqualFold(string(r), how) {
			o.Reduce = r
			return nil
		}
	}
	return errors.New("it must be one of last, max, min, mean")
}

func setLimits(o *recipe.Output, text string) error {
	malformed := errors.New("give the least and the greatest value, or one of them, as in 0,1 or 0, or ,1")
	ends := strings.Split(strings.ReplaceAll(text, " ", ""), ",")
	if len(ends) != 2 || ends[0]+ends[1] == "" {
		return malformed
	}
	o.Limits = &recipe.Limits{}
	for i, limit := range []**float64{&o.Limits.Min, &o.Limits.Max} {
		if x, err := strconv.ParseFloat(ends[i], 64); err == nil {
			*limit = &x
		} else if ends[i] != "" {
			return malformed
		}
	}
	return nil
}

// setAlong gives the coordinate to the fields and the reduced outputs. With neither, every output is a curve.
func (f *sampleFlags) setAlong(outputs []recipe.Output) error {
	if f.along == "" {
		return nil
	}
	plain := !slices.ContainsFunc(outputs, func(o recipe.Output) bool { return o.Field != nil || o.Reduce != "" })
	for i := range outputs {
		switch o := &outputs[i]; {
		case o.Field != nil:
			o.Field.Along = f.along
		case o.Reduce != "":
			o.Along = f.along
		case plain && strings.ContainsAny(o.Name, "*?"):
			return fmt.Errorf("--along makes a curve of each output, so name them in place of %q, or use --field",
				o.Name)
		case plain:
			o.Field, o.Column = &recipe.Field{Columns: cmp.Or(o.Column, o.Name), Along: f.along}, ""
		}
	}
	return nil
}
