package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/internal/storage"
)

// Starter is what a first config is written from.
type Starter struct {
	Catalogs map[string]Properties // to write out; PyIceberg's need not be
	Entries  []Entry
	Tables   []audit.Preview
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// Text returns the config, and the environment variables that stand in it for secrets.
func (s Starter) Text() (_ string, variables []string) {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	quote := func(text string) string { return strconv.Quote(strings.ReplaceAll(text, "${", "$${")) }
	line("# Tidemark's config. Its keys are described in docs/config.md.\n")
	line("db: tidemark.duckdb\ninterval: 1m\n# budget: 10GB   # the most that one pass reads of one table\n")
	if len(s.Catalogs) > 0 {
		line("catalogs:")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Catalogs)) {
		line("  %s:", quote(name))
		for _, key := range slices.Sorted(maps.Keys(s.Catalogs[name])) {
			value := quote(s.Catalogs[name][key])
			if storage.IsSecret(key, s.Catalogs[name][key]) {
				variables = append(variables, notInVariable.ReplaceAllString(strings.ToUpper("tidemark_"+name+"_"+key), "_"))
				value = "${" + variables[len(variables)-1] + "}"
			}
			line("    %s: %s", key, value)
		}
		line("")
	}
	line("defaults:\n  # owner: data-platform\n  # depth: counts   # for very large tables: counts, mostly from manifests\n")
	line("tables:")
	for _, e := range s.Entries {
		if e.Path != "" {
			line("  - path: %s", quote(e.Path))
		} else {
			line("  - match: %s", quote(e.Match))
		}
		line(`    # exclude: ["*_tmp"]`)
	}
	line("\n  # What was detected. Uncomment an entry to correct it, or to add owner, amount or by.")
	for _, t := range s.Tables {
		line("  # - {match: %s, event-time: %s, window: %s, watermark: %s}",
			quote(t.Name), quote(t.EventTime), cmp.Or(t.Window, `""`), quote(t.Watermark))
	}
	return b.String(), variables
}
