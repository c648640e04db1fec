package workload

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"example.com/surrogate-operator/internal/campaign"
)

func TestWhoIsToBlameForAPod(t *testing.T) {
	simulator := func(state string) string { return `containerStatuses: [{name: simulator, state: ` + state + `}]` }
	const disrupted = `conditions: [{type: DisruptionTarget, status: "True"}], `
	now := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	killedAt := func(clock string) string {
		return `metadata: {deletionTimestamp: "2020-01-01T` + clock + `:00Z", deletionGracePeriodSeconds: 120}, `
	}
	deleted, running := killedAt("11:59"), simulator(`{running: {}}`)
	startedAt := func(clock string) string {
		return `spec: {containers: [], activeDeadlineSeconds: 3600, terminationGracePeriodSeconds: 120}, ` +
			`status: {phase: Running, startTime: "2020-01-01T` + clock + `:00Z", ` + running + `}`
	}
	stopped, killed := simulator(`{terminated: {exitCode: 1}}`), simulator(`{terminated: {exitCode: 137}}`)
	starved := `status: {phase: Failed, ` + simulator(`{terminated: {exitCode: 137, reason: OOMKilled}}`) + `}`
	initializing := simulator(`{waiting: {reason: PodInitializing}}`)
	for name, c := range map[string]struct {
		pod  string
		want campaign.State
	}{
		"pending":               {`status: {phase: Pending}`, campaign.Active},
		"being deleted":         {deleted + `status: {phase: Running, ` + simulator(`{running: {}}`) + `}`, campaign.Active},
		"on a dead node":        {killedAt("11:57") + `status: {phase: Running, ` + disrupted + running + `}`, campaign.Interrupted},
		"at its deadline":       {startedAt("10:57"), campaign.Active},
		"tolerates a dead node": {startedAt("10:55"), campaign.Interrupted},
		"still being stored":    {`status: {phase: Running, ` + killed + `}`, campaign.Active},
		"had nothing to do":     {`status: {phase: Succeeded, ` + simulator(`{terminated: {exitCode: 0}}`) + `}`, campaign.Interrupted},
		"deleted":               {deleted + `status: {phase: Failed, ` + stopped + `}`, campaign.Interrupted},
		"preempted":             {`status: {phase: Failed, ` + disrupted + stopped + `}`, campaign.Interrupted},
		"refused by its node":   {`status: {phase: Failed, reason: OutOfcpu}`, campaign.Interrupted},
		"could not prepare": {
			`status: {phase: Failed, initContainerStatuses: [{name: prepare, state: {terminated: {exitCode: 5}}}], ` + initializing + `}`,
			campaign.Interrupted,
		},
		"never pulled":    {`status: {phase: Failed, reason: DeadlineExceeded, ` + simulator(`{waiting: {}}`) + `}`, campaign.Interrupted},
		"killed":          {`status: {phase: Failed, ` + killed + `}`, campaign.Killed},
		"filled the disk": {`status: {phase: Failed, reason: Evicted, ` + killed + `}`, campaign.Killed},

		"past its memory limit":     {`spec: {containers: [{name: simulator, resources: {limits: {memory: 1Gi}}}]}, ` + starved, campaign.Fatal},
		"on a node short of memory": {`spec: {containers: [{name: simulator}]}, ` + starved, campaign.Killed},
	} {
		var pod corev1.Pod
		if err := yaml.UnmarshalStrict([]byte("{"+c.pod+"}"), &pod); err != nil {
			t.Fatal(err)
		}
		if got, _ := Attempt(nil, 0, []*corev1.Pod{&pod}, now); got.State != c.want {
			t.Errorf("%s: got %+v, want the state %d", name, got, c.want)
		}
	}
}

func TestIndexWithNoPodIsActiveUntilItsJobCountsIt(t *testing.T) {
	job := &batchv1.Job{Status: batchv1.JobStatus{CompletedIndexes: "0", FailedIndexes: new("2-4,11")}}
	ofAnotherJob := []*corev1.Pod{{Status: corev1.PodStatus{Phase: corev1.PodFailed}}}
	for index, active := range map[int]bool{0: false, 1: true, 3: false, 4: false, 5: true, 11: false} {
		if got, _ := Attempt(job, index, ofAnotherJob, time.Now()); (got.State == campaign.Active) != active {
			t.Errorf("index %d: got %+v", index, got)
		}
	}
}
