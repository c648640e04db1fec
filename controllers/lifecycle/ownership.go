package lifecycle

import (
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
)

// claim is a cluster's right to write to a folder, spelt CLUSTER#TURN. The later turn
// wins, so that an annotation left in a former owner cannot take the folder back.
type claim struct {
	cluster string
	turn    int
}

// parseClaim gives a bare cluster ID the implied turn.
func parseClaim(text string, implied int) claim {
	cluster, number, _ := strings.Cut(text, "#")
	if turn, err := strconv.Atoi(number); err == nil {
		return claim{cluster, turn}
	}
	return claim{text, implied}
}

func (c claim) spell(implied int) string {
	if c.turn == implied {
		return c.cluster
	}
	return fmt.Sprintf("%s#%d", c.cluster, c.turn)
}

// The turns that go without saying: in the ledger, that of the first to write; in the annotation, the first hand-over.
const (
	firstOwner    = 0
	firstHandOver = 1
)

// holder is the claim that is held or, if that is empty or the object's annotation outranks it, this cluster's.
func holder(spelt string, object metav1.Object, cluster string) claim {
	held := parseClaim(spelt, firstOwner)
	asked := parseClaim(object.GetAnnotations()[v1alpha1.OwnerAnnotation], firstHandOver)
	if asked.cluster == cluster && asked.turn > held.turn {
		return asked
	}
	if held.cluster == "" {
		held.cluster = cluster
	}
	return held
}

func (o Observation) owner() claim { return holder(o.Folder.Ledger.Owner, o.Surrogate, o.Cluster) }

// owns reports whether this cluster may write to the folder.
func (o Observation) owns() bool { return o.owner().cluster == o.Cluster }

func (o Observation) notOwner() condition {
	owner := o.owner()
	c := no(v1alpha1.ReasonNotOwner, fmt.Sprintf(
		"cluster %s owns these artifacts, so this one only reads them; to take them over, set the annotation %s=%s",
		owner.cluster, v1alpha1.OwnerAnnotation, claim{o.Cluster, owner.turn + 1}.spell(firstHandOver)))
	t := o.Folder.Ledger.Training
	c.lasting = t == nil || t.Revision != o.Wanted ||
		t.Failure != nil && t.Failure.Revision == o.Wanted && !t.Failure.Transient
	return c
}

// pinWarning says, in a cluster that only reads, that it cannot keep what it has pinned.
func (o Observation) pinWarning() string {
	if o.owns() {
		return ""
	}
	return ", but its owner may prune it unless it is pinned there too; " + o.notOwner().message
}
