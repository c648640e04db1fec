package plugin

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/cli"
)

const pollEvery = 250 * time.Millisecond

func (p *plugin) retrainCommand() *cobra.Command {
	var await bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "retrain NAME",
		Short: "Train on the latest samples now, or try a failed training again",
		Long: `Train on the latest samples now, or try a failed training again.

The operator looks at the bucket at once, and skips the retrain timers. Samples
and a spec that already have a model are not trained again: the model would be the same.`,
		Args: cli.Arguments("NAME"),
		RunE: p.run(func(cmd *cobra.Command, c *cluster, s *v1alpha1.Surrogate) error {
			if s.Spec.Suspend {
				return fmt.Errorf("%s is suspended, so nothing would be trained; set spec.suspend to false first",
					s.Name)
			}
			token, err := c.request(cmd.Context(), s, v1alpha1.ReconcileAnnotation, v1alpha1.RetryAnnotation)
			if err != nil {
				return err
			}
			if !await {
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s will be trained now, unless it is up to date.\n", s.Name)
				return err
			}
			return c.awaitOutcome(cmd, s, token, timeout)
		}),
	}
	cmd.Flags().BoolVar(&await, "wait", false,
		"wait for the outcome, and fail unless the model is then ready and up to date")
	cmd.Flags().DurationVar(&timeout, "timeout", time.Hour, "how long to wait")
	return cmd
}

func (c *cluster) awaitOutcome(cmd *cobra.Command, s *v1alpha1.Surrogate, token string, timeout time.Duration) error {
	started := time.Now()
	warn := sync.OnceFunc(func() {
		f := noAnswer(s, patience)
		cmd.PrintErrf("Still waiting: no operator has answered in %s. %s\n", patience, f.remedy)
	})
	look := func(ctx context.Context) (done bool, err error) {
		if s, err = c.reread(ctx, s); passing(err) {
			return false, nil
		}
		if !answered(s, token) && time.Since(started) > patience {
			warn()
		}
		return settled(s, token), err
	}
	err := wait.PollUntilContextTimeout(cmd.Context(), pollEvery, timeout, false, look)
	if err != nil && !wait.Interrupted(err) {
		return err
	}
	operator := answers
	if !answered(s, token) {
		operator = silent
	}
	verdict := func(page *cli.Page) { printVerdict(page, s, operator, timeout) }
	if err := cli.PrintPage(cmd.OutOrStdout(), verdict); err != nil {
		return err
	}
	switch {
	case err != nil:
		return fmt.Errorf("there is no outcome after %s", timeout)
	case !is(s, v1alpha1.Ready) || !is(s, v1alpha1.UpToDate):
		return fmt.Errorf("%s has no ready model of its latest samples", s.Name)
	}
	return nil
}

// answered reports whether status echoes a request, or one that has since replaced it. The annotation may be gone.
func answered(s *v1alpha1.Surrogate, token string) bool {
	echo := s.Status.LastHandledRetryAt
	return echo == token || echo != "" && echo == s.Annotations[v1alpha1.RetryAnnotation]
}

// settled reports whether the operator has taken up a request, and has no more to do for it.
func settled(s *v1alpha1.Surrogate, token string) bool {
	return observed(s) && answered(s, token) && (is(s, v1alpha1.UpToDate) || s.Status.NeedsAttention)
}

// passing reports whether an error is that of an API server which is restarting or busy.
func passing(err error) bool {
	return utilnet.IsConnectionRefused(err) || utilnet.IsProbableEOF(err) || apierrors.IsServiceUnavailable(err) ||
		apierrors.IsTooManyRequests(err) || apierrors.IsInternalError(err) || apierrors.IsTimeout(err)
}
