package controllers

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
)

// atWork reports whether a Campaign will add runs with no help.
func atWork(c *v1alpha1.Campaign) bool {
	return c.DeletionTimestamp == nil && c.Status.Reason == "" &&
		!meta.IsStatusConditionTrue(c.Status.Conditions, v1alpha1.Stalled)
}

// surrogateOf returns a Campaign's from the cache. It has no name if there is none.
func surrogateOf(ctx context.Context, cache client.Reader, c *v1alpha1.Campaign) (s v1alpha1.Surrogate) {
	_ = cache.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: c.Spec.SurrogateRef.Name}, &s,
		client.UnsafeDisableDeepCopy)
	return s
}

// feeder names a Campaign that is adding runs to a SampleSet, if any is.
func feeder(ctx context.Context, cache client.Reader, set *v1alpha1.SampleSet) (name string) {
	for _, c := range campaignsOf(ctx, cache, set) {
		if (name == "" || c.Name < name) && atWork(c) {
			name = c.Name
		}
	}
	return name
}

// watchCampaigns has the object that fed names reconciled whenever a Campaign starts or stops work.
func watchCampaigns(b *builder.Builder, cache client.Reader, fed func(v1alpha1.Surrogate) string) *builder.Builder {
	toFed := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, c client.Object) []reconcile.Request {
		if name := fed(surrogateOf(ctx, cache, c.(*v1alpha1.Campaign))); name != "" {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: c.GetNamespace(), Name: name}}}
		}
		return nil
	})
	feedChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		was, is := e.ObjectOld.(*v1alpha1.Campaign), e.ObjectNew.(*v1alpha1.Campaign)
		return atWork(was) != atWork(is) || was.Status.URL != is.Status.URL
	}}
	return b.Watches(&v1alpha1.Campaign{}, toFed, builder.WithPredicates(feedChanged))
}
