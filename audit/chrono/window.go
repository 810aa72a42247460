package chrono

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Window is the length of a partition: a part of a day, some days or weeks, or
// some months.
type Window struct {
	length time.Duration // by the wall clock; 0 for months
	months int
}

// The windows of Iceberg's time transforms.
var (
	Hourly  = Window{length: time.Hour}
	Daily   = Window{length: day}
	Monthly = Window{months: 1}
	Yearly  = Window{months: 12}
)

var monthsWindow = regexp.MustCompile(`^([1-9]\d{0,2}) *(mo|months?|y|years?)$`)

// ParseWindow reads 15m, 1h, 1d, 1w, 1mo, 1y and the like.
func ParseWindow(text string) (Window, error) {
	if m := monthsWindow.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); m != nil {
		n, _ := strconv.Atoi(m[1])
		if m[2][0] == 'y' {
			n *= 12
		}
		return Window{months: n}, nil
	}
	d, err := ParseDuration(text)
	if err != nil {
		return Window{}, fmt.Errorf("%q is not a window: write 15m, 1h, 1d, 1w, 1mo or the like", text)
	}
	if d < time.Minute || d%time.Minute != 0 || (day%d != 0 && d%day != 0) {
		return Window{}, fmt.Errorf("a window of %s does not fit a day: use whole minutes that divide 24 hours (15m, 1h, 6h), or whole days", text)
	}
	return Window{length: d}, nil
}

// String writes w the way ParseWindow reads it.
func (w Window) String() string {
	switch {
	case w.months > 0 && w.months%12 == 0:
		return fmt.Sprintf("%dy", w.months/12)
	case w.months > 0:
		return fmt.Sprintf("%dmo", w.months)
	case w.length%week == 0:
		return fmt.Sprintf("%dw", w.length/week)
	default:
		return FormatDuration(w.length)
	}
}

// Usual is how long w is when no clock changes, with months of 30 days.
func (w Window) Usual() time.Duration { return w.length + time.Duration(min(w.months, 1200))*30*day }

// onWall returns the window around a reading of the wall clock. Weeks start on
// Monday; other runs of days and months count from 1970-01-01.
func (w Window) onWall(wall Instant) Span {
	if w.months > 0 {
		year, month, _ := wall.Time().Date()
		first := int(floorDiv(int64((year-1970)*12+int(month)-1), int64(w.months))) * w.months
		start := time.Date(1970, time.Month(first+1), 1, 0, 0, 0, 0, time.UTC)
		return Span{Of(start), Of(start.AddDate(0, w.months, 0))}
	}
	var origin Instant
	if w.length%week == 0 {
		origin = 4 * microsPerDay // 1970-01-05
	}
	size := w.length.Microseconds()
	start := origin + Instant(floorDiv(int64(wall-origin), size)*size)
	return Span{start, start + Instant(size)}
}

// Grid cuts time into windows by the wall clock of a zone.
type Grid struct {
	Window Window
	Zone   *time.Location
}

// At returns the window that holds t. Where clocks change, a window longer than
// an hour stretches or shrinks, and the repeated hour has windows of its own.
func (g Grid) At(t Instant) Span {
	here := periodAt(t, g.Zone)
	wall := g.Window.onWall(t + here.offset)
	var s Span
	for p := here; ; {
		if s.Start = max(wall.Start-p.offset, p.Start); s.Start > p.Start {
			break
		}
		before := periodAt(p.Start-1, g.Zone)
		if !g.continues(wall, p.Start, before, p) {
			break
		}
		p = before
	}
	for p := here; ; {
		if s.End = min(wall.End-p.offset, p.End); s.End < p.End {
			break
		}
		after := periodAt(p.End, g.Zone)
		if !g.continues(wall, p.End, p, after) {
			break
		}
		p = after
	}
	return s
}

// continues reports whether the window wall runs on across a change of offset.
func (g Grid) continues(wall Span, change Instant, before, after period) bool {
	if g.Window.months == 0 && g.Window.length <= time.Hour && change+after.offset == wall.Start {
		return false
	}
	return wall.Contains(change-1+before.offset) && wall.Contains(change+after.offset)
}

// Cover widens s to whole windows.
func (g Grid) Cover(s Span) Span {
	if s.Empty() || s == Always {
		return s
	}
	return Span{g.At(s.Start).Start, g.At(s.End - 1).End}
}
