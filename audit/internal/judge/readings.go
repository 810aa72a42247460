package judge

import (
	"slices"

	"github.com/tidemark-audit/tidemark/audit/internal/facts"
)

// placed is the changes of a property that belong to one commit.
type placed struct {
	with  []facts.Reading // made in the commit's own metadata file
	after []facts.Reading // made before the next commit
	blind bool            // the value before the commit is unknown
}

// place sorts readings into a lineage by the head of their metadata file, never
// by clock if it can be helped. Readings made on an abandoned commit drop out.
// Those that outlast their commit, as a property's value does, also count if it was never audited.
func place(record *Record, lineage []*facts.Header, outlast bool) []placed {
	places := make([]placed, len(lineage))
	index := make(map[int64]int, len(lineage))
	for i, c := range lineage {
		index[c.SnapshotID] = i
	}
	rolledUp := record.RolledUpUntil()
	for _, r := range record.Readings {
		i, live := index[r.Head]
		if !live {
			if record.Commits[r.Head] != nil || !outlast || r.At <= rolledUp {
				continue
			}
			// The head was never audited: it lies before the record, or in a gap.
			next := slices.IndexFunc(lineage, func(c *facts.Header) bool { return c.ArrivedAt > r.At })
			if next < 0 || (next > 0 && !lineage[next].AfterUnread) {
				continue
			}
			i, r.WithHead = max(0, next-1), next == 0
		}
		if r.BlindSince.Known() && slices.ContainsFunc(record.Rollbacks, func(b facts.Rollback) bool { return b.At > r.BlindSince && b.At <= r.At }) {
			r.Value = "" // it may have been set on the commits that were abandoned
		}
		if r.WithHead {
			places[i].with = append(places[i].with, r)
		} else {
			places[i].after = append(places[i].after, r)
		}
		for ; r.BlindSince.Known() && i >= 0 && lineage[i].ArrivedAt > r.BlindSince; i-- {
			places[i].blind = true
		}
	}
	return places
}
