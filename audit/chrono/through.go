package chrono

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Through is the time up to which a table is wanted or declared complete, as it
// was written. It becomes an instant in the table's zone. A bare date means the end of that day.
type Through string

var (
	bareDate = regexp.MustCompile(`^\d{4}-?\d\d-?\d\d$`)

	// A date with an offset is refused, as it could mean either end of the day.
	dateOrTime = regexp.MustCompile(`^[1-8]\d{3}-?\d\d-?\d\d($|[Tt ]\d)`)
)

// ParseThrough reads 2026-12-07, 2026-12-07 14:00, RFC 3339 and the like.
func ParseThrough(text string) (Through, error) {
	if text = strings.TrimSpace(text); !dateOrTime.MatchString(text) || !ParseISO(text, new(NewLocalizer(time.UTC))).Known() {
		return "", fmt.Errorf("%.60q is not a time: write 2026-12-07 for that whole day, or 2026-12-07 14:00, or RFC 3339", text)
	}
	return Through(text), nil
}

// Earliest takes a time that the zone's clocks show twice for the first. It claims the least.
func (t Through) Earliest(zone *time.Location) Instant {
	at := ParseISO(string(t), new(NewLocalizer(zone)))
	if bareDate.MatchString(string(t)) {
		return Grid{Daily, zone}.At(at).End
	}
	return at
}

// End is the end of the last partition that must be final to cover the time. It
// is never early: a time that the clocks show twice is taken for the second.
func (t Through) End(grid Grid) Instant {
	at := t.Earliest(grid.Zone)
	hasOffset := ParseISO(string(t), new(NewLocalizer(time.UTC))) == ParseISO(string(t), new(NewLocalizer(time.FixedZone("", 3600))))
	if here := periodAt(at, grid.Zone); !hasOffset && !bareDate.MatchString(string(t)) && here.End < Latest {
		if after := periodAt(here.End, grid.Zone); after.Contains(at + here.offset - after.offset) {
			at += here.offset - after.offset
		}
	}
	return grid.At(at - 1).End
}
