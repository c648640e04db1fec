// Package sandbox runs the whole product on loopback, with no container runtime and no privileges:
// a control plane, MinIO, the operator with the chart's own permissions, and the kubelet stand-in.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/test/loopback"
)

const release, namespace = "surrogate-operator", "surrogate-system"

// Options are absolute paths.
type Options struct {
	// Chart is the operator's chart.
	Chart string
	// Bin holds manager and surrogate.
	Bin string
	// Dir is an existing folder for kubeconfigs and logs.
	Dir string
}

// Sandbox has the buckets "runs" and "models", and a Secret "s3" for them in the default namespace.
type Sandbox struct {
	// Env points kubectl, helm, surrogate and mc (as the alias "store") at the sandbox.
	Env []string

	options  Options
	cluster  *loopback.Cluster
	operator loopback.Process
}

// Start returns once manifests can be applied.
func Start(ctx context.Context, o Options) (*Sandbox, error) {
	cluster, err := loopback.Start(loopback.Options{Bin: o.Bin, Dir: o.Dir, User: "system:serviceaccount:" + namespace + ":" + release})
	if err != nil {
		return nil, err
	}
	s := &Sandbox{options: o, cluster: cluster}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Stop ends every process, and removes the cluster's and the store's data.
func (s *Sandbox) Stop() error {
	if s.operator.Process != nil {
		s.operator.Kill()
	}
	return s.cluster.Stop()
}

// Environ is this process's environment with the given variables added, and with none of the
// user's own settings for AWS, Helm or mc, which could lead a command out of the sandbox.
func Environ(variables ...string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		prefix, _, _ := strings.Cut(v, "_")
		return prefix == "AWS" || prefix == "HELM" || prefix == "MC"
	}), variables...)
}

func (s *Sandbox) start(ctx context.Context) error {
	minio := s.cluster.Store
	for _, bucket := range []string{"runs", "models"} {
		if _, _, err := minio.MakeBucket(ctx, bucket); err != nil {
			return err
		}
	}
	s.Env = []string{
		"KUBECONFIG=" + s.cluster.Plane.Kubeconfig,
		"KUBECACHEDIR=" + filepath.Join(s.options.Dir, "kubectl"),
		"AWS_ENDPOINT_URL=" + minio.Endpoint,
		"AWS_ACCESS_KEY_ID=" + minio.AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + minio.SecretKey,
		"MC_CONFIG_DIR=" + filepath.Join(s.options.Dir, "mc"),
		"MC_HOST_store=" + strings.Replace(minio.Endpoint, "//", "//"+minio.AccessKey+":"+minio.SecretKey+"@", 1),
	}

	// The operator runs as a process, so its Deployment has no replicas.
	for _, args := range [][]string{
		{"helm", "install", release, s.options.Chart, "--namespace", namespace, "--create-namespace", "--set", "replicas=0"},
		{"kubectl", "wait", "crd", "--all", "--for", "condition=Established", "--timeout", "2m"},
	} {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Env = Environ(s.Env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, output)
		}
	}
	secret := corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "s3"}, Data: minio.Secret()}
	if _, err := s.cluster.Clientset.CoreV1().Secrets(metav1.NamespaceDefault).Create(ctx, &secret, metav1.CreateOptions{}); err != nil {
		return err
	}
	log, err := os.Create(s.OperatorLog())
	if err != nil {
		return err
	}
	defer log.Close()
	s.operator, err = s.cluster.StartManager(Environ(), log, "--leader-elect=false")
	return err
}

// OperatorLog is the path of the operator's log.
func (s *Sandbox) OperatorLog() string { return filepath.Join(s.options.Dir, "operator.log") }
