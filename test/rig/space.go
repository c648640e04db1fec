package rig

import (
	"context"
	"path"
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/internal/store/storetest"
)

// Space is one test's restricted namespace and its bucket, in a sandbox or in a real cluster.
type Space struct {
	T         testing.TB
	Namespace string
	// Bucket has the namespace's name, and its keys are in the Secret "s3". It is reached with no proxy.
	Bucket store.Store
	// Patience is how long a wait lasts. The default allows for a busy machine.
	Patience time.Duration

	client client.Client
}

// Restricted returns a namespace that enforces that Pod Security level.
func Restricted(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
}

// NewSpace creates one, with an empty bucket.
func NewSpace(t testing.TB, cluster client.Client, server *storetest.Server) *Space {
	bucket, location := server.Bucket(t)
	s := &Space{T: t, Namespace: path.Base(location.URL), Bucket: bucket, Patience: 3 * time.Minute, client: cluster}
	s.Create(Restricted(s.Namespace), &corev1.Secret{ObjectMeta: s.Meta("s3"), Data: server.Secret()})
	return s
}

// Meta names an object in the namespace.
func (s *Space) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.Namespace, Name: name}
}

// Put stores an object in the bucket.
func (s *Space) Put(key string, data []byte) {
	s.T.Helper()
	Must(s.T, s.Bucket.Put(context.Background(), key, data, store.Condition{}))
}

// Create creates objects.
func (s *Space) Create(objects ...client.Object) {
	s.T.Helper()
	for _, object := range objects {
		Must(s.T, s.client.Create(context.Background(), object))
	}
}

// Delete deletes an object, and leaves what it owns to the garbage collector. It reports whether the object existed.
func (s *Space) Delete(object client.Object) bool {
	s.T.Helper()
	err := s.client.Delete(context.Background(), object, client.PropagationPolicy(metav1.DeletePropagationBackground))
	Must(s.T, client.IgnoreNotFound(err))
	return err == nil
}

// Get reads an object anew, and reports whether it exists.
func (s *Space) Get(object client.Object) bool {
	s.T.Helper()
	// Decoding over the old value would keep the fields that are gone.
	old := reflect.ValueOf(object).Elem()
	fresh := reflect.New(old.Type())
	err := s.client.Get(context.Background(), client.ObjectKeyFromObject(object), fresh.Interface().(client.Object))
	Must(s.T, client.IgnoreNotFound(err))
	if err == nil {
		old.Set(fresh.Elem())
	}
	return err == nil
}

// update reads an object anew, changes it and writes it.
func (s *Space) update(object client.Object, change func()) {
	s.T.Helper()
	Must(s.T, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		s.Get(object)
		change()
		return s.client.Update(context.Background(), object)
	}))
}

// Until returns once done does. Before each call it reads some objects anew, and it shows them if it gives up.
func (s *Space) Until(what string, done func() bool, watched ...client.Object) {
	s.T.Helper()
	for deadline := time.Now().Add(s.Patience); ; time.Sleep(50 * time.Millisecond) {
		for _, object := range watched {
			s.Get(object)
			object.SetManagedFields(nil)
		}
		if done() {
			return
		}
		if time.Now().After(deadline) {
			shown, _ := yaml.Marshal(watched)
			s.T.Fatalf("waited in vain for %s\n%s", what, shown)
		}
	}
}

// condition returns one of an object's, or an empty one if it is not of the object's present generation.
func condition(object client.Object, conditions []metav1.Condition, kind string) metav1.Condition {
	if c := meta.FindStatusCondition(conditions, kind); c != nil && c.ObservedGeneration == object.GetGeneration() {
		return *c
	}
	return metav1.Condition{}
}
