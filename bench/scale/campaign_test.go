package scale

import (
	"encoding/json"
	"flag"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/test/rig"
)

var campaignRuns = flag.Int("campaign-runs", 5000, "the size of BenchmarkCampaign")

// BenchmarkCampaign runs one long Campaign, and logs what must not grow with it. Each run is a pod,
// whose containers this process plays: it claims the run, and stores it. The planners are real.
func BenchmarkCampaign(b *testing.B) {
	r := rig.New(b)
	n := r.NewTenant(b)
	n.Patience, n.Set.Spec.Interval, n.Surrogate.Spec.Suspend = time.Hour, v1alpha1.Duration(interval.String()), true
	n.Set.Spec.Source.Endpoint = r.Store.Endpoint
	c := n.NewCampaign(int32(*campaignRuns), 250)
	// Just below the error of the Surrogate's cubic, so that the goal is neither met nor given up.
	n.Surrogate.Spec.Accuracy.Target = 0.003
	var made atomic.Int32
	r.Kubelet.Understudy(func(pod *corev1.Pod) bool { return simulate(b, c.Folder(), pod, &made) })
	o := startOperator(b, r)
	n.Create(n.Set, n.Surrogate, c.Campaign)

	fmt.Printf("%6s %12s %12s %5s %9s %13s %9s %6s\n",
		"runs", "status bytes", "ledger bytes", "Jobs", "live MiB", "resident MiB", "peak MiB", "CPU s")
	for part := 1; part <= 5; part++ {
		c.Await("more runs", func() bool {
			time.Sleep(time.Second)
			return 5*int(c.Status.Runs) >= part**campaignRuns || c.Status.Reason != ""
		})
		status, err := json.Marshal(c.Status)
		rig.Must(b, err)
		ledger, err := n.Bucket.Stat(b.Context(), c.Folder().Private("ledger.json"))
		rig.Must(b, err)
		process, err := procfs.NewProc(o.Pid)
		rig.Must(b, err)
		memory, err := process.NewStatus()
		rig.Must(b, err)
		peak, cpu := o.usage()
		o.profile("heap?gc=1", fmt.Sprint("campaign-", part))
		fmt.Printf("%6d %12d %12d %5d %9.1f %13.0f %9.0f %6.0f\n", c.Status.Runs, len(status), ledger.Size, len(c.Jobs()),
			o.total("go_gc_heap_live_bytes")/(1<<20), float64(memory.VmRSS)/(1<<20), peak, cpu)
	}
	c.AwaitReason(v1alpha1.ReasonBudgetSpent, "")
	if int(made.Load()) != *campaignRuns || c.Status.Runs != made.Load() {
		b.Errorf("%d runs were made, and %d are counted", made.Load(), c.Status.Runs)
	}
}

func simulate(b *testing.B, folder campaign.Folder, pod *corev1.Pod, made *atomic.Int32) bool {
	batch, err := strconv.Atoi(pod.Labels[v1alpha1.BatchLabel])
	if err != nil {
		return false
	}
	index, _ := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	task, err := folder.Claim(b.Context(), batch, index)
	if task != nil {
		made.Add(1)
		x := campaign.DecodePoint(task.Samples, *task)
		files := map[string][]byte{"out.txt": fmt.Appendf(nil, "f = %v\n", rig.Smooth(x[0], x[1]))}
		err = folder.Put(b.Context(), &campaign.Record{Run: task.Run, Point: task.Point, Files: files})
	}
	if err != nil {
		b.Error(err)
	}
	return true
}
