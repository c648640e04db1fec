package lifecycle

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
)

// ServerPlan is what to do about the servers. The zero value leaves them with the model that they have.
type ServerPlan struct {
	// Remove deletes them.
	Remove bool
	// Model is what they are to answer with.
	Model *v1alpha1.Model
	// Refuted is a digest of the errors that replace the model's refuted bounds.
	// A server reads those when it starts, so a change has to replace it.
	Refuted string
}

// DecideServers is the second half of the decision. It takes the Observation as the Plan left it, carried out or
// not: servers follow only a promotion that was stored, and follow a pin even while nothing can be.
func DecideServers(o Observation) ServerPlan {
	switch {
	case o.Surrogate.Spec.Serving == nil:
		return ServerPlan{Remove: true}
	case o.Spec == "":
		return ServerPlan{}
	case o.Folder == nil:
		// Status may tell of a model in another bucket, if the spec has just been pointed at one that is out of reach.
		if known := o.Surrogate.Status.Current; known != nil && strings.HasPrefix(known.URL, o.Artifacts) {
			return ServerPlan{Model: known, Refuted: o.Servers.Refuted}
		}
		return ServerPlan{}
	}
	current := o.current()
	if current == "" {
		return ServerPlan{}
	}
	plan := ServerPlan{Model: o.model(current)}
	if refuted := o.Folder.Ledger.Revisions[current].Refuted; len(refuted) > 0 {
		plan.Refuted = Digest(refuted)
	}
	return plan
}

func (o Observation) reportServers(status *v1alpha1.SurrogateStatus, conditions writer) {
	servers := o.Servers
	if o.Surrogate.Spec.Serving == nil {
		status.Serving = nil
		conditions.remove(v1alpha1.Serving)
		return
	}
	serving := &v1alpha1.ServingStatus{Address: servers.Address, ReadyReplicas: servers.Ready}
	if servers.RolledOut {
		serving.Revision = v1alpha1.Revision(servers.Revision)
	} else if status.Serving != nil {
		serving.Revision = status.Serving.Revision
	}
	status.Serving = serving

	c := yes(v1alpha1.ReasonRollingOut, "rolling out "+servers.Revision)
	switch {
	case servers.Trouble != nil:
		c.reason, c.message = servers.Trouble.Reason, servers.Trouble.Message
	case servers.Revision == "":
		c.reason, c.message = v1alpha1.ReasonNoModel, "there is no current model to serve"
	case servers.RolledOut && servers.Ready == 0:
		c.reason, c.message = v1alpha1.ReasonScaledToZero, "there are no replicas"
	case servers.RolledOut:
		c.reason = v1alpha1.ReasonAvailable
		c.message = fmt.Sprintf("every replica answers with %s at %s", servers.Revision, servers.Address)
	}
	if servers.Ready == 0 {
		c.status = metav1.ConditionFalse
	} else if serving.Revision != "" && string(serving.Revision) != servers.Revision {
		c.message += fmt.Sprintf("; %s answers meanwhile", serving.Revision)
	}
	conditions.set(v1alpha1.Serving, c)
}
