package web

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

const recordsPerPage = 100

// partitionView is what a partition's page shows.
type partitionView struct {
	table subject
	queries.Partition
	records []queries.Record
	page    int // from 1
}

func partitionURL(table string, start chrono.Instant) string {
	return tableURL(table) + "/partitions/" + start.Time().Format(time.RFC3339)
}

func (s *Site) partition(r *http.Request) (templ.Component, error) {
	t, err := s.subject(r)
	if err != nil {
		return nil, err
	}
	local := chrono.NewLocalizer(t.zone)
	start := chrono.ParseISO(r.PathValue("start"), &local)
	starts := chrono.Span{Start: start, End: start.Add(time.Microsecond)}
	found, err := queries.Partitions(r.Context(), s.DB, t.Name, starts, 1)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, notFound(fmt.Sprintf("%s has no partition that starts at %s.", t.Name, r.PathValue("start")))
	}
	v := partitionView{table: t, Partition: found[0]}
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	v.page = max(1, min(page, v.pages()))
	v.records, err = queries.Records(r.Context(), s.DB, t.Name, starts, (v.page-1)*recordsPerPage, recordsPerPage)
	return partitionPage(v), err
}

func (v partitionView) pages() int { return int((v.LateRecords + recordsPerPage - 1) / recordsPerPage) }

func (v partitionView) pageURL(page int) string {
	return partitionURL(v.table.Name, v.WindowStart) + "?page=" + strconv.Itoa(page)
}

// story says in a sentence or two what became of a partition.
func story(p queries.Partition, zone *time.Location) string {
	if !p.FinalizedAt.Known() {
		return fmt.Sprintf("Still open, with %s so far.", export.Counted(p.ArrivedRows, "row"))
	}
	text := fmt.Sprintf("Final at %s, when %s had arrived.", export.Minute(p.FinalizedAt, zone), export.Counted(p.ArrivedRows-p.LateRows-p.BackfillRows, "row"))
	if !p.LastChangedAt.Known() {
		return text + " No later row has been seen."
	}
	text += fmt.Sprintf(" Since then %s came late", export.Count(&p.LateRows))
	if p.LateRemovedRows > 0 {
		text += fmt.Sprintf(" and %s went", export.Count(&p.LateRemovedRows))
	}
	if p.LateNetAmount.Valid {
		text += ", a change of " + export.Amount(p.LateNetAmount)
	}
	if p.BackfillRows > 0 {
		text += fmt.Sprintf("; backfills brought %s", export.Count(&p.BackfillRows))
	}
	return text + ". It last changed at " + export.Minute(p.LastChangedAt, zone) + "."
}
