package controllers

import (
	"context"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/store"
)

// parentAnnotation holds the whole name of a child's Surrogate, which a label could not.
const parentAnnotation = "surrogate.dev/surrogate"

func parent(child client.Object) client.ObjectKey {
	return client.ObjectKey{Namespace: child.GetNamespace(), Name: child.GetAnnotations()[parentAnnotation]}
}

func (p *pass) isOurs(child client.Object) bool {
	return parent(child) == p.key() && child.GetLabels()[v1alpha1.ManagedByLabel] == v1alpha1.ManagedBy
}

// liveMetadata asks the API server for that of an object. It has no UID if there is no such object.
func (p *pass) liveMetadata(ctx context.Context, object client.Object) (*metav1.PartialObjectMetadata, error) {
	kind, err := p.client.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(kind)
	return live, client.IgnoreNotFound(p.live.Get(ctx, client.ObjectKeyFromObject(object), live))
}

// checkOurs returns a child's live metadata, unless its name is taken by an object of someone else's.
func (p *pass) checkOurs(ctx context.Context, child client.Object) (*metav1.PartialObjectMetadata, error) {
	existing, err := p.liveMetadata(ctx, child)
	if err != nil || existing.UID == "" || p.isOurs(existing) {
		return existing, err
	}
	return nil, &lifecycle.Obstacle{
		Reason:  v1alpha1.ReasonNameTaken,
		Message: fmt.Sprintf("%s %s exists, and is not this Surrogate's; delete it, or rename the Surrogate", existing.Kind, child.GetName()),
	}
}

func (p *pass) selector(component string) map[string]string {
	return map[string]string{
		v1alpha1.ManagedByLabel: v1alpha1.ManagedBy,
		v1alpha1.ComponentLabel: component,
		v1alpha1.NameLabel:      v1alpha1.ShortName(p.Surrogate.Name),
	}
}

// childMeta carries none of the Surrogate's own labels, by which a GitOps tool would take the child for its own.
func (p *pass) childMeta(name, component string, chosen map[string]v1alpha1.LabelValue) metav1.ObjectMeta {
	s := p.Surrogate
	labels := plain(chosen)
	maps.Copy(labels, p.selector(component))
	return metav1.ObjectMeta{
		Namespace: s.Namespace, Name: name, Labels: labels, Annotations: map[string]string{parentAnnotation: s.Name},
		OwnerReferences: []metav1.OwnerReference{{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.SurrogateKind, Name: s.Name, UID: s.UID, Controller: new(true),
		}},
	}
}

func plain(labels map[string]v1alpha1.LabelValue) map[string]string {
	copied := make(map[string]string, len(labels))
	for key, value := range labels {
		copied[key] = string(value)
	}
	return copied
}

// podTemplate completes a pod that runs the surrogate command in one container,
// which is named for its component. It meets the restricted Pod Security level.
func (p *pass) podTemplate(revision string, container corev1.Container, chosen v1alpha1.Pod, identity bool) corev1.PodTemplateSpec {
	container.Image, container.ImagePullPolicy, container.Command = p.options.Image, p.options.ImagePullPolicy, []string{"surrogate"}
	container.Resources = resources(container.Resources, chosen.Resources)
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	container.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	for i, arg := range container.Args {
		container.Args[i] = strings.ReplaceAll(arg, "$", "$$") // or the kubelet would put a Secret in place of $(NAME) in a URL
	}
	pod := corev1.PodSpec{
		Containers:                   []corev1.Container{container},
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		NodeSelector:                 plain(chosen.NodeSelector),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	if identity {
		pod.ServiceAccountName = p.options.WorkloadIdentityServiceAccount
	}
	for _, t := range chosen.Tolerations {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration(t))
	}
	for _, name := range p.options.ImagePullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	meta := p.childMeta("", container.Name, chosen.Labels)
	meta.Labels[v1alpha1.RevisionLabel] = revision
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels, Annotations: meta.Annotations}, Spec: pod}
}

func amounts(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

// resources lays the user's amounts over the defaults. A default gives way where it would put a request above its limit.
func resources(defaults corev1.ResourceRequirements, chosen v1alpha1.Resources) corev1.ResourceRequirements {
	requests, limits := defaults.Requests, defaults.Limits
	for name, pair := range map[corev1.ResourceName][2]*resource.Quantity{
		corev1.ResourceCPU:              {chosen.Requests.CPU, chosen.Limits.CPU},
		corev1.ResourceMemory:           {chosen.Requests.Memory, chosen.Limits.Memory},
		corev1.ResourceEphemeralStorage: {chosen.Requests.EphemeralStorage, chosen.Limits.EphemeralStorage},
	} {
		request, limit := pair[0], pair[1]
		if request != nil {
			requests[name] = *request
			if preset, ok := limits[name]; ok && preset.Cmp(*request) < 0 {
				limits[name] = *request
			}
		}
		if limit != nil {
			limits[name] = *limit
			if preset := requests[name]; request == nil && preset.Cmp(*limit) > 0 {
				requests[name] = *limit
			}
		}
	}
	return defaults
}

// secretEnv hands a Secret to a pod by reference, so that no credential stands in any spec.
func secretEnv(prefix string, secret *v1alpha1.Reference) []corev1.EnvVar {
	if secret == nil {
		return nil
	}
	var env []corev1.EnvVar
	for _, v := range store.SecretEnv(prefix) {
		env = append(env, corev1.EnvVar{Name: v.Name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}, Key: v.Key, Optional: &v.Optional,
		}}})
	}
	return env
}
