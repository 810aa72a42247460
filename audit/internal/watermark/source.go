// Package watermark knows where writers publish watermarks and how they spell them.
package watermark

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidemark-audit/tidemark/audit/internal/lake"
)

// Kind is where a watermark comes from.
type Kind string

// The kinds of source. Auto is only a request: it is replaced by Detect's answer.
const (
	Auto     Kind = "auto"
	Summary  Kind = "summary"
	Property Kind = "property"
	Derived  Kind = "derived"
	Clock    Kind = "clock"
)

// Source is a table's watermark.
type Source struct {
	Kind Kind
	Key  string // of a summary or property; a property's may end in * for the lowest of several

	// Inclusive says that the value itself is complete too, not only all before it.
	Inclusive bool
}

// columnUnitKey holds a value of the event-time column, in that column's own unit.
const columnUnitKey = "write.watermark"

// known lists the keys that writers publish, in the order in which Detect prefers them.
var known = []Source{
	{Summary, "tidemark.complete-through", false},
	{Property, "tidemark.complete-through", false},
	{Summary, "kafka.connect.valid-through-ts", true},
	{Summary, "kafka.connect.vtts", true},
	{Summary, "flink.watermark", true},
	{Property, "flink.current-watermark", true},
	{Summary, columnUnitKey, false},
	{Property, "flink.watermark.*", false},
	{Summary, "automq.watermark", false},
	{Property, "watermark.table", false},
	{Property, "completionWatermark", false},
}

// ParseSource reads the value of --watermark.
func ParseSource(text string) (Source, error) {
	kind, key, _ := strings.Cut(text, ":")
	s := Source{Kind: Kind(strings.ToLower(strings.TrimSpace(kind))), Key: strings.TrimSpace(key)}
	switch s.Kind {
	case Auto, Derived, Clock:
		if s.Key == "" {
			return s, nil
		}
	case Summary, Property:
		for _, k := range known {
			s.Inclusive = s.Inclusive || (k.Key == s.Key && k.Inclusive)
		}
		if s.Key != "" {
			return s, nil
		}
	}
	return Source{}, fmt.Errorf("%q is not a watermark source: use auto, summary:KEY, property:KEY, derived or clock", text)
}

// String writes s the way ParseSource reads it.
func (s Source) String() string {
	if s.Key == "" {
		return string(s.Kind)
	}
	return string(s.Kind) + ":" + s.Key
}

// Estimated reports whether the source is Tidemark's guess rather than a writer's promise.
func (s Source) Estimated() bool { return s.Kind == Derived || s.Kind == Clock }

// DefaultGrace is the grace that applies unless one is given.
func (s Source) DefaultGrace(timeColumn *lake.Field) time.Duration {
	onDates := s.Kind == Derived && timeColumn != nil && timeColumn.Kind == lake.Date
	if !s.Estimated() || onDates {
		return 0
	}
	return 15 * time.Minute
}

// In reports whether a table publishes under the source's key.
func (s Source) In(m *lake.Metadata, history lake.History) bool {
	if s.Kind == Property {
		return s.propertyValue(m) != ""
	}
	for _, c := range history.Commits {
		if _, ok := c.Summary[s.Key]; ok && !c.Abandoned && c.Operation() != "replace" {
			return true
		}
	}
	return false
}

// Detect returns the first known key that a table has, or else Derived.
func Detect(m *lake.Metadata, history lake.History) Source {
	for _, s := range known {
		if s.In(m, history) {
			return s
		}
	}
	return Source{Kind: Derived}
}

// Outranks reports whether Detect would prefer s to other.
func (s Source) Outranks(other Source) bool {
	for _, k := range known {
		if k.String() == other.String() {
			return false
		}
		if k.String() == s.String() {
			return true
		}
	}
	return false
}
