package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/tidemark-audit/tidemark/audit/settings"
)

const pyicebergFile = ".pyiceberg.yaml"

// Properties is a catalog's or a store's properties. Nested keys are joined with dots.
type Properties = map[string]string

// Properties that have no dot. Those with one belong to stores and logins, and are too many to list.
var plainProperties = []string{
	"type", "uri", "warehouse", "prefix", "credential", "token", "scope", "audience", "resource", "oauth2-server-uri", "catalog-name",
	"py-io-impl", "py-catalog-impl", "init_catalog_tables", "echo", "pool_pre_ping", "ugi", "snapshot-loading-mode", "namespace-separator",
}

var propertyGroups = []string{"s3", "gcs", "adls", "glue", "client", "rest", "hive", "header", "auth", "ssl", "oss"}

// A slip in one of these would quietly send requests elsewhere, or as somebody else.
var vitalProperties = []string{
	"s3.endpoint", "s3.region", "s3.access-key-id", "s3.secret-access-key", "s3.session-token", "glue.endpoint", "glue.region",
	"glue.access-key-id", "glue.secret-access-key", "client.region", "client.access-key-id", "client.secret-access-key",
	"gcs.service.host", "gcs.oauth2.token", "adls.connection-string", "adls.account-name", "adls.account-key", "adls.sas-token", "rest.sigv4-enabled",
}

// CheckProperty tells what is wrong with the name of a property.
func CheckProperty(name string) error {
	switch group, _, dotted := strings.Cut(name, "."); {
	case dotted && !slices.Contains(propertyGroups, group):
		return fmt.Errorf("unknown kind of property %q: %s", group, settings.Suggest(group, propertyGroups))
	case !dotted && !slices.Contains(plainProperties, name):
		return fmt.Errorf("unknown key %q: %s", name, settings.Suggest(name, plainProperties))
	}
	for _, vital := range vitalProperties {
		if levenshtein.ComputeDistance(spelling(name), vital) <= 2 && !slices.Contains(vitalProperties, name) {
			return fmt.Errorf("unknown key %q: did you mean %s?", name, vital)
		}
	}
	return nil
}

// CheckCatalogName refuses a name that could not start a pattern.
func CheckCatalogName(name string) error {
	if strings.ContainsAny(name, ".*?/") {
		return fmt.Errorf("the name of the catalog %q cannot have a dot, a slash or a wildcard", name)
	}
	return nil
}

func (r *reader) properties(n *yaml.Node, prefix string, into Properties) {
	const maxDepth = 6
	r.pairs(n, 0, func(key, value *yaml.Node) {
		name := prefix + key.Value
		switch {
		case value.Kind == yaml.MappingNode && strings.Count(name, ".") < maxDepth:
			r.properties(value, name+".", into)
		case r.foreign:
			into[name] = value.Value
		case CheckProperty(name) != nil:
			r.fault(key, CheckProperty(name))
		default:
			into[name] = r.text(value)
			if path, isFile := strings.CutPrefix(into[name], "sqlite:///"); isFile && !filepath.IsAbs(path) {
				into[name] = "sqlite:///" + filepath.Join(r.folder, path)
			}
		}
	})
}

func (r *reader) catalogs(n *yaml.Node, into map[string]Properties) {
	r.pairs(n, 0, func(name, value *yaml.Node) {
		if err := CheckCatalogName(name.Value); err != nil && !r.foreign {
			r.fault(name, err)
		}
		if into[name.Value] == nil {
			into[name.Value] = Properties{}
		}
		r.properties(value, "", into[name.Value])
		r.catalogNodes[name.Value] = name
	})
}

// pyicebergCatalogs returns the catalogs that PyIceberg would find, in its file
// and in PYICEBERG_CATALOG__NAME__KEY.
func pyicebergCatalogs() (_ map[string]Properties, fault error) {
	catalogs := map[string]Properties{}
	home, _ := os.UserHomeDir()
	for _, folder := range []string{cmp.Or(os.Getenv("PYICEBERG_HOME"), home), home, "."} {
		data, err := os.ReadFile(filepath.Join(folder, pyicebergFile))
		if err != nil {
			continue
		}
		r := &reader{file: filepath.Join(folder, pyicebergFile), foreign: true, catalogNodes: map[string]*yaml.Node{}}
		if root := r.parse(data); root != nil {
			r.pairs(root, 0, func(key, value *yaml.Node) {
				if key.Value == "catalog" {
					r.catalogs(value, catalogs)
				}
			})
		}
		fault = errors.Join(r.faults...)
		break
	}
	for _, variable := range os.Environ() {
		key, value, _ := strings.Cut(variable, "=")
		parts := strings.Split(strings.ToLower(key), "__")
		if len(parts) < 3 || parts[0] != "pyiceberg_catalog" {
			continue
		}
		name := spelling(parts[1])
		if catalogs[name] == nil {
			catalogs[name] = Properties{}
		}
		catalogs[name][spelling(strings.Join(parts[2:], "."))] = value
	}
	return catalogs, fault
}

// connect makes the config's catalogs known to its Lake. Only the file's own can be at fault.
func (r *reader) connect(c *Config) {
	for _, name := range slices.Sorted(maps.Keys(c.Catalogs)) {
		if err := c.Lake.AddCatalog(name, c.Catalogs[name]); err != nil && r.catalogNodes[name] != nil && len(r.faults) == 0 {
			r.fault(r.catalogNodes[name], fmt.Errorf("catalog %s: %w", name, err))
		}
	}
}
