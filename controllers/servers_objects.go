package controllers

import (
	"cmp"
	"fmt"
	"path"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/workload"
)

// newDeployment starts each new server, which verifies its model before it is
// ready, ahead of stopping an old one, which answers until the Service has dropped it.
func (p *pass) newDeployment(model *v1alpha1.Model, refuted string) *appsv1.Deployment {
	s, bucket := p.Surrogate, p.artifacts()
	serving := s.Spec.Serving
	secret := cmp.Or(serving.SecretRef, bucket.SecretRef)
	args := []string{
		"serve", model.URL, "--digest=" + model.Digest, "--name=" + s.Name, fmt.Sprintf("--listen=:%d", serverPort),
		// Even an empty region is given, since EKS sets $AWS_REGION to the cluster's, which need not be the bucket's.
		"--drain-delay=5s", "--region=" + bucket.Region,
	}
	if bucket.Endpoint != "" {
		args = append(args, "--endpoint="+bucket.Endpoint)
	}
	b := p.children()
	template := b.Template(b.Command(corev1.Container{
		Name:  v1alpha1.ServerComponent,
		Args:  args,
		Env:   workload.SecretEnv("", secret),
		Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: serverPort, Protocol: corev1.ProtocolTCP}},
		Resources: corev1.ResourceRequirements{
			Requests: workload.Amounts("100m", "128Mi"), Limits: workload.Amounts("2", "1Gi"),
		},
		StartupProbe:   probe("/v2/health/live", 1, 600),
		LivenessProbe:  probe("/v2/health/live", 10, 3),
		ReadinessProbe: probe("/v2/health/ready", 2, 3),
	}), serving.Pod, p.buckets.usesIdentity(s.Namespace, secret))
	if token := serving.TokenSecretRef; token != nil {
		mountToken(&template.Spec, token.Name)
	}
	template.Labels[v1alpha1.RevisionLabel] = string(model.Revision)
	if refuted != "" {
		template.Annotations[refutedAnnotation] = refuted
	}

	return &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: p.children().Meta(v1alpha1.ServerName(s.Name), v1alpha1.ServerComponent, serving.Labels),
		Spec: appsv1.DeploymentSpec{
			Replicas:             serving.Replicas,
			Selector:             &metav1.LabelSelector{MatchLabels: p.children().Selector(v1alpha1.ServerComponent)},
			Template:             template,
			RevisionHistoryLimit: new(int32(1)),
			Strategy: appsv1.DeploymentStrategy{
				Type: appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{
					MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromString("25%")),
				},
			},
		},
	}
}

// probe sets every number, or the API server's defaults would look like drift.
func probe(path string, periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromString("http")}},
		PeriodSeconds: periodSeconds, FailureThreshold: failures, SuccessThreshold: 1, TimeoutSeconds: 3,
	}
}

func (p *pass) newService() *corev1.Service {
	return &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: p.children().Meta(v1alpha1.ServerName(p.Surrogate.Name), v1alpha1.ServerComponent, nil),
		Spec: corev1.ServiceSpec{
			Type:     corev1.ServiceTypeClusterIP,
			Selector: p.children().Selector(v1alpha1.ServerComponent),
			Ports: []corev1.ServicePort{{
				Name: "http", Port: serverPort, TargetPort: intstr.FromString("http"), Protocol: corev1.ProtocolTCP,
			}},
		},
	}
}

// mountToken gives a server its tokens as a file, which the kubelet keeps up to date. The Secret is optional
// so that without it the server starts, and says what is missing, where the pod would have hung in silence.
func mountToken(pod *corev1.PodSpec, secret string) {
	const volume, folder = "token", "/var/run/secrets/surrogate.dev"
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{
			SecretName: secret, Optional: new(true),
			Items: []corev1.KeyToPath{{Key: v1alpha1.TokenKey, Path: v1alpha1.TokenKey}},
		},
	}})
	server := &pod.Containers[0]
	server.VolumeMounts = append(server.VolumeMounts,
		corev1.VolumeMount{Name: volume, MountPath: folder, ReadOnly: true})
	server.Args = append(server.Args, "--token-file="+path.Join(folder, v1alpha1.TokenKey))
}

// newNetworkPolicy admits the servers' own namespace, and spec.serving.allowFrom.
// It names no port, since a mesh's proxy takes requests on one of its own.
func (p *pass) newNetworkPolicy() *networkingv1.NetworkPolicy {
	from := []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{}}}
	for _, peer := range p.Surrogate.Spec.Serving.AllowFrom {
		from = append(from, networkingv1.NetworkPolicyPeer{
			NamespaceSelector: labelSelector(peer.NamespaceSelector),
			PodSelector:       labelSelector(peer.PodSelector),
			IPBlock:           (*networkingv1.IPBlock)(peer.IPBlock),
		})
	}
	return &networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: p.children().Meta(v1alpha1.ServerName(p.Surrogate.Name), v1alpha1.ServerComponent, nil),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: metav1.LabelSelector{MatchLabels: p.children().Selector(v1alpha1.ServerComponent)},
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: from}},
		},
	}
}

func labelSelector(s *v1alpha1.Selector) *metav1.LabelSelector {
	if s == nil {
		return nil
	}
	selector := &metav1.LabelSelector{}
	for key, value := range s.MatchLabels {
		selector = metav1.AddLabelToSelector(selector, key, string(value))
	}
	for _, requirement := range s.MatchExpressions {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement(requirement))
	}
	return selector
}

// newDisruptionBudget lets a drain take one server at a time, and any that does not answer.
func (p *pass) newDisruptionBudget() *policyv1.PodDisruptionBudget {
	servers := p.children().Selector(v1alpha1.ServerComponent)
	return &policyv1.PodDisruptionBudget{
		TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"},
		ObjectMeta: p.children().Meta(v1alpha1.ServerName(p.Surrogate.Name), v1alpha1.ServerComponent, nil),
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   &metav1.LabelSelector{MatchLabels: servers},
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}
