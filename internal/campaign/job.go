package campaign

import (
	"fmt"
	"time"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// The steps of a Campaign's pods. Each is a subcommand of `surrogate campaign`.
const (
	// StepPlan is the whole of a planner's pod.
	StepPlan = "plan"
	// StepPrepare claims the run, and puts its task and this program in the shared volume.
	StepPrepare = "prepare"
	// StepSimulate runs in the simulator's container, which has no keys, and leaves a record in the volume.
	StepSimulate = "simulate"
	// StepRecord is a sidecar that stores the record.
	StepRecord = "record"
)

const (
	// Volume is where the containers of a simulator's pod share their files.
	Volume = "/run/surrogate"
	// Program is the name of the surrogate command in it.
	Program = "surrogate"
)

// Job holds the command lines of a Campaign's pods. They hold no credential.
type Job struct {
	// Folder is the Campaign's own.
	Folder           store.Location
	WorkloadIdentity bool
	// Batch is the number of a simulator's Job.
	Batch int
}

// Args returns those of a step that reaches the store.
func (j Job) Args(step string) []string {
	args := append([]string{"campaign", step, j.Folder.URL}, request.StoreArgs(j.Folder, j.WorkloadIdentity)...)
	if step == StepPlan {
		return append(args, "--termination-log="+request.TerminationLog)
	}
	return append(args, "--volume="+Volume, fmt.Sprintf("--batch=%d", j.Batch))
}

// SimulateCommand returns that of a simulator's container.
func SimulateCommand(simulator []string, deadline time.Duration) []string {
	wrapper := []string{
		Volume + "/" + Program, "campaign", StepSimulate, "--volume=" + Volume, "--deadline=" + deadline.String(), "--",
	}
	return append(wrapper, simulator...)
}
