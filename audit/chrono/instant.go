// Package chrono is Tidemark's arithmetic of time: instants, the ways people
// and writers spell them, durations, windows in a time zone, and ISO weeks.
package chrono

import (
	"database/sql/driver"
	"fmt"
	"math"
	"time"
)

// Instant is a moment in microseconds since the Unix epoch.
type Instant int64

const (
	// None is the absence of an instant. It sorts before every real one, so
	// max ignores it and nothing is final under a watermark of None.
	None Instant = math.MinInt64

	// Earliest is the first instant that is accepted as a time.
	Earliest Instant = -10_000 * 366 * microsPerDay
	// Latest is the first that is not.
	Latest Instant = 100_000 * 365 * microsPerDay

	microsPerMilli  = 1000
	microsPerSecond = 1_000_000
	microsPerDay    = 86_400 * microsPerSecond
)

// Of returns t as an Instant.
func Of(t time.Time) Instant { return Instant(t.UnixMicro()) }

// FromMillis converts milliseconds since the epoch.
func FromMillis(ms int64) Instant { return scaled(ms, microsPerMilli) }

// FromMicros converts microseconds since the epoch; out of range gives None.
func FromMicros(us int64) Instant {
	if t := Instant(us); t >= Earliest && t < Latest {
		return t
	}
	return None
}

// FromDays converts days since the epoch.
func FromDays(days int64) Instant { return scaled(days, microsPerDay) }

// FromNanos converts nanoseconds since the epoch. A value just past a whole
// millisecond is rounded up, any other down. Arrival times and window edges are
// whole milliseconds, so every comparison with them comes out as it would at
// full precision.
func FromNanos(ns int64) Instant {
	us := floorDiv(ns, 1000)
	if ns%1000 != 0 && us%microsPerMilli == 0 {
		us++
	}
	return Instant(us)
}

// FromEpoch converts a count of seconds, milliseconds, microseconds or
// nanoseconds since the epoch, telling the unit by its magnitude.
func FromEpoch(n int64) Instant {
	switch EpochUnit(n) {
	case time.Second:
		return scaled(n, microsPerSecond)
	case time.Millisecond:
		return FromMillis(n)
	case time.Microsecond:
		return FromMicros(n)
	default:
		return FromNanos(n)
	}
}

// EpochUnit is the unit that FromEpoch reads n in. Each unit covers the years
// from 1973 to 5138.
func EpochUnit(n int64) time.Duration {
	switch {
	case n > -1e11 && n < 1e11:
		return time.Second
	case n > -1e14 && n < 1e14:
		return time.Millisecond
	case n > -1e17 && n < 1e17:
		return time.Microsecond
	default:
		return time.Nanosecond
	}
}

func scaled(n, micros int64) Instant {
	if n < int64(Earliest)/micros || n >= int64(Latest)/micros {
		return None
	}
	return Instant(n * micros)
}

// Known reports whether t is not None.
func (t Instant) Known() bool { return t != None }

// Add returns t+d. None stays None.
func (t Instant) Add(d time.Duration) Instant {
	if t == None {
		return None
	}
	return t + Instant(d.Microseconds())
}

// Floor rounds t down to a whole number of steps since the epoch.
func (t Instant) Floor(step time.Duration) Instant {
	return Instant(floorDiv(int64(t), step.Microseconds()) * step.Microseconds())
}

// Sub returns t-u, saturating at about 292 years.
func (t Instant) Sub(u Instant) time.Duration { return t.Time().Sub(u.Time()) }

// SecondsSince returns t-u in seconds, over any distance.
func (t Instant) SecondsSince(u Instant) float64 { return float64(t-u) / microsPerSecond }

// Time returns t in UTC.
func (t Instant) Time() time.Time { return time.UnixMicro(int64(t)).UTC() }

// String shows t to the second, in UTC.
func (t Instant) String() string { return t.In(time.UTC) }

// In shows t to the second, with the name of its zone.
func (t Instant) In(zone *time.Location) string {
	if t == None {
		return "none"
	}
	return t.Time().In(zone).Format("2006-01-02 15:04:05 MST")
}

// Optional returns t for JSON, where None is null.
func (t Instant) Optional() *time.Time {
	if t == None {
		return nil
	}
	return new(t.Time())
}

// Value stores None as NULL.
func (t Instant) Value() (driver.Value, error) { return t.Nullable(), nil }

// Nullable returns t as a time.Time, or nil for None.
func (t Instant) Nullable() driver.Value {
	if t == None {
		return nil
	}
	return t.Time()
}

// Scan reads NULL as None.
func (t *Instant) Scan(src any) error {
	switch v := src.(type) {
	case nil:
		*t = None
	case time.Time:
		*t = Of(v)
	default:
		return fmt.Errorf("cannot read a %T as a time", src)
	}
	return nil
}

// Span is the half-open range [Start, End).
type Span struct{ Start, End Instant }

// Always covers every instant.
var Always = Span{Earliest, Latest}

// Contains reports whether t lies in s.
func (s Span) Contains(t Instant) bool { return t >= s.Start && t < s.End }

// Overlaps reports whether s and o share an instant.
func (s Span) Overlaps(o Span) bool { return max(s.Start, o.Start) < min(s.End, o.End) }

// Empty reports whether s holds no instant.
func (s Span) Empty() bool { return s.End <= s.Start }

func floorDiv(a, b int64) int64 {
	q := a / b
	if a%b < 0 {
		q--
	}
	return q
}
