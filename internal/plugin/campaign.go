package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/cli"
	"example.com/surrogate-operator/internal/store"
)

// orCampaign has a command do something else for an argument of the form campaign/NAME.
func (p *plugin) orCampaign(
	cmd *cobra.Command, short string, act func(*cobra.Command, *cluster, *v1alpha1.Campaign) error,
) *cobra.Command {
	forSurrogate := cmd.RunE
	cmd.Use, cmd.Short = cmd.Name()+" (NAME | campaign/NAME)", cmd.Short+"; or "+short
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, name, found := strings.Cut(args[0], "/")
		if !found || !strings.HasPrefix(strings.ToLower(kind), "campaign") {
			if cmd.Flags().Changed("run") || cmd.Flags().Changed("planner") {
				return fmt.Errorf("--run and --planner are for a Campaign; write campaign/%s", args[0])
			}
			return forSurrogate(cmd, args)
		}
		c, err := p.connect()
		if err != nil {
			return err
		}
		var object v1alpha1.Campaign
		key := client.ObjectKey{Namespace: c.namespace, Name: name}
		if err := c.objects.Get(cmd.Context(), key, &object); err != nil {
			return fmt.Errorf("in namespace %s: %w", c.namespace, err)
		}
		return act(cmd, c, &object)
	}
	return cmd
}

// campaignRemedies are for the reasons whose message does not say it all. {name} stands for the Campaign.
var campaignRemedies = map[string]string{
	v1alpha1.ReasonBudgetSpent: `Raise the budget: kubectl patch {name} --type merge -p '{"spec":{"maxRuns":N}}'`,
	v1alpha1.ReasonUnreachable: "Loosen the goal, or remove the noise or the jumps from the simulator's outputs.",
	v1alpha1.ReasonSimulatorFailing: "Read `kubectl surrogate logs {name}`, and edit spec.simulator. " +
		"If the cause lay elsewhere, give the annotation " + v1alpha1.RetryAnnotation + " a new value.",
	v1alpha1.ReasonImagePullFailed: "Correct spec.simulator.image, or set spec.simulator.imagePullSecrets.",
	v1alpha1.ReasonUnschedulable: "Wait for a node, or change the resources, nodeSelector or tolerations " +
		"of spec.simulator or, for the planner, of the Surrogate's spec.trainer.",
	v1alpha1.ReasonPlannerFailed: "Read `kubectl surrogate logs {name} --planner`.",
}

func (p *plugin) campaignStatus(status *cobra.Command) *cobra.Command {
	show := func(cmd *cobra.Command, _ *cluster, c *v1alpha1.Campaign) error {
		return cli.PrintPage(cmd.OutOrStdout(), func(page *cli.Page) { printCampaign(page, c) })
	}
	return p.orCampaign(status, "how far a Campaign has come", show)
}

func printCampaign(page *cli.Page, c *v1alpha1.Campaign) {
	s := c.Status
	ready := meta.FindStatusCondition(s.Conditions, v1alpha1.Ready)
	switch {
	case ready == nil || s.ObservedGeneration < c.Generation:
		page.Row(c.Name + " has not been seen by the operator since it was last changed.")
		return
	case ready.Status == metav1.ConditionTrue:
		page.Row(c.Name + " has met its goal.")
	case meta.IsStatusConditionTrue(s.Conditions, v1alpha1.Stalled):
		page.Row(c.Name + " has stopped short of its goal, and waiting will not help.")
	default:
		page.Row("As the operator last reported, " + c.Name + " has yet to meet its goal.")
	}
	page.Row()
	printLines(page, ready.Reason+":", ready.Message)
	if remedy, ok := campaignRemedies[ready.Reason]; ok {
		page.Row("What to do:", strings.ReplaceAll(remedy, "{name}", "-n "+c.Namespace+" campaign/"+c.Name))
	}
	page.Row()
	page.Row("Runs:", fmt.Sprintf("%d of at most %d (failed: %d, running: %d)",
		s.Runs, c.Spec.MaxRuns, s.Failed, s.Running))
	if s.URL != "" {
		page.Row("Folder:", s.URL)
	}
	if f := s.LastFailure; f != nil {
		printLines(page, "Last failure:", fmt.Sprintf("run %d: %s", f.Run, f.Cause))
	}
}

