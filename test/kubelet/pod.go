package kubelet

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
)

// own takes a pod from binding to removal. The context deleted ends when the pod's deletion begins.
func (k *Kubelet) own(ctx, deleted context.Context, pod *corev1.Pod) {
	pods := k.client.CoreV1().Pods(pod.Namespace)
	binding := corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: k.node},
	}
	if err := pods.Bind(ctx, &binding, metav1.CreateOptions{}); err != nil {
		warn(ctx, pod, err)
		return
	}

	alive := deleted
	if seconds := pod.Spec.ActiveDeadlineSeconds; seconds != nil {
		var cancel context.CancelFunc
		alive, cancel = context.WithTimeout(deleted, time.Duration(*seconds)*time.Second)
		defer cancel()
	}
	last, end := k.runContainers(ctx, alive, pod)
	phase, reason := corev1.PodFailed, ""
	if end.ExitCode == 0 {
		phase = corev1.PodSucceeded
	} else if errors.Is(alive.Err(), context.DeadlineExceeded) {
		reason = "DeadlineExceeded"
	}
	warn(ctx, pod, os.RemoveAll(k.file(pod, ".volumes")))
	if _, lost := k.lost.LoadAndDelete(types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}); lost {
		return
	}
	k.report(ctx, pod, last, phase, reason, corev1.ContainerState{Terminated: end})

	<-deleted.Done()
	warn(ctx, pod, pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0)))
}

// runContainers runs the init containers in turn, and then the first container. It returns the one that ended the pod.
// A sidecar is started again whenever it ends, and is stopped last.
func (k *Kubelet) runContainers(
	ctx, alive context.Context, pod *corev1.Pod,
) (*corev1.Container, *corev1.ContainerStateTerminated) {
	if play := k.understudy.Load(); play != nil && (*play)(pod) {
		return &pod.Spec.Containers[0], &corev1.ContainerStateTerminated{Reason: "Completed"}
	}
	var sidecars sync.WaitGroup
	defer sidecars.Wait()
	needed, stopSidecars := context.WithCancel(ctx)
	defer stopSidecars()
	for i := range pod.Spec.InitContainers {
		container := &pod.Spec.InitContainers[i]
		if container.RestartPolicy != nil {
			sidecars.Go(func() {
				for k.run(ctx, needed, pod, container); needed.Err() == nil; k.run(ctx, needed, pod, container) {
					time.Sleep(100 * time.Millisecond)
				}
			})
		} else if end := k.run(ctx, alive, pod, container); end.ExitCode != 0 {
			return container, end
		}
	}
	return &pod.Spec.Containers[0], k.run(ctx, alive, pod, &pod.Spec.Containers[0])
}

// report writes the pod's phase and the state of one container. If that is an init container, the first one waits.
func (k *Kubelet) report(
	ctx context.Context, pod *corev1.Pod, c *corev1.Container, phase corev1.PodPhase, reason string,
	state corev1.ContainerState,
) {
	pods := k.client.CoreV1().Pods(pod.Namespace)
	warn(ctx, pod, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		latest, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		status := &latest.Status
		status.Phase, status.Reason = phase, reason
		status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: c.Name, Image: c.Image, State: state, Ready: state.Running != nil,
		}}
		if status.InitContainerStatuses = nil; isInit(pod, c) {
			main, waiting := pod.Spec.Containers[0], corev1.ContainerStateWaiting{Reason: "PodInitializing"}
			status.InitContainerStatuses, status.ContainerStatuses = status.ContainerStatuses, []corev1.ContainerStatus{
				{Name: main.Name, Image: main.Image, State: corev1.ContainerState{Waiting: &waiting}},
			}
		}
		_, err = pods.UpdateStatus(ctx, latest, metav1.UpdateOptions{})
		return err
	}))
}

func isInit(pod *corev1.Pod, container *corev1.Container) bool {
	return slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.Name == container.Name
	})
}

// warn logs an error, unless it only says that the pod is gone or the Kubelet is stopping.
func warn(ctx context.Context, pod *corev1.Pod, err error) {
	if err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err) {
		slog.WarnContext(ctx, "kubelet stand-in", "namespace", pod.Namespace, "pod", pod.Name, "error", err)
	}
}
