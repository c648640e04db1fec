package plugin

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/cli"
)

func (p *plugin) statusCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "status NAME",
		Short: "Say what is wrong with a Surrogate, and what to do about it",
		Long: `Say what is wrong with a Surrogate, and what to do about it.

To see that an operator is at work, it first annotates the SampleSet with a
request to list its files, if you may, and waits for the answer.`,
		Args: cli.Arguments("NAME"),
		RunE: p.run(func(cmd *cobra.Command, c *cluster, s *v1alpha1.Surrogate) error {
			operator := unasked
			// The Surrogate's own conditions tell of a SampleSet that is missing.
			set, err := c.sampleSet(cmd.Context(), s)
			if err != nil {
				set = nil
			} else if timeout > 0 {
				operator = c.ping(cmd.Context(), s, set, timeout)
			}
			if s, err = c.reread(cmd.Context(), s); err != nil {
				return err
			}
			return cli.PrintPage(cmd.OutOrStdout(), func(page *cli.Page) {
				printVerdict(page, s, operator, timeout)
				printModel(page, s, set)
				printConditions(page, s)
			})
		}),
	}
	cmd.Flags().DurationVar(&timeout, "timeout", patience, "how long to wait for the operator's answer; 0 does not ask")
	return cmd
}

func printVerdict(page *cli.Page, s *v1alpha1.Surrogate, operator liveness, waited time.Duration) {
	findings := diagnose(s)
	switch operator {
	case silent:
		page.Row(s.Name + " is not being looked after: no operator answers.")
		findings = append([]finding{noAnswer(s, waited)}, findings...)
	case unasked:
		page.Row("As the operator last reported, " + s.Name + " " + headline(s))
	case answers:
		page.Row(s.Name + " " + headline(s))
	}
	for _, f := range findings {
		page.Row()
		page.Row(f.reason+":", f.message)
		for _, file := range f.files {
			page.Row("", file.String())
		}
		page.Row("What to do:", f.remedy)
	}
}

func headline(s *v1alpha1.Surrogate) string {
	switch {
	case !observed(s):
		return "has not been seen by the operator since it was last changed."
	case is(s, v1alpha1.Ready) && s.Status.ServersFailing():
		return "has a model, but its servers cannot start."
	case is(s, v1alpha1.Ready) && s.Status.Held.Suspect():
		return "keeps its model, since the new one is held."
	case is(s, v1alpha1.Ready) && !is(s, v1alpha1.Accurate) && is(s, v1alpha1.UpToDate):
		return "is trained on the latest samples, but is not shown to be accurate."
	case is(s, v1alpha1.Ready) && is(s, v1alpha1.UpToDate) && s.Status.SetAsideCount > 0:
		return "is ready, but some of the latest samples are set aside."
	case is(s, v1alpha1.Ready) && is(s, v1alpha1.UpToDate):
		return "is ready, and trained on the latest samples."
	case is(s, v1alpha1.Ready):
		return "is ready, but not up to date."
	case is(s, v1alpha1.Stalled):
		return "is not ready, and waiting will not help."
	default:
		return "is not ready yet."
	}
}

func is(s *v1alpha1.Surrogate, condition string) bool {
	return meta.IsStatusConditionTrue(s.Status.Conditions, condition)
}

func observed(s *v1alpha1.Surrogate) bool { return s.Status.ObservedGeneration >= s.Generation }

func printModel(page *cli.Page, s *v1alpha1.Surrogate, set *v1alpha1.SampleSet) {
	page.Row()
	if set != nil {
		page.Row("Samples:", fmt.Sprintf("%s (files: %d, size: %s, changed: %s)",
			set.Spec.Source.URL, set.Status.Files, humanize.Bytes(uint64(set.Status.Bytes)),
			ago(set.Status.LastChangeTime)))
	}
	m := s.Status.Current
	if m == nil {
		page.Row("Model:", "none")
		return
	}
	page.Row("Model:", fmt.Sprintf("%s (trained: %s)", m.URL, ago(&m.TrainedAt)))
	if serving := s.Status.Serving; serving != nil {
		page.Row("Serving:", fmt.Sprintf("%s (replicas: %d)", serving.Address, serving.ReadyReplicas))
	}
	if m.Data.Scope != "" {
		page.Row("Scope:", m.Data.Scope)
	}
	for _, note := range m.Data.Notes {
		page.Row("Note:", note.Message)
	}
	page.Row()
	page.Row("OUTPUT", "SAMPLES", "TERMS", "ERROR-ESTIMATE", "ERROR-BOUND", "TARGET")
	for _, o := range m.Outputs {
		page.Row(o.Name, o.Samples, o.Terms, o.Error.Estimate, o.Error.Bound, o.Target)
	}
	if hidden := int(m.OutputCount) - len(m.Outputs); hidden > 0 {
		page.Linef("and %d more, which are nearer their targets", hidden)
	}
}

func printConditions(page *cli.Page, s *v1alpha1.Surrogate) {
	for i, c := range s.Status.Conditions {
		if i == 0 {
			page.Row()
			page.Row("CONDITION", "STATUS", "REASON", "SINCE")
		}
		page.Row(c.Type, c.Status, c.Reason, ago(&c.LastTransitionTime))
	}
}

func ago(t *metav1.Time) string {
	if t.IsZero() {
		return "-"
	}
	return duration.HumanDuration(max(time.Since(t.Time), 0)) + " ago"
}

func (p *plugin) historyCommand() *cobra.Command {
	var format cli.Format
	cmd := &cobra.Command{
		Use:   "history NAME",
		Short: "List a Surrogate's stored revisions, newest first",
		Args:  cli.Arguments("NAME"),
		RunE: p.run(func(cmd *cobra.Command, _ *cluster, s *v1alpha1.Surrogate) error {
			history := append([]v1alpha1.HistoryEntry{}, s.Status.History...)
			return format.Print(cmd.OutOrStdout(), history, func(page *cli.Page) {
				page.Row("REVISION", "STATE", "SAMPLES", "TERMS", "ERROR-BOUND", "TRAINED", "PROMOTED")
				for _, h := range s.Status.History {
					if h.Revision == s.Spec.Pin {
						h.State += ",Pinned"
					}
					page.Row(h.Revision, h.State, h.Samples, h.Terms, h.ErrorBound, ago(h.TrainedAt), ago(h.PromotedAt))
				}
			})
		}),
	}
	format.AddTo(cmd)
	return cmd
}
