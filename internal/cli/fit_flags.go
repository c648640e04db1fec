package cli

import (
	"errors"
	"fmt"
	"math/big"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
)

// fitFlags are the settings that have a flag. Each takes the place of the same setting in manifests.
type fitFlags struct {
	// changes holds an edit for each flag that sets one field.
	changes []func(*manifests)

	inputs, outputs []string
	fields          []recipe.Output
	// grams holds the FILE of each --gram, by the name that it has in the recipe.
	grams           map[string]string
	bounds, missing []float64
	sampleFlags
}

func (f *fitFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.inputs, "inputs", nil,
		"the input columns, by `names` or patterns; '*' is all but the outputs")
	flags.StringSliceVar(&f.outputs, "outputs", nil, "the scalar output columns, by `names` or patterns")
	flags.Func("field", "make one vector-valued output of the columns that match this `pattern`; may be repeated",
		f.addField)
	flags.Func("gram", "the `FILE` of the Gram matrix that defines the norm of the --field before it", f.addGram)
	flags.Float64SliceVar(&f.bounds, "bounds", nil, "declare every input uniform on the range `LO,HI`")
	flags.Float64SliceVar(&f.missing, "missing", nil, "output `values` that stand for a failed run, such as -999")
	hideDefaults(flags, "bounds", "missing")

	f.addSampleFlags(cmd)
	choice(f, cmd, "join", "how several files make one table",
		[]recipe.Join{recipe.JoinAppend, recipe.JoinRow, recipe.JoinFolder, recipe.JoinKey},
		func(m *manifests) *recipe.Join { return &m.Recipe.Samples.Join })
	setting(f, flags, flags.StringVar, "key", "the `column` that matches rows of different files",
		func(m *manifests) *string { return &m.Recipe.Samples.Key })
	setting(f, flags, flags.StringVar, "sheet", "the `name` of a workbook's sheet",
		func(m *manifests) *string { return &m.Recipe.Samples.Sheet })
	choice(f, cmd, "decimal", "the decimal mark, where the numbers are ambiguous",
		[]recipe.Decimal{recipe.DecimalPoint, recipe.DecimalComma},
		func(m *manifests) *recipe.Decimal { return &m.Recipe.Samples.Decimal })
	setting(f, flags, shareVar(flags), "max-failed", "the largest `share` of runs that may have failed (default 0.5)",
		func(m *manifests) *float64 {
			m.Recipe.Samples.MaxFailedShare = new(float64)
			return m.Recipe.Samples.MaxFailedShare
		})

	choice(f, cmd, "method", "the kind of model, by default adaptive",
		[]recipe.Method{recipe.Adaptive, recipe.Polynomial, recipe.Kriging, recipe.WeightedLasso, recipe.LeastSquares},
		func(m *manifests) *recipe.Method { return &m.Recipe.Fit.Method })
	setting(f, flags, flags.Int32Var, "order",
		"weighted-lasso and least-squares: use the terms with prod(degree + 1) <= `N`", func(m *manifests) *int32 {
			m.Recipe.Fit.IndexSet = new(recipe.IndexSet)
			return &m.Recipe.Fit.IndexSet.Order
		})
	setting(f, flags, flags.Int32Var, "total-degree",
		"weighted-lasso and least-squares: use the terms with sum(degree) <= `N`", func(m *manifests) *int32 {
			m.Recipe.Fit.IndexSet = new(recipe.IndexSet)
			return &m.Recipe.Fit.IndexSet.TotalDegree
		})
	setting(f, flags, flags.Float64Var, "lambda", "the penalty `X` of weighted-lasso (default 1/sqrt(25 samples))",
		func(m *manifests) *float64 { return &m.Recipe.Fit.Lambda })
	setting(f, flags, flags.BoolVar, "cross-validate-lambda", "choose that penalty by cross-validation",
		func(m *manifests) *bool { return &m.Recipe.Fit.CrossValidateLambda })
	choice(f, cmd, "transform", "what is applied to a scalar output before it is fitted",
		[]recipe.Transform{recipe.TransformAuto, recipe.TransformNone, recipe.TransformLog, recipe.TransformReciprocal},
		func(m *manifests) *recipe.Transform { return &m.Recipe.Fit.Transform })
	choice(f, cmd, "network", "make the model a neural network with this activation",
		[]recipe.Activation{recipe.Tanh, recipe.Sigmoid, recipe.ReLU, recipe.RePU},
		func(m *manifests) *recipe.Activation { return &network(m).Activation })
	setting(f, flags, flags.Float64Var, "network-tolerance",
		"the largest error `X` of a basis function in the network",
		func(m *manifests) *float64 { return &network(m).Tolerance })
	setting(f, flags, flags.Int32Var, "max-terms", "keep at most `N` terms of each output",
		func(m *manifests) *int32 { return &m.Recipe.Pruning.MaxTerms })
	setting(f, flags, shareVar(flags), "confidence", "the confidence `level` of the error bound (default 0.95)",
		func(m *manifests) *float64 { return &m.Recipe.Confidence })
	setting(f, flags, shareVar(flags), "target",
		"the relative error `X` to compare each bound with, such as 0.01 or 1%",
		func(m *manifests) *float64 { return &m.Targets.Target })
	cmd.MarkFlagsMutuallyExclusive("order", "total-degree")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		// A recipe would take these zeros for no setting.
		for _, name := range []string{
			"order", "total-degree", "lambda", "network-tolerance", "max-terms", "confidence", "target",
		} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "0" {
				return fault.Errorf(fault.InvalidSpec, "--%s must be above 0; leave it out for its default", name)
			}
		}
		return nil
	}
}

