package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/trainer/suggest"
)

func (a *app) suggestCommand() *cobra.Command {
	var (
		o     suggest.Options
		files []string
		name  string
	)
	cmd := &cobra.Command{
		Use:   "suggest (MODEL | -f MANIFESTS) --count N",
		Short: "Print the points to simulate next, as CSV",
		Long: `Print the points to simulate next, as CSV.

Some are drawn from the inputs' law, and keep the error bound true. The others
are designed to lower the error. Their digits mark them, so run them with their
values as printed: the next fit then uses them for training only.

With manifests in place of a model, print a first design from the declared laws.`,
		Example: "  surrogate suggest model --count 40 > next.csv\n  surrogate suggest -f manifests.yaml --count 100 > first.csv",
		Args:    Arguments("[MODEL]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var s *suggest.Suggestion
			var err error
			switch {
			case (len(args) == 0) == (len(files) == 0):
				return errors.New("give either a MODEL or, for a first design, -f MANIFESTS")
			case len(files) > 0:
				s, err = firstDesign(cmd, files, name, o)
			default:
				s, err = a.nextPoints(cmd, args[0], o)
			}
			if err != nil {
				return err
			}
			summary := fmt.Sprintf("%s: %d drawn from the law, and %d designed. %s", count(o.Count, "point"), s.Drawn, o.Count-s.Drawn, s.Note)
			fmt.Fprintln(cmd.ErrOrStderr(), strings.TrimSpace(summary))
			return writeTable(cmd.OutOrStdout(), s.Names, s.Points)
		},
	}
	flags := cmd.Flags()
	flags.IntVarP(&o.Count, "count", "n", 0, "the number of points")
	flags.Float64Var(&o.Share, "random-share", suggest.DefaultShare, "the `share` of the points to draw from the law")
	flags.StringSliceVar(&o.Outputs, "outputs", nil, "the `names` of the outputs to improve (default: those with the largest errors)")
	flags.Uint64Var(&o.Seed, "seed", 0, "another seed gives other points")
	flags.StringArrayVarP(&files, "filename", "f", nil, "a `file` of manifests, or - for standard input")
	flags.StringVar(&name, "name", "", "the Surrogate to use, if the manifests hold several")
	_ = cmd.MarkFlagRequired("count")
	cmd.MarkFlagsMutuallyExclusive("filename", "random-share")
	cmd.MarkFlagsMutuallyExclusive("filename", "outputs")
	return cmd
}

func firstDesign(cmd *cobra.Command, files []string, name string, o suggest.Options) (*suggest.Suggestion, error) {
	m, err := loadManifests(cmd.InOrStdin(), files, name)
	if err != nil {
		return nil, err
	}
	return suggest.First(m.Recipe.Samples.Inputs, o.Count, o.Seed)
}

func (a *app) nextPoints(cmd *cobra.Command, arg string, o suggest.Options) (*suggest.Suggestion, error) {
	m, err := a.loadModel(cmd.Context(), arg)
	if err != nil {
		return nil, err
	}
	return suggest.Next(cmd.Context(), m, o)
}
