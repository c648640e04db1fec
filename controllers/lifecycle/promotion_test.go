package lifecycle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/recipe"
	. "example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/model/manifest"
)

func TestTargets(t *testing.T) {
	stories{
		"a first model that misses is held, and its figures shown": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			w.train("r1", model(0.04))
			w.wantCurrent("")
			w.want(Stalled, "True", ReasonTargetMissed, "0.04", "0.02", "112 to 573 samples")
			if s := w.Surrogate.Status.Summary; *s.ErrorBound != 0.04 || *s.Target != 0.02 {
				w.t.Errorf("summary %+v", s)
			}
			w.spec.Accuracy.Target = 0.05
			w.wantCurrent("r1")
			w.wantJobs(1)
		},
		"a tighter target withdraws nothing": func(w *world) {
			w.train("r1", model(0.01))
			w.spec.Accuracy.Target = 0.001
			w.want(Stalled, "True", ReasonTargetMissed)
			w.wantCurrent("r1")
			w.start("r2")
			w.want(Reconciling, "True", ReasonTargetMissed)
		},
		"a later model that misses is held": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			w.train("r1", model(0.01))
			w.train("r2", model(0.03))
			w.want(Ready, "True", ReasonModelCurrent)
			w.want(Accurate, "True", ReasonTargetMet)
			w.want(UpToDate, "False", ReasonTargetMissed, "r2")
		},
		"an absolute target replaces the relative one": func(w *world) {
			w.spec.Accuracy.Targets = recipe.Targets{Target: 0.001, Outputs: []recipe.OutputTarget{{Name: "f", AbsoluteTarget: 0.2}}}
			w.train("r1", model(0.01))
			w.want(Accurate, "True", ReasonTargetMet, "0.1 in its units", "target is 0.02")
		},
		"a misspelt output is no pass": func(w *world) {
			w.spec.Accuracy.Outputs = []recipe.OutputTarget{{Name: "g", Target: 0.001}}
			w.train("r1", model(0.01))
			w.want(Stalled, "True", ReasonUnknownOutput, `"g"`)
		},
		"no bound meets no target": func(w *world) {
			m := model(0)
			m.Outputs[0].Error = manifest.Error{Withheld: "5 samples are too few"}
			w.train("r1", m)
			w.want(Ready, "True", ReasonModelCurrent)
			w.want(Accurate, "Unknown", ReasonNoBound, "too few")
			w.spec.Accuracy.Target = 0.5
			w.want(Stalled, "True", ReasonNoBound)
		},
		"a run that makes up most of the error is named": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			m := model(0.1)
			m.Outputs[0].Outlier = &manifest.Outlier{Origin: manifest.Origin{File: "cut.csv", Line: 41}, Share: 0.9}
			w.train("r1", m)
			w.want(Stalled, "True", ReasonTargetMissed, "cut.csv line 41", "mend or exclude")
		},
		"noise rules a target out": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			m := model(0.1)
			m.Outputs[0].Budget.Measurement = 0.05
			w.train("r1", m)
			w.want(Accurate, "False", ReasonTargetMissed, "noise alone is 0.05")
		},
		"status is small with 1,000 outputs, and shows the worst": func(w *world) {
			m := model(0.01)
			for i := range 1000 {
				m.Outputs = append(m.Outputs, manifest.Output{Name: fmt.Sprint("y", i), Error: estimate(float64(i%501) / 1000), Network: &manifest.Network{}})
				m.Data.Notes = append(m.Data.Notes, manifest.Note{Reason: "LeftOut", Message: string(make([]rune, 60))})
			}
			w.train("r1", m)
			text, _ := json.Marshal(w.Surrogate.Status)
			if current := w.Surrogate.Status.Current; len(text) > 16<<10 || current.Outputs[0].Name != "y500" || current.OutputCount != 1001 {
				w.t.Errorf("%d bytes: %s", len(text), text)
			}
		},
	}.run(t, newWorld)
}

