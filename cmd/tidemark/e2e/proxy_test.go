//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// proxy stands before a server, counts what passes, and can misbehave.
type proxy struct {
	URL string

	mu        sync.Mutex
	requests  int
	dataBytes int64
	faults    map[string]int
}

// intercept may answer in the server's place; forward asks the server.
type intercept func(w http.ResponseWriter, r *http.Request, forward func() *httptest.ResponseRecorder) (answered bool)

func newProxy(t *testing.T, address string, faulty bool, own intercept) *proxy {
	p := &proxy{faults: map[string]int{}}
	upstream := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	upstream.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		forward := func() *httptest.ResponseRecorder {
			answer := httptest.NewRecorder()
			upstream.ServeHTTP(answer, r)
			return answer
		}
		fault := p.next(faulty)
		switch {
		case fault == "503":
			http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
		case fault == "429":
			http.Error(w, "<Error><Code>TooManyRequests</Code></Error>", http.StatusTooManyRequests)
		case fault != "cut" && own != nil && own(w, r, forward):
		default:
			p.relay(w, r, forward(), fault == "cut")
		}
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// next spoils three requests in seventeen.
func (p *proxy) next(faulty bool) (fault string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.requests++; faulty {
		fault = map[int]string{1: "503", 4: "429", 7: "cut"}[p.requests%17]
		p.faults[fault]++
	}
	return fault
}

func (p *proxy) relay(w http.ResponseWriter, r *http.Request, answer *httptest.ResponseRecorder, cut bool) {
	body := answer.Body.Bytes()
	if strings.Contains(r.URL.Path, "/data/") {
		p.mu.Lock()
		p.dataBytes += int64(len(body))
		p.mu.Unlock()
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	if !cut {
		_, _ = w.Write(body)
		return
	}
	_, _ = w.Write(body[:len(body)/2])
	w.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

// take returns the counts so far, and starts them again.
func (p *proxy) take() (requests int, dataBytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests, dataBytes, p.requests, p.dataBytes = p.requests, p.dataBytes, 0, 0
	return requests, dataBytes
}

// guard gives SeaweedFS's catalog what it lacks: OAuth2 with tokens that are
// withdrawn without notice, lists in pages of one, and vended credentials, of
// which the first expire in mid-audit.
type guard struct {
	mu                        sync.Mutex
	logins, uses, loads, gets int
}

const oauthSecret = "oauth-s3cr3t"

func (g *guard) catalog(storeURL string) intercept {
	return func(w http.ResponseWriter, r *http.Request, forward func() *httptest.ResponseRecorder) bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		if strings.HasSuffix(r.URL.Path, "/oauth/tokens") {
			g.login(w, r)
			return true
		}
		isLoad := strings.Contains(r.URL.Path, "/tables/")
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer token-", g.logins) || (isLoad && g.uses > 2) {
			http.Error(w, `{"error":{"message":"token expired","code":401}}`, http.StatusUnauthorized)
			return true
		}
		g.uses++
		page, _ := strconv.Atoi(r.URL.Query().Get("pageToken"))
		query := r.URL.Query()
		query.Del("pageToken")
		r.URL.RawQuery = query.Encode()
		r.Header.Del("Authorization")
		answer := map[string]json.RawMessage{}
		_ = json.Unmarshal(forward().Body.Bytes(), &answer)
		for _, list := range []string{"namespaces", "identifiers"} {
			var items []json.RawMessage
			if json.Unmarshal(answer[list], &items) == nil && page < len(items) {
				if answer[list], _ = json.Marshal(items[page : page+1]); page+1 < len(items) {
					answer["next-page-token"], _ = json.Marshal(strconv.Itoa(page + 1))
				}
			}
		}
		if isLoad {
			g.loads++
			key := map[bool]string{true: expiringKey, false: readerKey}[g.loads == 1]
			answer["storage-credentials"] = fmt.Appendf(nil, `[{"prefix":"s3://","config":{"s3.endpoint":%q,"s3.access-key-id":%q,"s3.secret-access-key":%q}}]`, storeURL, key, readerSecret)
		}
		_ = json.NewEncoder(w).Encode(answer)
		return true
	}
}

func (g *guard) login(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 4096)
	if given := r.PostFormValue("client_secret"); given != oauthSecret {
		w.WriteHeader(http.StatusUnauthorized)
		_ = json.NewEncoder(w).Encode(map[string]string{"error": "invalid_client", "error_description": "no such secret: " + given})
		return
	}
	g.logins, g.uses = g.logins+1, 0
	_, _ = fmt.Fprintf(w, `{"access_token":"token-%d","token_type":"bearer","expires_in":3600}`, g.logins)
}

func (g *guard) store(w http.ResponseWriter, r *http.Request, _ func() *httptest.ResponseRecorder) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.gets++; g.gets > 20 && strings.Contains(r.Header.Get("Authorization"), "="+expiringKey+"/") {
		http.Error(w, "<Error><Code>ExpiredToken</Code></Error>", http.StatusBadRequest)
		return true
	}
	return false
}
