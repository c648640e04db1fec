// Package plugin is `kubectl surrogate`. It acts with the user's own rights in the cluster.
package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/cli"
)

type plugin struct {
	config  clientcmd.ClientConfig
	connect func() (*cluster, error)
}

// cluster is a connection, and the namespace that the flags and the kubeconfig give.
type cluster struct {
	objects   client.Client
	core      typedcorev1.CoreV1Interface
	namespace string
}

// New returns the plugin's command.
func New(version string) *cobra.Command {
	root := &cobra.Command{
		Use:               "kubectl-surrogate",
		Short:             "See what a Surrogate needs, and use its model",
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl surrogate"},
		Version:           cli.Version(version),
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), new(clientcmd.ConfigOverrides)
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	root.PersistentFlags().StringVar(&rules.ExplicitPath, clientcmd.RecommendedConfigPathFlag, "",
		"Path to the kubeconfig file")
	clientcmd.BindOverrideFlags(overrides, root.PersistentFlags(), names)

	p := &plugin{config: clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)}
	p.connect = sync.OnceValues(p.dial)
	for _, cmd := range []*cobra.Command{
		p.campaignStatus(p.statusCommand()), p.retrainCommand(), p.campaignLogs(p.logsCommand()),
		p.historyCommand(), p.predictCommand(), p.reportCommand(),
	} {
		cmd.ValidArgsFunction = p.completeName
		root.AddCommand(cmd)
	}
	root.AddCommand(cli.VersionCommand(root.Version))
	_ = root.RegisterFlagCompletionFunc(clientcmd.FlagNamespace, p.completeNamespace)
	_ = root.RegisterFlagCompletionFunc(clientcmd.FlagContext, p.completeContext)
	return root
}

func (p *plugin) dial() (*cluster, error) {
	config, err := p.config.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured; set KUBECONFIG, or give --kubeconfig")
	}
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	// The kinds are known, which saves discovery its round trips.
	scheme, mapper := runtime.NewScheme(), meta.NewDefaultRESTMapper(nil)
	for _, kind := range []string{v1alpha1.SampleSetKind, v1alpha1.SurrogateKind, v1alpha1.CampaignKind} {
		mapper.Add(v1alpha1.GroupVersion.WithKind(kind), meta.RESTScopeNamespace)
	}
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	var c cluster
	if c.namespace, _, err = p.config.Namespace(); err != nil {
		return nil, err
	}
	if c.objects, err = client.New(config, client.Options{Scheme: scheme, Mapper: mapper}); err != nil {
		return nil, err
	}
	c.core, err = typedcorev1.NewForConfig(config)
	return &c, err
}

// find returns the Surrogate that an argument names, as NAME or as surrogate/NAME.
func (p *plugin) find(ctx context.Context, arg string) (*cluster, *v1alpha1.Surrogate, error) {
	c, err := p.connect()
	if err != nil {
		return nil, nil, err
	}
	name := arg
	if kind, after, found := strings.Cut(arg, "/"); found && strings.HasPrefix(strings.ToLower(kind), "surrogate") {
		name = after
	}
	var s v1alpha1.Surrogate
	if err = c.objects.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: name}, &s); !apierrors.IsNotFound(err) {
		return c, &s, err
	}
	names, err := c.names(ctx)
	if apierrors.IsNotFound(err) {
		return nil, nil, errors.New(
			"this cluster has no Surrogate kind; install the operator, or choose another --context")
	}
	hint := "choose another with --namespace"
	if len(names) > 0 {
		hint = "it has " + strings.Join(names[:min(len(names), 10)], ", ")
	}
	return nil, nil, fmt.Errorf("there is no Surrogate %s in namespace %s; %s", name, c.namespace, hint)
}

// run returns a RunE for a command whose first argument names a Surrogate.
func (p *plugin) run(
	act func(*cobra.Command, *cluster, *v1alpha1.Surrogate) error,
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, s, err := p.find(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return act(cmd, c, s)
	}
}

func (c *cluster) names(ctx context.Context) ([]string, error) {
	var list v1alpha1.SurrogateList
	err := c.objects.List(ctx, &list, client.InNamespace(c.namespace))
	return collect(list.Items, func(s v1alpha1.Surrogate) string { return s.Name }), err
}

// reread decodes into a new value, since the old one would keep the fields that are gone.
func (c *cluster) reread(ctx context.Context, s *v1alpha1.Surrogate) (*v1alpha1.Surrogate, error) {
	var fresh v1alpha1.Surrogate
	if err := c.objects.Get(ctx, client.ObjectKeyFromObject(s), &fresh); err != nil {
		return s, err
	}
	return &fresh, nil
}

func (c *cluster) sampleSet(ctx context.Context, s *v1alpha1.Surrogate) (*v1alpha1.SampleSet, error) {
	var set v1alpha1.SampleSet
	return &set, c.objects.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: s.Spec.SampleSetRef.Name}, &set)
}

func collect[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}

// A completion that fails offers nothing: the command itself will say why.

func (p *plugin) completeName(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	c, err := p.connect()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	names, _ := c.names(cmd.Context())
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) completeRevision(
	cmd *cobra.Command, args []string, _ string,
) (revisions []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		if _, s, err := p.find(cmd.Context(), args[0]); err == nil {
			revisions = collect(s.Status.History, func(h v1alpha1.HistoryEntry) string {
				return string(h.Revision) + "\t" + string(h.State)
			})
		}
	}
	return revisions, cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) completeNamespace(
	cmd *cobra.Command, _ []string, _ string,
) (names []string, _ cobra.ShellCompDirective) {
	if c, err := p.connect(); err == nil {
		if list, err := c.core.Namespaces().List(cmd.Context(), metav1.ListOptions{}); err == nil {
			names = collect(list.Items, func(n corev1.Namespace) string { return n.Name })
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) completeContext(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	raw, _ := p.config.RawConfig()
	return slices.Sorted(maps.Keys(raw.Contexts)), cobra.ShellCompDirectiveNoFileComp
}
