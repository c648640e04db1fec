package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// inspection is what was found in a revision while its keys and ETags had this fingerprint.
type inspection struct {
	fingerprint string
	verified    bool
	stored      lifecycle.Stored
}

func (p *pass) observeFolder(ctx context.Context) error {
	bucket, err := p.buckets.open(ctx, p.Surrogate.Namespace, p.artifacts())
	if err != nil {
		return err
	}
	p.folder, p.Folder = artifact.Folder{Store: bucket, Key: p.folderLocation().Key()}, &lifecycle.Folder{}
	// The ledger comes first: whatever it names was stored before it. A corrupt one is as good as none.
	if p.Folder.Ledger, err = p.folder.Current(ctx); err != nil && !errors.Is(err, manifest.ErrCorrupt) {
		return err
	}
	entries, err := p.folder.Survey(ctx)
	if err != nil {
		return err
	}
	// Damage to the current revision makes others critical, so it takes two rounds.
	p.Folder.Revisions = make([]lifecycle.Stored, len(entries))
	inspections := make(map[string]inspection, len(entries))
	critical := []string{p.Folder.Ledger.Revision}
	for round := range 2 {
		for i, entry := range entries {
			found, err := p.inspect(ctx, entry, slices.Contains(critical, entry.Revision))
			if err != nil {
				return err
			}
			if round == 1 && !slices.Contains(critical, entry.Revision) {
				found = found.brief()
			}
			inspections[entry.Revision], p.Folder.Revisions[i] = found, found.stored
		}
		p.memo.revisions, critical = inspections, p.Critical()
	}
	return nil
}

// inspect reads a revision's manifest and, if asked to, hashes its payloads.
func (p *pass) inspect(ctx context.Context, entry artifact.Entry, verify bool) (inspection, error) {
	known, ok := p.memo.revisions[entry.Revision]
	if ok && known.fingerprint == entry.Fingerprint && (known.verified || !verify) {
		return known, nil
	}
	found := inspection{fingerprint: entry.Fingerprint, verified: verify, stored: lifecycle.Stored{
		Revision: entry.Revision, URL: p.folder.URL(entry.Revision), Modified: entry.Modified, Complete: entry.Complete,
	}}
	if !entry.Complete {
		return found, nil
	}
	revision, err := p.folder.Manifest(ctx, entry.Revision)
	if err == nil && verify {
		err = p.folder.Verify(ctx, revision)
	}
	switch {
	case errors.Is(err, manifest.ErrCorrupt):
		found.stored.Damage = err.Error()
	case errors.Is(err, manifest.ErrNewerFormat):
		return found, &lifecycle.Obstacle{Reason: v1alpha1.ReasonNewerFormat, Message: err.Error(), Lasting: true}
	case err != nil && !verify && ctx.Err() == nil:
		// An old revision that was archived, or is on a failed disk, must not hold up new ones.
		// Its ETag will not show a cure.
		found.fingerprint, found.stored.Damage, found.stored.Unreadable = "", err.Error(), true
	case store.ReasonOf(err) == store.NotFound:
		return found, fmt.Errorf("%w: %w", errStale, err)
	case err != nil:
		return found, err
	default:
		m := &revision.Manifest
		m.Inputs, m.Constants, m.Recipe, m.Files = nil, nil, recipe.Recipe{}, nil // no decision needs them
		found.stored.Manifest, found.stored.Digest = m, revision.Digest
	}
	if !verify {
		return found.brief(), nil
	}
	return found, nil
}

// brief keeps only what history shows, so that memory does not grow with history times outputs.
func (i inspection) brief() inspection {
	if m := i.stored.Manifest; m != nil && m.Outputs != nil {
		i.verified, i.stored.Manifest = false, &manifest.Manifest{Samples: m.Samples, Terms: m.Terms, Error: m.Error}
	}
	return i
}
