package lifecycle

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/recipe"
	. "example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/model/manifest"
)

func TestTargets(t *testing.T) {
	stories{
		"a first model that misses is held, and its figures shown": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			w.train("r1", model(0.04))
			w.wantCurrent("")
			w.want(Stalled, "True", ReasonTargetMissed, "0.04", "0.02", "about 200 samples")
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
		"noise rules a target out": func(w *world) {
			w.spec.Accuracy.Target = 0.02
			m := model(0.1)
			m.Outputs[0].Budget.Measurement = 0.05
			w.train("r1", m)
			w.want(Accurate, "False", ReasonTargetMissed, "noise alone appears to be 0.05")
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
