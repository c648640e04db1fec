package controllers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/test/rig"
)

// newCampaign returns a tenant with an empty bucket, whose Surrogate trains nothing.
func newCampaign(t *testing.T, maxRuns, parallelism int32) (*tenant, *rig.Campaign) {
	n := newTenant(t)
	rig.Must(t, n.Bucket.Delete(t.Context(), "runs/a.csv"))
	n.Surrogate.Spec.Suspend = true
	return n, n.NewCampaign(maxRuns, parallelism)
}

func (n *tenant) applyCampaign(c *rig.Campaign, changes ...func(*Options)) {
	n.apply(changes...)
	n.Create(c.Campaign)
}

func (n *tenant) simulatorPod(batch, index string) *corev1.Pod {
	return n.pod(client.MatchingLabels{v1alpha1.BatchLabel: batch, batchv1.JobCompletionIndexAnnotation: index})
}

func TestCampaignMeetsTheTargetBesideOtherRuns(t *testing.T) {
	n, c := newCampaign(t, 100, 8)
	n.Put("runs/earlier.csv", rig.Runs("earlier", 6, rig.Smooth))
	n.Surrogate.Spec.Suspend, n.Surrogate.Spec.Accuracy.Target, n.Surrogate.Spec.Retrain.QuietPeriod = false, 0.1, "2s"
	n.applyCampaign(c)
	c.AwaitReason(v1alpha1.ReasonGoalMet, "the target is 0.1")
	c.WantRuns(int(c.Status.Runs))
	n.Await("a model of every run", func() bool {
		current := n.Surrogate.Status.Current
		return n.Condition(v1alpha1.Ready).Status == metav1.ConditionTrue && current.Samples == int64(c.Status.Runs)+6
	})
	c.Await("its Jobs to go", func() bool { return len(c.Jobs()) == 0 })
	if c.Ready().Status != metav1.ConditionTrue || c.Status.Reason != v1alpha1.ReasonGoalMet || len(c.Status.Conditions) != 1 {
		t.Errorf("the status is %+v", c.Status)
	}
	n.awaitEvent(corev1.EventTypeNormal, v1alpha1.ReasonGoalMet)
	if i := slices.IndexFunc(n.events(), func(e corev1.Event) bool {
		return e.InvolvedObject.Kind == v1alpha1.CampaignKind && e.Type == corev1.EventTypeWarning
	}); i >= 0 {
		t.Errorf("it warned: %s", n.events()[i].Message)
	}
	families, err := n.metrics.Gather()
	rig.Must(t, err)
	gauges := map[string]float64{}
	for _, family := range families {
		gauges[family.GetName()] = family.GetMetric()[0].GetGauge().GetValue()
	}
	if gauges["surrogate_campaign_ready"] != 1 || gauges["surrogate_campaign_runs"] != float64(c.Status.Runs) {
		t.Errorf("the metrics are %v", gauges)
	}
}

func TestCampaignSpendsItsBudgetOnceAcrossARestore(t *testing.T) {
	n, c := newCampaign(t, 3, 2)
	spec := c.Spec
	release := c.Hold("")
	n.applyCampaign(c)
	n.Await("the empty pair to wait for the Campaign", func() bool {
		return n.Get(n.Set) && meta.IsStatusConditionTrue(n.Set.Status.Conditions, v1alpha1.Reconciling) &&
			strings.Contains(n.Condition(v1alpha1.Reconciling).Message, "Campaign rod")
	})
	release()
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "raise maxRuns")
	if !meta.IsStatusConditionTrue(c.Status.Conditions, v1alpha1.Stalled) {
		t.Errorf("the conditions are %+v", c.Status.Conditions)
	}

	n.delete(c.Campaign)
	rig.Must(t, n.Bucket.Delete(t.Context(), c.Folder().Private("ledger.json")))
	*c.Campaign = v1alpha1.Campaign{ObjectMeta: n.Meta("rod"), Spec: spec}
	n.Create(c.Campaign)
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(3)

	c.Edit(func(c *v1alpha1.Campaign) { c.Spec.MaxRuns = 4 })
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "4 of at most 4")
	c.WantRuns(4)
}

