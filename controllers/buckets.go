package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get

// buckets reaches a tenant's store with that tenant's own access.
type buckets struct {
	live      client.Reader
	connector *store.Connector
	// identity is the operator's own, which it lends to trusted namespaces only.
	identity store.Access
	trusted  []string
}

func newBuckets(live client.Reader, options Options) (*buckets, error) {
	b := &buckets{
		live: live,
		connector: &store.Connector{
			Guard: store.Guard{Endpoints: options.AllowedEndpoints}, Timeout: options.StoreTimeout,
		},
		trusted: options.WorkloadIdentityNamespaces,
	}
	err := b.connector.Guard.Validate()
	if err != nil || len(b.trusted) == 0 {
		return b, err
	}
	if b.identity, err = store.WorkloadIdentity(); err != nil {
		return nil, fmt.Errorf("workload identity is allowed in %v, but the operator has none: %w", b.trusted, err)
	}
	return b, nil
}

func location(b v1alpha1.Bucket) store.Location {
	return store.Location{URL: b.URL, Endpoint: b.Endpoint, Region: b.Region}
}

// usesIdentity reports whether a bucket with this Secret is reached by workload identity.
func (b *buckets) usesIdentity(namespace string, secret *v1alpha1.Reference) bool {
	return secret == nil && slices.Contains(b.trusted, namespace)
}

func (b *buckets) open(ctx context.Context, namespace string, bucket v1alpha1.Bucket) (store.Store, error) {
	var access store.Access
	if b.usesIdentity(namespace, bucket.SecretRef) {
		access = b.identity
	} else if ref := bucket.SecretRef; ref != nil {
		var secret corev1.Secret
		err := b.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, &secret)
		if apierrors.IsNotFound(err) {
			return nil, &lifecycle.Obstacle{
				Reason: v1alpha1.ReasonSecretNotFound,
				Message: fmt.Sprintf("there is no Secret %s in namespace %s; "+
					"create it with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", ref.Name, namespace),
			}
		}
		if err == nil {
			access, err = store.FromSecret(secret.Data)
		}
		if err != nil {
			return nil, fmt.Errorf("the Secret %s: %w", ref.Name, err)
		}
	}
	return b.connector.Connect(location(bucket), access)
}

// list returns a SampleSet's files, which may be none.
func (b *buckets) list(ctx context.Context, set *v1alpha1.SampleSet) (request.Listing, error) {
	source := set.Spec.Source
	bucket, err := b.open(ctx, set.Namespace, source.Bucket)
	if err != nil {
		return request.Listing{}, err
	}
	from := request.Source{Location: location(source.Bucket), Include: source.Include, Exclude: source.Exclude}
	return request.List(ctx, bucket, from, set.Spec.Samples)
}

func noSamples(set *v1alpha1.SampleSet) *lifecycle.Obstacle {
	source := set.Spec.Source
	message := source.URL + " holds no file of a known format; " +
		"upload some, correct the SampleSet's url, or name the files in include"
	switch {
	case strings.Contains(source.URL, "*"):
		message = source.URL + " matches no file, since a url is no pattern; " +
			"give the folder as url, and the pattern in include"
	case len(source.Exclude) > 0:
		message = fmt.Sprintf("%s holds no sample file that %q leaves; "+
			"upload some, or correct the SampleSet's url, include or exclude", source.URL, source.Exclude)
	case len(source.Include) > 0:
		message = fmt.Sprintf("%s holds no file that matches %q, where only ** crosses folders; "+
			"upload some, or correct the SampleSet's url or include", source.URL, source.Include)
	}
	return &lifecycle.Obstacle{Reason: v1alpha1.ReasonNoSamples, Message: message, Lasting: true}
}

// asObstacle puts an error as the user should hear of it.
// It returns that of a conflict, which only calls for a fresh look.
func asObstacle(err error) (*lifecycle.Obstacle, error) {
	if err == nil || isStale(err) {
		return nil, err
	}
	if obstacle, ok := errors.AsType[*lifecycle.Obstacle](err); ok {
		return obstacle, nil
	}
	if bad, ok := errors.AsType[*fault.Error](err); ok {
		return &lifecycle.Obstacle{Reason: string(bad.Reason), Message: err.Error(), Lasting: true}, nil
	}
	reason := store.ReasonOf(err)
	lasting := reason == store.InvalidLocation || reason == store.EndpointRefused || reason == store.TooLarge
	name := cmp.Or(string(reason), v1alpha1.ReasonOperatorError)
	return &lifecycle.Obstacle{Reason: name, Message: err.Error(), Lasting: lasting}, nil
}
