package artifact

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// CurrentName is the file that names the current revision.
const CurrentName = request.Current

// Current is the content of current.json.
type Current struct {
	// Owner is the cluster that may promote and prune here. After a hand-over, # and its number follow.
	Owner    string `json:"owner,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Digest is that of the revision's manifest.
	Digest     string      `json:"digest,omitempty"`
	Promotions []Promotion `json:"promotions,omitempty"`

	// The rest is the operator's memory.

	// Latest is the last revision that was trained for the samples and spec of its time, promoted or not.
	Latest    string            `json:"latest,omitempty"`
	Revisions map[string]Record `json:"revisions,omitempty"`
	// Training is the last one started, until its manifest is seen.
	Training *Training `json:"training,omitempty"`
	// Started is when the last training that has ended began.
	Started time.Time `json:"started,omitzero"`

	// etag is the version that was read, or empty if there was none.
	etag string
}

// Promotion is one change of the current revision.
type Promotion struct {
	Revision string    `json:"revision"`
	Digest   string    `json:"digest"`
	Spec     string    `json:"spec,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Time     time.Time `json:"time"`
}

// Record is what is known of a stored revision beyond its manifest.
type Record struct {
	// Digest is that of the manifest when it was first seen.
	Digest string `json:"digest,omitempty"`
	// Spec is a digest of the settings that the revision answers to.
	Spec string `json:"spec,omitempty"`
	// Refuted holds, by output, the error on later samples that contradict the manifest's bound.
	Refuted map[string]manifest.Error `json:"refuted,omitempty"`
}

// Training is a revision for which a Job was asked.
type Training struct {
	Revision string `json:"revision"`
	Spec     string `json:"spec"`
	// Replaced is the UID of the Job before, whose outcome is not this training's.
	Replaced string `json:"replaced,omitempty"`
	// Failure is the last one under this spec, which may be an earlier revision's.
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is how a Job ended without a model.
type Failure struct {
	Revision string `json:"revision"`
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	// Transient says that another try may succeed.
	Transient bool      `json:"transient,omitempty"`
	Attempts  int       `json:"attempts"`
	Time      time.Time `json:"time"`
	// Job is the Job's UID. Trainer is a digest of its settings, and Retry the request that it answered.
	Job     string `json:"job"`
	Trainer string `json:"trainer"`
	Retry   string `json:"retry,omitempty"`
}

// Current reads current.json. It is the zero value if there is none. If it is
// corrupt, the error says so and the value is an empty one that can replace it.
func (f Folder) Current(ctx context.Context) (Current, error) {
	key := f.key("", CurrentName)
	object, err := f.Store.Stat(ctx, key)
	if store.ReasonOf(err) == store.NotFound {
		return Current{}, nil
	}
	if err != nil {
		return Current{}, err
	}
	data, err := store.Read(ctx, f.Store, key, object.ETag, manifest.MaxSize)
	if err != nil {
		return Current{}, err
	}
	current := Current{etag: object.ETag}
	if manifest.Unmarshal(data, &current) != nil {
		return Current{etag: object.ETag}, manifest.Corruptf("%s is not valid JSON", f.Store.URL(key))
	}
	return current, nil
}

// SetCurrent writes a value that Current returned and the caller changed. It
// fails as store.Changed if the file was written since, by this caller too.
func (f Folder) SetCurrent(ctx context.Context, current Current) error {
	data, err := json.MarshalIndent(current, "", "  ")
	if err != nil {
		return fmt.Errorf("encoding %s: %w", CurrentName, err)
	}
	if current.etag == "" {
		if err := f.mark(ctx); err != nil {
			return err
		}
	}
	return f.Store.Put(ctx, f.key("", CurrentName), append(data, '\n'),
		store.Condition{Absent: current.etag == "", ETag: current.etag})
}