func printLines(page *cli.Page, label, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		page.Row(label, line)
		label = ""
	}
}

func (p *plugin) campaignLogs(logs *cobra.Command) *cobra.Command {
	o := &stored{plugin: p}
	var run int
	var planner bool
	logs.Flags().IntVar(&run, "run", 0, "the `number` of a Campaign's finished run (default: the last that failed)")
	logs.Flags().BoolVar(&planner, "planner", false, "print the log of a Campaign's last planner")
	logs.Flags().StringVar(&o.endpoint, "endpoint", "",
		"reach a Campaign's store at this `URL`, and trust it with your own keys")
	logs.MarkFlagsMutuallyExclusive("run", "planner", "servers")
	const subject = "of a Campaign's run"
	return p.orCampaign(logs, subject, func(cmd *cobra.Command, c *cluster, object *v1alpha1.Campaign) error {
		for _, flag := range []string{"follow", "tail", "servers"} {
			if cmd.Flags().Changed(flag) {
				return fmt.Errorf("--%s is for a Surrogate; for a Campaign's pods, use: kubectl logs %s",
					flag, simulatorPods(object))
			}
		}
		last := object.Status.LastFailure
		switch {
		case planner:
			return c.plannerLog(cmd, object)
		case run == 0 && last == nil:
			return errors.New("no run has failed; choose one with --run")
		case run == 0:
			run = int(last.Run)
		}
		log, err := o.runLog(cmd.Context(), c, object, run)
		if err != nil && last != nil && int(last.Run) == run {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning: this is only what status keeps of the log:",
				cli.Printable(err.Error()))
			log, err = last.Log, nil
		}
		for line := range strings.Lines(log) {
			fmt.Fprintln(cmd.OutOrStdout(), cli.Printable(strings.TrimSuffix(line, "\n")))
		}
		return err
	})
}

// runLog reads the bucket, since a run's pod goes with its Job.
func (o *stored) runLog(ctx context.Context, c *cluster, object *v1alpha1.Campaign, run int) (string, error) {
	_, s, err := o.find(ctx, object.Spec.SurrogateRef.Name)
	if err != nil {
		return "", err
	}
	set, err := c.sampleSet(ctx, s)
	if err != nil {
		return "", err
	}
	bucket, samples, err := o.connectBucket(ctx, c, set.Spec.Source.Bucket)
	if err != nil {
		return "", err
	}
	folder := campaign.Folder{Store: bucket, Key: campaign.Locate(samples, object.Namespace, object.Name).Key()}
	log, err := folder.Log(ctx, run)
	if store.ReasonOf(err) == store.NotFound {
		return "", fmt.Errorf("run %d has not finished; for those under way, see: kubectl logs %s",
			run, simulatorPods(object))
	}
	return string(log), errors.Join(err, o.withheldFor(err))
}

// withheldFor returns why the user's keys were not used, if that may be the cause of an error.
func (o *stored) withheldFor(err error) error {
	if store.ReasonOf(err) == store.AccessDenied {
		return o.withheld
	}
	return nil
}

// simulatorPods returns the arguments with which kubectl selects them.
func simulatorPods(c *v1alpha1.Campaign) string {
	return "-n " + c.Namespace + " -l " + selector(c.Name, v1alpha1.SimulatorComponent)
}

func (c *cluster) plannerLog(cmd *cobra.Command, object *v1alpha1.Campaign) error {
	planners := metav1.ListOptions{LabelSelector: selector(object.Name, v1alpha1.PlannerComponent)}
	pods, err := c.core.Pods(c.namespace).List(cmd.Context(), planners)
	if err != nil {
		return err
	}
	if len(pods.Items) == 0 {
		return fmt.Errorf("%s has no planner, or it has been removed", object.Name)
	}
	return c.copyLogs(cmd.Context(), cmd.OutOrStdout(), pods.Items,
		corev1.PodLogOptions{Container: v1alpha1.PlannerComponent})
}
