//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/fault"
)

func TestOutOfMemoryIsExplainedAndMoreMemoryRetries(test *testing.T) {
	test.Parallel()
	t := newTenant(test, "borehole")
	t.Put("runs/borehole/wide.csv", wideField(100, 100_000)) // 80 MB as float64
	t.set.Spec.Inputs = []recipe.Input{{Name: "x"}}
	t.set.Spec.Outputs = []recipe.Output{{Name: "u", Field: &recipe.Field{Columns: "u*"}}}
	t.surrogate.Spec.Accuracy.Target = 0
	t.surrogate.Spec.Trainer.Resources.Limits.Memory = quantity("48Mi")
	t.apply()
	t.contains(t.awaitReason(v1alpha1.Stalled, v1alpha1.ReasonOutOfMemory), "spec.trainer.resources.limits.memory")

	t.surrogate.Spec.Trainer.Resources.Limits.Memory = quantity("1Gi")
	t.apply()
	t.awaitModel(100)
}

func TestSamplesTooLargeForTheLimitAreRefusedWithTheMemoryToAskFor(test *testing.T) {
	test.Parallel()
	t := newTenant(test, "borehole")
	// Each output's model keeps 512 of the points, so these take far more to train on than to read.
	const runs, inputs, outputs = 520, 200, 500
	var text []byte
	for k := range inputs + outputs {
		text = fmt.Appendf(text, "%c%d,", "xf"[min(k/inputs, 1)], k)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range runs {
		text[len(text)-1] = '\n'
		for range inputs + outputs {
			text = fmt.Appendf(text, "%.4f,", random.Float64())
		}
	}
	text[len(text)-1] = '\n'
	t.Put("runs/borehole/many.csv", text)
	t.set.Spec.Inputs, t.set.Spec.Outputs = []recipe.Input{{Name: "x*"}}, []recipe.Output{{Name: "f*"}}
	t.surrogate.Spec.Trainer.Resources.Limits.Memory = quantity("256Mi")
	t.apply()
	message := t.awaitReason(v1alpha1.Stalled, string(fault.LimitExceeded))
	t.contains(message, "520 runs of 500 outputs need over", "the limit is 256 MiB", "resources.limits.memory) to about")
	t.Log(message)
}

// wideField is a table whose every column but the first is one digit, a step function of x.
func wideField(rows, columns int) []byte {
	text := []byte("x")
	for j := range columns {
		text = strconv.AppendInt(append(text, ",u"...), int64(j), 10)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range rows {
		x := random.Float64()
		text = fmt.Appendf(text, "\n%v", x)
		for range columns {
			text = append(text, ',', '0'+byte(10*x))
		}
	}
	return append(text, '\n')
}

func TestDeadlineIsExplainedAndALongerOneRetries(test *testing.T) {
	test.Parallel()
	t := newTenant(test, "borehole")
	t.land(80, 1)
	release := t.hold()
	t.surrogate.Spec.Trainer.Deadline = "3s"
	t.apply()
	t.contains(t.awaitReason(v1alpha1.Stalled, v1alpha1.ReasonDeadlineExceeded), "spec.trainer.deadline")

	release()
	t.surrogate.Spec.Trainer.Deadline = "10m"
	t.apply()
	t.awaitModel(80)
}

func TestEvictedTrainerIsRetriedAndTheModelStays(test *testing.T) {
	test.Parallel()
	t := newTenant(test, "borehole")
	t.land(60, 1)
	t.apply()
	first := t.awaitModel(60)

	release := t.hold()
	t.land(60, 2)
	t.awaitRetraining(first)
	t.check(cluster.SubResource("eviction").Create(t.Context(), t.trainer(), &policyv1.Eviction{}))
	t.Until("an event for the eviction", func() bool {
		return strings.Contains(t.kubectl("get", "events", "--field-selector", "involvedObject.kind=Surrogate"), v1alpha1.ReasonEvicted)
	})
	if current := t.awaitModel(60); current.Digest != first.Digest {
		t.Errorf("the current model changed from %+v to %+v", first, current)
	}
	release()
	t.awaitModel(120)
}

// awaitRetraining waits until the trainer of a revision other than the given one runs.
func (t *tenant) awaitRetraining(old *v1alpha1.Model) {
	t.Helper()
	t.Until("a new trainer to run", func() bool {
		pod := t.trainer()
		return pod.Labels[v1alpha1.RevisionLabel] != string(old.Revision) && pod.Status.Phase == corev1.PodRunning
	})
}

func TestUnschedulableAndMissingImageAreReported(test *testing.T) {
	test.Parallel()
	t := newTenant(test, "borehole")
	t.land(80, 1)
	label := "surrogate.dev/" + t.Namespace
	t.surrogate.Spec.Trainer.NodeSelector = map[string]v1alpha1.LabelValue{label: "yes"}
	t.apply()
	t.contains(t.awaitReason(v1alpha1.Training, v1alpha1.ReasonUnschedulable), "selector")

	// The pod's image is rewritten, as by a registry mirror's webhook, and then a node takes the pod.
	pod := t.trainer()
	setImage := func(image string) { t.kubectl("set", "image", "pod/"+pod.Name, v1alpha1.TrainerComponent+"="+image) }
	setImage(images + "/absent:1")
	t.kubectl("label", "nodes", "--all", label+"=yes")
	t.Cleanup(func() { t.kubectl("label", "nodes", "--all", label+"-") })
	t.contains(t.awaitReason(v1alpha1.Training, v1alpha1.ReasonImagePullFailed), "absent:1")

	setImage(pod.Spec.Containers[0].Image)
	t.awaitModel(80)
}

func TestQuotaIsReportedAndTrainingResumes(test *testing.T) {
	test.Parallel()
	for name, limited := range map[string]corev1.ResourceName{"jobs": "count/jobs.batch", "pods": corev1.ResourcePods} {
		test.Run(name, func(test *testing.T) {
			test.Parallel()
			t := newTenant(test, "borehole")
			t.land(80, 1)
			quota := corev1.ResourceQuota{ObjectMeta: t.Meta("none")}
			quota.Spec.Hard = corev1.ResourceList{limited: resource.MustParse("0")}
			t.check(cluster.Create(t.Context(), &quota))
			t.Until("the quota to be in force", func() bool { return t.get(quota.Name, &quota) && len(quota.Status.Used) > 0 })
			t.apply()
			t.contains(t.awaitReason(v1alpha1.Reconciling, v1alpha1.ReasonJobRefused), "exceeded quota")

			t.check(cluster.Delete(t.Context(), &quota))
			t.awaitModel(80)
		})
	}
}
