package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/model/manifest"
)

// The most entries in the lists of a status. The manifest has them all.
const (
	MaxOutputs = 16
	MaxNotes   = 8
	MaxHistory = 20
	MaxFiles   = 8
	MaxLines   = 5
)

// SurrogateStatus describes the stored models. All of it can be rebuilt from
// the bucket. Errors have three digits, and bounds are rounded up.
type SurrogateStatus struct {
	Progress `json:",inline"`
	// LastHandledRetryAt echoes the annotation surrogate.dev/retry-requested-at, and stays if that is removed.
	// +kubebuilder:validation:MaxLength=256
	LastHandledRetryAt string `json:"lastHandledRetryAt,omitempty"`
	// TrainingRequested says that a request to look now has yet to start the training
	// that it calls for, since a Job is at work or something else is in the way.
	TrainingRequested bool `json:"trainingRequested,omitempty"`
	// NeedsAttention says that someone has to act before UpToDate can become True. Without it, waiting may be enough.
	NeedsAttention bool `json:"needsAttention,omitempty"`
	// ObservedCriteria is a digest of the settings that Ready was judged by.
	// While the store is out of reach, Ready stands for as long as they do.
	// +kubebuilder:validation:MaxLength=64
	ObservedCriteria string `json:"observedCriteria,omitempty"`
	// Summary has the figures of the current model or, with none, of the last one trained.
	Summary *Summary `json:"summary,omitempty"`
	// Current is the model to use.
	Current *Model `json:"current,omitempty"`
	// Latest is the revision of the latest samples and spec, trained or not.
	Latest *Latest `json:"latest,omitempty"`
	// Held is the last revision that was trained, if it may not become current.
	Held *Held `json:"held,omitempty"`
	// SetAside lists the first of the files and runs that the last training left out.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	SetAside []BadRuns `json:"setAside,omitempty"`
	// SetAsideCount counts them all.
	SetAsideCount int64 `json:"setAsideCount,omitempty"`
	// History lists the stored revisions, newest first.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	History []HistoryEntry `json:"history,omitempty"`
	// Serving says where the model answers.
	Serving *ServingStatus `json:"serving,omitempty"`
}

// ServersFailing reports whether servers are wanted, and some cannot start. Older ones may still answer.
func (s SurrogateStatus) ServersFailing() bool {
	c := meta.FindStatusCondition(s.Conditions, Serving)
	return c != nil && !slices.Contains([]string{ReasonAvailable, ReasonRollingOut, ReasonScaledToZero, ReasonNoModel},
		c.Reason)
}

