package web

import (
	"fmt"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// clock writes a time with no more of its date than differs from that of near.
func clock(t, near chrono.Instant, zone *time.Location) string {
	at, other := t.Time().In(zone), near.Time().In(zone)
	switch {
	case at.Year() != other.Year():
		return export.Minute(t, zone)
	case at.YearDay() != other.YearDay():
		return at.Format("15:04 MST on Jan 2")
	default:
		return at.Format("15:04 MST")
	}
}

func windowTitle(p queries.Partition, zone *time.Location) string {
	start, end := p.WindowStart.Time().In(zone), p.WindowEnd.Time().In(zone)
	if end.Sub(start) < 23*time.Hour && start.Format("MST") == end.Format("MST") {
		return start.Format("2006-01-02, 15:04") + " to " + end.Format("15:04 MST")
	}
	return export.Minute(p.WindowStart, zone) + " to " + export.Minute(p.WindowEnd, zone)
}

func worth(a queries.Amount) string {
	if !a.Valid {
		return ""
	}
	return ", worth " + export.Amount(a) + ","
}

// story says what became of a partition. firstChange is when it first changed after it was final, or None if that is not at hand.
func story(p queries.Partition, firstChange chrono.Instant, zone *time.Location) string {
	rows := export.Counted(p.RowsWhenFinal(), "row")
	if p.InexactReason != "" {
		rows = export.Counted(p.ArrivedRows-p.LateRows-p.BackfillRows, "row") + " on record"
	}
	if !p.FinalizedAt.Known() {
		return "Still open, with " + rows + " so far."
	}
	text := fmt.Sprintf("Final at %s with %s", clock(p.FinalizedAt, p.WindowStart, zone), rows)
	var changes []string
	if p.LateRows > 0 {
		changes = append(changes, export.Count(&p.LateRows)+" more"+worth(p.LateAmount)+" came")
	}
	if p.LateRemovedRows > 0 {
		changes = append(changes, export.Count(&p.LateRemovedRows)+worth(p.LateRemovedAmount)+" went")
	}
	if p.BackfillRows+p.BackfillRemovedRows > 0 {
		changes = append(changes, "backfills changed it by "+signed(p.BackfillRows-p.BackfillRemovedRows))
	}
	last := clock(p.LastChangedAt, p.WindowStart, zone)
	switch first := clock(firstChange, p.WindowStart, zone); {
	case len(changes) == 0 && p.InexactReason != "":
		return text + "."
	case len(changes) == 0:
		return text + "; nothing has changed since."
	case !firstChange.Known():
		return text + "; " + listed(changes) + " by " + last + "."
	case first == last:
		return text + "; " + listed(changes) + " at " + last + "."
	default:
		return text + "; " + listed(changes) + " between " + first + " and " + last + "."
	}
}

func signed(n int64) string {
	if n > 0 {
		return "+" + export.Count(&n)
	}
	return export.Count(&n)
}

// The looks of a partition in a calendar or a strip.
const (
	lookComplete   = "complete"
	lookSlight     = "late1"
	lookChanged    = "late2"
	lookHeavy      = "late3"
	lookBackfilled = "backfilled"
	lookOpen       = "open"
	lookUnknown    = "unknown"
	lookEmpty      = "empty"
)

// look is green only for a partition that is final, exact and unchanged.
func look(p queries.Partition) string {
	changed := p.LateRows + p.LateRemovedRows
	switch {
	case changed*100 > p.ArrivedRows:
		return lookHeavy
	case changed*1000 > p.ArrivedRows:
		return lookChanged
	case changed > 0:
		return lookSlight
	case p.InexactReason != "":
		return lookUnknown
	case !p.FinalizedAt.Known():
		return lookOpen
	case p.LastChangedAt.Known():
		return lookBackfilled
	default:
		return lookComplete
	}
}

// brief is the tooltip of a partition's cell.
func brief(p queries.Partition, zone *time.Location) string {
	text := export.Minute(p.WindowStart, zone) + ". " + story(p, chrono.None, zone)
	if p.InexactReason != "" {
		return text + " Not exact: " + p.InexactReason + "."
	}
	if p.LateRows > 0 {
		text += " " + export.Share(p.Completeness) + " complete when final."
	}
	return text
}
