package v1alpha1

// Condition types. A SampleSet and a Campaign have only Ready, Reconciling and Stalled.
const (
	// Ready means that a current model exists for this spec, and meets the target if one is set.
	Ready = "Ready"
	// Accurate is False when the target is missed, newer samples refute the bound, or the model has no skill.
	Accurate = "Accurate"
	// UpToDate means that the current model was trained on the latest samples.
	UpToDate = "UpToDate"
	// Training is True while a Job is at work.
	Training = "Training"
	// Serving is present with spec.serving.
	Serving = "Serving"
	// Reconciling is present when Ready is not True and waiting will help.
	Reconciling = "Reconciling"
	// Stalled is present when Ready is not True and it takes a new spec or new samples.
	Stalled = "Stalled"
)

// Reasons that concern a bucket. The store adds those of its own errors, such
// as BucketNotFound, AccessDenied and StoreUnavailable.
const (
	ReasonListed            = "Listed"
	ReasonNoSamples         = "NoSamples"
	ReasonSampleSetNotFound = "SampleSetNotFound"
	ReasonSecretNotFound    = "SecretNotFound"
	ReasonArtifactCorrupt   = "ArtifactCorrupt"
	ReasonNewerFormat       = "NewerFormat"
	ReasonWriteConflict     = "WriteConflict"
	ReasonOperatorError     = "OperatorError"
	ReasonNotOwner          = "NotOwner"
)

// Reasons that concern a model.
const (
	ReasonModelCurrent    = "ModelCurrent"
	ReasonTargetMet       = "TargetMet"
	ReasonNoTarget        = "NoTarget"
	ReasonTargetMissed    = "TargetMissed"
	ReasonUnknownOutput   = "UnknownOutput"
	ReasonBoundRefuted    = "BoundRefuted"
	ReasonNoBound         = "NoBound"
	ReasonNoModel         = "NoModel"
	ReasonNoSkill         = "NoSkill"
	ReasonConflictingRuns = "ConflictingRuns"
	ReasonFilesSetAside   = "FilesSetAside"
	ReasonRegressed       = "Regressed"
	ReasonPinned          = "Pinned"
	ReasonInvalidPin      = "InvalidPin"
	ReasonSuspended       = "Suspended"
	ReasonLatestSamples   = "LatestSamples"
	ReasonWaitingToTrain  = "WaitingToTrain"
)

// Reasons that concern a Job at work.
const (
	ReasonTraining        = "Training"
	ReasonIdle            = "Idle"
	ReasonAtCapacity      = "AtCapacity"
	ReasonJobRefused      = "JobRefused"
	ReasonNameTaken       = "NameTaken"
	ReasonQueued          = "Queued"
	ReasonStarting        = "Starting"
	ReasonUnschedulable   = "Unschedulable"
	ReasonImagePullFailed = "ImagePullFailed"
	ReasonCannotStart     = "CannotStart"
	ReasonRunning         = "Running"
)

// Reasons for which a Job failed. The trainer adds those for bad input:
// InvalidSpec, InvalidSamples, InvalidGram, TooFewSamples and LimitExceeded.
const (
	ReasonOutOfMemory      = "OutOfMemory"
	ReasonDeadlineExceeded = "DeadlineExceeded"
	ReasonEvicted          = "Evicted"
	ReasonTrainerFailed    = "TrainerFailed"
)

// Reasons that concern the servers.
const (
	ReasonAvailable     = "Available"
	ReasonRollingOut    = "RollingOut"
	ReasonScaledToZero  = "ScaledToZero"
	ReasonServerFailed  = "ServerFailed"
	ReasonServerRefused = "ServerRefused"
)
