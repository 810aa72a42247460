package facts

import (
	"encoding/json"
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"
)

// Histogram counts rows by the bucket of their lateness. Only buckets with rows are listed.
type Histogram struct {
	Buckets []uint16
	Rows    []int64
}

// The buckets are part of the database's format: the first migration builds
// the same edges. Below a minute each is a second wide. Above, none is wider
// than a thirtieth of its lower edge, so its middle is within 1.7% of any value in it.
const (
	secondsPerDay   = 86400
	dayBuckets      = 375
	stepsToDoubling = 30
	doublings       = 23 // of a day: 23,000 years

	// BucketCount is the number of buckets.
	BucketCount = dayBuckets + doublings*stepsToDoubling
)

var bucketOfSecond = func() (table [secondsPerDay]uint16) {
	var second int
	var bucket uint16
	for _, run := range []struct{ until, width int }{
		{60, 1}, {120, 2}, {300, 4}, {600, 10}, {900, 20}, {1800, 30}, {3600, 60},
		{7200, 120}, {10800, 240}, {21600, 360}, {43200, 720}, {86400, 1440},
	} {
		for ; second < run.until; second, bucket = second+run.width, bucket+1 {
			copy(table[second:], slices.Repeat([]uint16{bucket}, run.width))
		}
	}
	return table
}()

// Bucket returns the bucket of a lateness of whole seconds, which is not negative.
func Bucket(seconds int64) uint16 {
	if uint64(seconds) < secondsPerDay {
		return bucketOfSecond[seconds]
	}
	return bucketOfDays(seconds)
}

// bucketOfDays is apart so that Bucket is inlined.
//
//go:noinline
func bucketOfDays(seconds int64) uint16 {
	doubling := bits.Len64(uint64(seconds/secondsPerDay)) - 1
	start := int64(secondsPerDay) << doubling
	return uint16(min(BucketCount-1, dayBuckets+int64(doubling)*stepsToDoubling+(seconds-start)/(start/stepsToDoubling)))
}

// Counts is a histogram that is being filled.
type Counts [BucketCount]int64

// Histogram lists the buckets that have rows.
func (c *Counts) Histogram() (h Histogram) {
	for bucket, rows := range c {
		if rows > 0 {
			h.Buckets, h.Rows = append(h.Buckets, uint16(bucket)), append(h.Rows, rows)
		}
	}
	return h
}

// Add counts the rows of a histogram too.
func (c *Counts) Add(h Histogram) {
	for i, bucket := range h.Buckets {
		c[bucket] += h.Rows[i]
	}
}

// Percentile is the middle, in seconds, of the bucket that holds rank ⌈percent·n/100⌉, or NaN
// if there are no rows. The macro store.percentile is the same in SQL.
func (c *Counts) Percentile(percent int64) float64 {
	var total, upTo int64
	for _, rows := range c {
		total += rows
	}
	for bucket, rows := range c {
		if upTo += rows; rows > 0 && upTo*100 >= percent*total {
			return float64(lowerEdge(bucket)+lowerEdge(bucket+1)) / 2
		}
	}
	return math.NaN()
}

// Edges lists the seconds at which each bucket but the first begins.
var Edges = sync.OnceValue(func() (edges []int64) {
	for bucket := 1; bucket < BucketCount; bucket++ {
		edges = append(edges, int64(lowerEdge(bucket)))
	}
	return edges
})

func lowerEdge(bucket int) int {
	return sort.Search(secondsPerDay<<doublings, func(seconds int) bool { return int(Bucket(int64(seconds))) >= bucket })
}

// MarshalJSON leaves out the empty buckets.
func (c *Counts) MarshalJSON() ([]byte, error) { return json.Marshal(c.Histogram()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Counts) UnmarshalJSON(text []byte) error {
	var h Histogram
	err := json.Unmarshal(text, &h)
	c.Add(h)
	return err
}
