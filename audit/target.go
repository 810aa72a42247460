package audit

import (
	"context"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/internal/catalog"
	"github.com/tidemark-audit/tidemark/audit/internal/lake"
	"github.com/tidemark-audit/tidemark/audit/internal/storage"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// Target is one table to audit.
type Target struct {
	Address string // of its folder, of one of its metadata files, or in a catalog
	Name    string // unless a setting names it
	Given   settings.Given

	// Publish asks a server to publish the table's watermark. It is no setting, since a table's own properties must not switch it on.
	Publish bool

	Engine Engine

	// Fault is set where the target stands for tables that could not be listed.
	// Auditing it fails with that error, which puts it on record.
	Fault error

	access     storage.Properties
	catalog    *catalog.Catalog
	identifier catalog.Identifier
}

// place is where the table is, whichever of its metadata files was named.
func (t Target) place() string {
	if strings.HasPrefix(t.Address, catalogScheme) {
		return t.Address
	}
	return lake.FolderOf(t.Address)
}

// NameBelow names the table by its place in a warehouse folder, such as
// sales.orders, or by its own folder if that is the one given. It reports false
// if the table lies elsewhere.
func (t Target) NameBelow(warehouse string) (string, bool) {
	folder, warehouse := t.place(), lake.FolderOf(strings.TrimRight(warehouse, "/"))
	if folder == warehouse {
		_, name := lake.Split(folder)
		return name, true
	}
	rest, below := strings.CutPrefix(folder, warehouse+"/")
	return strings.ReplaceAll(strings.ReplaceAll(rest, ".db/", "/"), "/", "."), below // Hive ends a namespace's folder with .db
}

// Remembered returns the tables on record, each with the flags of its last audit and, over those, the given ones.
func (a *Auditor) Remembered(ctx context.Context, l *Lake, given settings.Values) ([]Target, error) {
	if a.store == nil {
		return nil, ErrNeedsRecord
	}
	histories, err := a.store.Histories(ctx)
	var targets []Target
	for _, h := range histories {
		if h.Retired || h.Identity == "" {
			continue
		}
		t := l.at(h.Target)
		t.Name, t.Given.Flags = strings.TrimSuffix(h.Name, "@"+h.Branch), h.Flags.V.With(given)
		targets = append(targets, t)
	}
	return targets, err
}
