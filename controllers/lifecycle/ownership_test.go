package lifecycle

import (
	"strings"
	"testing"

	. "example.com/surrogate-operator/api/v1alpha1"
)

// claimIn returns the value of the annotation that the NotOwner message gives in a cluster.
func (w *world) claimIn(cluster string) string {
	o := w.Observation
	o.Cluster = cluster
	_, claim, _ := strings.Cut(o.notOwner().message, OwnerAnnotation+"=")
	return claim
}

// takeOver has another cluster follow that message.
func (w *world) takeOver(cluster string) {
	w.t.Helper()
	o := w.Observation
	o.Cluster, o.Job, o.Surrogate = cluster, nil, &Surrogate{Spec: SurrogateSpec{Suspend: true}}
	o.Surrogate.Annotations = map[string]string{OwnerAnnotation: w.claimIn(cluster)}
	plan := Decide(o)
	if plan.Ledger == nil {
		w.t.Fatalf("%s does not take over from %s", cluster, w.Folder.Ledger.Owner)
	}
	w.Folder.Ledger.Owner = plan.Ledger.Owner
}

func TestOwnership(t *testing.T) {
	stories{
		"another cluster only reads, until it is handed ownership": func(w *world) {
			w.Cluster, w.Job, w.Surrogate.Status = "there", nil, SurrogateStatus{}
			w.want(Ready, "True", ReasonModelCurrent)
			w.want(UpToDate, "True", ReasonNotOwner, "only reads")
			w.Surrogate.Annotations[OwnerAnnotation] = "here"
			w.Spec, w.Wanted = "spec2", "r2"
			if plan := Decide(w.Observation); !plan.Idle() {
				w.t.Fatalf("it plans %+v", plan)
			}
			w.want(Stalled, "True", ReasonNotOwner, OwnerAnnotation+"=there")
			w.Surrogate.Annotations[OwnerAnnotation] = "there"
			if w.wantJobs(2); w.Folder.Ledger.Owner != "there#1" {
				w.t.Errorf("the owner is %s", w.Folder.Ledger.Owner)
			}
		},
		"an annotation left in a former owner does not take the folder back": func(w *world) {
			w.Cluster, w.Surrogate.Annotations[OwnerAnnotation] = "there", "there"
			w.want(UpToDate, "True", ReasonLatestSamples)
			w.takeOver("here")
			w.start("r2")
			w.want(UpToDate, "False", ReasonNotOwner, "cluster here owns", OwnerAnnotation+"=there#3")
			w.wantJobs(1)
			w.Surrogate.Annotations[OwnerAnnotation] = "there#3"
			w.wantJobs(2)
		},
	}.run(t, ready)
}
