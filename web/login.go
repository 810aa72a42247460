package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/access"
	"github.com/tidemark-audit/tidemark/web/api"
)

const maxFormBytes = 64 << 10

// admit lets only viewers through. Others get a 401 in place, never a redirect that a script would take for its answer.
func (s *Site) admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if access.Of(r).Role >= access.Viewer {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer realm="tidemark"`)
		switch v := s.visit(r); {
		case !strings.Contains(r.Header.Get("Accept"), "text/html"):
			api.Unauthorized(w)
		case len(s.Guard.Settings().Users) > 0:
			s.render(w, v, http.StatusUnauthorized, loginPage(v, r.URL.RequestURI(), "", nil))
		default:
			s.refuse(w, v, refusal{http.StatusUnauthorized, "You are not signed in", "This server has no login of its own. Reach it through your company's sign-on, or with a token."})
		}
	})
}

func (s *Site) login(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	name, next := strings.ToValidUTF8(strings.TrimSpace(r.PostFormValue("name")), "\ufffd"), r.PostFormValue("next")
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, func(c rune) bool { return c <= ' ' || c == '\\' }) {
		next = "/" // anything else could lead to another site
	}
	id, err := s.Guard.Login(r, name, r.PostFormValue("password"))
	if err != nil {
		status, v := http.StatusUnauthorized, s.visit(r)
		if errors.Is(err, access.ErrTooManyTries) {
			status = http.StatusTooManyRequests
		}
		s.Log.Warn("a login failed", "from", r.RemoteAddr, "error", err)
		s.render(w, v, status, loginPage(v, next, name, err))
		return
	}
	s.setSession(w, r, id, int(access.SessionLength.Seconds()), next)
}

func (s *Site) logout(w http.ResponseWriter, r *http.Request) {
	s.Guard.Logout(r)
	s.setSession(w, r, "", -1, "/")
}

func (s *Site) setSession(w http.ResponseWriter, r *http.Request, id string, seconds int, next string) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure would lock out a server on plain HTTP
		Name: access.Cookie, Value: id, Path: s.base() + "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || (s.PublicURL != nil && s.PublicURL.Scheme == "https"),
	})
	w.Header().Set("Location", s.base()+next)
	w.WriteHeader(http.StatusSeeOther)
}
