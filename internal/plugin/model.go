package plugin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/cli"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
)

// stored is the flags that lead from a Surrogate to one of its revisions in the bucket.
type stored struct {
	*plugin
	revision, endpoint string
	// withheld says why the user's own keys were not used, if they were not.
	withheld error
}

func (o *stored) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.revision, "revision", "", "use this revision in place of the current one")
	cmd.Flags().StringVar(&o.endpoint, "endpoint", "",
		"reach the store at this `URL`, such as a port-forward's, and trust it with your own keys")
	_ = cmd.RegisterFlagCompletionFunc("revision", o.completeRevision)
}

func (p *plugin) predictCommand() *cobra.Command {
	o := &stored{plugin: p}
	cmd := cli.PredictCommand(func(ctx context.Context, name string) (*model.Model, error) {
		revision, fetch, err := o.open(ctx, name)
		if err != nil {
			return nil, err
		}
		return model.Decode(&revision.Manifest, fetch)
	})
	cmd.Use, cmd.Args = "predict NAME POINTS", cli.Arguments("NAME", "POINTS")
	cmd.Example = "  kubectl surrogate predict borehole points.csv"
	o.addTo(cmd)
	return cmd
}

func (p *plugin) reportCommand() *cobra.Command {
	o := &stored{plugin: p}
	var out string
	cmd := &cobra.Command{
		Use:   "report NAME",
		Short: "Save a model's report, a web page that needs no network",
		Args:  cli.Arguments("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			revision, fetch, err := o.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			file, found := revision.Files[manifest.Report]
			if !found {
				return fmt.Errorf("%s has no report; its trainer's log says why", revision.Revision)
			}
			for _, note := range revision.Data.Notes {
				if note.Reason == artifact.NoteRefuted {
					fmt.Fprintln(cmd.ErrOrStderr(), "warning: the report is from before this was known:",
						cli.Printable(note.Message))
				}
			}
			var page bytes.Buffer
			if err := fetch(&page, file); err != nil {
				return err
			}
			if out == "-" {
				_, err := page.WriteTo(cmd.OutOrStdout())
				return err
			}
			path := cmp.Or(out, "report-"+revision.Revision+".html")
			if err := (store.Disk{}).Put(cmd.Context(), path, page.Bytes(), store.Condition{}); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), path)
			return err
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "",
		"the `FILE` to write, or - for standard output (default report-REVISION.html)")
	o.addTo(cmd)
	return cmd
}

// open returns the manifest of the chosen revision, and a way to fetch its payloads.
func (o *stored) open(
	ctx context.Context, name string,
) (*artifact.Revision, func(io.Writer, manifest.File) error, error) {
	c, s, err := o.find(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	id, digest := o.revision, ""
	switch current := s.Status.Current; {
	case current != nil && (id == "" || id == string(current.Revision)):
		id, digest = string(current.Revision), current.Digest
	case id == "":
		return nil, nil, fmt.Errorf("%s has no current model; "+
			"`kubectl surrogate status` says why, and --revision takes one that was held back", s.Name)
	case !request.IsRevision(id):
		return nil, nil, fmt.Errorf("%q is no revision; `kubectl surrogate history` lists them", id)
	}
	folder, err := o.folder(ctx, c, s)
	if err != nil {
		return nil, nil, err
	}
	_, revision, err := folder.Revision(id).Resolve(ctx)
	switch {
	case store.ReasonOf(err) == store.AccessDenied && o.withheld != nil:
		return nil, nil, fmt.Errorf("access to %s is denied: %w", folder.URL(id), o.withheld)
	case store.ReasonOf(err) == store.Unavailable:
		return nil, nil, fmt.Errorf(
			"%w; if only the cluster can reach it, run `kubectl port-forward` to it and give --endpoint", err)
	case err != nil && store.ReasonOf(err) == "":
		return nil, nil, fmt.Errorf("%w; `kubectl surrogate history` lists the stored revisions", err)
	case err != nil:
		return nil, nil, err
	}
	return revision, folder.Fetch(ctx, id), revision.Expect(digest)
}

func (o *stored) folder(ctx context.Context, c *cluster, s *v1alpha1.Surrogate) (artifact.Folder, error) {
	bucket := s.Spec.Artifacts
	if bucket.Endpoint == "" && bucket.SecretRef == nil {
		set, err := c.sampleSet(ctx, s)
		if err != nil {
			return artifact.Folder{}, fmt.Errorf("the SampleSet says how to reach the artifacts: %w", err)
		}
		bucket = v1alpha1.ArtifactBucket(set, s)
	}
	connected, root, err := o.connectBucket(ctx, c, bucket)
	return artifact.Folder{Store: connected, Key: artifact.Locate(root, s.Namespace, s.Name).Key()}, err
}

func (o *stored) connectBucket(
	ctx context.Context, c *cluster, bucket v1alpha1.Bucket,
) (store.Store, store.Location, error) {
	location := store.Location{URL: bucket.URL, Endpoint: cmp.Or(o.endpoint, bucket.Endpoint), Region: bucket.Region}
	access, err := o.access(ctx, c, bucket)
	if err != nil {
		return nil, location, err
	}
	connected, err := new(store.Connector).Connect(location, access)
	return connected, location, err
}

// access is that of the Surrogate's Secret, or the user's own where there is none or the user may not read it.
func (o *stored) access(ctx context.Context, c *cluster, bucket v1alpha1.Bucket) (store.Access, error) {
	if bucket.SecretRef == nil {
		return o.ownAccess(bucket.Endpoint)
	}
	secret, err := c.core.Secrets(c.namespace).Get(ctx, bucket.SecretRef.Name, metav1.GetOptions{})
	if err == nil {
		return store.FromSecret(secret.Data)
	}
	if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return store.Access{}, err
	}
	own, ownErr := o.ownAccess(bucket.Endpoint)
	if ownErr == nil && own.Anonymous() {
		remedy := cmp.Or(o.withheld, errors.New(
			"to use keys of your own, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"))
		return own, fmt.Errorf("%w; %w", err, remedy)
	}
	return own, ownErr
}

// ownAccess signs only for an endpoint that the user gave. Whoever wrote the Surrogate chose the one that it names,
// and a signed request would hand that host the user's key ID, session token and a signature that can be replayed.
func (o *stored) ownAccess(named string) (store.Access, error) {
	own, err := store.FromUser()
	if err != nil || own.Anonymous() || o.endpoint != "" || store.SameEndpoint(store.UserEndpoint(), named) {
		return own, err
	}
	o.withheld = fmt.Errorf("your own keys are used only for an endpoint that you give; "+
		"if you trust %s, add --endpoint with it", cli.Printable(cmp.Or(named, store.DefaultEndpoint)))
	return own.Unsigned(), nil
}
