package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples"
	formats "example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/challenge"
)

// validation is one output's error on a test set, beside the model's own. Both are relative to the same spread.
type validation struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Seen is how many of the rows the model was trained on.
	Seen          int      `json:"seen,omitempty"`
	Error         *float64 `json:"error"`
	AbsoluteError *float64 `json:"absoluteError"`
	Bound         *float64 `json:"bound"`
	// Refuted says that the error is above the bound by more than chance explains.
	Refuted bool `json:"refuted"`
}

func (a *app) validateCommand() *cobra.Command {
	var format Format
	var strict bool
	var grams []string
	cmd := &cobra.Command{
		Use:   "validate MODEL FILE...",
		Short: "Measure a model's error on a test set, beside its bound",
		Long: `Measure a model's root-mean-square error on a test set, beside its bound.

Both are relative to the standard deviation of the output in the training samples.
A small test set can exceed a true bound by chance, so the bound counts as refuted
only when chance does not explain the difference.`,
		Example: "  surrogate validate model test.csv",
		Args:    Arguments("MODEL", "FILE..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.loadModel(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			set, err := a.readTestSet(cmd, m, args[1:], grams)
			if err != nil {
				return err
			}
			results, err := validate(m, set)
			if err != nil {
				return err
			}
			if i := slices.IndexFunc(results, func(v validation) bool { return v.Seen > 0 }); i >= 0 {
				warnf(cmd,
					"the model was trained on %d of these %d rows, which makes its error look smaller than it is",
					results[i].Seen, results[i].Rows)
			}
			if len(results) < len(m.Manifest.Outputs) {
				warnf(cmd, "the test set has only %d of the model's %d outputs", len(results), len(m.Manifest.Outputs))
			}
			warnOutside(cmd, m, testPoints(m, set), "row")
			refuted := slices.ContainsFunc(results, func(v validation) bool { return v.Refuted })
			text := func(p *Page) { printValidation(p, results) }
			if err := format.Print(cmd.OutOrStdout(), map[string]any{"outputs": results}, text); err != nil {
				return err
			}
			if strict && refuted {
				return errors.New("the test set refutes the error bound")
			}
			return nil
		},
	}
	format.AddTo(cmd)
	cmd.Flags().BoolVar(&strict, "fail-if-refuted", false, "exit with 1 if the test set refutes a bound")
	cmd.Flags().StringArrayVar(&grams, "gram", nil,
		"a field's Gram `FILE`, if it is not beside the samples; one for each, in the order of their names")
	return cmd
}

func (a *app) readTestSet(cmd *cobra.Command, m *model.Model, args, grams []string) (*samples.Set, error) {
	settings := m.Manifest.Recipe.Samples
	names, given := request.Grams(settings), map[string]string{}
	if len(grams) > 0 && len(grams) != len(names) {
		return nil, fmt.Errorf("the model has %s, not %d", count(len(names), "Gram file"), len(grams))
	}
	for i, file := range grams {
		given[names[i]] = file
	}
	files, _, err := a.gather(cmd, sources(args, request.Source{}), settings, given)
	if err != nil {
		return nil, err
	}
	if len(files) == 1+len(names) {
		settings.Join, settings.Key = "", "" // One table needs no join, however the training files were laid out.
	}
	set, err := samples.ReadTestSet(cmd.Context(), files, settings, &m.Manifest)
	if err != nil {
		renamed, readAs := asTrainingFiles(files, args, settings)
		if renamed == nil {
			return nil, err
		}
		if set, _ = samples.ReadTestSet(cmd.Context(), renamed, settings, &m.Manifest); set == nil {
			return nil, err
		}
		warnf(cmd, "reading %s", readAs)
	}
	for _, note := range set.Data.Notes {
		warnf(cmd, "%s", note.Message)
	}
	return set, nil
}

// asTrainingFiles is for a model whose inputs and outputs were chosen as whole files, such as X_train and y_train.
// It gives the test files those names, in order, and says so. It returns nil unless there is one for each.
func asTrainingFiles(files []samples.File, args []string,
	settings recipe.Samples) (renamed []samples.File, readAs string) {
	var names, pairs []string
	for _, in := range settings.Inputs {
		names = append(names, in.Name)
	}
	for _, out := range settings.Outputs {
		if out.Field != nil {
			out.Name = cmp.Or(out.Field.Columns, out.Name)
		}
		names = append(names, out.Name)
	}
	if len(args) != len(names) {
		return nil, ""
	}
	renamed = slices.Clone(files)
	for k, name := range names {
		i := slices.IndexFunc(files, func(f samples.File) bool { return f.Name == args[k] })
		if i < 0 {
			return nil, ""
		}
		if renamed[i].Name = name; !formats.Known(name) {
			renamed[i].Name += path.Ext(args[k])
		}
		pairs = append(pairs, args[k]+" as "+name)
	}
	return renamed, strings.Join(pairs, ", ")
}

// testPoints returns the points of a set, with the model's inputs and then its constants.
// One that the set lacks is NaN.
func testPoints(m *model.Model, set *samples.Set) *mat.Dense {
	names, rows := slices.Concat(m.Manifest.InputNames()), set.Points.RawMatrix().Rows
	points := mat.NewDense(rows, len(names), slices.Repeat([]float64{math.NaN()}, rows*len(names)))
	for column, in := range set.Inputs {
		k := slices.Index(names, in.Name)
		for row := 0; k >= 0 && row < rows; row++ {
			x := set.Points.At(row, column)
			if in.Law.Categorical != nil {
				x = samples.LevelIndex(&m.Manifest, k, in.Law.Categorical.Levels[int(x)])
			}
			points.Set(row, k, x)
		}
	}
	return points
}

func validate(m *model.Model, set *samples.Set) ([]validation, error) {
	scores, err := challenge.Score(m, set)
	if err != nil {
		return nil, err
	}
	bounds := map[string]*float64{}
	for _, output := range m.Manifest.Outputs {
		bounds[output.Name] = output.Error.Bound
	}
	results := make([]validation, len(scores))
	for i, score := range scores {
		results[i] = validation{Name: score.Name, Rows: score.Rows, Seen: score.Seen, Error: score.Error.Estimate,
			Bound: bounds[score.Name], Refuted: score.Refuted}
		if score.Error.Estimate != nil {
			results[i].AbsoluteError = new(*score.Error.Estimate * score.Error.Spread)
		}
	}
	return results, nil
}

func printValidation(p *Page, results []validation) {
	p.Row("OUTPUT", "ROWS", "ABSOLUTE-ERROR", "ERROR", "ERROR-BOUND", "VERDICT")
	for _, v := range results {
		verdict := "within the bound"
		switch {
		case v.Refuted:
			verdict = "the bound is refuted"
		case v.Error == nil || v.Bound == nil:
			verdict = "nothing to compare"
		case *v.Error > *v.Bound:
			verdict = "above the bound, which these rows are too few to refute"
		}
		if v.Bound != nil {
			v.Bound = new(manifest.RoundUp(*v.Bound, 3)) // as fit and inspect show it
		}
		p.Row(v.Name, v.Rows, v.AbsoluteError, v.Error, v.Bound, verdict)
	}
}
