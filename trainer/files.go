package trainer

import (
	"context"
	"fmt"
	"io"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/store"
)

// Files returns the files of a listing. Each can be read only in the version
// that was listed, so no model is trained on a mix of two moments.
func Files(s store.Store, listing request.Listing) []samples.File {
	files := make([]samples.File, len(listing.Files))
	for i, object := range listing.Files {
		open := func(ctx context.Context) (io.ReadCloser, error) {
			body, err := s.OpenListed(ctx, store.Object{
				Key: listing.Folder + object.Key, Size: object.Size, ETag: object.ETag,
			})
			if reason := store.ReasonOf(err); reason == store.Changed || reason == store.NotFound {
				return nil, fmt.Errorf("%w: %w", request.ErrSuperseded, err)
			}
			return body, err
		}
		files[i] = samples.File{Name: object.Key, Size: object.Size, Open: open}
	}
	return files
}
