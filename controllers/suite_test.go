package controllers

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/test/rig"
)

var shared *rig.Rig

func TestMain(m *testing.M) {
	// The tests mostly wait, so more can run at a time than there are cores.
	_ = flag.Set("test.parallel", "6")
	var err error
	if shared, err = rig.Start("surrogate"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer shared.Stop()
	m.Run()
}

// tenant has operators of its own, which run in this process.
type tenant struct {
	*rig.Tenant
	t *testing.T
	// jobs counts the Jobs that they created, and writes all their requests to the API server but reads.
	jobs, writes atomic.Int64
	// podLists counts their searches for one Surrogate's pods.
	podLists atomic.Int64
	// watches holds the label selector of each resource that they watch.
	watches sync.Map
	// watchDelay holds back what they hear from the API server.
	watchDelay time.Duration
	log        lockedBuffer
	metrics    *prometheus.Registry
	stop       func()
}

func newTenant(t *testing.T) *tenant {
	t.Parallel()
	return serialTenant(t)
}

func serialTenant(t *testing.T) *tenant {
	n := &tenant{Tenant: shared.NewTenant(t), t: t}
	n.Land("a")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(n.log.String())
		}
	})
	return n
}

// start runs one more operator.
func (n *tenant) start(changes ...func(*Options)) {
	n.metrics = prometheus.NewRegistry()
	options := Options{Image: "image:1", Namespace: n.Namespace, Metrics: n.metrics}
	for _, change := range changes {
		change(&options)
	}
	cluster, err := clientcmd.BuildConfigFromFlags("", shared.Kubeconfig)
	rig.Must(n.t, err)
	cluster.QPS = -1
	cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return tap{n, next} })
	ctx, cancel := context.WithCancel(context.Background())
	mgr, err := NewManager(ctx, cluster, manager.Options{
		Metrics:    server.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
		Logger:     logr.FromSlogHandler(slog.NewTextHandler(&n.log, nil)),
	}, options)
	var running sync.WaitGroup
	n.stop = func() { cancel(); running.Wait() }
	n.t.Cleanup(n.stop)
	rig.Must(n.t, err)
	running.Go(func() {
		if err := mgr.Start(ctx); err != nil {
			n.t.Error(err)
		}
	})
}

// apply starts an operator, and gives it the pair.
func (n *tenant) apply(changes ...func(*Options)) {
	n.start(changes...)
	n.Create(n.Set, n.Surrogate)
}

// trained returns a tenant with a model of 40 samples.
func trained(t *testing.T) (*tenant, v1alpha1.Model) {
	n := newTenant(t)
	n.apply()
	return n, n.AwaitModel(40)
}

// held returns a tenant whose first trainer is running, and waits to be released.
func held(t *testing.T) (n *tenant, release func()) {
	n = newTenant(t)
	arrived, release := n.Proxy.Hold()
	n.apply()
	n.AwaitReason(v1alpha1.Training, v1alpha1.ReasonRunning)
	<-arrived
	return n, release
}

// look has the Surrogate reconciled from scratch, and waits for that.
func (n *tenant) look() {
	n.t.Helper()
	token := time.Now().Format(time.RFC3339Nano)
	n.annotate(v1alpha1.ReconcileAnnotation, token)
	n.Await("the echo", func() bool { return n.Surrogate.Status.LastHandledReconcileAt == token })
}

func (n *tenant) annotate(key, value string) {
	n.Edit(func(s *v1alpha1.Surrogate) { metav1.SetMetaDataAnnotation(&s.ObjectMeta, key, value) })
}

func (n *tenant) wantJobs(count int64) {
	n.t.Helper()
	if n.look(); n.jobs.Load() != count {
		n.t.Fatalf("%d Jobs were created, want %d", n.jobs.Load(), count)
	}
}

func (n *tenant) job() *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: n.Meta(v1alpha1.TrainerName(n.Surrogate.Name))}
	n.Get(job)
	return job
}

func (n *tenant) delete(object client.Object) {
	n.t.Helper()
	if !n.Delete(object) {
		n.t.Fatalf("there is no %T %s to delete", object, object.GetName())
	}
}

func (n *tenant) patch(object client.Object, patch string) {
	n.t.Helper()
	rig.Must(n.t, n.Client.Patch(n.t.Context(), object, client.RawPatch(client.Merge.Type(), []byte(patch))))
}

func (n *tenant) patchStatus(object client.Object, status string) {
	n.t.Helper()
	rig.Must(n.t, n.Client.Status().Patch(n.t.Context(), object, client.RawPatch(client.Merge.Type(), []byte(`{"status":`+status+`}`))))
}

// pod waits for a pod with these labels, beside any that are being deleted.
func (n *tenant) pod(labels client.MatchingLabels) *corev1.Pod {
	n.t.Helper()
	var list corev1.PodList
	n.Await("a pod", func() bool {
		rig.Must(n.t, n.Client.List(n.t.Context(), &list, client.InNamespace(n.Namespace), labels))
		list.Items = slices.DeleteFunc(list.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil })
		return len(list.Items) > 0
	})
	return &list.Items[0]
}

func (n *tenant) trainer() *corev1.Pod {
	return n.pod(client.MatchingLabels{batchv1.ControllerUidLabel: string(n.job().UID)})
}

func (n *tenant) events() []corev1.Event {
	var list corev1.EventList
	rig.Must(n.t, n.Client.List(n.t.Context(), &list, client.InNamespace(n.Namespace), client.MatchingFields{"reportingComponent": eventSource}))
	return list.Items
}

func (n *tenant) awaitEvent(kind, reason string) {
	n.t.Helper()
	n.Await("the event "+reason, func() bool {
		return slices.ContainsFunc(n.events(), func(e corev1.Event) bool { return e.Type == kind && e.Reason == reason })
	})
}

// tap sits between an operator and the API server.
type tap struct {
	*tenant
	next http.RoundTripper
}

func (t tap) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(r)
	switch {
	case err != nil:
	case r.Method != http.MethodGet:
		t.writes.Add(1)
		if strings.HasSuffix(r.URL.Path, "/jobs") && response.StatusCode == http.StatusCreated {
			t.jobs.Add(1)
		}
	case r.URL.Query().Has("watch"):
		t.watches.Store(path.Base(r.URL.Path), r.URL.Query().Get("labelSelector"))
		response.Body = delayed{response.Body, t.watchDelay}
	case strings.HasSuffix(r.URL.Path, "/pods") && strings.Contains(r.URL.Query().Get("labelSelector"), v1alpha1.NameLabel):
		t.podLists.Add(1)
	}
	return response, err
}

type delayed struct {
	io.ReadCloser
	delay time.Duration
}

func (d delayed) Read(p []byte) (int, error) {
	defer time.Sleep(d.delay)
	return d.ReadCloser.Read(p)
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
