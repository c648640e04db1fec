package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/simulator"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/trainer"
	"example.com/surrogate-operator/trainer/planner"
)

// podStep is one that reaches the store. It has the arguments of campaign.Job.
type podStep struct {
	campaign.Job
	folder campaign.Folder
	volume string
}

// campaignCommand holds the steps of a Campaign's pods.
func (a *app) campaignCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "campaign", Short: "Do one step of a Campaign, as the operator's pods do", Hidden: true}
	cmd.AddCommand(
		a.podCommand(campaign.StepPlan, "Store the next points", podStep.plan),
		a.podCommand(campaign.StepPrepare, "Put a run's point in the pod's volume", podStep.prepare),
		simulateCommand(),
		a.podCommand(campaign.StepRecord, "Store the run that appears in the pod's volume", podStep.record),
	)
	return cmd
}

// untilStopped returns a context that ends at the first SIGINT, SIGTERM or SIGHUP.
func untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

func (a *app) podCommand(name, short string, do func(podStep, context.Context) error) *cobra.Command {
	var step podStep
	var terminationLog string
	cmd := &cobra.Command{
		Use:   name + " FOLDER",
		Short: short,
		Args:  Arguments("FOLDER"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			trainer.LimitMemory()
			ctx, stop := untilStopped(cmd.Context())
			defer stop()
			step.Folder = store.Location{URL: args[0], Endpoint: a.endpoint, Region: a.region}
			step.folder.Key = step.Folder.Key()
			step.folder.Store, err = request.Connect(&a.connector, step.Folder,
				request.SamplesEnv, step.WorkloadIdentity)
			if err == nil {
				err = do(step, ctx)
			}
			leaveLastWords(terminationLog, err)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&terminationLog, "termination-log", "", "write the cause of a failure to this `file`")
	flags.BoolVar(&step.WorkloadIdentity, "workload-identity", false,
		"use the pod's own identity for a store that has no keys")
	flags.StringVar(&step.volume, "volume", "", "the `folder` that the pod's containers share")
	flags.IntVar(&step.Batch, "batch", 0, "the `number` of the Job")
	return cmd
}

func (s podStep) plan(ctx context.Context) error {
	plan, err := planner.Run(ctx, s.folder)
	if err == nil {
		slog.InfoContext(ctx, plan.Verdict.Message, "runs", plan.Verdict.Runs, "points", len(plan.Points))
	}
	return err
}

func (s podStep) prepare(ctx context.Context) error {
	index, err := strconv.Atoi(os.Getenv("JOB_COMPLETION_INDEX"))
	if err != nil {
		return fmt.Errorf("JOB_COMPLETION_INDEX: %w", err)
	}
	return simulator.Volume(s.volume).Prepare(ctx, s.folder, s.Batch, index)
}

func (s podStep) record(ctx context.Context) error {
	return simulator.Volume(s.volume).Record(ctx, s.folder)
}

func simulateCommand() *cobra.Command {
	var command simulator.Command
	var volume string
	cmd := &cobra.Command{
		Use:   campaign.StepSimulate + " -- COMMAND...",
		Short: "Make the run that is in the pod's volume",
		Args:  Arguments("COMMAND..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilStopped(cmd.Context())
			defer stop()
			command.Args, command.Output = args, cmd.OutOrStdout()
			return simulator.Volume(volume).Simulate(ctx, command)
		},
	}
	cmd.Flags().StringVar(&volume, "volume", "", "the `folder` that the pod's containers share")
	cmd.Flags().DurationVar(&command.Deadline, "deadline", 0, "the longest that the run may take")
	return cmd
}

// leaveLastWords writes a pod's termination message, if there is an error and a file for it.
func leaveLastWords(file string, err error) {
	if err == nil || file == "" {
		return
	}
	_, termination := request.Terminate(err)
	if err := os.WriteFile(file, termination.Encode(), 0o644); err != nil {
		slog.Warn("no termination message", "error", err)
	}
}
