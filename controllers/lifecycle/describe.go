package lifecycle

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/model/manifest"
)

// Model returns the model to serve, if there is one. While the store is out of reach, that is the last one known.
func (o Observation) Model() *v1alpha1.Model {
	if o.Folder == nil {
		return o.Surrogate.Status.Current
	}
	if current := o.current(); current != "" {
		return o.model(current)
	}
	return nil
}

// describe fills in the parts of status that tell of the stored revisions.
func (o Observation) describe(status *v1alpha1.SurrogateStatus, current string) {
	status.Current, status.Summary, status.History = nil, nil, nil
	if o.Wanted != "" {
		status.Latest = o.latest()
	}
	if shown := o.shown(current); shown != "" {
		model := o.model(shown)
		status.Summary = &v1alpha1.Summary{
			Samples: model.Samples, Terms: model.Terms, ErrorBound: model.Outputs[0].Error.Bound, Target: model.Outputs[0].Target,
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

func (o Observation) model(revision string) *v1alpha1.Model {
	s, g := o.Folder.find(revision), o.grade(revision)
	m := s.Manifest
	model := &v1alpha1.Model{
		Revision: v1alpha1.Revision(revision), URL: s.URL, Digest: s.Digest, TrainedAt: trainedAt(s),
		Samples: int64(m.Samples), Terms: int64(m.Terms), Error: g.worst().error(), OutputCount: int64(len(g.marks)),
		Data: v1alpha1.Data{Files: int64(m.Data.Files), Rows: int64(m.Data.Rows), Repeats: int64(m.Data.Repeats), Dependent: m.Data.Dependent},
	}
	for _, output := range g.marks[:min(len(g.marks), v1alpha1.MaxOutputs)] {
		model.Outputs = append(model.Outputs, output.status())
	}
	for _, note := range m.Data.Notes[:min(len(m.Data.Notes), v1alpha1.MaxNotes)] {
		model.Data.Notes = append(model.Data.Notes, v1alpha1.Note{Reason: Clip(note.Reason, 64), Message: Clip(note.Message, 512)})
	}
	return model
}

func trainedAt(s Stored) metav1.Time { return seconds(s.Modified) }

func (m mark) error() v1alpha1.Error {
	e := v1alpha1.Error{Confidence: m.Error.Confidence, Refuted: m.refuted}
	if m.Error.Estimate != nil {
		e.Estimate = new(round(*m.Error.Estimate))
	}
	if m.Error.Bound != nil {
		e.Bound = new(roundUp(*m.Error.Bound))
	}
	return e
}

func (m mark) status() v1alpha1.OutputStatus {
	b := m.Budget
	s := v1alpha1.OutputStatus{
		Name: Clip(m.Name, 256), Samples: int64(m.Samples), LeftOut: int64(m.LeftOut), Terms: int64(m.Terms),
		Error: m.error(), SamplesNeeded: int64(m.forecast().Samples),
		Budget: v1alpha1.Budget{
			Approximation: round(b.Approximation), Measurement: round(b.Measurement), Discretization: round(b.Discretization),
			Optimization: round(b.Optimization), Pruning: round(b.Pruning), Emulation: round(b.Emulation),
		},
	}
	if m.Error.Bound != nil {
		s.AbsoluteBound = new(roundUp(absolute(m.Error)))
	}
	if m.target > 0 {
		s.Target = new(round(m.target))
	}
	if n := m.Network; n != nil {
		s.Network = &v1alpha1.NetworkStatus{EmulationError: roundUp(n.EmulationError), Unpruned: size(n.Unpruned), Pruned: size(n.Pruned)}
	}
	return s
}

func size(s manifest.NetworkSize) v1alpha1.NetworkSize {
	return v1alpha1.NetworkSize{Width: int64(s.Width), Depth: int64(s.Depth), Weights: int64(s.Weights)}
}

func (o Observation) historyEntry(s Stored, current string) v1alpha1.HistoryEntry {
	entry := v1alpha1.HistoryEntry{Revision: v1alpha1.Revision(s.Revision), State: v1alpha1.StateHeld, TrainedAt: new(trainedAt(s))}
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
	worst := mark{Output: manifest.Output{Error: s.Manifest.Error}}
	for _, refuting := range o.Folder.Ledger.Revisions[s.Revision].Refuted {
		if m := (mark{Output: manifest.Output{Error: standIn(refuting)}}); m.bound() > worst.bound() {
			worst = m
		}
	}
	entry.ErrorBound = worst.error().Bound
	return entry
}
