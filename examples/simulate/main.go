// Command simulate runs the examples' simulators.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/examples/simulators"
)

func main() {
	if command().Execute() != nil {
		os.Exit(1)
	}
}

func command() *cobra.Command {
	var (
		count, cells, inputs int
		seed                 uint64
		dir                  string
	)
	cmd := &cobra.Command{
		Use:   "simulate borehole|breakthrough|compliance|diffusion|rod",
		Short: "Run an example's simulator at random inputs",
		Long: `Run an example's simulator at random inputs, and write NAME-SEED.csv.
Another seed gives another file, with new samples. Diffusion is a field, and
also writes its Gram matrix, stiffness.mtx. Compliance is its integral, with
the gradient.`,
		ValidArgs:    []string{"borehole", "breakthrough", "compliance", "diffusion", "rod"},
		Args:         cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		SilenceUsage: true,
		RunE: func(_ *cobra.Command, args []string) error {
			if count < 1 || inputs < 1 || cells < 2 || cells > 512 {
				return errors.New("--count and --inputs must be 1 or more, and --cells from 2 to 512")
			}
			s := simulators.Borehole()
			switch args[0] {
			case "rod":
				s = simulators.Rod()
			case "breakthrough":
				s = simulators.Breakthrough()
			case "compliance":
				s = simulators.Compliance(cells, inputs)
			case "diffusion":
				s = simulators.Diffusion(cells, inputs)
				if err := write(dir, "stiffness.mtx", s.WriteGram); err != nil {
					return err
				}
			}
			samples := func(w io.Writer) error { return s.WriteSamples(w, count, seed) }
			return write(dir, fmt.Sprintf("%s-%d.csv", s.Name, seed), samples)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&count, "count", 100, "number of runs")
	flags.Uint64Var(&seed, "seed", 1, "seed of the random inputs")
	flags.StringVar(&dir, "out", ".", "folder to write to")
	flags.IntVar(&cells, "cells", 16, "diffusion and compliance: cells along each side of the mesh")
	flags.IntVar(&inputs, "inputs", 8, "diffusion and compliance: number of inputs")
	cmd.AddCommand(&cobra.Command{
		Use:   "solve DECK REPORT",
		Short: "Solve one input deck of the fuel rod",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			deck, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer deck.Close()
			dir, name := filepath.Split(args[1])
			report := func(w io.Writer) error { return simulators.SolveRod(deck, w, cmd.OutOrStdout()) }
			return write(filepath.Clean(dir), name, report)
		},
	})
	return cmd
}

func write(dir, name string, content func(io.Writer) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}
