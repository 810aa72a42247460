package judge

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/internal/facts"
)

// Backfills says which commits load old data on purpose.
type Backfills []backfillMark

// backfillMark is a snapshot id, or a summary key with or without a value.
type backfillMark struct {
	snapshotID int64
	key, value string
}

// ParseBackfills reads a list of snapshot ids, KEY and KEY=VALUE.
func ParseBackfills(items []string) (marks Backfills, _ error) {
	for _, item := range items {
		id, err := strconv.ParseInt(item, 10, 64)
		key, value, _ := strings.Cut(item, "=")
		switch {
		case err == nil:
			marks = append(marks, backfillMark{snapshotID: id})
		case strings.Trim(key, "0123456789.eE+-") == "":
			return nil, fmt.Errorf("%q is neither a snapshot id nor a summary key: write an id with all its digits, KEY or KEY=VALUE", item)
		default:
			marks = append(marks, backfillMark{key: key, value: value})
		}
	}
	return marks, nil
}

// SnapshotIDs lists the commits that are marked by id.
func (b Backfills) SnapshotIDs() (ids []int64) {
	for _, m := range b {
		if m.key == "" {
			ids = append(ids, m.snapshotID)
		}
	}
	return ids
}

func (b Backfills) keys() (keys []string) {
	for _, m := range b {
		if m.key != "" {
			keys = append(keys, m.key)
		}
	}
	return keys
}

// Marks reports whether a commit is a backfill.
func (b Backfills) Marks(c *facts.Header) bool {
	for _, m := range b {
		value, has := c.Summary[m.key]
		switch {
		case m.key == "" && m.snapshotID == c.SnapshotID,
			m.value != "" && value == m.value,
			m.value == "" && has && !strings.EqualFold(value, "false"):
			return true
		}
	}
	return false
}
