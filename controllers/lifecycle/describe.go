package lifecycle

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/model/manifest"
)

// describe fills in the parts of status that tell of the stored revisions.
func (o Observation) describe(status *v1alpha1.SurrogateStatus, current string) {
	status.Current, status.Summary, status.History = nil, nil, nil
	status.Held, status.SetAside, status.SetAsideCount = o.held(current), nil, 0
	if newest := o.Folder.Ledger.Latest; o.ofThisSpec(newest) {
		data := o.Folder.find(newest).Manifest.Data
		status.SetAsideCount = int64(data.SetAsideCount)
		for _, file := range data.SetAside[:min(len(data.SetAside), v1alpha1.MaxFiles)] {
			status.SetAside = append(status.SetAside, badRuns(file.File, file.Cause, file.Line))
		}
	}
	if o.Wanted != "" {
		status.Latest = o.latest()
	}
	if shown := o.shown(current); shown != "" {
		model := o.model(shown)
		status.Summary = &v1alpha1.Summary{
			Samples: model.Samples, Terms: model.Terms,
			ErrorBound: model.Outputs[0].Error.Bound, Target: model.Outputs[0].Target,
		}
		if shown == current {
			status.Current = model
		}
	}
	for _, s := range o.Folder.Revisions {
		if s.Complete && len(status.History) < v1alpha1.MaxHistory {
			status.History = append(status.History, o.historyEntry(s, current))
		}
	}
}

// latest carries the retrain timers forward. If status is lost, they start again.
func (o Observation) latest() *v1alpha1.Latest {
	now := metav1.NewMicroTime(o.Now.Truncate(time.Microsecond))
	latest := &v1alpha1.Latest{Revision: v1alpha1.Revision(o.Wanted), Since: now, WaitingSince: &now}
	if known := o.Surrogate.Status.Latest; known != nil {
		if known.Revision == latest.Revision {
			latest.Since = known.Since
		}
		if known.WaitingSince != nil {
			latest.WaitingSince = known.WaitingSince
		} else if o.Now.Sub(known.Since.Time) < restless(o.Surrogate.Spec.Retrain) {
			latest.WaitingSince = new(known.Since)
		}
	}
	if o.takenUp() {
		latest.WaitingSince = nil
	}
	if failure := o.failure(); failure != nil {
		latest.Failures = int64(failure.Attempts)
	}
	return latest
}

// restless is how soon after the samples that were last taken up a change continues their stream. The maximum
// delay then counts from those, so that the time that it takes to see a change does not stretch the period.
func restless(timers v1alpha1.Retrain) time.Duration {
	return min(timers.QuietPeriodOrDefault(), timers.MaxDelayOrDefault())
}

func (o Observation) model(revision string) *v1alpha1.Model {
	s, g := o.Folder.find(revision), o.grade(revision)
	m := s.Manifest
	model := &v1alpha1.Model{
		Revision: v1alpha1.Revision(revision), URL: s.URL, Digest: s.Digest, TrainedAt: trainedAt(s),
		Samples: int64(m.Samples), Terms: int64(m.Terms), Error: g.error(g.worst()), OutputCount: int64(len(g.Outputs)),
		Data: v1alpha1.Data{
			Files: int64(m.Data.Files), Rows: int64(m.Data.Rows), Repeats: int64(m.Data.Repeats),
			Dependent: m.Data.Dependent, Scope: Clip(m.Data.Scope, 512),
		},
	}
	for _, output := range g.Outputs[:min(len(g.Outputs), v1alpha1.MaxOutputs)] {
		model.Outputs = append(model.Outputs, g.status(output))
	}
	for _, note := range m.Data.Notes[:min(len(m.Data.Notes), v1alpha1.MaxNotes)] {
		model.Data.Notes = append(model.Data.Notes,
			v1alpha1.Note{Reason: Clip(note.Reason, 64), Message: Clip(note.Message, 512)})
	}
	return model
}

func trainedAt(s Stored) metav1.Time { return seconds(s.Modified) }

func badRuns(file, cause string, lines ...int) v1alpha1.BadRuns {
	runs := v1alpha1.BadRuns{File: Clip(file, 1024), Cause: Clip(cause, 512)}
	for _, line := range lines[:min(len(lines), v1alpha1.MaxLines)] {
		if line > 0 {
			runs.Lines = append(runs.Lines, int64(line))
		}
	}
	return runs
}

func (g grade) error(m manifest.Standing) v1alpha1.Error {
	e := v1alpha1.Error{Confidence: m.Error.Confidence, Refuted: g.isRefuted(m)}
	if e.Bound, _ = m.Shown(); m.Error.Estimate != nil {
		e.Estimate = new(round(*m.Error.Estimate))
	}
	return e
}

func (g grade) status(m manifest.Standing) v1alpha1.OutputStatus {
	b := m.Budget
	s := v1alpha1.OutputStatus{
		Name: Clip(m.Name, 256), Samples: int64(m.Samples), LeftOut: int64(m.LeftOut), Terms: int64(m.Terms),
		Error: g.error(m),
		Budget: v1alpha1.Budget{
			Approximation: round(b.Approximation), Measurement: round(b.Measurement),
			Discretization: round(b.Discretization), Optimization: round(b.Optimization),
			Pruning: round(b.Pruning), Emulation: round(b.Emulation),
		},
	}
	if m.Error.Bound != nil {
		s.AbsoluteBound = new(roundUp(absolute(m.Error)))
	}
	if _, s.Target = m.Shown(); m.Missed() {
		s.SamplesNeeded = int64(m.Forecast(m.Target).Samples)
	}
	if n := m.Network; n != nil {
		s.Network = &v1alpha1.NetworkStatus{
			EmulationError: roundUp(n.EmulationError), Unpruned: size(n.Unpruned), Pruned: size(n.Pruned),
		}
	}
	return s
}

func size(s manifest.NetworkSize) v1alpha1.NetworkSize {
	return v1alpha1.NetworkSize{Width: int64(s.Width), Depth: int64(s.Depth), Weights: int64(s.Weights)}
}

func (o Observation) historyEntry(s Stored, current string) v1alpha1.HistoryEntry {
	entry := v1alpha1.HistoryEntry{
		Revision: v1alpha1.Revision(s.Revision), State: v1alpha1.StateHeld, TrainedAt: new(trainedAt(s)),
	}
	for _, p := range slices.Backward(o.Folder.Ledger.Promotions) {
		if p.Revision == s.Revision {
			entry.State, entry.PromotedAt = v1alpha1.StateSuperseded, new(seconds(p.Time))
			break
		}
	}
	if s.Revision == current {
		entry.State = v1alpha1.StateCurrent
	}
	if !o.Folder.Intact(s.Revision) {
		if entry.State = v1alpha1.StateCorrupt; s.Unreadable {
			entry.State = v1alpha1.StateUnreadable
		}
		return entry
	}
	entry.Samples, entry.Terms = int64(s.Manifest.Samples), int64(s.Manifest.Terms)
	bound := s.Manifest.Error.Bound
	for _, refuting := range o.Folder.Ledger.Revisions[s.Revision].Refuted {
		if later := standIn(refuting).Bound; bound != nil && (later == nil || *later > *bound) {
			bound = later
		}
	}
	if bound != nil {
		entry.ErrorBound = new(roundUp(*bound))
	}
	return entry
}
