// Package rig is where the operator is tested and measured: a sandbox with
// tenants of its own, who reach their store through proxies that can misbehave.
package rig

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/store/storetest"
	"example.com/surrogate-operator/test/sandbox"
)

// User is the operator's name at the API server.
const User = sandbox.User

// Rig is shared by the tests of one package.
type Rig struct {
	*sandbox.Sandbox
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

// New starts a rig that can run the manager program, and stops it when the test ends.
func New(t testing.TB) *Rig {
	t.Helper()
	r, err := Start("surrogate", "manager")
	Must(t, err)
	t.Cleanup(r.Stop)
	return r
}

// Stop ends every process and removes its files.
func (r *Rig) Stop() {
	if r.Sandbox != nil {
		_ = r.Sandbox.Stop()
	}
	_ = os.RemoveAll(r.dir)
}

// With returns a rig whose tenants have their buckets in another store.
func (r *Rig) With(store *storetest.Server) *Rig {
	other, box := *r, *r.Sandbox
	other.Sandbox, box.Store = &box, store
	return &other
}

func repository(path string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", path)
}

func (r *Rig) start(programs []string) error {
	for _, program := range programs {
		_, err := sandbox.Run(context.Background(), nil, "", "go", "build", "-o", r.dir, repository("cmd/"+program))
		if err != nil {
			return err
		}
	}
	err := v1alpha1.AddToScheme(scheme.Scheme)
	if err != nil {
		return err
	}
	r.Sandbox, err = sandbox.Start(context.Background(), sandbox.Options{
		Chart: repository("charts/surrogate-operator"), Bin: r.dir, Dir: r.dir, NoOperator: true,
	})
	if err != nil {
		return err
	}
	r.Client, err = client.New(r.Plane.Config, client.Options{})
	return err
}

// Manager starts the manager program, which the rig must have built. It is killed when the test ends.
func (r *Rig) Manager(t testing.TB, logs io.Writer, flags ...string) sandbox.Process {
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
