package web

import (
	"bytes"
	"crypto/rand"
	"errors"
	"mime"
	"net/http"

	"github.com/a-h/templ"
)

// refusal is a request that cannot be met. Its text is shown to the reader.
type refusal struct {
	status      int
	title, text string
}

func (r refusal) Error() string { return r.text }

func notFound(text string) error { return refusal{http.StatusNotFound, "Not found", text} }

func badAddress(err error) error {
	return refusal{http.StatusBadRequest, "This address has a mistake", err.Error() + "."}
}

// page serves what load returns, or else a page that says what went wrong.
func (s *Site) page(load func(*visit) (templ.Component, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.visit(r)
		switch content, err := load(v); {
		case err != nil:
			s.refuse(w, v, err)
		case v.mistake != nil:
			s.render(w, v, http.StatusBadRequest, content)
		default:
			s.render(w, v, http.StatusOK, content)
		}
	})
}

func (s *Site) refuse(w http.ResponseWriter, v *visit, err error) {
	why, known := errors.AsType[refusal](err)
	if !known {
		v.logFailure(err)
		why = refusal{http.StatusInternalServerError, "This page failed", "The audit database could not be read. The server's log has the cause."}
	}
	s.render(w, v, why.status, problemPage(v, why))
}

func (s *Site) render(w http.ResponseWriter, v *visit, status int, content templ.Component) {
	nonce := rand.Text() // for the style sheet that the SQL editor makes
	var body bytes.Buffer
	if err := content.Render(templ.WithNonce(v.Context(), nonce), &body); err != nil {
		v.logFailure(err)
		http.Error(w, "The page could not be rendered.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Security-Policy", contentPolicy+"; style-src 'self' 'nonce-"+nonce+"'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w)
}

// file is a download.
type file struct {
	name, contentType string
	write             func(http.ResponseWriter) error
}

const csvType = "text/csv; charset=utf-8"

func (s *Site) download(load func(*visit) (file, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.visit(r)
		f, err := load(v)
		if v.mistake != nil {
			v.mistake, err = nil, badAddress(v.mistake)
		}
		if err != nil {
			s.refuse(w, v, err)
			return
		}
		w.Header().Set("Content-Type", f.contentType)
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.name}))
		if err := f.write(w); err != nil {
			v.logFailure(err)
			panic(http.ErrAbortHandler) // a cut connection, so that half a file does not pass for a whole one
		}
	})
}
