package chrono

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Week is an ISO 8601 week in a time zone.
type Week struct {
	Span
	Zone *time.Location
}

var isoWeek = regexp.MustCompile(`^(\d{4})-?[Ww](\d{1,2})$`)

// WeekOf returns the week that holds t.
func WeekOf(t Instant, zone *time.Location) Week {
	return Week{Grid{Window{length: week}, zone}.At(t), zone}
}

// ParseWeek reads a week such as 2026-W50. The empty text means the last week
// that had ended by now.
func ParseWeek(text string, zone *time.Location, now Instant) (Week, error) {
	if text == "" {
		return WeekOf(now, zone).Previous(), nil
	}
	m := isoWeek.FindStringSubmatch(text)
	if m == nil {
		return Week{}, fmt.Errorf("%q is not an ISO week: write it like %s", text, WeekOf(now, zone).Previous())
	}
	year, _ := strconv.Atoi(m[1])
	number, _ := strconv.Atoi(m[2])
	inWeek := time.Date(year, time.January, 4+7*(number-1), 12, 0, 0, 0, zone) // week 1 holds January 4
	if y, n := inWeek.ISOWeek(); y != year || n != number {
		_, last := time.Date(year, time.December, 28, 12, 0, 0, 0, time.UTC).ISOWeek()
		return Week{}, fmt.Errorf("there is no week %s: %d has weeks 1 to %d", text, year, last)
	}
	return WeekOf(Of(inWeek), zone), nil
}

// Previous returns the week before w.
func (w Week) Previous() Week { return WeekOf(w.Start-1, w.Zone) }

// Next returns the week after w.
func (w Week) Next() Week { return WeekOf(w.End, w.Zone) }

// String names w, such as 2026-W50.
func (w Week) String() string {
	year, number := w.Start.Time().In(w.Zone).ISOWeek()
	return fmt.Sprintf("%04d-W%02d", year, number)
}
