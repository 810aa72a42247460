package demo

import (
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/sim"
)

const (
	day = 24 * time.Hour

	// outOfOrder is how far the writers hold their watermark back. It covers the usual delay.
	outOfOrder = 2 * time.Minute
)

// story is what makes one table differ from a plain stream.
type story struct {
	namespace, name string
	options         sim.Options
	rowsPerHour     float64
	delay           func(*stream, sim.Row) time.Duration // beyond the usual; may be nil
	shape           func(*stream, *sim.Commit)
}

// owned configures a table the way that its owner could: with properties.
func owned(owner string) sim.Options {
	return sim.Options{Partition: "day", Properties: map[string]string{
		"tidemark.owner": owner, "tidemark.amount": "amount", "tidemark.by": "region", "tidemark.window": "1h",
	}}
}

// watermark is that of a writer which is sometimes a little behind, and never goes back.
func (s *stream) watermark(at chrono.Instant) chrono.Instant {
	return at.Add(-outOfOrder - min(s.exponential(40*time.Second), at.Sub(s.last)/2))
}

func flink(s *stream, c *sim.Commit) { c.Summary["flink.watermark"] = millis(s.watermark(c.At)) }

var stories = []story{
	{
		// Healthy: the watermark covers every delay.
		namespace: "sales", name: "orders", options: owned("checkout"), rowsPerHour: 900, shape: flink,
	},
	{
		// A long tail: phones in one region upload hours late.
		namespace: "mobile", name: "app_events", options: owned("mobile"), rowsPerHour: 1200,
		delay: func(s *stream, row sim.Row) time.Duration {
			if row.Region == "ap-south" && s.random.IntN(5) == 0 {
				return s.exponential(90 * time.Minute)
			}
			return 0
		},
		shape: func(s *stream, c *sim.Commit) {
			c.Summary["kafka.connect.valid-through-ts"] = s.watermark(c.At).Time().Format(time.RFC3339Nano)
		},
	},
	{
		// A replay: the job restarted from an old savepoint, and wrote an hour again.
		namespace: "sales", name: "payments", options: owned("payments"), rowsPerHour: 500,
		shape: func(s *stream, c *sim.Commit) {
			const restart = 7*day + 5*time.Hour
			if flink(s, c); !s.during(c.At, restart, restart-time.Hour) {
				return
			}
			until := c.At.Add(-2 * time.Hour)
			from := until.Add(-pastStep)
			c.Summary["flink.watermark"] = millis(until)
			for _, row := range s.table.Live() {
				if row.EventTime >= from && row.EventTime < until {
					c.Add = append(c.Add, row)
				}
			}
		},
	},
	{
		// A stall: an idle source has held the watermark back for hours, while rows keep coming.
		namespace: "iot", name: "sensor_readings", options: owned("devices"), rowsPerHour: 700,
		shape: func(s *stream, c *sim.Commit) {
			mark := min(c.At, s.end.Add(-5*time.Hour))
			if s.during(c.At, 9*day, 9*day-3*time.Hour) {
				mark = s.end.Add(-9 * day)
			}
			c.Summary["flink.watermark"] = millis(mark.Add(-outOfOrder))
		},
	},
	{
		// Upserts: change data capture amends invoices whose hour is long final.
		namespace: "billing", name: "invoices", rowsPerHour: 200,
		options: func() sim.Options {
			o := owned("finance")
			o.Properties["tidemark.change-time"] = "changed_at"
			return o
		}(),
		shape: func(s *stream, c *sim.Commit) {
			flink(s, c)
			head := s.table.Head()
			for range 2 + s.random.IntN(30) {
				if head != nil {
					head = head.Parent
				}
			}
			if head == nil || len(head.Arrived) == 0 || s.random.Float64() > c.At.Sub(s.last).Hours()*1.8+0.05 {
				return
			}
			for _, row := range head.Arrived[:min(len(head.Arrived), 1+s.random.IntN(3))] {
				row.Cents, row.ChangedAt = row.Cents*9/10, c.At.Add(-s.exponential(20*time.Second))
				c.Add = append(c.Add, row)
			}
			c.Upsert = true
		},
	},
	{
		// No published watermark, as with the stock Flink sink: Tidemark derives one.
		namespace: "web", name: "page_views", options: owned("growth"), rowsPerHour: 1000,
		delay: func(s *stream, row sim.Row) time.Duration {
			if s.during(row.EventTime, 3*day+2*time.Hour, 3*day) && s.random.IntN(12) == 0 {
				return 3 * time.Hour // a collector was down
			}
			return s.exponential(time.Minute)
		},
		shape: func(*stream, *sim.Commit) {},
	},
}
