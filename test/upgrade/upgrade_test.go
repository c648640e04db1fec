// Package upgrade holds this code to what each release has left with its users.
//
// A folder of testdata is one release: manifests.yaml and runs/, which are written
// by hand, and the models/ and predictions that the release made of them. To add a
// release, copy the first two to a new folder and run the test with -save FOLDER.
// The folders of earlier releases never change.
package upgrade

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/test/rig"
)

var save = flag.String("save", "", "train the manifests of this `release` in testdata, and save the results there")

// point has a value for each input of the manifests.
var point = []float64{0.03, 291.5, 0.6}

// TestReleases restores a release's bucket and applies its manifests. The operator must adopt
// the models, and they must predict what they did. Those of release 0.1.0 alone are then trained once more.
func TestReleases(t *testing.T) {
	releases, _ := filepath.Glob("testdata/*")
	if len(releases) == 0 {
		t.Fatal("there is no release")
	}
	r := rig.New(t)
	r.Manager(t, io.Discard, "--cluster-id=release")
	for _, dir := range releases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			n, saving := r.NewTenant(t), filepath.Base(dir) == *save
			models := "models/" + n.Namespace
			if saving {
				rig.Must(t, os.RemoveAll(dir+"/models"))
			}
			mirror(t, store.Disk{}, dir+"/runs", n.Bucket, "runs")
			mirror(t, store.Disk{}, dir+"/models", n.Bucket, models)
			_, release := n.Proxy.Hold()
			if saving {
				release()
			}
			names := apply(n, dir+"/manifests.yaml")
			for _, name := range names {
				n.Surrogate = &v1alpha1.Surrogate{ObjectMeta: n.Meta(name)}
				n.AwaitReason(v1alpha1.Ready, v1alpha1.ReasonModelCurrent)
			}
			if filepath.Base(dir) == "0.1.0" {
				checkRetraining(n, names, release)
			} else {
				checkAdoption(n, names, saving)
			}
			if saving {
				mirror(t, n.Bucket, models, store.Disk{}, dir+"/models")
			}
			for _, name := range names {
				checkModel(t, dir, name, saving)
			}
		})
	}
}

func checkAdoption(n *rig.Tenant, names []string, saving bool) {
	for _, name := range names {
		n.Surrogate = &v1alpha1.Surrogate{ObjectMeta: n.Meta(name)}
		n.AwaitReason(v1alpha1.UpToDate, v1alpha1.ReasonLatestSamples)
		if !saving && n.Get(&batchv1.Job{ObjectMeta: n.Meta(v1alpha1.TrainerName(name))}) {
			n.T.Errorf("%s was trained again", name)
		}
	}
}

// checkRetraining starts with the trainers held up. It pins the first Surrogate, and leaves the others to follow.
func checkRetraining(n *rig.Tenant, names []string, release func()) {
	old := map[string]v1alpha1.Revision{}
	for i, name := range names {
		n.Surrogate = &v1alpha1.Surrogate{ObjectMeta: n.Meta(name)}
		n.Edit(func(s *v1alpha1.Surrogate) {
			if old[name], s.Spec.Retrain = s.Status.Current.Revision, (v1alpha1.Retrain{QuietPeriod: "0s"}); i == 0 {
				s.Spec.Pin = old[name]
			}
		})
		n.AwaitReason(v1alpha1.Training, v1alpha1.ReasonRunning)
	}
	release()
	for i, name := range names {
		n.Surrogate = &v1alpha1.Surrogate{ObjectMeta: n.Meta(name)}
		n.Await("a second revision", func() bool {
			if n.Condition(v1alpha1.Ready).Status != metav1.ConditionTrue {
				n.T.Fatalf("%s is not Ready meanwhile: %+v", name, n.Surrogate.Status.Conditions)
			}
			return len(n.Surrogate.Status.History) == 2
		})
		if kept := n.Surrogate.Status.Current.Revision == old[name]; kept != (i == 0) {
			n.T.Errorf("%s had %s, and its status is now %+v", name, old[name], n.Surrogate.Status)
		}
	}
}

func mirror(t *testing.T, from store.Store, source string, to store.Store, target string) {
	objects, err := from.List(t.Context(), source)
	rig.Must(t, err)
	for _, object := range objects {
		data, err := store.Read(t.Context(), from, object.Key, "", object.Size)
		rig.Must(t, err)
		rig.Must(t, to.Put(t.Context(), target+strings.TrimPrefix(object.Key, source), data, store.Condition{}))
	}
}

// apply creates the objects as they were written, but for the bucket, and returns the Surrogates' names.
func apply(n *rig.Tenant, path string) (surrogates []string) {
	text, err := os.ReadFile(path)
	rig.Must(n.T, err)
	here := strings.NewReplacer("s3://bucket/", n.Bucket.URL(""), "https://s3.example.net", n.Proxy.URL)
	for document := range bytes.SplitSeq(text, []byte("\n---\n")) {
		var object unstructured.Unstructured
		rig.Must(n.T, yaml.Unmarshal([]byte(here.Replace(string(document))), &object.Object))
		object.SetNamespace(n.Namespace)
		rig.Must(n.T, n.Client.Create(n.T.Context(), &object, client.FieldValidation(metav1.FieldValidationStrict)))
		if object.GetKind() == v1alpha1.SurrogateKind {
			surrogates = append(surrogates, object.GetName())
		}
	}
	return surrogates
}

func checkModel(t *testing.T, dir, name string, saving bool) {
	root := artifact.Folder{Store: store.Disk{}, Key: dir + "/models/" + name}
	folder, revision, err := root.Resolve(t.Context())
	rig.Must(t, err)
	// The next trainer reads this, to know whether its model can be compared with this one.
	_, err = root.Request(t.Context(), revision.Revision)
	rig.Must(t, err)
	m, err := model.Load(folder.Key)
	rig.Must(t, err)
	got, path := m.Predict(nil, point), dir+"/"+name+"-prediction.json"
	if saving {
		data, _ := json.Marshal(got)
		rig.Must(t, os.WriteFile(path, append(data, '\n'), 0o644))
	}
	data, err := os.ReadFile(path)
	rig.Must(t, err)
	var want []float64
	rig.Must(t, json.Unmarshal(data, &want))
	// A tanh network magnifies the rounding of another processor to about 1e-10.
	if !floats.EqualApprox(got, want, 1e-8) {
		t.Errorf("%s predicts %v, and its release predicted %v", name, got, want)
	}
}
