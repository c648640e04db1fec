package kubelet

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// run runs a container until it exits or alive ends.
func (k *Kubelet) run(
	ctx, alive context.Context, pod *corev1.Pod, container *corev1.Container,
) *corev1.ContainerStateTerminated {
	end, err := k.execute(ctx, alive, pod, container)
	if err != nil {
		end = &corev1.ContainerStateTerminated{ExitCode: 128, Reason: "StartError", Message: err.Error()}
	}
	end.FinishedAt = metav1.Now()
	return end
}

func (k *Kubelet) execute(
	ctx, alive context.Context, pod *corev1.Pod, container *corev1.Container,
) (*corev1.ContainerStateTerminated, error) {
	env, err := k.environment(alive, pod, container)
	for ; err != nil && alive.Err() == nil; env, err = k.environment(alive, pod, container) {
		waiting := corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: err.Error()}
		k.report(ctx, pod, container, corev1.PodPending, "", corev1.ContainerState{Waiting: &waiting})
		time.Sleep(500 * time.Millisecond)
	}
	log, err := os.Create(k.file(pod, "_"+container.Name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	messageFile := k.file(pod, "_"+container.Name+".message")
	args, err := k.arguments(pod, container, messageFile)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(alive, args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, log, log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Duration(*pod.Spec.TerminationGracePeriodSeconds) * time.Second
	if err := os.WriteFile(messageFile, nil, 0o600); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	started := metav1.Now()
	if isInit(pod, container) {
		_ = cmd.Wait() // the outcome is in ProcessState
	} else {
		k.track(pod, cmd.Process)
		k.report(ctx, pod, container, corev1.PodRunning, "",
			corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}})
		_ = cmd.Wait()
		k.track(pod, nil)
	}

	end := corev1.ContainerStateTerminated{
		ExitCode: int32(cmd.ProcessState.ExitCode()), Reason: "Error", StartedAt: started,
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		end.ExitCode = 128 + int32(status.Signal())
	} else if end.ExitCode == 0 {
		end.Reason = "Completed"
	}
	message, err := os.ReadFile(messageFile)
	end.Message = string(message)
	return &end, err
}

// track notes the process of a pod's first container, or with nil that it has ended.
func (k *Kubelet) track(pod *corev1.Pod, process *os.Process) {
	name := types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.processes[name] = process; process == nil {
		delete(k.processes, name)
	}
}

// arguments returns a container's command line, with this machine's paths in place of its own.
func (k *Kubelet) arguments(pod *corev1.Pod, container *corev1.Container, messageFile string) ([]string, error) {
	volumes := k.file(pod, ".volumes")
	replacements := []string{container.TerminationMessagePath, messageFile, "$$", "$"}
	for _, mount := range container.VolumeMounts {
		folder := filepath.Join(volumes, mount.Name)
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return nil, err
		}
		replacements = append(replacements, mount.MountPath, folder)
	}
	args := slices.Concat(container.Command, container.Args)
	for i := range args {
		args[i] = strings.NewReplacer(replacements...).Replace(args[i])
	}
	if !strings.HasPrefix(args[0], volumes) {
		args[0] = filepath.Join(k.options.Bin, filepath.Base(args[0]))
	}
	return args, nil
}

// environment resolves a container's variables, which are literal, or come from a Secret or the pod's index in its Job.
func (k *Kubelet) environment(ctx context.Context, pod *corev1.Pod, container *corev1.Container) ([]string, error) {
	env := []string{"HOSTNAME=" + pod.Name, "PATH=" + k.options.Bin + ":/usr/bin:/bin"}
	secrets := map[string]*corev1.Secret{}
	for _, v := range container.Env {
		switch {
		case v.ValueFrom == nil:
			env = append(env, v.Name+"="+strings.ReplaceAll(v.Value, "$$", "$"))
			continue
		case v.ValueFrom.FieldRef != nil &&
			strings.Contains(v.ValueFrom.FieldRef.FieldPath, batchv1.JobCompletionIndexAnnotation):
			env = append(env, v.Name+"="+pod.Annotations[batchv1.JobCompletionIndexAnnotation])
			continue
		case v.ValueFrom.SecretKeyRef == nil:
			return nil, fmt.Errorf("variable %s: the stand-in resolves only secretKeyRef", v.Name)
		}
		ref := v.ValueFrom.SecretKeyRef
		if secrets[ref.Name] == nil {
			secret, err := k.client.CoreV1().Secrets(pod.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
			if err != nil && !apierrors.IsNotFound(err) {
				return nil, err
			}
			secrets[ref.Name] = secret
		}
		if value, ok := secrets[ref.Name].Data[ref.Key]; ok {
			env = append(env, v.Name+"="+string(value))
		} else if !ptr.Deref(ref.Optional, false) {
			return nil, fmt.Errorf("couldn't find key %s in Secret %s/%s", ref.Key, pod.Namespace, ref.Name)
		}
	}
	return env, nil
}
