package demo

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/sim"
)

// stream is the writer of one table.
type stream struct {
	story
	table   *sim.Table
	random  *rand.Rand
	end     chrono.Instant // of the history, which stories count back from
	last    chrono.Instant // its last commit
	nextID  int64
	waiting []delayed
}

// delayed is a row on its way to the table.
type delayed struct {
	sim.Row
	due chrono.Instant
}

var regions = []string{"us-east", "us-east", "us-east", "eu-west", "eu-west", "us-west", "ap-south", "sa-east"}

// commit writes the rows that have reached the writer by now.
func (s *stream) commit(at chrono.Instant) {
	elapsed := at.Sub(s.last)
	if elapsed <= 0 {
		return
	}
	daily := 1 + 0.5*math.Sin(2*math.Pi*(float64(at.Time().Hour())-9)/24)
	for range int(elapsed.Hours()*s.rowsPerHour*daily + s.random.Float64()) {
		s.nextID++
		row := sim.Row{
			ID: s.nextID, EventTime: s.last.Add(time.Duration(s.random.Int64N(int64(elapsed)))),
			Region: regions[s.random.IntN(len(regions))], Cents: 199 + int64(s.random.ExpFloat64()*4200),
		}
		row.ChangedAt = row.EventTime
		delay := min(s.exponential(15*time.Second), 100*time.Second)
		if s.delay != nil {
			delay += s.delay(s, row)
		}
		s.waiting = append(s.waiting, delayed{row, row.EventTime.Add(delay)})
	}
	c := sim.Commit{At: at, Summary: map[string]string{}}
	still := s.waiting[:0]
	for _, d := range s.waiting {
		if d.due <= at {
			c.Add = append(c.Add, d.Row)
		} else {
			still = append(still, d)
		}
	}
	s.waiting = still
	s.shape(s, &c)
	s.table.Commit(c)
	s.last = at
}

func (s *stream) exponential(mean time.Duration) time.Duration {
	return time.Duration(s.random.ExpFloat64() * float64(mean))
}

// during reports whether t lies between two times that count back from the end of the history.
func (s *stream) during(t chrono.Instant, from, until time.Duration) bool {
	return t >= s.end.Add(-from) && t < s.end.Add(-until)
}

func millis(t chrono.Instant) string { return strconv.FormatInt(t.Time().UnixMilli(), 10) }