func TestInterruptedRunsAreTriedAgain(t *testing.T) {
	n, c := newCampaign(t, 3, 3)
	c.Spec.Simulator.Devices = map[string]v1alpha1.DeviceCount{"example.net/gpu": 2}
	release := c.Hold("")
	n.applyCampaign(c)
	c.AwaitStarts(3)

	evicted, killed := n.simulatorPod("1", "0"), n.simulatorPod("1", "1")
	if gpus := evicted.Spec.Containers[0].Resources.Requests["example.net/gpu"]; gpus.Value() != 2 {
		t.Errorf("a run asks for %v devices", &gpus)
	}
	rig.Must(t, n.Client.SubResource("eviction").Create(t.Context(), evicted, &policyv1.Eviction{}))
	c.AwaitStarts(4)
	c.Await("the kill", func() bool { return n.Kubelet.Kill(types.NamespacedName{Namespace: n.Namespace, Name: killed.Name}) })
	c.AwaitStarts(5)
	n.delete(&batchv1.Job{ObjectMeta: n.Meta(v1alpha1.BatchName("rod", 1))})
	c.AwaitStarts(6)
	release()
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(3)
	n.awaitEvent(corev1.EventTypeNormal, "RunInterrupted")
}

func TestFinishedRunOutlastsAnOutageAndItsJob(t *testing.T) {
	n, c := newCampaign(t, 1, 1)
	release := c.Hold("")
	n.applyCampaign(c)
	c.AwaitStarts(1)
	pod := n.simulatorPod("1", "0")
	n.Proxy.Intercept(rig.Down)
	release()
	c.Await("the recorder to find the store down", func() bool {
		log, _ := n.Clientset.CoreV1().Pods(n.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: "record"}).DoRaw(t.Context())
		return strings.Contains(string(log), "trying again")
	})
	n.delete(&c.Jobs()[0])
	c.Await("the pod's deletion", func() bool { return n.Get(pod) && pod.DeletionTimestamp != nil })
	n.Proxy.Intercept(nil)
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(1)
}

func TestFinishedRunIsStoredWithKeysThatWereRotatedMeanwhile(t *testing.T) {
	n, c := newCampaign(t, 1, 1)
	account := func(verb string, args ...string) {
		_, err := n.Store.Run(append([]string{"mc", "admin", "user", "svcacct", verb, "store"}, args...)...)
		rig.Must(t, err)
	}
	useKeys := func(id, secret string) {
		n.patch(&corev1.Secret{ObjectMeta: n.Meta("s3")},
			fmt.Sprintf(`{"stringData": {"AWS_ACCESS_KEY_ID": %q, "AWS_SECRET_ACCESS_KEY": %q}}`, id, secret))
	}
	old := n.Namespace
	account("add", n.Store.AccessKey, "--access-key", old, "--secret-key", old)
	useKeys(old, old)
	release := c.Hold("")
	n.applyCampaign(c)
	c.AwaitStarts(1)
	useKeys(n.Store.AccessKey, n.Store.SecretKey)
	account("remove", old)
	release()
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(1)
}

func TestFailingSimulatorEndsTheCampaignUntilItIsMended(t *testing.T) {
	n, c := newCampaign(t, 100, 4)
	mended := c.Spec.Simulator.Command
	c.Spec.Simulator.Command = []string{"sh", "-c", "echo no licence; exit 2"}
	n.applyCampaign(c)
	c.AwaitReason(v1alpha1.ReasonSimulatorFailing, "exited with code 2. Its log ends:\nno licence")
	failed := c.Status.Failed
	// After seven failures, all four slots may still be filled.
	if failed != c.Status.Runs || failed > 7+4 {
		t.Errorf("the status is %+v", c.Status)
	}
	n.awaitEvent(corev1.EventTypeWarning, "RunFailed")

	c.Edit(func(c *v1alpha1.Campaign) { c.Spec.Simulator.Command, c.Spec.MaxRuns = mended, failed+2 })
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	n.Await("two runs alone to be samples", func() bool { return n.Get(n.Set) && n.Set.Status.Files == 4 })
}

