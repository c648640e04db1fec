package rig

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/store"
)

// Tenant is a Space in a rig, with a pair of resources that have yet to be applied.
// Its samples go in runs/, and its artifacts in models/.
type Tenant struct {
	*Rig
	*Space
	Proxy     *Proxy
	Set       *v1alpha1.SampleSet
	Surrogate *v1alpha1.Surrogate
}

// NewTenant returns a tenant with an empty bucket.
func (r *Rig) NewTenant(t testing.TB) *Tenant {
	n := &Tenant{Rig: r, Space: NewSpace(t, r.Client, r.Store), Proxy: r.NewProxy(t)}
	n.Proxy.Start()
	n.Set = &v1alpha1.SampleSet{ObjectMeta: n.Meta("rod"), Spec: v1alpha1.SampleSetSpec{
		Source: v1alpha1.Source{Bucket: v1alpha1.Bucket{
			URL: n.Bucket.URL("runs/"), Endpoint: n.Proxy.URL, SecretRef: &v1alpha1.Reference{Name: "s3"},
		}},
		Interval: "1s",
		Samples: recipe.Samples{
			Inputs:  []recipe.Input{{Name: "x*", Law: recipe.Law{Uniform: &recipe.Interval{Min: -1, Max: 1}}}},
			Outputs: []recipe.Output{{Name: "f"}},
		},
	}}
	n.Surrogate = &v1alpha1.Surrogate{ObjectMeta: n.Meta("rod"), Spec: v1alpha1.SurrogateSpec{
		SampleSetRef: v1alpha1.Reference{Name: "rod"},
		Artifacts:    v1alpha1.Bucket{URL: n.Bucket.URL("models/")},
		Fit:          recipe.Fit{Method: recipe.LeastSquares, IndexSet: &recipe.IndexSet{TotalDegree: 3}},
		Retrain:      v1alpha1.Retrain{QuietPeriod: "0s"},
	}}
	return n
}

// Smooth is an easy simulator.
func Smooth(x1, x2 float64) float64 { return math.Exp(x1/2 + x2/3) }

// Runs returns a sample file of a simulator. The seed decides its points.
func Runs(seed string, rows int, simulator func(x1, x2 float64) float64) []byte {
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(seed))), 0))
	file := []byte("x1,x2,f\n")
	for range rows {
		x1, x2 := 2*random.Float64()-1, 2*random.Float64()-1
		file = fmt.Appendf(file, "%v,%v,%v\n", x1, x2, simulator(x1, x2))
	}
	return file
}

// Land adds a file of 40 runs of Smooth.
func (n *Tenant) Land(name string) { n.Put("runs/"+name+".csv", Runs(name, 40, Smooth)) }

// Folder returns the Surrogate's artifacts.
func (n *Tenant) Folder() artifact.Folder {
	root := store.Location{URL: n.Surrogate.Spec.Artifacts.URL}
	return artifact.Folder{Store: n.Bucket, Key: artifact.Locate(root, n.Namespace, n.Surrogate.Name).Key()}
}

// Lose has a running pod's node die, and deletes the pod as Kubernetes would five minutes later, but
// with a grace period of one second. It reports whether the pod was running.
func (n *Tenant) Lose(pod client.ObjectKey) bool {
	n.T.Helper()
	if !n.Kubelet.Lose(pod) {
		return false
	}
	err := n.Client.Delete(context.Background(), &corev1.Pod{ObjectMeta: n.Meta(pod.Name)},
		client.GracePeriodSeconds(1))
	Must(n.T, client.IgnoreNotFound(err))
	return true
}

// Edit changes the Surrogate.
func (n *Tenant) Edit(change func(*v1alpha1.Surrogate)) {
	n.T.Helper()
	n.update(n.Surrogate, func() { change(n.Surrogate) })
}

// Await returns once done does. It reads the Surrogate anew before each call.
func (n *Tenant) Await(what string, done func() bool) {
	n.T.Helper()
	n.Until(what, done, n.Surrogate)
}

// Condition returns a condition of the Surrogate as last read, or an empty one if it is not of its present generation.
func (n *Tenant) Condition(kind string) metav1.Condition {
	return condition(n.Surrogate, n.Surrogate.Status.Conditions, kind)
}

// AwaitReason waits for a condition to have a reason, and a message with these words in it.
func (n *Tenant) AwaitReason(kind, reason string, words ...string) {
	n.T.Helper()
	n.Await(kind+" to have the reason "+reason, func() bool { return n.Condition(kind).Reason == reason })
	for _, word := range words {
		if message := n.Condition(kind).Message; !strings.Contains(message, word) {
			n.T.Fatalf("%s says %q, without %q", kind, message, word)
		}
	}
}

// AwaitModel waits for an up-to-date model of so many samples and for its Job to end, and returns it.
func (n *Tenant) AwaitModel(samples int64) v1alpha1.Model {
	n.T.Helper()
	n.Await(fmt.Sprintf("a model of %d samples", samples), func() bool {
		return n.Condition(v1alpha1.UpToDate).Status == metav1.ConditionTrue &&
			n.Surrogate.Status.Current.Samples == samples &&
			n.Condition(v1alpha1.Training).Reason == v1alpha1.ReasonIdle
	})
	return *n.Surrogate.Status.Current
}
