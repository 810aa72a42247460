package config

import (
	"regexp"
	"strings"
)

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// matches compares a name with a pattern, in which * is any text and ? any one character.
func matches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == name
	}
	matched, _ := regexp.MatchString("(?s)^"+wildcards.Replace(regexp.QuoteMeta(pattern))+"$", name)
	return matched && name != ""
}

// covers reports whether wide plainly matches all that narrow does.
func covers(wide, narrow string) bool {
	prefix, open := strings.CutSuffix(wide, "*")
	return open && strings.Contains(prefix, ".") && !strings.ContainsAny(prefix, "*?") && strings.HasPrefix(narrow, prefix)
}