// Held is a revision that was trained and not promoted.
type Held struct {
	Revision Revision `json:"revision"`
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`
	// +kubebuilder:validation:MaxLength=5000
	Message string `json:"message"`
	// Conflicts lists the first of the files whose runs contradict the rest.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	Conflicts []BadRuns `json:"conflicts,omitempty"`
}

// Suspect reports whether there is a revision that is held for what its samples hold, and not for having too few.
func (h *Held) Suspect() bool {
	return h != nil && (h.Reason == ReasonConflictingRuns || h.Reason == ReasonRegressed)
}

// BadRuns is a sample file, or some of its runs, and what is wrong there.
type BadRuns struct {
	// File is relative to the SampleSet's URL.
	// +kubebuilder:validation:MaxLength=1024
	File string `json:"file"`
	// Lines lists the first of the lines or, in a format with none, rows.
	// +kubebuilder:validation:MaxItems=5
	// +listType=atomic
	Lines []int64 `json:"lines,omitempty"`
	// Runs is the number of runs that conflict.
	Runs int64 `json:"runs,omitempty"`
	// +kubebuilder:validation:MaxLength=512
	Cause string `json:"cause"`
}

// String gives the place and the cause.
func (b BadRuns) String() string {
	lines := make([]int, len(b.Lines))
	for i, line := range b.Lines {
		lines[i] = int(line)
	}
	return manifest.Conflict{File: b.File, Lines: lines, Runs: max(int(b.Runs), len(lines)), Cause: b.Cause}.String()
}

// Summary is what kubectl get shows.
type Summary struct {
	// Samples is the number of distinct points.
	Samples int64 `json:"samples"`
	// Terms is the number of terms of the largest expansion.
	Terms int64 `json:"terms"`
	// ErrorBound is the relative bound of the output that is furthest from its
	// target or, with no target, the largest.
	ErrorBound *float64 `json:"errorBound,omitempty"`
	// Target is that output's target, as a relative error.
	Target *float64 `json:"target,omitempty"`
}

// Model is one trained revision.
type Model struct {
	Revision Revision `json:"revision"`
	// URL is the revision's folder. The surrogate command takes it as a MODEL.
	// +kubebuilder:validation:MaxLength=1024
	URL string `json:"url"`
	// Digest is the SHA-256 of manifest.json, which holds those of the other files.
	// +kubebuilder:validation:MaxLength=80
	Digest string `json:"digest"`
	// TrainedAt is when the trainer finished.
	TrainedAt metav1.Time `json:"trainedAt"`
	// Samples is the number of distinct points.
	Samples int64 `json:"samples"`
	// Terms is the number of terms of the largest expansion.
	Terms int64 `json:"terms"`
	// Error is that of the output with the largest relative bound.
	Error Error `json:"error"`
	// OutputCount is the number of outputs, listed or not.
	OutputCount int64 `json:"outputCount"`
	// Outputs lists the outputs, those furthest from their targets first.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	Outputs []OutputStatus `json:"outputs,omitempty"`
	// Data is the quality of the samples.
	Data Data `json:"data"`
}

// Error is a root-mean-square error, relative to the output's standard deviation.
type Error struct {
	// Estimate is the cross-validated error.
	Estimate *float64 `json:"estimate,omitempty"`
	// Bound is a one-sided confidence limit. With too few samples there is none.
	Bound *float64 `json:"bound,omitempty"`
	// Confidence is the bound's confidence level.
	Confidence float64 `json:"confidence"`
	// Refuted says that newer samples contradicted the manifest's figures, and that these are theirs.
	Refuted bool `json:"refuted,omitempty"`
}

// OutputStatus is the accuracy of one output.
type OutputStatus struct {
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
	// Samples is the number of distinct points with a value for this output.
	Samples int64 `json:"samples"`
	// LeftOut is the number of rows with no value for it.
	LeftOut int64 `json:"leftOut,omitempty"`
	// Terms is the number of terms in its expansion.
	Terms int64 `json:"terms"`
	Error Error `json:"error"`
	// AbsoluteBound is the bound in the output's own units.
	AbsoluteBound *float64 `json:"absoluteBound,omitempty"`
	// Target is the output's target, as a relative error.
	Target *float64 `json:"target,omitempty"`
	// SamplesNeeded estimates how many samples in all would meet a missed target.
	SamplesNeeded int64          `json:"samplesNeeded,omitempty"`
	Budget        Budget         `json:"budget"`
	Network       *NetworkStatus `json:"network,omitempty"`
}

// Budget holds the sources of error, each relative. They are diagnostics and
// do not sum to the bound. Discretization comes on top of it.
type Budget struct {
	Approximation  float64 `json:"approximation"`
	Measurement    float64 `json:"measurement"`
	Discretization float64 `json:"discretization"`
	Optimization   float64 `json:"optimization"`
	Pruning        float64 `json:"pruning"`
	Emulation      float64 `json:"emulation"`
}

// NetworkStatus is the size and fidelity of an output's neural network.
type NetworkStatus struct {
	// EmulationError is the largest measured error of an emulated basis function.
	EmulationError float64     `json:"emulationError"`
	Unpruned       NetworkSize `json:"unpruned"`
	Pruned         NetworkSize `json:"pruned"`
}

// NetworkSize counts the neurons of the widest hidden layer, the hidden layers, and the nonzero weights.
type NetworkSize struct {
	Width   int64 `json:"width"`
	Depth   int64 `json:"depth"`
	Weights int64 `json:"weights"`
}

// Data is the quality of a model's samples.
type Data struct {
	// Files is the number of files read.
	Files int64 `json:"files"`
	// Rows is the number of rows read.
	Rows int64 `json:"rows"`
	// Repeats is the number of rows whose inputs are those of an earlier row.
	Repeats int64 `json:"repeats,omitempty"`
	// Dependent says that the inputs do not vary independently.
	Dependent bool `json:"dependent,omitempty"`
	// Scope says in one sentence where the bound holds.
	// +kubebuilder:validation:MaxLength=512
	Scope string `json:"scope,omitempty"`
	// Notes tell of what was left out, and of whatever limits the bound's meaning.
	// +kubebuilder:validation:MaxItems=8
	// +listType=atomic
	Notes []Note `json:"notes,omitempty"`
}

// Note is one finding about the samples.
type Note struct {
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason"`
	// +kubebuilder:validation:MaxLength=512
	Message string `json:"message"`
}

// Latest is the revision that the latest samples and spec call for.
type Latest struct {
	Revision Revision `json:"revision"`
	// Since is when this revision was first called for. The quiet period counts from it.
	Since metav1.MicroTime `json:"since"`
	// WaitingSince is when the first change came that no training has taken up. The maximum delay counts from it.
	WaitingSince *metav1.MicroTime `json:"waitingSince,omitempty"`
	// Failures is the number of times that its training has failed.
	Failures int64 `json:"failures,omitempty"`
}

// RevisionState says what became of a stored revision.
//
// +kubebuilder:validation:Enum=Current;Superseded;Held;Corrupt;Unreadable
type RevisionState string

// The states of a stored revision.
const (
	// StateCurrent is the model to use.
	StateCurrent RevisionState = "Current"
	// StateSuperseded was current once.
	StateSuperseded RevisionState = "Superseded"
	// StateHeld was never promoted.
	StateHeld RevisionState = "Held"
	// StateCorrupt fails its checksums.
	StateCorrupt RevisionState = "Corrupt"
	// StateUnreadable is archived, or closed to these credentials.
	StateUnreadable RevisionState = "Unreadable"
)

// HistoryEntry is one stored revision.
type HistoryEntry struct {
	Revision Revision      `json:"revision"`
	State    RevisionState `json:"state"`
	// TrainedAt is when the trainer finished.
	TrainedAt *metav1.Time `json:"trainedAt,omitempty"`
	// PromotedAt is when it last became current.
	PromotedAt *metav1.Time `json:"promotedAt,omitempty"`
	// Samples is the number of distinct points.
	Samples int64 `json:"samples,omitempty"`
	// Terms is the number of terms of the largest expansion.
	Terms int64 `json:"terms,omitempty"`
	// ErrorBound is the largest relative bound of any output.
	ErrorBound *float64 `json:"errorBound,omitempty"`
}

// ServingStatus describes the servers.
type ServingStatus struct {
	// Address is the Service's URL within the cluster.
	// +kubebuilder:validation:MaxLength=256
	Address string `json:"address"`
	// Revision is the last one that every replica answered with.
	Revision Revision `json:"revision,omitempty"`
	// ReadyReplicas is the number of servers that answer.
	ReadyReplicas int32 `json:"readyReplicas"`
}
