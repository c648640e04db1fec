// Package spending is a study of Campaigns under seeded faults, which strike at random moments of their work.
// The simulators keep a journal of their own, by which the bucket and the status are judged.
//
//	go test ./bench/spending -bench . -benchtime 1x -v -timeout 1h -faults 120
package spending

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/test/rig"
	"example.com/surrogate-operator/test/sandbox"
)

var (
	faults = flag.Int("faults", 120, "how many faults must strike")
	seed   = flag.Uint64("seed", 1, "seed of the faults' kinds and moments")
)

const maxRuns, parallelism = 24, 4

// episode is one Campaign, with an operator of its own.
type episode struct {
	*rig.Tenant
	campaign *rig.Campaign
	operator sandbox.Process
	random   *rand.Rand
}

// kinds each report whether they found something to strike.
var kinds = map[string]func(*episode) bool{
	"operator killed":             (*episode).killOperator,
	"planner killed":              func(e *episode) bool { return e.kill(v1alpha1.PlannerComponent) },
	"simulator killed":            func(e *episode) bool { return e.kill("batch") },
	"simulator evicted":           (*episode).evict,
	"node lost":                   (*episode).loseNode,
	"Job deleted":                 (*episode).deleteJob,
	"suspended, resumed":          (*episode).suspend,
	"simulator edited":            (*episode).editSimulator,
	"store down":                  (*episode).outage,
	"Campaign deleted, reapplied": (*episode).reapply,
	"ledger deleted":              (*episode).deleteLedger,
}

func BenchmarkFaults(b *testing.B) {
	r := rig.New(b)
	random, names := rand.New(rand.NewPCG(*seed, 0)), slices.Sorted(maps.Keys(kinds))
	struck, total, campaigns, runs, starts := map[string]int{}, 0, 0, 0, 0
	var deck []string
	for total < *faults {
		e := begin(b, r, random)
		for e.pause(); e.atWork(); e.pause() {
			if len(deck) == 0 {
				deck = slices.Clone(names)
				random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
			}
			for e.atWork() {
				if kinds[deck[0]](e) {
					struck[deck[0]]++
					total, deck = total+1, deck[1:]
					break
				}
				time.Sleep(20 * time.Millisecond)
			}
		}
		e.campaign.Await("its end", func() bool { return e.campaign.Status.Reason != "" })
		starts += e.judge()
		campaigns, runs = campaigns+1, runs+int(e.campaign.Status.Runs)
		e.operator.Kill()
		fmt.Printf("%d faults in %d Campaigns so far; an invariant broken: %t\n", total, campaigns, b.Failed())
	}
	for _, name := range names {
		b.Logf("%4d %s", struck[name], name)
	}
	b.Logf("%4d faults in %d Campaigns of at most %d runs, which made %d runs in %d starts", total, campaigns, maxRuns, runs, starts)
}

func begin(b *testing.B, r *rig.Rig, random *rand.Rand) *episode {
	e := &episode{Tenant: r.NewTenant(b), random: random}
	e.Patience, e.Surrogate.Spec.Suspend, e.Set.Spec.Interval = 10*time.Minute, true, "1m"
	e.campaign = e.NewCampaign(maxRuns, parallelism)
	simulator := &e.campaign.Spec.Simulator
	simulator.Env = append(simulator.Env, v1alpha1.EnvVar{Name: "SECONDS_A_RUN", Value: "2"})
	e.startOperator()
	e.Create(e.Set, e.Surrogate, e.campaign.Campaign)
	return e
}

func (e *episode) startOperator() {
	e.operator = e.Manager(e.T, io.Discard, "--namespace="+e.Namespace, "--store-timeout=5s")
}

// pause lasts from 1 to 4 seconds.
func (e *episode) pause() {
	time.Sleep(time.Second + time.Duration(e.random.Int64N(int64(3*time.Second))))
}

// atWork reports whether the Campaign has runs left to make.
func (e *episode) atWork() bool {
	e.Get(e.campaign.Campaign)
	return e.campaign.Status.Reason == "" && e.campaign.Status.Runs < maxRuns
}

// judge fails the study if a run was lost or repeated, or the budget passed. It returns the simulator's starts.
func (e *episode) judge() (starts int) {
	started, ended := e.campaign.Journal()
	if status := e.campaign.Status; len(started) > maxRuns || int(status.Runs) != len(ended)+int(status.Failed) {
		e.T.Errorf("%d runs started and %d ended, and the status is %+v", len(started), len(ended), status)
	}
	for run, times := range started {
		starts += times
		outcome, err := e.campaign.Folder().Outcome(e.T.Context(), run)
		rig.Must(e.T, err)
		if stored := outcome != nil && outcome.Failure == nil; ended[run] > 1 || ended[run] == 1 && !stored {
			e.T.Errorf("run %d ended %d times, and its outcome is %+v", run, ended[run], outcome)
		}
	}
	return starts
}

func (e *episode) killOperator() bool {
	e.operator.Kill()
	e.startOperator()
	return true
}

// running returns one of the pods at work whose name has a word in it.
func (e *episode) running(word string) (types.NamespacedName, bool) {
	pods := slices.DeleteFunc(e.Kubelet.Running(), func(pod types.NamespacedName) bool {
		return pod.Namespace != e.Namespace || !strings.Contains(pod.Name, word)
	})
	if len(pods) == 0 {
		return types.NamespacedName{}, false
	}
	return pods[0], true
}

func (e *episode) kill(word string) bool {
	pod, found := e.running(word)
	return found && e.Kubelet.Kill(pod)
}

func (e *episode) loseNode() bool {
	pod, found := e.running("")
	return found && e.Lose(pod)
}

func (e *episode) evict() bool {
	pod, found := e.running("batch")
	victim := &corev1.Pod{ObjectMeta: e.Meta(pod.Name)}
	return found && e.Client.SubResource("eviction").Create(e.T.Context(), victim, &policyv1.Eviction{}) == nil
}

func (e *episode) deleteJob() bool {
	jobs := e.campaign.Jobs()
	return len(jobs) > 0 && e.Delete(&jobs[0])
}

// outage ends by itself, so that it may overlap the next fault.
func (e *episode) outage() bool {
	e.Proxy.Intercept(rig.Down)
	time.AfterFunc(time.Second+time.Duration(e.random.Int64N(int64(4*time.Second))), func() { e.Proxy.Intercept(nil) })
	return true
}

func (e *episode) suspend() bool {
	e.campaign.Edit(func(c *v1alpha1.Campaign) { c.Spec.Suspend = true })
	e.pause()
	e.campaign.Edit(func(c *v1alpha1.Campaign) { c.Spec.Suspend = false })
	return true
}

func (e *episode) editSimulator() bool {
	e.campaign.Edit(func(c *v1alpha1.Campaign) {
		edit := v1alpha1.EnvVar{Name: fmt.Sprint("EDIT_", len(c.Spec.Simulator.Env)), Value: "1"}
		c.Spec.Simulator.Env = append(c.Spec.Simulator.Env, edit)
	})
	return true
}

func (e *episode) reapply() bool {
	c := e.campaign.Campaign
	if !e.Delete(c) {
		return false
	}
	*c = v1alpha1.Campaign{ObjectMeta: e.Meta(c.Name), Spec: c.Spec}
	e.Create(c)
	return true
}

func (e *episode) deleteLedger() bool {
	key := e.campaign.Folder().Private("ledger.json")
	_, err := e.Bucket.Stat(e.T.Context(), key)
	return err == nil && e.Bucket.Delete(e.T.Context(), key) == nil
}
