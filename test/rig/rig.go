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
	"testing"

	"github.com/go-logr/logr"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/test/loopback"
)

// User is the operator's name at the API server.
const User = "operator"

// Rig is shared by the tests of one package.
type Rig struct {
	// Cluster gives the operator the generated role, and no other right.
	*loopback.Cluster
	// Client is an administrator's.
	Client client.Client

	dir string
}

// Start builds the named programs of cmd/, and starts everything but the operator.
func Start(programs ...string) (*Rig, error) {
	log.SetLogger(logr.Discard())
	dir, err := os.MkdirTemp("", "rig")
	if err != nil {
		return nil, err
	}
	r := &Rig{dir: dir}
	if err := r.start(programs); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

// Stop ends every process and removes its files.
func (r *Rig) Stop() {
	if r.Cluster != nil {
		_ = r.Cluster.Stop()
	}
	_ = os.RemoveAll(r.dir)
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
	err := v1alpha1.AddToScheme(scheme.Scheme)
	if err != nil {
		return err
	}
	if r.Cluster, err = loopback.Start(loopback.Options{Bin: r.dir, Dir: r.dir, CRDs: []string{repository("config/crd/bases")}, User: User}); err != nil {
		return err
	}
	if r.Client, err = client.New(r.Plane.Config, client.Options{}); err != nil {
		return err
	}
	return r.authorize(context.Background())
}

// authorize gives the operator's role to User.
func (r *Rig) authorize(ctx context.Context) error {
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
	return errors.Join(r.Client.Create(ctx, role), r.Client.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: User},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: User}},
	}))
}

// Manager starts the manager program, which Start must have built. It is killed when the test ends.
func (r *Rig) Manager(t testing.TB, logs io.Writer, flags ...string) loopback.Process {
	process, err := r.StartManager([]string{"GOMEMLIMIT=" + os.Getenv("GOMEMLIMIT")}, logs, flags...)
	Must(t, err)
	t.Cleanup(process.Kill)
	return process
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
