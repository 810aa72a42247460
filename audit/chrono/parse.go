package chrono

import (
	"strconv"
	"strings"
	"time"
)

// ParseInstant reads text as ParseISO does or, failing that, as an epoch in the
// way of FromEpoch. Seconds may have a fraction.
func ParseInstant(text string, local *Localizer) Instant {
	if t := ParseISO(text, local); t.Known() {
		return t
	}
	whole, fraction, _ := strings.Cut(strings.TrimSpace(text), ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return None
	}
	if strings.Trim(fraction, "0") == "" {
		return FromEpoch(n)
	}
	c := cursor{rest: "." + fraction}
	if nanos := c.fraction(); !c.bad && c.rest == "" && n > 0 && EpochUnit(n) == time.Second {
		return FromEpoch(n) + FromNanos(int64(nanos))
	}
	return None
}

// ParseISO reads an ISO 8601 date or time: 2026-12-07, 2026-12-07T14:00Z,
// 2026-12-07 14:00:00.123456+0800, 20261207T140000Z and the like. Seconds and
// minutes may be missing. A value with no offset is placed by local. It returns
// None for anything else.
//
// It runs once per row of a text column, and time.Parse would have to try a
// dozen layouts in turn.
func ParseISO(text string, local *Localizer) Instant {
	c := cursor{rest: strings.TrimSpace(text)}
	if i := strings.IndexByte(c.rest, '['); i > 0 && strings.HasSuffix(c.rest, "]") {
		c.rest = c.rest[:i] // Java's ZonedDateTime repeats the offset as a zone name
		if !strings.ContainsAny(c.rest[min(i, len("2006-01-02")):], "Z+-") {
			return None
		}
	}
	year := c.digits(4)
	c.skip("-")
	month := c.digits(2)
	c.skip("-")
	day := c.digits(2)
	var hour, minute, second, nanos int
	if c.skip("Tt ") {
		hour = c.digits(2)
		if c.skip(":") || c.atDigit() {
			minute = c.digits(2)
			if c.skip(":") || c.atDigit() {
				second = c.digits(2)
				nanos = c.fraction()
			}
		}
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	endOfDay := hour == 24 && minute+second+nanos == 0
	if c.bad || int(date.Month()) != month || date.Day() != day || (hour > 23 && !endOfDay) || minute > 59 || second > 60 {
		return None
	}
	wall := Of(date) + Instant(hour*3600+minute*60+second)*microsPerSecond + FromNanos(int64(nanos))
	if c.rest == "" {
		return local.Instant(wall)
	}
	offset := c.offset()
	if c.bad || c.rest != "" {
		return None
	}
	return wall - offset
}

type cursor struct {
	rest string
	bad  bool
}

func (c *cursor) atDigit() bool { return c.rest != "" && c.rest[0] >= '0' && c.rest[0] <= '9' }

func (c *cursor) skip(oneOf string) bool {
	if c.rest == "" || strings.IndexByte(oneOf, c.rest[0]) < 0 {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) digits(count int) (n int) {
	for range count {
		if !c.atDigit() {
			c.bad = true
			return 0
		}
		n, c.rest = n*10+int(c.rest[0]-'0'), c.rest[1:]
	}
	return n
}

func (c *cursor) fraction() (nanos int) {
	if !c.skip(".,") {
		return 0
	}
	c.bad = c.bad || !c.atDigit()
	for scale := 100_000_000; c.atDigit(); scale /= 10 {
		nanos += c.digits(1) * scale
	}
	return nanos
}

func (c *cursor) offset() Instant {
	c.skip(" ")
	if c.rest == "Z" || c.rest == "z" || c.rest == "UTC" {
		c.rest = ""
		return 0
	}
	sign := Instant(1)
	if c.skip("-") {
		sign = -1
	} else if !c.skip("+") {
		c.bad = true
	}
	hours, minutes := c.digits(2), 0
	if c.skip(":") || c.atDigit() {
		minutes = c.digits(2)
	}
	c.bad = c.bad || hours > 18 || minutes > 59
	return sign * Instant(hours*3600+minutes*60) * microsPerSecond
}