func network(m *manifests) *recipe.Network {
	if m.Recipe.Network == nil {
		m.Recipe.Network = new(recipe.Network)
	}
	return m.Recipe.Network
}

// setting defines a flag that, if it is given, sets the field at place.
func setting[T any](f *fitFlags, flags *pflag.FlagSet, define func(*T, string, T, string),
	name, usage string, place func(*manifests) *T) {
	var value T
	define(&value, name, value, usage)
	f.changes = append(f.changes, func(m *manifests) {
		if flags.Changed(name) {
			*place(m) = value
		}
	})
}

// choice is a setting with named values. WeightedLasso is written so, or as weighted-lasso.
func choice[T ~string](f *fitFlags, cmd *cobra.Command, name, usage string, values []T, place func(*manifests) *T) {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = strings.NewReplacer("lasso", "-lasso", "squares", "-squares").Replace(strings.ToLower(string(value)))
	}
	define := func(value *T, name string, _ T, usage string) {
		cmd.Flags().Func(name, usage, func(text string) error {
			bare := strings.NewReplacer("-", "", "_", "").Replace(text)
			i := slices.IndexFunc(values, func(v T) bool { return strings.EqualFold(string(v), bare) })
			if i < 0 {
				return fmt.Errorf("it must be one of %s", strings.Join(words, ", "))
			}
			*value = values[i]
			return nil
		})
	}
	setting(f, cmd.Flags(), define, name, usage+": "+strings.Join(words, ", "), place)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func (f *fitFlags) addField(pattern string) error {
	f.fields = append(f.fields, recipe.Output{Name: samples.FieldName(pattern), Field: &recipe.Field{Columns: pattern}})
	return nil
}

func (f *fitFlags) addGram(file string) error {
	if len(f.fields) == 0 || f.fields[len(f.fields)-1].Field.Gram != "" {
		return errors.New("each --gram must follow its own --field")
	}
	// The model records the file's own name, and so no path of this machine, unless two files share it.
	name := path.Base(file)
	if other, taken := f.grams[name]; taken && other != file {
		name = fmt.Sprintf("%d-%s", len(f.fields), name)
	}
	if f.grams == nil {
		f.grams = map[string]string{}
	}
	f.grams[name], f.fields[len(f.fields)-1].Field.Gram = file, name
	return nil
}

// apply puts the flags' settings into the manifests, which are empty if there was no -f.
func (f *fitFlags) apply(m *manifests) error {
	for _, change := range f.changes {
		change(m)
	}
	s := &m.Recipe.Samples
	if f.inputs != nil {
		s.Inputs = nil
	}
	for _, name := range trimmed(f.inputs) {
		s.Inputs = append(s.Inputs, recipe.Input{Name: name})
	}
	if f.outputs != nil || f.fields != nil {
		s.Outputs, m.Targets.Outputs = nil, nil
	}
	for _, name := range trimmed(f.outputs) {
		s.Outputs = append(s.Outputs, recipe.Output{Name: name})
	}
	s.Outputs = append(s.Outputs, f.fields...)
	switch {
	case len(s.Inputs) == 0:
		return fault.Errorf(fault.InvalidSpec,
			"name the simulator's parameters with --inputs; '*' is every column but the outputs")
	case len(s.Outputs) == 0:
		return fault.Errorf(fault.InvalidSpec, "name the results to model with --outputs or --field")
	case f.bounds != nil && (len(f.bounds) != 2 || !(f.bounds[0] < f.bounds[1])):
		return fault.Errorf(fault.InvalidSpec, "--bounds takes two numbers, the lower one first, as in --bounds=-1,1")
	}
	for i := 0; f.bounds != nil && i < len(s.Inputs); i++ {
		s.Inputs[i].Law = recipe.Law{Uniform: &recipe.Interval{Min: f.bounds[0], Max: f.bounds[1]}}
	}
	for i := 0; f.missing != nil && i < len(s.Outputs); i++ {
		s.Outputs[i].Missing = f.missing
	}
	if err := f.sampleFlags.apply(s); err != nil {
		return fault.Errorf(fault.InvalidSpec, "%w", err)
	}
	return m.validate()
}

// share is the value of a flag that takes 0.01 or 1%.
type share float64

func shareVar(flags *pflag.FlagSet) func(*float64, string, float64, string) {
	return func(value *float64, name string, _ float64, usage string) { flags.Var((*share)(value), name, usage) }
}

func (s *share) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }
func (s *share) Type() string   { return "float" }

func (s *share) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	// A fraction is exact, so that 0.7% is the very number 0.007.
	x, ok := new(big.Rat).SetString(strings.TrimSpace(number))
	if !ok {
		return errors.New("it must be a number such as 0.01, or a percentage such as 1%")
	}
	if percent {
		x.Quo(x, big.NewRat(100, 1))
	}
	value, _ := x.Float64()
	*s = share(value)
	return nil
}

// trimmed takes "a, b," as a and b.
func trimmed(names []string) []string {
	var kept []string
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" {
			kept = append(kept, name)
		}
	}
	return kept
}
