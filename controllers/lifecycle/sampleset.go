package lifecycle

import (
	"fmt"
	"time"

	"example.com/surrogate-operator/api/v1alpha1"
)

// Samples sums up a listing.
type Samples struct {
	Digest       string
	Files, Bytes int64
}

// ReportSampleSet returns the status of a SampleSet, and the time after which to
// look again. Found is nil if there was no listing: the last one then stays on show.
func ReportSampleSet(
	set *v1alpha1.SampleSet, found *Samples, obstacle *Obstacle, now time.Time,
) (v1alpha1.SampleSetStatus, time.Duration) {
	status := *set.Status.DeepCopy()
	conditions := newWriter(&status.Progress, set, now)
	wait := set.Spec.IntervalOrDefault()
	if found != nil && found.Digest != status.Revision {
		status.Revision, status.Files, status.Bytes = found.Digest, found.Files, found.Bytes
		status.LastChangeTime = new(seconds(now))
	}
	if obstacle == nil {
		conditions.ready(yes(v1alpha1.ReasonListed, fmt.Sprintf("files: %d, bytes: %d", status.Files, status.Bytes)))
		return status, wait
	}
	conditions.ready(blockedBy(obstacle))
	if !obstacle.Lasting {
		wait = min(wait, conditions.backoff(v1alpha1.Ready))
	}
	return status, wait
}
