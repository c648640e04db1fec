package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/bridge"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/trainer"
)

func (a *app) bridgeCommand() *cobra.Command {
	var descriptor int
	cmd := &cobra.Command{
		Use:    "bridge --window FD",
		Short:  "Answer the Python package on standard input and output",
		Hidden: true,
		Args:   Arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			window, err := bridge.MapWindow(descriptor)
			if err != nil {
				return err
			}
			trainer.LimitMemory()
			host := bridge.Host{Version: a.version, Recipe: decodeRecipe, Resolve: a.resolveModel,
				Destination: a.outFolder, Put: a.put}
			return host.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), window)
		},
	}
	cmd.Flags().IntVar(&descriptor, "window", 0, "the file `descriptor` of the memory that holds points")
	_ = cmd.MarkFlagRequired("window")
	return cmd
}

func decodeRecipe(settings []byte) (recipe.Recipe, error) {
	var object struct {
		Spec recipe.Recipe `json:"spec"`
	}
	if err := decodeStrictly(fmt.Appendf(nil, `{"spec": %s}`, settings), &object); err != nil {
		return recipe.Recipe{}, fault.Errorf(fault.InvalidSpec, "%w", err)
	}
	return object.Spec, nil
}
