package cli

import (
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/trainer"
)

// trainCommand takes the arguments of request.Job.
func (a *app) trainCommand() *cobra.Command {
	var job request.Job
	var terminationLog string
	cmd := &cobra.Command{
		Use:    "train FOLDER REVISION",
		Short:  "Train a revision from its stored request, as the operator's Jobs do",
		Hidden: true,
		Args:   Arguments("FOLDER", "REVISION"),
		RunE: func(cmd *cobra.Command, args []string) error {
			trainer.LimitMemory()
			job.Artifacts, job.Revision = store.Location{URL: args[0], Endpoint: a.endpoint, Region: a.region}, args[1]
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)).With("revision", job.Revision)
			log.Info("starting", "version", a.version, "artifacts", job.Artifacts.URL)
			err := trainer.Trainer{Version: a.version, Observer: &jobLog{log: log}}.Run(cmd.Context(), job)
			if err == nil {
				log.Info("stored")
			}
			leaveLastWords(terminationLog, err)
			return err
		},
	}
	cmd.Flags().StringVar(&terminationLog, "termination-log", "", "write the cause of a failure to this `file`")
	cmd.Flags().BoolVar(&job.WorkloadIdentity, "workload-identity", false,
		"use the pod's own identity for a store that has no keys")
	return cmd
}

// jobLog logs each stage, and its progress now and then.
type jobLog struct {
	log   *slog.Logger
	mutex sync.Mutex
	last  time.Time
}

func (j *jobLog) Progress(stage trainer.Stage, done, total int) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	switch {
	case total == 0:
		j.log.Info(string(stage))
	case time.Since(j.last) > 10*time.Second:
		j.log.Info(string(stage), "done", done, "total", total)
	default:
		return
	}
	j.last = time.Now()
}

func (j *jobLog) Warn(message string) { j.log.Warn(message) }
