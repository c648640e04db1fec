package request

import (
	"encoding/json"
	"errors"
	"strings"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/store"
)

// The prefixes, for store.SecretEnv, of the credentials of a trainer's two stores.
const (
	SamplesEnv   = "SAMPLES_"
	ArtifactsEnv = "ARTIFACTS_"
)

// TerminationLog is where Kubernetes looks for a container's last words by default.
const TerminationLog = "/dev/termination-log"

// Job is a trainer's command line. The request itself is in the store.
type Job struct {
	// Artifacts is the Surrogate's own folder.
	Artifacts store.Location
	Revision  string
	// WorkloadIdentity lets the pod use its own identity for a store that it has no keys for.
	WorkloadIdentity bool
}

// Args returns the arguments of the surrogate command. They hold no credential.
func (j Job) Args() []string {
	args := []string{"train", j.Artifacts.URL, j.Revision, "--termination-log=" + TerminationLog}
	return append(args, StoreArgs(j.Artifacts, j.WorkloadIdentity)...)
}

// The exit codes of a trainer. Go itself exits with 2 on a panic.
const (
	// ExitFailed is a failure that may pass.
	ExitFailed = 1
	// ExitBadInput is one that only a new spec or new samples mend.
	ExitBadInput = 3
	// ExitSuperseded means that a listed file was replaced or removed. A new listing gives a new revision.
	ExitSuperseded = 4
	// ExitRefused means that a store said no: the credentials, the bucket or its policy must change.
	ExitRefused = 5
)

// ErrSuperseded is in the chain of an error about a file that is no longer as it was listed.
var ErrSuperseded = errors.New("the samples changed while they were read")

// The reasons of a Termination, beside those of packages fault and store.
const (
	ReasonSuperseded = "SamplesChanged"
	ReasonFailed     = "TrainerFailed"
)

// Termination is why a trainer failed.
type Termination struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Terminate returns the exit code and the last words for an error.
func Terminate(err error) (int, Termination) {
	code, reason := ExitFailed, ReasonFailed
	bad, isFault := errors.AsType[*fault.Error](err)
	stored := store.ReasonOf(err)
	// A store's error comes first: a parser may have wrapped a cut transfer as bad input.
	if errors.Is(err, ErrSuperseded) {
		code, reason = ExitSuperseded, ReasonSuperseded
	} else if stored == store.Unavailable || stored == store.Changed || stored == store.NotFound {
		reason = string(stored)
	} else if stored != "" {
		code, reason = ExitRefused, string(stored)
	} else if isFault {
		code, reason = ExitBadInput, string(bad.Reason)
	}
	return code, Termination{Reason: reason, Message: err.Error()}
}

// The kubelet keeps only the last 4,096 bytes of a termination message.
const maxTermination = 4096

// Encode returns the termination message. One that is too long loses its
// middle, since the cause comes first and the remedy last.
func (t Termination) Encode() []byte {
	whole := t.Message
	for keep := min(len(whole), maxTermination) / 2; ; keep = keep * 9 / 10 {
		if data, _ := json.Marshal(t); len(data) <= maxTermination || keep == 0 {
			return data
		}
		t.Message = strings.ToValidUTF8(whole[:keep]+" [...] "+whole[len(whole)-keep:], "")
	}
}

// ParseTermination reads a termination message, and reports whether a trainer wrote it.
func ParseTermination(text string) (Termination, bool) {
	var t Termination
	if json.Unmarshal([]byte(text), &t) != nil || t.Reason == "" {
		return Termination{}, false
	}
	return t, true
}
