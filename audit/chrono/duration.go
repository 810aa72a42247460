package chrono

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

var (
	durationPart  = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([a-z]+) *`)
	durationUnits = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day,
		"w": week, "week": week, "weeks": week,
	}
)

// ParseDuration reads 0, 90s, 15m, 1h30m, 1.5h, 2d, 1w and "2 hours". A day is
// 24 hours. The result is a whole number of milliseconds, and never negative.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.TrimSpace(text)
	if rest == "0" {
		return 0, nil
	}
	if strings.HasSuffix(rest, "M") {
		return 0, fmt.Errorf("%q could mean minutes or months: write m for minutes", text)
	}
	rest = strings.ToLower(rest)
	var total float64
	for first := true; first || rest != ""; first = false {
		m := durationPart.FindStringSubmatch(rest)
		if m == nil || durationUnits[m[2]] == 0 {
			return 0, fmt.Errorf("%q is not a duration: write a number and a unit, such as 90s, 15m, 1h30m or 2d", text)
		}
		n, _ := strconv.ParseFloat(m[1], 64)
		total += n * float64(durationUnits[m[2]].Milliseconds())
		rest = rest[len(m[0]):]
	}
	if total > float64((100 * 365 * day).Milliseconds()) {
		return 0, fmt.Errorf("%q is too long: the limit is 100 years", text)
	}
	return time.Duration(math.Round(total)) * time.Millisecond, nil
}

// FormatDuration writes d the way ParseDuration reads it, such as 1h30m.
func FormatDuration(d time.Duration) string {
	var text strings.Builder
	for _, unit := range []string{"d", "h", "m", "s", "ms"} {
		if n := d / durationUnits[unit]; n > 0 {
			fmt.Fprintf(&text, "%d%s", n, unit)
			d %= durationUnits[unit]
		}
	}
	if text.Len() == 0 {
		return "0"
	}
	return text.String()
}

// Human writes a number of seconds for people, in its two largest units: "3 h 12 min".
func Human(seconds float64) string {
	n := int64(math.Round(seconds))
	if n < 0 {
		return "-" + Human(-seconds)
	}
	units := []struct {
		name string
		size int64
	}{{"y", 365 * 86400}, {"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}}
	for i, unit := range units[:len(units)-1] {
		if n < unit.size {
			continue
		}
		if rest := n % unit.size / units[i+1].size; rest > 0 {
			return fmt.Sprintf("%d %s %d %s", n/unit.size, unit.name, rest, units[i+1].name)
		}
		return fmt.Sprintf("%d %s", n/unit.size, unit.name)
	}
	return fmt.Sprintf("%d s", n)
}
