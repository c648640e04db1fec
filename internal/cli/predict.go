package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
)

// predictBlock is about the most values that are predicted at a time, so that a field needs little memory.
const predictBlock = 1 << 18

// PredictCommand returns the predict command for models that load finds by their first argument.
func PredictCommand(load func(ctx context.Context, arg string) (*model.Model, error)) *cobra.Command {
	return new(app).predictCommand(load)
}

func (a *app) predictCommand(load func(context.Context, string) (*model.Model, error)) *cobra.Command {
	var p prediction
	cmd := &cobra.Command{
		Use:   "predict MODEL POINTS",
		Short: "Evaluate a model, as CSV with a row for each point",
		Long: `Evaluate a model, as CSV with a row for each point and a column for each output.

POINTS is a file in any sample format, or - for standard input. It has a column
for each input, in any order; other columns are ignored.`,
		Example: "  surrogate predict model points.csv --intervals > predictions.csv",
		Args:    Arguments("MODEL", "POINTS"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if p.Model, err = load(cmd.Context(), args[0]); err != nil {
				return err
			}
			if err := p.checkIntervals(); err != nil {
				return err
			}
			for _, note := range p.Manifest.Data.Notes {
				if note.Reason == artifact.NoteRefuted {
					warnf(cmd, "%s", note.Message)
				}
			}
			points, err := a.readPoints(cmd, p.Model, args[1])
			if err != nil {
				return err
			}
			return p.write(cmd.OutOrStdout(), points)
		},
	}
	cmd.Flags().BoolVar(&p.deviations, "sd", false,
		"add NAME_sd for each value: the standard deviation of the prediction's error")
	cmd.Flags().BoolVar(&p.intervals, "intervals", false,
		"add the prediction interval: NAME_lower and NAME_upper for each value, and NAME_radius for each field")
	cmd.Flags().BoolVar(&p.flagged, "flag-extrapolation", false,
		"add the column extrapolated: 1 for a point outside the trained range, else 0")
	return cmd
}

// readPoints refuses points that have no answer, and warns of those that the bound does not cover.
// Each row has the model's inputs and then its constants.
func (a *app) readPoints(cmd *cobra.Command, m *model.Model, arg string) (*mat.Dense, error) {
	file, err := a.findOne(cmd, arg)
	if err != nil {
		return nil, err
	}
	points, err := samples.ReadPoints(cmd.Context(), file.File, &m.Manifest)
	if err != nil {
		return nil, err
	}
	for i := range points.RawMatrix().Rows {
		if err := m.CheckPoint(points.RawRowView(i)[:len(m.Manifest.Inputs)]); err != nil {
			return nil, fault.Errorf(fault.InvalidSamples, "%s: point %d: %w", file.Name, i+1, err)
		}
	}
	if points.PassedOver > 0 {
		warnf(cmd, "%s line %d holds no point, so the points are fewer than the lines", file.Name, points.PassedOver)
	}
	warnOutside(cmd, m, points.Dense, "point")
	return points.Dense, nil
}

// prediction is the table that predict writes: the outputs' values, and then any extra columns.
type prediction struct {
	*model.Model
	deviations, intervals, flagged bool
}

func (p prediction) checkIntervals() error {
	for _, output := range p.Manifest.Outputs {
		if (p.deviations || p.intervals) && output.Interval == nil {
			return fmt.Errorf("%s has no prediction interval or deviation: %s",
				output.Name, cmp.Or(output.Error.Withheld, "newer samples refute it"))
		}
	}
	return nil
}

// extraColumn is a column after the outputs' values. Its value is that at one of a block's points.
type extraColumn struct {
	name  string
	value func(u *model.Uncertain, row int, point []float64) float64
}

func (p prediction) extras() []extraColumn {
	var extras []extraColumn
	names := p.Columns()
	add := func(column int, suffix string, of func(*model.Uncertain) *mat.Dense) {
		extras = append(extras, extraColumn{names[column] + suffix,
			func(u *model.Uncertain, row int, _ []float64) float64 {
				return of(u).At(row, column)
			}})
	}
	for column := 0; p.deviations && column < len(names); column++ {
		add(column, "_sd", func(u *model.Uncertain) *mat.Dense { return u.Deviation })
	}
	for k := 0; p.intervals && k < len(p.Manifest.Outputs); k++ {
		if o := p.Manifest.Outputs[k]; o.Width > 0 {
			extras = append(extras, extraColumn{o.Name + "_radius",
				func(*model.Uncertain, int, []float64) float64 { return *o.Interval }})
		}
		for column, end := p.Span(k); column < end; column++ {
			add(column, "_lower", func(u *model.Uncertain) *mat.Dense { return u.Low })
			add(column, "_upper", func(u *model.Uncertain) *mat.Dense { return u.High })
		}
	}
	if p.flagged {
		extras = append(extras, extraColumn{"extrapolated", func(_ *model.Uncertain, _ int, point []float64) float64 {
			if p.Extrapolates(point) {
				return 1
			}
			return 0
		}})
	}
	return extras
}

func (p prediction) header(extras []extraColumn) []string {
	names := p.Columns()
	for _, extra := range extras {
		names = append(names, extra.name)
	}
	// A reader that finds columns by name would silently take one of two for the other.
	taken := make(map[string]bool, len(names))
	for i := range names {
		for taken[names[i]] {
			names[i] += "_"
		}
		taken[names[i]] = true
	}
	return names
}

func (p prediction) write(w io.Writer, points *mat.Dense) error {
	extras := p.extras()
	names := p.header(extras)
	if err := writeHeader(w, names); err != nil {
		return err
	}
	rows, inputs := points.RawMatrix().Rows, len(p.Manifest.Inputs)
	step := max(predictBlock/len(names), 16)
	var writer rowWriter
	for from := 0; from < rows; from += step {
		block := points.Slice(from, min(from+step, rows), 0, inputs).(*mat.Dense)
		var u model.Uncertain
		if p.deviations || p.intervals {
			u = p.PredictUncertain(block)
		} else {
			u.Mean = p.PredictBatch(block)
		}
		values := u.Mean
		if n, width := values.Dims(); width < len(names) {
			wider := mat.NewDense(n, len(names), nil)
			for i := range n {
				copy(wider.RawRowView(i), values.RawRowView(i))
				for k, extra := range extras {
					wider.Set(i, width+k, extra.value(&u, i, points.RawRowView(from+i)))
				}
			}
			values = wider
		}
		if err := writer.write(w, values); err != nil {
			return err
		}
	}
	return nil
}
