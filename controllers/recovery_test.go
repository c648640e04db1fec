package controllers

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/test/rig"
)

func TestTwoReplicasWithStaleCachesTrainOnce(t *testing.T) {
	n := newTenant(t)
	n.watchDelay = 150 * time.Millisecond
	n.start()
	n.apply()
	for i := range int64(3) {
		n.AwaitModel(40 * (i + 1))
		n.Land(fmt.Sprint(i))
	}
	n.AwaitModel(160)
	n.wantJobs(4)
}

func TestUpgradeLeavesJobsAndModelsAlone(t *testing.T) {
	n, release := held(t)
	n.stop()
	n.start(func(o *Options) { o.Image = "image:2" })
	n.look()
	release()
	n.AwaitModel(40)
	n.delete(n.job())
	n.wantJobs(1)
}

func TestAppliedAgainWithoutStatus(t *testing.T) {
	n, before := trained(t)
	n.delete(n.Set)
	n.AwaitReason(v1alpha1.Reconciling, v1alpha1.ReasonSampleSetNotFound)
	n.delete(n.Surrogate)
	n.stop()
	n.Set = &v1alpha1.SampleSet{ObjectMeta: n.Meta("rod"), Spec: n.Set.Spec}
	n.Surrogate = &v1alpha1.Surrogate{ObjectMeta: n.Meta("rod"), Spec: n.Surrogate.Spec}
	n.apply()
	if after := n.AwaitModel(40); !reflect.DeepEqual(after, before) {
		t.Errorf("%+v became %+v", before, after)
	}
	n.wantJobs(1)
}

func TestAnotherClusterOnlyReads(t *testing.T) {
	n, first := trained(t)
	n.stop()
	n.start(func(o *Options) { o.ClusterID = "staging" })
	before, err := n.Bucket.List(t.Context(), "models/")
	rig.Must(t, err)
	n.Land("b")
	n.wantJobs(1)
	n.AwaitReason(v1alpha1.UpToDate, v1alpha1.ReasonNotOwner, v1alpha1.OwnerAnnotation+"=staging")
	if after, err := n.Bucket.List(t.Context(), "models/"); !reflect.DeepEqual(after, before) || n.Surrogate.Status.Current.Revision != first.Revision {
		t.Errorf("the folder is now %v, %v", after, err)
	}
	n.annotate(v1alpha1.OwnerAnnotation, "staging")
	n.AwaitModel(80)
}

func TestClusterIDCannotPassForAHandOver(t *testing.T) {
	if _, err := NewManager(t.Context(), nil, manager.Options{}, Options{Image: "image:1", ClusterID: "prod#2"}); err == nil || !strings.Contains(err.Error(), "--cluster-id") {
		t.Errorf("the error is %v", err)
	}
}

func TestDamagedArtifactIsRebuilt(t *testing.T) {
	for name, damage := range map[string]func(n *tenant, folder string, m manifest.Manifest){
		"truncated payload": func(n *tenant, folder string, m manifest.Manifest) {
			n.Put(folder+m.Files[manifest.Arrays].Key, []byte("PK"))
		},
		"deleted payload": func(n *tenant, folder string, m manifest.Manifest) {
			rig.Must(n.t, n.Bucket.Delete(n.t.Context(), folder+m.Files[manifest.Structure].Key))
		},
		"altered manifest": func(n *tenant, folder string, m manifest.Manifest) {
			m.Outputs[0].Error.Bound = new(1e-12)
			data, err := m.Encode()
			rig.Must(n.t, err)
			n.Put(folder+manifest.Name, data)
		},
		"deleted manifest": func(n *tenant, folder string, _ manifest.Manifest) {
			rig.Must(n.t, n.Bucket.Delete(n.t.Context(), folder+manifest.Name))
		},
	} {
		t.Run(name, func(t *testing.T) {
			n, first := trained(t)
			folder, revision := n.Folder(), string(first.Revision)
			stored, err := folder.Manifest(t.Context(), revision)
			rig.Must(t, err)
			_, release := n.Proxy.Hold()
			damage(n, folder.Key+revision+"/", stored.Manifest)
			n.Await("the model to be withdrawn", func() bool { return n.Surrogate.Status.Current == nil })
			n.awaitEvent(corev1.EventTypeWarning, "Withdrawn")
			release()
			rebuilt := n.AwaitModel(40)
			stored, err = folder.Manifest(t.Context(), revision)
			rig.Must(t, err)
			rig.Must(t, folder.Verify(t.Context(), stored))
			if rebuilt.Digest != stored.Digest || *rebuilt.Error.Bound != *first.Error.Bound {
				t.Errorf("%+v became %+v", first, rebuilt)
			}
		})
	}
}

func TestArchivedRevisionHoldsUpOnlyItsOwnPin(t *testing.T) {
	n, first := trained(t)
	n.Land("b")
	n.AwaitModel(80)
	n.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, string(first.Revision)) {
			http.Error(w, "<Error><Code>InvalidObjectState</Code></Error>", http.StatusForbidden)
			return
		}
		store.ServeHTTP(w, r)
	})
	n.look()
	n.Land("c")
	third := n.AwaitModel(120)
	oldest := func() v1alpha1.RevisionState { return n.Surrogate.Status.History[2].State }
	if oldest() != v1alpha1.StateUnreadable {
		t.Errorf("history is %+v", n.Surrogate.Status.History)
	}

	n.Edit(func(s *v1alpha1.Surrogate) { s.Spec.Pin = first.Revision })
	n.AwaitReason(v1alpha1.Ready, string(store.AccessDenied), "archived")
	if n.Surrogate.Status.Current.Revision != third.Revision {
		t.Errorf("the current model is %+v", n.Surrogate.Status.Current)
	}
	n.Edit(func(s *v1alpha1.Surrogate) { s.Spec.Pin = "" })
	n.Proxy.Intercept(nil)
	n.Await("the restored revision to be read", func() bool { return oldest() == v1alpha1.StateSuperseded })
}

func TestDamagedLedgerIsRewritten(t *testing.T) {
	n, first := trained(t)
	n.Put(n.Folder().Key+"current.json", []byte("{"))
	n.wantJobs(1)
	if ledger, err := n.Folder().Current(t.Context()); err != nil || ledger.Revision != string(first.Revision) {
		t.Errorf("current.json is %+v, %v", ledger, err)
	}
}
