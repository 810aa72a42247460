package web

import (
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/settings"
	"github.com/tidemark-audit/tidemark/audit/sim"
)

type browser struct {
	*testing.T
	auditor *audit.Auditor
	site    http.Handler
}

func newBrowser(t *testing.T) *browser {
	auditor, err := audit.Open(t.Context(), filepath.Join(t.TempDir(), "audit.duckdb"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, auditor.Close()) })
	site := &Site{DB: auditor.DB(), ReportZone: func() *time.Location { return time.UTC }, API: http.NotFoundHandler(),
		Now: time.Now, Log: slog.New(slog.NewTextHandler(t.Output(), nil)), LoopbackOnly: true}
	return &browser{t, auditor, site.Handler()}
}

func (b *browser) get(address string, status int) string {
	b.Helper()
	if address[0] == '/' {
		address = "http://localhost:8080" + address
	}
	response := httptest.NewRecorder()
	b.site.ServeHTTP(response, httptest.NewRequestWithContext(b.Context(), http.MethodGet, address, nil))
	require.Equal(b, status, response.Code, address)
	return response.Body.String()
}

var link = regexp.MustCompile(`(?:href|src)="([^"]*)"`)

// crawl follows every link from the overview, and returns the pages by address.
func (b *browser) crawl() map[string]string {
	pages := map[string]string{}
	for todo := []string{"/"}; len(todo) > 0; todo = todo[1:] {
		if _, seen := pages[todo[0]]; seen {
			continue
		}
		require.Regexp(b, `^/([^/]|$)`, todo[0], "nothing may load from another host")
		pages[todo[0]] = b.get(todo[0], http.StatusOK)
		if regexp.MustCompile(`^/($|tables/)`).MatchString(todo[0]) {
			for _, m := range link.FindAllStringSubmatch(pages[todo[0]], -1) {
				todo = append(todo, html.UnescapeString(m[1]))
			}
		}
	}
	return pages
}

func TestTheEmptySiteSaysWhatToDo(t *testing.T) {
	b := newBrowser(t)
	require.Contains(t, b.crawl()["/"], "No table has been audited yet")
	require.Contains(t, b.get("/tables/nope", http.StatusNotFound), "No table is named")
	require.Contains(t, b.get("/reports/weekly.csv?week=50", http.StatusBadRequest), "not an ISO week")
	b.get("http://rebound.example:8080/", http.StatusMisdirectedRequest)
}

func TestEveryLinkLeadsToItsPageAndNamesStayText(t *testing.T) {
	const name = `销售/a b.c?d#e%f</script><img src=x>`
	b := newBrowser(t)
	noon := chrono.Of(time.Date(2026, 12, 7, 12, 0, 0, 0, time.UTC))
	table := sim.Create(t.TempDir(), noon, sim.Options{})
	table.Commit(sim.Commit{At: noon, Add: []sim.Row{{EventTime: noon - 1}}, Summary: map[string]string{"automq.watermark": "2026-12-07T12:00Z"}})
	rows := make([]sim.Row, recordsPerPage+1)
	for i := range rows {
		rows[i] = sim.Row{ID: int64(i), EventTime: noon - 1, Region: name, Cents: 150}
	}
	late := table.Commit(sim.Commit{At: noon.Add(time.Minute), Add: rows})
	_, err := b.auditor.Audit(t.Context(), audit.Target{Address: table.Folder, Given: settings.Given{Flags: settings.Values{
		settings.Name: name, settings.Owner: name, settings.By: "region", settings.RecordKey: "id,region", settings.Amount: "amount",
	}}}, audit.Options{})
	require.NoError(t, err)
	_, err = b.auditor.Audit(t.Context(), audit.Target{Address: "/nowhere/broken", Name: "broken"}, audit.Options{Unattended: true})
	require.Error(t, err)

	pages := b.crawl()
	for address, page := range pages {
		require.True(t, strings.HasPrefix(address, "/reports/") || !strings.Contains(page, "<img src=x>"), address)
	}
	require.Len(t, regexp.MustCompile(`data-option=`).FindAllString(pages[tableURL(name)], -1), 3)
	require.Contains(t, pages["/tables/broken"], "The last audit failed")
	partition := partitionURL(name, noon.Add(-time.Hour))
	require.Contains(t, pages[partition], "when 1 row had arrived. Since then 101 came late, a change of 151.50.")
	require.Contains(t, pages[partition+"?page=2"], html.EscapeString(`{"id":100,`))
	require.Contains(t, pages[partition+"?page=2"], strconv.FormatInt(late.ID, 10))
}
