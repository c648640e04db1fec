// Package sandbox runs the whole product on loopback, with no container runtime and no privileges:
// a control plane, MinIO, the operator with the chart's own permissions, and the kubelet stand-in.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"example.com/surrogate-operator/internal/store/storetest"
	"example.com/surrogate-operator/test/kubelet"
)

const (
	release, namespace = "surrogate-operator", "surrogate-system"
	// User is the operator's name at the API server.
	User = "system:serviceaccount:" + namespace + ":" + release
)

// Options say where things are, by absolute paths.
type Options struct {
	// Chart is the operator's chart.
	Chart string
	// Bin holds manager, and the programs that pods run.
	Bin string
	// Dir is an existing folder for kubeconfigs and logs.
	Dir string
	// NoOperator leaves it to the caller to start one.
	NoOperator bool
}

// Sandbox has the buckets "runs" and "models", and a Secret "s3" for them in the default namespace.
type Sandbox struct {
	Plane   *Plane
	Store   *storetest.Server
	Kubelet *kubelet.Kubelet
	// Clientset is an administrator's.
	Clientset kubernetes.Interface
	// Kubeconfig is the path of the operator's.
	Kubeconfig string
	// Env points kubectl, helm, surrogate and mc (as the alias "store") at the sandbox.
	Env []string

	options Options
	stops   []func() error
}

// Start returns once manifests can be applied. It leaves nothing running if it fails.
func Start(ctx context.Context, o Options) (*Sandbox, error) {
	s := &Sandbox{options: o, Kubeconfig: filepath.Join(o.Dir, "operator.kubeconfig")}
	for _, step := range []func(context.Context) error{s.startStore, s.startCluster, s.install, s.startOperator} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, s.Stop())
		}
	}
	return s, nil
}

// Stop ends every process, and removes the cluster's and the store's data.
func (s *Sandbox) Stop() error {
	var errs []error
	for _, stop := range slices.Backward(s.stops) {
		errs = append(errs, stop())
	}
	return errors.Join(errs...)
}

// Environ is this process's environment with the given variables added, and with none of the
// user's own settings for AWS, Helm or mc, which could lead a command out of the sandbox.
func Environ(variables ...string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		prefix, _, _ := strings.Cut(v, "_")
		return prefix == "AWS" || prefix == "HELM" || prefix == "MC"
	}), variables...)
}

// Run runs a command in Environ(variables...), and returns all that it printed. An error has that too.
func Run(ctx context.Context, variables []string, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdin = Environ(variables...), strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return string(output), err
}

func (s *Sandbox) startStore(ctx context.Context) (err error) {
	if s.Store, err = storetest.StartMinIO(); err != nil {
		return err
	}
	s.stops = append(s.stops, func() error { s.Store.Stop(); return nil })
	s.Env = append(s.Env,
		"AWS_ENDPOINT_URL="+s.Store.Endpoint, "AWS_ACCESS_KEY_ID="+s.Store.AccessKey,
		"AWS_SECRET_ACCESS_KEY="+s.Store.SecretKey,
		"MC_CONFIG_DIR="+filepath.Join(s.options.Dir, "mc"), "MC_HOST_store="+s.Store.Alias())
	for _, bucket := range []string{"runs", "models"} {
		if _, _, err := s.Store.MakeBucket(ctx, bucket); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) startCluster(ctx context.Context) (err error) {
	if s.Plane, err = StartPlane(s.options.Dir); err != nil {
		return err
	}
	s.stops = append(s.stops, s.Plane.Stop)
	s.Env = append(s.Env, "KUBECONFIG="+s.Plane.Kubeconfig, "KUBECACHEDIR="+filepath.Join(s.options.Dir, "kubectl"))
	if s.Clientset, err = kubernetes.NewForConfig(s.Plane.Config); err != nil {
		return err
	}

	s.Kubelet = kubelet.New(s.Clientset, kubelet.Options{Bin: s.options.Bin, Dir: s.options.Dir})
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan error, 1)
	go func() { done <- s.Kubelet.Run(ctx) }()
	s.stops = append(s.stops, sync.OnceValue(func() error { cancel(); return <-done }))

	config, err := clientcmd.LoadFromFile(s.Plane.Kubeconfig)
	if err != nil {
		return err
	}
	for _, auth := range config.AuthInfos {
		auth.Impersonate = User
	}
	return clientcmd.WriteToFile(*config, s.Kubeconfig)
}

func (s *Sandbox) install(ctx context.Context) error {
	// The operator runs as a process, so its Deployment has no replicas.
	chart := s.options.Chart
	for _, args := range [][]string{
		{"helm", "install", release, chart, "--namespace", namespace, "--create-namespace", "--set", "replicas=0"},
		{"kubectl", "wait", "crd", "--all", "--for", "condition=Established", "--timeout", "2m"},
	} {
		if _, err := Run(ctx, s.Env, "", args...); err != nil {
			return err
		}
	}
	secret := corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "s3"}, Data: s.Store.Secret()}
	_, err := s.Clientset.CoreV1().Secrets(metav1.NamespaceDefault).Create(ctx, &secret, metav1.CreateOptions{})
	return err
}

func (s *Sandbox) startOperator(context.Context) error {
	if s.options.NoOperator {
		return nil
	}
	log, err := os.Create(s.OperatorLog())
	if err != nil {
		return err
	}
	defer log.Close()
	operator, err := s.StartManager(Environ(), log)
	if err == nil {
		s.stops = append(s.stops, func() error { operator.Kill(); return nil })
	}
	return err
}

// OperatorLog is the path of the operator's log.
func (s *Sandbox) OperatorLog() string { return filepath.Join(s.options.Dir, "operator.log") }

// Process is a running manager.
type Process struct {
	*os.Process
	// Kill ends it with SIGKILL, and waits for that.
	Kill func()
}

// StartManager runs an operator with just this environment. The caller must kill it.
func (s *Sandbox) StartManager(env []string, logs io.Writer, flags ...string) (Process, error) {
	cmd := exec.Command(filepath.Join(s.options.Bin, "manager"), append([]string{
		"--kubeconfig=" + s.Kubeconfig, "--image=stand-in", "--metrics-bind-address=0", "--health-probe-bind-address=0",
	}, flags...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{}, env...), logs, logs // A nil Env would inherit ours.
	if err := cmd.Start(); err != nil {
		return Process{}, err
	}
	return Process{Process: cmd.Process, Kill: sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
	})}, nil
}
