package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/suggest"
)

type suggestOptions struct {
	suggest.Options
	count               int
	share, above, below float64
	pending, name       string
	files               []string
}

func (a *app) suggestCommand() *cobra.Command {
	o := suggestOptions{share: suggest.DefaultShare}
	cmd := &cobra.Command{
		Use:   "suggest (MODEL | -f MANIFESTS) --count N",
		Short: "Print the points to simulate next, as CSV",
		Long: `Print the points to simulate next, as CSV.

Some are drawn at random from the inputs' distribution, and test the next model. The
others are designed: placed where they most lower the error or, with --above or
--below, that of a probability. Run them with their values exactly as printed. The
next fit knows a designed point by its digits, and keeps it out of the error bound.

With manifests in place of a model, print a first design from the declared inputs.`,
		Example: `  surrogate suggest model --count 40 > next.csv
  surrogate suggest model --count 8 --above 1500 --pending next.csv > more.csv
  surrogate suggest -f manifests.yaml --count 100 > first.csv`,
		Args: Arguments("[MODEL]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var s *suggest.Suggestion
			var err error
			switch {
			case (len(args) == 0) == (len(o.files) == 0):
				return errors.New("give either a MODEL or, for a first design, -f MANIFESTS")
			case len(o.files) > 0:
				s, err = o.firstDesign(cmd)
			default:
				s, err = a.nextPoints(cmd, args[0], o)
			}
			if err != nil {
				return err
			}
			summary := fmt.Sprintf("%s: %d drawn from the distribution, and %d designed. %s",
				count(o.count, "point"), s.Drawn, o.count-s.Drawn, s.Note)
			fmt.Fprintln(cmd.ErrOrStderr(), strings.TrimSpace(summary))
			return writePoints(cmd.OutOrStdout(), s)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&o.count, "count", "n", 0, "the number of points")
	flags.Var((*share)(&o.share), "random-share",
		"the `share` of the points to draw from the distribution; 0 with a threshold")
	flags.StringSliceVar(&o.Outputs, "outputs", nil,
		"the `names` of the outputs to improve (default: those with the largest errors)")
	flags.Float64Var(&o.above, "above", 0, "aim at the probability that the output is above `X`")
	flags.Float64Var(&o.below, "below", 0, "aim at the probability that the output is below `X`")
	flags.StringVar(&o.pending, "pending", "", "a `FILE` of points that are running, and have no results yet")
	flags.Uint64Var(&o.Seed, "seed", 0, "another seed gives other points")
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "a `file` of manifests, or - for standard input")
	flags.StringVar(&o.name, "name", "", "the Surrogate to use, if the manifests hold several")
	_ = cmd.MarkFlagRequired("count")
	cmd.MarkFlagsMutuallyExclusive("above", "below")
	for _, name := range []string{"random-share", "outputs", "above", "below", "pending"} {
		cmd.MarkFlagsMutuallyExclusive("filename", name)
	}
	return cmd
}

func (o suggestOptions) firstDesign(cmd *cobra.Command) (*suggest.Suggestion, error) {
	m, err := loadManifests(cmd.InOrStdin(), o.files, o.name)
	if err != nil {
		return nil, err
	}
	return suggest.First(m.Recipe.Samples, o.count, o.Seed)
}

func (a *app) nextPoints(cmd *cobra.Command, arg string, o suggestOptions) (*suggest.Suggestion, error) {
	given := cmd.Flags().Changed
	if given("above") {
		o.Event = &analysis.Event{Threshold: o.above}
	} else if given("below") {
		o.Event = &analysis.Event{Threshold: o.below, Below: true}
	}
	if o.Event != nil && !(math.Abs(o.Event.Threshold) < math.Inf(1)) {
		return nil, fmt.Errorf("the threshold is %g, and must be a finite number", o.Event.Threshold)
	}
	if o.Event != nil && !given("random-share") {
		o.share = 0
	}
	m, err := a.loadModel(cmd.Context(), arg)
	if err != nil {
		return nil, err
	}
	if o.pending != "" {
		points, err := a.readPoints(cmd, m, o.pending)
		if err != nil {
			return nil, err
		}
		for j := range points.RawMatrix().Rows {
			o.Pending = append(o.Pending, points.RawRowView(j)[:len(m.Manifest.Inputs)])
		}
	}
	advisor, err := suggest.New(cmd.Context(), m, o.Options)
	if err != nil {
		return nil, err
	}
	if e := advisor.Estimate; e != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "The probability is %s.\n", e)
	}
	return advisor.Next(cmd.Context(), o.count, o.share)
}

// writePoints writes CSV, with the levels of categories as the samples had them.
func writePoints(w io.Writer, s *suggest.Suggestion) error {
	names, rows := make([]string, len(s.Inputs)), make([][]string, s.Points.RawMatrix().Rows)
	for i := range s.Inputs {
		names[i] = s.Inputs[i].Name
		for j := range rows {
			rows[j] = append(rows[j], cellOf(&s.Inputs[i], s.Points.At(j, i)))
		}
	}
	if err := writeHeader(w, names); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func cellOf(in *manifest.Input, x float64) string {
	if in.Whole && in.Levels() == nil {
		return fmt.Sprintf("%.0f", x+0) // A count is written with no exponent, and never as -0.
	}
	cell := in.Format(x)
	if _, err := strconv.ParseFloat(cell, 64); err != nil {
		return asText(cell)
	}
	return cell
}
