package config

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// HasTables reports whether the config names tables of its own.
func (c *Config) HasTables() bool {
	return slices.ContainsFunc(c.Tables, func(e Entry) bool { return e.Path != "" })
}

// Targets returns the tables that arguments name or, with none, that the config
// does. Each has its settings from flags and from the config.
func (c *Config) Targets(ctx context.Context, arguments []string, flags settings.Values) ([]audit.Target, error) {
	var listed []audit.Target
	for _, e := range c.Tables {
		if e.Path == "" || (len(arguments) > 0 && !slices.ContainsFunc(arguments, audit.MayBeName)) {
			continue
		}
		found, err := audit.Discover(ctx, e.Path)
		if err != nil {
			return nil, err
		}
		listed = append(listed, slices.DeleteFunc(found, func(t audit.Target) bool { return e.excludes(t.Name) })...)
	}
	targets := listed
	if len(arguments) > 0 {
		targets = nil
	}
	for _, argument := range arguments {
		found := slices.DeleteFunc(slices.Clone(listed), func(t audit.Target) bool {
			return !audit.MayBeName(argument) || !(matches(argument, t.Name) || matches(argument, c.Settle(t).Given.Entry[settings.Name]))
		})
		if len(found) == 0 {
			var err error
			if found, err = audit.Discover(ctx, argument); err != nil {
				return nil, err
			}
		}
		targets = append(targets, found...)
	}
	seen := map[string]bool{}
	var settled []audit.Target
	for _, t := range targets {
		if t.Given.Flags = flags; !seen[t.Address] {
			seen[t.Address], settled = true, append(settled, c.Settle(t))
		}
	}
	return settled, nil
}

// Settle gives a table the config's defaults, and the settings of each entry
// that applies to it. A later entry beats an earlier one.
func (c *Config) Settle(t audit.Target) audit.Target {
	t.Given.Defaults, t.Given.Entry = c.Defaults, settings.Values{}
	for _, e := range c.Tables {
		if name, below := t.NameBelow(e.Path); e.Path != "" && below {
			t.Name = name // the same, however the table was reached
			break
		}
	}
	for _, e := range c.Tables {
		_, below := t.NameBelow(e.Path)
		if (e.Path != "" && below || e.Match != "" && matches(e.Match, t.Name)) && !e.excludes(t.Name) {
			maps.Copy(t.Given.Entry, e.Settings)
		}
	}
	return t
}

func (e *Entry) excludes(name string) bool {
	return slices.ContainsFunc(e.Exclude, func(pattern string) bool { return matches(pattern, name) })
}

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// matches compares a name with a pattern, in which * is any text and ? any one character.
func matches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == name
	}
	matched, _ := regexp.MatchString("(?s)^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", name)
	return matched && name != ""
}
