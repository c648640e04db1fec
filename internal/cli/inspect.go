package cli

import (
	"fmt"
	"math"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/analysis"
	"example.com/surrogate-operator/model/manifest"
)

// inspection is a manifest whose outputs have been analysed.
type inspection struct {
	*manifest.Manifest
	Outputs []inspectedOutput `json:"outputs"`
}

type inspectedOutput struct {
	manifest.Output
	// Columns names the entries of a field's figures.
	Columns []string `json:"columns,omitempty"`
	analysis.Summary
}

func (a *app) inspectCommand() *cobra.Command {
	var format Format
	var options analysis.Options
	var points string
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Show a model's error, inputs, moments and sensitivities",
		Long: `Show a model's error, inputs, moments and sensitivities.

A figure's error (±) is the half-width of a 95% interval for the simulator's own
figure. It includes the model's error, sampling, and any distribution that had
to be estimated from the samples.`,
		Example: `  surrogate inspect model --quantiles 0.05,0.95 --exceeds 150
  surrogate inspect model --points in-service.csv --below 20`,
		Args: Arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkTails(options); err != nil {
				return err
			}
			m, err := a.loadModel(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			analyzer, err := a.analyzer(cmd, m, points)
			if err != nil {
				return err
			}
			result := inspect(m, analyzer, options)
			return format.Print(cmd.OutOrStdout(), result, result.print)
		},
	}
	format.AddTo(cmd)
	flags := cmd.Flags()
	flags.Float64SliceVar(&options.Quantiles, "quantiles", nil, "give each output's quantiles at these `probabilities`")
	flags.Float64SliceVar(&options.Thresholds, "exceeds", nil,
		"give the probability that each output is above these `values`")
	flags.Float64SliceVar(&options.Below, "below", nil, "give the probability that each output is below these `values`")
	flags.StringVar(&points, "points", "",
		"analyse over the sample of the inputs in this `file`, in place of their distribution")
	hideDefaults(flags, "quantiles", "exceeds", "below")
	return cmd
}

// analyzer returns that of the model's own distribution, or of the points in a file.
func (a *app) analyzer(cmd *cobra.Command, m *model.Model, file string) (*analysis.Analyzer, error) {
	if !cmd.Flags().Changed("points") {
		return analysis.New(m), nil
	}
	points, err := a.readPoints(cmd, m, file)
	if err != nil {
		return nil, err
	}
	n, _ := points.Dims()
	if n < 2 {
		return nil, fmt.Errorf(
			"--points: %s has one point, which is no sample of a distribution; use surrogate predict", file)
	}
	return analysis.Over(m, points.Slice(0, n, 0, len(m.Manifest.Inputs)).(*mat.Dense)), nil
}

func checkTails(options analysis.Options) error {
	for _, p := range options.Quantiles {
		if !(p > 0 && p < 1) {
			return fmt.Errorf("--quantiles: %g is not between 0 and 1; write 95%% as 0.95", p)
		}
	}
	for flag, values := range map[string][]float64{"exceeds": options.Thresholds, "below": options.Below} {
		for _, v := range values {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return fmt.Errorf("--%s: %g is not a finite number", flag, v)
			}
		}
	}
	return nil
}

func inspect(m *model.Model, analyzer *analysis.Analyzer, options analysis.Options) inspection {
	result := inspection{Manifest: &m.Manifest, Outputs: make([]inspectedOutput, len(m.Manifest.Outputs))}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k, output := range m.Manifest.Outputs {
		group.Go(func() error {
			result.Outputs[k] = inspectedOutput{output, m.Expansions[k].Columns, analyzer.Summarize(k, options)}
			return nil
		})
	}
	_ = group.Wait()
	return result
}
