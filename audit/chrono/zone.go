package chrono

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zones must work on a machine that has no zone files
)

var fixedOffset = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(\d{1,2})(?::?([0-5]\d))?$`)

// ParseZone accepts an IANA name such as Asia/Shanghai, or an offset such as +08:00.
func ParseZone(name string) (*time.Location, error) {
	if strings.EqualFold(name, "utc") || name == "Z" {
		return time.UTC, nil
	}
	if m := fixedOffset.FindStringSubmatch(name); m != nil {
		hours, _ := strconv.Atoi(m[2])
		minutes, _ := strconv.Atoi("0" + m[3])
		if seconds := hours*3600 + minutes*60; hours <= 14 {
			if m[1] == "-" {
				seconds = -seconds
			}
			return time.FixedZone(fmt.Sprintf("%s%02d:%02d", m[1], hours, minutes), seconds), nil
		}
	}
	if name != "" && name != "Local" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %q: use an IANA name such as Asia/Shanghai or America/Los_Angeles, or UTC", name)
}

// period is a stretch of time in which a zone keeps one offset from UTC.
type period struct {
	Span
	offset Instant
}

func periodAt(t Instant, zone *time.Location) period {
	p := period{Span: Span{2 * Earliest, 2 * Latest}}
	if zone == time.UTC {
		return p
	}
	local := t.Time().In(zone)
	_, seconds := local.Zone()
	p.offset = Instant(seconds) * microsPerSecond
	start, end := local.ZoneBounds()
	if !start.IsZero() {
		p.Start = max(p.Start, Of(start))
	}
	if !end.IsZero() {
		p.End = Of(end)
	}
	if p.End <= t {
		// Past its table of transitions, Go ends every year after 365 days, so
		// the last day of a leap year lies outside the bounds that it reports.
		p.Start, p.End = p.End, p.End+microsPerDay
	}
	return p
}

// Offsets yields each offset from UTC that a zone has before a time, with the moment when it begins.
func Offsets(zone *time.Location, until Instant) iter.Seq2[Instant, time.Duration] {
	return func(yield func(Instant, time.Duration) bool) {
		for from, last := Earliest, None; from < until; {
			p := periodAt(from, zone)
			if p.offset != last && !yield(from, p.offset.Sub(0)) {
				return
			}
			from, last = p.End, p.offset
		}
	}
}

// Localizer turns readings of a zone's wall clock into instants. It remembers
// the last offset, so that a column of nearby values costs one zone lookup.
// It is not safe for concurrent use.
type Localizer struct {
	zone   *time.Location
	plain  Span // wall-clock readings for which offset surely holds
	offset Instant
}

// NewLocalizer returns a Localizer for zone.
func NewLocalizer(zone *time.Location) Localizer { return Localizer{zone: zone} }

// Instant returns the moment at which the zone's clocks showed wall, given as
// if it were UTC. A reading that occurs twice means the first time; one that
// the clocks skipped is moved forward by the length of the skip.
func (l *Localizer) Instant(wall Instant) Instant {
	if wall == None {
		return None
	}
	if l.plain.Contains(wall) {
		return wall - l.offset
	}
	p := periodAt(wall-microsPerDay, l.zone)
	for wall-p.offset >= p.End {
		next := periodAt(p.End, l.zone)
		if wall-next.offset < next.Start {
			break
		}
		p = next
	}
	l.plain, l.offset = Span{p.Start + microsPerDay, p.End - microsPerDay}, p.offset
	return wall - p.offset
}

// Span returns instants that cover every reading in wall.
func (l *Localizer) Span(wall Span) Span {
	// Skipped readings land after some later ones, so beside a skip the ends of
	// a range of readings are not the ends of the range of instants.
	s := Span{l.Instant(wall.Start), l.Instant(wall.End-1) + 1}
	if after := l.afterSkip(s.Start); after.Contains(s.Start) {
		s.Start = after.Start
	}
	if after := l.afterSkip(s.End - 1); after.Contains(s.End - 1) {
		s.End = after.End
	}
	return s
}

// afterSkip is where the readings skipped at the start of t's period land.
func (l *Localizer) afterSkip(t Instant) Span {
	p := periodAt(t, l.zone)
	return Span{p.Start, p.Start + p.offset - periodAt(p.Start-1, l.zone).offset}
}
