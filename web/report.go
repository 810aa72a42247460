package web

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries/export"
)

func (s *Site) weekly(w http.ResponseWriter, r *http.Request) {
	week, badWeek := chrono.ParseWeek(r.URL.Query().Get("week"), s.ReportZone(), s.now())
	detail, badDetail := export.ParseDetail(r.URL.Query().Get("detail"))
	if err := cmp.Or(badWeek, badDetail); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="tidemark-%s-%s.csv"`, week, detail))
	if err := export.Weekly(r.Context(), w, s.DB, week, detail); err != nil {
		s.logFailure(r, err)
		panic(http.ErrAbortHandler) // a cut connection, so that half a report does not pass for a whole one
	}
}
