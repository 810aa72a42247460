package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/lake"
	"github.com/tidemark-audit/tidemark/audit/internal/policy"
	"github.com/tidemark-audit/tidemark/audit/internal/storage"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// locate finds the table's current metadata, with one call to its catalog or one listing of its folder.
func (r *run) locate(ctx context.Context) (err error) {
	t := r.target
	if t.Fault != nil {
		return t.Fault
	}
	if t.catalog == nil {
		r.pointer, err = lake.Find(ctx, &r.reader, t.Address)
		return explainOpen(t.Address, err)
	}
	found, err := t.catalog.Locate(ctx, t.identifier)
	r.reader.Count(len(found.Metadata))
	r.inCatalog = found
	r.pointer = lake.Pointer{Files: []string{found.MetadataFile}, Inline: found.Metadata, Stamp: found.MetadataFile}
	if r.reader.Properties = found.Access; found.Metadata != nil { // only REST vends credentials
		r.reader.Renew = func(ctx context.Context) (storage.Properties, error) {
			again, err := t.catalog.Locate(ctx, t.identifier)
			r.reader.Count(len(again.Metadata))
			return again.Access, err
		}
	}
	return err
}

// stamp stands for all that an audit depends on, besides the time. It is empty if that cannot be told.
func (r *run) stamp() string {
	if r.pointer.Stamp == "" {
		return ""
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q", r.pointer.Stamp, r.target.Given)))
}

// unchanged reports whether the audit can end without reading the metadata.
func (r *run) unchanged(ctx context.Context) bool {
	if r.Reread || r.signing != nil || r.stamp() == "" || r.findHistory(ctx) != nil {
		return false
	}
	h := r.history
	return h.Position.V.Stamp == r.stamp() && h.PendingCommits == 0 && r.asOf < h.JudgeAgainAt
}

func (r *run) open(ctx context.Context) (err error) {
	if r.table, err = r.pointer.Open(ctx, &r.reader); err != nil {
		return explainOpen(r.target.Address, err)
	}
	if r.target.catalog == nil && lake.IsMetadataFile(r.target.Address) {
		if newest, err := lake.Find(ctx, &r.reader, r.table.Folder); err != nil || !slices.Contains(newest.Files, r.table.File) {
			r.asOf = min(r.asOf, chrono.FromMillis(r.table.UpdatedMs))
		}
	}
	branch, _ := policy.Lookup(settings.Branch, r.target.Given, r.table.Metadata)
	r.branch = cmp.Or(branch.Value, lake.Main)
	if _, exists := r.table.Refs[r.branch]; !exists && r.branch != lake.Main {
		others := slices.Sorted(maps.Keys(r.table.Refs))
		return InputError{branch.Explain(fmt.Errorf("the table has no branch %q: %s", r.branch, settings.Suggest(r.branch, others)))}
	}
	return nil
}

// explainOpen says what is wrong with an address at which no table was found.
func explainOpen(address string, err error) error {
	const fix = "give the table's folder, which holds metadata/, or one of its *.metadata.json files"
	if err != nil && !storage.IsURL(address) {
		switch info, statErr := os.Stat(address); {
		case errors.Is(statErr, fs.ErrNotExist):
			return fmt.Errorf("%s does not exist: %s", address, fix)
		case statErr == nil && !info.IsDir() && !lake.IsMetadataFile(address):
			return fmt.Errorf("%s is not an Iceberg table: %s", address, fix)
		}
	}
	if errors.Is(err, lake.ErrNoTable) {
		return fmt.Errorf("%w; %s", err, fix)
	}
	return err
}
