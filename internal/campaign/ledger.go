package campaign

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// Ledger is the account of a Campaign. A finished run leaves only a count in it.
type Ledger struct {
	// Owner is the cluster that may start runs, spelt as in a Surrogate's current.json.
	Owner string `json:"owner,omitempty"`

	// Plans is the number of plans taken in, Planned that of their points, and Verdict is the last one's.
	Plans   int     `json:"plans"`
	Planned int     `json:"planned"`
	Verdict Verdict `json:"verdict,omitzero"`
	// Planner counts the tries at the next plan.
	Planner Tries `json:"planner,omitzero"`

	// Open lists the runs that are planned and have not finished.
	Open []Run `json:"open,omitempty"`
	// Hold stops the runs that are in a batch and have yet to start, as those whose pods wait for a node.
	Hold bool `json:"hold,omitempty"`
	// Batches is the number of batches launched.
	Batches int `json:"batches"`
	// Runs is the number of finished runs, the Failed ones included.
	Runs        int                  `json:"runs"`
	Failed      int                  `json:"failed"`
	LastFailure *v1alpha1.RunFailure `json:"lastFailure,omitempty"`
	// Interruption says why a run last ended without finishing.
	Interruption string `json:"interruption,omitempty"`

	// Simulator and Retry are the values of Spec that were last seen.
	Simulator string `json:"simulator,omitempty"`
	Retry     string `json:"retry,omitempty"`
	// Proven says that this simulator has made a good run, and Streak lists those that it has failed since.
	Proven bool  `json:"proven,omitempty"`
	Streak []int `json:"streak,omitempty"`

	// etag is the version that was read, or empty if there was none.
	etag string
}

// Run is a point that has yet to give a result. Runs count from 1.
type Run struct {
	Number int `json:"number"`
	// Plan holds its point, which was chosen for Question.
	Plan     int    `json:"plan"`
	Question string `json:"question"`
	// Batch is the only one that may make the run, at this Index. It is 0 while the run waits.
	Batch int   `json:"batch,omitempty"`
	Index int   `json:"index,omitempty"`
	Tries Tries `json:"tries,omitzero"`
	// Simulator is the one that its batch has.
	Simulator string `json:"simulator,omitempty"`
	// Strikes counts the tries at which the simulator was killed.
	Strikes int `json:"strikes,omitempty"`
}

// Tries counts the starts of something that may be cut short.
type Tries struct {
	Count int       `json:"count"`
	Last  time.Time `json:"last,omitzero"`
}

// wait returns how long it is until the next try is due. The second is due at once, and then the pause doubles.
func (t Tries) wait(now time.Time) time.Duration {
	const longest = 5 * time.Minute
	if t.Count < 2 || t.Last.IsZero() {
		return 0
	}
	pause := min(time.Second<<min(t.Count-2, 16), longest)
	return min(max(t.Last.Add(pause).Sub(now), 0), pause)
}

func (t *Tries) start(now time.Time) { t.Count, t.Last = t.Count+1, now }

// Running returns the number of runs that a batch holds.
func (l Ledger) Running() int {
	running := 0
	for _, run := range l.Open {
		if run.Batch != 0 {
			running++
		}
	}
	return running
}

// Holds reports whether a batch has any run left to make.
func (l Ledger) Holds(batch int) bool {
	return slices.ContainsFunc(l.Open, func(run Run) bool { return run.Batch == batch })
}

// Without returns the ledger as the next decision will find it if a batch could not be started.
func (l Ledger) Without(batch int) Ledger {
	l.Open = slices.Clone(l.Open)
	for i := range l.Open {
		if l.Open[i].Batch == batch {
			l.Open[i].Batch = 0
		}
	}
	return l
}

// So many failures in a row end a Campaign. One that fails at half of its points does so by chance once in 250 starts.
const (
	unprovenStreak = 8
	provenStreak   = 20
	// Fewer are enough once no run is left open, as after a first batch that has failed whole.
	batchStreak = 3
)

// failing reports whether the simulator seems to fail wherever it is run.
func (l Ledger) failing(spec Spec) bool {
	failures := len(l.Streak)
	if l.Proven {
		return failures >= provenStreak
	}
	return failures >= unprovenStreak || len(l.Open) == 0 && failures >= min(batchStreak, spec.MaxRuns)
}

// Reason returns that for which the Campaign has ended, or "" if it has not.
func (l Ledger) Reason(spec Spec) string {
	switch {
	case l.failing(spec) && l.Running() == 0:
		return v1alpha1.ReasonSimulatorFailing
	case len(l.Open) == 0 && l.Verdict.Question == spec.Question:
		return l.Verdict.Reason
	}
	return ""
}

// Ledger reads the ledger. One that is missing or damaged is empty, and so takes in every plan again.
func (f Folder) Ledger(ctx context.Context) (Ledger, error) {
	key := f.Private(ledgerName)
	object, err := f.Store.Stat(ctx, key)
	if store.ReasonOf(err) == store.NotFound {
		return Ledger{}, nil
	}
	if err != nil {
		return Ledger{}, err
	}
	ledger := Ledger{etag: object.ETag}
	err = f.read(ctx, key, object.ETag, &ledger)
	if errors.Is(err, manifest.ErrCorrupt) {
		return Ledger{etag: object.ETag}, nil
	}
	return ledger, err
}

// setLedger fails as store.Changed if the ledger has been written since it was read.
func (f Folder) setLedger(ctx context.Context, l Ledger) error {
	return f.write(ctx, f.Private(ledgerName), l, store.Condition{Absent: l.etag == "", ETag: l.etag})
}
