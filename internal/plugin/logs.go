package plugin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/cli"
)

func (p *plugin) logsCommand() *cobra.Command {
	var servers bool
	var tail int64
	options := corev1.PodLogOptions{Container: v1alpha1.TrainerComponent}
	cmd := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print the log of a Surrogate's last trainer, or of its servers",
		Args:  cli.Arguments("NAME"),
		RunE: p.run(func(cmd *cobra.Command, c *cluster, s *v1alpha1.Surrogate) error {
			if servers {
				options.Container = v1alpha1.ServerComponent
			}
			if tail >= 0 {
				options.TailLines = &tail
			}
			pods, err := c.startedPods(cmd.Context(), s, options)
			if err != nil {
				return err
			}
			return c.copyLogs(cmd.Context(), cmd.OutOrStdout(), pods, options)
		}),
	}
	cmd.Flags().BoolVarP(&options.Follow, "follow", "f", false,
		"stream the log, once a trainer that is on its way has started")
	cmd.Flags().Int64Var(&tail, "tail", -1, "print only this many last lines")
	cmd.Flags().BoolVar(&servers, "servers", false, "print the servers' logs in place of the trainer's")
	return cmd
}

// selector selects the pods of one component of a Surrogate or a Campaign.
func selector(owner, component string) string {
	return labels.Set{v1alpha1.NameLabel: v1alpha1.ShortName(owner), v1alpha1.ComponentLabel: component}.String()
}

// startedPods returns the servers, or the newest trainer.
func (c *cluster) startedPods(
	ctx context.Context, s *v1alpha1.Surrogate, options corev1.PodLogOptions,
) ([]corev1.Pod, error) {
	trainer := options.Container == v1alpha1.TrainerComponent
	const statusLag = 10 * time.Second
	began := time.Now()
	var pods []corev1.Pod
	err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		list, err := c.core.Pods(c.namespace).List(ctx,
			metav1.ListOptions{LabelSelector: selector(s.Name, options.Container)})
		if err != nil {
			return false, err
		}
		pods = slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
		present := len(pods)
		pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending })
		if len(pods) > 0 || !trainer {
			return true, nil
		}
		if s, err = c.reread(ctx, s); err != nil {
			return false, err
		}
		if options.Follow && is(s, v1alpha1.Training) {
			return false, nil
		}
		// A quick trainer's model can be current before the kubelet has reported that its pod started.
		return present == 0 || time.Since(began) > statusLag, nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(pods) == 0:
		return nil, fmt.Errorf("%s has no %s that has started, or it has been removed; "+
			"`kubectl surrogate status` says why, and keeps the cause of a failure", s.Name, options.Container)
	case trainer:
		return []corev1.Pod{slices.MaxFunc(pods,
			func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })}, nil
	}
	return pods, nil
}

// copyLogs names the pod on each line, where there are several.
func (c *cluster) copyLogs(ctx context.Context, w io.Writer, pods []corev1.Pod, options corev1.PodLogOptions) error {
	var group errgroup.Group
	var writing sync.Mutex
	for _, pod := range pods {
		prefix := ""
		if len(pods) > 1 {
			prefix = "[" + pod.Name + "] "
		}
		group.Go(func() error {
			log, err := c.core.Pods(c.namespace).GetLogs(pod.Name, &options).Stream(ctx)
			if err != nil {
				return err
			}
			defer log.Close()
			lines := bufio.NewScanner(log)
			lines.Buffer(nil, 16<<20)
			for lines.Scan() {
				writing.Lock()
				fmt.Fprintln(w, prefix+cli.Printable(lines.Text()))
				writing.Unlock()
			}
			return lines.Err()
		})
	}
	return group.Wait()
}
