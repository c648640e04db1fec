// Package rig is where the operator is tested and measured: a control plane, MinIO
// behind proxies that can misbehave, and the real trainer, run by the kubelet stand-in.
package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/store/storetest"
	"example.com/surrogate-operator/test/controlplane"
	"example.com/surrogate-operator/test/kubelet"
)

// User is the operator's name at the API server.
const User = "operator"

// Rig is shared by the tests of one package.
type Rig struct {
	// Client is an administrator's.
	Client  client.Client
	Store   *storetest.Server
	Kubelet *kubelet.Kubelet
	// Kubeconfig is the path of the operator's, which has the generated role and no other right.
	Kubeconfig string

	dir   string
	stops []func()
}

// Start builds the named programs of cmd/, and starts everything but the operator.
func Start(programs ...string) (*Rig, error) {
	log.SetLogger(logr.Discard())
	dir, err := os.MkdirTemp("", "rig")
	if err != nil {
		return nil, err
	}
	r := &Rig{dir: dir, stops: []func(){func() { _ = os.RemoveAll(dir) }}}
	if err := r.start(programs); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

// Stop ends every process and removes its files.
func (r *Rig) Stop() {
	for _, stop := range slices.Backward(r.stops) {
		stop()
	}
}

func repository(path string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", path)
}

func (r *Rig) start(programs []string) error {
	for _, program := range programs {
		if output, err := exec.Command("go", "build", "-o", r.dir, repository("cmd/"+program)).CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", program, err, output)
		}
	}
	var err error
	if r.Store, err = storetest.StartMinIO(); err != nil {
		return err
	}
	r.stops = append(r.stops, r.Store.Stop)
	plane, err := controlplane.Start(r.dir, repository("config/crd/bases"))
	if err != nil {
		return err
	}
	r.stops = append(r.stops, func() { _ = plane.Stop() })

	if err := v1alpha1.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	if r.Client, err = client.New(plane.Config, client.Options{}); err != nil {
		return err
	}
	clientset, err := kubernetes.NewForConfig(plane.Config)
	if err != nil {
		return err
	}
	r.Kubelet = kubelet.New(clientset, kubelet.Options{Bin: r.dir, Dir: r.dir})
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = r.Kubelet.Run(ctx) })
	r.stops = append(r.stops, func() { cancel(); running.Wait() })
	return r.authorize(ctx, plane.Kubeconfig)
}

// authorize gives the operator's role to User, and writes that user's kubeconfig.
func (r *Rig) authorize(ctx context.Context, admin string) error {
	file, err := os.Open(repository("config/rbac/role.yaml"))
	if err != nil {
		return err
	}
	defer file.Close()
	role := &rbacv1.ClusterRole{}
	for documents := yaml.NewYAMLToJSONDecoder(file); len(role.Rules) == 0; {
		if err := documents.Decode(role); err != nil {
			return err
		}
	}
	config, err := clientcmd.LoadFromFile(admin)
	if err != nil {
		return err
	}
	for _, auth := range config.AuthInfos {
		auth.Impersonate = User
	}
	r.Kubeconfig = filepath.Join(r.dir, "operator.kubeconfig")
	return errors.Join(r.Client.Create(ctx, role), clientcmd.WriteToFile(*config, r.Kubeconfig), r.Client.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: User},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: User}},
	}))
}

// Process is a running manager.
type Process struct {
	*os.Process
	// Kill ends it with SIGKILL, and waits for that.
	Kill func()
}

// Manager starts the manager program, which Start must have built. It is killed when the test ends.
func (r *Rig) Manager(t testing.TB, logs io.Writer, flags ...string) Process {
	cmd := exec.Command(filepath.Join(r.dir, "manager"), append([]string{
		"--kubeconfig=" + r.Kubeconfig, "--image=stand-in", "--metrics-bind-address=0", "--health-probe-bind-address=0",
	}, flags...)...)
	cmd.Env, cmd.Stderr = []string{"GOMEMLIMIT=" + os.Getenv("GOMEMLIMIT")}, logs
	Must(t, cmd.Start())
	kill := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // reports the kill
	})
	t.Cleanup(kill)
	return Process{Process: cmd.Process, Kill: kill}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
