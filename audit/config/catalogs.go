package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

func (r *reader) properties(n *yaml.Node, prefix string, into Properties) {
	const maxDepth = 6
	r.pairs(n, 0, func(key, value *yaml.Node) {
		name := prefix + key.Value
		group, _, dotted := strings.Cut(name, ".")
		switch {
		case value.Kind == yaml.MappingNode && strings.Count(name, ".") < maxDepth:
			r.properties(value, name+".", into)
		case r.foreign && value.Kind != yaml.ScalarNode:
		case r.foreign:
			into[name] = value.Value
		case dotted && !slices.Contains(propertyGroups, group):
			r.fault(key, fmt.Errorf("unknown kind of property %q: %s", group, settings.Suggest(group, propertyGroups)))
		case !dotted && !slices.Contains(plainProperties, name):
			r.fault(key, fmt.Errorf("unknown key %q: %s", name, settings.Suggest(name, plainProperties)))
		default:
			into[name] = r.text(value)
		}
	})
}

func (r *reader) catalogs(n *yaml.Node, into map[string]Properties) {
	r.pairs(n, 0, func(name, value *yaml.Node) {
		if !r.foreign && strings.ContainsAny(name.Value, ".*?/") {
			r.fault(name, fmt.Errorf("the name of the catalog %q cannot have a dot, a slash or a wildcard", name.Value))
		}
		if into[name.Value] == nil {
			into[name.Value] = Properties{}
		}
		r.properties(value, "", into[name.Value])
		r.catalogNodes[name.Value] = name
	})
}

// pyicebergCatalogs returns the catalogs that PyIceberg would find, in its file
// and in PYICEBERG_CATALOG__NAME__KEY. A file that is not sound is passed over,
// since it is not Tidemark's.
func pyicebergCatalogs() map[string]Properties {
	catalogs := map[string]Properties{}
	home, _ := os.UserHomeDir()
	for _, folder := range []string{cmp.Or(os.Getenv("PYICEBERG_HOME"), home), home, "."} {
		data, err := os.ReadFile(filepath.Join(folder, pyicebergFile))
		if err != nil {
			continue
		}
		r := &reader{foreign: true, catalogNodes: map[string]*yaml.Node{}}
		if root := r.parse(data); root != nil {
			r.pairs(root, 0, func(key, value *yaml.Node) {
				if key.Value == "catalog" {
					r.catalogs(value, catalogs)
				}
			})
		}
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
	return catalogs
}

// connect makes the config's catalogs known to its Lake. Only the file's own can be at fault.
func (r *reader) connect(c *Config) {
	for _, name := range slices.Sorted(maps.Keys(c.Catalogs)) {
		if err := c.Lake.AddCatalog(name, c.Catalogs[name]); err != nil && r.catalogNodes[name] != nil && len(r.faults) == 0 {
			r.fault(r.catalogNodes[name], fmt.Errorf("catalog %s: %w", name, err))
		}
	}
}
