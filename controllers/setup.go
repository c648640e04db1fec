// Package controllers holds the reconcilers of SampleSet, Surrogate and Campaign.
// They observe and act; package lifecycle decides. They never read sample data.
package controllers

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
)

// Options are the administrator's settings.
type Options struct {
	// Image runs the trainers and the servers.
	Image            string
	ImagePullPolicy  corev1.PullPolicy
	ImagePullSecrets []string
	// PodEnv is added to the environment of those pods.
	PodEnv []corev1.EnvVar
	// Namespace, if set, is the only one watched.
	Namespace string
	// ClusterID marks the artifacts that this cluster owns.
	// The default is the UID of Namespace, or else of kube-system.
	ClusterID string
	// MaxConcurrentJobs caps the unfinished Jobs. Zero is no cap.
	MaxConcurrentJobs int
	// DisableCampaigns has every Campaign refused.
	DisableCampaigns bool
	// AllowedEndpoints, if set, are the only stores that may be named.
	AllowedEndpoints []string
	// StoreTimeout is the longest that a store may be silent.
	StoreTimeout time.Duration
	// WorkloadIdentityNamespaces are where a bucket with no Secret is reached
	// by the operator as itself, and by pods as WorkloadIdentityServiceAccount.
	WorkloadIdentityNamespaces     []string
	WorkloadIdentityServiceAccount string
	// Metrics is where the Surrogates' metrics are registered.
	Metrics prometheus.Registerer
}

const (
	// workers is far above endpointSlots, so that dead endpoints leave workers for the living.
	workers = 128
	// endpointSlots is how many reconciles of one kind may talk to one endpoint at a time.
	endpointSlots = 8
	// observeTimeout ends a reading that a store keeps alive byte by byte, in time for status to say so.
	observeTimeout   = 10 * time.Minute
	reconcileTimeout = observeTimeout + 5*time.Minute
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// NewManager returns a manager that runs the reconcilers. It sets the scheme and the cache of base.
func NewManager(
	ctx context.Context, config *rest.Config, base manager.Options, options Options,
) (manager.Manager, error) {
	switch {
	case options.Image == "":
		return nil, errors.New("--image is required: it runs the trainers and the servers")
	case options.MaxConcurrentJobs < 0:
		return nil, errors.New("--max-concurrent-jobs must not be negative")
	case strings.Contains(options.ClusterID, "#"):
		return nil, errors.New("--cluster-id must not contain #, which sets off the number of a hand-over")
	}
	scheme, err := NewScheme()
	if err != nil {
		return nil, err
	}
	base.Scheme, base.Cache = scheme, cacheOptions(options.Namespace)
	mgr, err := manager.New(config, base)
	if err != nil {
		return nil, err
	}
	if options.ClusterID == "" {
		if options.ClusterID, err = clusterID(ctx, mgr.GetAPIReader(), options.Namespace); err != nil {
			return nil, err
		}
	}
	buckets, err := newBuckets(mgr.GetAPIReader(), options)
	if err != nil {
		return nil, err
	}
	if err := indexReferences(ctx, mgr.GetFieldIndexer()); err != nil {
		return nil, err
	}
	if err := addSampleSetReconciler(mgr, buckets); err != nil {
		return nil, err
	}
	if err := addCampaignReconciler(ctx, mgr, buckets, options); err != nil {
		return nil, err
	}
	return mgr, addSurrogateReconciler(ctx, mgr, buckets, options)
}

func clusterID(ctx context.Context, live client.Reader, namespace string) (string, error) {
	if namespace == "" {
		namespace = metav1.NamespaceSystem
	}
	var ns corev1.Namespace
	if err := live.Get(ctx, client.ObjectKey{Name: namespace}, &ns); err != nil {
		return "", fmt.Errorf("taking the cluster's ID from a namespace: %w", err)
	}
	return string(ns.UID), nil
}

// reconciler is what each kind's reconciler works with.
type reconciler struct {
	// client reads from the cache, and live from the API server.
	client   client.Client
	live     client.Reader
	recorder events.EventRecorder
	buckets  *buckets
	// endpoints is this kind's own.
	endpoints *gate
}

func newReconciler(mgr manager.Manager, buckets *buckets) reconciler {
	return reconciler{
		client: mgr.GetClient(), live: mgr.GetAPIReader(), recorder: mgr.GetEventRecorder(eventSource),
		buckets: buckets, endpoints: newGate(endpointSlots),
	}
}

func controllerOptions() controller.Options {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, time.Minute)
	return controller.Options{
		MaxConcurrentReconciles: workers,
		ReconciliationTimeout:   reconcileTimeout,
		RateLimiter:             backoff,
	}
}

// editedByUser passes the changes that are not the operator's own.
var editedByUser = predicate.Or[client.Object](predicate.GenerationChangedPredicate{},
	predicate.AnnotationChangedPredicate{})

const eventSource = v1alpha1.ManagedBy
