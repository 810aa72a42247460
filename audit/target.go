package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/internal/lake"
	"github.com/tidemark-audit/tidemark/audit/internal/storage"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// Target is one table to audit.
type Target struct {
	Address string // of its folder or of one of its metadata files
	Name    string // unless a setting names it
	Given   settings.Given
}

// Discover returns the tables that an argument names: a table's folder, a
// metadata file, or a warehouse folder. Where it finds none, it returns a target
// whose audit says why.
func Discover(ctx context.Context, argument string) ([]Target, error) {
	address := storage.Normalize(argument)
	if !storage.IsURL(address) {
		var err error
		if address, err = filepath.Abs(address); err != nil {
			return nil, err
		}
	}
	address = strings.TrimRight(address, "/")
	var folders []string
	if lake.FolderOf(address) == address {
		folders, _ = lake.Discover(ctx, &storage.Reader{}, address)
	}
	if len(folders) == 0 {
		folders = []string{address}
	}
	targets := make([]Target, len(folders))
	for i, folder := range folders {
		targets[i].Address = folder
		targets[i].Name, _ = targets[i].NameBelow(address)
	}
	return targets, ctx.Err()
}

// NameBelow names the table by its place in a warehouse folder, such as
// sales.orders, or by its own folder if that is the one given. It reports false
// if the table lies elsewhere.
func (t Target) NameBelow(warehouse string) (string, bool) {
	folder, warehouse := lake.FolderOf(t.Address), lake.FolderOf(strings.TrimRight(warehouse, "/"))
	if folder == warehouse {
		_, name := lake.Split(folder)
		return name, true
	}
	rest, below := strings.CutPrefix(folder, warehouse+"/")
	return strings.ReplaceAll(strings.ReplaceAll(rest, ".db/", "/"), "/", "."), below // Hive ends a namespace's folder with .db
}

// MayBeName reports whether an argument could be a table's name or a pattern, rather than a path.
func MayBeName(argument string) bool {
	_, err := os.Stat(argument)
	return err != nil && !strings.Contains(argument, "/")
}

// Remembered returns the tables on record, each with the flags of its last audit and, over those, the given ones.
func (a *Auditor) Remembered(ctx context.Context, given settings.Values) ([]Target, error) {
	histories, err := a.store.Histories(ctx)
	var targets []Target
	for _, h := range histories {
		if !h.Retired {
			flags := settings.Values{}
			maps.Copy(flags, h.Flags.V)
			maps.Copy(flags, given)
			targets = append(targets, Target{Address: h.Target, Name: strings.TrimSuffix(h.Name, "@"+h.Branch), Given: settings.Given{Flags: flags}})
		}
	}
	return targets, err
}

// explainOpen says what is wrong with an address at which no table was found.
func explainOpen(address string, err error) error {
	if storage.IsURL(address) {
		return err
	}
	const fix = "give the table's folder, which holds metadata/, or one of its *.metadata.json files"
	switch info, statErr := os.Stat(address); {
	case errors.Is(statErr, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist: %s", address, fix)
	case statErr == nil && !info.IsDir() && !lake.IsMetadataFile(address):
		return fmt.Errorf("%s is not an Iceberg table: %s", address, fix)
	case errors.Is(err, lake.ErrNoTable):
		return fmt.Errorf("%w; %s", err, fix)
	default:
		return err
	}
}
