package plugin

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
)

// patience is how long an operator may take to answer before the user is told.
const patience = 10 * time.Second

// liveness is what is known of the operator. It writes nothing while nothing changes, so old status tells nothing.
type liveness int

const (
	unasked liveness = iota
	answers
	silent
)

// request sets annotations to a new token, which it returns. The operator echoes that in status.
func (c *cluster) request(ctx context.Context, object client.Object, annotations ...string) (string, error) {
	token, patch := time.Now().UTC().Format(time.RFC3339Nano), client.MergeFrom(object.DeepCopyObject().(client.Object))
	meta := metav1.ObjectMeta{Annotations: object.GetAnnotations()}
	for _, name := range annotations {
		metav1.SetMetaDataAnnotation(&meta, name, token)
	}
	object.SetAnnotations(meta.Annotations)
	return token, c.objects.Patch(ctx, object, patch, client.FieldOwner("kubectl-surrogate"))
}

// ping asks the operator to list a SampleSet's files now, which starts nothing that its next poll would not.
// A user who may not annotate the SampleSet cannot ask.
func (c *cluster) ping(
	ctx context.Context, s *v1alpha1.Surrogate, set *v1alpha1.SampleSet, timeout time.Duration,
) liveness {
	before := set.Status.LastHandledReconcileAt
	if _, err := c.request(ctx, set, v1alpha1.ReconcileAnnotation); err != nil {
		return unasked
	}
	err := wait.PollUntilContextTimeout(ctx, pollEvery/5, timeout, false, func(ctx context.Context) (bool, error) {
		fresh, err := c.sampleSet(ctx, s)
		if err == nil {
			*set = *fresh
		}
		return set.Status.LastHandledReconcileAt != before, nil // the echo may be of someone else's later request
	})
	if err != nil {
		return silent
	}
	return answers
}

func noAnswer(s *v1alpha1.Surrogate, waited time.Duration) finding {
	return finding{
		reason:  "NoOperator",
		message: fmt.Sprintf("no operator has answered in %s, so any status below may be old", waited),
		remedy: "Check that the operator runs, and watches namespace " + s.Namespace +
			". A store that hangs can also delay it.",
	}
}
