package rig

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/store"
)

// simulator is Smooth as a script. It keeps a journal, waits while it is held, and fails if it can see a key.
const simulator = `
echo "started $SURROGATE_RUN" >>"$DESK/journal"
while [ -e "$DESK/hold" ] || [ -e "$DESK/hold-$SURROGATE_RUN" ]; do sleep 0.05; done
case $(env) in *AWS_*) echo "it has the keys"; exit 9; esac
sleep "${SECONDS_A_RUN:-0}"
awk 'BEGIN { printf "f = %.15g\n", exp(ENVIRON["x1"] / 2 + ENVIRON["x2"] / 3) }' >"$SURROGATE_RESULTS/out.txt"
echo "ended $SURROGATE_RUN" >>"$DESK/journal"
`

// Campaign is a tenant's, and has yet to be applied. Its target is out of reach of its budget.
type Campaign struct {
	*v1alpha1.Campaign
	n *Tenant
	// desk is a folder that the test shares with the simulators.
	desk string
}

// NewCampaign also gives the tenant's SampleSet and Surrogate what a Campaign needs of them.
func (n *Tenant) NewCampaign(maxRuns, parallelism int32) *Campaign {
	law := n.Set.Spec.Inputs[0].Law
	n.Set.Spec.Inputs = []recipe.Input{{Name: "x1", Law: law}, {Name: "x2", Law: law}}
	n.Surrogate.Spec.Accuracy.Target = 1e-9
	desk := n.T.TempDir()
	spec := v1alpha1.CampaignSpec{
		SurrogateRef: v1alpha1.Reference{Name: "rod"}, MaxRuns: maxRuns, Parallelism: parallelism,
		Simulator: v1alpha1.Simulator{
			Image: "rod:1", Command: []string{"sh", "-ec", simulator},
			Env: []v1alpha1.EnvVar{{Name: "DESK", Value: desk}},
		},
	}
	return &Campaign{n: n, desk: desk, Campaign: &v1alpha1.Campaign{ObjectMeta: n.Meta("rod"), Spec: spec}}
}

// Hold keeps one run from ending, or with "" every run, until release is called.
func (c *Campaign) Hold(run string) (release func()) {
	file := filepath.Join(c.desk, strings.TrimSuffix("hold-"+run, "-"))
	Must(c.n.T, os.WriteFile(file, nil, 0o600))
	return func() { Must(c.n.T, os.Remove(file)) }
}

// Journal returns how often the simulator has started and ended each run.
func (c *Campaign) Journal() (started, ended map[int]int) {
	text, err := os.ReadFile(filepath.Join(c.desk, "journal"))
	if !errors.Is(err, fs.ErrNotExist) {
		Must(c.n.T, err)
	}
	counts := map[string]map[int]int{"started": {}, "ended": {}}
	for line := range strings.Lines(string(text)) {
		what, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		run, err := strconv.Atoi(number)
		Must(c.n.T, err)
		counts[what][run]++
	}
	return counts["started"], counts["ended"]
}

// Folder returns the Campaign's, reached without the proxy.
func (c *Campaign) Folder() campaign.Folder {
	samples := store.Location{URL: c.n.Set.Spec.Source.URL}
	return campaign.Folder{Store: c.n.Bucket, Key: campaign.Locate(samples, c.Namespace, c.Name).Key()}
}

// Jobs returns those of the simulators.
func (c *Campaign) Jobs() []batchv1.Job {
	var list batchv1.JobList
	Must(c.n.T, c.n.Client.List(context.Background(), &list, client.InNamespace(c.Namespace),
		client.MatchingLabels{v1alpha1.ComponentLabel: v1alpha1.SimulatorComponent}))
	return list.Items
}

// Edit changes the Campaign.
func (c *Campaign) Edit(change func(*v1alpha1.Campaign)) {
	c.n.T.Helper()
	c.n.update(c.Campaign, func() { change(c.Campaign) })
}

// Await returns once done does. It reads the Campaign anew before each call.
func (c *Campaign) Await(what string, done func() bool) {
	c.n.T.Helper()
	c.n.Until(what, done, c.Campaign)
}

// Ready returns that condition as last read, or an empty one if it is not of the present generation.
func (c *Campaign) Ready() metav1.Condition {
	return condition(c, c.Status.Conditions, v1alpha1.Ready)
}

// AwaitReason waits for Ready to have a reason, and a message with these words in it.
func (c *Campaign) AwaitReason(reason, words string) {
	c.n.T.Helper()
	c.Await(reason+", and "+words, func() bool {
		return c.Ready().Reason == reason && strings.Contains(c.Ready().Message, words)
	})
}

// AwaitStarts waits until the simulator has been started so often.
func (c *Campaign) AwaitStarts(count int) {
	c.n.T.Helper()
	c.Await(strconv.Itoa(count)+" starts", func() bool {
		started, _ := c.Journal()
		total := 0
		for _, times := range started {
			total += times
		}
		return total >= count
	})
}

// WantRuns requires that so many runs were started, that each ended once and is stored, and that status counts them.
func (c *Campaign) WantRuns(count int) {
	c.n.T.Helper()
	started, ended := c.Journal()
	if len(started) != count || len(ended) != count || int(c.Status.Runs) != count {
		c.n.T.Errorf("%d runs started, %d ended and %d are counted, want %d",
			len(started), len(ended), c.Status.Runs, count)
	}
	for run, times := range ended {
		outcome, err := c.Folder().Outcome(context.Background(), run)
		if Must(c.n.T, err); times != 1 || outcome == nil || outcome.Failure != nil {
			c.n.T.Errorf("run %d ended %d times, and its outcome is %+v", run, times, outcome)
		}
	}
}
