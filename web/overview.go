package web

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

func (s *Site) overview(r *http.Request) (templ.Component, error) {
	tables, err := queries.Tables(r.Context(), s.DB)
	return overviewPage(tables, chrono.WeekOf(s.now(), s.ReportZone()).Previous(), s.now()), err
}

// headline answers whether it is one table, or everything.
func headline(tables []queries.Table) string {
	count, total := map[string]int{}, 0
	for _, t := range tables {
		if !t.Retired {
			count[t.State]++
			total++
		}
	}
	var parts []string
	for _, state := range []struct{ name, phrase string }{
		{queries.Stalled, "stalled"}, {queries.LateData, "with late data"}, {queries.Unknown, "unknown"},
		{queries.Quiet, "quiet"}, {queries.Healthy, "healthy"},
	} {
		if n := count[state.name]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", state.phrase))
		}
	}
	return export.Counted(int64(total), "table") + ": " + strings.Join(parts, ", ") + "."
}
