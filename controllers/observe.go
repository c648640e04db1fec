package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// verifyEvery is how often payloads are hashed even though their ETags stand.
const verifyEvery = 24 * time.Hour

// pass is one reconcile of one Surrogate. Each act that succeeds updates its Observation.
type pass struct {
	*surrogateReconciler
	lifecycle.Observation

	// set is nil if the SampleSet does not exist.
	set  *v1alpha1.SampleSet
	memo *memo
	tell announcer

	deployment appsv1.Deployment
	service    corev1.Service
	policy     networkingv1.NetworkPolicy
	budget     policyv1.PodDisruptionBudget
	folder     artifact.Folder
	// listing is nil if the memo made it needless.
	listing *request.Listing
	streak  *streak
}

// memo spares a reconcile the work of the last. Losing it costs only time.
type memo struct {
	uid     types.UID
	spec    string
	expires time.Time
	// wanted is the revision of the listing whose digest is listed.
	listed, wanted, former string
	revisions              map[string]inspection
	// overwritten is the version of the Surrogate that the last status write replaced.
	overwritten string
	// pruneFailed says that the user has been warned.
	pruneFailed bool
}

// begin returns nil if the Surrogate is gone, or going.
func (r *surrogateReconciler) begin(ctx context.Context, key client.ObjectKey) (*pass, error) {
	s := &v1alpha1.Surrogate{}
	if err := errors.Join(r.capacity.count(ctx), r.client.Get(ctx, key, s)); err != nil || s.DeletionTimestamp != nil {
		return nil, err
	}
	p := &pass{
		surrogateReconciler: r, set: &v1alpha1.SampleSet{},
		tell: announcer{recorder: r.recorder, log: log.FromContext(ctx), object: s},
	}
	p.Observation = lifecycle.Observation{
		Now: time.Now().UTC(), Surrogate: s, Cluster: r.options.ClusterID, Image: r.options.Image,
	}
	p.streak = r.conflicts.begin(key, p.Now)
	err := r.client.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: s.Spec.SampleSetRef.Name}, p.set)
	p.Interval = p.set.Spec.IntervalOrDefault()
	switch {
	case apierrors.IsNotFound(err):
		p.set = nil
	case err != nil:
		return nil, err
	default:
		source, artifacts := p.set.Spec.Source, p.artifacts()
		p.Spec = lifecycle.Digest(request.Spec(v1alpha1.Recipe(p.set, s)), source.URL, source.Endpoint, source.Include,
			artifacts.URL, artifacts.Endpoint)
		p.Artifacts = p.folderLocation().URL
		p.Trainer = lifecycle.Digest(s.Spec.Trainer, source.SecretRef, source.Region, artifacts.SecretRef,
			artifacts.Region)
	}

	kept, _ := r.memos.Load(key)
	p.memo, _ = kept.(*memo)
	// A cache that is behind still shows a request that has been answered.
	if m := p.memo; m == nil || m.uid != s.UID || m.spec != p.Spec || p.Now.After(m.expires) ||
		lifecycle.LookNow(s, s.Status.Progress) && s.ResourceVersion != m.overwritten {
		p.memo = &memo{uid: s.UID, spec: p.Spec, expires: p.Now.Add(verifyEvery)}
		r.memos.Store(key, p.memo)
	}
	return p, nil
}

func (p *pass) key() client.ObjectKey { return client.ObjectKeyFromObject(p.Surrogate) }

func (p *pass) artifacts() v1alpha1.Bucket { return v1alpha1.ArtifactBucket(p.set, p.Surrogate) }

func (p *pass) folderLocation() store.Location {
	return artifact.Locate(location(p.artifacts()), p.Surrogate.Namespace, p.Surrogate.Name)
}

// endpointLane names the stores that this pass talks to.
func (p *pass) endpointLane() string {
	if p.set == nil {
		return "none"
	}
	return p.set.Spec.Source.Endpoint + " " + p.artifacts().Endpoint
}

// urgent tells a pass that has work to do from a mere poll, of which a slow store may have a long queue.
func (p *pass) urgent() bool {
	return p.Unanswered() || p.capacity.gate.holds(p.key()) ||
		meta.IsStatusConditionTrue(p.Surrogate.Status.Conditions, v1alpha1.Training) ||
		p.set != nil && p.memo.listed != "" && listed(p.set) && p.memo.listed != p.set.Status.Revision
}

// noteObstacle is where every error of a pass goes. It keeps the first for status, which has the pass
// tried again after a growing wait. It returns only that of a conflict, which a fresh look is likely to settle.
func (p *pass) noteObstacle(err error) error {
	obstacle, err := p.streak.obstacle(err)
	if p.Obstacle == nil {
		p.Obstacle = obstacle
	}
	return err
}

// observe reads the Job before the bucket, so that a finished Job's manifest is sure to be seen.
func (p *pass) observe(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, observeTimeout)
	defer cancel()
	p.Job, err = p.observeJob(ctx, p.client)
	if err = errors.Join(err, p.observeServers(ctx)); err != nil {
		return err // the cache fails only when the operator stops
	}
	if err := p.noteObstacle(p.children().explainMissingPod(ctx, p.Job, p.Now)); err != nil {
		return err
	}
	if p.set == nil {
		p.Obstacle = &lifecycle.Obstacle{
			Reason: v1alpha1.ReasonSampleSetNotFound,
			Message: fmt.Sprintf("there is no SampleSet %s in namespace %s",
				p.Surrogate.Spec.SampleSetRef.Name, p.Surrogate.Namespace),
		}
		return nil
	}
	p.Feeder = feeder(ctx, p.client, p.set)
	if err := p.noteObstacle(p.observeSamples(ctx)); err != nil {
		return err
	}
	if err := p.observeFolder(ctx); err != nil {
		p.Folder = nil
		return p.noteObstacle(err)
	}
	return nil
}

// observeSamples lists the samples, unless the SampleSet's own last listing agrees with ours.
func (p *pass) observeSamples(ctx context.Context) error {
	if m := p.memo; m.wanted != "" && m.listed == p.set.Status.Revision && listed(p.set) {
		p.Wanted, p.Former = m.wanted, m.former
		return nil
	}
	return p.listSamples(ctx)
}

func (p *pass) listSamples(ctx context.Context) error {
	p.Wanted, p.Former, p.memo.wanted = "", "", ""
	settings := v1alpha1.Recipe(p.set, p.Surrogate)
	if err := settings.Validate(); err != nil {
		return err
	}
	listing, err := p.buckets.list(ctx, p.set)
	if err != nil {
		return err
	}
	if len(listing.Files) == 0 {
		return noSamples(p.set)
	}
	p.listing = &listing
	p.Wanted, p.Former = request.Revisions(settings, listing)
	p.memo.listed, p.memo.wanted, p.memo.former = listing.Digest(), p.Wanted, p.Former
	return nil
}
