package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strict "sigs.k8s.io/json"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// manifests is what a SampleSet and a Surrogate say about a fit.
type manifests struct {
	Name    string
	Recipe  recipe.Recipe
	Targets recipe.Targets
	Source  request.Source
}

func (m *manifests) validate() error {
	if err := m.Targets.Validate(); err != nil {
		return fault.Errorf(fault.InvalidSpec, "%w", err)
	}
	return m.Recipe.Validate()
}

// loadManifests reads YAML or JSON files as the API server would, and returns
// the Surrogate of the given name, or the only one. A SampleSet alone is fitted
// with the default settings. Objects of other API groups are passed over.
func loadManifests(stdin io.Reader, paths []string, name string) (manifests, error) {
	objects, err := readObjects(stdin, paths)
	if err != nil {
		return manifests{}, err
	}
	m, err := objects.choose(name)
	if err != nil {
		return manifests{}, fault.Errorf(fault.InvalidSpec, "%s: %w", strings.Join(paths, ", "), err)
	}
	return m, nil
}

type objects struct {
	sets       map[string]*v1alpha1.SampleSet
	surrogates map[string]*v1alpha1.Surrogate
	campaigns  map[string]*v1alpha1.Campaign
}

func readObjects(stdin io.Reader, paths []string) (objects, error) {
	o := objects{map[string]*v1alpha1.SampleSet{}, map[string]*v1alpha1.Surrogate{}, map[string]*v1alpha1.Campaign{}}
	for _, path := range paths {
		if err := o.read(stdin, path); err != nil {
			return o, fault.Errorf(fault.InvalidSpec, "%s: %w", path, err)
		}
	}
	return o, nil
}

func (o objects) read(stdin io.Reader, path string) error {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return errors.Unwrap(err)
		}
		defer file.Close()
		stdin = file
	}
	return eachDocument(stdin, o.add)
}

func (o objects) add(data []byte) error {
	var head struct {
		metav1.TypeMeta `json:",inline"`
		Items           []json.RawMessage `json:"items"`
	}
	if strict.UnmarshalCaseSensitivePreserveInts(data, &head) != nil || head.Kind == "" || head.APIVersion == "" {
		return errors.New("it is not a Kubernetes manifest: each document needs apiVersion and kind")
	}
	version := v1alpha1.GroupVersion
	ours := slices.Contains([]string{v1alpha1.SampleSetKind, v1alpha1.SurrogateKind, v1alpha1.CampaignKind}, head.Kind)
	switch {
	case strings.HasSuffix(head.Kind, "List"):
		for _, item := range head.Items {
			if err := o.add(item); err != nil {
				return err
			}
		}
		return nil
	case !ours && head.GroupVersionKind().Group != version.Group:
		return nil
	case !ours || head.APIVersion != version.String():
		return fmt.Errorf("%s %s is unknown; this release has SampleSet, Surrogate and Campaign in %s",
			head.APIVersion, head.Kind, version)
	case head.Kind == v1alpha1.SampleSetKind:
		return decodeInto(o.sets, new(v1alpha1.SampleSet), head.Kind, data)
	case head.Kind == v1alpha1.CampaignKind:
		return decodeInto(o.campaigns, new(v1alpha1.Campaign), head.Kind, data)
	default:
		return decodeInto(o.surrogates, new(v1alpha1.Surrogate), head.Kind, data)
	}
}

func decodeInto[T metav1.Object](byName map[string]T, object T, kind string, data []byte) error {
	err := decodeStrictly(data, object)
	if _, twice := byName[object.GetName()]; twice {
		err = errors.New("it is there twice")
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", kind, object.GetName(), err)
	}
	byName[object.GetName()] = object
	return nil
}

// chooseName returns the name that was given, or else the only one. With no objects, the error is the text none.
func chooseName[T any](byName map[string]T, given, none string) (string, error) {
	names := slices.Sorted(maps.Keys(byName))
	switch {
	case len(names) == 0:
		return "", errors.New(none)
	case len(names) == 1 && given == "":
		return names[0], nil
	case !slices.Contains(names, given):
		return "", fmt.Errorf("choose one of %s with --name", strings.Join(names, ", "))
	}
	return given, nil
}

func (o objects) choose(name string) (manifests, error) {
	if len(o.surrogates) == 0 {
		for set := range o.sets {
			o.surrogates[set] = new(v1alpha1.Surrogate)
			o.surrogates[set].Spec.SampleSetRef.Name = set
		}
	}
	name, err := chooseName(o.surrogates, name, "there is no SampleSet and no Surrogate")
	if err != nil {
		return manifests{}, err
	}
	surrogate := o.surrogates[name]
	set, found := o.sets[surrogate.Spec.SampleSetRef.Name]
	if !found {
		return manifests{}, fmt.Errorf("the Surrogate %q refers to the SampleSet %q, which is not there; "+
			"add its file with another -f", name, surrogate.Spec.SampleSetRef.Name)
	}
	source := set.Spec.Source
	m := manifests{
		Name:    name,
		Recipe:  v1alpha1.Recipe(set, surrogate),
		Targets: surrogate.Spec.Accuracy.Targets,
		Source: request.Source{
			Location: store.Location{URL: source.URL, Endpoint: source.Endpoint, Region: source.Region},
			Include:  source.Include,
			Exclude:  source.Exclude,
		},
	}
	return m, m.validate()
}
