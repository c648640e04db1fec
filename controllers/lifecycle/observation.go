// Package lifecycle decides what becomes of a Surrogate, a SampleSet or a Campaign. It does no I/O and
// reads no clock: Decide turns an Observation into a Plan, and Report turns the
// Observation, as the Plan left it, into a status.
package lifecycle

import (
	"slices"
	"time"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/model/manifest"
)

// Observation is what the cluster and the bucket held at one moment.
type Observation struct {
	Now       time.Time
	Surrogate *v1alpha1.Surrogate
	// Cluster is this cluster's ID.
	Cluster string
	// Interval is the time between two looks at the bucket.
	Interval time.Duration

	// Spec is a digest of the recipe, and of where samples and artifacts are. It is empty without a SampleSet.
	Spec string
	// Trainer is a digest of the settings that decide whether a training can succeed, but not its result.
	Trainer string
	// Image is what a new Job would run.
	Image string
	// Wanted is the revision of the latest samples and spec. It is empty if the samples could not be listed.
	Wanted string
	// Former is the name that release 0.1.0 gave to the same.
	Former string
	// Artifacts is the URL of the folder.
	Artifacts string

	// Feeder names a Campaign that is adding runs to the samples, if any is.
	Feeder string

	// Folder is nil if the artifacts could not be read.
	Folder *Folder
	// Job is nil if there is none.
	Job     *Job
	Servers Rollout
	// Obstacle is the first thing that could not be read or done.
	Obstacle *Obstacle
}

// Obstacle is something outside the operator that keeps it from going on.
type Obstacle struct {
	Reason, Message string
	// Lasting says that waiting will not help.
	Lasting bool
}

func (o *Obstacle) Error() string { return o.Message }

// Because reports whether there is an obstacle, and it has this reason.
func (o *Obstacle) Because(reason string) bool { return o != nil && o.Reason == reason }

// Folder is a Surrogate's part of the bucket.
type Folder struct {
	// Ledger is current.json.
	Ledger artifact.Current
	// Revisions are those that have a folder, newest first.
	Revisions []Stored
}

// Stored is one revision's folder.
type Stored struct {
	Revision string
	URL      string
	Modified time.Time
	// Complete says that there is a manifest.
	Complete bool
	// Damage says how a complete revision fails its checksums.
	Damage string
	// Unreadable says that the damage is only the store's failure to give the manifest. No Critical revision has it.
	Unreadable bool
	// Manifest and Digest are set if the manifest could be read. Of a revision
	// that is not Critical, Manifest may have only its samples, terms and error.
	Manifest *manifest.Manifest
	Digest   string
}

// Phase is how far a Job has come.
type Phase int

// The phases of a Job.
const (
	Pending Phase = iota
	Running
	Succeeded
	Failed
)

// Job is the state of one. A trainer's has the values that the Observation had when it was created.
type Job struct {
	UID                                   string
	Revision, Spec, Trainer, Image, Retry string
	Created                               time.Time

	Phase           Phase
	Reason, Message string
	// Transient says of a failure that another try may succeed.
	Transient bool
	// Lingering says that the trainer has ended, and an injected container keeps its pod alive.
	Lingering bool
}

// Active reports whether there is a Job that has not finished.
func (j *Job) Active() bool { return j != nil && j.Phase <= Running }

// trains reports whether there is an active Job, and it is for this revision.
func (j *Job) trains(revision string) bool { return j.Active() && j.Revision == revision }

// Rollout is the state of the Deployment and its pods.
type Rollout struct {
	Address string
	// Revision is the one that the Deployment asks for. It is empty if there is no Deployment.
	Revision string
	// Refuted is the ServerPlan's value that it was given.
	Refuted string
	// InUse lists the revisions of the pods.
	InUse []string
	Ready int32
	// RolledOut says that every replica is of Revision, and available.
	RolledOut bool
	// Trouble is what keeps a server from starting.
	Trouble *Obstacle
}

func (f *Folder) find(revision string) Stored {
	if i := slices.IndexFunc(f.Revisions, func(s Stored) bool { return s.Revision == revision }); i >= 0 {
		return f.Revisions[i]
	}
	return Stored{}
}

// damage says what is wrong with a complete revision, if anything is.
func (f *Folder) damage(s Stored) string {
	if seal := f.Ledger.Revisions[s.Revision].Digest; s.Damage == "" && seal != "" && seal != s.Digest {
		return "its manifest has changed since it was trained"
	}
	return s.Damage
}

// Intact reports whether a revision is complete and has no known damage.
func (f *Folder) Intact(revision string) bool {
	s := f.find(revision)
	return s.Complete && f.damage(s) == ""
}

// Critical lists the revisions that are current or could become so. Their
// payloads must have been verified before Decide is called.
func (o Observation) Critical() []string {
	ledger := o.Folder.Ledger
	critical := []string{ledger.Revision, ledger.Latest, o.Wanted, o.pin(), o.accepted()}
	if o.adopts() {
		critical = append(critical, o.Former)
	}
	if ledger.Training != nil {
		critical = append(critical, ledger.Training.Revision)
	}
	if !o.Folder.Intact(ledger.Revision) {
		for _, p := range ledger.Promotions {
			critical = append(critical, p.Revision)
		}
		if known := o.Surrogate.Status.Current; known != nil {
			critical = append(critical, string(known.Revision))
		}
	}
	return critical
}

func (o Observation) pin() string { return string(o.Surrogate.Spec.Pin) }

// ofThisSpec reports whether a revision is an intact model of the present spec.
func (o Observation) ofThisSpec(revision string) bool {
	return o.Folder.Intact(revision) && o.Folder.Ledger.Revisions[revision].Spec == o.Spec
}

// adopts reports whether a model that release 0.1.0 made of these very samples, as a restored
// bucket has, is yet to be taken for this spec's. It then serves until its successor is trained.
func (o Observation) adopts() bool {
	return o.Folder.Intact(o.Former) && !o.Folder.Intact(o.Wanted) && !o.ofThisSpec(o.Former)
}