func TestSecondClusterRunsNothingUntilItIsHandedOver(t *testing.T) {
	n, c := newCampaign(t, 2, 1)
	release := c.Hold("")
	n.applyCampaign(c, func(o *Options) { o.ClusterID = "first" })
	c.AwaitStarts(1)
	n.stop()

	n.start(func(o *Options) { o.ClusterID = "second" })
	c.AwaitReason(v1alpha1.ReasonNotOwner, v1alpha1.OwnerAnnotation+"=second")
	c.Await("no Job", func() bool { return len(c.Jobs()) == 0 })
	c.Edit(func(c *v1alpha1.Campaign) {
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, v1alpha1.OwnerAnnotation, "second")
	})
	c.AwaitStarts(2)
	release()
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(2)
}

func TestDeletingACampaignStopsItsJobsAndKeepsItsRuns(t *testing.T) {
	n, c := newCampaign(t, 2, 2)
	c.Hold("2")
	n.applyCampaign(c)
	c.Await("one run, and one under way", func() bool { return c.Status.Runs == 1 && c.Status.Running == 1 })
	n.delete(c.Campaign)
	c.Await("no pod", func() bool {
		var pods corev1.PodList
		rig.Must(t, n.Client.List(t.Context(), &pods, client.InNamespace(n.Namespace)))
		return len(pods.Items) == 0
	})
	for run, kept := range map[int]bool{1: true, 2: false} {
		if outcome, err := c.Folder().Outcome(t.Context(), run); err != nil || (outcome != nil) != kept {
			t.Errorf("run %d: %+v, %v", run, outcome, err)
		}
	}
}

func TestCampaignSaysWhatItLacks(t *testing.T) {
	n, c := newCampaign(t, 1, 1)
	n.start(func(o *Options) { o.DisableCampaigns = true })
	n.Create(c.Campaign)
	c.AwaitReason(v1alpha1.ReasonCampaignsDisabled, "")
	n.stop()

	n.start()
	c.AwaitReason(v1alpha1.ReasonSurrogateNotFound, "no Surrogate rod")
	n.Surrogate.Spec.Accuracy.Target = 0
	n.Create(n.Set, n.Surrogate)
	c.AwaitReason(string(fault.InvalidSpec), "there is no goal")

	missing := &v1alpha1.KeyReference{Reference: v1alpha1.Reference{Name: "licence"}, Key: "server"}
	c.Edit(func(c *v1alpha1.Campaign) {
		c.Spec.Simulator.Env = append(c.Spec.Simulator.Env, v1alpha1.EnvVar{Name: "L", ValueFrom: &v1alpha1.EnvSource{SecretKeyRef: missing}})
	})
	n.Edit(func(s *v1alpha1.Surrogate) { s.Spec.Accuracy.Target = 0.1 })
	c.AwaitReason(v1alpha1.ReasonCannotStart, "licence")
	c.Edit(func(c *v1alpha1.Campaign) { c.Spec.Simulator.Env = c.Spec.Simulator.Env[:1] })
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(1)
}

func TestCampaignsConflictThatRepeatsBacksOffAndShows(t *testing.T) {
	n, c := newCampaign(t, 1, 1)
	refusals := n.refuseWrites("ledger.json")
	n.applyCampaign(c)
	c.AwaitReason(v1alpha1.ReasonWriteConflict, "ledger.json")
	refusals.wantFew(t)
	n.Proxy.Intercept(nil)
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(1)
}

func TestCampaignWaitsForAQuota(t *testing.T) {
	n, c := newCampaign(t, 1, 1)
	quota := &corev1.ResourceQuota{ObjectMeta: n.Meta("jobs"), Spec: corev1.ResourceQuotaSpec{
		Hard: corev1.ResourceList{"count/jobs.batch": resource.MustParse("1")},
	}}
	n.Create(quota)
	c.Await("the quota's status", func() bool { return n.Get(quota) && len(quota.Status.Used) > 0 })
	n.applyCampaign(c)
	c.AwaitReason(v1alpha1.ReasonJobRefused, "exceeded quota")
	if c.Status.Running != 0 {
		t.Errorf("%d runs are said to be under way", c.Status.Running)
	}
	n.delete(quota)
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	c.WantRuns(1)
}
