// Package loopback runs what the operator needs around it, as processes with no
// privileges: a control plane, MinIO and the kubelet stand-in.
package loopback

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"example.com/surrogate-operator/internal/store/storetest"
	"example.com/surrogate-operator/test/controlplane"
	"example.com/surrogate-operator/test/kubelet"
)

// Options are absolute paths, but for User.
type Options struct {
	// Bin holds manager, and the programs that pods run.
	Bin string
	// Dir is an existing folder for kubeconfigs and logs.
	Dir string
	// CRDs lists the folders of those to install.
	CRDs []string
	// User is the operator's name at the API server. It starts with no rights.
	User string
}

// Cluster has one node and a store, and as yet no operator.
type Cluster struct {
	Plane   *controlplane.Plane
	Store   *storetest.Server
	Kubelet *kubelet.Kubelet
	// Clientset is an administrator's.
	Clientset kubernetes.Interface
	// Kubeconfig is the path of the operator's.
	Kubeconfig string

	bin   string
	stops []func() error
}

// Start leaves nothing running if it fails.
func Start(o Options) (*Cluster, error) {
	c := &Cluster{Kubeconfig: filepath.Join(o.Dir, "operator.kubeconfig"), bin: o.Bin}
	if err := c.start(o); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Stop ends what Start started, and removes the cluster's and the store's data.
func (c *Cluster) Stop() error {
	var errs []error
	for _, stop := range slices.Backward(c.stops) {
		errs = append(errs, stop())
	}
	return errors.Join(errs...)
}

func (c *Cluster) start(o Options) (err error) {
	if c.Store, err = storetest.StartMinIO(); err != nil {
		return err
	}
	c.stops = append(c.stops, func() error { c.Store.Stop(); return nil })
	if c.Plane, err = controlplane.Start(o.Dir, o.CRDs...); err != nil {
		return err
	}
	c.stops = append(c.stops, c.Plane.Stop)
	if c.Clientset, err = kubernetes.NewForConfig(c.Plane.Config); err != nil {
		return err
	}

	c.Kubelet = kubelet.New(c.Clientset, kubelet.Options{Bin: o.Bin, Dir: o.Dir})
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- c.Kubelet.Run(ctx) }()
	c.stops = append(c.stops, sync.OnceValue(func() error { cancel(); return <-done }))

	config, err := clientcmd.LoadFromFile(c.Plane.Kubeconfig)
	if err != nil {
		return err
	}
	for _, auth := range config.AuthInfos {
		auth.Impersonate = o.User
	}
	return clientcmd.WriteToFile(*config, c.Kubeconfig)
}

// Process is a running manager.
type Process struct {
	*os.Process
	// Kill ends it with SIGKILL, and waits for that.
	Kill func()
}

// StartManager runs the operator with just this environment. The caller must kill it.
func (c *Cluster) StartManager(env []string, logs io.Writer, flags ...string) (Process, error) {
	cmd := exec.Command(filepath.Join(c.bin, "manager"), append([]string{
		"--kubeconfig=" + c.Kubeconfig, "--image=stand-in", "--metrics-bind-address=0", "--health-probe-bind-address=0",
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
