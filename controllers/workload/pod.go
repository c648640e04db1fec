package workload

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/store"
)

// Settings are the administrator's, for every pod.
type Settings struct {
	// Image holds the surrogate command.
	Image            string
	ImagePullPolicy  corev1.PullPolicy
	ImagePullSecrets []string
	// IdentityServiceAccount is that of pods which reach a store by workload identity.
	IdentityServiceAccount string
	// Env is added to every container of Image.
	Env []corev1.EnvVar
}

// Builder makes one owner's pods and Jobs.
type Builder struct {
	Owner
	Settings
}

// Command completes a container that runs the surrogate command with the container's Args.
func (s Settings) Command(c corev1.Container) corev1.Container {
	c.Image, c.ImagePullPolicy, c.Command = s.Image, s.ImagePullPolicy, []string{"surrogate"}
	c.Args, c.Env = Literal(c.Args...), slices.Concat(c.Env, s.Env)
	c = Restrict(c)
	c.SecurityContext.ReadOnlyRootFilesystem = new(true)
	return c
}

// Restrict makes a container meet the restricted Pod Security level, in a pod of Template's.
func Restrict(c corev1.Container) corev1.Container {
	c.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	c.SecurityContext = &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	return c
}

// Literal escapes arguments, or the kubelet would put a Secret in place of $(NAME) in a URL.
func Literal(args ...string) []string {
	escaped := make([]string, len(args))
	for i, arg := range args {
		escaped[i] = strings.ReplaceAll(arg, "$", "$$")
	}
	return escaped
}

// Template returns a pod that has no API token. Its main container is named
// for its component, and has the default resources, which the chosen ones replace.
func (b Builder) Template(main corev1.Container, chosen v1alpha1.Pod, identity bool) corev1.PodTemplateSpec {
	main.Resources = resources(main.Resources, chosen.Resources)
	pod := corev1.PodSpec{
		Containers:                   []corev1.Container{main},
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		NodeSelector:                 plain(chosen.NodeSelector),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	if identity {
		pod.ServiceAccountName = b.IdentityServiceAccount
	}
	for _, t := range chosen.Tolerations {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration(t))
	}
	for _, name := range b.ImagePullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	meta := b.Meta("", main.Name, chosen.Labels)
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels, Annotations: meta.Annotations},
		Spec:       pod,
	}
}

// Amounts parses constant quantities.
func Amounts(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(cpu),
		corev1.ResourceMemory: resource.MustParse(memory),
	}
}

// resources lays the user's amounts over the defaults.
// A default gives way where it would put a request above its limit.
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

// SecretEnv hands a Secret to a pod by reference, so that no credential stands in any spec.
func SecretEnv(prefix string, secret *v1alpha1.Reference) []corev1.EnvVar {
	if secret == nil {
		return nil
	}
	var env []corev1.EnvVar
	for _, v := range store.SecretEnv(prefix) {
		key := &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}, Key: v.Key, Optional: &v.Optional,
		}
		env = append(env, corev1.EnvVar{Name: v.Name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: key}})
	}
	return env
}