func TestPromotion(t *testing.T) {
	stories{
		"a regression is held until the samples are mended": func(w *world) {
			w.train("r2", model(0.3, worseThan("r1")))
			w.want(UpToDate, "False", ReasonRegressed, "r2", "r1", "50 new rows")
			w.wantCurrent("r1")
			w.Wanted = "r1"
			w.want(UpToDate, "True", ReasonLatestSamples)
		},
		"conflicting runs are held and named, ahead of the target that they miss": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			w.train("r2", model(0.9, conflictsWith("r1")))
			w.want(UpToDate, "False", ReasonConflictingRuns, "mm.csv lines 2, 3 and 38 more", "mend", "exclude", "accept=r2")
			w.want(Ready, "True", ReasonModelCurrent)
			w.start("r3")
			w.want(UpToDate, "False", ReasonTraining, "mm.csv")
			if held := w.Surrogate.Status.Held; held.Revision != "r2" || held.Conflicts[0].File != "mm.csv" {
				w.t.Errorf("held: %+v", held)
			}
		},
		"they stay held when the current model is lost": func(w *world) {
			w.train("r2", model(0.9, conflictsWith("r1")))
			w.damage("r1")
			w.wantCurrent("")
		},
		"an accepted revision is promoted, though newer ones are held": func(w *world) {
			w.train("r2", model(0.9, conflictsWith("r1")))
			w.train("r3", model(0.9, conflictsWith("r1")))
			w.Surrogate.Annotations[AcceptAnnotation] = "r2"
			w.wantCurrent("r2")
			w.train("r4", model(0.9))
			w.wantCurrent("r4")
			w.Wanted = "r1"
			w.wantCurrent("r1")
			w.train("r5", model(0.9, conflictsWith("r1")))
			w.wantCurrent("r1")
		},
		"accepting waives no target": func(w *world) {
			w.spec.Accuracy.Target, w.Surrogate.Annotations[AcceptAnnotation] = 0.02, "r2"
			w.train("r2", model(0.9, conflictsWith("r1")))
			w.want(UpToDate, "False", ReasonTargetMissed)
		},
		"a new regime is promoted, with a warning": func(w *world) {
			w.train("r2", model(0.02))
			quiet, regime := w.setback, refuting("r2", 0.4)
			regime.Outputs[0].Furthest = &manifest.Origin{File: "stall.csv", Line: 7}
			w.train("r3", model(0.3, regime))
			if w.wantCurrent("r3"); quiet != "" || !strings.Contains(w.setback, "stall.csv line 7") {
				w.t.Errorf("the warnings are %q and %q", quiet, w.setback)
			}
		},
		"a model of another spec is not challenged": func(w *world) {
			w.Spec = "spec2"
			if w.start("r2"); w.previous != "" {
				w.t.Errorf("the Job challenges %s", w.previous)
			}
		},
		"a model with no skill is not accurate": func(w *world) {
			w.train("r2", model(2.2))
			w.want(Accurate, "False", ReasonNoSkill, "no better than its mean")
		},
		"files that were set aside show, even if their revision is held": func(w *world) {
			m := model(0.3, worseThan("r1"))
			m.Data.SetAsideCount, m.Data.SetAside = 9, slices.Repeat([]manifest.BadFile{{Origin: manifest.Origin{File: "log.txt"}}}, 9)
			w.train("r2", m)
			if s := w.Surrogate.Status; s.SetAsideCount != 9 || len(s.SetAside) != MaxFiles || s.SetAside[0].File != "log.txt" {
				w.t.Errorf("status is %+v", s)
			}
		},
		"a lost pin promotes nothing, and the servers stay": func(w *world) {
			w.spec.Serving = &Servers{}
			w.train("r2", model(0.01))
			w.spec.Pin = "r1"
			w.wantCurrent("r1")
			w.remove("r1")
			w.want(Stalled, "True", ReasonInvalidPin)
			if w.wantCurrent(""); w.served != "r1" {
				w.t.Errorf("the servers moved to %s", w.served)
			}
			w.spec.Pin = ""
			w.wantCurrent("r2")
		},
		"a cluster that only reads says that it cannot keep its pin, and does not follow when that is pruned": func(w *world) {
			w.train("r2", model(0.01))
			w.Cluster, w.spec.Pin, w.spec.Serving = "second", "r1", &Servers{}
			w.want(Ready, "True", ReasonPinned, "may prune it")
			w.want(UpToDate, "False", ReasonNotOwner, "may prune it")
			w.remove("r1")
			if w.want(Stalled, "True", ReasonInvalidPin); w.served != "r1" {
				w.t.Errorf("the servers moved to %s", w.served)
			}
		},
		"a restored model of release 0.1.0 serves until its successor is trained": func(w *world) {
			w.Spec, w.Former, w.Wanted, w.Surrogate.Status = "another bucket", "r1", "r2", SurrogateStatus{}
			w.want(Ready, "True", ReasonModelCurrent)
			w.want(UpToDate, "False", ReasonWaitingToTrain)
			w.train("r2", model(0.01))
			if w.wantCurrent("r2"); w.previous != "r1" {
				w.t.Errorf("the Job challenged %q", w.previous)
			}
		},
		"a false bound does not keep out a model that can give none": func(w *world) {
			m, discredited := model(0, refuting("r1", 0.4)), manifest.Error{Estimate: new(0.3), Withheld: "it is a grid"}
			m.Outputs[0].Error, m.Challenge.Outputs[0].Earlier = discredited, discredited
			w.train("r2", m)
			w.wantCurrent("r2")
		},
		"samples that land do not cost a Surrogate its turn under the cap": func(w *world) {
			w.Wanted, w.Obstacle = "r2", &Obstacle{Reason: ReasonAtCapacity}
			w.want(Training, "False", ReasonAtCapacity)
			w.Wanted, w.Obstacle = "r3", nil
			w.wantJobs(2)
		},
		"an obstacle shows though the model is up to date": func(w *world) {
			w.Obstacle = &Obstacle{Reason: ReasonWriteConflict, Message: "412"}
			w.want(UpToDate, "True", ReasonWriteConflict, "412")
		},
		"status says whether a failure needs the user": func(w *world) {
			w.start("r2")
			w.fail(ReasonEvicted, true)
			evicted := w.Surrogate.Status.NeedsAttention
			w.pass(time.Minute)
			if w.fail(ReasonOutOfMemory, false); evicted || !w.Surrogate.Status.NeedsAttention {
				w.t.Error("only running out of memory needs attention")
			}
		},
		"a regression stays held after an older revision was pinned": func(w *world) {
			w.train("r2", model(0.01))
			w.train("r3", model(0.3, worseThan("r2")))
			w.spec.Pin = "r1"
			w.wantCurrent("r1")
			w.spec.Pin = ""
			w.want(UpToDate, "False", ReasonRegressed, "r3", "r2")
			w.wantCurrent("r1")
		},
		"a regression that was pinned stays current": func(w *world) {
			w.train("r2", model(0.3, worseThan("r1")))
			w.spec.Pin = "r2"
			w.wantCurrent("r2")
			w.spec.Pin = ""
			w.want(UpToDate, "True", ReasonLatestSamples)
			w.wantCurrent("r2")
		},
		"removing a file goes back to its model, and stays there": func(w *world) {
			w.train("r2", model(0.3))
			w.Wanted = "r1"
			w.wantCurrent("r1")
			w.Wanted = "r3"
			w.wantCurrent("r1")
		},
		"a refuted bound stays withdrawn": func(w *world) {
			w.spec.Accuracy.Target, w.spec.HistoryLimit = 0.02, 1
			w.train("r2", model(0.1, refuting("r1", 0.4)))
			w.train("r3", model(0.1))
			w.wantStored("r3 r1")
			w.Surrogate.Status = SurrogateStatus{}
			w.want(Accurate, "False", ReasonBoundRefuted, "0.4")
			w.want(Stalled, "True", ReasonTargetMissed)
			w.wantCurrent("r1")
			status := w.Surrogate.Status
			if e := status.Current.Error; *e.Bound != 0.4 || !e.Refuted || *status.Summary.ErrorBound != 0.4 || *status.History[1].ErrorBound != 0.4 {
				w.t.Errorf("the old bound is on show: %+v", status)
			}
		},
		"even if its model is due to be pruned, and cannot be": func(w *world) {
			w.spec.HistoryLimit, w.refused = 1, "prune"
			w.train("r2", model(0.1, refuting("r1", 0.4)))
			w.start("r3")
			w.spec.Pin = "r1"
			w.want(Accurate, "False", ReasonBoundRefuted, "0.4")
		},
		"a bound returns when the file that refuted it is removed": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			w.train("r2", model(0.1, refuting("r1", 0.4)))
			w.Wanted = "r1"
			w.want(Ready, "True", ReasonModelCurrent)
			w.Wanted = "r3"
			w.want(Accurate, "True", ReasonTargetMet)
		},
		"or when later rows bear it out, and not when they merely fail to refute it": func(w *world) {
			w.spec.Pin = "r1"
			w.train("r2", model(0.1, refuting("r1", 0.4)))
			for i, step := range []struct {
				bound  float64
				status metav1.ConditionStatus
				reason string
			}{{0.1, "False", ReasonBoundRefuted}, {0.01, "True", ReasonNoTarget}} {
				verdict := refuting("r1", step.bound)
				verdict.Outputs[0].Refuted = false
				w.train(fmt.Sprint("r", i+3), model(0.1, verdict))
				w.want(Accurate, step.status, step.reason)
			}
		},
		"rows too few for a bound refute with their plain error": func(w *world) {
			w.spec.Pin = "r1"
			few := refuting("r1", 0.4)
			few.Outputs[0].Earlier.Bound = nil
			w.train("r2", model(0.1, few))
			w.want(Accurate, "False", ReasonBoundRefuted, "at 0.2")
		},
		"a model with no bound does not replace one that has one": func(w *world) {
			m := model(0)
			m.Outputs[0].Error = manifest.Error{Withheld: "8 samples are too few"}
			w.train("r2", m)
			w.want(UpToDate, "False", ReasonNoBound, "r1", "too few")
			w.wantCurrent("r1")
		},
		"a pin rolls back, whatever the spec, the target and suspend": func(w *world) {
			w.Spec = "spec2"
			w.train("r2", model(0.001))
			w.spec.Pin, w.spec.Suspend, w.spec.Accuracy.Target = "r1", true, 0.005
			w.wantCurrent("r1")
			w.want(Ready, "True", ReasonPinned)
			w.want(Accurate, "False", ReasonTargetMissed)
			w.want(UpToDate, "False", ReasonPinned)
			w.spec.Pin, w.spec.Suspend = "", false
			w.wantCurrent("r2")
		},
		"training goes on under a pin": func(w *world) {
			w.spec.Pin = "r1"
			w.train("r2", model(0.001, refuting("r1", 0.2)))
			w.wantCurrent("r1")
			w.want(Accurate, "False", ReasonBoundRefuted)
		},
		"an invalid pin keeps the model and the history": func(w *world) {
			w.spec.Pin, w.spec.HistoryLimit = "r9", 1
			w.train("r2", model(0.01))
			w.train("r3", model(0.01))
			w.want(Stalled, "True", ReasonInvalidPin, "r9")
			w.wantCurrent("r1")
			w.wantStored("r3 r2 r1")
		},
	}.run(t, ready)
}

