// Package web serves Tidemark's pages and downloads. Pages are rendered on the
// server; the browser only draws the charts that they describe.
package web

import (
	"context"
	"database/sql"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/klauspost/compress/gzhttp"

	"github.com/tidemark-audit/tidemark/audit/access"
	"github.com/tidemark-audit/tidemark/audit/advice"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/web/metrics"
)

// Site is the pages of one audit database.
type Site struct {
	DB         *sql.DB
	Query      queries.Runner
	Guard      *access.Guard
	Trouble    func() error // with writing to the database
	Advise     func(ctx context.Context, table string, target float64) (advice.Advice, error)
	ReportZone func() *time.Location
	API        http.Handler // serves /api/, /healthz and /readyz
	Now        func() time.Time
	Log        *slog.Logger

	// PublicURL is where readers reach the site through a proxy, or nil.
	PublicURL *url.URL

	// LoopbackOnly refuses requests made under another host's name than PublicURL's,
	// which is how a web page would reach a server on its reader's machine.
	LoopbackOnly bool

	manual manual
}

const contentPolicy = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

func (s *Site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.page(s.overview))
	mux.Handle("GET /tables/{name}", s.page(s.table))
	mux.Handle("GET /tables/{name}/partitions/{start}", s.page(s.partition))
	mux.Handle("GET /tables/{name}/partitions/{start}/records.csv", s.download(s.records))
	mux.Handle("GET /tables/{name}/advice", s.page(s.advice))
	mux.Handle("GET /metrics", metrics.Handler(s.DB))
	mux.Handle("GET /incidents", s.page(s.incidents))
	mux.Handle("GET /reports", s.page(s.report))
	mux.Handle("GET /reports/weekly.csv", s.download(s.weekly))
	mux.Handle("GET /sql", s.page(s.sql))
	mux.Handle("GET /sql/result.csv", s.download(s.resultAsCSV))
	mux.Handle("GET /sql/result.json", s.download(s.resultAsJSON))
	mux.Handle("GET /api/", s.API)
	mux.Handle("POST /api/", s.API)
	mux.Handle("GET /", s.page(func(*visit) (templ.Component, error) { return nil, notFound("There is no such page.") }))

	open := http.NewServeMux()
	open.Handle("/", s.admit(mux))
	open.Handle("GET /static/{version}/{file...}", assets())
	open.Handle("GET /healthz", s.API)
	open.Handle("GET /readyz", s.API)
	open.Handle("GET /login", http.RedirectHandler(s.base()+"/", http.StatusSeeOther))
	open.HandleFunc("POST /login", s.login)
	open.HandleFunc("POST /logout", s.logout)
	return open
}

// base is the path before all others, without a slash at its end.
func (s *Site) base() string {
	if s.PublicURL == nil {
		return ""
	}
	return strings.TrimRight(s.PublicURL.Path, "/")
}

// Handler returns the site. It answers with and without the base path, since some proxies take that off.
func (s *Site) Handler() http.Handler {
	guard := http.NewCrossOriginProtection()
	if s.PublicURL != nil {
		_ = guard.AddTrustedOrigin(s.PublicURL.Scheme + "://" + s.PublicURL.Host)
	}
	routes, base := gzhttp.GzipHandler(guard.Handler(s.routes())), s.base()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.LoopbackOnly && !s.answersTo(r.Host) {
			http.Error(w, "This server answers only to localhost. To reach it under another name, set --public-url, or --listen with auth.", http.StatusMisdirectedRequest)
			return
		}
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		switch r = access.With(r, s.Guard.Identify(r)); {
		case base != "" && r.URL.Path == base:
			http.Redirect(w, r, (&url.URL{Path: base + "/", RawQuery: r.URL.RawQuery}).String(), http.StatusFound)
		case base != "" && strings.HasPrefix(r.URL.Path, base+"/"):
			http.StripPrefix(base, routes).ServeHTTP(w, r)
		default:
			routes.ServeHTTP(w, r)
		}
	})
}

func (s *Site) answersTo(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	host = strings.Trim(host, "[]")
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() || (s.PublicURL != nil && strings.EqualFold(host, s.PublicURL.Hostname()))
}
