package v1alpha1

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Annotations that ask the operator for something.
const (
	// ReconcileAnnotation has the bucket looked at now, whenever its value changes.
	// On a Surrogate it also skips the retrain timers and verifies the artifacts anew.
	ReconcileAnnotation = "surrogate.dev/reconcile-requested-at"
	// RetryAnnotation has a failed training tried again, or an ended Campaign resumed, whenever its value changes.
	RetryAnnotation = "surrogate.dev/retry-requested-at"
	// AcceptAnnotation names a revision to promote although its runs conflict, or it is worse than the current one.
	AcceptAnnotation = "surrogate.dev/accept"
	// OwnerAnnotation hands a Surrogate's artifacts, or a Campaign, to the cluster whose ID is its value.
	// After the first hand-over, the ID is followed by # and the hand-over's number.
	OwnerAnnotation = "surrogate.dev/owner"
)

// Labels of the Jobs, Deployments, Services and pods that the operator makes.
const (
	// NameLabel holds the ShortName of the Surrogate or the Campaign.
	NameLabel = "surrogate.dev/name"
	// RevisionLabel holds the revision that a pod trains or serves.
	RevisionLabel = "surrogate.dev/revision"
	// ManagedByLabel holds ManagedBy.
	ManagedByLabel = "app.kubernetes.io/managed-by"
	// ComponentLabel says what a pod is for.
	ComponentLabel = "app.kubernetes.io/component"
)

// Values of the labels. A component is also the name of its pod's container.
const (
	ManagedBy        = "surrogate-operator"
	TrainerComponent = "trainer"
	ServerComponent  = "server"
)

// A child's name has at most 63 characters, and ends in its component.
const maxShortName = 63 - len("-"+TrainerComponent)

// ShortName stands for an object in labels and in its children's names. It
// is the name itself, unless that is too long, has a dot or starts with a
// digit, none of which a Service's name may.
func ShortName(name string) string { return shorten(name, maxShortName) }

func shorten(name string, limit int) string {
	if len(name) <= limit && name >= "a" && !strings.Contains(name, ".") {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("-%x", sum[:5])
	stem := strings.ReplaceAll(name, ".", "-")
	if stem < "a" {
		stem = "s" + stem
	}
	return stem[:min(len(stem), limit-len(suffix))] + suffix
}

// TrainerName is the name of a Surrogate's Job.
func TrainerName(surrogate string) string { return ShortName(surrogate) + "-" + TrainerComponent }

// ServerName is the name of a Surrogate's Deployment and Service.
func ServerName(surrogate string) string { return ShortName(surrogate) + "-" + ServerComponent }
