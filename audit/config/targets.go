package config

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// Targets returns the tables that arguments name; with none, those of the config;
// and if that has none, those that the auditor has on record. Each has its
// settings from the flags and from the config.
func (c *Config) Targets(ctx context.Context, auditor *audit.Auditor, arguments []string, flags settings.Values) ([]audit.Target, error) {
	var targets []audit.Target
	var err error
	switch {
	case len(arguments) > 0:
		targets, err = c.named(ctx, arguments)
	case slices.ContainsFunc(c.Tables, c.adds):
		targets, err = c.listed(ctx)
	default:
		targets, err = auditor.Remembered(ctx, &c.Lake, flags)
	}
	var settled []audit.Target
	seen, names := map[[2]string]bool{}, map[string]bool{}
	for _, t := range targets {
		if t.Given.Flags == nil {
			t.Given.Flags = flags
		}
		key := [2]string{t.Address, t.Given.Flags[settings.Branch]}
		if seen[key] {
			continue
		}
		t = c.settle(t)
		name := t.Given.Entry[settings.Name]
		if name != "" && names[name] {
			return nil, fmt.Errorf("the config gives the name %q to more than one table: move it to an entry for one table", name)
		}
		seen[key], names[name], settled = true, true, append(settled, t)
	}
	return settled, err
}

// adds reports whether an entry brings tables in, rather than only settings.
func (c *Config) adds(e Entry) bool {
	_, inCatalog := c.Lake.CatalogOf(e.Match)
	return e.Path != "" || inCatalog
}

// listed returns the tables that the entries add.
func (c *Config) listed(ctx context.Context) (targets []audit.Target, _ error) {
	for i, e := range c.Tables {
		var found []audit.Target
		var err error
		switch {
		case e.Path != "":
			found, err = c.Lake.Discover(ctx, e.Path)
		case c.adds(e) && !slices.ContainsFunc(c.Tables[:i], e.within):
			found = c.matching(ctx, e.Match)
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, slices.DeleteFunc(found, func(t audit.Target) bool { return t.Fault == nil && e.excludes(t.Name) })...)
	}
	return targets, nil
}

// within reports whether all that e matches is also matched by another entry.
// Such an entry only overrides settings, and brings back nothing that was excluded.
func (e Entry) within(other Entry) bool {
	return strings.HasSuffix(other.Match, "*") && !strings.ContainsAny(strings.TrimSuffix(other.Match, "*"), "*?") && matches(other.Match, e.Match)
}

func (c *Config) matching(ctx context.Context, pattern string) []audit.Target {
	return slices.DeleteFunc(c.Lake.List(ctx, pattern), func(t audit.Target) bool { return !matches(pattern, t.Name) })
}

func (c *Config) named(ctx context.Context, arguments []string) (targets []audit.Target, _ error) {
	for _, argument := range arguments {
		found, err := c.byName(ctx, argument)
		if _, inCatalog := c.Lake.CatalogOf(argument); err == nil && len(found) == 0 && inCatalog && MayBeName(argument) {
			err = fmt.Errorf("no table in the catalog matches %s", argument)
		} else if err == nil && len(found) == 0 {
			found, err = c.Lake.Discover(ctx, argument)
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, found...)
	}
	return targets, nil
}

// MayBeName reports whether an argument could be a table's name or a pattern, rather than a path.
func MayBeName(argument string) bool {
	_, err := os.Stat(argument)
	return err != nil && !strings.Contains(argument, "/")
}

func (c *Config) byName(ctx context.Context, pattern string) ([]audit.Target, error) {
	if !MayBeName(pattern) {
		return nil, nil
	}
	if _, inCatalog := c.Lake.CatalogOf(pattern); inCatalog {
		return c.matching(ctx, pattern), nil
	}
	listed, err := c.listed(ctx)
	return slices.DeleteFunc(listed, func(t audit.Target) bool { return !Names(pattern, c.settle(t)) }), err
}

// Names reports whether a name or a pattern stands for a target.
func Names(pattern string, t audit.Target) bool {
	return matches(pattern, t.Name) || matches(pattern, cmp.Or(t.Given.Flags[settings.Name], t.Given.Entry[settings.Name], t.Name))
}

// settle gives a table the config's defaults, and the settings of each entry
// that applies to it. A later entry beats an earlier one.
func (c *Config) settle(t audit.Target) audit.Target {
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

func (e Entry) excludes(name string) bool {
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