func TestHistory(t *testing.T) {
	trainUpTo := func(w *world, from, to int) {
		for i := from; i <= to; i++ {
			w.train(fmt.Sprint("r", i), model(0.01))
		}
	}
	stories{
		"keeps the newest": func(w *world) {
			w.spec.HistoryLimit = 2
			trainUpTo(w, 2, 5)
			if w.wantStored("r5 r4"); len(w.Folder.Ledger.Revisions) != 2 {
				w.t.Errorf("the ledger keeps %v", w.Folder.Ledger.Revisions)
			}
		},
		"spares the best": func(w *world) {
			w.spec.HistoryLimit = 1
			for _, revision := range []string{"r2", "r3", "r4"} {
				w.train(revision, model(0.5))
			}
			w.wantStored("r4 r1")
		},
		"spares the best, whichever output is each one's worst": func(w *world) {
			w.spec.HistoryLimit = 1
			inSmallUnits := model(0.5)
			inSmallUnits.Error.Spread = 1e-6
			w.train("r2", inSmallUnits)
			w.train("r3", model(0.5))
			w.wantStored("r3 r1")
		},
		"spares what is pinned or served": func(w *world) {
			w.spec.HistoryLimit, w.Servers.InUse = 1, []string{"r1"}
			trainUpTo(w, 2, 2)
			w.spec.Pin = "r2"
			trainUpTo(w, 3, 4)
			w.wantStored("r4 r2 r1")
		},
		"spares the last model of the previous spec": func(w *world) {
			w.spec.HistoryLimit = 1
			trainUpTo(w, 2, 2)
			w.Spec = "spec2"
			trainUpTo(w, 3, 5)
			w.wantStored("r5 r2")
			w.Spec, w.Wanted = "spec1", "r2"
			w.wantCurrent("r2")
			w.wantJobs(5)
		},
		"clears an abandoned revision once no trainer can be writing to it": func(w *world) {
			w.start("r2")
			w.Spec = "spec2"
			w.train("r3", model(0.01))
			w.wantStored("r3 r2 r1")
			w.pass(2 * time.Hour)
			w.wantStored("r3 r1")
		},
		"is bounded in status and in the ledger": func(w *world) {
			w.spec.HistoryLimit = 30
			trainUpTo(w, 2, 110)
			if history, log := w.Surrogate.Status.History, w.Folder.Ledger.Promotions; len(history) != MaxHistory || len(log) != maxPromotions {
				w.t.Errorf("%d in status, %d promotions", len(history), len(log))
			}
		},
	}.run(t, ready)
}

// Some stores list times in whole seconds, and revisions with equal times come in the order of their names.
func TestOfRevisionsStoredAtOnceTheEarlierPromotedIsPruned(t *testing.T) {
	o := Observation{Surrogate: &Surrogate{}, Spec: "edited", Folder: &Folder{}}
	o.Surrogate.Spec.HistoryLimit, o.Folder.Ledger.Revision = 2, "r3"
	for _, revision := range []string{"r1", "r2", "r3"} {
		o.Folder.Revisions = append(o.Folder.Revisions, Stored{Revision: revision, Complete: true})
		o.Folder.Ledger.Promotions = append(o.Folder.Ledger.Promotions, artifact.Promotion{Revision: revision})
	}
	if surplus := o.surplus(); !slices.Equal(surplus, []string{"r1"}) {
		t.Errorf("%v would be pruned", surplus)
	}
}
